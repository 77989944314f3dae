"""What every trace's parser gives."""

import re
from pathlib import Path
from typing import NamedTuple

import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.checks.kinds import kind_of_name
from wavescope.metrics.model.passes import Loaded, Pass
from wavescope.metrics.model.table import DIMENSIONS, RankData, as_table
from wavescope.metrics.readers.counters import passes
from wavescope.metrics.readers.formats.traces.chrome import search
from wavescope.metrics.readers.parsing import columns

COUNTS_WORK_ITEMS = "ExtModuleLaunch|HccModuleLaunch"


class Parsed(NamedTuple):
    data: RankData
    events: pl.DataFrame


def in_work_items(kernels: pl.DataFrame) -> pl.DataFrame:
    """A launch's grid counts work-items or workgroups, by its `call`. Without a call it is unknown."""
    in_items = pl.col("call").str.contains(COUNTS_WORK_ITEMS)
    return kernels.with_columns(
        pl.when(in_items).then(count).when(~in_items).then(pl.col(count) * pl.col(size))
        for count, size in zip(DIMENSIONS[:3], DIMENSIONS[3:], strict=True)
    )


def parsed(
    path: Path,
    kernels: pl.DataFrame,
    events: list[pl.DataFrame],
    system: dict[str, str],
    notices: list[Notice],
) -> Parsed:
    """`kernels` has fields of the dispatch table. Without ids, they are numbered as they start, from 1."""
    # The HIP runtime files some copies and fills among the kernels. They have no launch size.
    kernels = kernels.with_columns(kind=kind_of_name(pl.col("name")))
    moves = pl.col("kind").is_in(["copy", "fill"])
    if "grid_x" in kernels.columns:
        moves &= pl.col("grid_x").fill_null(0) == 0
    events, kernels = [*events, kernels.filter(moves)], kernels.filter(~moves)
    if kernels.is_empty():
        if search(path, re.compile(rb'"desc"\s*:\s*"KernelExecution"'), thorough=True):
            raise InputError(f"{path} was converted from rpd's database for a viewer. Open the .rpd file.")
        cut = " It is also cut short." if any(each.code == "damaged-file" for each in notices) else ""
        raise InputError(
            f"{path} holds no GPU kernels.{cut} Record GPU activity too: for torch.profiler, pass "
            "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], and let it cover a step that runs "
            "on the GPU."
        )
    has_ids = "id" in kernels.columns
    numbered = kernels if has_ids else kernels.sort("start", maintain_order=True).with_row_index("id", 1)
    dispatches, more = columns.dispatches(numbered, path)
    table, counters, checked = passes.join(
        [Pass(path.name, dispatches, Loaded(pl.DataFrame()), has_ids=has_ids)]
    )
    data = RankData(table, counters, system, [*notices, *more, *checked], timeline=True)
    return Parsed(data, as_table("events", *events))
