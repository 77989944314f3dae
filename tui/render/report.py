"""The printed report."""

from collections.abc import Sequence

from rich.text import Text

from wavescope.metrics.report import Report
from wavescope.tui.render import numbers
from wavescope.tui.render.kernels import kernel_columns, kernel_table
from wavescope.tui.render.layout import FAINT, STRONG, fit, joined, wrap
from wavescope.tui.render.pictures import Subject, picture
from wavescope.tui.render.summary import summary
from wavescope.tui.render.system import notice_lines, title_parts
from wavescope.tui.render.tables import footnotes, metric_table

PICTURE_HEIGHT = 20


def section(title: str, width: int) -> list[Text]:
    name = fit(title, width - 4)
    name.rstrip()
    return [
        Text.assemble(("── ", FAINT), (name.plain, STRONG), (" " + "─" * (width - 4 - name.cell_len), FAINT))
    ]


def kernel_lines(report: Report, width: int, limit: int) -> list[Text]:
    kernels = report.profile.kernels_in(report.selection.of_kernels())
    chosen = report.selection.kernels
    kernels = [kernel for kernel in kernels if not chosen or kernel.rank in chosen]
    lines = kernel_table(kernels[:limit], kernel_columns(kernels), width).lines()
    if rest := kernels[limit:]:
        share = numbers.percent(sum(kernel.pct or 0 for kernel in rest))
        lines += wrap(
            f"… and {len(rest):,} more, with {share} of the time (--list-stats shows all)", width, FAINT
        )
    return lines


def table_lines(report: Report, width: int) -> list[Text]:
    lines: list[Text] = []
    for table in report.tables:
        number = f"{table.id} " if table.id[0].isdigit() else ""
        lines += [
            Text(),
            *section(f"{number}{table.title}", width),
            *metric_table(table.rows, report.results, width),
        ]
        lines += footnotes([report.results[row.metric.key] for row in table.rows], width, reasons=True)
    return lines


def picture_lines(name: str, subject: Subject, width: int) -> list[Text]:
    page = picture(name, subject, width, PICTURE_HEIGHT)
    return [*section(": ".join(filter(None, [page.title, page.note])), width), *page.lines()]


def report_lines(
    report: Report, width: int, limit: int, with_summary: bool, pictures: Sequence[str] = ()
) -> list[Text]:
    profile, selection = report.profile, report.selection
    lines = joined([*title_parts(profile), selection.describe()], width, STRONG)
    lines += kernel_lines(report, width, limit)
    selected = profile.kernels_in(selection)
    described = selected[: limit if selection.kernels else 1]
    if pictures:
        metric = next((row.metric for table in report.tables for row in table.rows), None)
        for kernel in described:
            subject = Subject(report.evaluator, selection.of_kernels(), kernel.rank, metric)
            lines += [row for name in pictures for row in picture_lines(name, subject, width)]
    elif report.tables:
        count = numbers.counted(sum(kernel.dispatches for kernel in selected), "dispatch")
        over = selected[0].label if len(selected) == 1 else f"{len(selected)} kernels together (-k picks one)"
        per = report.evaluator.normalization.replace("_", " ")
        lines += [Text(), *wrap(f"Metrics over {count} of {over}; counts are {per}.", width)]
        lines += table_lines(report, width)
    elif with_summary:
        for kernel in described:
            lines += section(f"{kernel.rank} {kernel.label}", width)
            lines += summary(report.evaluator, kernel, selection.of_kernels(kernel.rank), width)
    return [*lines, *notice_lines(report.notices(), width)]
