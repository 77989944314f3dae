"""Which steps of two traces are compared."""

from typing import NamedTuple

import polars as pl

from wavescope.metrics.analysis.run.groups import is_of_steps, within_groups
from wavescope.metrics.analysis.run.step_times import job_steps
from wavescope.metrics.analysis.run.steps import ALIKE
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection


class StepPairs(NamedTuple):
    steps: list[pl.DataFrame]  # each side's whole steps, row for row
    scopes: list[Selection]  # each side's scope, narrowed to those steps
    alike: bool  # whether the steps of a row do the same work
    equal: bool  # whether both traces recorded the same steps, all of them whole
    complete: bool  # whether the scopes hold all that their steps launched


def step_pairs(*sides: tuple[Profile, Selection]) -> StepPairs | None:
    """None unless both traces have steps."""
    recorded = [job_steps(*side) for side in sides]
    if not all(steps.height for steps in recorded):
        return None
    paired, alike = _paired(*(steps.filter("whole") for steps in recorded))
    scopes = [
        within_groups(profile, scope, "steps", list(steps["label"]), "the compared steps")
        for (profile, scope), steps in zip(sides, paired, strict=True)
    ]
    base, new = (steps.select(*ALIKE, "whole").sort(ALIKE) for steps in recorded)
    equal = base.equals(new) and base["whole"].all()
    return StepPairs(paired, scopes, alike, equal, all(is_of_steps(scope) for _, scope in sides))


def _paired(base: pl.DataFrame, new: pl.DataFrame) -> tuple[list[pl.DataFrame], bool]:
    """Each side's steps, row for row, and whether those of a row do the same work."""
    shared = base["label"].is_in(new["label"].implode()).sum()
    if shared == min(base.height, new.height) and not base["phase"].count():
        return _in_turns(base, new, "label"), True
    if (pairs := _in_turns(base, new, *ALIKE))[0].height:
        return pairs, True
    return _in_turns(base, new, "phase"), False


def _in_turns(base: pl.DataFrame, new: pl.DataFrame, *keys: str) -> list[pl.DataFrame]:
    """The nth step with some keys is paired with the other side's nth."""
    turn = pl.int_range(pl.len()).over(keys)
    left, right = (steps.with_columns(turn=turn).with_row_index() for steps in (base, new))
    pairs = left.join(right, [*keys, "turn"], nulls_equal=True, maintain_order="left")
    # A recording's last step lacks the gap that follows it, which in a server is the scheduler's work.
    closed = pl.col("closed")
    even = pairs.filter(closed == pl.col("closed_right"), closed | pl.col("phase").is_null())
    pairs = even if even.height else pairs
    return [base[pairs["index"]], new[pairs["index_right"]]]
