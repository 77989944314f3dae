"""Counts that are far above the totals that must hold them."""

import polars as pl
from msgspec.structs import replace

from wavescope.arch.devices.device import resolve_device
from wavescope.arch.errors import Notice, first_few
from wavescope.arch.families.checks import check_spec
from wavescope.arch.families.family import possible_families, spellings
from wavescope.metrics.checks.counts import CODE
from wavescope.metrics.checks.touched import extent_of_rows
from wavescope.metrics.model.passes import Amended
from wavescope.metrics.model.table import RankData


def within_totals(data: RankData) -> RankData:
    """A total of 0 refutes nothing, since the chip may not count it."""
    if not (held := set(data.counters.names)):
        return data
    arch = resolve_device(data.system)[0].arch
    chips = (next(iter(family.architectures), None) for family in possible_families(arch))
    margin = check_spec(arch).beyond_total

    def recorded(counters: list[str]) -> list[str]:
        found = (next((name for name in spellings(each, arch) if name in held), "") for each in counters)
        return list(filter(None, found))

    wholes = {
        count: within
        for chip in chips
        for total in check_spec(chip).totals
        if len(within := recorded(total.within)) == len(total.within)
        for count in recorded(total.counts)
    }
    if not wholes:
        return data
    values = data.counters.fetch(sorted(set(wholes).union(*wholes.values())))
    beyond = values.select(
        ((whole > 0) & (pl.col(count) > margin.times * whole + margin.more)).fill_null(False).alias(count)
        for count, within in wholes.items()
        for whole in [pl.sum_horizontal(within, ignore_nulls=False)]
    )
    if not (false := [rows for rows in beyond if rows.any()]):
        return data
    extent = extent_of_rows(data.dispatches, beyond.select(pl.any_horizontal("*")).to_series())
    named = first_few([f"{rows.name} is far above {' + '.join(wholes[rows.name])}" for rows in false])
    message = f"In {extent}, {named}, as when a count wraps around. Those values are left out."
    counters = Amended(data.counters, [values[rows.name].set(rows, None) for rows in false])
    return replace(data, counters=counters, notices=[*data.notices, Notice(CODE, message)])
