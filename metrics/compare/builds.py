"""Which kernel of an old build stands for which of a new one."""

from collections.abc import Hashable, Mapping

from wavescope.metrics.analysis.code.resources import RESOURCES, Compiled, compiled_of
from wavescope.metrics.compare.matching import match
from wavescope.metrics.model.profile import Profile

# Tried in turn on the variants that are still unpaired. The last pairs the worst with the worst, and so on.
_SIGNS = ((*RESOURCES, "workgroup_size"), ("file",), ("workgroup_size", "lds_bytes"), ("workgroup_size",), ())

Variants = dict[int, list[Compiled]]


def match_builds(base: Profile, new: Profile, chosen: Mapping[int, int]) -> dict[int, int]:
    """As `match`. A variant's number depends on the files' order, so variants are paired by other signs."""
    pairs = dict(chosen)
    olds, news = _by_symbol(base), _by_symbol(new)
    sides = (base, olds), (new, news)
    varied = [name for name in news if name in olds and (olds[name][1:] or news[name][1:])]
    for name in varied:
        was, now = ({kernel: compiled_of(p, kernel) for kernel in own[name]} for p, own in sides)
        _pair_variants(was, now, (str(base.path), str(new.path)), pairs)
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


def _pair_variants(olds: Variants, news: Variants, roots: tuple[str, str], pairs: dict[int, int]) -> None:
    """Adds to `pairs`. Only the chips that both builds have count, if there are any."""
    before, after = ({row.facts["arch"] for rows in side.values() for row in rows} for side in (olds, news))
    chips = before & after or before | after

    def sign(rows: list[Compiled], names: tuple[str, ...], root: str) -> Hashable:
        own = (row.facts | {"file": row.facts["file"].removeprefix(root)} for row in rows)
        return frozenset(tuple(facts[name] for name in names) for facts in own if facts["arch"] in chips)

    for names in _SIGNS:
        taken, free = set(pairs.values()), dict[Hashable, list[int]]()
        for kernel in (each for each in olds if each not in taken):
            free.setdefault(sign(olds[kernel], names, roots[0]), []).append(kernel)
        for kernel, rows in news.items():
            if kernel not in pairs and (alike := free.get(sign(rows, names, roots[1]))):
                pairs[kernel] = alike.pop(0)
