"""Launch facts that are halved, missing or incomplete."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import polars as pl

from wavescope.arch.errors import Notice, first_few
from wavescope.arch.families.checks import check_spec
from wavescope.metrics.checks.touched import extent_of_kernels
from wavescope.metrics.model.means import means_of
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import DYNAMIC_LDS, UNSIZED_LDS, Doubt

if TYPE_CHECKING:
    from wavescope.metrics.model.profile import Profile

# The theoretical occupancy of each row of launch shapes, in percent.
OccupancyOf = Callable[[pl.DataFrame], pl.Series]
UNCERTAIN = "occupancy-uncertain"


def halved_registers(profile: "Profile", occupancy: OccupancyOf) -> None:
    """In a sound file, VGPRs and AGPRs add up to whole granules."""
    if profile.device.arch not in check_spec(profile.device.arch).halved_registers:
        return
    shapes, doubled = profile.shapes(Selection()).filter(pl.col("vgprs") > 0), pl.col("vgprs") * 2
    if shapes.is_empty() or shapes["agprs"].sum():
        return
    now, if_doubled = occupancy(shapes), occupancy(shapes.with_columns(doubled))
    if ((if_doubled == 0) & (now > 0)).any():
        return
    if (shapes["vgprs"] % int(profile.device.facts()["vgpr_granule"])).sum():
        profile.amend(doubled)
        message = (
            f"The VGPR counts of {extent_of_kernels(profile.groups, shapes['kernel'].to_list())} are "
            "doubled. Until May 2026, rocprofv3 recorded half of this chip's vector registers. They "
            "include any AGPRs."
        )
        profile.noted.append(Notice("registers-corrected", message))
        return
    changed = shapes.with_columns(pct=if_doubled).filter(now != if_doubled).unique("kernel", keep="first")
    for kernel, pct in changed.select("kernel", "pct").rows():
        note = f"the profiler may have halved its VGPR count, and then its occupancy is {pct:.0f}%"
        profile.doubts.append(Doubt(frozenset(["vgprs"]), note, frozenset([profile.kernels[kernel].name])))
    if kernels := sorted(changed["kernel"]):
        pct = changed.sort("kernel")["pct"][0]
        message = (
            f"{_named(profile, kernels)}, may have twice the VGPRs on record, which would leave "
            f"{'the first' if kernels[1:] else 'it'} {pct:.0f}% occupancy. Until May 2026, rocprofv3 "
            "recorded half of them on this chip, and nothing here tells. Add the compiled kernel with --with."
        )
        profile.noted.append(Notice(UNCERTAIN, message))


def incomplete_launches(profile: "Profile", _: OccupancyOf) -> None:
    """Counters can show that a kernel uses what the profile does not record. That is a doubt, not a proof."""
    for column, fact in check_spec(profile.device.arch).incomplete.items():
        signs = [name for name in fact.signs if name in profile.counters]
        if not signs or (fact.layouts and profile.format not in fact.layouts):
            continue
        shapes = profile.shapes(Selection()).filter(
            pl.col(column).eq_missing(fact.recorded), pl.col("vgprs") > 0
        )
        if shapes.is_empty():
            continue
        busy = means_of(profile, Selection(), signs, ["kernel"]).filter(pl.any_horizontal(pl.col(signs) > 0))
        if kernels := sorted(set(busy["kernel"]) & set(shapes["kernel"])):
            names = frozenset(profile.kernels[kernel].name for kernel in kernels)
            note = f"it runs {fact.what}, so its occupancy may be lower"
            profile.doubts.append(Doubt(frozenset([fact.affects]), note, names))
            message = f"{_named(profile, kernels)}: {fact.what}, so occupancy is an upper limit. {fact.why}."
            profile.noted.append(Notice(UNCERTAIN, message))


def unsized_lds(profile: "Profile", _: OccupancyOf) -> None:
    """A kernel with no LDS on record may have some: if it runs LDS instructions, or if nothing tells."""
    fact = check_spec(profile.device.arch).incomplete.get("lds_bytes")
    if not fact or profile.format in fact.complete:
        return
    signs = [name for name in fact.signs if name in profile.counters]
    if not signs and profile.format not in fact.layouts:
        return
    kernels = set(profile.shapes(Selection()).filter(pl.col("vgprs") > 0, lds_bytes=fact.recorded)["kernel"])
    if kernels and signs:
        means = means_of(profile, Selection(), signs, ["kernel"])
        kernels -= set(means.filter(pl.max_horizontal(signs) == 0)["kernel"])
    if names := frozenset(profile.kernels[kernel].name for kernel in kernels):
        profile.doubts.append(Doubt(frozenset([DYNAMIC_LDS]), UNSIZED_LDS, names))


def _named(profile: "Profile", kernels: Sequence[int]) -> str:
    labels = first_few([profile.kernels[kernel].label for kernel in kernels])
    return f"{labels}, in {extent_of_kernels(profile.groups, kernels)}"
