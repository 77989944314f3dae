"""Every key, declared once. The footer, the help, the palette and the manual derive from this table."""

from collections.abc import Mapping
from typing import NamedTuple


class Key(NamedTuple):
    id: str  # its name in the settings file
    keys: tuple[str, ...]
    action: str  # module.function in `actions`, and an argument after a colon
    help: str
    label: str = ""  # in the footer; a key without one stays out of it
    view: str = ""  # the only view in which it works

    @property
    def shown(self) -> str:
        return " ".join(_SPELT.get(key, key) for key in self.keys)


_SPELT = {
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
    "ctrl+u": "Ctrl-U",
    "ctrl+z": "Ctrl-Z",
}


def _own(view: str, what: str, keys: str, help: str, label: str = "") -> Key:
    return Key(
        f"{view}-{what}", tuple(keys.split()), f"choose.adjust:{what}", f"{view.title()}: {help}", label, view
    )


GROUPS: dict[str, list[Key]] = {
    "Move": [
        Key("down", ("j", "down"), "shell.move:1", "Next row"),
        Key("up", ("k", "up"), "shell.move:-1", "Previous row"),
        Key("page-down", ("pagedown", "ctrl+d"), "shell.turn:1", "Next page"),
        Key("page-up", ("pageup", "ctrl+u"), "shell.turn:-1", "Previous page"),
        Key("top", ("g", "home"), "shell.jump:-1", "First row"),
        Key("bottom", ("G", "end"), "shell.jump:1", "Last row"),
        Key("next-kernel", ("J",), "browse.step_kernel:1", "Next kernel, from any pane"),
        Key("previous-kernel", ("K",), "browse.step_kernel:-1", "Previous kernel, from any pane"),
        Key("fold", ("h", "left"), "browse.fold", "Fold the branch, or go left"),
        Key("unfold", ("l", "right"), "browse.unfold", "Unfold the branch, or go right"),
        Key("open", ("enter",), "browse.open_row", "Open the row"),
        Key("next-pane", ("tab",), "shell.cycle:1", "Next pane", "pane"),
        Key("previous-pane", ("shift+tab",), "shell.cycle:-1", "Previous pane"),
        Key("kernels", ("1",), "browse.focus:kernels", "Go to the kernels"),
        Key("metrics", ("2",), "browse.focus:tree", "Go to the metrics"),
        Key("detail", ("3",), "browse.focus:detail", "Go to the detail"),
        Key("zoom", ("z",), "shell.zoom", "Zoom the pane", "zoom"),
        Key("back", ("escape",), "browse.back", "Go back: close the view, then clear the filter and scope"),
    ],
    "Choose": [
        Key("find", ("/",), "choose.find", "Filter the kernels, or search the metrics", "find"),
        Key("sort", ("s",), "choose.sort", "Sort the kernels by the next column", "sort"),
        Key("reverse", ("S",), "choose.reverse", "Reverse the sort"),
        Key("normalization", ("n",), "choose.normalize", "Count per kernel, wave, cycle or second", "per"),
        Key("scope", ("f",), "choose.scope", "Scope to dispatches, GPUs or ranks"),
        Key("uncollected", ("u",), "choose.uncollected", "Show or hide metrics that were not collected"),
    ],
    "Compare": [
        Key(
            "baseline",
            ("b",),
            "compare.toggle",
            "Set the baseline to this kernel, dispatch or rank, or clear it",
            "baseline",
        ),
        Key("pair", ("B",), "compare.pair", "Choose the kernel that this one is compared with"),
        Key("changes", ("C",), "browse.view:changes", "What changed against the baseline", "changes"),
    ],
    "Make it yours": [
        Key("pin", ("p",), "personal.pin", "Pin the metric as a kernel column, or unpin it", "pin"),
        Key("formula", ("=",), "personal.try_formula", "Try a formula of your own"),
        Key("nickname", ("A",), "personal.nickname", "Give the kernel a nickname"),
        Key(
            "export", ("e",), "export.export", "Export the view as SVG, text, CSV, Markdown or JSON", "export"
        ),
        Key("copy", ("y",), "export.copy", "Copy the view to the clipboard"),
        Key("theme", ("T",), "personal.theme", "Choose a theme"),
    ],
    "Views": [
        Key(
            "findings",
            ("a",),
            "browse.view:findings",
            "Advice: what to fix first, over the whole run",
            "advice",
        ),
        Key("dispatches", ("d",), "browse.view:dispatches", "The kernel's dispatches", "dispatches"),
        Key("roofline", ("r",), "browse.view:roofline", "Roofline", "roofline"),
        Key("memory", ("m",), "browse.view:memory", "Memory chart", "memory"),
        Key("channels", ("c",), "browse.view:channels", "Heat map of the L2 channels", "channels"),
        Key("occupancy", ("o",), "browse.view:occupancy", "Occupancy, and what would raise it", "occupancy"),
        Key("samples", ("P",), "browse.view:samples", "PC samples: the hottest instructions"),
        Key("plan", ("L",), "browse.view:plan", "Plan a run that collects what this profile lacks"),
        Key("spread", ("R",), "browse.view:spread", "Spread over ranks and GPUs"),
        Key("name", ("N",), "browse.view:name", "The kernel's full name"),
        Key("warnings", ("w",), "browse.view:warnings", "Warnings"),
        Key("system", ("i",), "browse.view:system", "System info"),
    ],
    "Within a view": [
        _own("roofline", "level", "v", "next memory level", "level"),
        _own("roofline", "type", "t", "next data type", "type"),
        _own("channels", "next", "v", "next metric", "metric"),
        _own("channels", "previous", "V", "previous metric"),
        _own("dispatches", "group", "v", "group by launch shape", "shapes"),
        _own("dispatches", "order", "t", "order by id or by value", "order"),
        _own("dispatches", "mark", "space", "start a range, which Enter ends", "range"),
        _own("occupancy", "resource", "v", "next resource to vary", "resource"),
        _own("occupancy", "less", "-", "what if there were less of it", "less"),
        _own("occupancy", "more", "+ =", "what if there were more of it", "more"),
        _own("occupancy", "reset", "0", "back to the real launch", "reset"),
        _own("samples", "group", "v", "by instruction or by source line", "lines"),
    ],
    "Program": [
        Key("palette", (":",), "shell.palette", "Command palette"),
        Key("suspend", ("ctrl+z",), "shell.suspend", "Suspend to the shell"),
        Key("help", ("?",), "shell.show_help", "Help", "help"),
        Key("quit", ("q", "ctrl+c"), "shell.leave", "Quit", "quit"),
    ],
}
KEYS = [key for group in GROUPS.values() for key in group]
# The footer, most useful first. Help and quit always stay.
FOOTER_ORDER = (
    *(
        "find",
        "findings",
        "dispatches",
        "roofline",
        "memory",
        "next-pane",
        "baseline",
        "pin",
        "export",
        "occupancy",
        "channels",
    ),
    *("sort", "zoom", "normalization"),
)


def rebound(changes: Mapping[str, list[str]]) -> list[Key]:
    """The table with a user's own keys, which no other action keeps."""
    taken = {name for names in changes.values() for name in names}
    return [
        key._replace(keys=tuple(changes.get(key.id) or (name for name in key.keys if name not in taken)))
        for key in KEYS
    ]


def pressed(keys: list[Key], name: str, view: str) -> Key | None:
    """A view's own keys come first."""
    matching = [key for key in keys if name in key.keys and key.view in ("", view)]
    return max(matching, key=lambda key: key.view, default=None)
