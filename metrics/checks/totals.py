"""Counts that are far above the totals that must hold them."""

import operator
from functools import reduce

import polars as pl
from msgspec.structs import replace

from wavescope.arch.devices.device import resolve_device
from wavescope.arch.errors import Notice, first_few
from wavescope.arch.families.checks import check_spec
from wavescope.arch.families.family import possible_families, spellings
from wavescope.metrics.checks.counts import CODE, WRAPPED
from wavescope.metrics.checks.times import doubt_of
from wavescope.metrics.checks.touched import extent_of_rows
from wavescope.metrics.model.passes import Amended
from wavescope.metrics.model.table import RankData


def within_totals(data: RankData) -> RankData:
    """Only the size of a wrapped count shows which side is false. A total of 0 may just not be counted."""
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
    beyond = []
    for count, within in wholes.items():
        whole = reduce(operator.add, map(values.get_column, within))
        if (rows := values[count] > whole * margin.times + margin.more).any():
            beyond.append((rows & (whole > 0)).fill_null(False))
    if not beyond:
        return data
    wrapped = pl.DataFrame([rows & (values[rows.name] >= WRAPPED) for rows in beyond])
    disputed = pl.DataFrame([rows & ~wrapped[rows.name] for rows in beyond])

    def notice(found: pl.DataFrame, ending: str) -> Notice:
        extent = extent_of_rows(data.dispatches, found.select(pl.any_horizontal("*")).to_series())
        named = [f"{rows.name} is far above {' + '.join(wholes[rows.name])}" for rows in found if rows.any()]
        return Notice(CODE, f"In {extent}, {first_few(named)}{ending}")

    if false := [values[rows.name].set(rows, None) for rows in wrapped if rows.any()]:
        said = notice(wrapped, ", as when a count wraps around. Those values are left out.")
        data = replace(data, counters=Amended(data.counters, false), notices=[*data.notices, said])
    doubts = [
        doubt
        for rows in disputed
        for within in [wholes[rows.name]]
        for doubt in doubt_of(
            data.dispatches, rows, [rows.name, *within], f"{rows.name} is far above {' + '.join(within)}"
        )
    ]
    if not doubts:
        return data
    said = notice(disputed, ". Either side may be false, so both are kept and doubted.")
    return replace(data, notices=[*data.notices, said], doubts=[*data.doubts, *doubts])
