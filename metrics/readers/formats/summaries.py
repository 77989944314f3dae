"""The statistics that rocprof and rocprofv3 write, for a run of which nothing else was kept."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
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
    "For those, record with `wavescope record -o run1 -- PROGRAM`.",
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
    bare = list(map(bare_name, table.names if table else ()))
    at = next((at for at, name in enumerate(bare) if name in ("name", "kernelname")), None)
    if table is None or at is None:
        raise InputError(f"{path} has no header with Name and Calls. Copy it again.")
    with streams.open_bytes(path) as stream:
        lines = islice(streams.lines(path, stream), table.header_line, None)
        rows = list(delimited.split_rows(lines, table.separator, table.numbered, len(bare), trim=False))
    rows = [row for row in rows if "".join(row).strip() and table.separator in table.separator.join(row)]
    split = [cells for row in rows if (cells := _name_first(row, at, len(bare), table.separator))]
    names = ["name", *(_COLUMNS.get(name, str(place)) for place, name in enumerate(bare) if place != at)]
    frame = pl.DataFrame(split, dict.fromkeys(names, pl.String), orient="row")
    mark = "," if "," in numbers.decimal_marks([cell for row in split for cell in row[1:]]) else "."
    values = {
        name: numbers.plain(pl.col(name).str.strip_chars(), mark) if name in names else pl.lit(None)
        for name in _COLUMNS.values()
    }
    frame = frame.select("name", *(value.cast(pl.Float64).alias(name) for name, value in values.items()))
    kept = frame.filter(pl.col("dispatches").is_between(1, 2**32 - 1), pl.col("total_ns") >= 0)
    why = "have no number of calls or no total time"
    if (lost := len(rows) - kept.height) > kept.height:
        raise InputError(f"{path}: most rows {why}. Copy it again.")
    name, calls = pl.col("name"), pl.col("dispatches")
    is_total = name.str.contains(r"(?i)^(grand )?(totals?|sum):?$") & (2 * calls == calls.sum())
    return kept.filter(~name.str.contains(_OTHER_ROWS), ~is_total), lost_records(path, lost, why)


def _name_first(row: list[str], at: int, width: int, separator: str) -> list[str]:
    """Old rocprof leaves a name's commas unquoted, so surplus cells are the name's. Empty for an odd row."""
    while len(row) > width and not row[-1].strip():
        row = row[:-1]
    end = at + 1 + len(row) - width
    if end <= at or re.match(numbers.PLAIN, row[end - 1].strip()):
        return []
    return [separator.join(row[at:end]).strip(), *row[:at], *row[end:]]


def _read(path: Path, records: Sequence[Path], wanted: Wanted) -> RankData:
    kernels, lost = _kernels(path)
    kernels = kernels.with_columns(pl.col("dispatches").cast(pl.UInt32, strict=False))
    table = columns.dispatches(kernels.select("name"), path)[0].hstack(kernels.drop("name"))
    gpus, damage = agents.read_gpus(records[0]) if records else ([], [])
    return only_kernels(
        RankData(table, Loaded(pl.DataFrame()), agents.system(gpus, table)[0], [_ONLY_TOTALS, *lost, *damage])
    )
