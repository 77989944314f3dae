"""The statistics that rocprof and rocprofv3 write, for a run of which nothing else was kept."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import dropwhile
from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.checks.kinds import only_kernels
from wavescope.metrics.model.passes import Loaded
from wavescope.metrics.model.table import RankData, RankSource, Wanted
from wavescope.metrics.readers.formats.sdk import agents
from wavescope.metrics.readers.identify import Folder
from wavescope.metrics.readers.parsing import columns, delimited, numbers, streams
from wavescope.metrics.readers.parsing.header import bare_name
from wavescope.metrics.readers.parsing.losses import lost_records

_COLUMNS = {
    **{"calls": "dispatches", "totaldurationns": "total_ns", "totalduration": "total_ns"},
    **{"minns": "min_ns", "maxns": "max_ns", "stddev": "std_ns"},
}
# The same columns list API calls, copies and ranges.
_OTHER_FILES = re.compile(r"(?i).*(hip|hsa|api|copy|domain|marker|roctx|rccl|memory|allocation)[_.]stats")
_OTHER_ROWS = (
    r"^(hip[A-Z_]\w*|__hip\w+|hsa_\w+|nccl[A-Z][a-z]+[A-Za-z]*|Copy\w+To\w+|[A-Z]+(_[A-Z]+)+|async-copy)$"
)
_ONLY_TOTALS = Notice(
    "summary-only",
    "The file holds each kernel's totals, and no dispatches, launch sizes or counters. "
    "For those, record with `rocprofv3 --kernel-trace`, or see `wavescope plan --set cause`.",
)


def source(path: Path, beside: Folder) -> RankSource | None:
    """None if it lists no kernels. A damaged file gives its reason when it is read."""
    with suppress(InputError):
        if _OTHER_FILES.fullmatch(streams.stem(path)) or _kernels(path)[0].is_empty():
            return None
    records = [file.path for file in beside.of_kind("agents")][:1]
    return RankSource("summary", (path, *records), partial(_read, path, records), summary=True)


def _kernels(path: Path) -> tuple[pl.DataFrame, list[Notice]]:
    table = delimited.sniff(path, lambda names: "calls" in map(bare_name, names) and len(names) > 2)
    if table is None or bare_name(table.names[0]) not in ("name", "kernelname"):
        raise InputError(f"{path} has no header that starts with Name and has Calls. Copy it again.")
    figures = len(table.names) - 1
    with streams.open_bytes(path) as stream:
        cells = csv.reader(list(streams.lines(path, stream))[table.header_line :], delimiter=table.separator)
        rows = [list(dropwhile(lambda cell: not cell.strip(), row[::-1]))[::-1] for row in cells]
    # Old rocprof leaves a name's commas unquoted, so the figures are counted from the right.
    split = [(table.separator.join(row[:-figures]).strip(), *row[-figures:]) for row in rows if row[figures:]]
    names = ["name", *(_COLUMNS.get(bare_name(name), name) for name in table.names[1:])]
    frame = pl.DataFrame(split, dict.fromkeys(names, pl.String), orient="row")
    mark = "," if "," in numbers.decimal_marks([cell for row in split for cell in row[1:]]) else "."
    values = {
        name: numbers.plain(pl.col(name).str.strip_chars(), mark) if name in names else pl.lit(None)
        for name in _COLUMNS.values()
    }
    frame = frame.select("name", *(value.cast(pl.Float64).alias(name) for name, value in values.items()))
    kept = frame.filter(pl.col("dispatches") >= 1, pl.col("total_ns") >= 0)
    why = "have no number of calls or no total time"
    if (lost := max(len(split), sum(len(row) > 1 for row in rows)) - kept.height) > kept.height:
        raise InputError(f"{path}: most rows {why}. Copy it again.")
    return kept.filter(~pl.col("name").str.contains(_OTHER_ROWS)), lost_records(path, lost, why)


def _read(path: Path, records: Sequence[Path], wanted: Wanted) -> RankData:
    kernels, lost = _kernels(path)
    kernels = kernels.with_columns(pl.col("dispatches").cast(pl.UInt32, strict=False))
    table = columns.dispatches(kernels.select("name"), path)[0].hstack(kernels.drop("name"))
    gpus, damage = agents.read_gpus(records[0]) if records else ([], [])
    return only_kernels(
        RankData(table, Loaded(pl.DataFrame()), agents.system(gpus, table)[0], [_ONLY_TOTALS, *lost, *damage])
    )
