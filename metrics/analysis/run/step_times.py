"""Where each step's time went on each GPU, which steps stand out, and a server's phases."""

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.breakdown import PARTS
from wavescope.metrics.analysis.run.collectives import last_ranks
from wavescope.metrics.analysis.run.coverage import coverage
from wavescope.metrics.analysis.run.groups import group_table
from wavescope.metrics.analysis.run.intervals import END, START, Cover
from wavescope.metrics.analysis.run.operations import Launches, launches_of
from wavescope.metrics.analysis.run.steps import on_the_gpu, steps_of, whole_steps
from wavescope.metrics.analysis.run.summary import run_summary
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

PART_TIMES = [f"{part}_ns" for part in PARTS]
_PLACE = ("rank", "gpu")
_TIME, _SPAN, _PERIOD = pl.col("time_ns"), pl.col("span_ns"), pl.col("period_ns")
_SCHEMA = pl.Schema(
    {"rank": int, "gpu": int, "name": str, "label": str, "number": int, "phase": str, "tokens": int}
    | dict.fromkeys(("whole", "closed", "outlier"), bool)
    | dict.fromkeys(("time_ns", "period_ns", "range_ns", "span_ns", *PART_TIMES, "last_rank"), int)
)


def host_runs_ahead() -> pl.Expr:
    """Of a frame of steps. If so, the host's periods do not say how long the work took."""
    return (_SPAN - _PERIOD).abs().sum() > trace_spec().steps.ahead_share * _PERIOD.sum()


def step_times(profile: Profile, scope: Selection) -> pl.DataFrame:
    """A row for each rank, GPU and step that launched any of the scope's ranges, in order.

    `span_ns` is the step's time on the GPU, which `PART_TIMES` divide. `time_ns` is that or the period.
    """
    places = Selection(gpus=scope.gpus, ranks=scope.ranks)
    found = profile.results.get("step times", places, lambda: _step_times(profile, places), 4)
    if not scope.within:
        return found
    return found.filter(pl.col("label").is_in(group_table(profile, scope, "steps")["name"].implode()))


def _step_times(profile: Profile, scope: Selection) -> pl.DataFrame:
    parts = [
        _divided(steps_of(profile, rank), rank, run.gpu)
        for run in run_summary(profile, scope)
        if (rank := launches_of(profile, run.rank)).steps.height
    ]
    if not parts:
        return _SCHEMA.to_frame()
    steps = pl.concat(parts).join(
        last_ranks(profile), left_on="number", right_on="step", how="left", maintain_order="left"
    )
    return steps.with_columns(outlier=_is_outlier()).select(_SCHEMA.names()).cast(_SCHEMA)


def _divided(steps: pl.DataFrame, rank: Launches, gpu: int | None) -> pl.DataFrame:
    operations = rank.operations.select("gpu", "start", "end", "role")
    operations = operations.filter(pl.col("gpu").eq_missing(gpu), START.is_not_null())
    opens, closes = on_the_gpu(steps, rank, gpu)

    def covered(*frames: pl.DataFrame) -> pl.Series:
        return Cover(pl.concat(frame.select("start", "end") for frame in frames)).between(opens, closes)

    compute, busy = covered(operations.filter(role="compute")), covered(operations)
    no_copies = covered(operations.filter(pl.col("role") != "copy"))
    # Beyond the ends of the recorded work, only a whole step is known to have left the GPU idle.
    known = (closes - opens).zip_with(steps["whole"], covered(operations.select(START.min(), END.max())))
    idle = (known - covered(operations, coverage(rank).unrecorded)).clip(0)
    times = (compute, no_copies - compute, busy - no_copies, idle, closes - opens - busy - idle)
    steps = steps.with_columns(
        **dict(zip(PART_TIMES, times, strict=True)),
        rank=pl.lit(rank.rank or 0, pl.Int64),
        gpu=pl.lit(gpu, pl.Int64),
        span_ns=closes - opens,
        range_ns=END - START,
    )
    return steps.with_columns(time_ns=pl.when(host_runs_ahead()).then(_SPAN).otherwise(_PERIOD))


def _is_outlier() -> pl.Expr:
    """Decoding takes about as long for any batch, while other phases take longer with more tokens."""
    limits, time = trace_spec().steps, pl.when("whole").then(_TIME)
    excess = time - time.median()
    stands_out = (time >= limits.outlier_ratio * time.median()) & (
        excess > limits.outlier_deviations * excess.abs().median()
    )
    size = pl.when(pl.col("phase") != "decode").then("tokens").alias("size")
    return stands_out.over(*_PLACE, "phase", size).fill_null(False)


def step_table(profile: Profile, scope: Selection) -> pl.DataFrame:
    """The steps with what they launched, and the work outside any step. The costliest come first."""
    work = group_table(profile, scope, "steps", _PLACE).rename({"name": "label"})
    counts = [name for name in work.columns if name not in ("label", *_PLACE)]
    both = work.join(step_times(profile, scope), ["label", *_PLACE], "full", nulls_equal=True, coalesce=True)
    both = both.drop_nulls("gpu_ns") if scope.kernels else both
    both = both.select(
        pl.coalesce("name", "label"),
        *_PLACE,
        pl.col(counts).fill_null(0),
        pl.exclude("name", "label", "closed", "range_ns", *_PLACE, *counts),
    )
    return both.sort(-pl.col("gpu_ns"), "number", "name", *_PLACE, nulls_last=True)


def job_steps(profile: Profile, scope: Selection) -> pl.DataFrame:
    """A row for each step, on the mean GPU. It is whole if it is so on every rank."""
    steps = step_times(profile, scope)
    return (
        steps.group_by("number")
        .agg(
            pl.first("name", "label", "phase", "tokens", "last_rank"),
            pl.all("closed"),
            pl.any("outlier"),
            pl.mean("time_ns", "period_ns", "range_ns", "span_ns", *PART_TIMES),
        )
        .with_columns(whole=pl.col("number").is_in(whole_steps(profile, scope) if steps.height else []))
        .sort("number")
    )


def phases(steps: pl.DataFrame, *by: str) -> pl.DataFrame:
    """Of whole steps, with the most time first. Steps that are not a server's have a null phase."""
    # The last step lacks the gap that follows it, and would flatter the rates.
    rated = pl.col("closed") | ~pl.col("closed").any()
    counted = rated & pl.col("tokens").is_not_null()
    tokens, ns = (column.filter(counted).sum() for column in (pl.col("tokens"), _TIME))
    return (
        steps.filter("whole")
        .group_by(*by, "phase")
        .agg(
            steps=pl.len(),
            median_ns=_TIME.median(),
            max_ns=_TIME.max(),
            total_ns=_TIME.sum(),
            tokens=pl.when(counted.any()).then(pl.sum("tokens")),
            tokens_per_second=pl.when(ns > 0).then(1e9 * tokens / ns),
            idle_pct=100 * pl.col("idle_ns").filter(rated).sum() / _SPAN.filter(rated).sum().clip(1),
        )
        .sort(*by, -pl.col("total_ns"), "phase")
    )


def phase_table(profile: Profile, scope: Selection) -> pl.DataFrame:
    return phases(step_times(profile, scope), *_PLACE).drop_nulls("phase")
