"""Every key, declared once. The footer, the help, the palette and the manual derive from this table."""

from collections.abc import Mapping
from typing import NamedTuple

from wavescope.tui.views import MENU, VIEWS
from wavescope.tui.views.own_keys import OwnKey


class Key(NamedTuple):
    id: str  # its name in the settings file
    keys: tuple[str, ...]
    help: str  # may name another key by its id in braces
    view: str = ""  # the only view in which it works

    @property
    def shown(self) -> str:
        return " ".join(_SPELLINGS.get(key, key) for key in self.keys)

    @property
    def first(self) -> str:
        return self.shown.partition(" ")[0]


_SPELLINGS = {
    "down": "↓",
    "up": "↑",
    "left": "←",
    "right": "→",
    "pagedown": "PgDn",
    "pageup": "PgUp",
    "home": "Home",
    "end": "End",
    "enter": "Enter",
    "escape": "Esc",
    "tab": "Tab",
    "shift+tab": "Shift-Tab",
    "space": "Space",
    "ctrl+c": "Ctrl-C",
    "ctrl+d": "Ctrl-D",
    "ctrl+r": "Ctrl-R",
    "ctrl+u": "Ctrl-U",
    "ctrl+z": "Ctrl-Z",
}


def _view_keys(group: str) -> list[Key]:
    return [Key(view.name, (view.key,), view.help) for view in MENU if view.group == group]


def _own_key(view: str, key: OwnKey) -> Key:
    name = f"{view}-{key.action}"
    return Key(name, tuple(key.keys.split()), f"{view.title()}: {key.help}", view)


GROUPS: dict[str, list[Key]] = {
    "Move": [
        Key("down", ("j", "down"), "Next row"),
        Key("up", ("k", "up"), "Previous row"),
        Key("page-down", ("pagedown", "ctrl+d"), "Next page"),
        Key("page-up", ("pageup", "ctrl+u"), "Previous page"),
        Key("top", ("g", "home"), "First row"),
        Key("bottom", ("G", "end"), "Last row"),
        Key("open", ("enter",), "Go down: open the row"),
        Key("back", ("escape",), "Go back the way you came, which also undoes a filter or a scope"),
        Key("next-tab", ("tab",), "Next tab"),
        Key("previous-tab", ("shift+tab",), "Previous tab"),
        Key("next-kernel", ("J",), "Next kernel, on the same tab"),
        Key("previous-kernel", ("K",), "Previous kernel, on the same tab"),
        Key("fold", ("h", "left"), "Fold the branch, or go left"),
        Key("unfold", ("l", "right"), "Unfold the branch, or go right"),
        Key("kernels", ("1",), "Go to the kernels"),
        Key("metrics", ("2",), "Go to the metrics"),
        Key("detail", ("3",), "Go to the detail"),
        Key("next-pane", (), "Next pane"),
        Key("previous-pane", (), "Previous pane"),
        Key("zoom", ("z",), "Zoom the pane"),
    ],
    "Choose": [
        Key("find", ("/",), "Filter the kernels, or search the metrics"),
        Key("sort", ("s",), "Sort the table in focus by its next column"),
        Key("reverse", ("S",), "Reverse the sort"),
        Key("normalization", ("n",), "Count per kernel, wave, cycle or second"),
        Key("scope", ("f",), "Scope to dispatches, GPUs or ranks, or skip first calls"),
        Key("uncollected", ("u",), "Show or hide metrics that were not collected"),
    ],
    "Compare": [
        Key("baseline", ("b",), "Set the baseline to this kernel, dispatch or rank, or clear it"),
        Key("pair", ("B",), "Choose a run beside this one, or a kernel, to compare with"),
        Key("reread", ("ctrl+r",), "Reread the profile, with the old data as the baseline"),
        *_view_keys("Compare"),
    ],
    "Make it yours": [
        Key("pin", ("p",), "Pin the metric as a kernel column, or unpin it"),
        Key("formula", ("=",), "Try a formula of your own"),
        Key("nickname", ("A",), "Give the kernel a nickname"),
        Key("export", ("e",), "Export the view, or its table as CSV, Markdown or JSON"),
        Key("copy", ("y",), "Copy a brief of the kernel, or the page"),
        Key("edit", ("E",), "Open the source line under the cursor in $EDITOR"),
        Key("theme", ("T",), "Choose a theme"),
    ],
    "Views": _view_keys("Views"),
    "Within a view": [_own_key(view.name, key) for view in VIEWS.values() for key in view.own_keys],
    "Program": [
        Key("palette", (":",), "Command palette"),
        Key("suspend", ("ctrl+z",), "Suspend to the shell"),
        Key("help", ("?",), "Help; again for every key"),
        Key("quit", ("q", "ctrl+c"), "Quit"),
    ],
}
KEYS = [key for group in GROUPS.values() for key in group]


def rebound(changes: Mapping[str, list[str]]) -> list[Key]:
    """The table with a user's own keys, which no other action keeps."""
    taken = {name for names in changes.values() for name in names}
    keys = [
        key._replace(keys=tuple(changes.get(key.id) or (name for name in key.keys if name not in taken)))
        for key in KEYS
    ]
    names = {key.id: key.first or f"“{key.id}”" for key in keys}
    return [key._replace(help=key.help.format_map(names)) for key in keys]
