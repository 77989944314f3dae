"""The two ways of telling a user that something is wrong."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class InputError(Exception):
    """Bad input or usage. The message names the cause and the way out."""


class Notice(NamedTuple):
    """A warning about a profile that still opens."""

    code: str
    message: str
    subject: str = ""  # what it is about, such as a counter. It tells two notices of one code apart.
    path: str = ""  # the file that it is about
    left_out: tuple[str, ...] = ()  # the names of the unread files that it accounts for

    def record(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message}


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return " Did you mean X?" for the nearest choice, or nothing."""
    import difflib

    by_lower = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[nearest[0]]}?" if nearest else ""


def first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")
