"""rocprof's results.json, in which arrows take the place of correlation ids."""

from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from wavescope.metrics.model.table import LAUNCH
from wavescope.metrics.readers.counters import wide
from wavescope.metrics.readers.formats.rocprof import rocminfo
from wavescope.metrics.readers.formats.traces.chrome import Trace
from wavescope.metrics.readers.formats.traces.parsed import Parsed, parsed
from wavescope.metrics.readers.parsing import columns
from wavescope.metrics.readers.parsing.tolerant import Int

# Its lanes, which it gives as process ids. Those from BARRIERS on are not work.
RANGES, COPIES, HIP, HSA, FIRST_GPU, BARRIERS = 0, 1, 2, 3, 6, 518


class _Args(msgspec.Struct, gc=False, frozen=True):
    start: Int | None = msgspec.field(name="BeginNs", default=None)
    end: Int | None = msgspec.field(name="EndNs", default=None)
    device: Int | None = msgspec.field(name="dev-id", default=None)
    gpu: Int | None = msgspec.field(name="gpu-id", default=None)
    queue: Int | None = msgspec.field(name="queue-id", default=None)


class _Event(msgspec.Struct, gc=False):
    ph: str = ""
    name: str | None = None
    pid: Int = -1
    tid: Int = 0
    ts: float = 0
    id: Int | None = None
    args: _Args = _Args()


_SCHEMA: dict[str, Any] = {"ph": str, "name": str}
_SCHEMA |= dict.fromkeys(("lane", "thread", "us", "arrow", "start", "end", "gpu", "queue"), int)


def read(path: Path, table: Path | None = None) -> Parsed:
    """`table` is the CSV file of the same run, which has the launches' ids, sizes and registers."""
    trace = Trace(path, _Event, ("otherData",))
    frame = pl.concat(map(_frame, trace.pieces()))
    lane = pl.col("lane")
    spans = frame.filter((pl.col("ph") == "X") | pl.col("end").is_not_null())
    records = spans.filter(lane >= 0).drop_nulls(["name", "start", "end"]).with_row_index("record")
    trace.reading.records += spans.height - records.height
    trace.reading.unknown += records.filter(lane.is_between(HSA, FIRST_GPU, closed="none")).height
    host = records.filter(lane.is_in([RANGES, HIP, HSA])).with_columns(
        kind=lane.replace_strict({RANGES: "range", HIP: "call", HSA: "inner"}), correlation="record"
    )
    work = _linked(records.filter((lane == COPIES) | lane.is_between(FIRST_GPU, BARRIERS - 1)), host, frame)
    work = work.with_columns(gpu=pl.coalesce("gpu", pl.when(lane >= FIRST_GPU).then(lane - FIRST_GPU)))
    gpus = work["gpu"].drop_nulls().unique().to_list()
    transfers = work.filter(lane == COPIES).with_columns(
        kind=pl.when(name="FillBuffer").then(pl.lit("fill")).otherwise(pl.lit("copy")),
        gpu=pl.col("gpu").fill_null(gpus[0]) if len(gpus) == 1 else pl.col("gpu"),
    )
    kernels = work.filter(lane != COPIES)
    if table and (header := columns.sniff(table)):
        launches = (
            wide.read_pass(header, lambda name: False)[0]
            .dispatches.unique("start")
            .select("start", "id", *LAUNCH)
        )
        kernels = kernels.join(launches, "start", "left")
        kernels = kernels.drop("id") if kernels["id"].has_nulls() else kernels
    system, notices = rocminfo.from_flattened(trace.about.get("otherData"), gpus, path)
    return parsed(path, kernels, [host, transfers], system, trace.reading.notices() + notices)


def _frame(events: list[_Event]) -> pl.DataFrame:
    rows = [
        (
            e.ph,
            e.name,
            e.pid,
            e.tid,
            e.ts,
            e.id,
            a.start,
            a.end,
            a.gpu if a.device is None else a.device,
            a.queue,
        )
        for e in events
        for a in [e.args]
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row", strict=False)


def _linked(work: pl.DataFrame, host: pl.DataFrame, frame: pl.DataFrame) -> pl.DataFrame:
    """An arrow starts within a call, and ends where an operation starts. Its times are whole microseconds."""
    place = ["lane", "thread"]
    calls = host.filter(pl.col("kind") != "range").sort("start").select(*place, "us", "correlation")
    starts = frame.filter(ph="s").select(*place, "us", "arrow").sort("us")
    arrows = starts.join_asof(calls, on="us", by=place, check_sortedness=False).select("arrow", "correlation")
    ends = frame.filter(pl.col("ph").is_in(["t", "f"])).select(*place, "us", "arrow").join(arrows, "arrow")
    return work.join(ends.drop("arrow").unique([*place, "us"]), [*place, "us"], "left")
