"""How a check says what it touched: how many dispatches, and what share of the time."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import polars as pl

from wavescope.arch.errors import Notice, first_few


class Touched(NamedTuple):
    code: str
    message: str  # with {} for the place and the extent
    label: str
    extent: str


def _extent(count: int, of: int, ns: float, total_ns: float) -> str:
    pct = 100 * ns / total_ns if total_ns else None
    share = "" if pct is None else f" ({'under 1' if pct < 1 else f'{pct:.0f}'}% of the recorded time)"
    return f"{count:,} of {of:,} dispatches{share}"


def extent_of_rows(dispatches: pl.DataFrame, rows: pl.Series) -> str:
    ns = dispatches["ns"]
    return _extent(int(rows.sum()), len(rows), float(ns.filter(rows).sum()), float(ns.sum()))


def extent_of_kernels(groups: pl.DataFrame, kernels: Sequence[int]) -> str:
    own, every = (
        frame.select(pl.sum("dispatches", "total_ns")).row(0)
        for frame in (groups.filter(pl.col("kernel").is_in(kernels)), groups)
    )
    return _extent(own[0], every[0], own[1], every[1])


def summed_up(touched: Iterable[Touched]) -> list[Notice]:
    """One notice for each kind of fault, however many passes have it."""
    kinds: dict[tuple[str, str], list[Touched]] = {}
    for each in touched:
        kinds.setdefault((each.code, each.message), []).append(each)
    notices = []
    for (code, message), (first, *others) in kinds.items():
        likewise = f" Likewise in {first_few([each.label for each in others])}." if others else ""
        notices.append(Notice(code, message.format(f"{first.label}: {first.extent}") + likewise))
    return notices
