"""The Python functions that the host was in while the GPU was idle."""

from functools import partial
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.functions import PLACE, callers, idle_moments
from wavescope.metrics.analysis.run.gpu_run import GpuRun
from wavescope.metrics.analysis.run.operations import launches_of
from wavescope.metrics.analysis.run.stacks import has_stacks
from wavescope.metrics.analysis.run.summary import run_summary
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Block, Facts, Gap, Heading, Page, Prose
from wavescope.tui.render.table import WANTED, Col, Row, Table
from wavescope.tui.views.subject import Choices, Link, Subject
from wavescope.tui.views.timeline import moment_of

TITLE = "Idle time by Python function"
MISSING = "This profile has no Python stacks. torch.profiler records them with with_stack=True."
SLOWED = "A line is where the function is defined. Recording stacks slows the host, which widens gaps."
PRINTED_ROWS, MOST_CALLERS = 10, 4


class FunctionChoices(Choices, frozen=True):
    """The gap that led here."""

    place: tuple[int, int | None] | None = None  # its rank and GPU
    moment: int | None = None


class Function(NamedTuple):
    run: GpuRun
    row: Row


def has_data(subject: Subject) -> bool:
    return subject.profile.is_trace and has_stacks(subject.profile)


def function_of(run: GpuRun, moment: int) -> Link:
    """Leads to the function that fills most of the gap at this moment."""
    choices = partial(FunctionChoices, (run.rank or 0, run.gpu), moment)
    return Link(view="python", choices=choices, label="function")


def page(subject: Subject, width: int, height: int) -> Page:
    runs, chosen = run_summary(subject.profile, subject.scope), subject.chosen(FunctionChoices)
    every = idle_moments(subject.profile, subject.scope)
    if every.is_empty():
        return Page(TITLE, [Prose("The GPU was never idle here." if has_data(subject) else MISSING)])
    places = set(every.select("rank", "gpu").unique().rows())
    by_place = {place: run for run in runs if (place := (run.rank or 0, run.gpu)) in places}
    idlest = max(by_place, key=lambda place: by_place[place].parts["idle"])
    run = by_place.get(chosen.place or idlest, by_place[idlest])
    moments = every.filter(pl.col("gpu").eq_missing(run.gpu), rank=run.rank or 0).sort("idle_ns", "at")
    table, note = _table(subject, run, moments, runs[0]), run.label if runs[1:] else ""
    if subject.printed:
        first = _explanation(subject, Link(row=Function(run, table.frame.row(0, named=True))))
        return Page(TITLE, [replace(table, most=PRINTED_ROWS), Gap(), *first], note)
    into = pl.lit(chosen.moment, pl.Int64) - pl.col("gap_start")
    fills = moments.filter(into >= 0, into < pl.col("gap_ns"))["frame"].to_list()
    row = table.frame["frame"].to_list().index(fills[-1]) if fills else 0
    return Page(TITLE, [table], note, jump=(chosen, row), below=partial(_explanation, subject))


def _table(subject: Subject, run: GpuRun, moments: pl.DataFrame, first: GpuRun) -> Table:
    """`moments` has the longest last. A row keeps the facts of its own longest."""
    longest = pl.col("cause", "gap_start", "gap_ns", "thread", "at").last()
    frame = (
        moments.group_by("frame")
        .agg(pl.sum("idle_ns"), longest, longest_ns=pl.last("idle_ns"), gaps=pl.len())
        .sort(-pl.col("idle_ns"), "frame")
        .with_columns(*PLACE, share_pct=100 * pl.col("idle_ns") / pl.sum("idle_ns"))
        .with_columns(_place=pl.format("{}:{}", "file", "line"))
    )

    def target(row: Row) -> Link:
        """The timeline shows the first rank."""
        link = moment_of(subject, run.gpu, row["gap_start"], row["gap_ns"])
        return (link if run.rank == first.rank else Link())._replace(row=Function(run, row))

    columns = [
        Col("name", "function", kind="name"),
        Col("share_pct", "of idle"),
        Col("idle_ns", "time"),
        Col("gaps", "gaps", "{:,}".format, keep=2),
        Col("_place", "defined at", kind="name", keep=WANTED),
    ]
    return Table(frame, columns, target, "idle_functions")


def _explanation(subject: Subject, target: object) -> list[Block]:
    if not (isinstance(target, Link) and isinstance(target.row, Function)):
        return []
    run, row = target.row
    share = f"{numbers.percent(100 * row['idle_ns'] / run.total_ns)} of the run"
    longest = f"at most {numbers.duration(row['longest_ns'])} of one gap"
    facts = Facts([share, longest, trace_spec().gaps[row["cause"]]])
    if row["frame"] is None:
        why = "The launching thread was unknown, or in none of your functions, as during backward."
        return [Heading(row["name"]), facts, Prose(why)]
    rank = launches_of(subject.profile, run.rank)
    outer = callers(subject.profile, rank, row["thread"], row["at"])[1 : 1 + MOST_CALLERS]
    return [
        Heading(f"{row['name']} in {row['file']}, line {row['line']}"),
        facts,
        *(Prose(f"called from {name}", mark="  ") for name in outer),
        Prose(SLOWED, FAINT),
    ]
