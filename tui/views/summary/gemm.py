"""GEMM tiles: the summary's lines on Tensile and CLBlast kernels."""

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from wavescope.metrics.analysis.occupancy import Occupancy
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ALERT, FAINT
from wavescope.tui.render.page import Facts, Prose
from wavescope.tui.views.subject import Choices, Subject

if TYPE_CHECKING:
    from wavescope.metrics.analysis.gemm.clblast import Database
    from wavescope.metrics.analysis.gemm.tensile import Tile

# The kernels built from Xgemm's parameters. XgemmDirect has a table of its own.
_XGEMM = re.compile(r"Xgemm(?:Upper|Lower|Batched|StridedBatched)?\b")
FALLBACKS = {
    "architecture": "the architecture's default",
    "vendor": "AMD's default",
    "generic": "the default for any vendor",
}
ROOMY_WIDTH = 60


class Tuning(Choices, frozen=True):
    database: "Database | None" = None  # named with --tuning


def gemm_blocks(subject: Subject, fit: Occupancy | None, width: int) -> list[Facts | Prose]:
    name = subject.profile.kernels[subject.kernel].name
    if not name.startswith(("Cijk_", "Custom_Cijk_", "Xgemm")):
        return []
    from wavescope.metrics.analysis.gemm.tensile import decode

    shape = subject.profile.shapes(subject.selection).row(0, named=True)
    if tile := decode(name):
        fill = _fill_parts(shape, subject.profile.device.cus, fit if width >= ROOMY_WIDTH else None)
        return [Facts([*_tile_parts(tile), *fill])]
    return _tuning(subject, shape) if _XGEMM.match(name) else []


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


def _tuning(subject: Subject, shape: Mapping[str, int | None]) -> list[Facts | Prose]:
    database = subject.chosen(Tuning).database
    if database is None:
        return [Prose("Is it tuned? Give --tuning CLBLAST_DIR.", FAINT)]
    from wavescope.metrics.analysis.gemm.clblast import judge_launch
    from wavescope.metrics.analysis.gemm.entries import PRECISIONS

    launch = judge_launch(database, subject.profile.device, shape["workgroup_size"], shape["lds_bytes"])
    if launch.verdict == "unknown":
        return [Prose(f"Tuning unknown: {launch.reason}.")]
    if launch.verdict == "neither":
        tried = ", ".join(PRECISIONS[precision].title for precision in database)
        scope = f" in {tried}" if len(database) < len(PRECISIONS) else ""
        return [Prose(f"The launch fits neither a tuned nor a fallback entry{scope}.")]
    first = launch.fits[0]
    alike = (match.entry.precision for match in launch.fits if match.matched == first.matched)
    titles = " or ".join(PRECISIONS[precision].title for precision in dict.fromkeys(alike))
    if launch.verdict == "tuned":
        return [Prose(f"Tuned: the launch fits the {titles} entry for {first.entry.name}.")]
    text = f"Probably untuned: the launch fits a fallback, {FALLBACKS[first.matched]} for {titles}."
    return [Prose(text, ALERT, "! "), Prose("Run clblast_tuner_xgemm on this GPU.", mark="  ")]
