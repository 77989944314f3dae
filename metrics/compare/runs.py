"""How two traces' steps, breakdowns and operators differ, for a mean GPU."""

from typing import Any, NamedTuple

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.metrics import Direction
from wavescope.arch.errors import Notice
from wavescope.metrics.analysis.run.breakdown import PARTS
from wavescope.metrics.analysis.run.groups import group_table
from wavescope.metrics.analysis.run.step_times import host_runs_ahead
from wavescope.metrics.analysis.run.summary import run_summary
from wavescope.metrics.compare.changes import Change, wider
from wavescope.metrics.compare.comparison import Comparison, Side
from wavescope.metrics.compare.steps import StepPairs
from wavescope.metrics.compare.total import total_change

# Times the median deviation, this is the standard deviation of normally distributed values.
_NORMAL_DEVIATIONS = 1.4826
_ENDS = ("base", "new")
Changes = dict[str, Change]


class RunChange(NamedTuple):
    per: str  # step or run
    breakdown: Changes = {}  # the span, and then its parts
    operators: Changes = {}  # the largest change first
    shapes: Changes = {}  # likewise, by operator and shape
    steps: Changes = {}  # a step's time, under "step" or for each of a server's phases
    compared: int = 0  # how many steps of each side
    notices: tuple[Notice, ...] = ()

    def record(self) -> dict[str, Any]:
        def rows(changes: Changes) -> list[dict[str, Any]]:
            return [{"name": name, **change.time_record()} for name, change in changes.items()]

        lists = {name: rows(getattr(self, name)) for name in ("steps", "breakdown", "operators", "shapes")}
        return {"per": self.per, "compared_steps": self.compared, **lists}


def run_change(comparison: Comparison) -> RunChange | None:
    sides = comparison.selected
    if not all(run_summary(side.profile, side.scope) for side in sides):
        return None
    if comparison.steps:
        return _per_step(sides, comparison.steps)
    if total_change(comparison).alike:
        return RunChange("run", *_work(sides, 1, "lower"))
    message = (
        "The traces have different calls and no steps to compare, so a shorter run need not be a faster one. "
        "Call prof.step() after each step."
    )
    return RunChange("run", *_work(sides, 1, "neither"), notices=(Notice("unlike-runs", message),))


def _per_step(sides: list[Side], paired: StepPairs) -> RunChange:
    (base, new), alike = paired.steps, paired.alike
    if base.is_empty():
        message = "The traces have no whole step in common, so their steps and operators are not compared."
        return RunChange("step", notices=(Notice("no-whole-steps", message),))
    better: Direction = "lower" if alike else "neither"
    message = "The traces' steps serve different numbers of tokens, so their times are not judged."
    notices = () if alike else (Notice("unlike-steps", message),)
    chosen = [side._replace(scope=scope) for side, scope in zip(sides, paired.scopes, strict=True)]
    breakdown, operators, shapes = _work(chosen, base.height, better)
    if not paired.complete:
        return RunChange("step", breakdown, operators, shapes, {}, base.height, notices)
    time, parts = "period_ns", list(PARTS)
    if not base["closed"].equals(new["closed"]):
        # Only one side has the gap after this step, so the ranges are all that is alike.
        time, parts = "range_ns", []
    elif any(steps.select(host_runs_ahead()).item() for steps in (base, new)):
        time = "span_ns"
    columns = {"span": time} | {part: f"{part}_ns" for part in parts}
    breakdown = {name: _change(base, new, column, better) for name, column in columns.items()}
    times = {
        f"{phase} step" if phase else "step": _change(base.filter(own), new.filter(own), time, better)
        for phase in base["phase"].unique(maintain_order=True)
        for own in [pl.col("phase").eq_missing(phase)]
    }
    return RunChange("step", breakdown, operators, shapes, times, base.height, notices)


def _change(base: pl.DataFrame, new: pl.DataFrame, column: str, better: Direction) -> Change:
    """Of the mean. A few odd steps must not make noise of a change that the usual steps show."""
    time = pl.col(column)
    off = time - time.median().over("phase")
    figures = {"mean": time.mean(), "std": off.std(), "usual": (time - off).mean(), "off": off.abs().median()}
    before, after = (steps.select(**figures).row(0, named=True) for steps in (base, new))
    change = Change(before["mean"], after["mean"], wider(before["std"], after["std"]), better)
    spread = _NORMAL_DEVIATIONS * max(before["off"], after["off"])
    usual, steady = Change(before["usual"], after["usual"], spread, better), replace(change, spread=spread)
    return steady if change.noise and usual.is_clear and usual.verdict == steady.verdict else change


def _work(sides: list[Side], steps: int, better: Direction) -> tuple[Changes, Changes, Changes]:
    """The breakdown, the operators and the shapes."""

    def changes(before: dict[str, float], after: dict[str, float]) -> Changes:
        return {
            name: Change(before.get(name, 0), after.get(name, 0), None, better) for name in before | after
        }

    def largest_first(found: Changes) -> Changes:
        return dict(sorted(found.items(), key=lambda item: -abs(item[1].difference or 0)))

    breakdown, operators, shapes = map(changes, *(_times(side, steps) for side in sides))
    # Shapes say nothing new unless both traces have them.
    has_shapes = all(any(n not in operators and getattr(c, end) for n, c in shapes.items()) for end in _ENDS)
    return breakdown, largest_first(operators), largest_first(shapes) if has_shapes else {}


def _times(side: Side, steps: int) -> list[dict[str, float]]:
    runs = run_summary(side.profile, side.scope)
    count = max(len(runs), 1) * steps
    parts = {part: sum(run.parts[part] for run in runs) / count for part in PARTS}
    groups = (group_table(side.profile, side.scope, grouping) for grouping in ("operators", "shapes"))
    return [
        {"span": sum(parts.values()), **parts},
        *({name: ns / count for name, ns in each.select("name", "gpu_ns").rows()} for each in groups),
    ]
