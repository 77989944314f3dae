"""From the words that a user typed to a selection, with a trace's ranges and steps."""

from collections.abc import Sequence
from typing import Any

import msgspec
import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.model.profile import EVERYTHING, Profile
from wavescope.metrics.model.selection import Selection, parse_ranges, pick_numbers


def select(
    profile: Profile, ranges: Sequence[str] = (), steps: Sequence[str] = (), **words: Any
) -> Selection:
    selection = _select_dispatches(profile, **words)
    if not (ranges or steps):
        return selection
    from wavescope.metrics.analysis.run.groups import narrowed

    return narrowed(profile, selection, ranges, steps)


def _select_dispatches(
    profile: Profile,
    kernels: Sequence[str] = (),
    dispatches: Sequence[str] = (),
    gpus: Sequence[str] = (),
    ranks: Sequence[str] = (),
    skip_first: int = 0,
) -> Selection:
    """The selection is never empty."""
    selection = Selection(
        kernels=tuple(sorted({number for word in kernels for number in profile.find_kernels(word)})),
        dispatches=parse_ranges(dispatches, "dispatch id"),
        gpus=pick_numbers(gpus, profile.gpus, "GPU"),
        ranks=pick_numbers(ranks, profile.ranks or [0], "rank") if profile.ranks or ranks else (),
        skip_first=skip_first,
    )
    if not profile.ranks:
        selection = msgspec.structs.replace(selection, ranks=())
    if selection.splits_groups and not profile.has_dispatches:
        held = "totals" if profile.ran else "compiled code"
        raise InputError(f"The profile holds only {held}, so it has no dispatches to choose from.")
    if selection.dispatches:
        _refuse_absent(profile, selection.dispatches)
    if selection != EVERYTHING and not profile.count(selection):
        if skip_first and profile.count(msgspec.structs.replace(selection, skip_first=0)):
            raise InputError(f"No call is left without each kernel's first {skip_first}. Skip fewer.")
        raise InputError("No dispatch matches all of the kernel, dispatch, GPU and rank filters: drop one.")
    return selection


def _refuse_absent(profile: Profile, ranges: Sequence[tuple[int, int]]) -> None:
    ids = pl.concat(rank.dispatches()["id"].unique() for rank in profile.by_rank).unique().sort()
    lows, highs = (pl.Series(ends) for ends in zip(*ranges, strict=True))
    if absent := (ids.search_sorted(lows) >= ids.search_sorted(highs, "right")).arg_true().to_list():
        listed = ", ".join(map(str, ids if len(ids) <= 8 else [*ids[:4], "...", ids[-1]]))
        what = Selection(dispatches=(ranges[absent[0]],)).describe()
        raise InputError(f"The profile has no {what}. Its ids are {listed}.")
