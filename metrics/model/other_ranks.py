"""Ranks that are not simply their files' dispatches: one with corrected launches, and one of totals alone."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.model.rank import CALLS, GROUP, WEIGHTED, OpenRank, Outline, Totals
from wavescope.metrics.model.table import LAUNCH, SCHEMA, RankSource, TableData


def launch_changes(kernels: pl.DataFrame, columns: Iterable[str]) -> list[pl.Expr]:
    """For `Profile.amend`: these columns take each `kernel`'s value in the frame, where it has one."""
    return [
        pl.col("kernel")
        .replace_strict(kernels["kernel"], kernels[name], default=None)
        .fill_null(pl.col(name))
        .alias(name)
        for name in columns
    ]


class AmendedRank:
    """See `Profile.amend`. `kernels` has each group's number."""

    def __init__(
        self, rank: OpenRank, kernels: pl.Series, changes: Sequence[pl.Expr], means: pl.DataFrame | None
    ) -> None:
        self._rank, self._kernels, self._changes = rank, kernels, changes
        self._changed = [change.meta.output_name() for change in changes]
        self.number, self.source = rank.number, rank.source
        # Row for row with the groups.
        self._means = pl.DataFrame()
        if means is not None:
            self._means = (
                kernels.to_frame().join(means, "kernel", "left", maintain_order="left").drop("kernel")
            )
        borrowed = [name for name in self._means.columns if WEIGHTED not in name]
        columns = list(dict.fromkeys([*rank.outline.columns, *self._changed, *borrowed]))
        self.outline = replace(rank.outline, shapes=self._amend(rank.outline.shapes), columns=columns)

    def _amend(self, frame: pl.DataFrame) -> pl.DataFrame:
        known = frame.with_columns(kernel=self._kernels.gather(frame["group"]))
        return known.with_columns(self._changes).drop("kernel")

    def dispatches(self) -> pl.DataFrame:
        return self._amend(self._rank.dispatches())

    def fetch(self, columns: Sequence[str]) -> pl.DataFrame:
        table, own = self.dispatches(), self._rank.fetch(columns)
        changed = [table[name].cast(pl.Float64) for name in columns if name in self._changed]
        borrowed = (
            self._means[name].gather(table["group"]) for name in columns if name in self._means.columns
        )
        return own.with_columns(*changed, *(column.fill_null(own[column.name]) for column in borrowed))

    def totals(self, columns: Sequence[str]) -> Totals:
        sums, lacking = self._rank.totals(columns)
        calls = pl.col("dispatches")
        if changed := [name for name in columns if name in self._changed]:
            groups, value = self.outline.shapes.group_by("group"), pl.col(changed)
            sums = sums.with_columns(
                groups.agg((value.cast(pl.Float64) * calls).sum()).sort("group")[changed]
            )
            lacking = lacking.with_columns(groups.agg((value.is_null() * calls).sum()).sort("group")[changed])
        if borrowed := [self._means[name] for name in columns if name in self._means.columns]:
            each = self.outline.groups["dispatches"]
            sums = sums.with_columns((mean * each).fill_null(sums[mean.name]) for mean in borrowed)
            lacking = lacking.with_columns(
                lacking[mean.name] * mean.is_null() for mean in borrowed if mean.name in lacking.columns
            )
        return Totals(sums, lacking)

    def table(self, name: str, files: tuple[Path, ...]) -> TableData:
        return self._rank.table(name, files)


class SummaryRank:
    """It knows each kernel's calls and times, and has no dispatches to show."""

    def __init__(self, source: RankSource) -> None:
        self.number, self.source = source.rank, source
        data = source.read(lambda name: False)
        calls, total = pl.col("dispatches"), pl.col("total_ns")
        # NaN carries an unknown deviation through the sums.
        squares = (pl.col("std_ns") ** 2 * (calls - 1) + total * total / calls).fill_null(float("nan"))
        nothing = pl.lit(None, pl.Float64)
        groups = data.dispatches.with_columns(outlier=False, timed=calls, squares=squares, excess_ns=nothing)
        groups = groups.cast({"name": pl.String}).select(
            *GROUP, calls, "timed", total, "squares", "min_ns", "max_ns", "excess_ns"
        )
        shapes = data.dispatches.with_row_index("group").select("group", *LAUNCH, calls, total)
        self.outline = Outline(["ns"], data.system, data.notices, groups, shapes)

    def dispatches(self) -> pl.DataFrame:
        return SCHEMA.to_frame().drop("name").with_columns(excess_ns="ns", group=pl.col("id").cast(pl.UInt32))

    def fetch(self, columns: Sequence[str]) -> pl.DataFrame:
        return pl.DataFrame(schema=dict.fromkeys(columns, pl.Float64))

    def totals(self, columns: Sequence[str]) -> Totals:
        groups, others = self.outline.groups, [name for name in columns if name != "ns"]
        sums = groups.select(**{name: pl.col("total_ns") * int(name == "ns") for name in columns})
        return Totals(sums, groups.select(**dict.fromkeys([CALLS, *others], "dispatches")))

    def table(self, name: str, files: tuple[Path, ...]) -> TableData:
        return self.source.tables[name].read(files)
