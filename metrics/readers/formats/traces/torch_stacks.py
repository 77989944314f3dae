"""The Python frames of torch.profiler's JSON. They are most of a file, so they are a table of their own."""

from pathlib import Path

import msgspec
import polars as pl

from wavescope.metrics.model.table import as_table
from wavescope.metrics.readers.formats.traces import torch
from wavescope.metrics.readers.formats.traces.chrome import Trace

# What a user cannot change: PyTorch's own code, and the parts of Python's that only wait or pass a call on.
_NOT_OWN = (
    r"^(torch|multiprocessing|concurrent)/|-packages/torch/|^<frozen "
    r"|(^|python[\d.]+/)(threading|queue|selectors|contextlib)\.py\("
)
_KEPT = r"^nn\.Module: |\(\d+\): "


class _Frame(msgspec.Struct, gc=False):
    cat: str | None = None
    name: str | None = None
    ts: torch.Microseconds | None = None
    dur: torch.Microseconds | None = None
    pid: int | str | None = None
    tid: int | str | None = None


def read(path: Path, part: int | None) -> pl.DataFrame:
    """Modules, and the functions that have a file outside PyTorch. `part` is as for `torch.read`."""
    pids = None if part is None else torch.host_pids(path, part)
    pieces = Trace(path, _Frame, ()).pieces([torch.STACK_SIGN])
    return as_table("stacks", *(_frames(piece, pids) for piece in pieces))


def _frames(piece: list[_Frame], pids: set[str] | None) -> pl.DataFrame:
    names = pl.Series(list({each.name for each in piece}), dtype=pl.String)
    kept = set(names.filter(names.str.contains(_KEPT) & ~names.str.contains(_NOT_OWN)))
    frames = [each for each in piece if each.name in kept and each.cat == torch.STACK]
    if pids is not None:
        frames = [each for each in frames if str(each.pid) in pids]
    found = pl.DataFrame(
        [
            pl.Series("name", [each.name for each in frames], pl.Categorical),
            pl.Series("ts", [each.ts for each in frames], pl.Float64),
            pl.Series("dur", [each.dur for each in frames], pl.Float64),
            pl.Series("thread", [each.tid for each in frames], pl.Int64, strict=False),
        ]
    )
    return found.select("name", "thread", **torch.TIMES).drop_nulls()
