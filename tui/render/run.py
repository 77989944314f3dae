"""The parts of a trace's answer: its breakdown, what dominates, and the columns of its groups."""

from collections.abc import Mapping, Sequence

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.run.gpu_run import GpuRun
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import (
    ACCENT,
    FAINT,
    GOOD,
    STRONG,
    stacked_bar,
)
from wavescope.tui.render.table import Col, Table

PARTS = {
    "compute": ("█", GOOD, "compute"),
    "exposed_communication": ("▓", "yellow", "communication"),
    "exposed_copy": ("░", ACCENT, "copies"),
    "idle": ("·", FAINT, "idle"),
    "unrecorded": ("?", FAINT, "unrecorded"),
}
# From this share on, a part other than compute is worth a sentence.
NOTABLE_PCT = 10
ALIKE_STAKES = 0.8
MAYBE_PAUSED = "The recording may have been paused."
GAP_COLUMNS = (
    Col("length_ns", "longest"),
    Col("at_ns", "at"),
    Col("cause", "cause", kind="word"),
    Col("host", "the host was in", kind="name"),
    Col("next", "then came", kind="name"),
)


def shares(runs: Sequence[GpuRun]) -> dict[str, float]:
    total = sum(run.total_ns for run in runs)
    return {part: 100 * sum(run.parts[part] for run in runs) / total for part in PARTS}


def parts_bar(pcts: Mapping[str, float], width: int) -> Text:
    return stacked_bar([(pct, *PARTS[part][:2]) for part, pct in pcts.items()], width)


def breakdown_line(runs: Sequence[GpuRun], width: int) -> Text:
    """The span, its bar and the legend, in one line."""
    pcts, span = shares(runs), numbers.duration(max(run.total_ns for run in runs))
    for names in ({}, {"communication": "comm"}):
        keys = (
            Text.assemble(
                PARTS[part][:2], f" {names.get(PARTS[part][2], PARTS[part][2])} {numbers.percent(pct)}"
            )
            for part, pct in pcts.items()
            if pct >= 0.5
        )
        legend = Text("  ").join(keys)
        if (room := width - len(span) - legend.cell_len - 3) >= 20:
            break
    return Text.assemble((span, STRONG), " ", parts_bar(pcts, max(min(room, 80), 0)), "  ", legend)


def what_dominates(runs: Sequence[GpuRun], in_ranges: bool) -> str:
    pcts = shares(runs)
    if (missed := pcts["unrecorded"]) >= NOTABLE_PCT:
        rest = (
            f"{PARTS[part][2]} {numbers.percent(share)}"
            for part in PARTS
            if part != "unrecorded" and (share := 100 * pcts[part] / (100 - missed)) >= 0.5
        )
        return (
            f"The trace does not show what the GPU did for {numbers.percent(missed)} of the time. "
            f"Of the rest: {', '.join(rest)}."
        )
    idle = dict.fromkeys(trace_spec().gaps, 0)
    for run in runs:
        idle |= {cause: idle[cause] + ns for cause, (_, ns) in run.causes.items()}
    cause = max(idle, key=idle.__getitem__)
    why = (
        f" ({trace_spec().gaps[cause]})"
        if cause != "unknown" and 2 * idle[cause] > sum(idle.values()) and pcts["idle"] > pcts["compute"]
        else ""
    )
    quiet = 2 * sum(run.quiet_ns for run in runs) > sum(idle.values())
    phrases = {
        "idle": ("seems" if quiet else "is") + " idle for {}" + why,
        "exposed_communication": "waits on communication for {}",
        "exposed_copy": "waits on copies for {}",
    }
    notable = sorted((part for part in phrases if pcts[part] >= NOTABLE_PCT), key=lambda part: -pcts[part])
    said = [
        phrases[part].format(numbers.percent(pcts[part]) + " of the time" * (not n))
        for n, part in enumerate(notable)
    ]
    subject, computes = "A GPU" if runs[1:] else "The GPU", numbers.percent(pcts["compute"])
    if not said and in_ranges:
        return f"{subject} computes for {computes} of the selected time. The rest of the run is left out."
    if not said:
        return f"{subject} computes for {computes} of the time, so the kernels are what to tune."
    doubt = f" {MAYBE_PAUSED}" if quiet and "idle" in notable else ""
    if pcts["compute"] > pcts[notable[0]]:
        return f"{subject} computes for {computes}, and {' and '.join(said)}.{doubt}"
    return f"{subject} {', and '.join(said)}. Kernels compute for only {computes}.{doubt}"


def place_of(finding: Finding, runs: Sequence[GpuRun]) -> str:
    """A finding that costs every GPU about as much blames none of them. A single GPU needs no name."""
    least = ALIKE_STAKES * (finding.stake_pct or 0)
    shared = (
        any(f.rule == finding.rule and (f.stake_pct or 0) >= least for f in run.findings) for run in runs
    )
    if not runs[1:]:
        return ""
    return "all GPUs" if all(shared) else finding.subject.label


def placed(finding: Finding, runs: Sequence[GpuRun]) -> Finding:
    place = place_of(finding, runs)
    return replace(finding, title=f"{finding.title} ({place})") if place else finding


def caveats(runs: Sequence[GpuRun]) -> str:
    work = sum(run.work_ns for run in runs) or 1
    graphs, unlinked = (
        100 * sum(getattr(run, name) for run in runs) / work for name in ("graphs_ns", "unlinked_ns")
    )
    parts = [f"Graphs launched {numbers.percent(graphs)} of the work."] * (graphs >= 1)
    return " ".join(
        parts + [f"{numbers.percent(unlinked)} of the work has no recorded launch."] * (1 <= unlinked < 100)
    )


def group_columns(title: str) -> list[Col]:
    """For a frame of groups to which `share_pct` has been added."""
    return [
        Col("name", title, kind="name"),
        Col("share_pct", "share"),
        Col("share_pct", kind="bar", keep=1),
        Col("gpu_ns", "GPU time"),
        Col(
            "instances", "calls", draw=lambda row: f"{row['instances']:,}" if row["instances"] else "", keep=3
        ),
        Col("kernels", "kernels", "{:,}".format, keep=2),
    ]


def rate_table(name: str, frame: pl.DataFrame) -> Table:
    kind = trace_spec().rates[name]
    operator = pl.col("operator").str.replace_all("^aten::(native_|_)?|scaled_dot_product_", "")
    columns = [
        Col("gpu_ns", "time"),
        Col(*(("tflops", "TFLOP/s") if "flops" in kind.formulas else ("gb_s", "GB/s")), numbers.digits),
        Col("pct_of_peak", "of peak"),
        Col("peak", "peak", lambda peak: peak.partition(",")[0], keep=1, kind="text"),
        Col("saving_ns", "to save", keep=2),
        Col("_shape", kind.title, kind="name"),
    ]
    return Table(frame.with_columns(_shape=pl.format("{} {}", operator, "shape")), columns, name=name)
