"""Finds the family of an architecture, and reads that family's files."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from wavescope.arch import data
from wavescope.arch.data import Spec

T = TypeVar("T")
FOLDER = Path(__file__).parent
COMMON = "common"


class Architecture(Spec, frozen=True):
    title: str
    extends: str | None = None
    variant: bool = False
    facts: dict[str, float] = {}
    spelling: dict[str, str] = {}


class Family(Spec, frozen=True):
    """A folder's `family.yaml`, which explains the fields. The other files are read only when needed."""

    name: str
    normalizations: dict[str, str]
    any_counter: str
    product: str = ""
    architectures: dict[str, Architecture] = {}
    synonyms: list[tuple[str, str]] = []
    channel_block: int | None = None
    verdict_channels: list[str] = []
    memory_channel_bits: int | None = None
    fixed_ids: bool = False
    only_stock: bool = False

    def load(self, file: str, shape: type[T]) -> T:
        """A section that the family's file lacks is taken from the common file of that name."""
        return msgspec.convert(_sections(COMMON, file) | _sections(self.name, file), shape)


@cache
def _sections(family: str, file: str) -> dict[str, Any]:
    path = FOLDER / family / file
    return data.load(path, dict[str, Any]) if path.exists() else {}


@cache
def family_names() -> list[str]:
    return sorted({path.parent.name for path in FOLDER.glob("*/*.yaml")})


@cache
def named_family(name: str) -> Family:
    return msgspec.convert(
        {"name": name, **_sections(COMMON, "family.yaml"), **_sections(name, "family.yaml")}, Family
    )


def families() -> Iterator[Family]:
    """Each is read when it is reached, so a search that ends early never loads the later ones."""
    return map(named_family, family_names())


@cache
def family_of(arch: str | None) -> Family:
    return (
        next((each for each in families() if arch in each.architectures), named_family(COMMON))
        if arch
        else named_family(COMMON)
    )


def possible_families(arch: str | None) -> Iterable[Family]:
    """The chip's own family. The counters of a chip that has none could be those of any."""
    return [family_of(arch)] if lineage(arch) else families()


def products() -> str:
    """The kinds of GPU that have metrics, for a message."""
    return " or ".join(family.product for family in families() if family.product)


@cache
def lineage(arch: str | None) -> tuple[str, ...]:
    """The architecture, then its ancestors. It is empty for a chip that no family declares."""
    declared = family_of(arch).architectures
    return (arch, *lineage(declared[arch].extends)) if arch in declared else ()


def inherited(by_arch: Mapping[str, T], arch: str | None) -> T | None:
    """The entry of the nearest architecture in the lineage."""
    return next((by_arch[name] for name in lineage(arch) if name in by_arch), None)


@cache
def architecture(arch: str | None) -> Architecture:
    """With what it inherits filled in. One that no family declares has no facts."""
    chain = [family_of(arch).architectures[ancestor] for ancestor in reversed(lineage(arch))]
    return msgspec.structs.replace(
        chain[-1] if chain else Architecture(""),
        facts={key: value for link in chain for key, value in link.facts.items()},
        spelling={key: value for link in chain for key, value in link.spelling.items()},
    )


@cache
def architectures() -> dict[str, Architecture]:
    """Those of every family."""
    return {name: architecture(name) for family in families() for name in sorted(family.architectures)}


def respell(text: str, arch: str | None) -> str:
    """Spell the catalogue's counters as the chip's profiler does."""
    for ours, theirs in architecture(arch).spelling.items():
        text = text.replace(ours, theirs)
    return text


def spellings(counter: str, arch: str | None) -> Iterator[str]:
    """The names that a profile may have for a counter, the given one first."""
    yield counter
    for one, other in (pair for family in possible_families(arch) for pair in family.synonyms):
        yield from (counter.replace(old, new) for old, new in ((one, other), (other, one)) if old in counter)


@cache
def verdict_channels() -> tuple[str, ...]:
    """How the names of the per-channel counters start that the verdicts of any chip read."""
    return tuple(f"{event}[" for event in named_family(COMMON).verdict_channels)
