"""The table of GPU models, and which of them a name or a profile's record stands for."""

import re
from collections.abc import Mapping
from functools import cache

import msgspec

from wavescope.arch import data
from wavescope.arch.errors import InputError, suggest


class Design(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    default: str
    l2_banks: int
    waves_per_cu: int
    lds_banks: int
    pipes: int
    wave_size: int


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    arch: str
    chip_ids: list[int]
    cus: int
    ses: int
    sclk: int
    mclk: int
    memory_channels: int
    partitions: dict[str, int] = {}
    unverified: list[str] = []

    @property
    def xcds(self) -> int:
        return self.partitions.get("SPX", 1)

    def cus_in(self, xcds: int) -> int:
        return self.cus * xcds // self.xcds


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    designs: dict[str, Design]
    models: dict[str, Model]
    series: dict[str, str]
    aliases: dict[str, str]


@cache
def table() -> Table:
    return data.load("devices.yaml", Table)


def read_name(name: str) -> tuple[str | None, str | None]:
    """The architecture and the model in a name such as "AMD Instinct MI300X", as far as it tells."""
    if arch := re.search(r"gfx[0-9a-f]+", name.lower()):
        return arch[0], None
    found = re.search(r"MI[ _-]?(\d{3})(?:[ -]?([A-Z]))?(?![A-Z0-9])", name.upper())
    word = f"MI{found[1]}{found[2] or ''}" if found else ""
    word = table().aliases.get(word, word)
    if word in table().models:
        return table().models[word].arch, word
    return table().series.get(word), None


def read_choice(name: str) -> tuple[str, str | None]:
    """Like read_name, for a name that the user typed and that has to be in the table."""
    arch, model = read_name(name)
    if arch is None or arch not in table().designs:
        choices = [*sorted(model.lower() for model in table().models), *sorted(table().designs)]
        raise InputError(
            f"Unknown device {name!r}.{suggest(name, choices)} Choose from {', '.join(choices)}."
        )
    return arch, model


def identify(record: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The architecture and the model that a canonical record states: by chip id, else by name."""
    models = table().models
    chip, cus = (int(record.get(column) or 0) for column in ("gpu_chip_id", "cu_per_gpu"))
    named_arch, named = read_name(record.get("gpu_model", ""))
    by_chip = next((name for name, model in models.items() if chip in model.chip_ids), None)
    arch = record.get("gpu_arch") or (models[by_chip].arch if by_chip else named_arch)
    for name in (by_chip, named):
        if name is None or name not in models_of(arch):
            continue
        # Some MI250X report the MI250's id: more CUs than the model has rule it out.
        if cus <= models[name].cus or "cus" in models[name].unverified:
            return arch, name
    return arch, None


def models_of(arch: str | None) -> list[str]:
    """The architecture's models, its default first."""
    if arch not in table().designs:
        return []
    default, models = table().designs[arch].default, table().models
    return [
        default,
        *(name for name in models if name != default and models[name].arch == models[default].arch),
    ]


def plausible_models(arch: str, record: Mapping[str, str]) -> list[str]:
    """The models that fit the record's CU count and, among those, its clocks."""
    models = table().models
    cus = int(record.get("cu_per_gpu") or 0)
    fitting = [
        name
        for name in models_of(arch)
        if not cus or cus in map(models[name].cus_in, models[name].partitions.values() or [1])
    ]
    mclk, sclk = (float(record.get(column) or 0) for column in ("max_mclk", "max_sclk"))
    fitting = [name for name in fitting if models[name].mclk == mclk] or fitting
    return [name for name in fitting if models[name].sclk == sclk] or fitting
