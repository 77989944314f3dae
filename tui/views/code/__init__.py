"""A kernel's instructions and source lines: from a thread trace, PC samples or compiled code."""

from msgspec.structs import replace
from rich.text import Text

from wavescope.metrics.analysis.code.codes import Code
from wavescope.metrics.analysis.code.samples import samples
from wavescope.metrics.analysis.code.sources import Sources
from wavescope.metrics.export.code import instruction_frame, selected_traces
from wavescope.metrics.plan import rocprofv3
from wavescope.tui.render import numbers
from wavescope.tui.render.commands import command_lines
from wavescope.tui.render.layout import (
    FAINT,
    STRONG,
    Cell,
    Drawn,
    OnDemand,
    PageBuilder,
    clip,
    grid,
    joined,
    wrap,
)
from wavescope.tui.views.code import overview
from wavescope.tui.views.code.choices import Shown, SourceFolder, adjust, shown
from wavescope.tui.views.code.samples import sample_lines
from wavescope.tui.views.code.table import instruction_table, line_table, source_remarks
from wavescope.tui.views.subject import Export, Subject

__all__ = ["adjust", "export", "page"]

TITLES = {"trace": "Thread trace", "samples": "PC samples", "listing": "Compiled code"}
MODES = {"innermost": " by source line", "outermost": " by outermost line"}
NO_LINES = "No source lines were recorded. Build with -g to get them."
PRINTED_ROWS = 8


def page(subject: Subject, width: int, height: int) -> Drawn:
    if (now := shown(subject)) is None:
        return Drawn("Instructions", clip(_how_to_record(subject, width), width))
    code, choices = now.code, now.choices
    sources = Sources(subject.profile, code, subject.chosen(SourceFolder).path, subject.on_terminal)
    remarks = source_remarks(code, sources, width)
    if subject.printed:
        body = Drawn(rows=[*_printed(subject, now, sources, width), *remarks])
    elif choices.mode == "findings":
        builder = PageBuilder(spaced=height >= 20).add(_head(subject, code, width, height)[:1])
        builder.gap().add(_change_lines(subject, code, width))
        overview.add_overview(builder.gap(), subject, now, sources, width)
        body = replace(builder.build(""), head=remarks[: max(height - 1, 0)], jump=(choices.jumps, 0))
    elif now.by_lines and not code.has_lines:
        body = Drawn(rows=wrap(NO_LINES, width))
    else:
        body = (line_table if now.by_lines else instruction_table)(now, sources, width)
        row = (
            0
            if now.by_lines
            else now.hottest()[0]
            if choices.row is None
            else min(choices.row, len(body.rows) - 1)
        )
        head = [*_head(subject, code, width, height), *remarks, *body.head]
        # Fixed lines must leave room for some rows.
        head = head if len(head) < height - 2 else [*remarks, *body.head][: max(height - 1, 0)]
        body = replace(body, head=head, jump=((choices.kernel, choices.which, choices.jumps), row))
    title = TITLES[code.kind] + MODES.get(choices.mode, "") + ", waits charged to loads" * choices.charged
    rows = OnDemand(len(body.rows), lambda index: clip([body.rows[index]], width)[0])
    return replace(body, title=title, rows=rows, head=clip(body.head, width), note=_note(subject, now))


def _note(subject: Subject, now: Shown) -> str:
    code = now.code
    name = "kernel unknown" if code.kernel is None else subject.profile.kernels[code.kernel].label
    parts = [name, code.arch, code.dispatch is not None and f"dispatch {code.dispatch}"]
    parts += [f"{now.choices.which % now.among + 1} of {now.among}"] * (now.among > 1)
    return " · ".join(part for part in parts if part)


def _head(subject: Subject, code: Code, width: int, height: int) -> list[Text]:
    if code.kind == "samples":
        return sample_lines(subject, code, width, roomy=height >= 20)
    size = joined([overview.sample_size(code), *overview.class_shares(code)], width)[:1]
    return [
        *size,
        *([overview.verdict_line(subject.profile, code, min(width, 80))] if code.kind == "trace" else []),
    ]


def _change_lines(subject: Subject, code: Code, width: int) -> list[Text]:
    if not subject.comparison:
        return []
    from wavescope.metrics.compare.code import trace_changes
    from wavescope.tui.render.code import trace_change_lines

    changes = (each for each in trace_changes(subject.comparison) if each.new is code)
    return [row for change in changes for row in trace_change_lines(change, width)]


def _printed(subject: Subject, now: Shown, sources: Sources, width: int) -> list[Text]:
    code, builder = now.code, PageBuilder()
    if code.kind == "samples":
        builder.add(sample_lines(subject, code, width, roomy=True))
    else:
        remark = ", which are a sample of the launch" * (code.kind == "trace")
        builder.add(wrap(overview.sample_size(code) + remark, width, STRONG))
        overview.add_overview(builder, subject, now, sources, width)
    hottest = now.hottest() if code.cost else None
    builder.gap().add(instruction_table(now, sources, width, hottest and hottest[:PRINTED_ROWS]).lines())
    if rest := (hottest or [])[PRINTED_ROWS:]:
        share = numbers.percent(code.share(int(code.rows["cost"].gather(rest).sum())))
        builder.add(wrap(f"… and {len(rest):,} more, with {share}", width, FAINT))
    by_line = (
        line_table(now, sources, width, PRINTED_ROWS).lines()
        if code.has_lines
        else wrap(NO_LINES, width, FAINT)
    )
    builder.gap().add(by_line)
    return list(builder.gap().add(_other_traces(subject, width)).build("").rows)


def _other_traces(subject: Subject, width: int) -> list[Text]:
    traces = selected_traces(subject.profile, subject.scope)
    cells: list[list[Cell]] = [
        [
            str(code.kernel),
            str(code.dispatch or ""),
            code.label[:30],
            overview.verdict_line(subject.profile, code, 0),
        ]
        for code in traces
        if traces[1:] and code.kernel is not None
    ]
    return grid([">-k", ">dispatch", "every trace", "finding"], cells, width, 3) if cells else []


def _how_to_record(subject: Subject, width: int) -> list[Text]:
    profile = subject.profile
    said = list(profile.table("listing").remarks)
    if profile.has_table("samples"):
        found = samples(profile)
        said += [
            f"None of the run's {found.counts['samples'].sum():,} samples fell in this kernel.",
            *found.problems,
        ]
    if said and profile.only_code:
        return wrap(" ".join(said), width)
    folder = rocprofv3.new_folder("att-out", profile)
    said.append(
        "A thread trace shows this kernel's time by instruction. Record one, built with -g for source lines:"
    )
    return [
        *wrap(" ".join(said), width),
        *command_lines(rocprofv3.thread_trace_command(profile, subject.kernel, folder), width),
        *(wrap(rocprofv3.OWN_LAUNCHER, width) if profile.ranks else ()),
        *wrap("Then open the profile again:", width),
        *command_lines(rocprofv3.open_command(folder, profile), width),
        *wrap("It takes ROCm 7. PC samples (--pc-sampling-method) are shown here too.", width, FAINT),
    ]


def export(subject: Subject, table: str) -> Export:
    return Export([instruction_frame(subject.profile, subject.selection)])
