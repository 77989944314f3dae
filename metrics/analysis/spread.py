"""How a kernel's time is spread over ranks and GPUs."""

import msgspec
import polars as pl

from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

# From this multiple of the median on, the others are kept waiting by more than ordinary jitter.
STRAGGLER_RATIO = 1.2


class Straggler(msgspec.Struct, frozen=True):
    rank: int | None
    gpu: int | None
    ratio: float  # its total time in the kernel, over the median of all places


def has_spread(profile: Profile) -> bool:
    return len(profile.ranks) > 1 or len(profile.gpus) > 1


def spread(profile: Profile, selection: Selection) -> pl.DataFrame:
    """A row per kernel, rank and GPU, with its timings, their `ratio` to the median, and `straggler`."""
    total = pl.col("total_ns")
    # The lower median, so that one of two places can stand out.
    ratio = total / total.quantile(0.5, "lower").over("kernel")
    return profile.timings(selection, ["kernel", "rank", "gpu"]).with_columns(
        ratio=ratio, straggler=(ratio >= STRAGGLER_RATIO).fill_null(False)
    )


def stragglers(profile: Profile, selection: Selection) -> dict[int, Straggler]:
    """The slowest place of each kernel that has a straggler."""
    if not has_spread(profile):
        return {}
    slow = spread(profile, selection).filter("straggler").sort("ratio", maintain_order=True)
    return {
        kernel: Straggler(*rest) for kernel, *rest in slow.select("kernel", "rank", "gpu", "ratio").rows()
    }
