"""The architectures that have a catalogue, and what each inherits."""

from collections.abc import Mapping
from functools import cache
from typing import TypeVar

import msgspec

from wavescope.arch import data

T = TypeVar("T")


class Architecture(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    extends: str | None = None
    variant: bool = False
    facts: dict[str, float] = {}
    spelling: dict[str, str] = {}


@cache
def _declared() -> dict[str, Architecture]:
    return data.load("architectures.yaml", dict[str, Architecture])


@cache
def lineage(arch: str | None) -> tuple[str, ...]:
    """The architecture, then its ancestors. Empty for a chip without a catalogue."""
    if arch not in _declared():
        return ()
    return (arch, *lineage(_declared()[arch].extends))


def inherited(by_arch: Mapping[str, T], arch: str | None) -> T | None:
    """The entry of the nearest architecture in the lineage."""
    return next((by_arch[name] for name in lineage(arch) if name in by_arch), None)


@cache
def architectures() -> dict[str, Architecture]:
    """Every architecture by name, with what it inherits filled in."""
    resolved = {}
    for name, own in sorted(_declared().items()):
        chain = [_declared()[ancestor] for ancestor in reversed(lineage(name))]
        resolved[name] = msgspec.structs.replace(
            own,
            facts={key: value for link in chain for key, value in link.facts.items()},
            spelling={key: value for link in chain for key, value in link.spelling.items()},
        )
    return resolved
