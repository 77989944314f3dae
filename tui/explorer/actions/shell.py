"""Actions that need no profile, and so work while one loads."""

from collections.abc import Callable
from functools import partial

from wavescope.tui.explorer import chrome
from wavescope.tui.explorer.window import Window
from wavescope.tui.process import terminal

FAR = 10**9


def turn_page(app: Window, direction: int) -> None:
    pane = app.overlay if app.covered else app.pane
    app.move(direction * max(pane.visible_rows - 1, 2))


def jump_to_end(app: Window, direction: int) -> None:
    app.move(direction * FAR)
    # The first move stops at the last row with a target; the second scrolls past it.
    app.move(direction * FAR)


def toggle_help(app: Window) -> None:
    """The first press gives the common tasks, the second every key, and the third closes."""
    if getattr(app.sheet, "func", None) is chrome.help_page:
        app.sheet = partial(chrome.keys_page, app.offered_keys)
    else:
        app.sheet = None if app.sheet else partial(chrome.help_page, app.offered_keys)
    app.overlay.show(app.overlay.page, keep_place=False)


def suspend(app: Window) -> None:
    if not app.is_headless:
        with app.suspend():
            terminal.stop_job()


ACTIONS: dict[str, Callable[[Window], None]] = {
    "down": lambda app: app.move(1),
    "up": lambda app: app.move(-1),
    "page-down": partial(turn_page, direction=1),
    "page-up": partial(turn_page, direction=-1),
    "top": partial(jump_to_end, direction=-1),
    "bottom": partial(jump_to_end, direction=1),
    "help": toggle_help,
    "suspend": suspend,
    "quit": lambda app: app.exit(),
}
# Any other key first closes the help, or the long message, that covers the panes.
KEEP_THE_SHEET = ACTIONS.keys()
# While a profile loads, all other keys are kept for it.
NEVER_WAIT = ("help", "suspend", "quit")
ASK_FOR_TEXT = ("find", "palette", "formula", "scope", "nickname", "export", "pair")
