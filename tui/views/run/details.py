"""All of a trace's tables: its GPUs, gaps, operators and rates."""

from collections.abc import Sequence

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.gpu_run import GpuRun
from wavescope.metrics.analysis.run.graphs import graph_advice
from wavescope.metrics.analysis.run.groups import group_table
from wavescope.metrics.export import tables
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render import run as render
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Block, Gap, Prose
from wavescope.tui.render.table import Col, Row, Table
from wavescope.tui.views import python
from wavescope.tui.views.subject import Subject
from wavescope.tui.views.timeline import moment_of

DATA_SHEET = "Peaks are the data sheet's. Savings are against what a tuned kernel reaches."
NO_PEAKS = "Peaks need the GPU: see --device."


def detail_blocks(subject: Subject, runs: Sequence[GpuRun], most: int) -> list[Block]:
    """`most` is the number of rows in each long table."""
    blocks: list[Block] = [
        *([gpu_table(subject, runs)] if runs[1:] else []),
        Gap(),
        *_gaps(subject, runs, most),
    ]
    share = 100 * pl.col("gpu_ns") / (sum(run.work_ns for run in runs) or 1)
    for grouping in ("operators", "ranges"):
        groups = group_table(subject.profile, subject.scope.of_kernels(), grouping)
        if groups.height:
            columns, groups = render.group_columns(grouping), groups.with_columns(share_pct=share)
            blocks += [Gap(), Table(groups, columns, lambda row: "groups", grouping, most=most)]
    blocks.append(Prose(graph_advice(subject.profile), FAINT))
    return [*blocks, Gap(), *_rates(subject, runs[0], most)]


def _frame(subject: Subject, name: str, run: GpuRun | None = None) -> pl.DataFrame:
    frame = tables.frame(name, subject.evaluator, subject.scope.of_kernels())
    return frame.filter(pl.col("gpu").eq_missing(run.gpu), rank=run.rank or 0) if run else frame


def gpu_table(subject: Subject, runs: Sequence[GpuRun]) -> Table:
    shares = {f"_{part}_pct": 100 * pl.col(f"{part}_ns") / pl.col("span_ns") for part in render.PARTS}
    frame = _frame(subject, "run").with_row_index("_run").with_columns(**shares)
    columns = [
        Col("_run", kind="text", show=lambda at: runs[at].label),
        Col("span_ns", "span"),
        Col("busy_ns", draw=lambda row: render.parts_bar(render.shares([runs[row["_run"]]]), 20), keep=1),
        *map(
            Col, shares, ("compute", "comm", "copies", "idle", *["unrecorded"] * any(frame["unrecorded_ns"]))
        ),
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
        if python.has_data(subject):
            return python.function_of(run, gap.start)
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
    for name in tables.RATE_TABLES:
        if (frame := _frame(subject, name, run)).is_empty():
            continue
        has_peaks |= frame["peak"].count() > 0
        blocks += [Gap(), replace(render.rate_table(name, frame), most=most)]
        doubted = frame.head(most).drop_nulls("doubt").unique("doubt", keep="first", maintain_order=True)
        blocks += [
            Prose(f"{shape}: {doubt}", FAINT) for shape, doubt in doubted.select("shape", "doubt").rows()
        ]
    note = DATA_SHEET if has_peaks else NO_PEAKS
    return [*blocks, Prose(note, FAINT)] if blocks else []


def _scope_of(run: GpuRun, scope: Selection) -> Selection:
    return replace(
        scope, ranks=() if run.rank is None else (run.rank,), gpus=() if run.gpu is None else (run.gpu,)
    )
