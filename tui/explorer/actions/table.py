"""The action of each key that needs an open profile, by the key's id."""

from collections.abc import Callable
from functools import partial

from wavescope.tui.explorer.actions import browse, choose, compare, export, loop, personal
from wavescope.tui.explorer.session import Session
from wavescope.tui.keys import Key

ACTIONS: dict[str, Callable[[Session], None]] = {
    "next-kernel": lambda session: session.turn_kernel(1),
    "previous-kernel": lambda session: session.turn_kernel(-1),
    "fold": browse.fold,
    "unfold": browse.unfold,
    "open": browse.open_row,
    "back": Session.go_back,
    "next-tab": partial(browse.turn_tab, direction=1),
    "previous-tab": partial(browse.turn_tab, direction=-1),
    "kernels": lambda session: session.focus(session.app.kernels),
    "metrics": lambda session: session.focus(session.app.tree_pane),
    "detail": lambda session: session.focus(session.app.detail),
    "next-pane": partial(browse.turn_pane, direction=1),
    "previous-pane": partial(browse.turn_pane, direction=-1),
    "zoom": browse.zoom,
    "find": choose.find,
    "sort": choose.sort,
    "reverse": choose.reverse,
    "normalization": choose.normalize,
    "scope": choose.ask_for_scope,
    "uncollected": choose.toggle_uncollected,
    "baseline": compare.toggle_baseline,
    "pair": compare.pair,
    "reread": loop.reread,
    "edit": loop.edit,
    "pin": personal.pin,
    "formula": personal.try_formula,
    "nickname": personal.ask_for_nickname,
    "theme": personal.ask_for_theme,
    "export": export.export,
    "copy": export.copy,
}


def action_of(key: Key) -> Callable[[Session], None]:
    """A key that is not listed belongs to a view: it opens the view, or changes a choice in it."""
    if key.view:
        return partial(choose.adjust, what=key.id.removeprefix(f"{key.view}-"))
    return ACTIONS.get(key.id) or partial(browse.toggle_view, name=key.id)
