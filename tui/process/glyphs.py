"""ASCII for terminals that show nothing else. Each stand-in is as wide as what it stands for."""

import re
import unicodedata
from functools import cache

_PAIRS = (
    ("±µ·×λ–“”…≈≤≥", '~u.xL-""~=<>'),
    ("›←↑→↓▲▶▼◀▸▾", "><^>v^>v<+-"),
    ("◆●✓✗", "*ovX"),
    ("─━╸│┃", "-=-|H"),
    ("┌┐└┘├┤┬┴╭╮╯╰", "++++++++++++"),
    ("▁▂▃▄▅▆▇█", "_.-:=+*#"),
    ("▏▎▍▌▋▊▉", "...::::"),
    ("░▒▓", ":+*"),
)
STAND_INS = {glyph: plain for glyphs, plains in _PAIRS for glyph, plain in zip(glyphs, plains, strict=True)}


def to_ascii(text: str) -> str:
    return re.sub(r"[^\x00-\x7f]", lambda found: STAND_INS.get(found[0]) or _spell(found[0]), text)


def to_escaped(text: str) -> str:
    """For messages, where nothing is aligned and a name must be exact."""
    return text.translate(str.maketrans(STAND_INS)).encode("ascii", "backslashreplace").decode()


@cache
def _spell(character: str) -> str:
    """A letter in a user's name: the start of its own name (delta is d), or the end of its number."""
    from rich.cells import cell_len

    width = cell_len(character)
    name = unicodedata.name(character, "").partition(" WITH ")[0].rpartition(" ")[2]
    if not name.isalpha():
        name = f"{ord(character):x}"[-width:]
    plain = unicodedata.normalize("NFKC", character)
    spelled = plain if plain.isascii() else name if character.isupper() else name.lower()
    return spelled[:width].ljust(width, "_")
