"""One ranking of what to look at first in a trace: findings, idle time and slow shapes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.ranking import findings, once_per_rule
from wavescope.metrics.analysis.run.collectives import has_collectives
from wavescope.metrics.analysis.run.coverage import coverage_notices
from wavescope.metrics.analysis.run.gpu_run import GpuRun
from wavescope.metrics.analysis.run.ranks import RANK_RULES
from wavescope.metrics.analysis.run.rates import rates_and_kernels
from wavescope.metrics.model.profile import Kernel
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Block, Facts, Heading, Prose
from wavescope.tui.render.run import place_of
from wavescope.tui.render.table import WANTED, Col, Row, Table
from wavescope.tui.views import python
from wavescope.tui.views.run.details import DATA_SHEET, NO_PEAKS
from wavescope.tui.views.subject import Link, Subject
from wavescope.tui.views.timeline import moment_of

# What takes less of the run than this is not worth a row.
LEAST_PCT = 1
MOST_SHAPES, MOST_KERNELS = 8, 5
_FIGURES_WIDTH = 20

# The causes of gaps in which the host runs Python.
IN_PYTHON = {"host", "data_loading", "after_sync"}
NEEDS_COUNTERS = "A trace cannot say why. Record has the command."


class Lead(NamedTuple):
    name: str
    time_ns: float | None
    stake_ns: float | None
    why: str
    explanation: Sequence[Block]
    opens: Link


def lead_table(subject: Subject, runs: Sequence[GpuRun], width: int) -> Table:
    kernels = subject.profile.kernels_in(subject.scope.of_kernels())
    hot = [kernel for kernel in kernels if (kernel.pct or 0) >= LEAST_PCT] or kernels[:1]
    found = [
        finding
        for finding in once_per_rule(findings(subject.evaluator, subject.scope.of_kernels(), hot))
        if finding.level == "run" or (finding.severity == "warn" and (finding.stake_pct or 100) >= LEAST_PCT)
    ]
    shapes = _largest_first(list(_shapes(subject, runs)))[:MOST_SHAPES]
    leads = [
        *(_finding(subject, runs, each) for each in found),
        *_idle(subject, runs, found),
        *_unrecorded(subject, runs),
        *shapes,
    ]
    named = {lead.opens.kernel for lead in leads}
    leads += [_kernel(subject, kernel) for kernel in hot[:MOST_KERNELS] if kernel.number not in named]
    leads = _largest_first(leads)
    schema = {"name": pl.String, "time_ns": pl.Float64, "stake_ns": pl.Float64, "why": pl.String}
    frame = pl.DataFrame([lead[:4] for lead in leads], schema, orient="row").with_row_index("_at")
    # One long reason must not cut every name. The row's explanation has it in full.
    room = max(width // 3, width - _FIGURES_WIDTH - max((len(lead.name) for lead in leads), default=0))
    columns = [
        Col("name", "look at first", kind="name"),
        Col("time_ns", "time"),
        Col("stake_ns", "at stake"),
        Col(
            "why",
            "why",
            lambda why: why if len(why) <= room else f"{why[: room - 1]}…",
            kind="text",
            keep=WANTED,
        ),
    ]
    return Table(frame, columns, lambda row: leads[row["_at"]].opens._replace(row=leads[row["_at"]]), "leads")


def explanation(target: object) -> Sequence[Block]:
    return target.row.explanation if isinstance(target, Link) and isinstance(target.row, Lead) else []


def _largest_first(leads: list[Lead]) -> list[Lead]:
    return sorted(leads, key=lambda lead: (-(lead.stake_ns or 0), -(lead.time_ns or 0)))


def _finding(subject: Subject, runs: Sequence[GpuRun], finding: Finding) -> Lead:
    about = finding.subject
    said: list[Block] = [
        verdicts.evidence_facts(finding.evidence),
        Prose(verdicts.advice(finding), mark="  "),
    ]
    if not isinstance(about, GpuRun):
        blocks: list[Block] = [Heading(f"{finding.title}: {about.label}"), *said]
        opens = Link(kernel=finding.kernel, label="kernel")
        return Lead(about.label, about.total_ns, finding.stake_ns, finding.title, blocks, opens)
    place = f" on {place_of(finding, runs)}" if runs[1:] else ""
    why = f"{numbers.percent(finding.stake_pct)} of the run{place}" if finding.stake_pct else place.strip()
    opens = _longest_gap(subject, runs, about, _causes_in([finding]))
    if finding.rule in RANK_RULES and has_collectives(subject.profile):
        opens = Link(view="collectives", label="ranks")
    blocks = [Heading(finding.title + place), *said]
    return Lead(finding.title, finding.stake_ns, finding.stake_ns, why, blocks, opens)


def _causes_in(found: Sequence[Finding]) -> set[str]:
    """The causes of idle time that these findings speak of."""
    keys = {each.metric.key for finding in found for each in finding.evidence}
    return {cause for cause in trace_spec().gaps if {f"run.{cause}_gaps", "run.idle"} & keys}


def _idle(subject: Subject, runs: Sequence[GpuRun], found: Sequence[Finding]) -> Iterator[Lead]:
    """Of the GPU that is idle longest, by each cause that no finding covers."""
    run, covered = max(runs, key=lambda run: run.parts["idle"]), _causes_in(found)
    for cause, (count, ns) in run.causes.items():
        if cause in covered or 100 * ns < LEAST_PCT * run.total_ns:
            continue
        why, place = trace_spec().gaps[cause], f" of {run.label}" if runs[1:] else ""
        blocks: list[Block] = [Heading(f"{numbers.percent(100 * ns / run.total_ns)}{place} idle: {why}")]
        for gap in [gap for gap in run.longest if gap.cause == cause][:3]:
            when = f"{numbers.duration(gap.length_ns)} at {numbers.duration(gap.at_ns)}"
            blocks.append(Facts([when, f"the host was in {gap.host}" if gap.host else f"before {gap.next}"]))
        blocks.append(Prose(f"A gap lasts {numbers.duration(ns / count)} on average.", FAINT))
        opens = _longest_gap(subject, runs, run, {cause})
        yield Lead(f"idle, {numbers.counted(count, 'gap')}", ns, ns, why, blocks, opens)


def _unrecorded(subject: Subject, runs: Sequence[GpuRun]) -> Iterator[Lead]:
    run = max(runs, key=lambda run: run.parts["unrecorded"])
    if 100 * (ns := run.parts["unrecorded"]) >= LEAST_PCT * run.total_ns:
        share = numbers.percent(100 * ns / run.total_ns) + (f" of {run.label}" if runs[1:] else "")
        said = (Prose(notice.message) for notice in coverage_notices(subject.profile))
        blocks: list[Block] = [Heading(f"{share} unrecorded"), *said]
        opens = Link(view="timeline", label="timeline")
        yield Lead("unrecorded", ns, None, "the trace does not show it", blocks, opens)


def _longest_gap(subject: Subject, runs: Sequence[GpuRun], run: GpuRun, causes: set[str]) -> Link:
    """The timeline shows the first rank, so it can show only that rank's gaps."""
    if python.has_data(subject) and (own := [g for g in run.longest if g.cause in causes & IN_PYTHON]):
        return python.function_of(run, own[0].start)
    gap = next((gap for gap in run.longest if gap.cause in causes and run.rank == runs[0].rank), None)
    return (
        moment_of(subject, run.gpu, gap.start, gap.length_ns)
        if gap
        else Link(view="timeline", label="timeline")
    )


def _shapes(subject: Subject, runs: Sequence[GpuRun]) -> Iterator[Lead]:
    """GPUs work side by side, so a shape is listed once, for the GPU on which most is at stake."""
    by_place = {(run.rank or 0, run.gpu): run for run in runs}
    for kind in trace_spec().rates:
        frame = rates_and_kernels(subject.profile, subject.scope.of_kernels(), kind).filter(
            pl.col("gpu_ns") >= LEAST_PCT * min(run.total_ns for run in runs) / 100
        )
        shape = ["operator", "dtype", "shape"]
        worst = frame.sort("saving_ns", "gpu_ns", descending=True, nulls_last=True, maintain_order=True)
        for row in worst.unique(shape, keep="first", maintain_order=True).iter_rows(named=True):
            run = by_place.get((row["rank"], row["gpu"]))
            yield _shape(subject, kind, row, f"on {run.label}" if run and runs[1:] else "")


def _shape(subject: Subject, kind: str, row: Row, place: str) -> Lead:
    operator = row["operator"].rpartition("::")[2].removeprefix("native_").lstrip("_")
    name = f"{re.sub('.*(?=attention)', '', operator)} {row['shape']}"
    value, unit = (row["tflops"], "TFLOP/s") if row["flops"] else (row["gb_s"], "GB/s")
    rate = why = f"{numbers.digits(value)} {unit}"
    if row["pct_of_peak"]:
        peak = row["peak"].partition(",")[0].replace("hbm", "HBM")
        why = f"{numbers.percent(row['pct_of_peak'])} of {peak} peak" + (", in doubt" if row["doubt"] else "")
    kernel = "" if row["kernel"] is None else f" {subject.profile.kernels[row['kernel']].label},"
    title = trace_spec().rates[kind].title
    blocks: list[Block] = [
        Heading(name),
        Facts([row["operator"], title, row["dtype"], numbers.counted(row["calls"], "call"), place]),
        Prose(f"Runs{kernel} at {rate}. {row['doubt'] or ''}".rstrip()),
        Prose("" if subject.profile.counters else NEEDS_COUNTERS),
        Prose(DATA_SHEET if row["peak"] else NO_PEAKS, FAINT),
    ]
    opens = Link(view="groups") if row["kernel"] is None else Link(kernel=row["kernel"], label="kernel")
    return Lead(name.partition(",")[0], row["gpu_ns"], row["saving_ns"], why, blocks, opens)


def _kernel(subject: Subject, kernel: Kernel) -> Lead:
    share = f"{numbers.percent(kernel.pct)} of kernel time"
    blocks: list[Block] = [
        Heading(kernel.label),
        Facts([share, numbers.counted(kernel.dispatches, "call")]),
        Prose("" if subject.profile.counters else NEEDS_COUNTERS),
    ]
    return Lead(
        kernel.label, kernel.total_ns, None, share, blocks, Link(kernel=kernel.number, label="kernel")
    )
