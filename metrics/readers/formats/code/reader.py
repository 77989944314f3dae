"""Offers thread traces and compiled kernels as profiles.

Reading them is imported only when it is asked for.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.model.passes import Loaded
from wavescope.metrics.model.table import SCHEMA, Candidate, RankData, RankSource, TableData, TableSource

CODE_TABLES = ("instructions", "waves", "compiled", "listing")


class _ReadOnce:
    """A table gives the kernels' names first, and is asked for again when their code is shown."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._table: TableData | None = None

    def __call__(self, files: tuple[Path, ...]) -> TableData:
        self._table = self._table or self._read(files)
        return self._table

    def _read(self, files: tuple[Path, ...]) -> TableData:
        if self._name in ("instructions", "waves"):
            from wavescope.metrics.readers.formats.code import traces, waves

            return waves.read_waves(files) if self._name == "waves" else traces.read_instructions(files)
        from wavescope.metrics.readers.formats.code.compiled import read_compiled, read_listing

        return read_listing(files) if self._name == "listing" else read_compiled(files)


def _tables(files: Sequence[Path], *names: str) -> dict[str, TableSource]:
    return {name: TableSource(partial(tuple, files), _ReadOnce(name)) for name in names}


def _named(kernels: pl.DataFrame, arch: str | None) -> RankData:
    rows = pl.concat([SCHEMA.to_frame(), kernels.cast({"name": pl.Categorical})], how="diagonal")
    return RankData(rows, Loaded(pl.DataFrame()), {"gpu_arch": arch} if arch else {})


def thread_traces(files: Sequence[Path]) -> RankSource:
    tables = _tables(files, "instructions", "waves")
    read = partial(_traced_kernels, tables["instructions"], tuple(files))
    return RankSource("thread-trace", tuple(files), read, tables=tables, only_code=True)


def _traced_kernels(instructions: TableSource, files: tuple[Path, ...], wanted: object) -> RankData:
    """The costliest first, since kernels without times keep this order."""
    rows, cost = instructions.read(files).frame, pl.col("latency") + pl.col("idle")
    kernels = rows.group_by("origin", "name", maintain_order=True).agg(pl.first("dispatch"), cost=cost.sum())
    number = pl.col("dispatch").fill_null(pl.int_range(pl.len()) + pl.max("dispatch").fill_null(0) + 1)
    return _named(kernels.with_columns(id=number).sort(-pl.col("cost"), "id").select("id", "name"), None)


def compiled(path: Path) -> RankSource:
    tables = _tables([path], "compiled", "listing")
    read = partial(_compiled_kernels, tables["compiled"], path)
    return RankSource("compiled", (path,), read, tables=tables, only_code=True, ran=False)


def _compiled_kernels(compiled: TableSource, path: Path, wanted: object) -> RankData:
    """Those that spill or need the most registers come first."""
    table = compiled.read((path,)).frame
    order = table.sort("vgpr_spills", "vgprs", descending=True, nulls_last=True, maintain_order=True)
    kernels = order.select(name=pl.col("symbol").unique(maintain_order=True))
    return _named(kernels.with_columns(id=pl.int_range(pl.len())), table["arch"][0])


def with_code(profile: Candidate, codes: Sequence[Candidate]) -> Candidate:
    """All ranks share the tables."""
    owners = [each.sources[0].tables for each in (profile, *codes)]
    names = [name for name in CODE_TABLES if any(name in own for own in owners[1:])]
    added = {name: _together([own[name] for own in owners if name in own]) for name in names}
    sources = tuple(replace(source, tables={**source.tables, **added}) for source in profile.sources)
    return replace(profile, sources=sources)


def _together(sources: Sequence[TableSource]) -> TableSource:
    files = [path for source in sources for path in source.find() or ()]
    return TableSource(partial(tuple, files), partial(_read_together, sources))


def _read_together(sources: Sequence[TableSource], files: tuple[Path, ...]) -> TableData:
    tables = [source.read(source.find() or ()) for source in sources]
    return TableData(pl.concat(each.frame for each in tables), [n for each in tables for n in each.notices])
