"""What compiled kernels need, and the occupancy that follows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.metrics import catalogue
from wavescope.arch.devices.device import resolve_device
from wavescope.arch.families.family import architecture
from wavescope.arch.families.targets import chips_of
from wavescope.metrics.analysis.code.codes import kernel_numbers
from wavescope.metrics.analysis.occupancy import Occupancy, occupancies
from wavescope.metrics.model.profile import EVERYTHING, Profile
from wavescope.metrics.model.table import DYNAMIC_LDS, UNSIZED_LDS
from wavescope.metrics.model.variants import variant_names
from wavescope.metrics.names.demangling import demangle
from wavescope.metrics.support.grouping import group_by

RESOURCES = ("vgprs", "agprs", "sgprs", "vgpr_spills", "sgpr_spills", "lds_bytes", "scratch_bytes")


class Compiled(NamedTuple):
    facts: dict[str, Any]  # a row of the `compiled` table
    kernel: int | None
    occupancy: Occupancy | None  # at the launch bound, and with the LDS that is known

    def record(self) -> dict[str, Any]:
        named = {"name": demangle(self.facts["symbol"])}
        return self.facts | named | {"occupancy": self.occupancy and self.occupancy.record()}


def as_launches(table: pl.DataFrame, chip: str | None) -> pl.DataFrame:
    """A profile counts the two kinds of vector register apart."""
    within = pl.col("agprs").fill_null(0) * bool(architecture(chip).facts.get("agprs_among_vgprs"))
    return table.with_columns(vgprs=(pl.col("vgprs") - within).clip(1))


def _known_chip(profile: Profile, table: pl.DataFrame) -> str | None:
    """The one that ran, or that --device names. That of a build's other kernels proves nothing."""
    arch = profile.device.arch
    return arch if profile.ran or profile.device.model or arch not in table["arch"].to_list() else None


def _beside_launches(profile: Profile, table: pl.DataFrame) -> pl.DataFrame:
    """A launch with more LDS than rounding explains shows that some of it is sized at launch."""
    launched = profile.shapes(EVERYTHING).group_by("kernel").agg(pl.max("lds_bytes"))
    most = pl.col("kernel").replace_strict(*launched, default=None, return_dtype=pl.Int64)
    has_more = most >= pl.col("lds_bytes") + profile.device.facts().get("lds_granule", float("inf"))
    return table.with_columns(pl.when(~has_more.fill_null(False)).then(DYNAMIC_LDS))


def _fits_on(chip: str, table: pl.DataFrame) -> list[Occupancy | None]:
    device = resolve_device({"gpu_arch": chip})[0]
    fits = occupancies(catalogue(device.arch), device, as_launches(table, device.arch).to_dicts())
    facts = device.facts()
    return [fit or _as_stated(waves, facts) for fit, waves in zip(fits, table["waves_per_simd"], strict=True)]


def _as_stated(waves: int | None, facts: Mapping[str, float]) -> Occupancy | None:
    """Remarks lack the workgroup size, so theirs is the compiler's own figure, with no limiter or advice."""
    if not waves or waves > facts.get("wave_slots", 0):
        return None
    pct = 100 * waves / facts["wave_slots"]
    return Occupancy(waves * int(facts["simds"]), pct, "none" if pct == 100 else "unknown", "", 0, {}, None)


def _fit(row: dict[str, Any], on_each_chip: list[Occupancy | None]) -> Occupancy | None:
    """A generic target has the lowest of its chips, as in LLVM, and only advice that holds on all."""
    if not (fits := list(filter(None, on_each_chip))):
        return None
    fit = min(fits, key=lambda each: each.pct)
    if any(each.next_step != fit.next_step for each in fits):
        fit = replace(fit, next_step=None)
    fit = fit.without_promise(UNSIZED_LDS) if row[DYNAMIC_LDS] is None else fit
    return fit.given_spills(bool(row["vgpr_spills"]))


def may_spill(profile: Profile, kernel: int, scratch_bytes: float | None) -> bool:
    """The compiler knows. Without its figures, scratch memory is the only sign."""
    own = compiled_of(profile, kernel) if profile.has_table("compiled") else []
    counted = own[0].facts["vgpr_spills"] if own else None
    return bool(scratch_bytes if counted is None else counted)


def with_kernels(profile: Profile, table: pl.DataFrame) -> pl.DataFrame:
    """With each row's `kernel`. A run does not say which variant it launched, so there all share one."""
    names = table["symbol"] if profile.ran else variant_names(table)
    numbers = kernel_numbers(profile, names)
    return table.with_columns(kernel=pl.Series([numbers[name] for name in names], dtype=pl.Int64))


def _worst_first(compiled: Compiled) -> tuple[object, ...]:
    facts = compiled.facts
    spills = (-(facts[name] or 0) for name in ("vgpr_spills", "scratch_bytes", "sgpr_spills"))
    waves = compiled.occupancy.pct if compiled.occupancy else 100, facts["waves_per_simd"] or 0
    return *spills, waves, -(facts["vgprs"] or 0), facts["symbol"], facts["arch"] or "", facts["variant"] or 0


def compiled_of(profile: Profile, kernel: int) -> list[Compiled]:
    """The worst first, but before it that for the GPU which ran the kernel, or which --device names."""

    def group() -> dict[int | None, list[Compiled]]:
        chip = profile.device.arch if profile.ran or profile.device.model else ""
        ordered = sorted(compiled_kernels(profile), key=lambda each: each.facts["arch"] != chip)
        return group_by(ordered, lambda each: each.kernel)

    return profile.results.get("compiled by kernel", None, group).get(kernel, [])


def compiled_kernels(profile: Profile) -> list[Compiled]:
    def work_out() -> list[Compiled]:
        table, found = profile.table("compiled").frame.drop("rank"), list[Compiled]()
        known = _known_chip(profile, table)
        table = with_kernels(profile, table).with_columns(pl.col("arch").fill_null(pl.lit(known)))
        table = _beside_launches(profile, table) if profile.ran else table
        for (arch,), own in table.group_by("arch", maintain_order=True):
            rows, by_chip = (
                own.drop("kernel").to_dicts(),
                [_fits_on(chip, own) for chip in chips_of(arch, known)],
            )
            fits = (_fit(row, each) for row, *each in zip(rows, *by_chip, strict=True))
            found += map(Compiled, rows, own["kernel"], fits)
        found.sort(key=_worst_first)
        return sorted(found, key=lambda each: (each.kernel is None, each.kernel)) if profile.ran else found

    return profile.results.get("compiled kernels", None, work_out)
