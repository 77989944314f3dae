"""Whether the kernels are the problem at all: a trace's breakdown, findings, gaps, operators and rates."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.causes import CAUSE_SET
from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.ranking import findings, once_per_rule
from wavescope.metrics.analysis.run.groups import group_table
from wavescope.metrics.analysis.run.operations import kernel_roles
from wavescope.metrics.analysis.run.summary import GpuRun, run_summary
from wavescope.metrics.export import tables
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.plan import rocprofv3
from wavescope.tui.render import run as render
from wavescope.tui.render import verdicts
from wavescope.tui.render.layout import FAINT, STRONG
from wavescope.tui.render.page import Block, Command, Gap, Page, Picture, Prose
from wavescope.tui.render.table import Col, Row, Table
from wavescope.tui.views.subject import Subject
from wavescope.tui.views.timeline import moment_of

TITLE = "The whole run"
PLANNED_KERNELS = 3
DATA_SHEET = "Peaks are the data sheet's, which no kernel quite reaches."


def page(subject: Subject, width: int, height: int) -> Page:
    profile, scope = subject.profile, subject.scope.of_kernels()
    if not (runs := run_summary(profile, scope)):
        return Page(TITLE, no_timeline(subject))
    most = 5 if height < 25 or subject.printed else 10
    blocks: list[Block] = [
        Picture([render.breakdown_line(runs, width)] if subject.printed else []),
        Prose(render.what_dominates(runs, bool(subject.scope.within)), STRONG, target="timeline"),
        Prose(render.caveats(runs), FAINT),
        Gap(),
        *_changes(subject),
    ]
    for finding in once_per_rule(findings(subject.evaluator, scope, kernels=())):
        blocks += [Gap(), *verdicts.finding_blocks(placed(finding, runs))]
    blocks += [Gap(), *([_gpus(subject, runs)] if runs[1:] else []), Gap(), *_gaps(subject, runs, most)]
    share = 100 * pl.col("gpu_ns") / (sum(run.work_ns for run in runs) or 1)
    for grouping in ("operators", "ranges"):
        if (groups := group_table(profile, scope, grouping).with_columns(share_pct=share)).height:
            columns = render.group_columns(grouping)
            blocks += [Gap(), Table(groups, columns, lambda row: "groups", grouping, most=most)]
    blocks += [Gap(), *_rates(subject, runs[0], most), Gap(), *plan_blocks(subject)]
    return Page(TITLE, blocks, subject.scope.describe())


def placed(finding: Finding, runs: Sequence[GpuRun]) -> Finding:
    return replace(finding, title=f"{finding.title} ({finding.subject.label})") if runs[1:] else finding


def _changes(subject: Subject) -> list[Block]:
    if not subject.comparison or subject.comparison.base.profile is subject.profile:
        return []
    from wavescope.metrics.compare.runs import run_change
    from wavescope.tui.views.changes import run_blocks

    change = run_change(subject.comparison)
    return run_blocks(change) if change else []


def _frame(subject: Subject, name: str, run: GpuRun | None = None) -> pl.DataFrame:
    frame = tables.frame(name, subject.evaluator, subject.scope.of_kernels())
    return frame.filter(pl.col("gpu").eq_missing(run.gpu), rank=run.rank or 0) if run else frame


def _gpus(subject: Subject, runs: Sequence[GpuRun]) -> Table:
    shares = {f"_{part}_pct": 100 * pl.col(f"{part}_ns") / pl.col("span_ns") for part in render.PARTS}
    frame = _frame(subject, "run").with_row_index("_run").with_columns(**shares)
    columns = [
        Col("_run", kind="text", show=lambda at: runs[at].label),
        Col("span_ns", "span"),
        Col("busy_ns", draw=lambda row: render.parts_bar(render.shares([runs[row["_run"]]]), 20), keep=1),
        *map(Col, shares, ("compute", "comm", "copies", "idle")),
    ]
    return Table(frame, columns, lambda row: _scope_of(runs[row["_run"]], subject.scope.of_kernels()), "run")


def _gaps(subject: Subject, runs: Sequence[GpuRun], most: int) -> list[Block]:
    """Of the GPU that is idle longest."""
    run = max(runs, key=lambda run: run.parts["idle"])
    if not run.longest:
        return []
    causes = pl.DataFrame(
        {"cause": cause, "gaps": count, "idle_ns": ns, "share_pct": 100 * ns / run.total_ns}
        | {"meaning": trace_spec().gaps[cause]}
        for cause, (count, ns) in run.causes.items()
    )
    by_cause = [
        Col("cause", "idle by cause", kind="text"),
        Col("share_pct", "share"),
        Col("idle_ns", "time"),
        Col("gaps", "gaps", "{:,}".format),
        Col("meaning", kind="text", keep=1, style=lambda row: FAINT),
    ]

    def moment(row: Row) -> object:
        """The timeline shows the first rank."""
        gap = run.longest[row["_gap"]]
        return moment_of(subject, run.gpu, gap.start, gap.length_ns) if run.rank == runs[0].rank else None

    gaps = _frame(subject, "gaps", run).with_row_index("_gap")
    return [
        Prose(f"Gaps of {run.label}, which is idle longest:" if runs[1:] else "", FAINT),
        Table(causes, by_cause, name="idle"),
        Gap(),
        Table(gaps, render.GAP_COLUMNS, moment, "gaps", most=most, rest=lambda rest: ""),
    ]


def _rates(subject: Subject, run: GpuRun, most: int) -> list[Block]:
    blocks: list[Block] = []
    has_peaks = False
    for name in render.RATE_TITLES:
        if (frame := _frame(subject, name, run)).is_empty():
            continue
        has_peaks |= frame["peak"].count() > 0
        blocks += [Gap(), replace(render.rate_table(name, frame), most=most)]
    note = DATA_SHEET if has_peaks else "Peaks need the GPU: see --device."
    return [*blocks, Prose(note, FAINT)] if blocks else []


def _scope_of(run: GpuRun, scope: Selection) -> Selection:
    return replace(
        scope, ranks=() if run.rank is None else (run.rank,), gpus=() if run.gpu is None else (run.gpu,)
    )


def no_timeline(subject: Subject) -> list[Block]:
    why = (
        "Collecting counters makes kernels take turns"
        if subject.profile.counters
        else "This profile has no start times"
    )
    said = f"{why}, so it cannot show how the run really went. Record a trace, and add it with --with:"
    flags = ("--kernel-trace", "--hip-runtime-trace", "--memory-copy-trace", "--marker-trace")
    folder = rocprofv3.new_folder("trace-out", subject.profile)
    command = rocprofv3.record_command(subject.profile, *flags, "-d", folder)
    return [Prose(said), Command(command)]


def plan_blocks(subject: Subject) -> list[Block]:
    """For a trace alone: the way to the causes of the kernels that compute longest."""
    profile = subject.profile
    roles = kernel_roles(profile)
    kernels = sorted(
        profile.kernels_in(subject.scope.of_kernels()), key=lambda kernel: -(kernel.total_ns or 0)
    )
    hot = [str(kernel.number) for kernel in kernels if roles[kernel.number] == "compute"][:PLANNED_KERNELS]
    if profile.counters or not hot or not profile.catalogue.stock:
        return []
    source: list[str | Path] = ["--missing-from", profile.path, *rocprofv3.device_flags(profile)]
    plan = ("--set", CAUSE_SET, *source, "-k", *hot, "-o", rocprofv3.usual_plan_file(profile))
    said = Prose("To learn why the hottest kernels are slow, plan their counters:", mark="→ ")
    return [said, Command(rocprofv3.command("wavescope", "plan", *plan))]
