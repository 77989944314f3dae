"""Metrics that a user names or types on the spot."""

from collections.abc import Iterable
from contextlib import suppress

from wavescope.arch import formula
from wavescope.arch.catalogue.contents import raw_metric
from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Profile

FORMULA_PREFIX = "="


def find_metric(profile: Profile, word: str) -> Metric | None:
    """By key, id or counter name, in any letter case. A per-channel metric needs its channel: `key[3]`."""
    catalogue, lower = profile.catalogue, word.lower()
    key, _, channel = word.removesuffix("]").partition("[")
    if found := catalogue.metrics.get(key) or catalogue.metrics.get(key.lower()):
        tables = (table for table in catalogue.tables() if table.per_channel)
        if any(row.metric.key == found.key for table in tables for row in table.rows):
            return found.on_channel(int(channel)) if channel.isdecimal() and len(channel) < 6 else None
        return None if channel else found
    by_id = (row.metric for row in catalogue.rows() if row.id == word)
    counter = lower.removeprefix(formula.RAW_PREFIX)
    counters = (raw_metric(name) for name in profile.counters if name.lower() == counter)
    return next(by_id, None) or next(counters, None)


def formula_metric(evaluator: Evaluator, text: str) -> Metric:
    """Raises InputError for a formula that cannot be compiled."""
    text = " ".join(text.removeprefix(FORMULA_PREFIX).split())
    if not text:
        raise InputError("Type a formula, such as TCC_MISS_sum / SQ_WAVES.")
    if found := find_metric(evaluator.profile, text):
        return found
    metric = Metric(FORMULA_PREFIX + text, text, text)
    evaluator.term(metric)
    return metric


def pinned_metrics(evaluator: Evaluator, keys: Iterable[str]) -> tuple[Metric, ...]:
    """Those of the saved pins that this profile has the counters for."""
    found: dict[str, Metric] = {}
    for key in keys:
        with suppress(InputError):
            typed = key.startswith(FORMULA_PREFIX)
            metric = formula_metric(evaluator, key) if typed else find_metric(evaluator.profile, key)
            if metric and evaluator.collected(metric):
                found[metric.key] = metric
    return tuple(found.values())
