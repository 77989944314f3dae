"""How much a kernel's duration varies for no reason."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from wavescope.metrics.compare.changes import Change
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

# With fewer launches, nothing tells an outlier from the rest.
LEAST_LAUNCHES = 5
# A deviation this many times that of the typical launches comes from a few others, such as a warm-up.
OUTLIER_DOMINATED = 3
SIGMAS_PER_MAD = 1.4826


class Typical(NamedTuple):
    median: float
    deviation: float


def jitter(profile: Profile, scope: Selection) -> dict[int, float | None]:
    """Each kernel's deviation among launches of one shape. Larger launches take longer, which is no noise."""
    calls, total = pl.col("dispatches").cast(pl.Float64), pl.col("total_ns")
    between = (total * total / calls).sum() - total.sum() ** 2 / calls.sum()
    shapes = profile.shapes(scope).group_by("kernel").agg(between=between, shapes=pl.len())
    overall = pl.col("std_ns") ** 2 * (calls - 1)
    within = ((overall - pl.col("between")).clip(lower_bound=0) / (calls - pl.col("shapes"))).sqrt()
    # Untimed dispatches would upset the sums.
    all_timed = (total - pl.col("mean_ns") * calls).abs() < 1e-6 * total
    deviation = pl.when(~all_timed).then("std_ns").when(calls > pl.col("shapes")).then(within)
    return dict(
        profile.timings(scope, ["kernel"]).join(shapes, on="kernel").select("kernel", deviation).rows()
    )


def typical(profile: Profile, scope: Selection, kernels: Sequence[int]) -> dict[int, Typical]:
    ns = pl.col("ns")
    grouped = profile.dispatches(scope.of_kernels(*kernels)).group_by("kernel")
    rows = grouped.agg(ns.median(), deviation=SIGMAS_PER_MAD * (ns - ns.median()).abs().median()).rows()
    return {kernel: Typical(*rest) for kernel, *rest in rows}


def without_outliers(change: Change, base: Typical, new: Typical) -> Change:
    """A few slow launches must not pass off a shift of all the others as noise."""
    spread, shift = max(base.deviation, new.deviation), new.median - base.median
    inflated = (change.spread or 0) > OUTLIER_DOMINATED * spread
    if inflated and abs(shift) > spread and shift * (change.difference or 0) > 0:
        return Change(change.base, change.new, spread, change.better)
    return change
