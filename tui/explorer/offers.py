"""What the tabs, the footer, the help and the palette offer: only what has data."""

import os
from collections.abc import Collection
from typing import NamedTuple

from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.model.profile import Kernel
from wavescope.metrics.model.selection import Selection
from wavescope.tui.explorer.state import State
from wavescope.tui.explorer.tabs import tab_title
from wavescope.tui.keys import Key
from wavescope.tui.views import MENU, VIEWS
from wavescope.tui.views.pages import has_data, opening_view, usable_keys
from wavescope.tui.views.subject import Link, Subject


class Offer(NamedTuple):
    views: Collection[str] = ()
    own_keys: Collection[str] = ()  # by their ids
    lacking: Collection[str] = ("edit", "reread")  # the ids of other keys that would not work

    @classmethod
    def of(cls, state: State) -> "Offer":
        subject, view = state.subject_of_kernel, state.view
        found = {each.name for each in MENU if has_data(each.name, subject)}
        actions = usable_keys(view, state.subject) if view in found else ()
        views = {name for name in found if successor(name, subject) == name}
        works = {"edit": _can_edit(state), "reread": state.profile.format != "synthetic"}
        lacking = {key_id for key_id, does in works.items() if not does}
        return cls(views, {f"{view}-{action}" for action in actions}, lacking)

    def includes(self, key: Key) -> bool:
        if key.id in self.lacking:
            return False
        if key.view:
            return key.id in self.own_keys
        return key.id in self.views or key.id not in VIEWS or not VIEWS[key.id].key


def editor_setting() -> str:
    return (os.environ.get("EDITOR") or os.environ.get("VISUAL", "")).strip()


def _can_edit(state: State) -> bool:
    if state.view != "code" or not editor_setting():
        return False
    from wavescope.tui.views.code import has_source_files

    return has_source_files(state.subject)


def successor(name: str, subject: Subject) -> str:
    """The view that this one's key opens."""
    other = VIEWS[name].gives_way_to
    return other if other and not subject.profile.counters and has_data(other, subject) else name


def first_view(state: State) -> str:
    """The view on which a kernel opens. The baseline itself has nothing to be compared with."""
    base = state.baseline
    own = base and base.profile is state.profile and base.against == state.kernel
    is_base = own and base and base.scope.of_kernels() == state.scope.of_kernels()
    if state.comparison and not is_base and has_data("changes", state.subject_of_kernel):
        return "changes"
    return "code" if opening_view(state.profile) in ("code", "compiled") else ""


def enter_label(target: object, state: State) -> str:
    """Where Enter leads from a row with this target. It is empty if Enter would do nothing."""
    match target:
        case Link() if target.label:
            return target.label
        case Link(view=view) | (str() as view) if view and view != state.view:
            return next(iter(VIEWS[view].tabs.values()), "open").lower()
        case Link(scope=None, kernel=None, choices=None):
            return ""
        case Link(kernel=None, choices=None) | Selection():
            return "kernels" if state.level == "profile" else "open"
        case Link() | Kernel() | Metric():
            return "open"
    return ""


def view_hints(state: State, offer: Offer) -> dict[str, str]:
    """The footer's words for the open view's own keys, and for the other pages of its tab."""
    own = {f"{state.view}-{key.action}": key.label for key in VIEWS[state.view].own_keys}
    title = tab_title(state.level, state.view)
    pages = {
        view.name: view.part or title.lower()
        for view in MENU
        if view.tabs.get(state.level) == title and view.name != state.view and view.name in offer.views
    }
    loop = {"pair": "other baseline", "reread": "reread"} if state.view == "changes" else {"edit": "edit"}
    hints = {key_id: label for key_id, label in loop.items() if key_id not in offer.lacking}
    return hints | {key_id: label for key_id, label in own.items() if key_id in offer.own_keys} | pages
