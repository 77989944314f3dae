"""Offers thread traces and compiled kernels as profiles.

Reading them is imported only when it is asked for.
"""

import re
from collections.abc import Collection, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

import polars as pl

from wavescope.metrics.model.passes import Loaded
from wavescope.metrics.model.table import SCHEMA, Candidate, RankData, RankSource, TableData, TableSource
from wavescope.metrics.readers.parsing import content
from wavescope.metrics.readers.search.candidates import group_by
from wavescope.metrics.readers.search.reader import Reader
from wavescope.metrics.readers.search.walk import COMPILED_ENDINGS, Folder, natural

TABLE, RAW = "code.json", ".att"
MAGICS = ELF, BUNDLE, COMPRESSED = b"\x7fELF", b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB"
_TABLE_START = re.compile(rb'\s*\{\s*"code"\s*:\s*\[\s*\[\s*"')


def _is_trace(path: Path) -> bool:
    if path.name == TABLE:
        return b'"code"' in content.head(path)
    if path.suffix == ".json":
        return bool(_TABLE_START.match(content.head(path)))
    return path.suffix == RAW or content.kind_of(path) == "instructions"


def _is_compiled(path: Path) -> bool:
    start = content.head(path)
    return start.startswith(MAGICS) or b".amdgcn_target" in start


def _is_of_one_process(folder: Path) -> bool:
    """Whether rocprofv3 named it %hostname%_%pid%. It then holds a folder that is named after the host."""
    host, _, process = folder.name.rpartition("_")
    return bool(host) and process.isdigit() and (folder / host).is_dir()


class Code(Reader):
    """Thread traces, and a compiled file that is named."""

    def claim(self, folder: Folder) -> Collection[Path]:
        if (table := folder.path / TABLE) in folder.files and _is_trace(table):
            self.files.append(table)
            return folder.files
        claimed = list(filter(_is_trace, folder.files))
        self.files += claimed
        return claimed

    def find(self, root: Path, others: Sequence[Candidate]) -> list[Candidate]:
        """The traces of one folder are one profile. Raw files count only if none has been decoded."""

        def home(path: Path) -> Path:
            folder = path.parent.parent if path.name == TABLE and path.parent != root else path.parent
            return folder.parent if folder != root and _is_of_one_process(folder) else folder

        files = [path for path in self.files if path.suffix != RAW] or self.files[:1]
        return [_traces(folder, own) for folder, own in group_by(sorted(files, key=natural), home).items()]

    def open_file(self, path: Path, siblings: Sequence[Path]) -> Candidate | None:
        accompanies = path.suffix == ".json" and path.with_name(TABLE) in siblings and not _is_trace(path)
        lead = path.with_name(TABLE) if accompanies else path
        return _traces(path, [lead]) if _is_trace(lead) else _compiled(path) if _is_compiled(path) else None


class CompiledInFolder(Reader):
    def claim(self, folder: Folder) -> Collection[Path]:
        self.files += [path for path in folder.files if path.suffix.lower() in COMPILED_ENDINGS]
        return ()

    def find(self, root: Path, others: Sequence[Candidate]) -> list[Candidate]:
        """Beside a profile they may be of any build, so there it takes --with."""
        return [] if others else [_compiled(path) for path in self.files if _is_compiled(path)]


class _ReadOnce:
    """A table gives the kernels' names first, and is asked for again when their code is shown."""

    def __init__(self, module: str, name: str) -> None:
        self._module, self._name = module, name
        self._tables: dict[tuple[Path, ...], TableData] = {}

    def __call__(self, files: tuple[Path, ...]) -> TableData:
        if files not in self._tables:
            read = getattr(import_module(f"{__package__}.{self._module}"), f"read_{self._name}")
            self._tables[files] = read(files)
        return self._tables[files]


def _table(module: str, name: str, files: Sequence[Path]) -> TableSource:
    return TableSource(partial(tuple, files), _ReadOnce(module, name))


def _named(kernels: pl.DataFrame, arch: str | None) -> RankData:
    rows = pl.concat([SCHEMA.to_frame(), kernels.cast({"name": pl.Categorical})], how="diagonal")
    return RankData(rows, Loaded(pl.DataFrame()), {"gpu_arch": arch} if arch else {})


def _traces(path: Path, files: Sequence[Path]) -> Candidate:
    tables = {
        "instructions": _table("traces", "instructions", files),
        "waves": _table("waves", "waves", files),
    }
    read = partial(_traced_kernels, tables["instructions"], tuple(files))
    return Candidate(path, (RankSource("thread-trace", tuple(files), read, tables=tables, only_code=True),))


def _traced_kernels(instructions: TableSource, files: tuple[Path, ...], wanted: object) -> RankData:
    """The costliest first, since kernels without times keep this order."""
    rows, cost = instructions.read(files).frame, pl.col("latency") + pl.col("idle")
    kernels = rows.group_by("origin", "name", maintain_order=True).agg(pl.first("dispatch"), cost=cost.sum())
    number = pl.col("dispatch").fill_null(pl.int_range(pl.len()) + pl.max("dispatch").fill_null(0) + 1)
    return _named(kernels.with_columns(id=number).sort(-pl.col("cost"), "id").select("id", "name"), None)


def _compiled(path: Path) -> Candidate:
    tables = {name: _table("compiled", name, [path]) for name in ("compiled", "listing")}
    read = partial(_compiled_kernels, tables["compiled"], path)
    return Candidate(path, (RankSource("compiled", (path,), read, tables=tables, only_code=True, ran=False),))


def _compiled_kernels(compiled: TableSource, path: Path, wanted: object) -> RankData:
    """Those that spill or need the most registers come first."""
    table = compiled.read((path,)).frame
    order = table.sort("vgpr_spills", "vgprs", descending=True, nulls_last=True, maintain_order=True)
    kernels = order.select(name=pl.col("symbol").unique(maintain_order=True))
    return _named(kernels.with_columns(id=pl.int_range(pl.len())), table["arch"][0])
