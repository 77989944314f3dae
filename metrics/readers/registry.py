"""The readers, and the tables that they add to any profile. Each is imported when it is first needed."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, cast

import msgspec

from wavescope.metrics.model.table import Candidate, TableData, TableSource
from wavescope.metrics.readers.search.reader import Reader
from wavescope.metrics.support import watch


class Listed(NamedTuple):
    module: str
    # Its `Reader` class, if it has profiles of its own.
    reader: str = ""
    # The table that the module's `find_table` and `read_table` add to profiles, whoever found them.
    adds: str = ""
    needs_path: bool = True


# Earlier readers have the first pick of the files.
READERS = (
    Listed("workload.reader", "Workload"),
    Listed("code.reader", "Code"),
    Listed("traces.reader", "Traces"),
    Listed("rocprofv3.reader", "Rocprofv3"),
    Listed("rocprof.reader", "Rocprof"),
    Listed("samples.reader", "Samples", adds="samples"),
    Listed("rocprof.listing", "Listing"),
    Listed("summaries", "Summaries"),
    Listed("workload.reader", "AnyTable"),
    Listed("code.reader", "CompiledInFolder"),
    Listed("ceilings", adds="ceilings"),
    Listed("operators", adds="events"),
    Listed("demo.reader", "Demo", needs_path=False),
)


_SIDE_FILE = re.compile(r"(?i)roofline|pc_sampling|results\.json|kernel_trace")


def readers(needs_path: bool = True) -> Iterator[type[Reader]]:
    for listed in READERS:
        if listed.reader and listed.needs_path == needs_path:
            yield getattr(import_module(f"{__package__}.formats.{listed.module}"), listed.reader)


class _Added(TableSource, frozen=True):
    """A table that is looked for beside the profile's files, and not declared by the profile's reader."""


class _Beside:
    """Looks once for a module's table beside these files."""

    def __init__(self, module: str, files: list[Path]) -> None:
        self._module, self._files = module, files
        self._found: tuple[Path, ...] | None = None

    def find(self) -> tuple[Path, ...] | None:
        if self._found is None:
            self._found = import_module(self._module).find_table(self._files) or ()
        return self._found or None

    def read(self, found: tuple[Path, ...]) -> TableData:
        return cast(TableData, import_module(self._module).read_table(found))


def _side_files(folder: Path) -> list[Path]:
    """Those in which an added table may be. A later run in the same place would mix with this one."""
    with suppress(OSError):
        return [folder / name for name in os.listdir(folder) if _SIDE_FILE.search(name)]  # noqa: PTH208
    return []


def add_tables(candidate: Candidate) -> Candidate:
    """Declare the added tables. All ranks share them, since one file may serve several ranks."""
    files = [file for source in candidate.sources for file in source.files]
    stamps = {
        path: watch.stamp(path) for folder in {file.parent for file in files} for path in _side_files(folder)
    }
    modules = {listed.adds: f"{__package__}.formats.{listed.module}" for listed in READERS if listed.adds}
    beside = {name: _Beside(module, files) for name, module in modules.items()}
    added = {name: _Added(each.find, each.read, stamps) for name, each in beside.items()}
    sources = []
    for source in candidate.sources:
        own = {name: table for name, table in source.tables.items() if not isinstance(table, _Added)}
        sources.append(msgspec.structs.replace(source, tables=added | own))
    return msgspec.structs.replace(candidate, sources=tuple(sources))
