"""counter_collection.csv and kernel_trace.csv."""

import csv
import os
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec
import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.checks import check_passes
from wavescope.metrics.checks.repeats import repeated_readings
from wavescope.metrics.model.passes import PASS_TIMES, Joined, Loaded, Pass
from wavescope.metrics.model.table import SCHEMA, Wanted
from wavescope.metrics.readers.counters import long, pivot
from wavescope.metrics.readers.formats.rocprofv3 import records
from wavescope.metrics.readers.formats.rocprofv3.records import Activity, Recording
from wavescope.metrics.readers.formats.sdk import agents
from wavescope.metrics.readers.parsing import columns, delimited, heads
from wavescope.metrics.readers.parsing.header import TableFile

_TAIL_BYTES = 2**16
# How much of a counter file is looked at for repeated rows.
_LEAST_ROWS, _WHOLE_DISPATCHES, _MOST_ROWS = 500, 2, 200_000


def _table(path: Path) -> TableFile:
    table = columns.sniff(path)
    if table is None or len(columns.fields(table)) < 2:
        raise InputError(
            f"{path} has no header with Kernel_Name and a dispatch's id, size or times. "
            "The profiler may have been stopped early; record it again."
        )
    return table


def activity(path: Path) -> Activity:
    """From the first row and the last few."""
    table = _table(path)
    at = {name: column.position for name, column in columns.fields(table, ("start", "end", "gpu")).items()}
    if len(at) < 3 or not table.first_row:
        return Activity(idle=not table.first_row)
    rows = _first_and_last(table)
    starts, ends = ([_whole(row[at[name]]) for row in rows] for name in ("start", "end"))
    if not (
        spans := [
            (start, end) for start, end in zip(starts, ends, strict=True) if start and end and start <= end
        ]
    ):
        return Activity()
    return Activity(
        min(spans)[0], max(end for _, end in spans), _whole(rows[0][at["gpu"]].rpartition(" ")[2])
    )


def _first_and_last(table: TableFile) -> list[list[str]]:
    rows = [list(table.first_row)]
    with heads.open_kept(table.path) as stream, suppress(EOFError):
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
        lines = stream.read().decode(errors="replace").splitlines()[1:]
        rows += (row for line in lines for row in csv.reader([line], delimiter=table.separator))
    return [row for row in rows if len(row) >= len(table.names)]


def _whole(cell: str) -> int | None:
    cell = cell.removesuffix(".0")
    return int(cell) if cell.isdecimal() and len(cell) < 20 else None


def read(
    path: Path, trace: Path | None, agent_file: Path | None, wanted: Wanted, process: str | None = None
) -> Recording:
    """A counter file with its trace, or a trace alone. `process` picks one rank of a merged file."""
    table = _table(path)
    if not table.first_row:
        raise records.nothing_launched(path)
    gpus, notices = agents.read_gpus(agent_file) if agent_file else ([], [])
    if not columns.fields(table, ["counter"]):
        alone, more = _trace(table, gpus, process)
        return Recording([alone], gpus, {}, notices + more)
    instances = _has_instance_rows(table)
    found, more = (
        _sum_instances(table, process, instances) if process or instances else long.read_long(table, wanted)
    )
    found = [msgspec.structs.replace(p, dispatches=_renumber(p.dispatches, table, gpus)) for p in found]
    # A trace is paired by id, so copies and replays must go first.
    found, checked = check_passes(found)
    notices += more + checked
    if trace and len(found) == 1 and not found[0].dispatches["id"].is_duplicated().any():
        try:
            found[0], more = _with_trace(found[0], table, _table(trace), gpus, process)
        except InputError as error:
            more = [Notice("damaged-file", f"{trace.name} is left out. {error}")]
        notices += more
    return Recording(found, gpus, {}, notices)


def _has_instance_rows(table: TableFile) -> bool:
    """Whether some counter comes in a row per hardware instance. If so, every dispatch shows it."""
    fields = columns.fields(table, ("id", "counter", "value"))
    if len(fields) < 3:
        return False
    name = fields["counter"].position
    key = [column.position for column in columns.fields(table, ("id", "process", "start")).values()]
    # For each counter, its number of rows in each dispatch.
    repeats: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    seen, last, changes = set(), None, 0
    dispatches = set()
    for number, (_, row) in enumerate(islice(delimited.Records(table), _MOST_ROWS)):
        dispatches.add(dispatch := tuple(row[at] for at in key))
        if number >= _LEAST_ROWS and len(dispatches) > _WHOLE_DISPATCHES:
            break
        repeats[row[name]][dispatch] += 1
        seen.add(tuple(row))
        last, changes = dispatch, changes + (dispatch != last)
    # Equal rows that come again after other dispatches are copies.
    if len(seen) == sum(map(len, repeats.values())) and changes > len(dispatches) + 1:
        return False
    # One row that someone pasted twice is no instance.
    repeated = (sum(rows > 1 for rows in own.values()) / len(own) for own in repeats.values())
    return any(share > 0.5 for share in repeated)


def processes(path: Path) -> list[str]:
    """The ids of the ranks that were merged into this file; empty if it is one process's."""
    table = _table(path)
    fields = columns.fields(table, ("process", "counter"))
    if "process" not in fields or not columns.fields(table, ["id"]) or not table.first_row:
        return []
    if len({row[fields["process"].position].strip() for row in _first_and_last(table)} - {""}) < 2:
        return []
    pairs = pl.concat(
        batch.frame.unique(maintain_order=True) for batch in delimited.batches(table, fields, [])
    )
    measured = pairs.drop_nulls().group_by("process", maintain_order=True).agg(pl.all().unique().sort())
    # Processes that measure different things are passes.
    if measured.height < 2 or ("counter" in fields and measured["counter"].n_unique() > 1):
        return []
    found: list[str] = measured["process"].to_list()
    return sorted(found, key=int) if all(map(str.isdecimal, found)) else found


def _sum_instances(table: TableFile, process: str | None, instances: bool) -> tuple[list[Pass], list[Notice]]:
    damage: list[Notice] = []
    fields = columns.fields(
        table, (*columns.DISPATCH_FIELDS, "counter", "value", "process")
    ) | columns.details(table)
    own = pl.col("process") == process if process else pl.lit(True)
    frame = delimited.stacked(batch.frame.filter(own) for batch in delimited.batches(table, fields, damage))
    names = dict(enumerate(frame["counter"].drop_nulls().unique()))
    if frame.height and not names:
        raise InputError(
            f"{table.path} has no names in its Counter_Name column. Use the profiler's own file."
        )
    keys = pl.col("counter").replace_strict({name: key for key, name in names.items()}, return_dtype=pl.Int64)
    launches = frame.drop("counter", "value").unique("id").with_columns(event="id")
    repeats: list[Notice] = []
    if damage and instances:
        frame = pivot.whole_sums(frame, "id")
    if not instances and frame.select(pl.struct("id", "counter").is_duplicated().any()).item():
        launches = launches.sort("id")
        cells = frame.select("counter", "value", row=pl.col("id").rank("dense") - 1)
        cells, repeats = repeated_readings(
            cells, columns.dispatches(launches, table.path)[0], table.path.name
        )
        frame = cells.with_columns(launches["id"].gather(cells["row"]))
    found, notices = records.as_pass(table.path, launches, [frame.select(keys, "value", event="id")], names)
    return [msgspec.structs.replace(found, cut=delimited.is_cut(damage))], damage + notices + repeats


def _renumber(dispatches: pl.DataFrame, table: TableFile, gpus: list[agents.Agent]) -> pl.DataFrame:
    if not (column := columns.fields(table, ["gpu"]).get("gpu")):
        return dispatches
    example = "".join(table.first_row[column.position : column.position + 1])
    return dispatches.with_columns(agents.renumber(dispatches["gpu"], example, gpus))


def _trace(table: TableFile, gpus: list[agents.Agent], process: str | None) -> tuple[Pass, list[Notice]]:
    fields = columns.details(table) | columns.fields(table, (*columns.DISPATCH_FIELDS, "correlation"))
    frame, damage = delimited.read(table, fields | columns.evidence_fields(table))
    frame = frame.filter(pl.col("owner") == process) if process else frame
    if frame.is_empty():
        raise records.nothing_launched(table.path)
    if "id" not in frame.columns:
        order = [pl.col(name).cast(pl.Float64) for name in ("correlation", "start") if name in frame.columns]
        frame = frame.sort(order, maintain_order=True) if order else frame
        frame = frame.with_columns(id=pl.int_range(1, pl.len() + 1))
    dispatches, notices = columns.dispatches(frame, table.path)
    found = Pass(
        table.path.name,
        _renumber(dispatches, table, gpus),
        Loaded(pl.DataFrame()),
        cut=delimited.is_cut(damage),
        evidence=columns.evidence(frame),
        has_ids="id" in fields,
    )
    return found, damage + notices


def _with_trace(
    counted: Pass, table: TableFile, trace_table: TableFile, gpus: list[agents.Agent], process: str | None
) -> tuple[Pass, list[Notice]]:
    """Add the 3-D shapes, ROCm 6.2's durations, and the dispatches that a kernel filter passed over."""
    if not trace_table.first_row or (process and not columns.fields(trace_table, ["process"])):
        return counted, []
    timed, notices = _trace(trace_table, gpus, process)
    (timed,), checked = check_passes([timed])
    trace, notices = timed.dispatches, notices + checked
    own, traced = counted.dispatches, trace.height
    if not columns.fields(trace_table, ["id"]):
        trace = _with_ids(trace, table)
    both = own.join(trace, on="id", suffix="_traced")
    renamed = (both["name"] != both["name_traced"]).any()
    retimed = (both["ns"] != both["ns_traced"]).any() and _are_apart(table.path, trace_table.path)
    if both.is_empty() or renamed or retimed or trace["id"].is_duplicated().any():
        message = (
            f"{trace_table.path.name} is from another execution than {table.path.name}, and is left out. "
            "Name it on the command line to see its timings."
        )
        return counted, [Notice("unrelated-trace", message)]
    # The counter file's GPU ids stand: without an agent file, the trace's may be in another numbering.
    gpu_ids = dict(both.select("gpu_traced", "gpu").drop_nulls().unique().iter_rows())
    shared = (pl.coalesce(name, f"{name}_right") for name in SCHEMA if name != "id")
    merged = (
        own.with_row_index("row")
        .join(trace.with_columns(pl.col("gpu").replace(gpu_ids)), on="id", how="full", coalesce=True)
        .sort("id")
        # Only an older trace's figure includes dynamic LDS.
        .with_columns(lds_bytes=pl.max_horizontal("lds_bytes", "lds_bytes_right"))
        .select("id", *shared, pl.selectors.by_name(PASS_TIMES, require_all=False), "row")
    )
    counters = Joined([(counted.counters, merged["row"])])
    notices += records.uncounted_notices(table.path, own.height, max(traced, merged.height))
    return msgspec.structs.replace(counted, dispatches=merged.drop("row"), counters=counters), notices


def _are_apart(one: Path, other: Path) -> bool:
    """Whether one file ends before the other starts."""
    (start, end, *_), (other_start, other_end, *_) = activity(one), activity(other)
    return bool(start and end and other_start and other_end and (end < other_start or other_end < start))


def _with_ids(trace: pl.DataFrame, table: TableFile) -> pl.DataFrame:
    """Give a trace without dispatch ids those that the counter file has for the same launch calls."""
    fields = columns.fields(table, ("id", "correlation"))
    if len(fields) < 2:
        return trace.clear()
    # One call, such as a graph launch, can make several dispatches.
    nth = pl.int_range(pl.len()).over("correlation").alias("nth")
    ids = delimited.read(table, fields).frame.unique("id").sort("id").with_columns(nth)
    return trace.drop("id").with_columns(nth).join(ids, on=["correlation", "nth"])
