"""A kernel's instructions and source lines: from a thread trace, PC samples or compiled code."""

from functools import partial
from pathlib import Path

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.metrics.analysis.code.codes import Code
from wavescope.metrics.analysis.code.judge import judge
from wavescope.metrics.analysis.code.listings import listing_notices
from wavescope.metrics.analysis.code.samples import samples
from wavescope.metrics.analysis.code.sources import Sources
from wavescope.metrics.export.code import selected_traces
from wavescope.metrics.plan.next_steps import next_code
from wavescope.tui.render import compiled, numbers, verdicts
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import (
    FAINT,
    STRONG,
    joined,
)
from wavescope.tui.render.page import Block, Gap, Page, Picture, Prose
from wavescope.tui.render.table import Col, Table
from wavescope.tui.views.code import hottest, overview
from wavescope.tui.views.code.choices import Shown, SourceFolder, adjust, shown, usable_keys
from wavescope.tui.views.code.samples import sample_blocks
from wavescope.tui.views.code.table import instruction_table, line_table, source_remarks
from wavescope.tui.views.plan import step_blocks
from wavescope.tui.views.subject import Subject

__all__ = ["adjust", "page", "source_place", "usable_keys"]

TITLES = {"trace": "Thread trace", "samples": "PC samples", "listing": "Compiled code"}
MODES = {"innermost": " by source line", "outermost": " by outermost line"}
NO_LINES = "No source lines were recorded. Build with -g to get them."
PRINTED_ROWS = 8
# In narrower print, the stall and idle columns would cut off the load that a wait is for.
LATENCY_PARTS_FROM = 100
# In a lower pane, the fixed lines would leave too little room for the rows.
LEAST_WITH_HEAD = 8


def page(subject: Subject, width: int, height: int) -> Page:
    if (now := shown(subject)) is None:
        return Page("Instructions", _how_to_record(subject))
    code, choices = now.code, now.choices
    sources = _sources(subject, code)
    title = TITLES[code.kind] + ("" if subject.printed else MODES.get(now.mode, ""))
    if choices.charged:
        title += ", waits charged to loads"
    note, remarks = _note(subject, now), source_remarks(code, sources)
    if subject.printed:
        return Page(title, [*_printed(subject, now, sources, width), *remarks], note)
    head = _head(subject, code, width, height)
    if now.mode == "findings":
        blocks = [head[0], Gap(keep=1), *_changes(subject, code), Gap(keep=1)]
        blocks += overview.overview_blocks(subject, now, sources)
        return Page(title, blocks, note, remarks if height > 3 else [], (choices.jumps, 0))
    row = 0
    if now.mode == "instructions":
        table = instruction_table(now, sources)
        row = now.hottest()[0] if choices.row is None else min(choices.row, table.frame.height - 1)
    else:
        table = (
            hottest.hot_lines(now, sources, width) if now.by_lines else hottest.hot_instructions(now, sources)
        )
        head = _answer(subject, code, head)
    head = [*(head if height >= LEAST_WITH_HEAD else []), *(remarks if height > 3 else [])]
    below = (
        None if now.mode == "instructions" else partial(hottest.explanation, now, sources, (width, height))
    )
    return Page(
        title, [table], note, head, ((choices.kernel, choices.which, choices.jumps), row), below=below
    )


def source_place(subject: Subject, target: object) -> tuple[Path, int] | None:
    """The file and line of a row for an editor, if the file is one whose text may be shown."""
    now = shown(subject)
    return _sources(subject, now.code).editable(hottest.place_of(now, target)) if now else None


def has_source_files(subject: Subject) -> bool:
    now = shown(subject)
    return now is not None and now.mode != "findings" and _sources(subject, now.code).any_editable()


def _sources(subject: Subject, code: Code) -> Sources:
    return Sources(subject.profile, code, subject.chosen(SourceFolder).path, subject.on_terminal)


def _answer(subject: Subject, code: Code, facts: list[Block]) -> list[Block]:
    """A trace's main finding and its fix take the place of the facts."""
    found = judge(subject.profile, code).findings if code.kind == "trace" else []
    if found:
        first = found[0].finding
        stake = f": {numbers.percent(100 * first.stake)}" if first.stake else ""
        more = hint(f" {{code-findings}} shows {len(found) - 1} more.") if found[1:] else ""
        facts = [Prose(f"{first.title}{stake}.{more}", STRONG), Prose(first.advice)]
    return [*facts, Prose("" if code.has_lines else NO_LINES, FAINT), Picture([Text()])]


def _note(subject: Subject, now: Shown) -> str:
    code = now.code
    name = "kernel unknown" if code.kernel is None else subject.profile.kernels[code.kernel].label
    parts = [name, code.arch, code.dispatch is not None and f"dispatch {code.dispatch}"]
    parts += [f"{now.choices.which % now.among + 1} of {now.among}"] * (now.among > 1)
    return " · ".join(part for part in parts if part)


def _head(subject: Subject, code: Code, width: int, height: int) -> list[Block]:
    if code.kind == "samples":
        return sample_blocks(subject, code, roomy=height >= 30)
    size = Picture(joined([overview.sample_size(code), *overview.class_shares(code)], width)[:1])
    if code.kind == "listing":
        return [*compiled.listing_head(subject.profile, subject.kernel, code, width), size]
    return [size, overview.verdict(subject.profile, code)]


def _changes(subject: Subject, code: Code) -> list[Block]:
    if not subject.comparison:
        return []
    from wavescope.metrics.compare.code import trace_changes
    from wavescope.tui.render.code import trace_change_blocks

    changes = (each for each in trace_changes(subject.comparison) if each.new is code)
    return [block for change in changes for block in trace_change_blocks(change)]


def _printed(subject: Subject, now: Shown, sources: Sources, width: int) -> list[Block]:
    code = now.code
    if code.kind == "samples":
        blocks = sample_blocks(subject, code, roomy=True)
    else:
        remark = ", which are a sample of the launch" * (code.kind == "trace")
        blocks = [Prose(overview.sample_size(code) + remark, STRONG), Gap()]
        blocks += overview.overview_blocks(subject, now, sources)

    def rest(rows: pl.DataFrame) -> str:
        return f"… and {rows.height:,} more, with {numbers.percent(code.share(int(rows['cost'].sum())))}"

    table = instruction_table(now, sources, now.hottest() if code.cost else None)
    if width < LATENCY_PARTS_FROM:
        table = replace(table, columns=[each for each in table.columns if each.name not in ("stall", "idle")])
    blocks += [Gap(), replace(table, most=PRINTED_ROWS, rest=rest) if code.cost else table, Gap()]
    by_line = (
        replace(line_table(now, sources), most=PRINTED_ROWS) if code.has_lines else Prose(NO_LINES, FAINT)
    )
    return [*blocks, by_line, Gap(), *_other_traces(subject)]


def _other_traces(subject: Subject) -> list[Block]:
    profile, traces = subject.profile, selected_traces(subject.profile, subject.scope)
    records = [
        {"kernel": code.kernel, "dispatch": code.dispatch, "label": code.label}
        | {"finding": found[0].finding.title if found else overview.quiet_verdict(profile, code)}
        | {"_mark": verdicts.mark(found[0].finding).plain if found else "  "}
        for code in traces
        if traces[1:] and code.kernel is not None
        for found in [judge(profile, code).findings]
    ]
    columns = [
        Col("kernel", "-k"),
        Col("dispatch", "dispatch"),
        Col("label", "every trace", kind="name"),
        Col("finding", "finding", kind="text", draw=lambda row: row["_mark"] + row["finding"]),
    ]
    return [Table(pl.DataFrame(records), columns, name="traces")] if records else []


def _how_to_record(subject: Subject) -> list[Block]:
    profile = subject.profile
    said = [notice.message for notice in listing_notices(profile, subject.kernel)]
    if profile.has_table("samples"):
        found = samples(profile)
        said += [
            f"None of the run's {found.counts['samples'].sum():,} samples fell in this kernel.",
            *(notice.message for notice in found.notices),
        ]
    if not profile.ran:
        unlisted = (
            "" if profile.has_table("listing") else "Remarks hold no instructions. Open the build itself."
        )
        return [*compiled.kernel_blocks(profile, subject.kernel), Gap(), Prose(" ".join(said) or unlisted)]
    if said and profile.only_code:
        return [Prose(" ".join(said))]
    said.append("A thread trace shows this kernel's time by source line and instruction.")
    return [
        Prose(" ".join(said)),
        Gap(keep=1),
        Prose("Build with -g, and record one with ROCm 7:"),
        *step_blocks(profile, next_code(profile, subject.kernel)),
        Prose("PC samples (--pc-sampling-method) are shown here too.", FAINT),
    ]
