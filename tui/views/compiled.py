"""Compiled kernels: what each needs on each chip, and the occupancy that follows."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.analysis.code.compiled_findings import RULES
from wavescope.metrics.analysis.code.resources import Compiled, compiled_of
from wavescope.metrics.analysis.ranking import findings
from wavescope.metrics.export.code import selected_compiled
from wavescope.metrics.model.profile import Kernel, Profile
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.compiled import COLUMNS, resource_table
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Block, Gap, Heading, Page, Prose
from wavescope.tui.render.table import WANTED, Col, Table
from wavescope.tui.views.subject import Link, Subject

if TYPE_CHECKING:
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


def has_data(subject: Subject) -> bool:
    return subject.profile.has_table("compiled")


def _table(profile: Profile, found: Sequence[Compiled]) -> Table:
    return replace(resource_table(profile, found), target=lambda row: _link(profile, found[row["_at"]]))


def page(subject: Subject, width: int, height: int) -> Page:
    profile = subject.profile
    table = _table(profile, selected_compiled(profile, subject.scope))
    most = MOST_FINDINGS
    if subject.printed and subject.on_terminal and table.frame.height > ROWS_ON_SCREEN:
        table, most = replace(table, most=ROWS_ON_SCREEN, rest=_rest), 1
    blocks: list[Block] = [table, Gap()]
    found = [each for each in findings(subject.evaluator, subject.scope) if each.rule in RULES]
    for finding in found[:most]:
        said = f"{finding.subject.label}: {finding.title}. {finding.advice}"
        target = None if finding.kernel is None else Link(kernel=finding.kernel, view="code", label="code")
        blocks.append(Prose(said, mark=verdicts.mark(finding).plain, target=target))
    if rest := len(found[most:]):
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
        blocks += [Gap(), Heading("Removed"), replace(resource_table(base, removed), name="removed")]
    return [replace(each, most=most) if isinstance(each, Table) else each for each in blocks]
