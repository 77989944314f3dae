"""Compiled kernels: what each needs on each chip, and the occupancy that follows."""

import polars as pl
from rich.text import Text

from wavescope.metrics.analysis.code.compiled_findings import RULES, compiled_subject
from wavescope.metrics.analysis.ranking import findings
from wavescope.metrics.export import tables
from wavescope.metrics.export.code import selected_compiled
from wavescope.tui.render import verdicts
from wavescope.tui.render.layout import ALERT, FAINT
from wavescope.tui.render.page import Block, Gap, Page, Prose
from wavescope.tui.render.table import Col, Row, Table
from wavescope.tui.views.subject import Link, Subject

TITLE = "Compiled kernels"
MISSING = (
    "This profile has no compiled code. Add the program, its code object or a listing (hipcc -save-temps) "
    "with --with, or open that file alone."
)
CAVEAT = (
    "VGPRs include AGPRs from gfx90a on. Occupancy is at each kernel's launch bound, and leaves out LDS that "
    "is sized at launch, as Triton's is."
)


def _spills(row: Row) -> Text:
    vector, scalar = row["vgpr_spills"], row["sgpr_spills"]
    return Text.assemble((str(vector or 0), ALERT if vector else ""), f"+{scalar}s" if scalar else "")


COLUMNS = (
    Col("_label", "kernel", kind="name"),
    Col("arch", "chip", kind="word"),
    Col("vgprs", "VGPR"),
    Col("agprs", "AGPR"),
    Col("sgprs", "SGPR", keep=1),
    Col("vgpr_spills", "spills", draw=_spills),
    Col("scratch_bytes", "scratch", str),
    Col("lds_bytes", "LDS", str),
    Col("occupancy_pct", "occ."),
    Col("limiter", "limit", lambda limiter: "" if limiter == "none" else limiter, kind="text"),
)


def has_data(subject: Subject) -> bool:
    return subject.profile.has_table("compiled")


def page(subject: Subject, width: int, height: int) -> Page:
    found = selected_compiled(subject.profile, subject.scope)
    names = [compiled_subject(subject.profile, each).label for each in found]
    frame = tables.frame("compiled", subject.evaluator, subject.scope).with_columns(
        _label=pl.Series(names, dtype=pl.String),
        _kernel=pl.Series([each.kernel for each in found], dtype=pl.Int64),
    )
    blocks: list[Block] = [Table(frame, COLUMNS, lambda row: _link(row["_kernel"]), "compiled"), Gap()]
    for finding in findings(subject.evaluator, subject.scope):
        if finding.rule in RULES:
            said = f"{finding.subject.label}: {finding.title}. {finding.advice}"
            blocks.append(Prose(said, mark=verdicts.mark(finding).plain, target=_link(finding.kernel)))
    if subject.comparison:
        from wavescope.metrics.compare.code import compiled_changes
        from wavescope.tui.render.code import compiled_change_blocks

        blocks += [Gap(), *compiled_change_blocks(compiled_changes(subject.comparison), subject.profile)]
    return Page(TITLE, [*blocks, Gap(), Prose(CAVEAT, FAINT)], "scratch and LDS in bytes")


def _link(kernel: int | None) -> Link | None:
    return None if kernel is None else Link(kernel=kernel, view="code", label="code")
