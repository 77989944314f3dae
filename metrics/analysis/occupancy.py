"""Theoretical occupancy: its limiter, and what the next step needs."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.metrics import Catalogue
from wavescope.arch.devices.device import Device
from wavescope.arch.families.hardware import occupancy_spec
from wavescope.metrics.evaluate.graph import Calculation, Node
from wavescope.metrics.evaluate.sheet import Sheet
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.table import DYNAMIC_LDS, LAUNCH

_QUANTITIES = (
    "occupancy.waves_per_cu",
    "occupancy.theoretical",
    "resident_groups",
    "next_waves_per_cu",
    "simds",
    "wgp_cus",
    "scratch_bytes",
)


class Occupancy(msgspec.Struct, frozen=True):
    waves_per_cu: float  # it can end in .5 where two CUs share their workgroups
    pct: float
    limiter: str  # one of the family's limiters, none or unknown
    limiter_title: str  # of all the limiters that hold it there; empty for none
    workgroups: int  # on a CU, or on a WGP where there are those
    allowed: dict[str, int]  # how many each limiter would allow by itself
    next_step: str | None  # such as "4 fewer VGPRs gives 5 waves per SIMD"
    shared_by: int = 1  # the CUs that hold those workgroups together
    doubts: tuple[str, ...] = ()  # each says why it may be lower
    spills: bool = False  # so it has no VGPRs to spare

    @property
    def limiters(self) -> list[str]:
        tied = (name for name, groups in self.allowed.items() if groups == self.workgroups)
        return [] if self.limiter == "none" else list(tied)

    def without_promise(self, doubt: str) -> "Occupancy":
        """LDS that is not on record may be the true limit, and then freeing anything else gains nothing."""
        if not self.next_step:
            return self
        return replace(self, next_step=None, doubts=self.doubts or (doubt,))

    def given_spills(self, spills: bool) -> "Occupancy":
        return replace(self, next_step=None, spills=True) if spills and "vgprs" in self.limiters else self

    def describe(self) -> str:
        if self.limiter == "none":
            return "Nothing on record limits occupancy." if self.doubts else "Nothing limits occupancy."
        limit = f"Occupancy is limited by {self.limiter_title}"
        if self.spills:
            return f"{limit}, but it uses scratch memory, so fewer VGPRs would likely spill more."
        if self.doubts and not self.next_step:
            return f"On record, occupancy is limited by {self.limiter_title}, but it may be lower."
        limit += ", which must change together" if self.limiters[1:] else ""
        return f"{limit}: {self.next_step}." if self.next_step else f"{limit}."

    def record(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("waves_per_cu", "pct", "limiter", "next_step", "doubts")
        }


def as_recorded(fit: Occupancy, profile: Profile, kernel: int, doubts: tuple[str, ...]) -> Occupancy:
    """With the doubts about the kernel's launches."""
    fit, unsized = replace(fit, doubts=doubts), profile.notes_about([DYNAMIC_LDS], kernel)
    return fit.without_promise(unsized[0]) if unsized else fit


def outputs(sheet: Sheet) -> dict[str, Node]:
    """The columns that `from_row` reads."""
    spec = occupancy_spec(sheet.catalogue.arch)
    excesses = filter(None, (resource.excess for resource in spec.resources.values()))
    names = (*_QUANTITIES, *(f"groups_by_{limiter}" for limiter in spec.limiters), *excesses)
    return {name: sheet.text(name).node for name in names}


def from_row(row: Mapping[str, Any], arch: str | None) -> Occupancy | None:
    if row["occupancy.theoretical"] is None:
        return None
    spec, groups, pct = occupancy_spec(arch), int(row["resident_groups"]), row["occupancy.theoretical"]
    allowed = {limiter: int(row[f"groups_by_{limiter}"]) for limiter in spec.limiters}
    limiter = "none" if pct >= 100 else min(allowed, key=allowed.__getitem__)
    sheddable = [resource for resource in spec.resources.values() if resource.excess]
    step = None
    if any(resource.limiter == limiter for resource in sheddable):
        shed = ((int(row[resource.excess]), resource.nouns) for resource in sheddable)
        needs = [f"{count} fewer {one if count == 1 else several}" for count, (one, several) in shed if count]
        listed = " and ".join(filter(None, [", ".join(needs[:-1]), *needs[-1:]]))
        waves = row["next_waves_per_cu"] / row["simds"]
        verb, noun = "gives" if len(needs) == 1 else "give", "wave" if waves == 1 else "waves"
        step = f"{listed} {verb} {waves:g} {noun} per SIMD"
    title = " and ".join(spec.limiters[name] for name in allowed if allowed[name] == groups and pct < 100)
    resident = row["occupancy.waves_per_cu"]
    return Occupancy(
        resident if resident % 1 else int(resident),
        pct,
        limiter,
        title,
        groups,
        allowed,
        step,
        int(row["wgp_cus"]),
    )


def occupancies(
    catalogue: Catalogue, device: Device, shapes: Sequence[Mapping[str, int | None]]
) -> list[Occupancy | None]:
    """For launch shapes with the keys of `table.LAUNCH`. None where the shape or the chip is not known."""
    sheet = Sheet(catalogue, device.facts(), LAUNCH)
    frame = pl.DataFrame({name: [shape.get(name) for shape in shapes] for name in LAUNCH}, strict=False)
    rows = Calculation(frame.cast(pl.Float64)).rows(outputs(sheet))
    return [from_row(row, catalogue.arch) for row in rows]
