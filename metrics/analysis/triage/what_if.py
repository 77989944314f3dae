"""How a launch's occupancy would change with each of its resources."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from wavescope.arch.catalogue import Catalogue
from wavescope.arch.device import Device
from wavescope.metrics.compiler import Compiler
from wavescope.metrics.triage.occupancy import Occupancy, occupancies

Launch = Mapping[str, int | None]


class Resource(NamedTuple):
    title: str
    limiter: str  # AGPRs count against the VGPRs' limit


# By their columns in the dispatch table.
RESOURCES = {
    "vgprs": Resource("VGPRs", "vgprs"),
    "agprs": Resource("AGPRs", "vgprs"),
    "sgprs": Resource("SGPRs", "sgprs"),
    "lds_bytes": Resource("LDS", "lds"),
    "workgroup_size": Resource("workgroup size", "workgroups"),
}
REGISTER_STEP = 4


class Chip:
    """The occupancy model of one device, which must be `modelled`."""

    def __init__(self, catalogue: Catalogue, device: Device) -> None:
        self._catalogue, self.device = catalogue, device
        self._compiler = Compiler(catalogue, device.facts(), ())

    @property
    def modelled(self) -> bool:
        return self._catalogue.defines("cu_wave_slots") and bool(self.figure("cu_wave_slots"))

    def figure(self, name: str) -> int:
        return int(self._compiler.name(name).constant or 0)

    def fit(self, launch: Launch) -> Occupancy | None:
        return occupancies(self._catalogue, self.device, [launch])[0]

    def waves_allowed(self, launch: Launch, fit: Occupancy, limiter: str) -> int:
        """On a CU, if only that limiter and the wave slots counted."""
        waves = -(-(launch["workgroup_size"] or 0) // self.figure("wave_size"))
        return waves * min(fit.allowed[limiter], self.figure("cu_wave_slots") // waves)

    def curve(self, launch: Launch, resource: str) -> dict[int, Occupancy]:
        """For rising amounts of the resource, the launch's own among them."""
        granule = {"lds_bytes": "lds_granule", "workgroup_size": "wave_size"}.get(resource)
        step = self.figure(granule) if granule else REGISTER_STEP
        least = step if resource in ("vgprs", "workgroup_size") else 0
        amounts = sorted(
            {*range(least, self.figure(f"most_{resource}") + 1, step), launch[resource] or least}
        )
        fits = occupancies(self._catalogue, self.device, [{**launch, resource: n} for n in amounts])
        return {amount: fit for amount, fit in zip(amounts, fits, strict=True) if fit}

    def stops(self, launch: Launch, resource: str) -> list[int]:
        """The amounts worth trying: the most that each level of occupancy permits. All of them fit."""
        curve = {amount: fit for amount, fit in self.curve(launch, resource).items() if fit.waves_per_cu}
        if resource == "workgroup_size" or not curve:
            return list(curve)
        limiter = RESOURCES[resource].limiter
        allowed = {amount: self.waves_allowed(launch, fit, limiter) for amount, fit in curve.items()}
        edges = (amount for amount, above in pairwise(curve) if allowed[amount] != allowed[above])
        return sorted({min(curve), *edges, max(curve)})

    def better_workgroup(self, launch: Launch, fit: Occupancy) -> tuple[int, Occupancy] | None:
        """The nearest of the workgroup sizes that give the most waves, if that is more than now."""
        own = launch["workgroup_size"] or 0
        sizes = self.curve(launch, "workgroup_size").items()
        best = min(sizes, key=lambda pair: (-pair[1].waves_per_cu, abs(pair[0] - own)))
        return best if best[1].waves_per_cu > fit.waves_per_cu else None

    def misfit(self, launch: Launch, fit: Occupancy) -> str | None:
        """Why not even one workgroup fits on a CU."""
        if not fit.allowed["lds"]:
            return (
                f"it needs {launch['lds_bytes']:,} bytes of LDS, and a CU has {self.figure('lds_per_cu'):,}"
            )
        if fit.waves_per_cu:
            return None
        registers = " and ".join(f"{launch[r]} {RESOURCES[r].title}" for r in ("vgprs", "agprs") if launch[r])
        return (
            f"a workgroup of {launch['workgroup_size']} with {registers} needs more registers than a CU has "
            f"({self.figure('vgpr_file')} per lane on each of {self.figure('simds')} SIMDs)"
        )

    def caveats(self, launch: Launch, fit: Occupancy) -> list[str]:
        """Why the true figure could be another."""
        notes = []
        if missing := [RESOURCES[name].title[:-1] for name in ("agprs", "sgprs") if launch[name] is None]:
            notes.append(f"An upper bound: the profile has no {' or '.join(missing)} counts.")
        sgprs, granule = launch["sgprs"], self.figure("sgpr_granule")
        if sgprs and sgprs % granule == 0 and fit.allowed["sgprs"] == fit.workgroups_per_cu:
            fewest = sgprs - granule + 1
            if (best := self.fit({**launch, "sgprs": fewest})) and best.pct > fit.pct:
                notes.append(
                    f"{sgprs} SGPRs is ambiguous: profiles round up, and {fewest} would give {best.pct:.0f}%."
                )
        if launch["lds_bytes"] and not self.figure("lds_granule_verified"):
            notes.append(
                f"The LDS granule of {self.device.arch}, {self.figure('lds_granule'):,} bytes, is unverified."
            )
        return notes
