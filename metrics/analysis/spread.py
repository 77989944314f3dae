"""How a kernel's time is spread over ranks and GPUs."""

from typing import Any

import msgspec
import polars as pl
from msgspec.structs import replace

from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.model.profile import Kernel, Profile
from wavescope.metrics.model.selection import Selection

# From this multiple of the median on, the others are kept waiting by more than ordinary jitter.
STRAGGLER_RATIO = 1.2
# A straggler whose extra time is a smaller percentage of the run is only a note.
WARNING_PCT = 1
STRAGGLER_RULE = "kernel-straggler"
ADVICE = "Compare its share of the work, and its GPU's clock, with the others' (--view spread)."
HOLDS_UP_NOBODY = "The trace does not show that other ranks wait for this one (--view collectives)."


class Straggler(msgspec.Struct, frozen=True):
    rank: int | None
    gpu: int | None
    ratio: float  # its total time in the kernel, over the median of all places


def has_spread(profile: Profile) -> bool:
    return len(profile.ranks) > 1 or len(profile.gpus) > 1


def spread(profile: Profile, selection: Selection) -> pl.DataFrame:
    """A row per kernel, rank and GPU, with its timings, their `ratio` to the median, and `straggler`."""
    from wavescope.metrics.analysis.run.operations import kernel_roles

    def over_median(time: pl.Expr) -> pl.Expr:
        # The lower median, so that one of two places can stand out.
        return time / time.quantile(0.5, "lower").over("kernel")

    places, ratio = profile.timings(selection, ["kernel", "rank", "gpu"]), over_median(pl.col("total_ns"))
    slow = ratio >= STRAGGLER_RATIO
    if _has_traced_ranks(profile):
        # More calls may only mean a longer recording.
        slow &= over_median(pl.col("mean_ns")) >= STRAGGLER_RATIO
    # The longest time in a collective is that of a rank which waits for the others.
    works = kernel_roles(profile).gather(places["kernel"]) != "communication"
    return places.with_columns(ratio=ratio, straggler=(slow & works).fill_null(False))


def _has_traced_ranks(profile: Profile) -> bool:
    return profile.is_trace and len(profile.ranks) > 1


def place_name(profile: Profile, rank: int | None, gpu: int | None) -> str:
    parts = [
        f"rank {rank}" if rank is not None else "",
        f"GPU {gpu}" if gpu is not None and len(profile.gpus) > 1 else "",
    ]
    return ", ".join(filter(None, parts)) or "no GPU id"


def slowest_places(profile: Profile, selection: Selection) -> dict[int, dict[str, Any]]:
    """For each kernel that has a straggler, the slowest row of its spread."""
    if not has_spread(profile):
        return {}
    slow = spread(profile, selection).filter("straggler").sort("ratio", maintain_order=True)
    return {row["kernel"]: row for row in slow.to_dicts()}


def stragglers(profile: Profile, selection: Selection) -> dict[int, Straggler]:
    places = slowest_places(profile, selection)
    return {kernel: Straggler(row["rank"], row["gpu"], row["ratio"]) for kernel, row in places.items()}


def straggler_finding(profile: Profile, kernel: Kernel, slowest: dict[str, Any]) -> Finding:
    """At stake is the time by which the slowest place exceeds the median."""
    rank, gpu, ratio = slowest["rank"], slowest["gpu"], slowest["ratio"]
    title = f"Straggler: {place_name(profile, rank, gpu)} takes {ratio:.2f}× the median time"
    stake = slowest["total_ns"] * (1 - 1 / ratio) / kernel.total_ns if kernel.total_ns else 0
    severity = "warn" if stake * (kernel.pct or 0) >= WARNING_PCT else "info"
    where = {"kernel": kernel.number, "rank": rank, "gpu": gpu}
    found = Finding(kernel, STRAGGLER_RULE, title, severity, None, (), ADVICE, stake=stake, **where)
    return _beside_the_run(profile, found) if _has_traced_ranks(profile) else found


def _beside_the_run(profile: Profile, found: Finding) -> Finding:
    """A trace shows who waits for whom. The kernel warns only on that rank, and is no surer than that."""
    from wavescope.metrics.analysis.run.coverage import cut_ranks
    from wavescope.metrics.analysis.run.summary import run_summary

    runs = (run for run in run_summary(profile, Selection()) if run.rank == found.rank)
    if verdict := next((each for run in runs for each in run.findings if each.rule == "straggler"), None):
        doubts = verdict.doubts
    else:
        doubts = ("a file of this run is cut short or damaged",) * bool(cut_ranks(profile))
        title, advice = found.title.replace("Straggler: r", "R"), f"{HOLDS_UP_NOBODY} {ADVICE}"
        found = replace(found, title=title, severity="info", advice=advice)
    return found.likely(doubts)
