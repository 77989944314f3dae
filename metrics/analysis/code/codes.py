"""The code that a profile has for its kernels, in one form."""

from functools import cached_property
from typing import Literal

import polars as pl

from wavescope.metrics.analysis.code.flow import Loop, find_awaited, find_loops, with_flow
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.names.demangling import demangle
from wavescope.metrics.names.labels import labels
from wavescope.metrics.names.matching import common_names

COST = pl.col("cost")


class Code:
    """One kernel's instructions, in address order. It is also the subject of its own findings.

    `cost` is a row's cycles (latency and idle) in a trace, its samples, or 0 in a listing.
    """

    total_ns: float | None = None
    pct: float | None = None

    def __init__(
        self, kind: Literal["trace", "samples", "listing"], rows: pl.DataFrame, name: str, kernel: int | None
    ) -> None:
        self.kind, self._rows, self.name, self.kernel = kind, rows, name, kernel
        self.number = -1 if kernel is None else kernel
        first = rows.row(0, named=True)
        self.origin: str = first.get("origin", "")
        self.dispatch: int | None = first.get("dispatch")
        self.arch: str | None = first.get("arch")

    @cached_property
    def by_line_number(self) -> bool:
        """Whether its addresses are a listing's lines. Real ones are all multiples of 4."""
        return self.kind == "listing" and bool((self._rows["address"] % 4).sum())

    @property
    def label(self) -> str:
        return labels([self.name])[0]

    @cached_property
    def rows(self) -> pl.DataFrame:
        """With the columns of `with_flow`, and the rows that each `awaits`."""
        rows = with_flow(self._rows)
        # Samples leave out the instructions that none fell on, which may be the loads.
        awaited = find_awaited(rows) if self.kind != "samples" else [[]] * rows.height
        return rows.with_columns(awaits=pl.Series(awaited, dtype=pl.List(pl.UInt32)))

    @cached_property
    def loops(self) -> list[Loop]:
        return find_loops(self.rows) if self.kind != "samples" else []

    @cached_property
    def cost(self) -> int:
        return int(self._rows["cost"].sum())

    @cached_property
    def waves(self) -> int | None:
        """Each ends once. A trace that stops before any did has at least those that began."""
        if self.kind != "trace":
            return None
        ended = self._rows.filter(pl.col("text").str.starts_with("s_endpgm"))["hits"].sum()
        return int(ended or self._rows.filter(pl.col("hits") > 0)["hits"][0])

    def share(self, cycles: float) -> float:
        return 100 * cycles / (self.cost or 1)

    def total(self, loop: Loop, column: str = "cost") -> int:
        return int(self.rows[column][loop.first : loop.last + 1].sum())

    def by_class(self, column: str = "cost") -> dict[str, int]:
        totals = self.rows.group_by("class").agg(pl.sum(column)).filter(pl.col(column) > 0)
        return dict(totals.sort(-pl.col(column), "class").rows())

    @cached_property
    def charged(self) -> pl.DataFrame:
        """The rows, with each wait's cost moved in equal parts to what it waits for."""
        count = pl.col("awaits").list.len()
        moved = self.rows.filter(count > 0).select(row="awaits", owed=COST / count)
        owed = moved.explode("row").group_by("row").sum()
        rows = self.rows.join(owed, "row", "left", maintain_order="left")
        return rows.with_columns(cost=COST * (count == 0) + pl.col("owed").fill_null(0))

    @property
    def has_lines(self) -> bool:
        return bool(self._rows["source"].count())


def line_of(outermost: bool = False) -> pl.Expr:
    """One end of a row's inlining chain. Line 0 stands for the line before."""
    line = pl.col("source").str.split(" -> ").list.get(-outermost)
    return (
        pl.when(line.str.ends_with(":0"))
        .then(pl.when(~line.str.ends_with(":0")).then(line).forward_fill())
        .otherwise(line)
        .alias("line")
    )


def by_line(rows: pl.DataFrame, outermost: bool = False) -> pl.DataFrame:
    """Costliest first, each with its hottest `row`."""
    sums = [name for name in ("cost", "samples", "hits", "latency", "stall", "idle") if name in rows.columns]
    lines = rows.group_by(line_of(outermost), maintain_order=True)
    totals = lines.agg(pl.sum(*sums), pl.col("row").get(COST.arg_max()), count=pl.len())
    return totals.sort("cost", descending=True, maintain_order=True)


def kernel_numbers(profile: Profile, names: pl.Series) -> dict[str, int | None]:
    """By name: code comes from another run or from none, so dispatch ids tell nothing."""
    own = names.drop_nulls().unique().to_list()
    exact = {kernel.name: kernel.number for kernel in profile.kernels}
    if all(demangle(name) in exact for name in own):
        return {name: exact[demangle(name)] for name in own}
    spelling = common_names(exact, own)
    numbers = {spelling[name]: number for name, number in exact.items()}
    return {name: numbers.get(spelling[name]) for name in own}


def _codes(profile: Profile, rows: pl.DataFrame) -> list[Code]:
    numbers = kernel_numbers(profile, rows["name"])
    parts = rows.partition_by("origin", "name", maintain_order=True)
    return [Code("trace", own, demangle(own["name"][0]), numbers[own["name"][0]]) for own in parts]


def thread_traces(profile: Profile) -> list[Code]:
    """In the order of their dispatches."""

    def read() -> list[Code]:
        rows = profile.table("instructions").frame.with_columns(cost=pl.col("latency") + pl.col("idle"))
        return _codes(profile, rows.sort("dispatch", nulls_last=True, maintain_order=True))

    return profile.results.get("thread traces", None, read)
