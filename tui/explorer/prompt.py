"""A question in the footer, with an optional list of choices above it."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from rich.text import Text

from wavescope.metrics.names.symbols import printable
from wavescope.tui.render.layout import FAINT, Drawn, fit, squeeze


class Prompt(msgspec.Struct):
    label: str
    # Gets the text, or with `choices` the chosen row's target. An InputError keeps the prompt open.
    accept: Callable[[Any], None]
    text: str = ""  # what the line holds at first
    hint: str = ""
    changed: Callable[[str], None] = lambda text: None
    cancelled: Callable[[], None] = lambda: None
    choices: Callable[[str, int], Drawn] | None = None


def menu(title: str, entries: Sequence[tuple[str, str, Any]]) -> Callable[[str, int], Drawn]:
    """Choices of (text, note, target), narrowed to those that hold every word typed."""

    def page(query: str, width: int) -> Drawn:
        words = query.casefold().split()
        found = [entry for entry in entries if all(w in f"{entry[0]} {entry[1]}".casefold() for w in words)]
        column = min(max((len(entry[0]) for entry in found), default=0), width * 3 // 4)
        rows = [
            Text.assemble(fit(squeeze(text, column), column), "  ", (printable(note), FAINT))
            for text, note, _ in found
        ]
        return Drawn(title, rows or [Text("Nothing matches.")], targets=[entry[2] for entry in found])

    return page
