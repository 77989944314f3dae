"""The printed report."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.export.report import Report
from wavescope.tui.render import numbers
from wavescope.tui.render.kernels import kernel_columns, kernel_table
from wavescope.tui.render.layout import FAINT, STRONG, fit, joined, wrap
from wavescope.tui.render.system import notice_lines, title_parts
from wavescope.tui.render.tables import footnotes, metric_table
from wavescope.tui.render.verdicts import cause_column
from wavescope.tui.views import VIEWS, findings
from wavescope.tui.views.pages import draw_view, first_kernels
from wavescope.tui.views.subject import Choices, Subject
from wavescope.tui.views.summary import summary_lines

PICTURE_HEIGHT = 20
LISTED_KERNELS = 6


class Extent(NamedTuple):
    """How much of each part a report shows."""

    kernels: int
    advised: int
    ranked: int


# From the fullest to the tersest. The first that fits the screen is printed.
EXTENTS = [
    Extent(*sizes)
    for sizes in ((12, 9, 8), (8, 3, 5), (6, 2, 4), (5, 1, 3), (4, 1, 3), (4, 1, 2), (3, 1, 2), (3, 0, 2))
]


def section(title: str, width: int) -> list[Text]:
    name = fit(title, width - 4)
    name.rstrip()
    return [
        Text.assemble(("── ", FAINT), (name.plain, STRONG), (" " + "─" * (width - 4 - name.cell_len), FAINT))
    ]


def kernel_lines(report: Report, width: int, limit: int | None, between: Sequence[Text] = ()) -> list[Text]:
    """The title and the kernel table."""
    kernels = report.profile.selected_kernels(report.selection)
    shown = kernels[:limit]
    columns = kernel_columns(kernels, [cause_column(triage(report.evaluator, report.selection))])
    lines = joined([*title_parts(report.profile), report.selection.describe()], width, STRONG)
    lines += [*between, *kernel_table(shown, columns, width).lines()]
    if rest := kernels[len(shown) :]:
        share = f", with {numbers.percent(sum(k.pct or 0 for k in rest))} of the time" if shown[0].pct else ""
        lines += wrap(f"… and {len(rest):,} more{share} (--list-stats shows all)", width, FAINT)
    return lines


def table_lines(report: Report, width: int) -> list[Text]:
    selected = report.profile.kernels_in(report.selection)
    count = numbers.counted(sum(kernel.dispatches for kernel in selected), "dispatch")
    over = selected[0].label if len(selected) == 1 else f"{len(selected)} kernels together (-k picks one)"
    per = report.evaluator.normalization.replace("_", " ")
    lines = [Text(), *wrap(f"Metrics over {count} of {over}; counts are {per}.", width)]
    for table in report.tables:
        number = f"{table.id} " if table.id[0].isdigit() else ""
        lines += [
            Text(),
            *section(f"{number}{table.title}", width),
            *metric_table(table.rows, report.results, width),
        ]
        lines += footnotes([report.results[row.metric.key] for row in table.rows], width, reasons=True)
    return lines


def report_subjects(report: Report, choices: tuple[Choices, ...], view: str = "") -> list[Subject]:
    """The kernels named with -k, or else the hottest."""
    metric = next((row.metric for table in report.tables for row in table.rows), None)
    numbers = [kernel.number for kernel in report.profile.selected_kernels(report.selection)]
    shown = numbers if report.selection.kernels else first_kernels(report.profile, view, numbers)[:1]
    scope = report.selection if view and VIEWS[view].lists_kernels else report.selection.of_kernels()
    # Markdown and -o files hold no source text at all, so only stdout matters here.
    on_terminal = sys.stdout.isatty()
    return [
        Subject(report.evaluator, scope, number, metric, choices, printed=True, on_terminal=on_terminal)
        for number in shown
    ]


def picture_lines(names: Sequence[str], subjects: Sequence[Subject], width: int) -> list[Text]:
    lines: list[Text] = []
    for subject in subjects:
        for name in (name for name in names if subject is subjects[0] or VIEWS[name].subject != "run"):
            page = draw_view(name, subject, width, PICTURE_HEIGHT)
            lines += [*section(": ".join(filter(None, [page.title, page.note])), width), *page.lines()]
    return lines


def run_lines(report: Report, width: int) -> list[Text]:
    """A trace's breakdown, and what dominates."""
    if not report.profile.is_trace:
        return []
    from wavescope.metrics.analysis.run.summary import run_summary
    from wavescope.tui.render import run

    if not (runs := run_summary(report.profile, report.selection)):
        return []
    sentence = run.what_dominates(runs, bool(report.selection.within))
    return [run.breakdown_line(runs, width), *wrap(sentence, width, STRONG)]


def trace_lines(report: Report, subject: Subject, size: tuple[int, int], limit: int | None) -> list[Text]:
    """For a trace without counters: the run and its findings come first, and no kernel has a cause yet."""
    from wavescope.metrics.analysis.run.summary import run_findings, run_summary
    from wavescope.tui.render import verdicts
    from wavescope.tui.views import run

    width, height = size
    runs = run_summary(report.profile, report.selection)
    found = [verdicts.finding_lines(run.placed(each, runs), width) for each in run_findings(runs)]
    more = wrap("More: --view run (gaps, operators, GEMM rates), groups or timeline.", width, FAINT)
    for extent in EXTENTS:
        shown = [
            row for number, own in enumerate(found) for row in own[: None if number <= extent.advised else 1]
        ]
        lines = kernel_lines(
            report, width, limit or extent.kernels, [*run_lines(report, width), *shown, Text()]
        )
        lines += [*run.plan_lines(subject, width), *more, *notice_lines(report.notices(), width)]
        if len(lines) < height:
            break
    return lines


def answer_lines(
    report: Report, subjects: Sequence[Subject], size: tuple[int, int], limit: int | None
) -> list[Text]:
    """The kernels, the verdict on the hottest and what to fix first, on one screen if they can be."""
    width, height = size
    worthwhile = [
        finding
        for finding in (findings.ranked_findings(subjects[0]) if not report.selection.kernels else [])
        if finding.severity == "warn"
    ]
    # The hottest kernel's own findings need no second mention.
    if all(finding.subject.number == subjects[0].kernel for finding in worthwhile):
        worthwhile = []
    for extent in EXTENTS[: 1 if subjects[1:] else None]:
        lines = kernel_lines(report, width, limit or extent.kernels, run_lines(report, width))
        for subject in subjects[: limit or extent.kernels]:
            lines += section(f"{subject.kernel} {subject.timed_kernel().label}", width)
            lines += summary_lines(subject, width, extent.advised)
        if worthwhile:
            lines += section(f"{findings.TITLE} ({findings.NOTE})", width)
            lines += findings.finding_table(worthwhile[: extent.ranked], width).lines()
        lines += notice_lines(report.notices(), width)
        if len(lines) < height:
            break
    return lines
