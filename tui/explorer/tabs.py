"""Which tabs a level has, where a view belongs, and the row that shows the tabs."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from wavescope.tui.render.layout import ACCENT, FAINT, STRONG, sides
from wavescope.tui.views import OWN_TABS, TAB_ORDER, VIEWS, Level


class Tab(NamedTuple):
    title: str
    view: str  # empty for the level's own tab


def tab_title(level: Level, view: str) -> str:
    if not view:
        return OWN_TABS[level]
    return "About" if VIEWS[view].overlay else VIEWS[view].tabs.get(level, view.title())


def tabs_of(level: Level, offered: Collection[str], current: str) -> list[Tab]:
    """The tabs of the offered views, and of the current one in any case."""
    order = TAB_ORDER[level]
    views = {OWN_TABS[level]: ""}
    for view in VIEWS.values():
        title = view.tabs.get(level)
        if title and view.name in offered and not (view.part and title in order):
            views[title] = view.name
    views.setdefault(tab_title(level, current), current)
    titles = sorted(views, key=lambda title: order.index(title if title in order else "..."))
    return [Tab(title, views[title]) for title in titles]


def level_of(name: str, level: Level, offered: Collection[str]) -> Level:
    """The level on which a view opens: the current one, if it has a tab for it."""
    view = VIEWS[name]
    titles = [tab.title for tab in tabs_of(level, offered, "")]
    if view.overlay or (level in view.tabs and (not view.part or view.tabs[level] in titles)):
        return level
    return "profile" if list(view.tabs) == ["profile"] else "kernel"


def tab_row(tabs: Sequence[Tab], current: str, note: str, width: int) -> tuple[Text, list[Tab]]:
    """The row, and the tab under each of its cells. On a narrow screen the first tabs make room."""
    at = [tab.title for tab in tabs].index(current)
    while at and sum(len(tab.title) + 2 for tab in tabs[: at + 1]) >= width:
        tabs, at = tabs[1:], at - 1
    chosen = f"{STRONG} {ACCENT} reverse"
    row = Text.assemble(*((f" {tab.title} ", chosen if tab.title == current else "") for tab in tabs))
    # The note loses its last parts first, so that a filter stays in sight.
    while " · " in note and row.cell_len + cell_len(note) + 1 >= width:
        note = note.rpartition(" · ")[0]
    right = Text(f"{note} ", FAINT)
    if note.startswith("/"):
        right.truncate(max(width - row.cell_len - 1, 2), overflow="ellipsis")
    cells = [tab for tab in tabs for _ in range(len(tab.title) + 2)]
    return sides(row, right if row.cell_len + right.cell_len < width else Text(), width), cells
