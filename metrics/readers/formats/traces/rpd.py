"""The database of rocmProfileData."""

from pathlib import Path

import polars as pl

from wavescope.arch.errors import Notice
from wavescope.metrics.checks.kinds import kind_of_name
from wavescope.metrics.model.table import DIMENSIONS
from wavescope.metrics.readers.formats.traces.parsed import COUNTS_WORK_ITEMS, Parsed, in_work_items, parsed
from wavescope.metrics.readers.parsing.database import columns_of, connect, read_table, select
from wavescope.metrics.readers.parsing.losses import lost_records

_TIMES = {"start": "start", "end": "`end`"}
_KERNELS = ["KernelExecution", "Task"]
_OPERATOR = r"^\w+::\w+$"


def read(path: Path) -> Parsed:
    with connect(path) as database:
        numbers = {"op": "id", "gpu": "gpuId", "queue": "queueId", "start": "start", "end": "end"}
        operations = read_table(
            database, "rocpd_op", numbers | {"name": "description_id", "type": "opType_id"}
        )
        # The view of operations would omit one whose description is missing, though a copy needs none.
        used = "WHERE id IN (SELECT description_id FROM rocpd_op UNION SELECT opType_id FROM rocpd_op)"
        strings = (
            read_table(database, "rocpd_string", {"id": "id"}, {"text": "string"}, used)
            .drop_nulls()
            .unique("id")
        )
        links = read_table(database, "rocpd_api_ops", {"op": "op_id", "correlation": "api_id"})
        sizes = read_table(database, "rocpd_copyapi", {"correlation": "api_ptr_id", "bytes": "size"})
        shape = {name: name[:-2] + name[-1].upper() for name in DIMENSIONS}
        launches = read_table(database, "rocpd_kernelapi", {"correlation": "api_ptr_id", **shape})
        # A call's own arguments are not read. A range's are its name.
        texts = {"api": "apiName", "name": "CASE apiName WHEN 'UserMarker' THEN args ELSE apiName END"}
        numbers = _TIMES | {"correlation": "id", "thread": "tid", "process": "pid"}
        if columns_of(database, "rocpd_api"):
            host = select(database, "api", numbers, texts).drop_nulls(["name", "start", "end"])
            stored = database.execute("SELECT count(*) FROM rocpd_api").fetchone()[0]
        else:
            host, stored = read_table(database, "rocpd_api", numbers, texts), 0
    api, kind, label = pl.col("api"), pl.col("kind"), pl.col("type")
    operations = operations.with_columns(
        pl.col("name", "type").replace_strict(
            strings["id"], strings["text"], default=None, return_dtype=pl.String
        )
    ).join(links.unique("op"), "op", "left", maintain_order="left")
    kernels = operations.filter(label.is_in(_KERNELS))
    others = operations.filter(~label.is_in(_KERNELS)).with_columns(kind=kind_of_name(label))
    transfers = others.filter(kind.is_in(["copy", "fill"])).drop_nulls(["start", "end"])
    lost = len(operations) - len(kernels) - len(transfers) - len(others.filter(kind="wait"))
    notices = lost_records(path, lost, "are GPU operations of an unknown kind or without times")
    notices += lost_records(path, max(0, stored - len(host)), "are calls without a name or times")
    transfers, guessed = _on_their_gpus(transfers.filter(label != "MEMORY_COPY_HOST_TO_HOST"), kernels, host)
    transfers = transfers.join(sizes.unique("correlation"), "correlation", "left")
    transfers = transfers.with_columns(name=label.str.strip_prefix("MEMORY_COPY_"))
    ranges = host.filter(api == "UserMarker").with_columns(kind=pl.lit("range"))
    operators = ranges.filter(pl.col("name").str.contains(_OPERATOR)).with_columns(kind=pl.lit("operator"))
    # The tracer's own rows, such as OpTable::writeRows, are neither.
    calls = host.filter(api.str.contains("^(hip|cuda)")).with_columns(kind=pl.lit("call"))
    kernels = _with_sizes(kernels, launches, calls, others["type"])
    return parsed(path, kernels, [calls, ranges, operators, transfers], {}, notices + guessed)


def _with_sizes(
    kernels: pl.DataFrame, launches: pl.DataFrame, calls: pl.DataFrame, types: pl.Series
) -> pl.DataFrame:
    """With roctracer a grid is as its call gave it. With rocprofiler-sdk it always counts work-items."""
    # A graph's launch has one row for all its kernels.
    alone = kernels.select("correlation").unique(keep="none")
    launches = launches.unique("correlation").join(alone, "correlation")
    launches = launches.join(
        calls.select("correlation", call="api").unique("correlation"), "correlation", "left"
    )
    if not types.str.starts_with("MEMORY_COPY_").any():
        by_call = launches.filter(~pl.col("call").str.contains(COUNTS_WORK_ITEMS))
        # Only roctracer names copies so, and only a count of workgroups can fail to divide.
        if types.str.starts_with("Copy").any() or (by_call["grid_x"] % by_call["workgroup_x"] != 0).any():
            launches = in_work_items(launches)
        else:
            known = pl.col("call").str.contains(COUNTS_WORK_ITEMS)
            launches = launches.with_columns(pl.when(known).then(name) for name in DIMENSIONS[:3])
    return kernels.join(launches, "correlation", "left", maintain_order="left")


def _on_their_gpus(
    transfers: pl.DataFrame, kernels: pl.DataFrame, host: pl.DataFrame
) -> tuple[pl.DataFrame, list[Notice]]:
    """On ROCm 7, rpd puts every copy on GPU 0. Each gets the GPU of its process's nearest kernel."""
    misplaced = pl.col("type").str.starts_with("MEMORY_COPY_")
    if transfers.filter(misplaced).is_empty():
        return transfers, []
    callers = host.select("correlation", "process").unique("correlation")
    transfers, kernels = (
        frame.drop_nulls("start").join(callers, "correlation", "left").sort("start")
        for frame in (transfers, kernels.drop_nulls("gpu"))
    )
    only = kernels.group_by("process").agg(own=pl.when(pl.n_unique("gpu") == 1).then(pl.first("gpu")))
    near = kernels.select("start", "process", near="gpu")
    transfers = transfers.join_asof(
        near, on="start", by="process", strategy="nearest", check_sortedness=False
    )
    transfers = transfers.join_asof(near.select("start", any="near"), on="start", strategy="nearest")
    transfers = transfers.join(only, "process", "left")
    guessed = (
        transfers.filter(misplaced, pl.col("own").is_null()).height if kernels["gpu"].n_unique() > 1 else 0
    )
    message = (
        f"rpd did not record which GPU ran {guessed:,} copies. Each is shown on the nearest kernel's, "
        "so a GPU's copy time and idle time may be wrong."
    )
    placed = transfers.with_columns(gpu=pl.when(misplaced).then(pl.coalesce("near", "any")).otherwise("gpu"))
    return placed, [Notice("device-assumed", message)] if guessed else []
