"""Compiled kernels' resources, and the change between two builds or two thread traces."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from wavescope.arch.catalogue.instructions import instruction_spec
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import Cell, grid, wrap

if TYPE_CHECKING:
    from wavescope.metrics.compare.changes import Change
    from wavescope.metrics.compare.code import CompiledChange, TraceChange
    from wavescope.metrics.model.profile import Profile

RESOURCE_TITLES = {
    **{"vgprs": "VGPRs", "agprs": "AGPRs", "sgprs": "SGPRs", "vgpr_spills": "VGPR spills"},
    **{
        "sgpr_spills": "SGPR spills",
        "scratch_bytes": "scratch",
        "lds_bytes": "LDS",
        "occupancy_pct": "occupancy %",
    },
}
LISTED_CLASSES = 6


def _cells(change: "Change") -> list[Cell]:
    from wavescope.tui.render.changes import change_cell

    values = (numbers.UNKNOWN if value is None else f"{value:,.0f}" for value in (change.base, change.new))
    return [*values, change_cell(change)]


def trace_change_lines(change: "TraceChange", width: int) -> list[Text]:
    titles = instruction_spec().classes
    rows: list[list[Cell]] = [["all", *_cells(change.cycles)]]
    rows += [[f"  {titles[name].title}", *_cells(each)] for name, each in change.classes.items()][
        :LISTED_CLASSES
    ]
    for number, loop in enumerate(change.loops, 1):
        rows += [
            [f"loop {number}, by cost" if name == "cycles" else f"  {name}", *_cells(each)]
            for name, each in loop.items()
        ]
    caveat = (
        f"Of {change.base.waves} and {change.new.waves} waves. Fewer cycles mean less time only with as "
        "many waves at once."
    )
    return [*grid(["cycles per wave", ">base", ">new", "change"], rows, width), *wrap(caveat, width, "dim")]


def compiled_change_lines(changes: Sequence["CompiledChange"], profile: "Profile", width: int) -> list[Text]:
    rows: list[list[Cell]] = []
    for change in changes:
        chips = " → ".join(dict.fromkeys(str(each.facts["arch"]) for each in (change.base, change.new)))
        named = [profile.kernels[change.new.kernel or 0].label, chips]
        for name, each in change.resources.items():
            if each.base != each.new:
                rows.append([*named, RESOURCE_TITLES[name], *_cells(each)])
                named = ["", ""]
    same = sum(all(each.base == each.new for each in change.resources.values()) for change in changes)
    table = grid(["kernel", "chip", "resource", ">base", ">new", "change"], rows, width) if rows else []
    return [
        *table,
        *wrap(f"No resource changed in {numbers.counted(same, 'kernel')}." if same else "", width),
    ]
