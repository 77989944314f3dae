"""rocpd databases, read from their base tables. The views repeat every string on every row."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import DIMENSIONS, Wanted, timings_only
from wavescope.metrics.readers.formats.rocprofv3 import records
from wavescope.metrics.readers.formats.rocprofv3.records import Activity, Recording
from wavescope.metrics.readers.formats.sdk import agents
from wavescope.metrics.readers.formats.sdk.calls import kind_of_domain
from wavescope.metrics.readers.parsing.database import Database, columns_of, connect, read_table, select
from wavescope.metrics.readers.parsing.losses import lost_records
from wavescope.metrics.support import progress
from wavescope.metrics.support.threads import in_threads

_DISPATCHES = "rocpd_kernel_dispatch"
_LAUNCH_COLUMNS = {
    "id": "dispatch_id",
    "event": "event_id",
    "agent": "agent_id",
    "kernel": "kernel_id",
    "queue": "queue_id",
    "stream": "stream_id",
    "start": "start",
    "end": "end",
    "lds_bytes": "group_segment_size",
    "scratch_bytes": "private_segment_size",
    **{name: name.replace("_", "_size_") for name in DIMENSIONS},
}
_REGISTER_COLUMNS = {"vgprs": "arch_vgpr_count", "agprs": "accum_vgpr_count", "sgprs": "sgpr_count"}
_BATCH_ROWS = 250_000
# A batch comes as three strings for polars to split: making a Python tuple of each row takes far longer.
# quote() keeps all of a fraction's digits.
_BATCH = """
    SELECT group_concat(ifnull(event_id{mend}, -1)), group_concat(ifnull(pmc_id{mend}, -1)), group_concat(
        CASE WHEN value = CAST(value AS INTEGER) THEN CAST(value AS INTEGER)
        WHEN value = CAST(value AS REAL) THEN quote(value + 0) ELSE '' END)
    FROM {table} WHERE id BETWEEN ? AND ?
"""
_NEXT_BATCH = "SELECT id FROM {table} WHERE id >= ? ORDER BY id LIMIT 1 OFFSET ?"


def _suffixes(database: sqlite3.Connection) -> list[str]:
    """What ends the table names of each process."""
    tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid")
    return [name.removeprefix(_DISPATCHES) for (name,) in tables if str(name).startswith(_DISPATCHES)]


def _quote(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def activity(path: Path) -> Activity:
    with connect(path) as database:
        # Text sorts after every number, so one odd end would be the greatest.
        last = "max(CASE typeof(`end`) WHEN 'integer' THEN `end` END)"
        query = f"SELECT min(start), {last}, min(agent_id), count(*) FROM {{}}"
        rows = [
            database.execute(query.format(_quote(_DISPATCHES + s))).fetchone() for s in _suffixes(database)
        ]
    busy = [row[:3] for row in rows if row[3]]
    if not busy:
        return Activity(idle=bool(rows))
    return Activity(*busy[0]) if all(isinstance(value, int) for value in busy[0]) else Activity()


def processes(path: Path) -> list[str]:
    """The ranks that were merged into this database. Processes that measure different things are passes."""
    with connect(path) as database:
        own = {suffix: _Process(database, suffix) for suffix in _suffixes(database)}
        measured = {s: each.counter_names() for s, each in own.items() if len(own) > 1 and each.is_busy()}
    return list(measured) if len(measured) > 1 and len(set(measured.values())) == 1 else []


def read(path: Path, wanted: Wanted, process: str | None = None) -> list[Recording]:
    """One recording for each process that launched kernels, or for the one that is named."""
    with connect(path) as database:
        if not (suffixes := _suffixes(database)):
            raise InputError(f"{path} holds no rocpd tables. The profiler may have been stopped early.")
        found = [
            _Process(database, suffix).recording(path, wanted)
            for suffix in suffixes
            if process in (None, suffix)
        ]
    if not any(found):
        raise records.nothing_launched(path)
    return [recording for recording in found if recording]


def read_events(path: Path, process: str | None) -> tuple[list[pl.DataFrame], list[Notice]]:
    """Calls, ranges and copies, from the views. Only these columns are read: others hold the environment."""
    where, guid = ("WHERE '_' || replace(guid, '-', '_') = ?", [process]) if process else ("", [])
    times = {"start": "start", "end": "`end`", "correlation": "stack_id"}
    frames = []
    with connect(path) as db:
        if known := columns_of(db, "regions"):
            text = "CAST(extdata AS TEXT)" if "extdata" in known else "NULL"
            message = (
                f"WHEN category LIKE 'MARKER%' AND json_valid({text}) THEN json_extract({text}, '$.message')"
            )
            texts = {"domain": "category", "name": f"coalesce(CASE {message} END, name)"}
            regions = select(db, f"regions {where}", times | {"thread": "tid"}, texts, guid)
            frames.append(regions.with_columns(kind=kind_of_domain()))
        if known := columns_of(db, "memory_copies"):
            gpu = "CASE src_agent_type WHEN 'GPU' THEN src_agent_log_index ELSE dst_agent_log_index END"
            optional = {"bytes": "size", "stream": "stream_id"}
            numbers = (
                times | {"gpu": gpu} | {field: name for field, name in optional.items() if name in known}
            )
            sides = (
                f"CASE {end}_agent_type WHEN 'GPU' THEN 'DEVICE' ELSE 'HOST' END" for end in ("src", "dst")
            )
            copies = select(
                db, f"memory_copies {where}", numbers, {"name": " || '_TO_' || ".join(sides)}, guid
            )
            frames.append(copies.with_columns(kind=pl.lit("copy")))
        # A view omits a row that refers to a missing one, so the tables are counted.
        tables = [
            _quote(f"rocpd_{name}{s}")
            for name in ("region", "memory_copy")
            for s in _suffixes(db)
            if process in (None, s)
        ]
        stored = sum(
            db.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in tables if columns_of(db, t)
        )
    whole = [frame.drop_nulls(["name", "start", "end"]) for frame in frames]
    lost = max(stored, sum(map(len, frames))) - sum(map(len, whole))
    on_host = (pl.col("kind") == "copy") & (pl.col("name") == "HOST_TO_HOST")
    return [frame.filter(~on_host) for frame in whole], lost_records(
        path, lost, "are incomplete calls or copies"
    )


class _Process:
    """One process's tables."""

    def __init__(self, database: Database, suffix: str) -> None:
        self._database, self._suffix = database, suffix

    def _table(self, name: str) -> str:
        return _quote(f"rocpd_{name}{self._suffix}")

    def _columns(self, table: str) -> set[str]:
        return columns_of(self._database, self._table(table))

    def _frame(
        self, table: str, integers: Mapping[str, str], texts: Mapping[str, str] = {}, where: str = ""
    ) -> pl.DataFrame:
        return read_table(self._database, self._table(table), integers, texts, where)

    def _rows(self, table: str) -> list[dict[str, Any]]:
        """A small table whose columns vary with the schema's version, or which may be absent."""
        try:
            cursor = self._database.execute(f"SELECT * FROM {self._table(table)}")
        except sqlite3.OperationalError:
            return []
        return [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in cursor]

    def is_busy(self) -> bool:
        return bool(self._database.execute(f"SELECT 1 FROM {self._table('kernel_dispatch')}").fetchone())

    def counter_names(self) -> frozenset[str]:
        """Those of its dispatches. The driver's events are stored as counters too."""
        if not self._columns("pmc_event"):
            return frozenset()
        own = f"SELECT event_id FROM {self._table('kernel_dispatch')}"
        used = f"WHERE id IN (SELECT pmc_id FROM {self._table('pmc_event')} WHERE event_id IN ({own}))"
        return frozenset(self._frame("info_pmc", {}, {"name": "name"}, used)["name"].drop_nulls())

    def recording(self, path: Path, wanted: Wanted) -> Recording | None:
        launches = self._frame("kernel_dispatch", _LAUNCH_COLUMNS)
        if launches.is_empty():
            return None
        if "stack_id" in self._columns("event"):
            # Its own `correlation_id` is the user's external id. Only the dispatches' events are read.
            own = f"WHERE id IN (SELECT event_id FROM {self._table('kernel_dispatch')})"
            events = self._frame("event", {"event": "id", "correlation": "stack_id"}, where=own)
            launches = launches.join(events.unique("event"), on="event", how="left", maintain_order="left")
        texts = {"name": "display_name", "symbol": "kernel_name"}
        symbols = self._frame("info_kernel_symbol", {"kernel": "id", **_REGISTER_COLUMNS}, texts)
        symbols = symbols.with_columns(name=pl.coalesce(pl.col("name").replace("", None), "symbol"))
        gpus = {row.get("id"): _agent(row) for row in self._rows("info_agent") if row.get("type") == "GPU"}
        numbers = {key: agents.number(gpu) for key, gpu in gpus.items() if isinstance(key, int)}
        launches = launches.join(symbols.unique("kernel"), on="kernel", how="left").with_columns(
            gpu=pl.col("agent").replace(numbers)
        )
        names = dict(self._frame("info_pmc", {"id": "id"}, {"name": "name"}).drop_nulls().iter_rows())
        readings = () if wanted is timings_only else in_threads(self._readings, self._batches(path))
        found, notices = records.as_pass(path, launches, readings, names)
        about = {
            column: str(row[column])
            for table, column in (("info_node", "hostname"), ("info_process", "command"))
            for row in self._rows(table)[:1]
            if row.get(column)
        }
        return Recording([found], list(gpus.values()), about, notices)

    def _batches(self, path: Path) -> Iterator[tuple[int, int]]:
        """The first and the last id of each batch of readings."""
        if not self._columns("pmc_event"):
            return
        table = self._table("pmc_event")
        ends = f"SELECT (SELECT min(id) FROM {table}), (SELECT max(id) FROM {table})"
        first, last = self._database.execute(ends).fetchone()
        if not (isinstance(start := first, int) and isinstance(last, int)):
            return
        while start <= last:
            progress.advance(f"Reading {path.name}", start - first, last - first + 1)
            found = self._database.execute(_NEXT_BATCH.format(table=table), (start, _BATCH_ROWS)).fetchone()
            beyond = max(found[0], start + 1) if found and isinstance(found[0], int) else last + 1
            yield start, beyond - 1
            start = beyond

    def _readings(self, ids: tuple[int, int]) -> pl.DataFrame:
        with closing(self._database.another()) as database:
            # Text with a comma in an id shifts the cells. Adding 0 mends that, but is slower.
            for mend in ("", " + 0"):
                texts = database.execute(
                    _BATCH.format(table=self._table("pmc_event"), mend=mend), ids
                ).fetchone()
                cells = [pl.Series([text or ""]).str.split(",")[0] for text in texts]
                if len(set(map(len, cells))) == 1:
                    break
        frame = pl.DataFrame(dict(zip(records.READINGS, cells, strict=True)))
        return frame.cast(records.READINGS, strict=False)


def _agent(row: Mapping[str, Any]) -> agents.Agent:
    agent = {
        "node_id": row.get("id"),
        "logical_node_id": row.get("logical_index"),
        "name": row.get("name"),
        "product_name": row.get("product_name"),
    }
    with suppress(msgspec.DecodeError, RecursionError, UnicodeDecodeError):
        agent |= msgspec.json.decode(str(row.get("extdata")), type=dict[str, Any])
    return agent
