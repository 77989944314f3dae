"""Where a kernel's waves were when the profiler sampled them. Nothing is read until it is asked for."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from wavescope.arch.errors import Notice
from wavescope.metrics.analysis.code.codes import Code, kernel_numbers
from wavescope.metrics.model.profile import Profile

BY_INSTRUCTION = ("address", "instruction", "source")


class Samples(NamedTuple):
    # A row per `kernel` (its number; null if unknown), instruction, `issued` and `reason`, with `samples`.
    counts: pl.DataFrame
    # Why some samples have no kernel.
    unattributed: str = ""
    notices: Sequence[Notice] = ()  # those that the profile does not have already


def samples(profile: Profile) -> Samples:
    """All samples of a profile that has some. Raises InputError if no file can be read."""
    return profile.results.get("samples", None, lambda: _attribute(profile))


def _attribute(profile: Profile) -> Samples:
    table = profile.table("samples")
    counts = _with_kernels(table.frame, profile)
    if counts.filter(pl.col("kernel").is_null())["name"].count():
        why = "their kernels' names are not in this profile"
    elif counts["traced"].any():
        why = "their ids or times do not fit the kernel trace"
    else:
        why = "their run has no kernel trace"
    return Samples(counts, why, [notice for notice in table.notices if notice not in profile.noted])


def _with_kernels(counts: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    numbers = kernel_numbers(profile, counts["name"])
    return counts.with_columns(
        kernel=pl.col("name").replace_strict(numbers, default=None, return_dtype=pl.Int64)
    )


def sampled_code(profile: Profile, counts: pl.DataFrame) -> Code:
    """Of one kernel's counts. Without addresses, the hottest instruction comes first."""
    sites = hottest(counts, BY_INSTRUCTION).sort("address", nulls_last=True, maintain_order=True)
    text, kernel = pl.col("instruction").fill_null("(not disassembled)"), counts["kernel"][0]
    rows = sites.with_columns(text=text, cost="samples", object=0)
    return Code("samples", rows, "" if kernel is None else profile.kernels[kernel].name, kernel)


def hottest(counts: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """Per site: `samples`, its `pct` of all; of its own, the `stalled` share, and the main `reason`'s."""
    count, reason = pl.col("samples"), pl.col("reason")
    stochastic = count.filter(pl.col("issued").is_not_null()).sum()
    stalls = count.filter(reason.is_not_null())
    return (
        counts.group_by(*by, "issued", "reason")
        .agg(count.sum())
        .sort("samples", "reason", descending=[True, False])
        .group_by(by)
        .agg(
            count.sum(),
            reason.drop_nulls().first(),
            stalled=pl.when(stochastic > 0).then(100 * stalls.sum() / stochastic),
            reason_pct=pl.when(stochastic > 0).then(100 * stalls.first() / stochastic),
        )
        .with_columns(pct=100 * count / count.sum())
        .sort(-count, *by, nulls_last=True)
    )


def outcomes(counts: pl.DataFrame) -> list[tuple[str | None, float]]:
    """Each stall reason's percentage of the stochastic samples, the largest first. None is "issued"."""
    totals = counts.drop_nulls("issued").group_by("reason").agg(pl.sum("samples"))
    shares = totals.select("reason", pct=100 * pl.col("samples") / pl.sum("samples"))
    return shares.sort("pct", "reason", descending=[True, False]).rows()
