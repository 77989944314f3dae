"""The printed report."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.text import Text

from wavescope.metrics.profile import Kernel
from wavescope.metrics.report import Report
from wavescope.metrics.triage.judge import triage
from wavescope.tui.render import numbers
from wavescope.tui.render.kernels import kernel_columns, kernel_table
from wavescope.tui.render.layout import FAINT, STRONG, fit, joined, wrap
from wavescope.tui.render.pictures import Subject, findings, picture
from wavescope.tui.render.summary import summary_lines
from wavescope.tui.render.system import notice_lines, title_parts
from wavescope.tui.render.tables import footnotes, metric_table
from wavescope.tui.render.verdicts import bound_column

PICTURE_HEIGHT = 20
LISTED_KERNELS = 6
# A finding that could save less of the run than this is not worth a line of the first screen.
LEAST_SAVING_PCT = 0.5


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


def listed_kernels(report: Report) -> list[Kernel]:
    """The selected kernels, with their shares of the time of all."""
    chosen = report.selection.kernels
    kernels = report.profile.kernels_in(report.selection.of_kernels())
    return [kernel for kernel in kernels if not chosen or kernel.rank in chosen]


def kernel_lines(report: Report, width: int, limit: int | None) -> list[Text]:
    """The title and the kernel table."""
    kernels = listed_kernels(report)
    shown = kernels[:limit]
    columns = kernel_columns(kernels, [bound_column(triage(report.evaluator, report.selection))])
    lines = joined([*title_parts(report.profile), report.selection.describe()], width, STRONG)
    lines += kernel_table(shown, columns, width).lines()
    if rest := kernels[len(shown) :]:
        share = f", with {numbers.percent(sum(k.pct or 0 for k in rest))} of the time" * bool(shown[0].pct)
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


def subjects(report: Report, choices: dict[str, Any]) -> list[Subject]:
    """The kernels named with -k, or else the hottest."""
    metric = next((row.metric for table in report.tables for row in table.rows), None)
    kernels = listed_kernels(report)[: None if report.selection.kernels else 1]
    return [
        Subject(report.evaluator, report.selection.of_kernels(), k.rank, metric, choices) for k in kernels
    ]


def picture_lines(names: Sequence[str], described: Sequence[Subject], width: int) -> list[Text]:
    lines: list[Text] = []
    for subject in described:
        for name in names:
            page = picture(name, subject, width, PICTURE_HEIGHT)
            lines += [*section(": ".join(filter(None, [page.title, page.note])), width), *page.lines()]
    return lines


def answer_lines(
    report: Report, described: Sequence[Subject], size: tuple[int, int], limit: int | None
) -> list[Text]:
    """The kernels, the verdict on the hottest and what to fix first, on one screen if they can be."""
    width, height = size
    worthwhile = [
        (kernel, finding)
        for kernel, finding in (findings.ranked(described[0]) if not report.selection.kernels else [])
        if (finding.saving(kernel.pct) or 0) >= LEAST_SAVING_PCT
    ]
    # The hottest kernel's own findings need no second mention.
    worthwhile *= any(kernel.rank != described[0].kernel for kernel, _ in worthwhile)
    for extent in EXTENTS[: 1 if described[1:] else None]:
        lines = kernel_lines(report, width, limit or extent.kernels)
        for subject in described[: limit or extent.kernels]:
            lines += section(f"{subject.kernel} {subject.timed_kernel().label}", width)
            lines += summary_lines(subject, width, extent.advised)
        if worthwhile:
            lines += section(f"{findings.TITLE} ({findings.NOTE})", width)
            lines += findings.table(worthwhile[: extent.ranked], width).lines()
        lines += notice_lines(report.notices(), width)
        if len(lines) < height:
            break
    return lines
