"""Moving about a profile."""

import msgspec

from wavescope.arch.catalogue import Metric
from wavescope.metrics.profile import Kernel
from wavescope.metrics.selection import Selection
from wavescope.tui.explorer.session import Session
from wavescope.tui.explorer.views import VIEWS


def focus(session: Session, name: str) -> None:
    app = session.app
    app.pane = {"kernels": app.kernels, "tree": app.tree_pane, "detail": app.detail}[name]
    if name == "tree":
        session.update(view="")


def step_kernel(session: Session, rows: str) -> None:
    session.app.move(int(rows), session.app.kernels)


def view(session: Session, name: str) -> None:
    """The same key closes the view again."""
    app = session.app
    if session.state.view == name:
        _close_view(session)
        return
    if not session.state.view:
        session.pane_before_view = app.pane
    session.update(view=name)
    if VIEWS[name].takes_focus or app.zoomed:
        app.pane = app.detail


def _close_view(session: Session) -> None:
    session.update(view="")
    session.app.pane = session.pane_before_view


def back(session: Session) -> None:
    app, state = session.app, session.state
    if app.zoomed:
        app.zoomed = False
    elif state.view:
        _close_view(session)
    elif session.trail:
        session.go_back()
    elif state.filter:
        session.update(filter="")
    elif state.scope != Selection():
        session.update(scope=Selection())
    else:
        app.pane = app.kernels


def fold(session: Session) -> None:
    app, node = session.app, session.state.node
    if app.pane is app.detail:
        app.pane = app.kernels if session.state.view else app.tree_pane
    elif app.pane is app.tree_pane:
        if node not in session.tree.unfolded and node.parent:
            node = node.parent
        session.tree.unfolded.discard(node)
        session.update(node=node)


def unfold(session: Session) -> None:
    app, node = session.app, session.state.node
    if app.pane is app.kernels:
        app.pane = app.tree_pane
    elif app.pane is app.tree_pane:
        if not node.tables:
            app.pane = app.detail
        elif node in session.tree.unfolded:
            app.move(1)
        else:
            session.tree.unfolded.add(node)


def open_row(session: Session) -> None:
    app = session.app
    if app.pane is app.detail:
        _follow_link(session, app.detail.target)
    elif app.pane is app.tree_pane and session.state.node.tables:
        session.tree.unfolded ^= {session.state.node}
    elif app.pane is app.kernels and not session.state.node.tables and not session.state.node.row:
        app.pane = app.detail
    else:
        unfold(session)


def _follow_link(session: Session, target: object) -> None:
    match target:
        case Metric():
            session.jump_to(target)
        case Kernel():
            session.update(kernel=target.rank, node=session.tree.summary, view="", filter="")
        case Selection():
            kernel = target.kernels[0] if target.kernels else session.state.kernel
            session.update(kernel=kernel, scope=target)
            session.app.say(f"Every pane now shows {msgspec.structs.replace(target, kernels=()).describe()}.")
        case str():
            view(session, target)
