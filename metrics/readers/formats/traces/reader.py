"""Offers a trace of torch.profiler, rocprof or rpd as a rank. Each parser is imported when needed."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from wavescope.metrics.model.table import RankData, RankSource, TableData, TableSource, Wanted
from wavescope.metrics.readers.recording import Unshared

if TYPE_CHECKING:
    from wavescope.metrics.readers.formats.traces.parsed import Parsed


def source(kind: str, files: tuple[Path, ...], rank: int | None, part: int | None = None) -> RankSource:
    """`part` picks one process of a merged file."""
    trace = _Trace(kind, files, part)
    find = partial(tuple if part is None else Unshared, files)
    tables = {"events": TableSource(find, trace.events)}
    if kind == "torch":
        tables["stacks"] = TableSource(find, trace.stacks)
    layout, cache_key_parts = (
        "torch-profiler" if kind == "torch" else kind,
        "" if part is None else f"part {part}",
    )
    return RankSource(layout, files, trace.read, rank, cache_key_parts, tables, may_be_trace=True)


class _Trace:
    """One parse gives both tables, so the events wait here until they are asked for."""

    def __init__(self, kind: str, files: tuple[Path, ...], part: int | None) -> None:
        self._kind, self._files, self._part = kind, files, part
        self._waiting: list[pl.DataFrame] = []

    def read(self, wanted: Wanted) -> RankData:
        data, events = self._parse()
        self._waiting = [events]
        return data

    def events(self, files: tuple[Path, ...]) -> TableData:
        return TableData(self._waiting.pop() if self._waiting else self._parse().events)

    def stacks(self, files: tuple[Path, ...]) -> TableData:
        from wavescope.metrics.readers.formats.traces import torch_stacks

        return TableData(torch_stacks.read(files[0], self._part))

    def _parse(self) -> "Parsed":
        if self._kind == "torch":
            from wavescope.metrics.readers.formats.traces import torch

            return torch.read(self._files[0], self._part)
        if self._kind == "rpd":
            from wavescope.metrics.readers.formats.traces import rpd

            return rpd.read(self._files[0])
        from wavescope.metrics.readers.formats.traces import rocprof

        return rocprof.read(*self._files)
