"""The parts of a trace's answer: its breakdown, what dominates, its gaps, groups and rates."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich.text import Text

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.summary import GpuRun
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import (
    ACCENT,
    FAINT,
    GOOD,
    STRONG,
    Cell,
    bar,
    grid,
    squeeze,
    stacked_bar,
    wrap,
)

if TYPE_CHECKING:
    from wavescope.metrics.compare.runs import RunChange

PARTS = {
    "compute": ("█", GOOD, "compute"),
    "exposed_communication": ("▓", "yellow", "communication"),
    "exposed_copy": ("░", ACCENT, "copies"),
    "idle": ("·", FAINT, "idle"),
}
# From this share on, a part other than compute is worth a sentence.
NOTABLE_PCT = 10


def shares(runs: Sequence[GpuRun]) -> dict[str, float]:
    total = sum(run.total_ns for run in runs)
    return {part: 100 * sum(run.parts[part] for run in runs) / total for part in PARTS}


def _bar(pcts: Mapping[str, float], width: int) -> Text:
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
    return Text.assemble((span, STRONG), " ", _bar(pcts, max(min(room, 80), 0)), "  ", legend)


def what_dominates(runs: Sequence[GpuRun], in_ranges: bool) -> str:
    pcts, idle = shares(runs), dict.fromkeys(trace_spec().gaps, 0)
    for run in runs:
        idle |= {cause: idle[cause] + ns for cause, (_, ns) in run.causes.items()}
    cause = max(idle, key=idle.__getitem__)
    why = (
        f" ({trace_spec().gaps[cause]})"
        if cause != "unknown" and 2 * idle[cause] > sum(idle.values()) and pcts["idle"] > pcts["compute"]
        else ""
    )
    phrases = {
        "idle": "is idle for {}" + why,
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
        return f"{subject} computes for {computes} of these ranges. The time between them is left out."
    if not said:
        return f"{subject} computes for {computes} of the time, so the kernels are what to tune."
    if pcts["compute"] > pcts[notable[0]]:
        return f"{subject} computes for {computes}, and {' and '.join(said)}."
    return f"{subject} {', and '.join(said)}. Kernels compute for only {computes}."


def caveats(runs: Sequence[GpuRun]) -> str:
    work = sum(run.work_ns for run in runs) or 1
    graphs, unlinked = (
        100 * sum(getattr(run, name) for run in runs) / work for name in ("graphs_ns", "unlinked_ns")
    )
    parts = [f"Graphs launched {numbers.percent(graphs)} of the work."] * (graphs >= 1)
    return " ".join(
        parts + [f"{numbers.percent(unlinked)} of the work has no recorded launch."] * (1 <= unlinked < 100)
    )


def gpu_table(runs: Sequence[GpuRun], width: int) -> list[Text]:
    rows: list[list[Cell]] = [
        [
            run.label,
            numbers.duration(run.total_ns),
            _bar(pcts, min(max(width - 62, 6), 50)),
            *map(numbers.percent, pcts.values()),
        ]
        for run in runs
        for pcts in [shares([run])]
    ]
    return grid(["", ">span", "", ">compute", ">comm", ">copies", ">idle"], rows, width)


def cause_table(run: GpuRun, width: int) -> list[Text]:
    rows: list[list[Cell]] = [
        [
            cause,
            numbers.percent(100 * ns / run.total_ns),
            numbers.duration(ns),
            f"{count:,}",
            Text(trace_spec().gaps[cause], FAINT),
        ]
        for cause, (count, ns) in run.causes.items()
    ]
    return grid(["idle by cause", ">share", ">time", ">gaps", ""], rows, width, 4)


def gap_table(run: GpuRun, width: int, most: int) -> list[Text]:
    rows: list[list[Cell]] = [
        [
            numbers.duration(gap.length_ns),
            numbers.duration(gap.at_ns),
            gap.cause,
            squeeze(gap.host or numbers.UNKNOWN, width // 3),
            gap.next,
        ]
        for gap in run.longest[:most]
    ]
    return grid([">longest", ">at", "cause", "the host was in", "then came"], rows, width, 4)


def group_cells(row: Mapping[str, Any], total_ns: float, meter: int) -> list[Cell]:
    pct = 100 * row["gpu_ns"] / (total_ns or 1)
    counts = (f"{row[name]:,}" if row.get(name) else "" for name in ("instances", "kernels"))
    return [bar(pct, meter), numbers.percent(pct), numbers.duration(row["gpu_ns"]), *counts]


def rate_lines(rows: Sequence[Mapping[str, Any]], width: int) -> list[Text]:
    """GEMMs and attention together, with which peak each is held against."""

    def shape(row: Mapping[str, Any]) -> str:
        if "m" in row:
            return "×".join(str(row[side]) for side in "bmnk" if side != "b" or row["b"] > 1)
        causal = " causal" if row["causal"] else ""
        return f"{row['b']}×{row['h']} heads, {row['sq']}×{row['sk']}×{row['d']}{causal}"

    cells: list[list[Cell]] = [
        [
            numbers.duration(row["gpu_ns"]),
            numbers.digits(row["tflops"]),
            numbers.percent(row["pct_of_peak"]),
            (row["peak"] or "").partition(",")[0],
            numbers.duration(row["saving_ns"]),
            f"{row['operator'].removeprefix('aten::').replace('_scaled_dot_product_', '')} {shape(row)}",
        ]
        for row in rows
    ]
    titles = [">time", ">TFLOP/s", ">of peak", "peak", ">to save", "operator (M×N×K)"]
    known = any(row["peak"] for row in rows)
    note = (
        "Peaks are the data sheet's, which no kernel quite reaches."
        if known
        else "Peaks need the GPU: see --device."
    )
    return [*grid(titles, cells, width, 5), *wrap(note, width, FAINT)]


def change_lines(change: "RunChange", width: int, most: int) -> list[Text]:
    from wavescope.tui.render.changes import change_cell

    def table(title: str, changes: Sequence[tuple[str, Any]]) -> list[Text]:
        rows: list[list[Cell]] = [
            [name, *map(numbers.duration, (each.base, each.new, each.difference)), change_cell(each)]
            for name, each in changes
            if each.base or each.new
        ]
        return grid([title, ">base", ">new", ">by", "change"], rows, width) if rows else []

    named = [(PARTS[part][2] if part in PARTS else part, each) for part, each in change.breakdown.items()]
    operators = table(f"operator, per {change.per}", list(change.operators.items())[:most])
    return [*table(f"time per {change.per}", named), *([Text(), *operators] if operators else [])]
