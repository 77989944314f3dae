"""The table of GPU models, and which of them a name or a profile's record stands for."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from wavescope.arch.data import Spec
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.families.family import named_family, possible_families


class Design(Spec, frozen=True):
    waves_per_cu: int
    lds_banks: int
    pipes: int
    wave_size: int
    default: str | None = None
    l2_banks: int | None = None
    memory_channels: int | None = None
    by_cus: bool = False
    caveat: str = ""


class Model(Spec, frozen=True):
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


class ModelTable(Spec, frozen=True):
    """A family's `devices.yaml`, which explains the fields."""

    designs: dict[str, Design] = {}
    models: dict[str, Model] = {}
    series: dict[str, str] = {}
    aliases: dict[str, str] = {}
    name_pattern: str = ""


@cache
def _table_of(family: str) -> ModelTable:
    return named_family(family).load("devices.yaml", ModelTable)


def _tables(arch: str | None) -> Iterator[ModelTable]:
    return (_table_of(family.name) for family in possible_families(arch))


@cache
def table(arch: str | None = None) -> ModelTable:
    """The designs and models of the architecture's family, or else of every family."""
    designs = {name: design for own in _tables(arch) for name, design in own.designs.items()}
    return ModelTable(designs, {name: model for own in _tables(arch) for name, model in own.models.items()})


def read_name(name: str, known_arch: str | None = None) -> tuple[str | None, str | None]:
    """The architecture and the model in a name such as "AMD Instinct MI300X", as far as it tells."""
    if arch := re.search(r"gfx[0-9a-f]+", name.lower()):
        return arch[0], None
    for own in _tables(known_arch) if name else ():
        found = re.search(own.name_pattern, name.upper())
        word = "".join(found.groups("")) if found else ""
        word = own.aliases.get(word, word)
        if word in own.models:
            return own.models[word].arch, word
        if word in own.series:
            return own.series[word], None
    return None, None


def read_choice(name: str) -> tuple[str, str | None]:
    """Like read_name, for a name that the user typed and that has to be in the table."""
    arch, model = read_name(name)
    if arch is None or arch not in table(arch).designs:
        choices = [*sorted(model.lower() for model in table().models), *sorted(table().designs)]
        raise InputError(
            f"Unknown device {name!r}.{suggest(name, choices)} Choose from {', '.join(choices)}."
        )
    return arch, model


def arch_of_version(version: str, cus: int) -> str | None:
    """The architecture behind a version of HIP's, such as "9.0". CUs tell apart those that share it."""
    if not re.fullmatch(r"\d+\.\d", version):
        return None
    models = table().models
    sharing = [arch for arch in table().designs if arch[:-1] == f"gfx{version.replace('.', '')}"]
    fitting = {models[name].arch for arch in sharing for name in models_of(arch) if models[name].cus == cus}
    every = {next((models[name].arch for name in models_of(arch)), None) for arch in sharing}
    possible = list(fitting or every)
    return possible[0] if len(possible) == 1 else None


def identify(record: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The architecture and the model that a canonical record states: by chip id, name or version."""
    stated = record.get("gpu_arch")
    chip, cus = (int(record.get(column) or 0) for column in ("gpu_chip_id", "cu_per_gpu"))
    named_arch, named = read_name(record.get("gpu_model", ""), stated)
    listed = (item for own in _tables(stated or named_arch) for item in own.models.items()) if chip else ()
    by_chip = {name: model.arch for name, model in listed if chip in model.chip_ids}
    arch = stated or next(iter(by_chip.values()), named_arch)
    arch = arch or arch_of_version(record.get("compute_version", ""), cus)
    own = models_of(arch)
    # Without a count of CUs, only the name can choose among models that share an id.
    for name in (
        name for name in ([named, *by_chip] if named in by_chip else [*by_chip, named]) if name in own
    ):
        model = table(arch).models[name]
        if table(arch).designs[model.arch].by_cus:
            fits = cus == model.cus or (not cus and (name == named or len(by_chip) == 1))
        else:
            # Some MI250X report the MI250's id: more CUs than the model has rule it out.
            fits = cus <= model.cus or "cus" in model.unverified
        if fits:
            return arch, name
    return arch, None


def models_of(arch: str | None) -> list[str]:
    """The architecture's models, its default first."""
    design = table(arch).designs.get(arch) if arch else None
    if not (default := design and design.default):
        return []
    models = table(arch).models
    return [
        default,
        *(name for name in models if name != default and models[name].arch == models[default].arch),
    ]


def plausible_models(arch: str, record: Mapping[str, str]) -> list[str]:
    """The models that fit the record's CU count and, among those, its clocks."""
    models = table(arch).models
    cus = int(record.get("cu_per_gpu") or 0)
    fitting = [
        name
        for name in models_of(arch)
        if not cus or cus in map(models[name].cus_in, models[name].partitions.values() or [1])
    ]
    mclk, sclk = (float(record.get(column) or 0) for column in ("max_mclk", "max_sclk"))
    fitting = [name for name in fitting if models[name].mclk == mclk] or fitting
    return [name for name in fitting if models[name].sclk == sclk] or fitting
