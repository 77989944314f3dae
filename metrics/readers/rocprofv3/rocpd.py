"""rocpd databases, read from their base tables. The views repeat every string on every row."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.readers import watch
from wavescope.metrics.readers.rocprofv3 import agents, records
from wavescope.metrics.readers.rocprofv3.records import Extent, Recording
from wavescope.metrics.table import DIMENSIONS

_DISPATCHES = "rocpd_kernel_dispatch"
_LAUNCH_COLUMNS = {
    "id": "dispatch_id",
    "event": "event_id",
    "agent": "agent_id",
    "kernel": "kernel_id",
    "start": "start",
    "end": "end",
    "lds_bytes": "group_segment_size",
    "scratch_bytes": "private_segment_size",
    **{name: name.replace("_", "_size_") for name in DIMENSIONS},
}
_REGISTER_COLUMNS = {"vgprs": "arch_vgpr_count", "agprs": "accum_vgpr_count", "sgprs": "sgpr_count"}
_BATCH_ROWS = 1_000_000
# A batch comes as three strings for polars to split: making a Python tuple of each row takes far longer.
# quote() keeps all of a fraction's digits.
_BATCH = """
    SELECT max(id), group_concat(ifnull(event_id, -1)), group_concat(ifnull(pmc_id, -1)), group_concat(
        CASE WHEN value = CAST(value AS INTEGER) THEN CAST(value AS INTEGER) ELSE quote(value + 0) END)
    FROM (SELECT id, event_id, pmc_id, value FROM {table} WHERE id > ? ORDER BY id LIMIT ?)
"""


def journals(path: Path) -> list[Path]:
    """The files in which a writer that was stopped, or still runs, has left part of the database."""
    beside = [path.with_name(path.name + ending) for ending in ("-wal", "-journal")]
    return [file for file in beside if file.is_file() and file.stat().st_size]


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    """Nothing is locked or created beside the file. Applying a journal writes, so it takes a copy."""
    try:
        with ExitStack() as stack:
            address = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
            if unfinished := journals(path):
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                for file in (path, *unfinished):
                    shutil.copyfile(file, folder / file.name)
                address = (folder / path.name).as_uri()
            database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
            database.text_factory = lambda text: text.decode(errors="replace")
            yield database
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        fault = InputError(
            f"{path} is not a readable rocpd database ({error}). Copy it again, or record it again."
        )
        # SQLite reports some failed reads as a damaged database, so none of these is taken to last.
        watch.note_fault(fault)
        raise fault from None


def _suffixes(database: sqlite3.Connection) -> list[str]:
    """What ends the table names of each process."""
    tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid")
    return [name.removeprefix(_DISPATCHES) for (name,) in tables if str(name).startswith(_DISPATCHES)]


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def recognises(path: Path) -> bool:
    with _connected(path) as database:
        return bool(_suffixes(database))


def extent(path: Path) -> Extent:
    with _connected(path) as database:
        query = "SELECT min(start), max(`end`), min(agent_id), count(*) FROM {}"
        rows = [
            database.execute(query.format(_quoted(_DISPATCHES + s))).fetchone() for s in _suffixes(database)
        ]
    busy = [row[:3] for row in rows if row[3]]
    if not busy:
        return Extent(idle=bool(rows))
    return Extent(*busy[0]) if all(isinstance(value, int) for value in busy[0]) else Extent()


def read(path: Path) -> list[Recording]:
    """One recording for each process that launched kernels."""
    with _connected(path) as database:
        if not (suffixes := _suffixes(database)):
            raise InputError(f"{path} holds no rocpd tables. The profiler may have been stopped early.")
        found = [_Process(database, suffix).recording(path) for suffix in suffixes]
    if not any(found):
        raise records.nothing_launched(path)
    return [recording for recording in found if recording]


class _Process:
    """One process's tables."""

    def __init__(self, database: sqlite3.Connection, suffix: str) -> None:
        self._database, self._suffix = database, suffix

    def _table(self, name: str) -> str:
        return _quoted(f"rocpd_{name}{self._suffix}")

    def _frame(self, table: str, integers: Mapping[str, str], texts: Mapping[str, str] = {}) -> pl.DataFrame:
        chosen = [f"CAST(`{column}` AS INTEGER)" for column in integers.values()]
        chosen += [f"CAST({expression} AS TEXT)" for expression in texts.values()]
        rows = self._database.execute(f"SELECT {', '.join(chosen)} FROM {self._table(table)}").fetchall()
        schema = dict.fromkeys(integers, pl.Int64) | dict.fromkeys(texts, pl.String)
        return pl.DataFrame(rows, schema=schema, orient="row")

    def _rows(self, table: str) -> list[dict[str, Any]]:
        """A small table whose columns vary with the schema's version, or which may be absent."""
        try:
            cursor = self._database.execute(f"SELECT * FROM {self._table(table)}")
        except sqlite3.OperationalError:
            return []
        return [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in cursor]

    def recording(self, path: Path) -> Recording | None:
        launches = self._frame("kernel_dispatch", _LAUNCH_COLUMNS)
        if launches.is_empty():
            return None
        name = {"name": "coalesce(nullif(display_name, ''), kernel_name)"}
        symbols = self._frame("info_kernel_symbol", {"kernel": "id", **_REGISTER_COLUMNS}, name)
        gpus = {row.get("id"): _agent(row) for row in self._rows("info_agent") if row.get("type") == "GPU"}
        numbers = {key: agents.number(gpu) for key, gpu in gpus.items() if isinstance(key, int)}
        launches = launches.join(symbols.unique("kernel"), on="kernel", how="left").with_columns(
            gpu=pl.col("agent").replace(numbers)
        )
        names = dict(self._frame("info_pmc", {"id": "id"}, {"name": "name"}).drop_nulls().iter_rows())
        found, notices = records.as_pass(path, launches, self._readings(), names)
        about = {
            column: str(row[column])
            for table, column in (("info_node", "hostname"), ("info_process", "command"))
            for row in self._rows(table)[:1]
            if row.get(column)
        }
        return Recording([found], list(gpus.values()), about, notices)

    def _readings(self) -> Iterator[pl.DataFrame]:
        query, last = _BATCH.format(table=self._table("pmc_event")), -1
        while True:
            reached, *texts = self._database.execute(query, (last, _BATCH_ROWS)).fetchone()
            if not isinstance(reached, int) or reached <= last:
                return
            last = reached
            cells = [pl.Series([text]).str.split(",")[0] for text in texts]
            if len(set(map(len, cells))) > 1:
                raise sqlite3.DatabaseError("text among the counters' ids")
            yield pl.DataFrame(dict(zip(records.READINGS, cells, strict=True))).cast(
                records.READINGS, strict=False
            )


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
