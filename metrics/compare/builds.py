"""Which kernel of an old build stands for which of a new one."""

from collections.abc import Callable, Hashable, Mapping

from wavescope.metrics.analysis.code.resources import RESOURCES, compiled_of
from wavescope.metrics.compare.matching import match
from wavescope.metrics.model.profile import Profile


def match_builds(base: Profile, new: Profile, chosen: Mapping[int, int]) -> dict[int, int]:
    """As `match`. A variant's number depends on the files' order, so variants are paired by other signs."""
    pairs = dict(chosen)
    olds, news = _by_symbol(base), _by_symbol(new)
    varied = [name for name in news if name in olds and (olds[name][1:] or news[name][1:])]
    for name in varied:
        for sign in _SIGNS:
            taken, free = set(pairs.values()), dict[Hashable, list[int]]()
            for kernel in (each for each in olds[name] if each not in taken):
                free.setdefault(sign(base, kernel), []).append(kernel)
            for kernel in news[name]:
                if kernel not in pairs and (alike := free.get(sign(new, kernel))):
                    pairs[kernel] = alike.pop(0)
    settled = ({kernel for name in varied for kernel in side[name]} for side in (olds, news))
    before, after = (
        [kernel for kernel in profile.kernels if kernel.number not in own]
        for profile, own in zip((base, new), settled, strict=True)
    )
    return match(before, after, pairs)


def _by_symbol(profile: Profile) -> dict[str, list[int]]:
    """Each name's kernels, worst first."""
    found: dict[str, list[int]] = {}
    for kernel in profile.kernels:
        for own in compiled_of(profile, kernel.number)[:1]:
            found.setdefault(own.facts["symbol"], []).append(kernel.number)
    return found


def _facts(*names: str) -> Callable[[Profile, int], Hashable]:
    return lambda profile, kernel: frozenset(
        tuple(each.facts[name] for name in names) for each in compiled_of(profile, kernel)
    )


def _place(profile: Profile, kernel: int) -> Hashable:
    return frozenset(
        each.facts["file"].removeprefix(str(profile.path)) for each in compiled_of(profile, kernel)
    )


# Tried in turn on what is still unpaired. The last pairs the worst with the worst, and so on.
_SIGNS = (
    _facts(*RESOURCES, "workgroup_size"),
    _place,
    _facts("workgroup_size", "lds_bytes"),
    _facts("workgroup_size"),
    _facts(),
)
