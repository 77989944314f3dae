"""The demo's thread trace. It is synthetic, like its counters."""

from pathlib import Path

import polars as pl

from wavescope.arch import data
from wavescope.metrics.model.table import TableData, as_table
from wavescope.metrics.readers.formats.demo.schedule import Record, load_workload

_FIRST_ADDRESS, _INSTRUCTION_BYTES = 0x1900, 8


class Trace(Record):
    kernel: str
    file: str
    waves: int
    rows: list[tuple[int, str, int, int, int]]


def thread_trace() -> TableData:
    trace = data.load(Path(__file__).with_suffix(".yaml"), Trace)
    name = next(kernel.name for kernel in load_workload().kernels if trace.kernel in kernel.name)
    hits = pl.col("runs") * trace.waves
    rows = pl.DataFrame(trace.rows, ["line", "text", "runs", "cycles", "stalled"], orient="row").select(
        "text",
        origin=pl.lit("synthetic"),
        name=pl.lit(name),
        object=0,
        address=_FIRST_ADDRESS + _INSTRUCTION_BYTES * pl.int_range(pl.len()),
        source=pl.format(trace.file + ":{}", "line"),
        hits=hits,
        latency=hits * pl.col("cycles"),
        stall=hits * pl.col("stalled"),
        idle=hits,
    )
    return TableData(as_table("instructions", rows))
