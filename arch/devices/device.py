"""Resolves the GPU that a profile ran on: flags, then the profile's record, then the table of models."""

import math
from collections.abc import Mapping
from typing import Any

import msgspec

from wavescope.arch.devices import models
from wavescope.arch.devices.sysinfo import (
    COLUMN_OF_FACT,
    IN_GHZ,
    canonical_record,
    check_corrections,
    parse_corrections,
)
from wavescope.arch.errors import Notice
from wavescope.arch.families.family import architecture

__all__ = [
    "Device",
    "canonical_record",
    "named_device",
    "parse_corrections",
    "resolve_device",
    "unconfirmed_facts",
]

BYTES_PER_CHANNEL_CYCLE = 32
CUS_PER_SQC = 2
MEMORY_COLUMNS = ("max_mclk", "num_memory_channels", "hbm_bw")
# Profilers have stored the idle memory clock, or the shader clock, as the highest memory clock.
CREDIBLE_MEMORY_CLOCK = (0.8, 1.25)


class Device(msgspec.Struct, frozen=True):
    """One GPU, or one partition of it. A field is None where unknown."""

    model: str | None = None
    arch: str | None = None
    cus: int | None = None
    ses: int | None = None
    sqcs: int | None = None
    gl1s: int | None = None
    xcds: int | None = None
    pipes: int | None = None
    l2_channels: int | None = None
    lds_banks: int | None = None
    wave_size: int | None = None
    waves_per_cu: int | None = None
    memory_channels: int | None = None
    ghz: float | None = None
    memory_ghz: float | None = None
    hbm_peak: float | None = None
    compute_partition: str | None = None
    memory_partition: str | None = None

    def facts(self) -> dict[str, float]:
        """The numbers that a formula may name."""
        own = msgspec.structs.asdict(self).items()
        known = {fact: float(value) for fact, value in own if isinstance(value, int | float)}
        return {**architecture(self.arch).facts, **known}

    def sysinfo(self) -> dict[str, float | str]:
        """The known fields under the column names, and in the units, of sysinfo.csv."""
        return {
            COLUMN_OF_FACT[fact]: round(value * 1000, 6) if fact in IN_GHZ else value
            for fact, value in msgspec.structs.asdict(self).items()
            if value is not None
        }


def unconfirmed_facts(device: Device) -> list[str]:
    """Those that the table of models has from no profile or data sheet."""
    model = models.table(device.arch).models.get(device.model or "") if device.arch else None
    return model.unverified if model else []


def named_device(name: str) -> Device:
    """A whole device from the table. An architecture or a series stands for its default model."""
    return resolve_device({}, name)[0]


def resolve_device(
    record: Mapping[str, str], model: str | None = None, corrections: Mapping[str, str] = {}
) -> tuple[Device, list[Notice]]:
    """The device behind a row of sysinfo.csv, given `--device` and `--specs-correction`."""
    flags = check_corrections(corrections)
    recorded = canonical_record(record)
    choice = flags.pop("gpu_model", None) or flags.pop("gpu_arch", None) or model
    flags.pop("gpu_arch", None)
    arch, name = models.identify(recorded)
    notices = []
    if choice is not None:
        chosen_arch, chosen = models.read_choice(choice)
        if arch and not _agrees(recorded, arch, name, chosen_arch, chosen):
            message = (
                f"The profile records {name or arch}; using the figures of {chosen or chosen_arch} as asked."
            )
            notices.append(Notice("device-corrected", message))
            recorded, arch, name = {}, None, None
        name = chosen or name or (None if arch else next(iter(models.models_of(chosen_arch)), None))
        arch = arch or chosen_arch

    design = models.table(arch).designs.get(arch) if arch else None
    if design and design.by_cus:
        recorded = {column: value for column, value in recorded.items() if column not in MEMORY_COLUMNS}
    draft = _Draft(flags, recorded)
    draft.assumed += [design.caveat] if design and design.caveat else []
    if arch is None or design is None:
        if arch is None:
            message = (
                "The profile does not say which GPU it ran on, so only timings and raw counters are shown. "
                "Name the GPU with --device, for example --device mi300x."
            )
            notices.append(Notice("unknown-device", message))
        draft.derive_from_flags()
    elif name:
        draft.complete(arch, name)
    else:
        name = _complete_unnamed(draft, arch, notices)
    if draft.replaced:
        changes = "; ".join(draft.replaced)
        message = (
            f"Corrected from the figures for {name or arch}: {changes}. Override with --specs-correction."
        )
        notices.append(Notice("device-corrected", message))
    notices += [Notice("device-assumed", message) for message in draft.assumed]
    return draft.device(name, arch), notices


def _agrees(
    record: Mapping[str, str], arch: str, name: str | None, chosen_arch: str, chosen: str | None
) -> bool:
    """Whether the device that the user named can be the one in the record."""
    if chosen is None:
        return chosen_arch == arch
    if name:
        return chosen == name
    fitting = models.plausible_models(arch, {"cu_per_gpu": record.get("cu_per_gpu", "")})
    return chosen in (fitting or models.models_of(arch))


def _complete_unnamed(draft: "_Draft", arch: str, notices: list[Notice]) -> str | None:
    """Fill in a record that gives only its architecture or series. Returns the name to show."""
    known = draft.values
    fitting = models.plausible_models(arch, known)
    product = known.get("gpu_model", "")
    chip = known.get("gpu_chip_id")
    listed = any(int(chip or 0) in model.chip_ids for model in models.table(arch).models.values())
    if fitting and (listed or not chip):
        clocks = {(model.sclk, model.mclk) for model in map(models.table(arch).models.__getitem__, fitting)}
        draft.complete(arch, fitting[0])
        if len(clocks) == 1:
            return "/".join(fitting)
        product = fitting[0]
        doubt = f"The profile does not name its GPU; it could be {' or '.join(fitting)}. Assuming {product}."
    else:
        # An unlisted model keeps what it records, and borrows no other model's clocks or memory.
        draft.complete_design(arch)
        draft.derive_peak()
        what = f"chip id {int(chip):#x}" if chip and not listed else f"{known.get('cu_per_gpu')} CUs"
        doubt = f"No known {arch} model has {what}, so only the profile's own figures are used."
    notices.append(Notice("unknown-device", f"{doubt} Set the GPU with --device or --specs-correction."))
    return product or None


class _Draft:
    """The device's columns while they are settled, with what had to be changed or assumed."""

    def __init__(self, flags: Mapping[str, str], recorded: Mapping[str, str]) -> None:
        self.flags = flags
        self.values = {**recorded, **flags}
        self.replaced: list[str] = []
        self.assumed: list[str] = []

    def number(self, column: str) -> float:
        return float(self.values.get(column) or 0)

    def fill(self, column: str, value: float) -> None:
        if not self.values.get(column):
            self.require(column, value)

    def require(self, column: str, value: float, *, follows: tuple[str, ...] = ()) -> None:
        """Set a column unless a flag did. A change that follows from a flag needs no notice."""
        if column in self.flags:
            return
        differs = column in self.values and not math.isclose(self.number(column), value, rel_tol=1e-3)
        if differs and not any(source in self.flags for source in follows):
            self.replaced.append(f"{column} {self.values[column] or '0 or empty'} → {value:g}")
        self.values[column] = f"{value:.10g}"

    def complete(self, arch: str, name: str) -> None:
        model = models.table(arch).models[name]
        if guessed := [
            COLUMN_OF_FACT[fact]
            for fact in model.unverified
            if not self.number(COLUMN_OF_FACT[fact]) and fact != "hbm_peak"
        ]:
            self.assumed.append(
                f"The figures used for {name}'s {', '.join(guessed)} are unconfirmed. "
                "Check them against rocminfo, and override with --specs-correction."
            )
        xcds = self._settle_xcds(model)
        self.fill("cu_per_gpu", model.cus_in(xcds))
        self.fill("se_per_gpu", max(1, model.ses * xcds // model.xcds))
        self.fill("max_sclk", model.sclk)
        low, high = CREDIBLE_MEMORY_CLOCK
        mclk = self.number("max_mclk")
        if not low <= mclk / model.mclk <= high or mclk == self.number("max_sclk"):
            self.require("max_mclk", model.mclk)
        self._settle_memory_channels(model)
        if banks := self.flags.get("l2_banks") or models.table(arch).designs[arch].l2_banks:
            self.require(
                "total_l2_chan", int(banks) * xcds, follows=("num_xcd", "l2_banks", "compute_partition")
            )
        self.complete_design(arch)
        self.derive_peak()
        cus, expected = self.number("cu_per_gpu"), model.cus_in(xcds)
        if cus * 2 <= expected and "cu_per_gpu" not in self.flags and "num_xcd" not in self.flags:
            self.assumed.append(
                f"The profile records {cus:g} CUs, but {name} with {xcds} XCDs has {expected}. Using "
                f"{cus:g}; if the GPU was partitioned, set compute_partition with --specs-correction."
            )

    def complete_design(self, arch: str) -> None:
        design = models.table(arch).designs[arch]
        for fact in ("waves_per_cu", "lds_banks", "pipes", "wave_size"):
            self.fill(COLUMN_OF_FACT[fact], getattr(design, fact))
        if not (design.default and models.table(arch).models[design.default].partitions):
            self.fill("num_xcd", 1)
        if design.memory_channels:
            self.fill("num_memory_channels", design.memory_channels)
        if (xcds := self.number("num_xcd")) and design.l2_banks:
            self.fill("total_l2_chan", design.l2_banks * xcds)
        cus, ses = self.number("cu_per_gpu"), self.number("se_per_gpu")
        if cus and ses:
            self.fill("sqc_per_gpu", math.ceil(cus / ses / CUS_PER_SQC) * ses)
        self.derive_from_flags()

    def derive_from_flags(self) -> None:
        banks, xcds = self.number("l2_banks"), self.number("num_xcd")
        if banks and xcds and "l2_banks" in self.flags:
            self.require("total_l2_chan", banks * xcds, follows=("l2_banks",))
        if self.flags.keys() & {"max_mclk", "num_memory_channels"}:
            self.derive_peak()

    def derive_peak(self) -> None:
        sources = ("max_mclk", "num_memory_channels")
        if peak := math.prod(map(self.number, sources)) * BYTES_PER_CHANNEL_CYCLE / 1000:
            self.require("hbm_bw", peak, follows=(*sources, "memory_partition"))

    def _settle_xcds(self, model: models.Model) -> int:
        modes = model.partitions or {"": 1}
        xcds, cus = int(self.number("num_xcd")), self.number("cu_per_gpu")
        roomy = [count for count in modes.values() if cus <= model.cus_in(count)] or [model.xcds]
        mode = self.values.get("compute_partition", "")
        if "num_xcd" not in self.flags:
            if mode in modes and (modes[mode] in roomy or "compute_partition" in self.flags):
                xcds = modes[mode]
            elif xcds not in roomy:
                xcds = min(roomy) if cus else model.xcds
            self.require("num_xcd", xcds, follows=("compute_partition",))
        self.values["compute_partition"] = next((key for key in modes if modes[key] == xcds), "")
        return xcds

    def _settle_memory_channels(self, model: models.Model) -> None:
        mode = self.values.get("memory_partition") if model.partitions else "NPS1"
        if not mode and self.number("num_xcd") < model.xcds:
            if self.number("num_memory_channels"):
                return
            if "hbm_bw" not in self.flags:
                self.assumed.append(
                    "This is one partition of a GPU, and the profile has no memory partition mode. The peak "
                    "bandwidth assumes NPS1; if that is wrong, use --specs-correction memory_partition:NPS4."
                )
        elif model.partitions:
            # A whole chip runs only in NPS1.
            self.values["memory_partition"] = mode or "NPS1"
        channels = model.memory_channels // int((mode or "NPS1").removeprefix("NPS"))
        self.require("num_memory_channels", channels, follows=("memory_partition",))

    def device(self, name: str | None, arch: str | None) -> Device:
        fields: dict[str, Any] = {
            fact: self.number(column) / 1000 if fact in IN_GHZ else self.values[column]
            for fact, column in COLUMN_OF_FACT.items()
            if self.values.get(column)
        }
        fields |= {"model": name or fields.get("model"), "arch": arch}
        return msgspec.convert(fields, Device, strict=False)
