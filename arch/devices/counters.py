"""The counter blocks, the hardware event behind a counter's name, and the profiler's composite counters."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal

import msgspec

from wavescope.arch.data import Spec
from wavescope.arch.families import family
from wavescope.arch.families.family import (
    architecture,
    family_of,
    inherited,
    named_family,
    possible_families,
    respell,
    spellings,
)

_REDUCTION = re.compile(r"(?:_ACCUM)?(?:_sum|_avr|_min|_max|\[\d+\])?$")
ACCUMULATORS = "accumulators"
# The hardware's one accumulator, which sums the level counter that is set up just before it.
ACCUMULATOR = "SQ_ACCUM_PREV_HIRES"
# A block, and what one of its registers counts.
Register = tuple[str, str]


class CounterBlock(Spec, frozen=True):
    """A figure is None where it is not published."""

    name: str
    about: str
    registers: int | None = None
    instances: int | None = None
    max_instances: int | None = None
    highest_event: int | None = None
    streaming: tuple[Literal["global", "se"], int] | None = None


class Composite(Spec, frozen=True):
    unit: str
    about: str
    ratio: bool = False


class Expectation(Spec, frozen=True):
    when: list[str]
    moves: list[str]
    together: bool = False  # whether it is enough that one of them moves


class _Gating(Spec, frozen=True):
    architectures: list[str]  # how their names start
    remedy: str


class _CounterFile(Spec, frozen=True):
    """A family's `counters.yaml`, which explains the fields."""

    blocks: dict[str, dict[str, Any]] = {}
    chips: dict[str, dict[str, dict[str, int]]] = {}
    only_listed: bool = False
    prefixes: dict[str, str] = {}
    irregular: dict[str, str] = {}
    expansions: dict[str, dict[str, list[str]]] = {}
    accumulators_per_pass: int = 1
    expected: list[Expectation] = []
    gating: _Gating | None = None
    beyond_stock: dict[str, str] = {}


@cache
def _file(name: str) -> _CounterFile:
    return named_family(name).load("counters.yaml", _CounterFile)


def _files(arch: str | None) -> Iterator[_CounterFile]:
    return (_file(each.name) for each in possible_families(arch))


@cache
def composites() -> dict[str, Composite]:
    """Those of every family, because a file's columns are read before its chip is known."""
    owners = (path.parent.name for path in sorted(family.FOLDER.glob("*/composites.yaml")))
    files = (named_family(name).load("composites.yaml", dict[str, Composite]) for name in owners)
    return {name: composite for file in files for name, composite in file.items()}


@cache
def blocks(arch: str | None) -> dict[str, CounterBlock]:
    """The architecture's blocks by name. Empty when they are not known."""
    for file in _files(arch):
        if (own := file.chips.get(arch or "", inherited(file.chips, arch))) is not None:
            return {
                name: msgspec.convert({"name": name, **file.blocks[name], **own.get(name, {})}, CounterBlock)
                for name in (own if file.only_listed else file.blocks)
            }
    return {}


def block_of(counter: str, arch: str | None = None) -> str | None:
    """The block whose registers a counter uses. None for a composite or an unknown name."""
    words = counter.split("_")
    starts = ["_".join(words[:length]) for length in (3, 2, 1) if length < len(words)]
    for file in _files(arch) if starts else ():
        if block := file.prefixes.get(words[0]) or next(filter(file.blocks.__contains__, starts), None):
            return block
    return None


def event_of(counter: str, arch: str | None = None) -> str:
    """The hardware event behind X_sum, X_avr, X[n] or X_ACCUM. `arch` spells the irregular ones."""
    event = _REDUCTION.sub("", counter, count=1)
    irregular = (
        file.irregular[event] for file in _files(arch) if event != counter and event in file.irregular
    )
    return next((respell(name, arch) for name in irregular), event)


def register_limits(arch: str | None) -> dict[str, int]:
    """What one pass can hold, by block. Accumulators count as a block of their own."""
    limits = {name: block.registers for name, block in blocks(arch).items() if block.registers}
    return {**limits, ACCUMULATORS: min(file.accumulators_per_pass for file in _files(arch))}


def registers_of(counter: str, arch: str | None) -> frozenset[Register]:
    """What collecting a counter occupies. Empty if that is not known."""
    events = [event_of(counter, arch)]
    if counter in composites():
        expansions = (inherited(file.expansions.get(counter, {}), arch) or [] for file in _files(arch))
        events = [respell(event, arch) for expansion in expansions for event in expansion]
    block = block_of(events[0], arch) if events else None
    if block is None or block not in register_limits(arch):
        return frozenset()
    if counter.removesuffix("_sum").endswith("_ACCUM"):
        level = f"{events[0]} level"
        return frozenset([(block, level), (block, f"{events[0]} sum"), (ACCUMULATORS, level)])
    return frozenset((block, event) for event in events)


def expectations(arch: str | None) -> list[Expectation]:
    return [rule for file in _files(arch) for rule in file.expected]


def gating_remedy(arch: str | None) -> str:
    """For a chip whose counters read 0 at the usual power state: how to make them count."""
    gated = (file.gating for file in _files(arch) if file.gating and arch)
    return next((each.remedy for each in gated if (arch or "").startswith(tuple(each.architectures))), "")


@cache
def stock_counters(arch: str | None) -> frozenset[str]:
    """The raw counters that the profiler defines for the chip. Empty if that is not known."""
    by_chip: dict[str, list[str]] = {}
    for chips, names in family_of(arch).load("stock.yaml", dict[str, str]).items():
        for chip in chips.split():
            by_chip.setdefault(chip, []).extend(names.split())
    return frozenset(inherited(by_chip, arch) or ())


def is_countable(counter: str, arch: str | None) -> bool:
    """Whether any profiler counts it on the chip, or on the one that the chip is a variant of."""
    beyond = frozenset(n for file in _files(arch) for n in (inherited(file.beyond_stock, arch) or "").split())
    if stock_name(counter, arch) or stock_name(counter, arch, beyond):
        return True
    return architecture(arch).variant and is_countable(counter, architecture(arch).extends)


def stock_name(counter: str, arch: str | None, installed: frozenset[str] | None = None) -> str | None:
    """The counter as the profiler spells it. None if it lacks the counter, or the event to define it from.

    `installed` are the names that one installation defines, which then replace the stock list.
    """
    known = stock_counters(arch) if installed is None else installed
    if installed is None and (not known or counter in composites()):
        return counter
    defined = "[" in counter or "_ACCUM" in counter
    names = list(spellings(counter, arch))
    if family_of(arch).only_stock:
        names += [other for name in names for other in (name.removesuffix("_sum"), f"{name}_sum")]
    return next((n for n in names if (event_of(n, arch) if defined else n) in known), None)
