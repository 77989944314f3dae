"""What compiled kernels need, and the occupancy that follows."""

from typing import Any, NamedTuple

import polars as pl

from wavescope.arch.catalogue.metrics import catalogue
from wavescope.arch.devices.device import resolve_device
from wavescope.arch.families.family import architecture
from wavescope.metrics.analysis.code.codes import kernel_numbers
from wavescope.metrics.analysis.occupancy import Occupancy, occupancies
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.variants import variant_names
from wavescope.metrics.names.demangling import demangle

RESOURCES = ("vgprs", "agprs", "sgprs", "vgpr_spills", "sgpr_spills", "lds_bytes", "scratch_bytes")


class Compiled(NamedTuple):
    facts: dict[str, Any]  # a row of the `compiled` table
    kernel: int | None
    occupancy: Occupancy | None  # at the launch bound, and without dynamic LDS

    def record(self) -> dict[str, Any]:
        named = {"name": demangle(self.facts["symbol"])}
        return self.facts | named | {"occupancy": self.occupancy and self.occupancy.record()}


def as_launches(table: pl.DataFrame) -> pl.DataFrame:
    """A profile counts the two kinds of vector register apart."""
    shared = [
        name
        for name in table["arch"].drop_nulls().unique()
        if architecture(name).facts.get("agprs_among_vgprs")
    ]
    within = pl.col("agprs").fill_null(0) * pl.col("arch").is_in(shared)
    return table.with_columns(vgprs=(pl.col("vgprs") - within).clip(1))


def with_kernels(profile: Profile, table: pl.DataFrame) -> pl.DataFrame:
    """With each row's `kernel`. A run does not say which variant it launched, so there all share one."""
    names = table["symbol"] if profile.ran else variant_names(table)
    numbers = kernel_numbers(profile, names)
    return table.with_columns(kernel=pl.Series([numbers[name] for name in names], dtype=pl.Int64))


def _worst_first(compiled: Compiled) -> tuple[object, ...]:
    facts = compiled.facts
    spills = (-(facts[name] or 0) for name in ("vgpr_spills", "scratch_bytes", "sgpr_spills"))
    waves = compiled.occupancy.pct if compiled.occupancy else facts["waves_per_simd"] or 100
    return *spills, waves, -(facts["vgprs"] or 0), facts["symbol"], facts["arch"] or "", facts["variant"] or 0


def compiled_of(profile: Profile, kernel: int) -> list[Compiled]:
    """The worst first, but before it that for the GPU which ran the kernel, or which --device names."""

    def group() -> dict[int | None, list[Compiled]]:
        chip = profile.device.arch if profile.ran or profile.device.model else ""
        found: dict[int | None, list[Compiled]] = {}
        for each in sorted(compiled_kernels(profile), key=lambda each: each.facts["arch"] != chip):
            found.setdefault(each.kernel, []).append(each)
        return found

    return profile.results.get("compiled by kernel", None, group).get(kernel, [])


def compiled_kernels(profile: Profile) -> list[Compiled]:
    def work_out() -> list[Compiled]:
        table, found = profile.table("compiled").frame.drop("rank"), []
        for (arch,), own in with_kernels(profile, table).group_by("arch", maintain_order=True):
            device = resolve_device({"gpu_arch": arch} if arch else {})[0]
            fits = occupancies(catalogue(device.arch), device, as_launches(own).to_dicts())
            found += map(Compiled, own.drop("kernel").to_dicts(), own["kernel"], fits)
        found.sort(key=_worst_first)
        return sorted(found, key=lambda each: (each.kernel is None, each.kernel)) if profile.ran else found

    return profile.results.get("compiled kernels", None, work_out)
