"""Idle time by the Python function that the launching thread was in."""

import polars as pl

from wavescope.metrics.analysis.run import stacks
from wavescope.metrics.analysis.run.breakdown import stretch_of
from wavescope.metrics.analysis.run.intervals import END, START, Nest, innermost, last_at_or_before
from wavescope.metrics.analysis.run.operations import Launches, launches
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

NO_FUNCTION = "(no function)"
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
    """A row for each of a stretch's gaps and each `frame` in it. The thread entered that `at` some time."""
    gaps = gaps.select(
        pl.col("cause").cast(pl.String),
        gap_start=START - pl.col("idle"),
        gap_ns="idle",
        end=START,
        thread=rank.operations["thread"].gather(gaps["operation"]),
    )
    frames = stacks.functions(profile, rank)
    # The innermost frame can change only where one starts or ends, so the gaps are cut there.
    cuts = [gaps.select(gap=pl.int_range(pl.len()), at="gap_start")]
    for edge in ("start", "end"):
        gap = last_at_or_before(gaps["gap_start"], frames[edge])
        inside = (frames[edge] < gaps["end"].gather(gap)) & (frames["thread"] == gaps["thread"].gather(gap))
        cuts.append(pl.DataFrame({"gap": gap, "at": frames[edge]}).filter(inside))
    pieces = pl.concat(cuts).sort("at")
    pieces = pieces.hstack(gaps.select("thread", "end")[pieces["gap"]])
    totals = (
        pieces.with_columns(
            frame=frames["name"].gather(innermost(frames, pieces)),
            idle_ns=pl.min_horizontal(END, pl.col("at").shift(-1)) - pl.col("at"),
        )
        .filter(pl.col("idle_ns") > 0)
        .group_by("gap", "frame")
        .agg(pl.min("at"), pl.sum("idle_ns"))
    )
    return totals.hstack(gaps.drop("end")[totals["gap"]]).drop("gap").cast({"frame": pl.String})


def idle_moments(profile: Profile, scope: Selection) -> pl.DataFrame:
    """`idle_in_frames` of each rank and GPU that has stacks."""
    scope = Selection(gpus=scope.gpus, ranks=scope.ranks, within=scope.within)

    def work_out() -> pl.DataFrame:
        parts = [pl.DataFrame(schema=_MOMENTS)]
        for rank in launches(profile, scope) if profile.is_trace else ():
            chosen = scope.within.operations[rank.rank] if scope.within else None
            for gpu in rank.operations["gpu"].unique() if rank.has_stacks else ():
                if not scope.gpus or gpu in scope.gpus:
                    own = idle_in_frames(profile, rank, stretch_of(rank, gpu, chosen).gaps())
                    parts.append(own.with_columns(rank=rank.rank or 0, gpu=gpu))
        return pl.concat(parts, how="diagonal_relaxed")

    return profile.results.get("idle moments", scope, work_out, 2)


def idle_functions(profile: Profile, scope: Selection) -> pl.DataFrame:
    """A row per rank, GPU and function. Those of one GPU add up to its idle time."""
    totals = idle_moments(profile, scope).group_by("rank", "gpu", "frame").agg(pl.sum("idle_ns"))
    return totals.sort(-pl.col("idle_ns"), "frame", "rank", "gpu").select("rank", "gpu", *PLACE, "idle_ns")


def callers(profile: Profile, rank: Launches, thread: int | None, at: int) -> list[str]:
    """The functions that are open at one moment, from the inside out."""
    frames = stacks.functions(profile, rank).filter(
        pl.col("thread").eq_missing(thread), at >= START, at < END
    )
    return Nest(frames).around(at)[::-1]
