"""A synthetic trace of the demo's launches: four steps, each of which ends by waiting for a result."""

from typing import Any

import polars as pl

from wavescope.metrics.model.table import as_table

STEPS, THREAD, EPOCH = 4, 1, 10**12
CALL_NS, QUEUED_GAP_NS, COPY_NS, HOST_WORK_NS = 6000, 4000, 400_000, 5_000_000
GEMM = {"name": "aten::mm", "dims": "[[8192,8192],[8192,8192]]", "types": '["c10::BFloat16","c10::BFloat16"]'}


def with_trace(launches: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The launches with their times and ids, and the `events` table."""
    step = pl.int_range(pl.len()) * STEPS // pl.len()
    ns, first = pl.col("ns").cast(pl.Int64), step.is_first_distinct()
    pause = pl.when(first).then(COPY_NS + HOST_WORK_NS).otherwise(QUEUED_GAP_NS)
    end = EPOCH + (pause + ns).cum_sum()
    timed = launches.with_columns(
        start=end - ns, end=end, correlation=pl.col("id") + 1, stream=0, queue=1, step=step
    )
    # The host launches a whole step ahead of the GPU.
    called = (pl.first("start") + 3 * CALL_NS * pl.int_range(pl.len()) - 2 * CALL_NS).over("step")
    calls = timed.select(
        "correlation", pl.col("name").cast(pl.String), start=called, end=called + CALL_NS, thread=THREAD
    )
    is_gemm = pl.col("name").str.starts_with("Cijk_")
    operator = {
        "name": "solver::" + pl.col("name").str.extract(r"(\w+)[<(]"),
        "dims": pl.lit(None),
        "types": pl.lit(None),
    }
    named = {
        field: pl.when(is_gemm).then(pl.lit(GEMM[field])).otherwise(other)
        for field, other in operator.items()
    }
    operators = calls.with_columns(pl.col("start") - 2000, pl.col("end") + 2000, **named, correlation=None)
    frames = [
        calls.with_columns(kind=pl.lit("call"), name=pl.lit("hipLaunchKernel")),
        operators.with_columns(kind=pl.lit("operator")),
    ]
    spans = timed.group_by("step").agg(pl.min("start"), pl.max("end")).sort("step").rows()
    records = [
        record for number, start, end in spans for record in _step(number, start, end, launches.height)
    ]
    return timed.drop("step"), as_table("events", *frames, pl.DataFrame(records, infer_schema_length=None))


def _step(number: int, start: int, end: int, launches: int) -> list[dict[str, Any]]:
    begun, copied, copy = start - 3 * CALL_NS, end + COPY_NS, launches + 1 + number
    waits, done = begun + 3 * CALL_NS * (launches // STEPS + 2), copied + HOST_WORK_NS - 4 * CALL_NS
    host = [
        ("range", f"ProfilerStep#{number + 1}", begun, done, None),
        ("range", "advance", begun, waits, None),
        ("range", "check_convergence", waits, done, None),
        ("call", "hipMemcpy", waits, copied + CALL_NS, copy),
    ]
    fields = ("kind", "name", "start", "end", "correlation")
    transfer = dict(zip(fields, ("copy", "DEVICE_TO_HOST", end, copied, copy), strict=True)) | {
        "gpu": 0,
        "stream": 0,
    }
    return [*(dict(zip(fields, record, strict=True)) | {"thread": THREAD} for record in host), transfer]
