"""From a path on the command line to the profiles that it holds."""

import stat
from pathlib import Path

from wavescope.arch.errors import InputError
from wavescope.metrics.readers import columns, streams, wide
from wavescope.metrics.readers.delimited import Table
from wavescope.metrics.table import Candidate

_TABLE_ENDINGS = (".csv", ".csv.gz", ".tsv", ".txt")
_WAY_OUT = "Give the folder that the profiler wrote, or its pmc_perf.csv."


def discover(path: Path) -> list[Candidate]:
    """The profiles at this path, found from file names and headers alone."""
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            return [_in_folder(path)]
        if not stat.S_ISREG(mode):
            raise InputError(f"{path} is not a regular file. Save the table to a file, and give that.")
        return [_wide(path, _wide_table(path), _tables_beside(path))]
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. {_WAY_OUT}") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from None


def _tables(folder: Path) -> dict[str, Path]:
    """The folder's tables by lower-case stem. Of two forms of one table, the plain CSV wins."""
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if path.name.lower().endswith(_TABLE_ENDINGS) and path.is_file():
            found.setdefault(streams.stem(path).lower(), path)
    return found


def _tables_beside(path: Path) -> dict[str, Path]:
    try:
        return _tables(path.parent)
    except PermissionError:
        return {}


def _in_folder(folder: Path) -> Candidate:
    tables = _tables(folder)
    if "pmc_perf" not in tables:
        raise InputError(f"{folder} holds no profile: there is no pmc_perf.csv in it. {_WAY_OUT}")
    return _wide(folder, _wide_table(tables["pmc_perf"]), tables)


def _wide_table(path: Path) -> Table:
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty. The profiler may have been stopped early; profile again.")
    table = columns.sniff(path)
    if table is None or len(columns.fields(table)) < 2:
        raise InputError(
            f"{path} is not a profile: no header names a kernel column (Kernel_Name or KernelName) "
            f"and a dispatch's id, size or times. {_WAY_OUT}"
        )
    if not table.first_row:
        raise wide.no_dispatches(path)
    if columns.fields(table, ["counter"]):
        raise InputError(f"{path} has a row per counter, a layout that this version cannot read.")
    return table


def _wide(path: Path, table: Table, tables: dict[str, Path]) -> Candidate:
    # Side files belong to pmc_perf.csv; a table by another name may come from another run.
    merged = streams.stem(table.path).lower() == "pmc_perf"
    sides = [
        file for stem, file in tables.items() if merged and stem.startswith("sq") and wide.level_counter(file)
    ]
    sides = [file for file in sides if file.suffix.lower() != ".txt"]
    return Candidate(path, (wide.source(table, sides, tables.get("sysinfo")),))
