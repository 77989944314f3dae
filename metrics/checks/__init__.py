"""Every check of the records. Each corrects what it can prove, sets aside what cannot be true, or doubts.

They run in three lists: on each pass as its file has it, on each rank once its passes are joined, and on
the open profile. The results of the first two are cached, so they use only what the files record.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl
from msgspec.structs import replace

from wavescope.arch.errors import Notice
from wavescope.metrics.checks import counts, kinds, launches, outliers, repeats, silence, times, totals
from wavescope.metrics.checks.touched import Touched, summed_up
from wavescope.metrics.model.passes import PASS_TIMES, Pass
from wavescope.metrics.model.table import RankData

if TYPE_CHECKING:
    from wavescope.metrics.model.profile import Profile

PASS_CHECKS = (repeats.drop_duplicates, repeats.merge_replays, times.within_window)
RANK_CHECKS = (
    kinds.only_kernels,
    times.disputed_times,
    counts.raw_accumulator,
    counts.within_reach,
    totals.within_totals,
    counts.repeated_waves,
    outliers.mark_outliers,
)
PROFILE_CHECKS = (
    times.missing_durations,
    launches.halved_registers,
    launches.incomplete_launches,
    launches.unsized_lds,
    counts.lower_limits,
    silence.silent_counters,
)


def check_passes(passes: Sequence[Pass]) -> tuple[list[Pass], list[Notice]]:
    checked: list[Pass] = []
    touched: list[Touched] = []
    for each in passes:
        for check in PASS_CHECKS:
            each, found = check(each)
            touched += found
        checked.append(each)
    return checked, summed_up(touched)


def check_rank(data: RankData) -> RankData:
    data = replace(data, dispatches=data.dispatches.with_columns(excess_ns=pl.lit(None, pl.Float64)))
    for check in RANK_CHECKS:
        data = check(data)
    return replace(data, dispatches=data.dispatches.drop(PASS_TIMES, strict=False))


def check_profile(profile: "Profile", occupancy: launches.OccupancyOf) -> None:
    """Adds to the profile's notices and doubts."""
    for check in PROFILE_CHECKS:
        check(profile, occupancy)
