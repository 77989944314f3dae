"""Compiled kernels' resources, and the change between two builds or two thread traces."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.instructions import instruction_spec
from wavescope.tui.render import numbers
from wavescope.tui.render.changes import ChangeRow, change_table
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Block, Prose
from wavescope.tui.render.table import Col

if TYPE_CHECKING:
    from wavescope.metrics.compare.code import CompiledChange, TraceChange
    from wavescope.metrics.model.profile import Profile

RESOURCE_TITLES = {
    "vgprs": "VGPRs",
    "agprs": "AGPRs",
    "sgprs": "SGPRs",
    "vgpr_spills": "VGPR spills",
    "sgpr_spills": "SGPR spills",
    "scratch_bytes": "scratch",
    "lds_bytes": "LDS",
    "occupancy_pct": "occupancy %",
    "waves_per_simd": "waves/SIMD",
}
LISTED_CLASSES = 6


def trace_change_blocks(change: "TraceChange") -> list[Block]:
    titles, classes = instruction_spec().classes, list(change.classes.items())[:LISTED_CLASSES]
    rows = [ChangeRow("all", change.cycles, key="cycles")]
    rows += [ChangeRow(f"  {titles[name].title}", each, key=name) for name, each in classes]
    rows += [
        ChangeRow(
            f"loop {number}, by cost" if name == "cycles" else f"  {name}", each, key=f"loop{number}.{name}"
        )
        for number, loop in enumerate(change.loops, 1)
        for name, each in loop.items()
    ]
    caveat = (
        f"Of {change.base.waves} and {change.new.waves} waves. Fewer cycles mean less time only with as "
        "many waves at once."
    )
    return [change_table("cycle-changes", "cycles per wave", rows), Prose(caveat, FAINT)]


def compiled_change_blocks(changes: Sequence["CompiledChange"], profile: "Profile") -> list[Block]:
    moved = [
        (change, name, each)
        for change in changes
        for name, each in change.resources.items()
        if each.base != each.new
    ]
    rows = [ChangeRow(RESOURCE_TITLES[name], each, key=name) for _, name, each in moved]
    table = change_table("resource-changes", "resource", rows)
    builds = [change for change, _, _ in moved]
    chips = (dict.fromkeys(each.facts["arch"] or "unknown" for each in (b.base, b.new)) for b in builds)
    frame = table.frame.with_columns(
        kernel=pl.Series([profile.kernels[build.new.kernel or 0].label for build in builds], dtype=pl.String),
        chip=pl.Series(list(map(" → ".join, chips)), dtype=pl.String),
    )
    columns = [Col("kernel", "kernel", kind="name"), Col("chip", "chip", kind="text"), *table.columns]
    same = len({each.new.kernel for each in changes} - {each.new.kernel for each in builds})
    return [
        *([replace(table, frame=frame, columns=columns)] if rows else []),
        Prose(f"No resource changed in {numbers.counted(same, 'kernel')}." if same else ""),
    ]
