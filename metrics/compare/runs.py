"""How two traces' breakdowns and operators differ: for a mean GPU, and per step where both have steps."""

from typing import Any, NamedTuple

from wavescope.metrics.analysis.run.breakdown import PARTS
from wavescope.metrics.analysis.run.groups import group_table, recorded_names, within_groups
from wavescope.metrics.analysis.run.summary import run_summary
from wavescope.metrics.compare.changes import Change
from wavescope.metrics.compare.comparison import Comparison, Side


class RunChange(NamedTuple):
    per: str  # step or run
    breakdown: dict[str, Change]  # the span, and then its parts
    operators: dict[str, Change]  # the largest change first

    def record(self) -> dict[str, Any]:
        def rows(changes: dict[str, Change]) -> list[dict[str, Any]]:
            return [
                {"name": n, "base_ns": c.base, "new_ns": c.new, "change_pct": c.pct}
                for n, c in changes.items()
            ]

        return {"per": self.per, "breakdown": rows(self.breakdown), "operators": rows(self.operators)}


def run_change(comparison: Comparison) -> RunChange | None:
    sides = comparison.base, comparison.new
    if not all(run_summary(side.profile, side.scope) for side in sides):
        return None
    steps = [recorded_names(side.profile, "steps", side.scope) for side in sides]
    (base, before), (new, after) = (
        _times(side, own if all(steps) else []) for side, own in zip(sides, steps, strict=True)
    )
    operators = {
        name: Change(before.get(name, 0), after.get(name, 0), better="lower") for name in before | after
    }
    return RunChange(
        "step" if all(steps) else "run",
        {name: Change(base[name], new[name], better="lower") for name in base},
        dict(sorted(operators.items(), key=lambda item: -abs(item[1].difference or 0))),
    )


def _times(side: Side, steps: list[str]) -> tuple[dict[str, float], dict[str, float]]:
    profile, scope = side.profile, side.scope
    if steps and not scope.within:
        scope = within_groups(profile, scope, "steps", steps, "all steps", together=True)
    runs = run_summary(profile, scope)
    count = max(len(runs), 1) * max(len(steps), 1)
    parts = {part: sum(run.parts[part] for run in runs) / count for part in PARTS}
    operators = group_table(profile, scope.of_kernels(), "operators").select("name", "gpu_ns").rows()
    return {"span": sum(parts.values()), **parts}, {name: ns / count for name, ns in operators}
