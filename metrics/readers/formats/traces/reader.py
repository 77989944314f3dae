"""Finds torch.profiler's, rocprof's and rpd's traces by their content.

Each parser is imported when needed.
"""

from collections.abc import Collection, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wavescope.metrics.model.table import Candidate, RankData, RankSource, TableData, TableSource, Wanted
from wavescope.metrics.readers.parsing import columns, content, streams
from wavescope.metrics.readers.search.candidates import group_by
from wavescope.metrics.readers.search.reader import Reader
from wavescope.metrics.readers.search.walk import Folder, natural

if TYPE_CHECKING:
    import polars as pl

# By the kind of content: the parser's module, and the name of the format.
_FORMATS = {
    "torch": ("torch", "torch-profiler"),
    "rocprof-json": ("rocprof", "rocprof-json"),
    "database": ("rpd", "rpd"),
}


def _parser(kind: str) -> Any:
    return import_module(f"{__package__}.{_FORMATS[kind][0]}")


def _kind(path: Path) -> str | None:
    kind = content.kind_of(path)
    return kind if kind in _FORMATS and (kind != "database" or _parser(kind).recognises(path)) else None


class Traces(Reader):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._found: dict[Path, tuple[str, tuple[Path, ...]]] = {}

    def claim(self, folder: Folder) -> Collection[Path]:
        claimed: list[Path] = []
        for path in folder.files:
            if path.suffix.lower() not in (".csv", ".tsv", ".yaml", ".yml") and (kind := _kind(path)):
                table = _table_beside(path, folder.files) if kind == "rocprof-json" else []
                # With counters, the table is the better profile, and the run had no timeline.
                if not any(map(_has_counters, table)):
                    self._found[path] = kind, (path, *table)
                    claimed += [path, *table]
        return claimed

    def find(self, root: Path, others: Sequence[Candidate]) -> list[Candidate]:
        found = []
        for folder, paths in group_by(sorted(self._found, key=natural), lambda path: path.parent).items():
            ranks = [_rank(self._found[path][0], path, thorough=bool(paths[1:])) for path in paths]
            sources = [_source(*self._found[path], rank) for path, rank in zip(paths, ranks, strict=True)]
            if None not in ranks and len(set(ranks)) == len(ranks) > 1:
                found.append(Candidate(folder, tuple(sorted(sources, key=lambda source: source.rank or 0))))
            else:
                found += [Candidate(path, (source,)) for path, source in zip(paths, sources, strict=True)]
        lone = len(found) == 1 and found[0].path.parent == root
        return [Candidate(root, found[0].sources)] if lone and not self._shares(root) else found

    def _shares(self, root: Path) -> bool:
        """Whether the folder may hold another profile, so that its name cannot stand for the trace."""
        folder, own = (
            self.walk.listing_or_empty(root),
            {f for _, files in self._found.values() for f in files},
        )
        others = (file for file in folder.files if file not in own and content.kind_of(file) != "database")
        return bool(folder.subfolders) or any(map(content.holds_dispatches, others))

    def open_file(self, path: Path, siblings: Sequence[Path]) -> Candidate | None:
        if not (kind := _kind(path)):
            return None
        table = _table_beside(path, siblings) if kind == "rocprof-json" else []
        return Candidate(path, (_source(kind, (path, *table), _rank(kind, path, thorough=False)),))


def _rank(kind: str, path: Path, thorough: bool) -> int | None:
    return _parser(kind).stated_rank(path, thorough) if kind == "torch" else None


def _table_beside(path: Path, files: Sequence[Path]) -> list[Path]:
    return [
        file
        for file in files
        if file.name == f"{streams.stem(path)}.csv" and content.kind_of(file) == "numbered"
    ]


def _has_counters(path: Path) -> bool:
    table = columns.sniff(path)
    return bool(table and columns.counters(table))


def _source(kind: str, files: tuple[Path, ...], rank: int | None) -> RankSource:
    trace = _Trace(kind, files)
    tables = {"events": TableSource(partial(tuple, files), trace.events)}
    return RankSource(_FORMATS[kind][1], files, trace.read, rank, tables=tables, may_be_trace=True)


class _Trace:
    """One parse gives both tables, so the events wait here until they are asked for."""

    def __init__(self, kind: str, files: tuple[Path, ...]) -> None:
        self._kind, self._files = kind, files
        self._waiting: list[pl.DataFrame] = []

    def read(self, wanted: Wanted) -> RankData:
        data, events = _parser(self._kind).read(*self._files)
        self._waiting = [events]
        return data  # type: ignore[no-any-return]

    def events(self, files: tuple[Path, ...]) -> TableData:
        return TableData(self._waiting.pop() if self._waiting else _parser(self._kind).read(*files).events)
