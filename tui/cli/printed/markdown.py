"""The report as a Markdown document."""

import re
from collections.abc import Iterable, Iterator, Sequence

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue.metrics import Table
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.ranking import kernel_findings
from wavescope.metrics.analysis.triage.judge import Triage, triage
from wavescope.metrics.export.report import Report
from wavescope.metrics.model.profile import Kernel
from wavescope.tui.render import numbers, tabular, verdicts
from wavescope.tui.render.layout import plain_line
from wavescope.tui.render.system import title_parts
from wavescope.tui.render.tabular import markdown_text as escaped
from wavescope.tui.views.pages import draw_view
from wavescope.tui.views.subject import Subject

PICTURE_WIDTH = 100
LISTED_KERNELS = 20


def document(report: Report, limit: int | None, kernels_only: bool, pictures: Sequence[Text] = ()) -> str:
    kernels = report.profile.selected_kernels(report.selection)
    shown = kernels[: limit or (None if kernels_only or report.selection.kernels else LISTED_KERNELS)]
    by_kernel = triage(report.evaluator, report.selection)
    name, *facts = title_parts(report.profile)
    parts = [f"# {escaped(name)}", escaped(" · ".join(filter(None, [*facts, report.selection.describe()])))]
    if report.profile.is_trace and not kernels_only:
        whole = Subject(report.evaluator, report.selection, printed=True)
        parts += ["## The whole run", code_block(draw_view("run", whole, PICTURE_WIDTH, 0).lines())]
    parts += ["## Kernels", _kernel_table(shown, by_kernel)]
    if rest := len(kernels) - len(shown):
        parts.append(f"… and {rest:,} more, left out here and below. `--max-stat-num N` lists more.")
    if not kernels_only:
        parts += [
            "## Causes",
            *_causes(shown, by_kernel),
            "## Findings",
            *_findings(kernel_findings(report.evaluator, report.selection, shown)),
        ]
    if pictures:
        parts += ["## Views", code_block(pictures)]
    if report.tables:
        parts += _metrics(report)
    if notices := report.notices():
        parts += ["## Warnings", _bullets(f"**{code}**: {escaped(message)}" for code, message, *_ in notices)]
    return "\n\n".join(part.strip("\n") for part in parts if part) + "\n"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A title starting `>` is set right."""
    frame = pl.DataFrame(rows, {title.lstrip(">"): pl.String for title in titles}, orient="row")
    return tabular.markdown(frame, right=[title[1:] for title in titles if title.startswith(">")])


def _kernel_table(kernels: Sequence[Kernel], by_kernel: Triage) -> str:
    rows = [
        [
            *(
                str(kernel.number),
                kernel.label,
                numbers.percent(kernel.pct),
                numbers.duration(kernel.total_ns),
            ),
            *(f"{kernel.dispatches:,}", numbers.duration(kernel.mean_ns)),
            verdicts.cause_text(by_kernel[kernel.number].cause),
            verdicts.bound_text(by_kernel[kernel.number].bound),
        ]
        for kernel in kernels
    ]
    return _table([">#", "kernel", ">share", ">total", ">calls", ">mean", "cause", "bound"], rows)


def _causes(kernels: Sequence[Kernel], by_kernel: Triage) -> Iterator[str]:
    """Kernels that have nothing but the same sentence to show share it."""
    named: dict[str, list[str]] = {}
    for kernel in kernels:
        verdict = by_kernel[kernel.number]
        facts = [
            f"{each.metric.name} {verdicts.evidence_value(each)}" for each in verdict.cause.steady.evidence
        ]
        shares = ", ".join(f"{part} {numbers.percent(pct)}" for part, pct in (verdict.account or {}).items())
        sentence = verdict.cause.sentence + (f" ({'; '.join(facts)})" if facts else "")
        text = " ".join(
            filter(None, [f"{sentence}.", shares and f"Its time: {shares}.", verdict.cause.advice])
        )
        named.setdefault(text, []).append(str(kernel.number))
    yield _bullets(
        escaped(f"{'Kernels' if own[1:] else 'Kernel'} {', '.join(own)}: {text}")
        for text, own in named.items()
    )


def _findings(ranked: Sequence[Finding]) -> Iterator[str]:
    if not ranked:
        yield "None. A rule whose counters were not collected stays silent, so this is not proof of health."
        return
    yield "Warnings first, by the time at stake. The stakes overlap, and the gains are ceilings."
    for finding in ranked:
        yield f"### {escaped(finding.title)}"
        facts = [
            f"Kernel {finding.subject.number}, {finding.subject.label}",
            "warning" if finding.severity == "warn" else "note",
        ]
        if finding.max_speedup:
            facts.append(f"gain {verdicts.gain(finding)}")
        if stake := finding.stake_ns:
            facts.append(f"{numbers.duration(stake)} at stake")
        yield escaped(" · ".join(facts))
        yield _bullets(escaped(f"{e.metric.name}: {verdicts.evidence_value(e)}") for e in finding.evidence)
        yield escaped(finding.advice)


def code_block(lines: Sequence[Text]) -> str:
    body = "\n".join(plain_line(line) for line in lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}text\n{body}\n{fence}"


def _metrics(report: Report) -> Iterator[str]:
    kernels = report.profile.kernels_in(report.selection)
    subject = kernels[0].label if len(kernels) == 1 else f"{len(kernels)} kernels together"
    dispatches = numbers.counted(report.profile.count(report.selection), "dispatch")
    yield "## Metrics"
    yield escaped(
        f"Over {dispatches} of {subject}; counts are {report.evaluator.normalization.replace('_', ' ')}."
    )
    for table in report.tables:
        yield f"### {escaped((f'{table.id} ' if table.id[0].isdigit() else '') + table.title)}"
        yield _metric_table(report, table)


def _metric_table(report: Report, table: Table) -> str:
    rows = [
        [
            *(row.id or "", row.metric.name),
            *(numbers.amount(number, result.unit) for number in (result.value, result.min, result.max)),
            "" if result.pct_of_peak is None else numbers.percent(result.pct_of_peak),
            "; ".join(filter(None, [result.unavailable, *result.notes])),
        ]
        for row in table.rows
        for result in [report.results[row.metric.key]]
    ]
    return _table(["id", "metric", ">value", ">min", ">max", ">of peak", "note"], rows)
