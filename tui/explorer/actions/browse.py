"""Moving about a profile: down by a row's target, and sideways by tabs and letters."""

from typing import Any

from msgspec.structs import replace

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.model.profile import Kernel
from wavescope.metrics.model.selection import Selection
from wavescope.tui.explorer.listing import has_shapes
from wavescope.tui.explorer.offers import Offer, first_view, successor
from wavescope.tui.explorer.session import Session
from wavescope.tui.explorer.tabs import level_of, tab_title, tabs_of
from wavescope.tui.views import VIEWS
from wavescope.tui.views.pages import has_data, why_missing
from wavescope.tui.views.subject import Link


def turn_tab(session: Session, direction: int) -> None:
    state = session.state
    tabs = tabs_of(state.level, Offer.of(state).views, state.view)
    at = [tab.title for tab in tabs].index(tab_title(state.level, state.view))
    session.show(view=tabs[(at + direction) % len(tabs)].view)


def turn_pane(session: Session, direction: int) -> None:
    app = session.app
    panes = [app.kernels, app.tree_pane, app.detail]
    session.focus(panes[(panes.index(app.pane) + direction) % len(panes)])


def toggle_view(session: Session, name: str) -> None:
    """A view's letter jumps to its tab, and from there goes back."""
    state = session.state
    name = successor(name, state.subject_of_kernel)
    if not has_data(name, state.subject_of_kernel):
        session.app.say(why_missing(name))
    elif name == state.view:
        session.leave_view()
    else:
        # Only a further page of a tab needs to know which other views have data.
        level = level_of(name, state.level, Offer.of(state).views if VIEWS[name].part else ())
        session.go(level=level, view=name)


def zoom(session: Session) -> None:
    if session.state.zoomed:
        session.go_back()
    else:
        session.go(session.app.pane, zoomed=True)


def fold(session: Session) -> None:
    app, node = session.app, session.state.node
    if app.pane is app.kernels:
        session.update(unfolded=None, shape=None)
    elif app.pane is app.detail and not session.view:
        session.focus(app.tree_pane)
    elif app.pane is app.tree_pane:
        if node not in session.tree.unfolded and node.parent:
            node = node.parent
        session.tree.unfolded.discard(node)
        session.update(node=node)


def unfold(session: Session) -> None:
    app, node = session.app, session.state.node
    if app.pane is app.kernels:
        _unfold_shapes(session)
    elif app.pane is app.tree_pane:
        if not node.is_branch:
            session.focus(app.detail)
        elif node in session.tree.unfolded:
            app.move(1)
        else:
            session.tree.unfolded.add(node)


def _unfold_shapes(session: Session) -> None:
    """A row with nothing to unfold opens."""
    state = session.state
    if not session.listing.rows or session.kernel_list.shape(state) or not has_shapes(state):
        open_row(session)
    elif state.unfolded == state.kernel:
        session.update(shape=0)
    else:
        session.update(unfolded=state.kernel, shape=None)


def open_row(session: Session) -> None:
    app, state = session.app, session.state
    if app.pane is app.kernels:
        if session.listing.rows:
            session.open_kernel(None, first_view(replace(state, scope=session.explained.scope)))
    elif app.pane is app.tree_pane and state.node.is_branch:
        session.tree.unfolded ^= {state.node}
    elif app.pane is app.tree_pane and session.target is None:
        session.go(app.detail)
    else:
        _follow(session, session.target)


def _follow(session: Session, target: object) -> None:
    match target:
        case Metric():
            session.jump_to(target)
        case Kernel():
            _follow(session, Link(kernel=target.number))
        case Selection():
            _follow(session, Link(scope=lambda: target))
        case str():
            _follow(session, Link(view=target))
        case Link() if changes := _destination(session, target):
            session.go(**changes)


def _destination(session: Session, link: Link) -> dict[str, Any]:
    """What following the link changes in the state."""
    state = session.state
    changes: dict[str, Any] = {}
    if link.scope:
        if not session.profile.count(scope := link.scope()):
            raise InputError("It launched only copies or fills, so there are no kernels to show.")
        changes |= {"scope": scope, "kernel": (*scope.kernels, state.kernel)[0], "view": "", "filter": ""}
    if link.kernel is not None:
        changes |= {"kernel": link.kernel, "level": "kernel", "view": first_view(state), "filter": ""}
        changes["node"] = session.tree.summary
    if link.choices:
        changes["choices"] = state.subject.choices_with(link.choices())
    if link.view:
        changes |= {"level": level_of(link.view, changes.get("level", state.level), ()), "view": link.view}
    return changes
