"""Where a kernel's waves were when the profiler sampled them. Nothing is read until it is asked for."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.names import demangle
from wavescope.metrics.profile import Profile
from wavescope.metrics.readers import samples as reader

BY_INSTRUCTION = ("address", "instruction", "source")
BY_LINE = ("source",)
# The explorer asks again with each key, while the first read may still be under way.
_reading = threading.Lock()


class Samples(NamedTuple):
    # A row per `kernel` (its rank; null if unknown), instruction, `issued` and `reason`, with its `samples`.
    counts: pl.DataFrame
    # Why some samples have no kernel.
    unattributed: str = ""
    problems: Sequence[str] = ()


@lru_cache(maxsize=4)
def _files(profile: Profile) -> list[reader.SampleFile]:
    return reader.beside(profile.files)


def has_samples(profile: Profile) -> bool:
    return profile.format == "synthetic" or bool(_files(profile))


def only_samples(profile: Profile) -> bool:
    """Whether samples are all that there is to show: no counters and no times."""
    return not profile.counters and not profile.groups["timed"].sum() and has_samples(profile)


def samples(profile: Profile) -> Samples:
    """All samples of a profile that has some. Raises InputError if no file can be read."""
    with _reading:
        return _read(profile)


@lru_cache(maxsize=4)
def _read(profile: Profile) -> Samples:
    from wavescope.metrics.readers.samples.reading import tally

    if profile.format == "synthetic":
        from wavescope.metrics.demo.samples import sample_counts

        return Samples(_with_kernels(sample_counts(), profile))
    parts, problems = [], []
    for file in _files(profile):
        try:
            found = tally(file)
        except InputError as error:
            problems.append(str(error))
        else:
            parts.append(found.counts)
            problems += [notice.message for notice in found.notices if notice not in profile.notices]
    if not parts:
        raise InputError(problems[0])
    # The two methods sample at different intervals, so their counts do not add up.
    stochastic = [part for part in parts if part["issued"].count()]
    if 0 < len(stochastic) < len(parts):
        problems.append("The host-trap samples beside these are left out.")
    counts = _with_kernels(pl.concat(stochastic or parts), profile)
    if counts.filter(pl.col("kernel").is_null())["name"].count():
        why = "their kernels' names are not in this profile"
    elif any(file.trace for file in _files(profile)):
        why = "their ids or times do not fit the kernel trace"
    else:
        why = "their run has no kernel trace"
    return Samples(counts, why, problems)


def _with_kernels(counts: pl.DataFrame, profile: Profile) -> pl.DataFrame:
    """By name: the sampled run's dispatch ids need not be those of the counter passes."""
    ranks = {kernel.name: kernel.rank for kernel in profile.kernels}
    known = {name: ranks.get(demangle(name)) for name in counts["name"].drop_nulls().unique()}
    kernels = pl.DataFrame(list(known.items()), {"name": pl.String, "kernel": pl.Int64}, orient="row")
    return counts.join(kernels, on="name", how="left")


def hottest(counts: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """Per site: `samples`, its `pct` of all; of its own, the `stalled` share, and the main `reason`'s."""
    count, reason = pl.col("samples"), pl.col("reason")
    judged = count.filter(pl.col("issued").is_not_null()).sum()
    stalls = count.filter(reason.is_not_null())
    return (
        counts.group_by(*by, "issued", "reason")
        .agg(count.sum())
        .sort("samples", "reason", descending=[True, False])
        .group_by(by)
        .agg(
            count.sum(),
            reason.drop_nulls().first(),
            stalled=pl.when(judged > 0).then(100 * stalls.sum() / judged),
            reason_pct=pl.when(judged > 0).then(100 * stalls.first() / judged),
        )
        .with_columns(pct=100 * count / count.sum())
        .sort(-count, *by, nulls_last=True)
    )


def outcomes(counts: pl.DataFrame) -> list[tuple[str | None, float]]:
    """Each stall reason's percentage of the stochastic samples, the largest first. None is "issued"."""
    totals = counts.drop_nulls("issued").group_by("reason").agg(pl.sum("samples"))
    shares = totals.select("reason", pct=100 * pl.col("samples") / pl.sum("samples"))
    return shares.sort("pct", "reason", descending=[True, False]).rows()
