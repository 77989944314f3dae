"""Getting what is on screen out: into a file, or onto the clipboard."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from wavescope.arch.errors import InputError
from wavescope.metrics.model.profile import places_of
from wavescope.metrics.outputs import Content, check_target, write_file
from wavescope.metrics.support.files import expanded
from wavescope.tui.explorer import clipboard
from wavescope.tui.explorer.contents import Focus, RunsFocus
from wavescope.tui.explorer.prompt import Prompt
from wavescope.tui.explorer.session import Session
from wavescope.tui.explorer.window import Window
from wavescope.tui.render import hints
from wavescope.tui.render.layout import ALERT, Drawn, squeeze, wrap
from wavescope.tui.render.numbers import counted

DATA_FORMATS = {".csv": "csv", ".md": "markdown", ".json": "json"}


def export(session: Session) -> None:
    others = [session.other.profile] if session.other else []
    ask_for_export(session.app, Focus.of(session), places_of(session.profile, *others))


def ask_for_export(app: Window, what: Focus | RunsFocus, places: Sequence[Path]) -> None:
    _Export(app, what, places).ask()


class _Export:
    def __init__(self, app: Window, what: Focus | RunsFocus, places: Sequence[Path]) -> None:
        self.app, self.what, self.places = app, what, places
        self.endings = [*(DATA_FORMATS if what.has_data else ()), ".txt", ".svg"]
        self.endings.sort(key=lambda ending: not self._is_brief(ending))

    def _is_brief(self, ending: str) -> bool:
        return self.what.has_brief and ending == ".md"

    def ask(self, typed: str = "", problem: str = "") -> None:
        default = self._shorten(self._unused_path(self.endings[0]), 45)
        hint = f"{default}  (or {' '.join(self.endings[1:])})"
        self.app.ask(Prompt("export to", self._accept_name, typed, hint, cancelled=self._uncover))
        if problem:
            # Beside a long path, the footer would have no room for it.
            self.app.sheet = lambda width: Drawn("Not exported", wrap(problem, width, ALERT))

    def _uncover(self) -> None:
        self.app.sheet = None

    def _unused_path(self, ending: str) -> Path:
        """A new name in the first folder that may be written to."""
        stem = "wavescope-brief" if self._is_brief(ending) else f"wavescope-{self.what.name}"
        for folder in (Path(), expanded("~"), Path(tempfile.gettempdir())):
            paths = (folder / (f"{stem}-{n}{ending}" if n > 1 else stem + ending) for n in count(1))
            path = next(path for path in paths if not os.path.lexists(path))
            with suppress(InputError):
                check_target(path, self.places)
                break
        return path

    def _shorten(self, path: Path, width: int) -> str:
        home = expanded("~")
        text = f"~/{path.relative_to(home)}" if path.is_relative_to(home) else str(path)
        return squeeze(text, width)

    def _accept_name(self, typed: str) -> None:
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
            self.app.ask(Prompt(f"replace {self._shorten(path, 40)}?", answered, hint="y or n, then Enter"))
        else:
            self._write(path)

    def _target(self, name: str) -> Path:
        """An ending alone stands for the default name in that format."""
        bare = name.lower() in (*DATA_FORMATS, *self.endings)
        path = self._unused_path(name.lower()) if bare else expanded(name)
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
            content = self.what.data(DATA_FORMATS[ending]) if ending != ".txt" else self._text()
        shown = self._shorten(path, max(app.size.width - 14, 10))

        def job() -> Iterator[str]:
            write_file(path, content, self.places)
            yield f"Exported {shown}"

        app.say(f"Writing {shown}…")
        # A slot of its own, so that the next export does not cancel this one.
        app.background(f"export {path}", job, app.say)

    def _text(self) -> Iterator[str]:
        yield from (f"{line}\n" for line in self.what.text()[1])


def copy(session: Session) -> None:
    copy_page(session.app, Focus.of(session))


def copy_page(app: Window, focus: Focus | RunsFocus) -> None:
    def job() -> Iterator[tuple[str, str]]:
        title, lines = focus.copied()
        text, whole = clipboard.within_limit(lines)
        size = counted(text.count("\n") + 1, "line") if "\n" in text else counted(len(text), "character")
        what = f"{size} of “{squeeze(title, 30) or focus.name}”"
        message = f"Copied {what}." if whole else f"Copied only the first {what}."
        if not whole:
            message += hints.hint(" {export} exports all.")
        if clipboard.refused_by_tmux(text):
            message += " tmux did not take it: that needs tmux 3.2, or `set -g set-clipboard on`."
        yield text, message

    def show(result: tuple[str, str]) -> None:
        app.copy_to_clipboard(result[0])
        app.say(result[1])

    app.background("copy", job, show)
