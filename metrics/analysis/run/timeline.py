"""A rank's records, and its peers', in lanes. Binning a stretch takes a binary search for each bin."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import polars as pl

from wavescope.metrics.analysis.run.breakdown import stretch_of, windows_of
from wavescope.metrics.analysis.run.collectives import clock_offsets, wait_table
from wavescope.metrics.analysis.run.coverage import coverage
from wavescope.metrics.analysis.run.intervals import END, START, Cover, last_at_or_before
from wavescope.metrics.analysis.run.operations import Launches, launches
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

# With more streams than this on a GPU, lanes go by its queues.
MOST_STREAMS = 8
MOST_THREADS, RANGE_DEPTH, MOST_PEERS = 4, 2, 7
# A jump skips the gaps that are shorter than this many cells.
LEAST_GAP_CELLS = 0.5


class Lane:
    """`records` are in the order of starting. A GPU's have their `operation`, and the host's a `name`.

    A `peer` is another rank. Its lanes, for work and communication, do not count as `on_gpu`.
    """

    def __init__(
        self, title: str, records: pl.DataFrame, gpu: int | None = None, peer: int | None = None
    ) -> None:
        self.title, self.records, self.gpu, self.peer = title, records.rechunk(), gpu, peer
        self.on_gpu = "operation" in records.columns and peer is None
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
    def __init__(self, rank: Launches, gpus: tuple[int, ...], peers: Sequence[Lane] = ()) -> None:
        self.rank, self.peers = rank, peers
        timed = rank.operations.select("gpu", "stream", "queue", "start", "end", "kernel", "role")
        timed = timed.with_row_index("operation").drop_nulls("start")
        self._operations = timed.filter(pl.col("gpu").is_in(gpus)) if gpus else timed
        self.lanes = [*self._gpu_lanes(), *peers, *self._host_lanes()]
        self._gaps: dict[int | None, pl.DataFrame] = {}
        self._calls: dict[int, pl.DataFrame] = {}

    @cached_property
    def extent(self) -> tuple[int, int]:
        shown = (self._operations, *(lane.records for lane in self.peers))
        times = pl.concat(each.select("start", "end") for each in shown)
        start, end = times.select(START.min(), END.max()).row(0)
        return start or 0, max(end or 0, (start or 0) + 1)

    def extent_of(self, scope: Selection) -> tuple[int, int]:
        if not scope.within or self._operations.is_empty():
            return self.extent
        windows = pl.concat(
            windows_of(scope.within, self.rank, gpu) for gpu in self._operations["gpu"].unique()
        )
        start, end = windows.select(START.min(), END.max()).row(0)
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


def _peer_lanes(profile: Profile, scope: Selection, first: Launches) -> list[Lane]:
    """The ranks whose clocks the collectives tie to the first's. Of many, those that wait least."""
    if first.rank is None or len(offsets := clock_offsets(profile, first.rank)) < 2:
        return []
    waiting = wait_table(profile, Selection(gpus=scope.gpus, ranks=scope.ranks)).sort("wait_ns", "rank")
    tied = [n for n in waiting["rank"].unique(maintain_order=True) if n in offsets and n != first.rank]
    lanes = []
    for peer in launches(profile, Selection(ranks=tuple(tied[:MOST_PEERS]))) if tied else ():
        shift = (peer.clock_base or 0) - (first.clock_base or 0) - offsets[peer.rank or 0]
        records = peer.operations.select(START + shift, END + shift, "kernel", "role", "name")
        records = records.with_row_index("operation").drop_nulls("start")
        talks = pl.col("role") == "communication"
        lanes += [
            Lane(f"rank {peer.rank}", records.filter(~talks), peer=peer.rank),
            Lane("  comm", records.filter(talks), peer=peer.rank),
        ]
    return [lane for lane in lanes if lane.records.height]


def timeline(profile: Profile, scope: Selection) -> Timeline:
    """Of the first rank in the scope, and on its clock."""

    def work_out() -> Timeline:
        rank = launches(profile, scope)[0]
        return Timeline(rank, scope.gpus, _peer_lanes(profile, scope, rank))

    return profile.results.get("timeline", (scope.ranks, scope.gpus), work_out, 2)
