"""What ranges launched. They may all overlap, so each is paired with its operations only on request."""

from collections.abc import Sequence

import polars as pl

from wavescope.metrics.analysis.run.intervals import END, START, Cover, newly_covered, spans
from wavescope.metrics.analysis.run.operations import Launches


class RangeSpans:
    """With the operations in the order of their threads and launches, each range holds one run of them."""

    def __init__(self, rank: Launches) -> None:
        ranges = rank.ranges.select("name", "thread", "start", "end").with_row_index("instance")
        threads = rank.operations.select(pl.col("thread").drop_nulls().unique())
        everywhere = ranges.filter(thread=0).drop("thread").join(threads, how="cross")
        ranges = pl.concat([ranges.filter(pl.col("thread") != 0), everywhere], how="diagonal")
        self._order, found = spans(ranges, rank.operations)
        found = found.hstack(ranges.select("name", "instance")[found["record"]])
        # A range within one of its own name must not count an operation twice.
        found = found.sort("name", "start", "end", "instance", descending=[False, False, True, False])
        self._spans = found.with_columns(start=END - newly_covered().over("name")).filter(END > START)

    def pairs(self, names: Sequence[str] | None) -> pl.DataFrame:
        """Each `operation` with the `record` of each range of these names that holds it."""
        chosen = self._spans if names is None else self._spans.filter(pl.col("name").is_in(list(names)))
        pairs = (
            chosen.select(record="instance", place=pl.int_ranges(START, END)).explode("place").drop_nulls()
        )
        return pairs.select("record", operation=self._order.gather(pairs["place"]))

    def held(self) -> pl.DataFrame:
        """Each `operation` that is in any range."""
        places = pl.int_range(len(self._order), eager=True)
        return self._order.filter(Cover(self._spans).between(places, places + 1) > 0).to_frame("operation")

    def totals(self, operations: pl.DataFrame) -> pl.DataFrame:
        """By name, of some `operation`s with their `kernel` and `ns`: as in a table of groups."""
        placed = self._order.to_frame("operation").join(
            operations, "operation", "left", maintain_order="left"
        )
        is_kernel, ns = pl.col("kernel").is_not_null(), pl.col("ns")
        each = placed.select(
            count=pl.col("operation").is_in(operations["operation"].implode()),
            kernels=is_kernel,
            kernel_ns=ns * is_kernel,
            gpu_ns=ns,
        )
        before = pl.concat([each.clear(1), each]).cast(pl.Int64).fill_null(0).select(pl.all().cum_sum())
        sums = before[self._spans["end"]] - before[self._spans["start"]]
        held = self._spans.select(pl.col("name").cast(pl.Categorical), "instance").hstack(sums)
        return (
            held.filter(pl.col("count") > 0)
            .group_by("name")
            .agg(
                instances=pl.n_unique("instance"),
                kernels=pl.sum("kernels").cast(pl.UInt32),
                kernel_ns=pl.sum("kernel_ns"),
                gpu_ns=pl.sum("gpu_ns"),
            )
        )
