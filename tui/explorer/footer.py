"""The keys that the footer offers for an open profile, in words and the most useful first."""

from typing import Protocol

from wavescope.tui.explorer.kernel_list import KernelList
from wavescope.tui.explorer.offers import Offer, enter_label, view_hints
from wavescope.tui.explorer.place import Place
from wavescope.tui.explorer.state import State
from wavescope.tui.explorer.tabs import tab_title
from wavescope.tui.explorer.tree import Tree
from wavescope.tui.explorer.window import Window
from wavescope.tui.views import VIEWS


class Shown(Protocol):
    """What the footer reads of a session."""

    app: Window
    state: State
    tree: Tree
    kernel_list: KernelList
    offer: Offer
    unfolds: bool

    @property
    def target(self) -> object: ...

    def way_back(self) -> Place | None: ...


def footer_words(session: Shown) -> dict[str, str]:
    app, state = session.app, session.state
    several = len(session.kernel_list.listing.rows) > 1
    hints = {"open": _enter_label(session), "back": _back_label(session), "next-tab": "next tab"}
    if app.pane is app.kernels:
        if state.unfolded == state.kernel and session.kernel_list.shapes(state):
            hints["fold"] = "fold"
        elif session.unfolds:
            hints["unfold"] = "shapes"
        hints["find"] = "filter" if several or state.filter else ""
        hints["baseline"] = "clear base" if state.baseline else "compare" if several else ""
        hints["copy"] = "copy brief" if session.kernel_list.listing.rows else ""
        return hints | {"sort": "sort" if several else "", "export": "export"}
    if state.view:
        hints |= view_hints(state, session.offer)
        hints["copy"] = "copy script" if state.view == "plan" else ""
    follows_kernel = state.level == "kernel" or VIEWS[state.view].subject == "kernel"
    hints["next-kernel previous-kernel"] = "kernel" if several and follows_kernel else ""
    if state.view:
        return hints | {"export": "export"}
    return hints | {"find": "metric", "pin": "pin" if state.metric else "", "copy": "copy brief"}


def _enter_label(session: Shown) -> str:
    app, node = session.app, session.state.node
    if app.pane is app.kernels:
        return "open" if session.target else ""
    if app.pane is not app.tree_pane:
        return enter_label(session.target, session.state)
    if node.is_branch:
        return "fold" if node in session.tree.unfolded else "unfold"
    return enter_label(session.target, session.state) or "detail"


def _back_label(session: Shown) -> str:
    if not (place := session.way_back()):
        return "runs" if session.app.runs else ""
    level, view = place.fields["level"], place.fields["view"]
    return "back" if level == session.state.level else tab_title(level, view).lower()
