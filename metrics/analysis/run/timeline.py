"""A rank's records in lanes. Any stretch of them is binned at the cost of a binary search for each bin."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import polars as pl

from wavescope.metrics.analysis.run.breakdown import stretch_of
from wavescope.metrics.analysis.run.coverage import coverage
from wavescope.metrics.analysis.run.intervals import END, START, Cover, last_at_or_before
from wavescope.metrics.analysis.run.operations import Launches, launches
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

# With more streams than this on a GPU, lanes go by its queues.
MOST_STREAMS = 8
MOST_THREADS, RANGE_DEPTH = 4, 2
# A jump skips the gaps that are shorter than this many cells.
LEAST_GAP_CELLS = 0.5


class Lane:
    """`records` are in the order of starting. A GPU's have their `operation`, and the host's a `name`."""

    def __init__(self, title: str, records: pl.DataFrame, gpu: int | None = None) -> None:
        self.title, self.records, self.gpu = title, records.rechunk(), gpu
        self.on_gpu = "operation" in records.columns
        self._cover = Cover(records)
        # For each record, the one that ends last of those up to it.
        latest = pl.when(END.cum_max() == END).then(pl.int_range(pl.len())).forward_fill()
        self._latest = self.records.select(latest).to_series()

    def cells(self, edges: pl.Series) -> pl.DataFrame:
        """For each bin: the `busy` share, and the `record` that stands for it, with that record's columns."""
        starts, ends, low, high = self.records["start"], self.records["end"], edges.head(-1), edges.tail(-1)
        middle = self._latest.gather(last_at_or_before(starts, (low + high) // 2))
        last = self._latest.gather(last_at_or_before(starts, high - 1))
        record = middle.zip_with((ends.gather(middle) > low).fill_null(False), last)
        record = record.set((ends.gather(record) <= low).fill_null(True), None)
        busy = self._cover.until(edges).diff().tail(-1) / (high - low)
        return self.records.select(pl.all().gather(record)).with_columns(busy=busy, record=record)

    def neighbour(self, at: int, direction: int) -> int | None:
        return _next_of(self.records["start"], at, direction)


def _next_of(times: pl.Series, at: int, direction: int) -> int | None:
    place = times.search_sorted(at, "right") if direction > 0 else times.search_sorted(at, "left") - 1
    return int(times[place]) if 0 <= place < len(times) else None


class Timeline:
    def __init__(self, rank: Launches, gpus: tuple[int, ...]) -> None:
        self.rank = rank
        timed = rank.operations.select("gpu", "stream", "queue", "start", "end", "kernel", "role")
        timed = timed.with_row_index("operation").drop_nulls("start")
        self._operations = timed.filter(pl.col("gpu").is_in(gpus)) if gpus else timed
        self.lanes = [*self._gpu_lanes(), *self._host_lanes()]
        self._gaps: dict[int | None, pl.DataFrame] = {}
        self._calls: dict[int, pl.DataFrame] = {}

    @cached_property
    def extent(self) -> tuple[int, int]:
        start, end = self._operations.select(START.min(), END.max()).row(0)
        return start or 0, max(end or 0, (start or 0) + 1)

    def extent_of(self, scope: Selection) -> tuple[int, int]:
        chosen = scope.within.operations[self.rank.rank] if scope.within else None
        if chosen is None or chosen.is_empty():
            return self.extent
        start, end = self.rank.operations[chosen["operation"]].select(START.min(), END.max()).row(0)
        return (start, max(end, start + 1)) if start else self.extent

    def _host_lanes(self) -> Iterator[Lane]:
        rank = self.rank

        def ordered(records: pl.DataFrame) -> pl.DataFrame:
            return records.select("name", "start", "end", "thread").sort(
                "start", "end", descending=[False, True]
            )

        if rank.steps.height:
            yield Lane("steps", ordered(rank.steps))
        launching = (
            rank.operations["thread"].drop_nulls().value_counts().sort("count", "thread", descending=True)
        )
        threads = list(launching["thread"].head(MOST_THREADS)) or list(
            rank.calls["thread"].unique().sort().head(1)
        )
        for number, thread in enumerate(threads, 1):
            kinds = (
                ("ranges", rank.ranges, RANGE_DEPTH),
                ("ops", rank.operators, 1),
                ("calls", rank.calls, 1),
            )
            for title, records, depth in kinds:
                left = ordered(records.filter(pl.col("thread").is_in([thread, *[0] * (number == 1)])))
                for level in range(depth):
                    outermost = (END.cum_max().shift() < END).fill_null(True)
                    if left.height:
                        suffix = f" {number}" if number > 1 else ""
                        yield Lane(f"{' ' * level}{title}{suffix}", left.filter(outermost))
                    left = left.filter(~outermost)

    def _gpu_lanes(self) -> Iterator[Lane]:
        by_gpu = self._operations.partition_by("gpu", as_dict=True)
        for (gpu,), own in sorted(by_gpu.items(), key=lambda item: item[0][0] or 0):
            by_stream = (
                0 < own["stream"].drop_nulls().n_unique() <= MOST_STREAMS and not own["stream"].has_nulls()
            )
            column = "stream" if by_stream or not own["queue"].count() else "queue"
            parts = own.sort(column, nulls_last=True, maintain_order=True).partition_by(column, as_dict=True)
            for (number,), records in parts.items():
                named = (
                    f"{column} {number}"
                    if number is not None
                    else "kernels"
                    if records["kernel"].count()
                    else "copies"
                )
                yield Lane(f"{gpu}:{named}" if len(by_gpu) > 1 else named, records, gpu)

    def gaps(self, gpu: int | None) -> pl.DataFrame:
        """start, end and cause, in order. A gap that is mostly unrecorded has no cause."""
        if gpu not in self._gaps:
            found = stretch_of(self.rank, gpu, None).gaps()
            self._gaps[gpu] = found.select(
                cause=pl.when(pl.col("idle") > pl.col("unrecorded")).then("cause"),
                start=START - pl.col("gap"),
                end=START,
            )
        return self._gaps[gpu]

    def gap_at(self, gpu: int | None, at: int) -> dict[str, Any] | None:
        gaps = self.gaps(gpu)
        place = gaps["start"].search_sorted(at, "right") - 1
        return gaps.row(place, named=True) if place >= 0 and gaps["end"][place] > at else None

    def unrecorded(self, lane: Lane, edges: pl.Series) -> pl.Series:
        """For each bin, whether the recording misses most of it."""
        if not lane.on_gpu or coverage(self.rank).unrecorded.is_empty():
            return pl.repeat(False, len(edges) - 1, eager=True)
        missed = Cover(self.gaps(lane.gpu).filter(pl.col("cause").is_null())).until(edges)
        return (2 * missed.diff() > edges.diff()).tail(-1)

    def next_gap(self, gpu: int | None, at: int, direction: int, cell_ns: float) -> int | None:
        """The middle of the next one that can be seen at this scale, or else of the next of any length."""
        gaps, middle = self.gaps(gpu), (START + END) // 2
        visible = gaps.filter(LEAST_GAP_CELLS * cell_ns <= END - START)
        return _next_of((visible if visible.height else gaps).select(middle).to_series(), at, direction)

    def next_call(self, kernel: int, at: int, direction: int) -> tuple[int, int] | None:
        """Its start, and its lane."""
        if kernel not in self._calls:
            own = (
                lane.records.filter(kernel=kernel).select("start", lane=n)
                for n, lane in enumerate(self.lanes)
                if lane.on_gpu
            )
            self._calls[kernel] = pl.concat(own).sort("start")
        calls = self._calls[kernel]
        start = _next_of(calls["start"], at, direction)
        return None if start is None else (start, calls["lane"][calls["start"].search_sorted(start, "left")])


def timeline(profile: Profile, scope: Selection) -> Timeline:
    """Of the first rank in the scope. Ranks have no common clock."""
    rank = launches(profile, scope)[0]
    return profile.results.get("timeline", (rank.rank, scope.gpus), lambda: Timeline(rank, scope.gpus), 2)
