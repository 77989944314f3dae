"""What tuning could give each kernel of a scope."""

from wavescope.metrics.analysis.triage.floor import Gain
from wavescope.metrics.analysis.triage.judge import REMEMBERED_SCOPES
from wavescope.metrics.analysis.triage.query import query_for
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection


def gains(evaluator: Evaluator, scope: Selection) -> dict[int, Gain]:
    """By number, for every kernel within the scope's dispatches, GPUs and ranks."""
    scope = scope.of_kernels()
    return evaluator.profile.results.get("gains", scope, lambda: _gains(evaluator, scope), REMEMBERED_SCOPES)


def _gains(evaluator: Evaluator, scope: Selection) -> dict[int, Gain]:
    profile = evaluator.profile
    query, thresholds = query_for(profile), profile.catalogue.rulebook.thresholds
    found = {}
    # A kernel's first row is the one without its outlier calls.
    for row in reversed(query.rows(evaluator, scope)):
        gain = query.floors.gain(row)
        if gain.floor_ns or gain.bytes:
            if row["outlier_pct"] >= thresholds.outlier_pct:
                gain = Gain(reason="a few slow calls take most of its time")
            elif doubts := profile.doubts_about(query.floors.columns, [row["kernel"]]):
                gain = Gain(reason=f"its records are in doubt ({doubts[0].note})")
        found[row["kernel"]] = gain
    return found
