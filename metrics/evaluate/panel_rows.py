"""The results of panel files' rows."""

from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.evaluate.compiler import Term, describe
from wavescope.metrics.evaluate.result import DISAGREE, PARTIAL, TOLERANCE, Result


def panel_result(
    metric: Metric, unit: str, term: Term, cells: dict[str, float | None], arch: str | None
) -> Result:
    value, reason, notes = cells["value"], None, []
    if term.gaps:
        reason = describe(term.gaps, arch)
    elif value is None and cells["patchy"]:
        reason = "some of its inputs have no values for these dispatches"
    elif value is None:
        reason = "its formula has no value here, as when a divisor is 0"
    elif cells["patchy"]:
        notes.append(f"{PARTIAL} some of the dispatches, which stand for all of them")
    if (cells.get("clamped") or 0) >= TOLERANCE:
        notes.append(DISAGREE)
    pct = None if value is None else cells.get("pop")
    return Result(metric, unit, value, cells.get("peak"), reason, tuple(notes), stated_pct=pct)
