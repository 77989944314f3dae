"""Marks the calls that took far longer than others with the same launch and work."""

import polars as pl
from msgspec.structs import replace

from wavescope.arch.families.checks import check_spec
from wavescope.metrics.model.table import RankData
from wavescope.metrics.support.threads import collected

ALIKE = ("gpu", "name", "grid_size", "workgroup_size")


def stands_out(time: pl.Expr, usual: pl.Expr) -> pl.Expr:
    limits = check_spec(None).outliers
    return (time > limits.times * usual) & (time - usual > limits.longer_ns)


def mark_outliers(data: RankData) -> RankData:
    """Fills `excess_ns` with what each outlier took beyond the usual."""
    limits, table, ns = check_spec(None).outliers, data.dispatches, pl.col("ns")
    # Most profiles have no suspect, and then no counter need be read.
    extremes = collected(table.lazy().group_by(ALIKE).agg(longest=ns.max(), shortest=ns.min()), table.height)
    suspects = extremes.filter(stands_out(pl.col("longest"), pl.col("shortest")))
    if suspects.is_empty():
        return data
    counter = next((name for name in limits.work if name in data.counters.names), None)
    work = data.counters.fetch([counter]).to_series() if counter else pl.lit(None, pl.Float64)
    calls = table.select(*ALIKE, "ns").with_row_index("row").with_columns(work=work)
    calls = calls.join(suspects, ALIKE, "semi", nulls_equal=True, maintain_order="left").drop_nulls("ns")
    calls = calls.with_columns(
        work=pl.when(pl.col("work") > 0).then(pl.col("work").log(limits.work_step).round())
    )
    usual = ns.quantile(0.5, "lower").over(*ALIKE, "work")
    # Without an instruction count, a long call may have had more to do, so only the first is suspect.
    judged = pl.col("work").is_not_null() | (pl.col("row") == pl.col("row").min().over(*ALIKE, "work"))
    slow = calls.with_columns(excess=ns - usual).filter(stands_out(ns, usual), judged)
    excess = table["excess_ns"].clone().scatter(slow["row"], slow["excess"])
    return replace(data, dispatches=table.with_columns(excess))
