"""Every view, declared once. The flags, keys, footer, palette and help derive from this list.

`--help` reads it, so it imports nothing heavy. A view's module has its name; see `pages.ViewModule`.
"""

from typing import Literal, NamedTuple

from wavescope.tui.views.own_keys import OWN_KEYS, OwnKey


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

    @property
    def own_keys(self) -> tuple[OwnKey, ...]:
        return OWN_KEYS.get(self.name, ())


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
    ),
    View("memory", "m", "Memory chart", footer=(4, "memory")),
    View(
        "channels",
        "c",
        "Heat map of the L2 channels",
        footer=(10, "channels"),
    ),
    View(
        "dispatches",
        "d",
        "The kernel's dispatches",
        footer=(2, "dispatches"),
        takes_focus=True,
        exports=("dispatches",),
    ),
    View(
        "occupancy",
        "o",
        "Occupancy, and what would raise it",
        footer=(9, "occupancy"),
    ),
    View(
        "code",
        "P",
        "The kernel's instructions and source lines",
        takes_focus=True,
        exports=("instructions",),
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
    ),
    View(
        "timeline",
        "t",
        "Timeline",
        takes_focus=True,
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
