"""The notices of a profile and a selection, which are the same in every output."""

from collections.abc import Iterable

from wavescope.arch.catalogue.contents import pick_tables
from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import Notice
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.evaluate.result import Result, doubts
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection


def profile_notices(profile: Profile) -> list[Notice]:
    """Those of its files, and for a trace what its recording does not cover."""
    if not profile.is_trace:
        return profile.notices
    from wavescope.metrics.analysis.run.coverage import coverage_notices
    from wavescope.metrics.analysis.run.graphs import capture_notices

    more = profile.results.get("coverage", None, lambda: coverage_notices(profile) + capture_notices(profile))
    return profile.notices + more


def report_notices(evaluator: Evaluator, selection: Selection, shown: Iterable[Result] = ()) -> list[Notice]:
    """Faults in per-channel counters come only with `shown` results, since nothing else parses them."""
    profile = evaluator.profile
    notices = profile_notices(profile)
    if selection.within and not profile.is_trace:
        notices += profile.event_notices()
    if any(result.per_channel for result in shown):
        notices += [notice for notice in profile.channel_notices if notice not in notices]
    told = {(notice.code, notice.subject) for notice in notices if notice.subject}
    found = doubts(evaluator.values(_can_be_doubted(evaluator), selection))
    return notices + [notice for notice in found if (notice.code, notice.subject) not in told]


def _can_be_doubted(evaluator: Evaluator) -> list[Metric]:
    """Of the default tables, the metrics that subtract counters, have a peak, or use a silent counter."""
    profile = evaluator.profile
    if not profile.counters:
        return []
    tables = pick_tables(profile.catalogue, profile.counters, evaluator.channels)
    terms = ((row.metric, evaluator.term(row.metric)) for table in tables for row in table.rows)
    return [
        metric
        for metric, term in terms
        if not term.gaps
        if term.clamps or (metric.peak and not metric.may_exceed) or profile.silent & term.columns
    ]
