"""Actions that need no profile, and so work while one loads."""

from functools import partial

from wavescope.tui.cli import terminal
from wavescope.tui.explorer import chrome
from wavescope.tui.explorer.app import Explorer
from wavescope.tui.explorer.prompt import Prompt, menu

FAR = 10**9


def move(app: Explorer, rows: str) -> None:
    app.move(int(rows))


def turn(app: Explorer, pages: str) -> None:
    pane = app.overlay if app.covered else app.pane
    app.move(int(pages) * max(pane.visible_rows - 1, 2))


def jump(app: Explorer, direction: str) -> None:
    app.move(int(direction) * FAR)
    # The first move stops at the last row with a target; the second scrolls past it.
    app.move(int(direction) * FAR)


def cycle(app: Explorer, step: str) -> None:
    if app.session:
        panes = [app.kernels, app.detail] if app.view else [app.kernels, app.tree_pane, app.detail]
        app.pane = panes[(panes.index(app.pane) + int(step)) % len(panes)]


def zoom(app: Explorer) -> None:
    app.zoomed = not app.zoomed
    if app.zoomed and app.view:
        app.pane = app.detail


def show_help(app: Explorer) -> None:
    app.sheet = None if app.sheet else partial(chrome.help_page, app.keys)
    app.overlay.show(app.overlay.page, keep_place=False)


def palette(app: Explorer) -> None:
    usable = [key for key in app.keys if key.view in ("", app.view) and key.id != "palette"]
    moves_last = sorted(
        usable, key=lambda key: key.action.startswith(("shell.", "browse.")) and "view:" not in key.action
    )
    app.ask(Prompt(":", app.perform, choices=menu("Commands", [(k.help, k.shown, k) for k in moves_last])))


def suspend(app: Explorer) -> None:
    if not app.is_headless:
        with app.suspend():
            terminal.stop_job()


def leave(app: Explorer) -> None:
    app.exit()
