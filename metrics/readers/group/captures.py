"""Traces of graphs being captured. They are a table of the trace that replays the graphs, and no profile."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.model.table import (
    Candidate,
    RankData,
    RankSource,
    TableData,
    TableSource,
    Wanted,
    as_table,
)
from wavescope.metrics.readers import names
from wavescope.metrics.readers.formats.traces import torch
from wavescope.metrics.readers.formats.traces.chrome import search
from wavescope.metrics.readers.identify import Folder
from wavescope.metrics.support.grouping import group_by

_FORMAT = "graph-capture"
_BEGINS, _REPLAYS = (
    re.compile(rb'"name"\s*:\s*"\w*%b' % call) for call in (b"StreamBeginCapture", b"GraphLaunch")
)


def captures_graphs(path: Path) -> bool:
    return bool(search(path, _BEGINS, thorough=True))


def in_folder(folder: Folder) -> list[Path]:
    """Telling takes a search of the whole file, so only those are tried that are named as captures."""
    files = [file.path for file in folder.of_kind("torch")]
    if folder.path.name == names.CAPTURES:
        return files
    named = [path for path in files if files[1:] and "capture" in path.name.lower()]
    return [path for path in named if captures_graphs(path) and not search(path, _REPLAYS, thorough=True)]


def alone(path: Path, files: Sequence[Path]) -> Candidate:
    """For --with to name."""
    return Candidate(path, (RankSource(_FORMAT, tuple(files), partial(_refuse, path)),))


def _refuse(path: Path, wanted: Wanted) -> RankData:
    raise torch.only_a_capture(path)


def is_capture(candidate: Candidate) -> bool:
    layout = candidate.sources[0].format
    return layout == _FORMAT or (layout == "torch-profiler" and captures_graphs(candidate.files[0]))


def with_captures(candidate: Candidate, files: Sequence[Path]) -> Candidate:
    """A rank takes its own files. Without any, it takes the lowest rank's."""
    if not files or not candidate.sources[0].may_be_trace:
        return candidate
    by_rank = group_by(dict.fromkeys(files), lambda path: torch.stated(path, False).rank or 0)

    def joined(source: RankSource) -> RankSource:
        own = by_rank.get(source.rank or 0) or by_rank[min(by_rank)]
        return replace(source, tables={**source.tables, "captures": TableSource(partial(tuple, own), _read)})

    return replace(candidate, sources=tuple(map(joined, candidate.sources)))


def _read(files: tuple[Path, ...]) -> TableData:
    tables = [torch.host_events(path) for path in files]
    frames = (table.frame.with_columns(file=pl.lit(at)) for at, table in enumerate(tables))
    return TableData(as_table("captures", *frames), [notice for table in tables for notice in table.notices])
