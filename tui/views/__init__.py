"""Every view, declared once. The flags, keys, footer, palette and help derive from this list.

`--help` reads it, so it imports nothing heavy. A view's module has its name; see `pages.ViewModule`.
"""

from typing import Literal, NamedTuple


class OwnKey(NamedTuple):
    """A key that works only within one view."""

    action: str  # passed to the module's `adjust`; the settings file calls the key VIEW-ACTION
    keys: str  # separated by spaces
    help: str
    label: str = ""  # in the footer
    asks: str = ""  # the label of a prompt, whose answer follows the action after a space


class View(NamedTuple):
    name: str
    key: str = ""  # opens and closes it
    help: str = ""
    group: str = "Views"  # the key's heading in the help
    footer: tuple[int, str] | None = None  # the key's place and label there
    subject: Literal["kernel", "run", "runs"] = "kernel"
    needs: str = ""  # a table that a profile may lack; the module's MISSING then says how to record it
    # Otherwise the kernel list keeps the keys, so that j and k run the view down the kernels.
    takes_focus: bool = False
    lists_kernels: bool = False  # so -k narrows it when printed, where others set a kernel among all the rest
    printable: bool = True  # --view offers it, and --table its exports
    exports: tuple[str, ...] = ()  # the tables that it gives as data, the main one first
    own_keys: tuple[OwnKey, ...] = ()


_ALL = (
    View(
        "findings",
        "a",
        "Advice: what to fix first, over the whole run",
        footer=(1, "advice"),
        subject="run",
        takes_focus=True,
        exports=("findings",),
    ),
    View(
        "roofline",
        "r",
        "Roofline",
        footer=(3, "roofline"),
        exports=("roofline", "ceilings"),
        own_keys=(
            OwnKey("level", "v", "next memory level", "level"),
            OwnKey("type", "t", "next data type", "type"),
        ),
    ),
    View("memory", "m", "Memory chart", footer=(4, "memory")),
    View(
        "channels",
        "c",
        "Heat map of the L2 channels",
        footer=(10, "channels"),
        own_keys=(OwnKey("next", "v", "next metric", "metric"), OwnKey("previous", "V", "previous metric")),
    ),
    View(
        "dispatches",
        "d",
        "The kernel's dispatches",
        footer=(2, "dispatches"),
        takes_focus=True,
        exports=("dispatches",),
        own_keys=(
            OwnKey("group", "v", "group by launch shape", "shapes"),
            OwnKey("order", "t", "order by id or by value", "order"),
            OwnKey("mark", "space", "start a range, which {open} ends", "range"),
        ),
    ),
    View(
        "occupancy",
        "o",
        "Occupancy, and what would raise it",
        footer=(9, "occupancy"),
        own_keys=(
            OwnKey("resource", "v", "next resource to vary", "resource"),
            OwnKey("less", "-", "what if there were less of it", "less"),
            OwnKey("more", "+ =", "what if there were more of it", "more"),
            OwnKey("reset", "0", "back to the real launch", "reset"),
        ),
    ),
    View(
        "code",
        "P",
        "The kernel's instructions and source lines",
        takes_focus=True,
        exports=("instructions",),
        own_keys=(
            OwnKey("findings", "f", "findings, classes and loops", "findings"),
            OwnKey("group", "v", "by instruction, innermost line or outermost line", "lines"),
            OwnKey("cooler", "]", "next hottest", "hottest"),
            OwnKey("hotter", "[", "previous hottest"),
            OwnKey("charge", "x", "charge each wait to what it waits for", "charge"),
            OwnKey("search", "/", "search the instructions and lines", asks="search"),
            OwnKey("marked", "n", "next marked instruction"),
            OwnKey("return", "backspace", "back to where {open} was pressed"),
            OwnKey("other", "t", "the kernel's next trace or chip"),
        ),
    ),
    View(
        "compiled",
        "X",
        "Compiled kernels: registers, spills and occupancy",
        subject="run",
        needs="compiled",
        takes_focus=True,
        lists_kernels=True,
        exports=("compiled",),
    ),
    View(
        "run",
        "W",
        "The whole run of a trace: idle time, communication and gaps",
        subject="run",
        takes_focus=True,
        exports=("run", "gaps", "gemms", "attention"),
    ),
    View(
        "groups",
        "O",
        "Group by operator, shape, range or step",
        subject="run",
        takes_focus=True,
        exports=("operators", "shapes", "ranges", "steps"),
        own_keys=(
            OwnKey("next", "v", "next way to group", "group by"),
            OwnKey("unfold", "l right", "show the group's kernels", "kernels"),
            OwnKey("fold", "h left", "hide them"),
        ),
    ),
    View(
        "timeline",
        "t",
        "Timeline",
        takes_focus=True,
        own_keys=(
            OwnKey("zoom-in", "+ =", "zoom in", "in"),
            OwnKey("zoom-out", "-", "zoom out", "out"),
            OwnKey("cursor-right", "l right", "cursor to the right", "move"),
            OwnKey("cursor-left", "h left", "cursor to the left"),
            OwnKey("lane-down", "j down", "next lane", "lane"),
            OwnKey("lane-up", "k up", "previous lane"),
            OwnKey("pan-right", "pagedown", "half a screen later"),
            OwnKey("pan-left", "pageup", "half a screen earlier"),
            OwnKey("gap-next", "]", "next gap", "gap"),
            OwnKey("gap-back", "[", "previous gap"),
            OwnKey("call-next", ".", "next call of the kernel", "call"),
            OwnKey("call-back", ",", "previous call of it"),
            OwnKey("record-next", ">", "next record of the lane"),
            OwnKey("record-back", "<", "previous record of it"),
            OwnKey("reset", "0", "show it all"),
        ),
    ),
    View("plan", "L", "Plan a run that collects what this profile lacks", takes_focus=True),
    View("spread", "R", "Spread over ranks and GPUs", takes_focus=True, exports=("spread",)),
    View(
        "changes",
        "C",
        "What changed against the baseline",
        "Compare",
        subject="runs",
        printable=False,
        exports=("changes",),
    ),
    View("formula", printable=False),
    View("name", "N", "The kernel's full name", printable=False),
    View("warnings", "w", "Warnings", takes_focus=True, printable=False),
    View("system", "i", "System info", subject="run", takes_focus=True, printable=False),
)
VIEWS = {view.name: view for view in _ALL}
# Menus start with the lists that the footer offers, since most work starts from those.
MENU = sorted(_ALL, key=lambda view: not (view.footer and view.takes_focus))
PRINTABLE = tuple(view.name for view in _ALL if view.printable)
# The first two are the explorer's own panes.
TABLES = ("metrics", "kernels", *(table for view in MENU if view.printable for table in view.exports))
