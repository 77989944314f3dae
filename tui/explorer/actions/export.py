"""Getting what is on screen out: into a file, or onto the clipboard."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from wavescope.arch.errors import InputError
from wavescope.metrics.files import Content, check_target, expanded, places_of, write_file
from wavescope.tui.explorer import clipboard
from wavescope.tui.explorer.contents import Focus
from wavescope.tui.explorer.prompt import Prompt
from wavescope.tui.explorer.session import Session
from wavescope.tui.render.layout import ALERT, Page, squeezed, wrap
from wavescope.tui.render.numbers import counted

DATA_FORMATS = {".csv": "csv", ".md": "markdown", ".json": "json"}


def export(session: Session) -> None:
    _Export(session).ask()


class _Export:
    def __init__(self, session: Session) -> None:
        self.app, self.focus = session.app, Focus.of(session)
        others = [session.other.profile] if session.other else []
        self.places = places_of(session.profile, *others)
        self.endings = [*(DATA_FORMATS if self.focus.has_data else ()), ".txt", ".svg"]

    def ask(self, typed: str = "", problem: str = "") -> None:
        default = self._shown(self._unused(self.endings[0]), 45)
        hint = f"{default}  (or {' '.join(self.endings[1:])})"
        self.app.ask(Prompt("export to", self._named, typed, hint, cancelled=self._uncover))
        if problem:
            # Beside a long path, the footer would have no room for it.
            self.app.sheet = lambda width: Page("Not exported", wrap(problem, width, ALERT))

    def _uncover(self) -> None:
        self.app.sheet = None

    def _unused(self, ending: str) -> Path:
        """A new name in the first folder that may be written to."""
        stem = f"wavescope-{self.focus.name}"
        for folder in (Path(), expanded("~"), Path(tempfile.gettempdir())):
            paths = (folder / f"{stem}{f'-{n}' * (n > 1)}{ending}" for n in count(1))
            path = next(path for path in paths if not os.path.lexists(path))
            with suppress(InputError):
                check_target(path, self.places)
                break
        return path

    def _shown(self, path: Path, width: int) -> str:
        home = expanded("~")
        text = f"~/{path.relative_to(home)}" if path.is_relative_to(home) else str(path)
        return squeezed(text, width)

    def _named(self, typed: str) -> None:
        self._uncover()
        try:
            path = self._target(typed.strip() or self.endings[0])
        except InputError as error:
            self.ask(typed, str(error))
            return

        def answered(answer: str) -> None:
            if answer.strip().lower() in ("y", "yes"):
                self._write(path)
            else:
                self.ask(typed)

        if path.exists():
            self.app.ask(Prompt(f"replace {self._shown(path, 40)}?", answered, hint="y or n, then Enter"))
        else:
            self._write(path)

    def _target(self, name: str) -> Path:
        """An ending alone stands for the default name in that format."""
        bare = name.lower() in (*DATA_FORMATS, *self.endings)
        path = self._unused(name.lower()) if bare else expanded(name)
        check_target(path, self.places)
        if path.suffix.lower() not in self.endings:
            listed = f"{', '.join(self.endings[:-1])} or {self.endings[-1]}"
            raise InputError(f"This view can be exported as {listed}. End the name with one of them.")
        return path

    def _write(self, path: Path) -> None:
        app, ending = self.app, path.suffix.lower()
        content: Content
        if ending == ".svg":
            app.redraw()  # without the prompt
            content = app.svg()
        else:
            content = self._text() if ending == ".txt" else self.focus.data(DATA_FORMATS[ending])
        shown = self._shown(path, max(app.size.width - 14, 10))

        def job() -> Iterator[str]:
            write_file(path, content, self.places)
            yield f"Exported {shown}"

        app.say(f"Writing {shown}…")
        # A slot of its own, so that the next export does not cancel this one.
        app.background(f"export {path}", job, app.say)

    def _text(self) -> Iterator[str]:
        yield from (f"{line}\n" for line in self.focus.text()[1])


def copy(session: Session) -> None:
    app, focus = session.app, Focus.of(session)

    def job() -> Iterator[tuple[str, str]]:
        title, lines = focus.text()
        text, whole = clipboard.within_limit(lines)
        size = counted(text.count("\n") + 1, "line") if "\n" in text else counted(len(text), "character")
        what = f"{size} of “{squeezed(title, 30) or focus.name}”"
        message = f"Copied {what}." if whole else f"Copied only the first {what}. e exports all."
        if clipboard.refused_by_tmux(text):
            message += " tmux did not take it: that needs tmux 3.2, or `set -g set-clipboard on`."
        yield text, message

    def show(result: tuple[str, str]) -> None:
        app.copy_to_clipboard(result[0])
        app.say(result[1])

    app.background("copy", job, show)
