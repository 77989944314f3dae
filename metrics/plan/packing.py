"""Packs groups of registers into few passes. Groups that share a pass share their common registers."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from wavescope.arch.devices.counters import Register

Group = frozenset[Register]
# The search ends after trying a group in a pass this often, so that the clock cannot change its result.
EFFORT = 100_000
MOST_ROUNDS = 600


def passes_by_block(registers: Iterable[Register], limits: Mapping[str, int]) -> dict[str, int]:
    """The fewest passes in which each block can count its events."""
    used = Counter(block for block, _ in set(registers))
    return {block: -(-used[block] // limits[block]) for block in sorted(used)}


def fits(registers: Iterable[Register], limits: Mapping[str, int]) -> bool:
    return max(passes_by_block(registers, limits).values(), default=0) <= 1


def pack(groups: Iterable[Group], limits: Mapping[str, int]) -> list[Group]:
    """Passes such that each group, which must fit one, lies whole in some pass."""
    ordered = sorted(set(groups), key=lambda group: (-len(group), sorted(group)))
    registers = sorted(frozenset().union(*ordered))
    bits = {register: 1 << n for n, register in enumerate(registers)}
    masks: list[int] = []
    for mask in (sum(map(bits.__getitem__, group)) for group in ordered):
        if all(mask & ~larger for larger in masks):
            masks.append(mask)
    need = passes_by_block(registers, limits)
    blocks = [(sum(bit for r, bit in bits.items() if r[0] == name), limits[name]) for name in need]
    passes = _Search(masks, blocks).best(max(need.values(), default=0))
    return [frozenset(register for register, bit in bits.items() if bit & mask) for mask in passes]


class _Search:
    """Empties a few passes at a time and places their groups anew. Sets of registers are bit masks."""

    def __init__(self, groups: Sequence[int], blocks: Sequence[tuple[int, int]]) -> None:
        self._groups = groups
        self._limits = {group: [block for block in blocks if block[0] & group] for group in groups}
        self._random = random.Random(0)
        self._tries = 0

    def best(self, bound: int) -> list[int]:
        current = self._place([], self._groups)
        for _ in range(MOST_ROUNDS):
            if len(current) <= bound or self._tries > EFFORT:
                break
            trial = self._rebuild(current)
            if _cost(trial) <= _cost(current):
                current = trial
        return current

    def _rebuild(self, passes: list[int]) -> list[int]:
        chance = self._random.random
        kept = sorted(passes, key=lambda _: chance())[2 + (chance() < 0.5) :]
        homeless = [group for group in self._groups if all(group & ~mask for mask in kept)]
        return self._place(kept, sorted(homeless, key=lambda group: -group.bit_count() * (0.4 + chance())))

    def _place(self, passes: list[int], groups: Sequence[int]) -> list[int]:
        """Each group goes to the pass that it adds the least to."""
        self._tries += len(self._groups)
        for group in groups:
            place, least, limits = None, group.bit_count() + 1, self._limits[group]
            self._tries += len(passes)
            for index, mask in enumerate(passes):
                if (added := (group & ~mask).bit_count()) < least:
                    both = mask | group
                    if all((both & block).bit_count() <= limit for block, limit in limits):
                        place, least = index, added
            if place is None:
                passes.append(group)
            else:
                passes[place] |= group
        return passes


def _cost(passes: list[int]) -> tuple[int, int]:
    return len(passes), sum(mask.bit_count() for mask in passes)
