"""A line of input in the footer, with an optional list of choices above it."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from rich.text import Text

from wavescope.metrics.names import printable
from wavescope.tui.render.layout import ACCENT, ALERT, FAINT, STRONG, Page, fit, squeezed, wrap

MAX_LENGTH = 4000


class Prompt(msgspec.Struct):
    """The app feeds it keys in order. With an Input widget, keys typed ahead would run as commands."""

    label: str
    # Gets the text, or with `choices` the chosen row's target. An InputError keeps the prompt open.
    accept: Callable[[Any], None]
    text: str = ""
    hint: str = ""
    changed: Callable[[str], None] = lambda text: None
    cancelled: Callable[[], None] = lambda: None
    choices: Callable[[str, int], Page] | None = None
    problem: str = ""
    # For a prompt that the user did not ask for: as the first key, q quits, and j and k move.
    unasked: bool = False

    def edit(self, key: str, character: str | None) -> None:
        if key == "backspace":
            self.replace(self.text[:-1])
        elif key == "ctrl+u":
            self.replace("")
        elif key == "ctrl+w":
            self.replace(self.text[: self.text.rstrip().rfind(" ") + 1])
        elif character:
            self.replace(self.text + character)

    def replace(self, text: str) -> None:
        self.text, self.problem = printable(text[:MAX_LENGTH]), ""
        self.changed(self.text)

    def line(self, width: int) -> Text:
        typed = self.text[-max(width - len(self.label) - 4, 1) :]
        note = (self.problem, ALERT) if self.problem else (self.hint * (not self.text), FAINT)
        return Text.assemble((f" {self.label} ", f"{STRONG} {ACCENT}"), typed, (" ", "reverse"), " ", note)


def menu(
    title: str, entries: Sequence[tuple[str, str, Any]], problem: str = ""
) -> Callable[[str, int], Page]:
    """Choices of (text, note, target), narrowed to those that hold every word typed."""

    def page(query: str, width: int) -> Page:
        words = query.casefold().split()
        found = [entry for entry in entries if all(w in f"{entry[0]} {entry[1]}".casefold() for w in words)]
        column = min(max((len(entry[0]) for entry in found), default=0), width * 3 // 4)
        rows = [
            Text.assemble(fit(squeezed(text, column), column), "  ", (printable(note), FAINT))
            for text, note, _ in found
        ]
        head = wrap(problem, width, ALERT)[:6]
        return Page(title, rows or [Text("Nothing matches.")], head, targets=[entry[2] for entry in found])

    return page
