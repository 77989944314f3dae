"""Shortens the names in a column so that no two of them look alike."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from rich.cells import cell_len

from wavescope.metrics.support.grouping import group_by
from wavescope.tui.render.layout import first_cells, squeeze

# A number stays with the word that says what it counts, as in tile_64.
_WORD = re.compile(r"[^\W_]+(?:[_=-]\d+(?![^\W_]))?|.", re.DOTALL)


@lru_cache(maxsize=16)
def shortened(names: tuple[str, ...], width: int) -> dict[str, str]:
    """Each name in at most `width` cells. Similar names lose what they share, not what differs."""
    distinct = list(dict.fromkeys(names))
    short = {name: name for name in distinct}
    too_long = (name for name in distinct if cell_len(name) > width)
    for similar in group_by(too_long, lambda name: name[: width // 3]).values():
        short |= _told_apart(similar, width)
    for alike in group_by(distinct, short.__getitem__).values():
        for number, name in enumerate(alike[1:], 2):
            short[name] = f"{first_cells(short[name], width - len(str(number)) - 1)}~{number}"
    return short


def _told_apart(names: Sequence[str], width: int) -> dict[str, str]:
    if len(names) == 1:
        return {names[0]: squeeze(names[0], width)}
    words = [_WORD.findall(name) for name in names]
    if len(set(map(len, words))) == 1:
        shared = [[len(set(place)) == 1 for place in zip(*words, strict=True)]] * len(names)
    else:
        common = set(words[0]).intersection(*words)
        shared = [[word in common for word in own] for own in words]
    short = {
        name: _elided(own, is_shared, width)
        for name, own, is_shared in zip(names, words, shared, strict=True)
    }
    # Names that still look alike share more with each other than with the rest.
    for alike in group_by(names, short.__getitem__).values():
        if 1 < len(alike) < len(names):
            short |= _told_apart(alike, width)
    return short


def _elided(words: list[str], shared: list[bool], width: int) -> str:
    """Each stretch of shared words shrinks to an ellipsis. The first ones get whatever room is left."""
    stretches = [
        (is_shared, "".join(word for word, _ in own))
        for is_shared, own in groupby(zip(words, shared, strict=True), lambda pair: pair[1])
    ]
    spare = width - sum(1 if is_shared else cell_len(text) for is_shared, text in stretches)
    parts = []
    for is_shared, text in stretches:
        is_cut = is_shared and cell_len(text) > max(spare, 0) + 1
        parts.append(f"{first_cells(text, spare)}…" if is_cut else text)
        spare -= cell_len(parts[-1]) - 1 if is_shared else 0
    return squeeze("".join(parts), width)
