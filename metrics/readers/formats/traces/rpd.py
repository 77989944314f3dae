"""The database of rocmProfileData."""

from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.formats.traces.parsed import Parsed, parsed
from wavescope.metrics.readers.parsing.database import columns_of, connect, select

_TIMES = {"start": "start", "end": "`end`"}
_OPERATOR = r"^\w+::\w+$"


def recognises(path: Path) -> bool:
    try:
        with connect(path) as database:
            return bool(columns_of(database, "rocpd_op"))
    except InputError:
        return path.suffix.lower() == ".rpd"


def read(path: Path) -> Parsed:
    with connect(path) as database:
        numbers = _TIMES | {"op": "id", "gpu": "gpuId", "queue": "queueId"}
        operations = select(database, "op", numbers, {"name": "description", "type": "opType"})
        links = select(database, "rocpd_api_ops", {"op": "op_id", "correlation": "api_id"}).unique("op")
        # A call's own arguments are not read. A range's are its name.
        texts = {"api": "apiName", "name": "CASE apiName WHEN 'UserMarker' THEN args ELSE apiName END"}
        host = select(database, "api", _TIMES | {"correlation": "id", "thread": "tid"}, texts)
        sizes = pl.DataFrame(schema={"correlation": int, "bytes": int})
        if columns_of(database, "rocpd_copyapi"):
            sizes = select(database, "rocpd_copyapi", {"correlation": "api_ptr_id", "bytes": "size"})
    api, kind = pl.col("api"), pl.col("type")
    operations = operations.join(links, "op", "left")
    transfers = operations.filter(kind.str.contains("^(Copy|Fill)")).join(sizes, "correlation", "left")
    transfers = transfers.with_columns(name=kind, kind=kind.str.head(4).str.to_lowercase())
    ranges = host.filter(api == "UserMarker").with_columns(kind=pl.lit("range"))
    operators = ranges.filter(pl.col("name").str.contains(_OPERATOR)).with_columns(kind=pl.lit("operator"))
    # The tracer's own rows, such as OpTable::writeRows, are neither.
    calls = host.filter(api.str.contains("^(hip|cuda)")).with_columns(kind=pl.lit("call"))
    kernels = operations.filter(kind.is_in(["KernelExecution", "Task"]))
    return parsed(path, kernels, [calls, ranges, operators, transfers], {}, [])
