"""Declares the tables that may lie beside any profile. Each is looked for when it is first asked for."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from wavescope.metrics.model.table import Candidate, TableData, TableSource
from wavescope.metrics.readers import names
from wavescope.metrics.support import watch

_SIDE_FILE = re.compile(r"(?i)roofline|pc_sampling|results\.json|_trace|counter_collection|agent_info")
_MARKERS = re.compile(r"((?:torch|api|ml_api)_trace_.*)marker_api_trace(\.csv.*)")


def _ceilings(files: Sequence[Path], beside: Sequence[Path]) -> tuple[Path, ...]:
    tables = (path for path in beside if names.TABLE.fullmatch(path.name))
    return tuple(path for path in tables if names.stem(path.name) == "roofline")[:1]


def _operators(files: Sequence[Path], beside: Sequence[Path]) -> tuple[Path, ...]:
    """The first pass's markers and counters. Every pass runs the same operators."""
    for path in beside:
        named = _MARKERS.fullmatch(path.name)
        if named and (counters := path.with_name(f"{named[1]}counter_collection{named[2]}")) in beside:
            return path, counters
    return ()


def _samples(files: Sequence[Path], beside: Sequence[Path]) -> tuple[Path, ...]:
    from wavescope.metrics.readers.formats.samples.files import sampled_by

    return tuple(path for each in sampled_by(files, beside) for path in (each.path, each.trace) if path)


_FINDERS = {"samples": _samples, "ceilings": _ceilings, "events": _operators}


class _Added(TableSource, frozen=True):
    """A table that is looked for beside the profile's files, and not declared by the profile's format."""


class _Beside:
    def __init__(self, table: str, files: list[Path], beside: list[Path]) -> None:
        self._table, self._files, self._beside = table, files, beside
        self._found: tuple[Path, ...] | None = None

    def find(self) -> tuple[Path, ...] | None:
        if self._found is None:
            self._found = _FINDERS[self._table](self._files, self._beside)
        return self._found or None

    def read(self, found: tuple[Path, ...]) -> TableData:
        if self._table == "ceilings":
            from wavescope.metrics.readers.formats.ceilings import read_table
        elif self._table == "events":
            from wavescope.metrics.readers.formats.operators import read_table
        else:
            from wavescope.metrics.readers.formats.samples.reader import read_table
        return read_table(found)


def add_tables(candidate: Candidate, beside: Iterable[Path] = ()) -> Candidate:
    """`beside` are the files in the profile's folders. All ranks share the tables."""
    # A later run in the same place would mix with this one, so the files are stamped now.
    stamps = {path: watch.stamp(path) for path in beside if _SIDE_FILE.search(path.name)}
    files = candidate.files
    tables = {name: _Beside(name, files, list(stamps)) for name in ("samples", "ceilings", "events")}
    added = {name: _Added(each.find, each.read, stamps) for name, each in tables.items()}
    sources = []
    for source in candidate.sources:
        own = {name: table for name, table in source.tables.items() if not isinstance(table, _Added)}
        sources.append(replace(source, tables=added | own))
    return replace(candidate, sources=tuple(sources))


def files_beside(*candidates: Candidate) -> list[Path]:
    """Those that `add_tables` was given."""
    return [path for each in candidates for table in each.sources[0].tables.values() for path in table.stamps]
