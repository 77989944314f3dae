"""GEMM tiles: the summary's lines on Tensile and CLBlast kernels."""

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from rich.text import Text

from wavescope.metrics.analysis.triage.occupancy import Occupancy
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ALERT, FAINT, joined, wrap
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


def gemm_lines(subject: Subject, fit: Occupancy | None, width: int) -> list[Text]:
    name = subject.profile.kernels[subject.kernel].name
    if not name.startswith(("Cijk_", "Custom_Cijk_", "Xgemm")):
        return []
    from wavescope.metrics.analysis.gemm.tensile import decode

    shape = subject.profile.shapes(subject.selection).row(0, named=True)
    if tile := decode(name):
        fill = _fill_parts(shape, subject.profile.device.cus, fit if width >= ROOMY_WIDTH else None)
        return joined([*_tile_parts(tile), *fill], width)
    return _tuning_lines(subject, shape, width) if _XGEMM.match(name) else []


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


def _tuning_lines(subject: Subject, shape: Mapping[str, int | None], width: int) -> list[Text]:
    database = subject.chosen(Tuning).database
    if database is None:
        return wrap("Is it tuned? Give --tuning CLBLAST_DIR.", width, FAINT)
    from wavescope.metrics.analysis.gemm.clblast import judge_launch
    from wavescope.metrics.analysis.gemm.entries import PRECISIONS

    launch = judge_launch(database, subject.profile.device, shape["workgroup_size"], shape["lds_bytes"])
    if launch.verdict == "unknown":
        return wrap(f"Tuning unknown: {launch.reason}.", width)
    if launch.verdict == "neither":
        tried = ", ".join(PRECISIONS[precision].title for precision in database)
        scope = f" in {tried}" if len(database) < len(PRECISIONS) else ""
        return wrap(f"The launch fits neither a tuned nor a fallback entry{scope}.", width)
    first = launch.fits[0]
    alike = (match.entry.precision for match in launch.fits if match.matched == first.matched)
    titles = " or ".join(PRECISIONS[precision].title for precision in dict.fromkeys(alike))
    if launch.verdict == "tuned":
        return wrap(f"Tuned: the launch fits the {titles} entry for {first.entry.name}.", width)
    text = f"Probably untuned: the launch fits a fallback, {FALLBACKS[first.matched]} for {titles}."
    return wrap(text, width, ALERT, "! ") + wrap("Run clblast_tuner_xgemm on this GPU.", width, indent="  ")
