"""Waits and copies that a profiler files among its kernels."""

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.arch.errors import InputError, Notice, first_few
from wavescope.metrics.model.passes import Joined
from wavescope.metrics.model.table import RankData


def kind_of_name(name: pl.Expr) -> pl.Expr:
    """`copy`, `fill` or `wait` for a profiler's own name of such a record, and otherwise `kernel`."""
    kinds = trace_spec().not_kernels.items()
    matches = (pl.when(name.str.contains(pattern)).then(pl.lit(kind)) for kind, pattern in kinds)
    return pl.coalesce(*matches, pl.lit("kernel"))


def only_kernels(data: RankData) -> RankData:
    table, name = data.dispatches, pl.col("name").cast(pl.String)
    names = table.select(pl.col("name").unique()).select(name).filter(kind_of_name(name) != "kernel")["name"]
    if names.is_empty():
        return data
    # A record with a launch size, or without a time as in compiled code, is a user's kernel of that name.
    timed = pl.any_horizontal(pl.col("^(ns|start|total_ns)$").is_not_null())
    unsized = pl.col("workgroup_size").fill_null(0) == 0
    other = table.select(name.is_in(names.implode()) & timed & unsized).to_series()
    if not other.any():
        return data
    listed = first_few(sorted(table["name"].filter(other).unique()))
    if other.all():
        raise InputError(
            f"The profile holds only waits and copies ({listed}). Record a part that runs kernels."
        )
    notice = Notice("not-kernels", f"Left out of the kernels, since they are waits or copies: {listed}.")
    kept = (~other).arg_true()
    counters = Joined([(data.counters, kept)])
    return replace(data, dispatches=table[kept], counters=counters, notices=[*data.notices, notice])
