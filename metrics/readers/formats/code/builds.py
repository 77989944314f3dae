"""The kernels of all of a build's files, as one table."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError, Notice, first_few
from wavescope.metrics.model.table import DYNAMIC_LDS, OTHER_TABLES, TableData, as_table
from wavescope.metrics.names.symbols import printable
from wavescope.metrics.readers.formats.code import bundles, compiled, remarks
from wavescope.metrics.readers.parsing import heads, limits
from wavescope.metrics.support import progress

# A kernel has the same figures in every file that holds it. Of its mode and LDS, a listing tells more.
_UNLIKE = ("file", "object", "cu_mode", DYNAMIC_LDS, "triton_hash")
_FIGURES = [name for name in OTHER_TABLES["compiled"] if name not in _UNLIKE]
_EXPLAINED_FILES = 3


def read_build(files: Sequence[Path], are_logs: bool) -> TableData:
    frames, notices, errors = [], list[Notice](), dict[Path, InputError]()
    for done, path in enumerate(files):
        progress.advance("Reading the build", done, len(files))
        try:
            table = remarks.read_remarks(path) if are_logs else compiled.read_compiled([path])
        except InputError as error:
            errors[path] = error
            continue
        frames.append(table.frame)
        notices += table.notices
    unread = {path: error for path, error in errors.items() if not _holds_only_functions(path)}
    if not frames:
        raise next(iter((unread or errors).values()))
    merged = _merged(frames, [path for path in files if path not in errors])
    return TableData(merged, [*dict.fromkeys(notices), *_skipped(unread)])


def _merged(frames: Sequence[pl.DataFrame], files: Sequence[Path]) -> pl.DataFrame:
    """Of the files that hold a kernel, a listing is the one to show, since it needs no disassembler."""
    names = pl.Series([printable(str(path)) for path in files])
    owners = pl.Series([number for number, frame in enumerate(frames) for _ in range(frame.height)])
    rows = pl.concat(frames, rechunk=True).with_columns(file=names[owners])
    is_listing = pl.col("file").str.contains(r"(?i)\.(s|amdgcn)$")
    # Triton's configurations may have equal figures. A copy without its JSON counts as the first of them.
    known = pl.col("triton_hash").fill_null(pl.col("triton_hash").drop_nulls().first().over(_FIGURES))
    rows = (
        rows.with_columns(known)
        .group_by(*_FIGURES, "triton_hash", maintain_order=True)
        .agg(pl.all().get(is_listing.arg_max()))
    )
    rows = rows.with_columns(variant=pl.int_range(1, pl.len() + 1).over("symbol", "arch"))
    variant = pl.when(pl.max("variant").over("symbol") > 1).then("variant")
    return as_table("compiled", rows.with_columns(variant=variant))


def _holds_only_functions(path: Path) -> bool:
    """Whether a file without kernels is whole. Most builds have such files."""
    if not heads.head(path).startswith(bundles.MAGICS):
        text = heads.head(path, limits.CODE_BYTES)
        return b".end_amdgpu_metadata" in text and b".vgpr_count" not in text
    try:
        return not any(b".vgpr_count" in code for code, _ in bundles.code_objects(path))
    except InputError:
        return False


def _skipped(errors: dict[Path, InputError]) -> list[Notice]:
    paths = list(errors)
    notices = [
        Notice("damaged-file", f"Skipped: {errors[path]}", path=str(path))
        for path in paths[:_EXPLAINED_FILES]
    ]
    if others := list(map(str, paths[_EXPLAINED_FILES:])):
        notices.append(Notice("damaged-file", f"Also skipped, as unreadable: {first_few(others)}."))
    return notices
