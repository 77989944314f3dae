"""One kernel's dispatches, with their warm-up and outliers found."""

import polars as pl

from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import DIMENSIONS, LAUNCH

SHAPE = (*LAUNCH, *DIMENSIONS)
# Scales the median absolute deviation to a normal distribution's standard deviation.
MAD_TO_SIGMA = 1.4826
# A dispatch must be that many deviations from its shape's median, and that share of it, among that many.
OUTLIER_SIGMAS, OUTLIER_SHARE, OUTLIER_PEERS = 5, 0.2, 5
WARM_UP_SIGMAS, WARM_UP_SHARE, WARM_UP_PEERS = 3, 0.1, 3
# A slow start of more launches than this, and than this share of them, is a phase of the program.
WARM_UP_LAUNCHES, WARM_UP_PART = 3, 0.1


def marked_dispatches(evaluator: Evaluator, selection: Selection, metric: Metric | None) -> pl.DataFrame:
    """The dispatch table by id, plus `value` (the metric, or else the time), `shape` (a number), `ratio` (of
    the value to its shape's median), `warm_up` and `outlier`."""
    question = evaluator.normalization, selection, metric
    return evaluator.profile.results.get(
        "dispatches", question, lambda: _mark(evaluator, selection, metric), 2
    )


def _mark(evaluator: Evaluator, selection: Selection, metric: Metric | None) -> pl.DataFrame:
    if metric:
        table = evaluator.per_dispatch([metric], selection).rename({metric.key: "value"})
    else:
        table = evaluator.profile.dispatches(selection).with_columns(value="ns")
    value, ns, place = pl.col("value"), pl.col("ns"), ("shape", "rank", "gpu")
    query = (
        table.lazy()
        .sort("id", "rank", maintain_order=True)
        .with_row_index("order")
        .with_columns(value=pl.when(value.is_finite()).then(value), shape=pl.first("order").over(SHAPE))
    )
    query = _with_median(_with_median(query, "value", ("shape",)), "ns", place)
    slow = _beyond("ns", ns - pl.col("ns_median"), WARM_UP_SIGMAS, WARM_UP_SHARE, WARM_UP_PEERS)
    early = pl.int_range(pl.len()) < (pl.len() * WARM_UP_PART).clip(lower_bound=WARM_UP_LAUNCHES)
    median = pl.col("value_median")
    far = _beyond("value", (value - median).abs(), OUTLIER_SIGMAS, OUTLIER_SHARE, OUTLIER_PEERS)
    return (
        query.with_columns(slow=slow)
        .with_columns(warm_up=((~pl.col("slow")).cum_sum().eq(0) & early).over(place))
        .with_columns(outlier=far & ~pl.col("warm_up"), ratio=pl.when(median != 0).then(value / median))
        .select(*table.columns, "shape", "ratio", "warm_up", "outlier")
        .collect()
    )


def _with_median(query: pl.LazyFrame, name: str, by: tuple[str, ...]) -> pl.LazyFrame:
    column, median = pl.col(name), f"{name}_median"
    return query.with_columns(
        column.median().over(by).alias(median), column.count().over(by).alias(f"{name}_peers")
    ).with_columns((MAD_TO_SIGMA * (column - pl.col(median)).abs().median().over(by)).alias(f"{name}_sigma"))


def _beyond(name: str, distance: pl.Expr, sigmas: float, share: float, peers: int) -> pl.Expr:
    limit = pl.max_horizontal(sigmas * pl.col(f"{name}_sigma"), share * pl.col(f"{name}_median").abs())
    return ((distance > limit) & (pl.col(f"{name}_peers") >= peers)).fill_null(False)


def by_shape(table: pl.DataFrame) -> pl.DataFrame:
    """A row per launch shape, in order of first use. `ns` and `value` are medians."""
    return table.group_by("shape", maintain_order=True).agg(
        pl.first(*SHAPE),
        pl.median("ns", "value"),
        pl.sum("warm_up", "outlier"),
        pl.col("chosen").any(),
        calls=pl.len(),
        total_ns=pl.when(pl.col("ns").count() > 0).then(pl.sum("ns")),
    )


def trend(table: pl.DataFrame, most: int) -> pl.DataFrame:
    """Equal runs of dispatches. A run's value is its median, unless that would hide a marked dispatch."""
    run = pl.int_range(pl.len()) * min(most, table.height) // pl.len()
    marked = pl.col("value").filter(pl.col("outlier") | pl.col("warm_up"))
    return table.group_by(run.alias("run"), maintain_order=True).agg(
        pl.col("outlier", "warm_up", "chosen").any(), value=pl.coalesce(marked.max(), pl.median("value"))
    )


def histogram(values: pl.Series, bins: int) -> tuple[float, float, list[int]]:
    """The ends and the counts. It spans at least a fifth of the values' size, so that jitter looks narrow."""
    known = values.drop_nulls().to_frame("value")
    low, high = known.select(low=pl.min("value"), high=pl.max("value")).row(0)
    span = max(high - low, abs(high) / 5) or 1
    start = max((low + high - span) / 2, min(low, 0))
    place = ((pl.col("value") - start) / span * bins).cast(pl.Int64).clip(0, bins - 1)
    counts = dict(known.group_by(place).len().iter_rows())
    return start, start + span, [counts.get(n, 0) for n in range(bins)]
