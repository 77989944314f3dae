"""Which kernel of the baseline stands for which of the new run."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence

from wavescope.metrics.conventions import conventional_label
from wavescope.metrics.profile import Kernel
from wavescope.metrics.symbols import signature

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


def match(base: Sequence[Kernel], new: Sequence[Kernel], chosen: Mapping[int, int] = {}) -> dict[int, int]:
    """From each matched new kernel's rank to its baseline's. `chosen` holds the user's own pairs."""
    pairs = dict(chosen)
    for key in _KEYS:
        taken = set(pairs.values())
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, (kernels, paired) in enumerate(((base, taken), (new, pairs))):
            for kernel in kernels:
                if kernel.rank not in paired:
                    groups[key(kernel)][side].append(kernel.rank)
        pairs |= {after[0]: before[0] for before, after in groups.values() if len(before) == len(after) == 1}
    return pairs
