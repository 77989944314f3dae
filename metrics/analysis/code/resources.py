"""What compiled kernels need, and the occupancy that follows."""

from typing import Any, NamedTuple

import polars as pl

from wavescope.arch.catalogue.metrics import catalogue
from wavescope.arch.devices.device import resolve_device
from wavescope.arch.families.family import architecture
from wavescope.metrics.analysis.code.codes import kernel_numbers
from wavescope.metrics.analysis.occupancy import Occupancy, occupancies
from wavescope.metrics.model.profile import Profile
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


def compiled_kernels(profile: Profile) -> list[Compiled]:
    def work_out() -> list[Compiled]:
        table, found = profile.table("compiled").frame.drop("rank"), []
        numbers = kernel_numbers(profile, table["symbol"])
        for (arch,), own in table.group_by("arch", maintain_order=True):
            device = resolve_device({"gpu_arch": arch} if arch else {})[0]
            fits = occupancies(catalogue(device.arch), device, as_launches(own).to_dicts())
            found += [
                Compiled(row, numbers[row["symbol"]], fit)
                for row, fit in zip(own.to_dicts(), fits, strict=True)
            ]
        return sorted(found, key=lambda each: (each.kernel is None, each.kernel))

    return profile.results.get("compiled kernels", None, work_out)
