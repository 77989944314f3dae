"""Idle time by the Python function that the launching thread was in."""

from collections.abc import Sequence

import polars as pl

from wavescope.metrics.analysis.run import stacks
from wavescope.metrics.analysis.run.breakdown import stretch_of
from wavescope.metrics.analysis.run.coverage import coverage
from wavescope.metrics.analysis.run.gpu_run import GpuRun
from wavescope.metrics.analysis.run.intervals import END, START, Cover, Nest, innermost, last_at_or_before
from wavescope.metrics.analysis.run.operations import Launches, launches, launches_of
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

NO_FUNCTION = "(no function)"
# The words of the rules that name a function, and the causes of the gaps that each is about.
_WORDS = {"host_function": ("host", "launch"), "loader_function": ("data_loading",)}
# No rule speaks of less of the run than this, so the stacks stay unread.
_LEAST_OF_RUN = 0.05
_LEAST_TO_NAME = 0.2
_PLACE = r"(?s)^(?<file>.*?)\((?<line>\d+)\): (?<name>.*)$"
_MOMENTS = {"rank": int, "gpu": int, "frame": str, "cause": str}
_MOMENTS |= dict.fromkeys(("gap_start", "gap_ns", "thread", "at", "idle_ns"), int)
# The parts of a `frame`. The line is that of the function's definition.
PLACE = (
    pl.col("frame").str.extract(_PLACE, 3).fill_null(NO_FUNCTION).alias("name"),
    pl.col("frame").str.extract(_PLACE, 1).alias("file"),
    pl.col("frame").str.extract(_PLACE, 2).cast(pl.Int64, strict=False).alias("line"),
)


def idle_in_frames(profile: Profile, rank: Launches, gaps: pl.DataFrame) -> pl.DataFrame:
    """A row for each of a stretch's gaps and each `frame` in it. Only `at` is on the host's clock."""
    late_ns, unrecorded = coverage(rank).late_ns, Cover(coverage(rank).unrecorded)
    gaps = gaps.select(
        pl.col("cause").cast(pl.String),
        gap_start=START - pl.col("gap"),
        gap_ns="gap",
        end=START,
        thread=rank.operations["thread"].gather(gaps["operation"]),
    )
    frames = stacks.functions(profile, rank).with_columns(START + late_ns, END + late_ns)
    # The innermost frame can change only where one starts or ends, so the gaps are cut there.
    cuts = [gaps.select(gap=pl.int_range(pl.len()), at="gap_start")]
    for edge in ("start", "end"):
        gap = last_at_or_before(gaps["gap_start"], frames[edge])
        inside = (frames[edge] < gaps["end"].gather(gap)) & (frames["thread"] == gaps["thread"].gather(gap))
        cuts.append(pl.DataFrame({"gap": gap, "at": frames[edge]}).filter(inside))
    pieces = pl.concat(cuts).sort("at")
    pieces = pieces.hstack(gaps.select("thread", "end")[pieces["gap"]])
    opens, closes = pieces.select("at", pl.min_horizontal(END, pl.col("at").shift(-1)))
    totals = (
        pieces.with_columns(
            frame=frames["name"].gather(innermost(frames, pieces)),
            idle_ns=closes - opens - unrecorded.between(opens, closes),
        )
        .filter(pl.col("idle_ns") > 0)
        .group_by("gap", "frame")
        .agg(pl.min("at") - late_ns, pl.sum("idle_ns"))
    )
    return totals.hstack(gaps.drop("end")[totals["gap"]]).drop("gap").cast({"frame": pl.String})


def idle_moments(profile: Profile, scope: Selection) -> pl.DataFrame:
    """`idle_in_frames` of each rank and GPU that has stacks."""
    scope = Selection(gpus=scope.gpus, ranks=scope.ranks, within=scope.within)

    def work_out() -> pl.DataFrame:
        parts = [pl.DataFrame(schema=_MOMENTS)]
        for rank in launches(profile, scope) if profile.is_trace else ():
            for gpu in rank.operations["gpu"].unique() if rank.has_stacks else ():
                if not scope.gpus or gpu in scope.gpus:
                    own = idle_in_frames(profile, rank, stretch_of(rank, gpu, scope.within).gaps())
                    parts.append(own.with_columns(rank=rank.rank or 0, gpu=gpu))
        return pl.concat(parts, how="diagonal_relaxed")

    return profile.results.get("idle moments", scope, work_out, 2)


def idle_functions(profile: Profile, scope: Selection) -> pl.DataFrame:
    """A row per rank, GPU and function. Those of one GPU add up to its idle time."""
    totals = idle_moments(profile, scope).group_by("rank", "gpu", "frame").agg(pl.sum("idle_ns"))
    return totals.sort(-pl.col("idle_ns"), "frame", "rank", "gpu").select("rank", "gpu", *PLACE, "idle_ns")


def function_words(profile: Profile, scope: Selection, runs: Sequence[GpuRun]) -> list[dict[str, str]]:
    """For each run, the sentences by which its rules name a function."""
    return [{word: _sentence(profile, scope, run, causes) for word, causes in _WORDS.items()} for run in runs]


def _sentence(profile: Profile, scope: Selection, run: GpuRun, causes: Sequence[str]) -> str:
    idle = sum(run.causes[cause][1] for cause in causes if cause in run.causes)
    if idle < _LEAST_OF_RUN * run.total_ns or not profile.has_table("stacks"):
        return ""
    if not launches_of(profile, run.rank).has_stacks:
        return " Record with with_stack=True to see the function."
    own = idle_moments(profile, scope).filter(
        pl.col("gpu").eq_missing(run.gpu), pl.col("cause").is_in(causes), rank=run.rank or 0
    )
    totals = own.drop_nulls("frame").group_by("frame").agg(pl.sum("idle_ns")).sort("idle_ns", "frame")
    if totals["idle_ns"].tail(1).sum() < _LEAST_TO_NAME * idle:
        return " No one Python function stands out."
    name, file, line, ns = totals.select(*PLACE, "idle_ns").row(-1)
    return f" The host spent {ns / idle:.0%} of these gaps in {name} ({file}:{line})."


def callers(profile: Profile, rank: Launches, thread: int | None, at: int) -> list[str]:
    """The functions that are open at one moment, from the inside out."""
    frames = stacks.functions(profile, rank).filter(
        pl.col("thread").eq_missing(thread), at >= START, at < END
    )
    return Nest(frames).around(at)[::-1]
