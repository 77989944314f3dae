"""Compiled kernels: what each needs on each chip, and the occupancy that follows."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.metrics.analysis.code.compiled_findings import RULES, compiled_findings, compiled_subject
from wavescope.metrics.analysis.code.resources import Compiled, compiled_of
from wavescope.metrics.analysis.ranking import findings
from wavescope.metrics.export.code import compiled_rows, selected_compiled
from wavescope.metrics.model.profile import Kernel, Profile
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.layout import ALERT, FAINT, joined
from wavescope.tui.render.page import Block, Gap, Heading, Page, Picture, Prose
from wavescope.tui.render.table import WANTED, Col, Row, Table
from wavescope.tui.views.subject import Link, Subject

if TYPE_CHECKING:
    from wavescope.metrics.analysis.code.codes import Code
    from wavescope.metrics.compare.comparison import Comparison
    from wavescope.metrics.compare.diff import Diff

TITLE = "Compiled kernels"
MISSING = (
    "This profile has no compiled code. Add the program, its code object or a listing (hipcc -save-temps) "
    "with --with, or open that file alone."
)
CAVEAT = (
    "VGPRs include AGPRs from gfx90a on. Occupancy is at each kernel's launch bound, and has LDS that "
    "is sized at launch only from Triton's JSON."
)
# The kernels are worst first, so the first rows and findings are those that matter.
ROWS_ON_SCREEN, MOST_FINDINGS = 12, 6


def _spills(row: Row) -> Text:
    vector, scalar = row["vgpr_spills"], row["sgpr_spills"]
    if vector is None and not scalar:
        return Text(numbers.UNKNOWN, FAINT)
    return Text.assemble((str(vector or 0), ALERT if vector else ""), f"+{scalar}s" if scalar else "")


COLUMNS = (
    Col("_label", "kernel", kind="name"),
    Col("arch", "chip", kind="word"),
    Col("vgprs", "VGPR"),
    Col("agprs", "AGPR", keep=2),
    Col("sgprs", "SGPR", keep=1),
    Col("vgpr_spills", "spills", draw=_spills),
    Col("scratch_bytes", "scratch", str),
    Col("lds_bytes", "LDS", str),
    Col("occupancy_pct", "occ."),
    Col("waves_per_simd", "waves/SIMD"),
    Col("limiter", "limit", lambda limiter: "" if limiter == "none" else limiter, kind="text"),
)


def has_data(subject: Subject) -> bool:
    return subject.profile.has_table("compiled")


def _table(profile: Profile, found: Sequence[Compiled]) -> Table:
    frame = compiled_rows(found).with_columns(
        _label=pl.Series([compiled_subject(profile, each).label for each in found], dtype=pl.String),
        _at=pl.int_range(pl.len()),
    )
    return Table(frame, COLUMNS, lambda row: _link(profile, found[row["_at"]]), "compiled")


def page(subject: Subject, width: int, height: int) -> Page:
    profile = subject.profile
    table = _table(profile, selected_compiled(profile, subject.scope))
    if subject.printed and subject.on_terminal:
        table = replace(table, most=ROWS_ON_SCREEN, rest=_rest)
    blocks: list[Block] = [table, Gap()]
    found = [each for each in findings(subject.evaluator, subject.scope) if each.rule in RULES]
    for finding in found[:MOST_FINDINGS]:
        said = f"{finding.subject.label}: {finding.title}. {finding.advice}"
        target = None if finding.kernel is None else Link(kernel=finding.kernel, view="code", label="code")
        blocks.append(Prose(said, mark=verdicts.mark(finding).plain, target=target))
    if rest := len(found[MOST_FINDINGS:]):
        blocks.append(Prose(f"… and {numbers.counted(rest, 'more finding')}; -k picks a kernel.", FAINT))
    if subject.comparison:
        from wavescope.metrics.compare.code import compiled_changes
        from wavescope.tui.render.code import compiled_change_blocks

        blocks += [Gap(), *compiled_change_blocks(compiled_changes(subject.comparison), profile)]
    return Page(TITLE, [*blocks, Gap(), Prose(CAVEAT, FAINT)], "scratch and LDS in bytes")


def _rest(rows: pl.DataFrame) -> str:
    spilling = (rows["vgpr_spills"] > 0).sum()
    return f"… and {rows.height:,} more, of which {spilling:,} spill (--table compiled shows all)"


def _link(profile: Profile, compiled: Compiled) -> Link | None:
    """To the instructions for this row's chip."""
    from wavescope.metrics.analysis.code.listings import listings
    from wavescope.tui.views.code.choices import CodeChoices

    if (kernel := compiled.kernel) is None:
        return None
    if profile.ran or not compiled_of(profile, kernel)[1:]:
        return Link(kernel=kernel, view="code", label="code")

    def choices() -> CodeChoices:
        listed = [each for each, _ in listings(profile, kernel)]
        return CodeChoices(kernel=kernel, which=listed.index(compiled) if compiled in listed else 0)

    return Link(kernel=kernel, view="code", label="code", choices=choices)


def kernel_list(profile: Profile, kernels: Sequence[Kernel], comparison: "Comparison | None") -> Table:
    """The explorer's list for a build. A kernel for several chips has the figures of the first."""
    table = _table(profile, [compiled_of(profile, kernel.number)[0] for kernel in kernels])
    frame = table.frame.with_columns(rank=pl.Series([each.number for each in kernels], dtype=pl.Int64))
    spare = {
        "arch": 9 if frame["arch"].n_unique() > 1 else 3,
        "limiter": 5,
        "lds_bytes": 6,
        "scratch_bytes": 7,
    }
    columns = [replace(each, keep=spare.get(each.name, each.keep)) for each in COLUMNS]
    if comparison:
        words = _change_words(comparison)
        frame = frame.with_columns(change=pl.Series([words(k.number) for k in kernels], dtype=pl.String))
        columns.append(Col("change", "change", keep=WANTED + 1, kind="word"))
    return Table(frame, columns, lambda row: kernels[row["_at"]], "kernels", least_name=20)


def _change_words(comparison: "Comparison") -> Callable[[int], str]:
    """From a kernel's number to one word. It is worse if --fail-over 0 would trip on it."""
    from wavescope.metrics.compare.code import compiled_changes

    changes = compiled_changes(comparison)
    words = {each.new.kernel: "same" for each in changes}
    words |= {each.new.kernel: "changed" for each in changes if each.moved}
    words |= {each.new.kernel: "worse" for each in changes if each.faults(0)}
    return lambda kernel: words.get(kernel, "added")


def kernel_blocks(subject: Subject) -> list[Block]:
    """A kernel's findings, its figures on each chip, and a file that holds it."""
    profile, own = subject.profile, compiled_of(subject.profile, subject.kernel)
    found = compiled_findings(profile).get(subject.kernel, [])
    blocks: list[Block] = [
        Prose(f"{each.title}. {each.advice}", mark=verdicts.mark(each).plain, keep=3 if place else 9)
        for place, each in enumerate(found)
    ]
    figures = replace(_table(profile, own), columns=COLUMNS[1:], target=None, name="", least=1)
    return [*blocks, Gap(keep=1), figures, Gap(keep=1), Prose(f"In {own[0].facts['file']}", FAINT, keep=5)]


def resource_line(compiled: Compiled, width: int) -> Text:
    facts, fit = compiled.facts, compiled.occupancy
    parts = [
        facts["arch"],
        fit and f"occupancy {numbers.percent(fit.pct)}",
        fit and fit.limiter_title and f"limited by {fit.limiter_title}",
        facts["waves_per_simd"] and f"{numbers.counted(facts['waves_per_simd'], 'wave')} per SIMD",
        facts["vgprs"] and numbers.counted(facts["vgprs"], "VGPR"),
        facts["vgpr_spills"] and numbers.counted(facts["vgpr_spills"], "spill"),
        facts["lds_bytes"] and f"LDS {numbers.amount(facts['lds_bytes'], 'bytes')}",
    ]
    return next(iter(joined([part for part in parts if part], width)), Text())


def listing_head(subject: Subject, code: "Code", width: int) -> list[Block]:
    """The figures of the code that is shown, and why another chip's is not."""
    from wavescope.metrics.analysis.code.listings import listing_notices, listings

    listed = listings(subject.profile, subject.kernel)
    lines = [
        resource_line(each, width)
        for each, own in listed
        if (own.origin, own.arch) == (code.origin, code.arch)
    ]
    is_partial = len(listed) < len(compiled_of(subject.profile, subject.kernel))
    notices = listing_notices(subject.profile, subject.kernel) if is_partial else []
    return [Picture(lines[:1]), *(Prose(notice.message, ALERT) for notice in notices)]


def build_change_blocks(diff: "Diff", most: int | None) -> list[Block]:
    """What moved, with the kernels that got worse first, and then the kernels that came and went."""
    from wavescope.metrics.compare.code import unpaired
    from wavescope.tui.render.code import compiled_change_blocks

    base, new = diff.comparison.base.profile, diff.comparison.new.profile
    changes = sorted(diff.code[1], key=lambda each: not each.faults(0))
    added, removed = unpaired(diff.comparison, diff.pairs, changes)
    blocks = compiled_change_blocks(changes, new)
    if added:
        blocks += [Gap(), Heading("Added"), replace(_table(new, added), name="added")]
    if removed:
        blocks += [Gap(), Heading("Removed"), replace(_table(base, removed), name="removed", target=None)]
    return [replace(each, most=most) if isinstance(each, Table) else each for each in blocks]
