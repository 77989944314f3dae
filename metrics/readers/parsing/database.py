"""Reading a SQLite database without touching its folder."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.parsing import streams
from wavescope.metrics.readers.parsing.journals import behind_link, journals
from wavescope.metrics.support import watch


class Database(sqlite3.Connection):
    def __init__(self, address: str) -> None:
        super().__init__(address, uri=True)
        self.text_factory = lambda text: text.decode(errors="replace")
        self._address = address

    def another(self) -> "Database":
        """A connection for another thread."""
        return Database(self._address)


@contextmanager
def connect(path: Path) -> Iterator[Database]:
    """Nothing is locked or created beside the file. Applying a journal writes, so it takes a copy."""
    try:
        with ExitStack() as stack:
            address = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
            if unfinished := journals(path):
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                real = behind_link(path)
                for file in (real, *unfinished):
                    shutil.copyfile(file, folder / file.name)
                address = (folder / real.name).as_uri()
            yield stack.enter_context(closing(Database(address)))
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        fault = InputError(f"{path} is not a readable database ({error}). Copy it again, or record it again.")
        with suppress(InputError), streams.open_bytes(path) as stream:
            if streams.is_packed(stream):
                fault = InputError(f"{path} is a compressed database. Unpack it with gunzip, unzstd or unxz.")
        # SQLite reports some failed reads as a damaged database, so none of these is taken to last.
        watch.note_fault(fault)
        raise fault from None


def columns_of(database: sqlite3.Connection, table: str) -> set[str]:
    """Empty if there is no such table or view."""
    return {row[1] for row in database.execute(f"PRAGMA table_info({table})")}


def select(
    database: sqlite3.Connection,
    source: str,
    integers: Mapping[str, str],
    texts: Mapping[str, str] = {},
    parameters: Sequence[str] = (),
) -> pl.DataFrame:
    """SQL expressions, under the names given. `source` is what follows FROM.

    SQLite lets any column hold any type. What is no whole number gives null, where a cast would give 0.
    """
    chosen = [
        f"CASE WHEN {x} = CAST({x} AS INTEGER) THEN CAST({x} AS INTEGER) END" for x in integers.values()
    ]
    chosen += [f"CAST({expression} AS TEXT)" for expression in texts.values()]
    cursor = database.execute(f"SELECT {', '.join(chosen)} FROM {source}", parameters)
    schema = dict.fromkeys(integers, pl.Int64) | dict.fromkeys(texts, pl.String)
    batches = iter(lambda: cursor.fetchmany(100_000), [])
    return pl.concat(
        [pl.DataFrame(schema=schema), *(pl.DataFrame(rows, schema, orient="row") for rows in batches)]
    )


def read_table(
    database: sqlite3.Connection,
    table: str,
    integers: Mapping[str, str],
    texts: Mapping[str, str] = {},
    where: str = "",
) -> pl.DataFrame:
    """Columns, under the names given. One that is absent is null, and a table that is absent is empty."""
    known = columns_of(database, table)
    numbers, words = (
        {name: f"`{column}`" if column in known else "NULL" for name, column in wanted.items()}
        for wanted in (integers, texts)
    )
    return select(database, f"{table} {where}" if known else "sqlite_master LIMIT 0", numbers, words)
