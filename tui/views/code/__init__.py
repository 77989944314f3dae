"""A kernel's instructions and source lines: from a thread trace, PC samples or compiled code."""

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.analysis.code.codes import Code
from wavescope.metrics.analysis.code.judge import judge
from wavescope.metrics.analysis.code.samples import samples
from wavescope.metrics.analysis.code.sources import Sources
from wavescope.metrics.export.code import selected_traces
from wavescope.metrics.plan import rocprofv3
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.layout import (
    FAINT,
    STRONG,
    joined,
)
from wavescope.tui.render.page import Block, Command, Gap, Page, Picture, Prose
from wavescope.tui.render.table import Col, Table
from wavescope.tui.views.code import overview
from wavescope.tui.views.code.choices import Shown, SourceFolder, adjust, shown
from wavescope.tui.views.code.samples import sample_blocks
from wavescope.tui.views.code.table import instruction_table, line_table, source_remarks
from wavescope.tui.views.subject import Subject

__all__ = ["adjust", "page"]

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
    sources = Sources(subject.profile, code, subject.chosen(SourceFolder).path, subject.on_terminal)
    title = TITLES[code.kind] + MODES.get(choices.mode, "") + ", waits charged to loads" * choices.charged
    note, remarks = _note(subject, now), source_remarks(code, sources)
    if subject.printed:
        return Page(title, [*_printed(subject, now, sources, width), *remarks], note)
    head = _head(subject, code, width, height)
    if choices.mode == "findings":
        blocks = [head[0], Gap(keep=1), *_changes(subject, code), Gap(keep=1)]
        blocks += overview.overview_blocks(subject, now, sources)
        return Page(title, blocks, note, remarks if height > 3 else [], (choices.jumps, 0))
    if now.by_lines and not code.has_lines:
        return Page(title, [Prose(NO_LINES)], note)
    if now.by_lines:
        table, row = line_table(now, sources), 0
    else:
        table = instruction_table(now, sources)
        row = now.hottest()[0] if choices.row is None else min(choices.row, table.frame.height - 1)
    head = [*(head if height >= LEAST_WITH_HEAD else []), *(remarks if height > 3 else [])]
    return Page(title, [table], note, head, ((choices.kernel, choices.which, choices.jumps), row))


def _note(subject: Subject, now: Shown) -> str:
    code = now.code
    name = "kernel unknown" if code.kernel is None else subject.profile.kernels[code.kernel].label
    parts = [name, code.arch, code.dispatch is not None and f"dispatch {code.dispatch}"]
    parts += [f"{now.choices.which % now.among + 1} of {now.among}"] * (now.among > 1)
    return " · ".join(part for part in parts if part)


def _head(subject: Subject, code: Code, width: int, height: int) -> list[Block]:
    if code.kind == "samples":
        return sample_blocks(subject, code, roomy=height >= 20)
    size = Picture(joined([overview.sample_size(code), *overview.class_shares(code)], width)[:1])
    return [size, *([overview.verdict(subject.profile, code)] if code.kind == "trace" else [])]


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
    said = [notice.message for notice in profile.table("listing").notices]
    if profile.has_table("samples"):
        found = samples(profile)
        said += [
            f"None of the run's {found.counts['samples'].sum():,} samples fell in this kernel.",
            *(notice.message for notice in found.notices),
        ]
    if said and profile.only_code:
        return [Prose(" ".join(said))]
    folder = rocprofv3.new_folder("att-out", profile)
    said.append(
        "A thread trace shows this kernel's time by instruction. Record one, built with -g for source lines:"
    )
    return [
        Prose(" ".join(said)),
        Command(rocprofv3.thread_trace_command(profile, subject.kernel, folder)),
        Prose(rocprofv3.OWN_LAUNCHER if profile.ranks else ""),
        Prose("Then open the profile again:"),
        Command(rocprofv3.open_command(folder, profile)),
        Prose("It takes ROCm 7. PC samples (--pc-sampling-method) are shown here too.", FAINT),
    ]
