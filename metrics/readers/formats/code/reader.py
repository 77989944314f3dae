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
from wavescope.metrics.model.variants import variant_names
from wavescope.metrics.readers.formats.code import triton

CODE_TABLES = ("instructions", "waves", "compiled", "listing")


class _ReadOnce:
    """A table gives the kernels' names first, and is asked for again when their code is shown."""

    def __init__(self, name: str, are_logs: bool) -> None:
        self._name, self._are_logs = name, are_logs
        self._last: tuple[tuple[Path, ...], TableData] | None = None

    def __call__(self, files: tuple[Path, ...]) -> TableData:
        if not (last := self._last) or last[0] != files:
            last = self._last = files, self._read(files)
        return last[1]

    def _read(self, files: tuple[Path, ...]) -> TableData:
        if self._name in ("instructions", "waves"):
            from wavescope.metrics.readers.formats.code import traces, waves

            return waves.read_waves(files) if self._name == "waves" else traces.read_instructions(files)
        from wavescope.metrics.readers.formats.code import builds, compiled

        if self._name == "listing":
            return compiled.read_listing(files)
        launches = {triton.launch_file(path) for path in files if path.suffix != ".json"}
        return builds.read_build([path for path in files if path not in launches], self._are_logs)


def _tables(files: Sequence[Path], *names: str, are_logs: bool = False) -> dict[str, TableSource]:
    return {name: TableSource(partial(tuple, files), _ReadOnce(name, are_logs)) for name in names}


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


def compiled(files: Sequence[Path], are_logs: bool = False) -> RankSource:
    # Triton's JSON reaches the table too, so the cache and the guard over inputs must know of it.
    inputs = tuple(dict.fromkeys([*files, *map(triton.launch_file, filter(triton.launch_of, files))]))
    tables = _tables(inputs, "compiled", are_logs=are_logs) | ({} if are_logs else _tables(files, "listing"))
    read = partial(_compiled_kernels, tables["compiled"], inputs)
    return RankSource("compiled", tuple(files), read, tables=tables, only_code=True, ran=False)


def _compiled_kernels(compiled: TableSource, files: tuple[Path, ...], wanted: object) -> RankData:
    """The profile's chip is that of the kernel that spills or needs the most registers."""
    table = compiled.read(files).frame
    kernels = pl.DataFrame({"name": variant_names(table).unique(maintain_order=True)})
    order = table.sort("vgpr_spills", "vgprs", descending=True, nulls_last=True, maintain_order=True)
    return _named(
        kernels.with_columns(id=pl.int_range(pl.len())), next(iter(order["arch"].drop_nulls()), None)
    )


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
    asked = set(files)
    shares = ((source, tuple(path for path in source.find() or () if path in asked)) for source in sources)
    tables = [source.read(own) for source, own in shares if own]
    return TableData(pl.concat(each.frame for each in tables), [n for each in tables for n in each.notices])
