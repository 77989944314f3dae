"""Which kernel of the baseline stands for which of the new run."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence

from wavescope.metrics.model.profile import Kernel
from wavescope.metrics.names.conventions import OPENMP, conventional_label
from wavescope.metrics.names.symbols import signature

_CONSTANT = re.compile(r"(?<=[<,]) ?(?:\([\w:]+\))?(?:-?\d+[uUlL]*|true|false)(?=[,>])")


def _function(kernel: Kernel) -> str:
    """Libraries launch everything through a few templates, so for those it is the functor that counts."""
    parts = signature(kernel.name)
    return conventional_label(parts) or parts.function


def _without_constants(kernel: Kernel) -> tuple[str, str]:
    """Tuning changes a template's numbers and switches, and leaves its types alone."""
    return _function(kernel), _CONSTANT.sub("", kernel.name)


# Tried in turn on what is still unmatched. A key pairs two kernels only if no other has it.
_KEYS: tuple[Callable[[Kernel], Hashable], ...] = (
    lambda kernel: kernel.name,
    lambda kernel: (kernel.label, _function(kernel)),
    _without_constants,
    _function,
)


def _regions(base: Sequence[Kernel], new: Sequence[Kernel]) -> dict[int, int]:
    """OpenMP kernels are named by their line, which any edit above moves. Their order in a function stays."""
    functions: dict[str, tuple[list[tuple[int, str, int]], ...]] = defaultdict(lambda: ([], []))
    for side, kernels in enumerate((base, new)):
        for kernel in kernels:
            if region := OPENMP.fullmatch(kernel.name):
                functions[region[1]][side].append((int(region[2]), kernel.name, kernel.number))
    pairs: dict[int, int] = {}
    for before, after in functions.values():
        if len(before) == len(after):
            pairs |= {ours[2]: theirs[2] for ours, theirs in zip(sorted(after), sorted(before), strict=True)}
    return pairs


def match(base: Sequence[Kernel], new: Sequence[Kernel], chosen: Mapping[int, int] = {}) -> dict[int, int]:
    """From each matched new kernel's number to its baseline's. `chosen` holds the user's own pairs."""
    regions = {
        after: before for after, before in _regions(base, new).items() if before not in chosen.values()
    }
    pairs = regions | dict(chosen)
    # Where regions came or went, an equal line proves nothing.
    base, new = ([kernel for kernel in side if not OPENMP.fullmatch(kernel.name)] for side in (base, new))
    for key in _KEYS:
        taken = set(pairs.values())
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, (kernels, paired) in enumerate(((base, taken), (new, pairs))):
            for kernel in kernels:
                if kernel.number not in paired:
                    groups[key(kernel)][side].append(kernel.number)
        pairs |= {after[0]: before[0] for before, after in groups.values() if len(before) == len(after) == 1}
    return pairs


def hottest_pair(base: Sequence[Kernel], new: Sequence[Kernel], pairs: Mapping[int, int]) -> dict[int, int]:
    """People rename a kernel with each version, so the two hottest are paired if neither has a match."""
    if not (base and new):
        return {}
    # In a build nothing ran, so no kernel is the hottest.
    if not new[0].dispatches and (base[1:] or new[1:]):
        return {}
    before, after = (max(kernels, key=lambda kernel: kernel.total_ns or 0).number for kernels in (base, new))
    if any(
        OPENMP.fullmatch(k.name) for side, n in ((base, before), (new, after)) for k in side if k.number == n
    ):
        return {}
    return {} if after in pairs or before in pairs.values() else {after: before}
