"""Moving about a profile."""

import msgspec

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.model.profile import Kernel
from wavescope.metrics.model.selection import Selection
from wavescope.tui.explorer.pane import Pane
from wavescope.tui.explorer.session import Session
from wavescope.tui.views import VIEWS
from wavescope.tui.views.subject import Link


def go_to(session: Session, pane: Pane) -> None:
    session.app.pane = pane
    if pane is session.app.tree_pane:
        session.update(view="")


def toggle_view(session: Session, name: str) -> None:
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


def go_back(session: Session) -> None:
    app, state = session.app, session.state
    if app.zoomed:
        app.zoomed = False
    elif session.trail and (session.trail[-1][1] or not state.view):
        session.go_back()
    elif state.view and state.view != session.home_view:
        _close_view(session)
    elif state.filter:
        session.update(filter="")
    elif state.scope != Selection() and not (app.runs and state.scope == session.first_scope):
        session.update(scope=Selection())
    elif state.view != session.home_view:
        session.update(view=session.home_view)
        app.pane = app.kernels
    elif app.runs and app.pane is app.kernels:
        app.back_to_runs()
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
        if not node.is_branch:
            app.pane = app.detail
        elif node in session.tree.unfolded:
            app.move(1)
        else:
            session.tree.unfolded.add(node)


def open_row(session: Session) -> None:
    app = session.app
    if app.pane is app.detail:
        _follow_link(session, app.detail.target)
    elif app.pane is app.tree_pane and session.state.node.is_branch:
        session.tree.unfolded ^= {session.state.node}
    elif app.pane is app.kernels and session.state.view == "run":
        session.update(view="")
    elif app.pane is app.kernels and not session.state.node.tables and not session.state.node.row:
        app.pane = app.detail
    else:
        unfold(session)


def _follow_link(session: Session, target: object) -> None:
    match target:
        case Metric():
            session.jump_to(target)
        case Kernel():
            _show_kernel(session, target.number)
        case Selection():
            kernel = target.kernels[0] if target.kernels else session.state.kernel
            session.update(kernel=kernel, scope=target)
            session.app.say(f"Every pane now shows {msgspec.structs.replace(target, kernels=()).describe()}.")
        case Link():
            _open_link(session, target)
        case str():
            toggle_view(session, target)


def _show_kernel(session: Session, number: int) -> None:
    """Esc leads back to the view that it was chosen in."""
    state = session.state
    session.trail.append((state.node, state.view, session.app.pane))
    session.update(kernel=number, node=session.tree.summary, view="", filter="")


def _open_link(session: Session, link: Link) -> None:
    if link.kernel is not None:
        _show_kernel(session, link.kernel)
    elif link.scope:
        if not session.profile.count(scope := link.scope()):
            raise InputError("It launched only copies or fills, so there are no kernels to show.")
        _follow_link(session, scope)
    if link.choices:
        session.update(choices=session.state.subject.choices_with(link.choices()))
    if link.view and link.view != session.state.view:
        if link.kernel is None:
            session.trail.append((session.state.node, session.state.view, session.app.pane))
        toggle_view(session, link.view)
