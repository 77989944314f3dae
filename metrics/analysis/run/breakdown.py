"""One GPU's span, divided into compute, exposed communication, exposed copies, idle and unrecorded time."""

from functools import partial
from typing import NamedTuple

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.coverage import blocking_calls, coverage, named
from wavescope.metrics.analysis.run.intervals import END, START, Cover, merged, newly_covered
from wavescope.metrics.analysis.run.operations import Launches
from wavescope.metrics.analysis.run.serving import served
from wavescope.metrics.analysis.run.steps import on_the_gpu
from wavescope.metrics.model.selection import Within

PARTS = ("compute", "exposed_communication", "exposed_copy", "idle", "unrecorded")


class Stretch(NamedTuple):
    # A row per operation, in order. `operation` is its row in the rank's table. Each of PARTS has what the
    # operation adds to it, where idle and unrecorded make up the `gap` that it ends. Idle time has a `cause`,
    # and is `quiet` where nothing says what the host did.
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


def stretch_of(rank: Launches, gpu: int | None, within: Within | None) -> Stretch:
    """With `within`, only while its steps or ranges have the GPU. Other work in that time is no idleness."""
    columns = ("gpu", "start", "end", "role", "ns", "kernel", "call")
    timed = rank.operations.select(columns).with_row_index("operation")
    own = timed.select(pl.col("gpu").eq_missing(gpu) & START.is_not_null()).to_series()
    operations, free_from = timed if own.all() else timed.filter(own), END.cum_max().shift()
    if within:
        operations = _clipped(operations, windows_of(within, rank, gpu))
        free_from = pl.max_horizontal(free_from, "opens")
    covered = partial(_covered_by, set(operations["role"].unique()))
    compute, with_communication = covered("compute"), covered("compute", "communication")
    steps = operations.with_columns(
        compute=compute,
        exposed_communication=with_communication - compute,
        exposed_copy=covered("compute", "communication", "copy") - with_communication,
        gap=(START - free_from).clip(lower_bound=0).fill_null(0),
    )
    holes = coverage(rank).unrecorded
    unrecorded = _covered(holes, steps["start"] - steps["gap"], steps["start"])
    steps = steps.with_columns(unrecorded=unrecorded, idle=pl.col("gap") - unrecorded)
    communication = operations.select(covered("communication").sum()).item()
    steps = steps.with_columns(cause=_causes(steps, rank))
    return Stretch(steps.with_columns(quiet=_quiet(steps, rank)), communication)


def _covered_by(present: set[str], *roles: str) -> pl.Expr:
    """Roles that do not occur are left out, so that polars works out equal columns once."""
    if not (own := sorted(present.intersection(roles))):
        return pl.lit(0, pl.Int64)
    return newly_covered(pl.col("role").is_in(own))


def windows_of(within: Within, rank: Launches, gpu: int | None) -> pl.DataFrame:
    """From each instance's first operation to its last. A whole step also has the gaps around them."""
    chosen = within.operations[rank.rank]
    own = rank.operations.select("gpu", "start", "end")[chosen["operation"]].with_columns(chosen["instance"])
    instances = own.filter(pl.col("gpu").eq_missing(gpu), START.is_not_null())
    worked = instances.group_by("instance").agg(START.min(), END.max()).drop("instance")
    if "until" not in chosen.columns:
        return merged(worked)
    steps = on_the_gpu(chosen.select("start", "until").drop_nulls().unique(), rank, gpu)
    return merged(pl.concat([steps, worked]))


def _clipped(operations: pl.DataFrame, windows: pl.DataFrame) -> pl.DataFrame:
    first = windows["end"].search_sorted(operations["start"], "right")
    beyond = windows["start"].search_sorted(operations["end"], "left")
    pieces = (
        operations.with_columns(window=pl.int_ranges(first, beyond)).explode("window").drop_nulls("window")
    )
    low, high = (windows[edge].gather(pieces["window"]) for edge in ("start", "end"))
    pieces = pieces.with_columns(START.clip(low), END.clip(None, high), opens=low).drop("window")
    # A gap belongs to the operation that ends it, so one at a window's end gets the next, without its work.
    idle = windows.filter(~Cover(pieces).holds(windows["end"]), (operations["start"].last() or 0) >= END)
    following = operations[operations["start"].search_sorted(idle["end"])].with_columns(
        start=idle["end"], end=idle["end"], ns=pl.col("ns") * 0, kernel=None, opens=idle["start"]
    )
    return pl.concat([pieces, following], how="vertical_relaxed").sort("start", maintain_order=True)


def _covered(records: pl.DataFrame, opens: pl.Series, closes: pl.Series) -> pl.Series:
    if records.is_empty():
        return pl.zeros(len(opens), pl.Int64, eager=True)
    return Cover(records).between(opens, closes)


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
    facts = steps.select(
        "gap",
        "unrecorded",
        early=began <= opens,
        running=ended - opens,
        launching=pl.min_horizontal(ended, closes) - began,
        allocating=_covered(named(calls, "allocation"), opens, closes),
        loading=_covered_on(thread, _loading(rank), opens, closes),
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


def _quiet(steps: pl.DataFrame, rank: Launches) -> pl.Series:
    """A pause that left no call looks like such a gap, and so does a data loader without its range."""
    spec, unexplained = trace_spec(), pl.col("cause").is_in(["host", "after_sync", "unknown"])
    no_hidden_loader = _loading(rank).height or rank.steps.select(served()["phase"].count()).item()
    least_ns = spec.pause_ns if no_hidden_loader else spec.quiet_gap_ns
    long = steps.select(unexplained & (pl.col("idle") >= least_ns)).to_series()
    if not long.any() or (no_hidden_loader and rank.has_stacks):
        return long & False
    # A range around kernels' launches, such as a whole epoch, says nothing of the time between them.
    launched, ranges = rank.operations.drop_nulls(["kernel", "at"])["at"].sort(), rank.ranges
    own_work = ranges.filter(launched.search_sorted(ranges["start"]) == launched.search_sorted(ranges["end"]))
    records = pl.concat(each.select("start", "end") for each in (rank.calls, rank.operators, own_work))
    closes = steps["start"] - coverage(rank).late_ns
    return long & (2 * _covered(records, closes - steps["gap"], closes) < steps["idle"])


def _loading(rank: Launches) -> pl.DataFrame:
    return pl.concat([named(rank.ranges, "loader"), named(rank.operators, "loader")])
