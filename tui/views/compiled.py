"""Compiled kernels: what each needs on each chip, and the occupancy that follows."""

from msgspec.structs import replace
from rich.text import Text

from wavescope.metrics.analysis.code.resources import Compiled
from wavescope.metrics.export.code import compiled_frame, selected_compiled
from wavescope.metrics.names.demangling import demangle
from wavescope.metrics.names.labels import labels
from wavescope.tui.render import numbers
from wavescope.tui.render.code import compiled_change_lines
from wavescope.tui.render.layout import ALERT, FAINT, Cell, Drawn, PageBuilder, clip, grid, squeeze, wrap
from wavescope.tui.views.subject import Export, Link, Subject

TITLE = "Compiled kernels"
MISSING = (
    "This profile has no compiled code. Add the program, its code object or a listing (hipcc -save-temps) "
    "with --with, or open that file alone."
)
CAVEAT = (
    "VGPRs include AGPRs from gfx90a on. Occupancy is at each kernel's launch bound, and leaves out LDS that "
    "is sized at launch, as Triton's is."
)


def _cells(subject: Subject, each: Compiled, width: int) -> list[Cell]:
    facts, fit = each.facts, each.occupancy
    label = (
        labels([demangle(facts["symbol"])])[0]
        if each.kernel is None
        else subject.profile.kernels[each.kernel].label
    )
    spills = Text(str(facts["vgpr_spills"] or 0), ALERT if facts["vgpr_spills"] else "")
    spills.append(f"+{facts['sgpr_spills']}s" if facts["sgpr_spills"] else "")
    counts = [
        numbers.UNKNOWN if facts[name] is None else str(facts[name])
        for name in ("vgprs", "agprs", "sgprs", "scratch_bytes", "lds_bytes")
    ]
    return [
        squeeze(label, max(width - 60, 16)),
        facts["arch"] or numbers.UNKNOWN,
        *counts[:3],
        spills,
        *counts[3:],
        numbers.percent(fit.pct if fit else None),
        fit.limiter if fit and fit.limiter != "none" else "",
    ]


def _advice(each: Compiled) -> str:
    facts, fit = each.facts, each.occupancy
    spilled = (
        f"It spills at {facts['vgprs']} VGPRs: keep fewer values alive, or loosen its launch bounds."
        if facts["vgpr_spills"]
        else "It keeps an array or a call stack in scratch memory."
        if facts["scratch_bytes"]
        else ""
    )
    return " ".join(filter(None, [spilled, f"{fit.next_step}." if fit and fit.next_step else ""]))


def page(subject: Subject, width: int, height: int) -> Drawn:
    found = selected_compiled(subject.profile, subject.scope)
    titles = ["kernel", "chip", ">VGPR", ">AGPR", ">SGPR", ">spills", ">scratch", ">LDS", ">occ.", "limit"]
    head, *rows = grid(titles, [_cells(subject, each, width) for each in found], width)
    builder = PageBuilder()
    for each, row in zip(found, rows, strict=True):
        link = None if each.kernel is None else Link(kernel=each.kernel, view="code")
        builder.add([row, *wrap(_advice(each), width, indent="  → ")], link)
    if subject.comparison:
        from wavescope.metrics.compare.code import compiled_changes

        builder.gap().add(compiled_change_lines(compiled_changes(subject.comparison), subject.profile, width))
    built = builder.gap().add(wrap(CAVEAT, min(width, 110), FAINT)).build(TITLE, "scratch and LDS in bytes")
    return replace(built, head=clip([head], width), rows=clip(built.rows, width))


def export(subject: Subject, table: str) -> Export:
    return Export([compiled_frame(subject.profile, subject.scope)], of_one_kernel=False)
