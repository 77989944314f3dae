"""The counter blocks, the hardware event behind a counter's name, and the profiler's composite counters."""

import re
from functools import cache
from typing import Any, Literal

import msgspec

from wavescope.arch import data
from wavescope.arch.architecture import architectures, inherited

_REDUCTION = re.compile(r"(?:_ACCUM)?(?:_sum|_avr|_min|_max|\[\d+\])?$")
ACCUMULATORS = "accumulators"
# A block, and what one of its registers counts.
Register = tuple[str, str]


class Block(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A figure is None where it is not published."""

    name: str
    about: str
    registers: int | None = None
    instances: int | None = None
    max_instances: int | None = None
    highest_event: int | None = None
    streaming: tuple[Literal["global", "se"], int] | None = None


class Composite(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    unit: str
    about: str
    ratio: bool = False


class _Family(msgspec.Struct, forbid_unknown_fields=True):
    archs: list[str]
    registers: dict[str, int]


class _Expectation(msgspec.Struct, forbid_unknown_fields=True):
    when: list[str]
    moves: list[str]


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    blocks: dict[str, dict[str, Any]]
    gfx9: dict[str, dict[str, dict[str, int]]]
    later: list[_Family]
    later_blocks: dict[str, str]
    prefixes: dict[str, str]
    irregular: dict[str, str]
    expansions: dict[str, dict[str, list[str]]]
    accumulators_per_pass: int
    expected: list[_Expectation]


@cache
def _table() -> _Table:
    return data.load("counters.yaml", _Table, anchors=False)


@cache
def composites() -> dict[str, Composite]:
    return data.load("composites.yaml", dict[str, Composite], anchors=False)


@cache
def blocks(arch: str | None) -> dict[str, Block]:
    """The architecture's blocks by name. Empty when they are not known."""
    table = _table()
    if (own := inherited(table.gfx9, arch)) is not None:
        return {
            name: msgspec.convert({"name": name, **generic, **own.get(name, {})}, Block)
            for name, generic in table.blocks.items()
        }
    return {
        name: Block(name, table.later_blocks.get(name) or table.blocks[name]["about"], registers)
        for family in table.later
        if arch in family.archs
        for name, registers in family.registers.items()
    }


def block_of(counter: str) -> str | None:
    """The block whose registers a counter uses. None for a composite or an unknown name."""
    table, words = _table(), counter.split("_")
    # An SQ event may begin like the block SQ_CS, which has no registers of its own in the table.
    for length in (1,) if words[0] == "SQ" else (3, 2, 1):
        prefix = "_".join(words[:length])
        if len(words) > length and (prefix in table.blocks or prefix in table.later_blocks):
            return prefix
    return table.prefixes.get(words[0]) if len(words) > 1 else None


def event_of(counter: str, arch: str | None = None) -> str:
    """The hardware event behind X_sum, X_avr, X[n] or X_ACCUM. `arch` spells the irregular ones."""
    event = _REDUCTION.sub("", counter, count=1)
    if event == counter or event not in _table().irregular:
        return event
    return _spelt(_table().irregular[event], arch)


def _spelt(event: str, arch: str | None) -> str:
    for ours, theirs in (architectures()[arch].spelling if arch in architectures() else {}).items():
        event = event.replace(ours, theirs)
    return event


def register_limits(arch: str | None) -> dict[str, int]:
    """What one pass can hold, by block. Accumulators count as a block of their own."""
    limits = {name: block.registers for name, block in blocks(arch).items() if block.registers}
    return {**limits, ACCUMULATORS: _table().accumulators_per_pass}


def registers_of(counter: str, arch: str | None) -> frozenset[Register]:
    """What collecting a counter occupies. Empty if that is not known."""
    events = [event_of(counter, arch)]
    if counter in composites():
        events = [_spelt(e, arch) for e in inherited(_table().expansions.get(counter, {}), arch) or []]
    block = block_of(events[0]) if events else None
    if block is None or block not in register_limits(arch):
        return frozenset()
    if counter.removesuffix("_sum").endswith("_ACCUM"):
        level = f"{events[0]} level"
        return frozenset([(block, level), (block, f"{events[0]} sum"), (ACCUMULATORS, level)])
    return frozenset((block, event) for event in events)


def witnesses(counter: str) -> list[str]:
    """The counters that, if above 0, mean that this one must be too. A single channel may well be idle."""
    event = counter.removesuffix("_sum").replace("_EA_", "_EA0_")
    return [name for rule in _table().expected if event in rule.moves for name in rule.when]


def often_zero(counter: str) -> bool:
    """Whether a busy run may leave this counter at 0 without a fault."""
    return not witnesses(counter)
