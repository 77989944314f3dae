"""The results of panel files' rows."""

from collections.abc import Sequence

from wavescope.arch.catalogue import Metric
from wavescope.metrics.compiler import describe
from wavescope.metrics.evaluation import DISAGREE, PARTIAL, TOLERANCE, Evaluator, Result
from wavescope.metrics.selection import Selection


def headlines(evaluator: Evaluator, metrics: Sequence[Metric], selection: Selection) -> list[Result]:
    cells = evaluator.aggregator.cells(metrics, selection, ("value", "peak", "pop"))
    return [_result(evaluator, metric, cells[metric.key]) for metric in metrics]


def _result(evaluator: Evaluator, metric: Metric, cells: dict[str, float | None]) -> Result:
    value, reason, notes = cells["value"], None, []
    if gaps := evaluator.term(metric).gaps:
        reason = describe(gaps, evaluator.profile.device.arch)
    elif value is None and cells["patchy"]:
        reason = "some of its inputs have no values for these dispatches"
    elif value is None:
        reason = "its formula has no value here, as when a divisor is 0"
    elif cells["patchy"]:
        notes.append(f"{PARTIAL} some of the dispatches, which stand for all of them")
    if (cells.get("clamped") or 0) >= TOLERANCE:
        notes.append(DISAGREE)
    pct = None if value is None else cells.get("pop")
    return Result(
        metric, evaluator.unit(metric), value, cells.get("peak"), reason, tuple(notes), stated_pct=pct
    )
