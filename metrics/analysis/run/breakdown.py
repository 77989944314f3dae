"""One GPU's span, divided into compute, exposed communication, exposed copies, idle and unrecorded time."""

from typing import NamedTuple

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.coverage import blocking_calls, coverage, named
from wavescope.metrics.analysis.run.intervals import END, START, Cover, merged, newly_covered
from wavescope.metrics.analysis.run.operations import Launches

PARTS = ("compute", "exposed_communication", "exposed_copy", "idle", "unrecorded")


class Stretch(NamedTuple):
    # A row per operation, in order. `operation` is its row in the rank's table. Each of PARTS has what the
    # operation adds to it, where idle and unrecorded make up the `gap` that it ends. Idle time has a `cause`.
    steps: pl.DataFrame
    communication_ns: int  # exposed or not

    def total(self, part: str) -> int:
        return int(self.steps[part].sum())

    def gaps(self) -> pl.DataFrame:
        return self.steps.filter(pl.col("gap") > 0)

    def recurring_shares(self, times: dict[str, pl.Expr], span_ns: int) -> dict[str, float]:
        """The sum of each time as a percent of the span, as far as it recurs over the thirds of the run."""
        third, most = -(-self.steps.height // 3), trace_spec().recurring_times_median
        sums = {key: time.sum() for key, time in times.items()}
        thirds = pl.concat(self.steps.slice(n * third, third).select(**sums) for n in range(3))
        recurring = {key: min(sum(each), most * sorted(each)[1]) for key, each in thirds.to_dict().items()}
        return {key: 100 * max(ns, 0) / span_ns for key, ns in recurring.items()}


def stretch_of(rank: Launches, gpu: int | None, chosen: pl.DataFrame | None) -> Stretch:
    """With `chosen`, only while an instance's operations run. Other work in that time is no idleness."""
    columns = ("gpu", "start", "end", "role", "ns", "kernel", "call")
    timed = rank.operations.select(columns).with_row_index("operation")
    own = timed.select(pl.col("gpu").eq_missing(gpu) & START.is_not_null()).to_series()
    operations, follows = timed if own.all() else timed.filter(own), pl.lit(True)
    if chosen is not None:
        instances = chosen.join(operations, "operation").group_by("instance").agg(START.min(), END.max())
        operations, follows = _clipped(operations, merged(instances)), pl.col("window").diff() == 0
    role = pl.col("role")
    compute, with_communication = newly_covered(role == "compute"), newly_covered(role != "copy")
    steps = operations.with_columns(
        compute=compute,
        exposed_communication=with_communication - compute,
        exposed_copy=newly_covered() - with_communication,
        gap=pl.when(follows).then(START - END.cum_max().shift()).clip(lower_bound=0).fill_null(0),
    )
    holes = coverage(rank).unrecorded
    unrecorded = _covered(holes, steps["start"] - steps["gap"], steps["start"])
    steps = steps.with_columns(unrecorded=unrecorded, idle=pl.col("gap") - unrecorded)
    communication = operations.select(newly_covered(role == "communication").sum()).item()
    return Stretch(steps.with_columns(cause=_causes(steps, rank)), communication)


def _clipped(operations: pl.DataFrame, windows: pl.DataFrame) -> pl.DataFrame:
    first = windows["end"].search_sorted(operations["start"], "right")
    beyond = windows["start"].search_sorted(operations["end"], "left")
    pieces = (
        operations.with_columns(window=pl.int_ranges(first, beyond)).explode("window").drop_nulls("window")
    )
    low, high = (windows[edge].gather(pieces["window"]) for edge in ("start", "end"))
    return pieces.with_columns(START.clip(low), END.clip(None, high)).sort("start", maintain_order=True)


def _covered(records: pl.DataFrame, opens: pl.Series, closes: pl.Series) -> pl.Series:
    if records.is_empty():
        return pl.zeros(len(opens), pl.Int64, eager=True)
    cover = Cover(records)
    return cover.until(closes) - cover.until(opens)


def _covered_on(threads: pl.Series, records: pl.DataFrame, opens: pl.Series, closes: pl.Series) -> pl.Series:
    """Only by the records of each gap's own thread, or of the whole process."""
    covered = pl.zeros(len(opens), pl.Int64, eager=True)
    for thread in threads.drop_nulls().unique() if records.height else ():
        rows, own = (threads == thread).arg_true(), records.filter(pl.col("thread").is_in([thread, 0]))
        covered.scatter(rows, _covered(own, opens.gather(rows), closes.gather(rows)))
    return covered


def _causes(steps: pl.DataFrame, rank: Launches) -> pl.Expr | pl.Series:
    """By the call that launched the operation which ends the gap, and by what fills the gap.

    The first test that holds decides.
    """
    spec, calls, gap = trace_spec(), rank.calls, pl.col("gap")
    causes = pl.Enum(list(spec.gaps))
    if calls.is_empty():
        return pl.lit("unknown", causes)
    closes = steps["start"] - coverage(rank).late_ns
    opens, waits = closes - steps["gap"], blocking_calls(rank)
    began, ended, thread = (calls[column].gather(steps["call"]) for column in ("start", "end", "thread"))
    loading = pl.concat([named(rank.ranges, "loader"), named(rank.operators, "loader")])
    facts = steps.select(
        "gap",
        "unrecorded",
        early=began <= opens,
        running=ended - opens,
        launching=pl.min_horizontal(ended, closes) - began,
        allocating=_covered(named(calls, "allocation"), opens, closes),
        loading=_covered_on(thread, loading, opens, closes),
        blocked=_covered_on(thread, waits, opens, closes),
        waiting=Cover(waits).holds(opens),
    )

    def fills(time: str, least_ns: int = 0) -> pl.Expr:
        return (2 * pl.col(time) >= gap) & (pl.col(time) >= least_ns)

    early = pl.col("early")
    tests = {
        "unknown": early.is_null() | fills("unrecorded", 1),
        "launch": pl.when(early).then(fills("running")).otherwise(fills("launching", spec.long_call_ns)),
        "dispatch": early & (gap < spec.dispatch_gap_ns),
        "dependency": early,
        "data_loading": fills("loading"),
        "allocation": fills("allocating"),
        "blocked": fills("blocked", spec.long_call_ns),
        "after_sync": pl.col("waiting"),
        "host": pl.lit(True),
    }
    return facts.select(
        pl.coalesce(pl.when(test).then(pl.lit(c, causes)) for c, test in tests.items())
    ).to_series()
