"""How a launch's occupancy would change with each of its resources."""

from collections.abc import Mapping
from itertools import pairwise

from wavescope.arch.catalogue.metrics import Catalogue
from wavescope.arch.devices.device import Device
from wavescope.arch.families.hardware import occupancy_spec
from wavescope.metrics.analysis.occupancy import Occupancy, occupancies
from wavescope.metrics.evaluate.compiler import Compiler

Launch = Mapping[str, int | None]


class Chip:
    """The occupancy model of one device, which must be `modelled`."""

    def __init__(self, catalogue: Catalogue, device: Device) -> None:
        self._catalogue, self.device = catalogue, device
        self.resources = occupancy_spec(catalogue.arch).resources
        self._host = occupancy_spec(catalogue.arch).host
        self._compiler = Compiler(catalogue, device.facts(), ())

    @property
    def modelled(self) -> bool:
        return bool(self.figure("cu_wave_slots"))

    def figure(self, name: str) -> int:
        return int(self._compiler.text(name).constant or 0)

    def fit(self, launch: Launch) -> Occupancy | None:
        return occupancies(self._catalogue, self.device, [launch])[0]

    def waves_allowed(self, launch: Launch, fit: Occupancy, limiter: str) -> float:
        """On a CU, if only that limiter and the wave slots counted."""
        waves = -(-(launch["workgroup_size"] or 0) // (launch.get("wave_lanes") or self.figure("wave_size")))
        cus = self._host_cus(launch)
        groups = fit.allowed[limiter] * cus // fit.shared_by
        return waves * min(groups, cus * self.figure("cu_wave_slots") // waves) / cus

    def _host_cus(self, launch: Launch) -> int:
        """Those over which one workgroup's waves can spread."""
        return 1 if launch.get("cu_mode") else self.figure("wgp_cus")

    def curve(self, launch: Launch, resource: str) -> dict[int, Occupancy]:
        """For rising amounts of the resource, the launch's own among them."""
        step = self.figure(self.resources[resource].step)
        least = step if resource in ("vgprs", "workgroup_size") else 0
        amounts = sorted(
            {*range(least, self.figure(f"most_{resource}") + 1, step), launch[resource] or least}
        )
        fits = occupancies(self._catalogue, self.device, [{**launch, resource: n} for n in amounts])
        return {amount: fit for amount, fit in zip(amounts, fits, strict=True) if fit}

    def without_other_limits(self, launch: Launch, fit: Occupancy, resource: str) -> tuple[Launch, list[str]]:
        """With the least of the other resources that limit it as much, and their titles."""
        own = self.resources[resource].limiter
        tied = {
            name: each
            for name, each in self.resources.items()
            if each.excess and launch[name] and each.limiter in fit.limiters and each.limiter != own
        }
        least = {name: self.figure(each.step) for name, each in tied.items() if own in fit.limiters}
        return {**launch, **least}, [tied[name].title for name in least]

    def stops(self, launch: Launch, resource: str) -> list[int]:
        """The amounts worth trying: the most that each level of occupancy permits. All of them fit."""
        curve = {amount: fit for amount, fit in self.curve(launch, resource).items() if fit.waves_per_cu}
        if resource == "workgroup_size" or not curve:
            return list(curve)
        limiter = self.resources[resource].limiter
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
                f"it needs {launch['lds_bytes']:,} bytes of LDS, and a workgroup can have "
                f"{self.figure('most_lds_bytes'):,}"
            )
        if fit.waves_per_cu:
            return None
        registers = " and ".join(
            f"{launch[r]} {self.resources[r].title}"
            for r, each in self.resources.items()
            if each.limiter == "vgprs" and launch[r]
        )
        host = "CU" if launch.get("cu_mode") else self._host
        return (
            f"a workgroup of {launch['workgroup_size']} with {registers} needs more registers than a "
            f"{host} has ({self.figure('vgpr_file')} per lane on each of "
            f"{self.figure('simds') * self._host_cus(launch)} SIMDs, and {self.figure('most_vgprs')} for "
            "one wave)"
        )

    def caveats(self, launch: Launch, fit: Occupancy) -> list[str]:
        """Why the true figure could be another."""
        notes = [f"At most {fit.pct:.0f}%: {doubt}." for doubt in fit.doubts]
        if missing := [
            r.nouns[0] for name, r in self.resources.items() if r.optional and launch[name] is None
        ]:
            notes.append(f"An upper bound: the profile has no {' or '.join(missing)} counts.")
        sgprs = launch["sgprs"] if fit.allowed.get("sgprs") == fit.workgroups else None
        if sgprs and sgprs % (granule := self.figure("sgpr_granule")) == 0:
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
