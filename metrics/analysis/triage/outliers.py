"""Says which of a kernel's calls were set aside, and how to leave them out."""

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

MOST_LISTED = 4


def describe_outliers(profile: Profile, scope: Selection) -> dict[int, str]:
    """By kernel. The ids are those of the first rank that has outliers of it."""
    found = profile.outliers(scope)
    if found.is_empty():
        return {}
    groups = profile.groups.filter(
        scope.group_filter(), "outlier", pl.col("kernel").is_in(found["kernel"].implode())
    )
    places = groups.group_by("kernel").agg(pl.min("rank"))
    within = replace(scope, kernels=tuple(found["kernel"]), ranks=tuple(places["rank"].drop_nulls().unique()))
    calls = (
        profile.dispatches(within)
        .join(places, ["kernel", "rank"], "semi", nulls_equal=True)
        .sort("kernel", "id")
    )
    slow = pl.col("excess_ns").is_not_null()
    runs = calls.with_columns(slow=slow, run=slow.rle_id().over("kernel")).group_by(
        "kernel", "run", maintain_order=True
    )
    first, last = pl.min("id"), pl.max("id")
    spans = runs.agg(
        pl.first("slow"),
        span=pl.when(first == last).then(pl.format("{}", first)).otherwise(pl.format("{}-{}", first, last)),
    )
    listed = spans.group_by("kernel").agg(
        slow=pl.col("span").filter("slow").head(MOST_LISTED + 1),
        others=pl.col("span").filter(~pl.col("slow")).head(MOST_LISTED + 1),
    )
    rows = found.join(listed, "kernel").select("kernel", "calls", "excess_ns", "slow", "others").rows()
    return {row[0]: _sentence(*row) for row in rows}


def _sentence(kernel: int, calls: int, excess_ns: float, slow: list[str], others: list[str]) -> str:
    ids = ", ".join(slow[:MOST_LISTED]) + (" and more" if slow[MOST_LISTED:] else "")
    which = f"One call (id {ids}) takes" if calls == 1 else f"{calls:,} calls (ids {ids}) take"
    flag = f", as -k {kernel} -d {' '.join(others)} does" if 0 < len(others) <= MOST_LISTED else ""
    them = "it" if calls == 1 else "them"
    return f"{which} {excess_ns / 1e6:,.2f} ms more than usual. The account leaves {them} out{flag}."
