"""Every use of what Textual keeps private. Each has a test, which shows when a new Textual breaks it."""

import codecs
from functools import partial
from typing import TypeVar

from textual.app import App
from textual.drivers import linux_driver
from textual.keys import _character_to_key

Result = TypeVar("Result")


class QuietApp(App[Result]):
    """Keeps a crash for the command to report in one line, in place of Textual's page of local variables."""

    crash: BaseException | None = None

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or error
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        self.panic()

    def _print_error_renderables(self) -> None:
        if not self.crash:
            super()._print_error_renderables()


def forgive_stray_bytes() -> None:
    """Textual stops at input that is not UTF-8, such as an accent from a Latin-1 terminal."""
    lenient = partial(codecs.getincrementaldecoder("utf-8"), errors="ignore")
    vars(linux_driver)["getincrementaldecoder"] = lambda encoding: lenient


def textual_name(key: str) -> str:
    """Textual spells out punctuation. A binding cannot be given as `,`, only as `comma`."""
    return _character_to_key(key) if len(key) == 1 else key
