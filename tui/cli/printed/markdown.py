"""The report as a Markdown document."""

import re
from collections.abc import Iterable, Iterator, Sequence

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue import Table
from wavescope.metrics.names import printable
from wavescope.metrics.profile import Kernel
from wavescope.metrics.report import Report
from wavescope.metrics.triage.judge import Triage, triage
from wavescope.metrics.triage.verdict import Finding
from wavescope.tui.render import numbers, tabular, verdicts
from wavescope.tui.render.report import listed_kernels
from wavescope.tui.render.system import title_parts
from wavescope.tui.render.tabular import markdown_text as escaped

PICTURE_WIDTH = 100
LISTED_KERNELS = 20


def document(report: Report, limit: int | None, kernels_only: bool, pictures: Sequence[Text] = ()) -> str:
    kernels = listed_kernels(report)
    shown = kernels[: limit or (None if kernels_only or report.selection.kernels else LISTED_KERNELS)]
    judged = triage(report.evaluator, report.selection)
    name, *facts = title_parts(report.profile)
    parts = [f"# {escaped(name)}", escaped(" · ".join(filter(None, [*facts, report.selection.describe()])))]
    parts += ["## Kernels", _kernel_table(shown, judged)]
    if rest := len(kernels) - len(shown):
        parts.append(f"… and {rest:,} more, left out here and below. `--max-stat-num N` lists more.")
    if not kernels_only:
        parts += [*_unknown_bounds(shown, judged), "## Findings", *_findings(judged.ranked(shown))]
    if pictures:
        parts += ["## Views", _fenced(pictures)]
    if report.tables:
        parts += _metrics(report)
    if notices := report.notices():
        parts += ["## Warnings", _bullets(f"**{code}**: {escaped(message)}" for code, message in notices)]
    return "\n\n".join(part.strip("\n") for part in parts if part) + "\n"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A title starting `>` is set right."""
    frame = pl.DataFrame(rows, {title.lstrip(">"): pl.String for title in titles}, orient="row")
    return tabular.markdown(frame, right=[title[1:] for title in titles if title.startswith(">")])


def _kernel_table(kernels: Sequence[Kernel], judged: Triage) -> str:
    rows = [
        [
            *(str(kernel.rank), kernel.label, numbers.percent(kernel.pct), numbers.duration(kernel.total_ns)),
            *(f"{kernel.dispatches:,}", numbers.duration(kernel.mean_ns)),
            verdicts.bound_text(judged[kernel.rank].bound),
        ]
        for kernel in kernels
    ]
    return _table([">#", "kernel", ">share", ">total", ">calls", ">mean", "bound"], rows)


def _unknown_bounds(kernels: Sequence[Kernel], judged: Triage) -> Iterator[str]:
    reasons: dict[str, list[str]] = {}
    for kernel in kernels:
        if (bound := judged[kernel.rank].bound).pct is None and bound.reason:
            reasons.setdefault(bound.reason, []).append(str(kernel.rank))
    for reason, ranks in reasons.items():
        yield escaped(f"The bound of kernel{'s' * (len(ranks) > 1)} {', '.join(ranks)} is unknown: {reason}.")


def _findings(ranked: Sequence[tuple[Kernel, Finding]]) -> Iterator[str]:
    if not ranked:
        yield "None. A rule whose counters were not collected stays silent, so this is not proof of health."
        return
    yield "By the time that each could save. The gains are ceilings, which do not add up."
    for kernel, finding in ranked:
        yield f"### {escaped(finding.title)}"
        facts = [f"Kernel {kernel.rank}, {kernel.label}", "warning" if finding.severity == "warn" else "note"]
        if finding.max_speedup:
            facts.append(f"gain {verdicts.gain(finding)}")
        if saving := finding.saving(kernel.total_ns):
            facts.append(f"saves at most {numbers.duration(saving)}")
        yield escaped(" · ".join(facts))
        yield _bullets(escaped(f"{e.metric.name}: {verdicts.evidence_value(e)}") for e in finding.evidence)
        yield escaped(finding.advice)


def _fenced(lines: Sequence[Text]) -> str:
    body = "\n".join(printable(line.plain).rstrip() for line in lines)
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
        yield f"### {escaped(f'{table.id} ' * table.id[0].isdigit() + table.title)}"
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
