"""Each rank's steps: when they ran, what they served, and whether they were recorded whole."""

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.coverage import coverage, cut_ranks
from wavescope.metrics.analysis.run.intervals import END, START, Cover, last_at_or_before
from wavescope.metrics.analysis.run.operations import Launches, launches
from wavescope.metrics.analysis.run.serving import served
from wavescope.metrics.model.profile import EVERYTHING, Profile
from wavescope.metrics.model.selection import Selection

_NAME, _NUMBER = pl.col("name"), pl.col("number")
# Steps that agree in these do the same work.
ALIKE = ("phase", "tokens")


def steps_of(profile: Profile, rank: Launches) -> pl.DataFrame:
    """A row for each row of `rank.steps`, in the order of time.

    `number` is the same on all ranks, and `label` is a name that no other step has. A step lasts `period_ns`,
    from `start` to `until` on the host's clock. It is `closed` if the next step began then, and else ends
    with its range. `phase` and `tokens` are null except for a server.
    """
    return profile.results.get(f"periods of rank {rank.rank}", None, lambda: _steps(profile, rank))


def step_at(steps: pl.DataFrame, times: pl.Series) -> pl.Series:
    """For each of the host's times, a row of `steps`, or null. An operation's time is its `at`."""
    rows = last_at_or_before(steps["start"], times)
    return rows.set((steps["until"].gather(rows) <= times).fill_null(False), None)


def whole_steps(profile: Profile, scope: Selection = EVERYTHING) -> list[int]:
    """The numbers of the steps that all of the scope's ranks recorded whole."""

    def common() -> list[int]:
        own = (set(steps_of(profile, rank).filter("whole")["number"]) for rank in launches(profile, scope))
        return sorted(set.intersection(*own))

    return profile.results.get("whole steps", scope.ranks, common, 4)


def launch_times(rank: Launches) -> pl.Series:
    """Without any recorded call, an operation belongs to the step in which it began."""
    return rank.operations["at" if rank.operations["at"].count() else "start"]


def on_the_gpu(steps: pl.DataFrame, rank: Launches, gpu: int | None) -> pl.DataFrame:
    """A step has the GPU once it has begun and earlier work is done, until the next step has it."""
    operations = rank.operations.select("gpu", "start", "end", at=launch_times(rank))
    operations = operations.filter(pl.col("gpu").eq_missing(gpu), START.is_not_null())
    late_ns = coverage(rank).late_ns
    first = operations.drop_nulls("at").head(1)
    # What runs before anything with a recorded launch was launched before the recording.
    early = pl.when((first["start"].first() or 0) > START).then(0)
    ordered = operations.select(pl.coalesce("at", early), "end").drop_nulls().sort("at")
    # If the very first operation had to wait, it waited for work that is not in the trace.
    waited = first.filter(START - late_ns - pl.col("at") > trace_spec().long_call_ns)
    done = pl.concat([pl.Series([waited["start"].first()], dtype=pl.Int64), ordered["end"].cum_max()])

    def reached(edge: str) -> pl.Expr:
        return pl.max_horizontal(
            pl.col(edge) + late_ns, done.gather(ordered["at"].search_sorted(steps[edge]))
        )

    return steps.select(start=reached("start"), end=reached("until"))


def _steps(profile: Profile, rank: Launches) -> pl.DataFrame:
    steps = rank.steps.select(_NAME.cast(pl.String), "start", "end").with_columns(**served())
    stated = steps["name"].str.extract(r"^\w+#(\d{1,15})").cast(pl.Int64)
    if stated.has_nulls() or not stated.is_unique().all():
        steps = steps.with_columns(number=pl.int_range(1, pl.len() + 1))
        steps = steps.with_columns(label=pl.format("{} #{}", _NAME, _NUMBER))
    else:
        steps = steps.with_columns(number=stated, label=_NAME)
    # A schedule leaves steps out between its cycles.
    closed = (_NUMBER.shift(-1) == _NUMBER + 1).fill_null(False)
    steps = steps.with_columns(closed=closed, until=pl.when(closed).then(START.shift(-1)).otherwise(END))
    steps = steps.with_columns(period_ns=pl.col("until") - START)
    return steps.with_columns(whole=_whole(steps, rank, rank.rank in cut_ranks(profile)))


def _whole(steps: pl.DataFrame, rank: Launches, is_cut: bool) -> pl.Series:
    if steps.is_empty():
        return pl.Series(dtype=pl.Boolean)

    def within(times: pl.Series) -> pl.Series:
        times = times.drop_nulls().sort()
        return times.search_sorted(steps["until"]) - times.search_sorted(steps["start"])

    covered, work = coverage(rank), pl.col("work")
    facts = steps.with_columns(
        work=within(launch_times(rank)),
        lost=within(pl.concat([covered.lost["start"], covered.lost_outside["start"]])),
        paused=Cover(covered.pauses).between(steps["start"], steps["until"]),
    ).with_columns(
        remaining=work.cum_sum(reverse=True),
        # A recording that was stopped inside a step leaves it less work than any like it.
        short=((work < work.cum_min().shift()) & (pl.int_range(pl.len()) >= 2)).over(ALIKE).fill_null(False),
        # So does one that was started inside its first step.
        late=((work < work.cum_min(reverse=True).shift(-1)) & (pl.len() > 2)).over(ALIKE).fill_null(False),
    )
    followed = pl.col("remaining") > work
    ended = followed | ((work > 0) & ~pl.col("short") & (not is_cut))
    begun = (work.cum_sum() > work) | ((work > 0) & ~pl.col("late"))
    return facts.select(begun & ended & (pl.col("lost") + pl.col("paused") == 0)).to_series()
