"""GEMM tiles: the summary's lines on Tensile and CLBlast kernels."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from wavescope.metrics.analysis.occupancy import Occupancy
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Facts, Prose
from wavescope.tui.views.subject import Subject

if TYPE_CHECKING:
    from wavescope.metrics.analysis.gemm.tensile import Tile

ROOMY_WIDTH = 60


def gemm_blocks(subject: Subject, fit: Occupancy | None, width: int) -> list[Facts | Prose]:
    name = subject.profile.kernels[subject.kernel].name
    if not name.startswith(("Cijk_", "Custom_Cijk_", "Xgemm")):
        return []
    from wavescope.metrics.analysis.gemm.tensile import decode

    shape = subject.profile.shapes(subject.selection).row(0, named=True)
    if tile := decode(name):
        fill = _fill_parts(shape, subject.profile.device.cus, fit if width >= ROOMY_WIDTH else None)
        return [Facts([*_tile_parts(tile), *fill])]
    return _tuning(subject)


def _tile_parts(tile: "Tile") -> list[str]:
    unit = f"{tile.unit} {'×'.join(map(str, tile.instruction))}" if tile.instruction else ""
    return [
        f"Tile {tile.m}×{tile.n}×{tile.depth}",
        "no matrix cores" if tile.unit == "VALU" else unit,
        f"{numbers.digits(tile.flops_per_element)} FLOPs/element",
    ]


def _fill_parts(shape: Mapping[str, int | None], cus: int | None, fit: Occupancy | None) -> list[str]:
    grid, workgroup = shape["grid_size"], shape["workgroup_size"]
    if not (grid and workgroup and cus):
        return []
    groups = math.ceil(grid / workgroup)
    if groups < cus:
        return [f"on {groups} of {cus} CUs"]
    parts = [f"{numbers.digits(groups / cus)} workgroup{'s' if groups != cus else ''}/CU"]
    if fit and fit.workgroups:
        at_once = cus // fit.shared_by * fit.workgroups
        earlier, last = divmod(groups - 1, at_once)
        full = f"{numbers.percent(100 * (last + 1) / at_once)} full"
        parts.append(f"{earlier + 1:,} rounds, the last {full}" if earlier else f"1 round, {full}")
    return parts


def _tuning(subject: Subject) -> list[Facts | Prose]:
    """A launch that fits only a fallback is among the kernel's findings."""
    from wavescope.metrics.analysis.gemm.entries import PRECISIONS
    from wavescope.metrics.analysis.gemm.tuning import XGEMM, main_launch, precision_titles

    profile, database = subject.profile, subject.profile.tuning
    if not XGEMM.match(profile.kernels[subject.kernel].name):
        return []
    if database is None:
        return [Prose("Is it tuned? Give --tuning CLBLAST_DIR.", FAINT)]
    launch = main_launch(profile, database, subject.selection)
    if launch.verdict == "unknown":
        return [Prose(f"Tuning unknown: {launch.reason}.")]
    if launch.verdict == "neither":
        tried = ", ".join(PRECISIONS[precision].title for precision in database)
        scope = f" in {tried}" if len(database) < len(PRECISIONS) else ""
        return [Prose(f"The launch fits neither a tuned nor a fallback entry{scope}.")]
    if launch.verdict == "tuned":
        entry = f"the {precision_titles(launch)} entry for {launch.fits[0].entry.name}"
        return [Prose(f"Tuned: the launch fits {entry}.")]
    return []
