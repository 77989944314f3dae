"""Every view, declared once. The flags, keys, footer, palette and help derive from this list.

`--help` reads it, so it imports nothing heavy. A view's module has its name; see `pages.ViewModule`.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from wavescope.tui.views.own_keys import OWN_KEYS, OwnKey

# What fills the explorer's screen.
Level = Literal["profile", "kernel"]
# Each level's tabs from left to right. A title that is not listed takes the place of the dots.
TAB_ORDER: dict[Level, tuple[str, ...]] = {
    "profile": (
        "Run",
        "Kernels",
        "Advice",
        "Steps",
        "Operators",
        "Timeline",
        "Roofline",
        "...",
        "Record",
        "Compare",
    ),
    "kernel": ("Compare", "Why", "Code", "Calls", "Memory", "Roofline", "Occupancy", "...", "Record"),
}
# The tabs that show no view: the kernel list, and the tree with its detail.
OWN_TABS: dict[Level, str] = {"profile": "Kernels", "kernel": "Why"}


class View(NamedTuple):
    name: str
    key: str = ""  # opens and closes it
    help: str = ""
    group: str = "Views"  # the key's heading in the help
    tabs: Mapping[Level, str] = {}  # the title of its tab on each level that has it
    part: str = ""  # for a further page of another view's tab: its word in the footer
    gives_way_to: str = ""  # the view that takes over its key and its tab in a trace without counters
    overlay: bool = False  # whether it is a section of the page about the profile, which has no tab
    subject: Literal["kernel", "run", "runs"] = "kernel"
    kernel_optional: bool = False  # whether the whole profile's tab asks for its page without a kernel
    needs: str = ""  # a table that a profile may lack; the module's MISSING then says how to record it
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
        tabs={"profile": "Advice"},
        gives_way_to="run",
        subject="run",
        exports=("findings",),
    ),
    View(
        "roofline",
        "r",
        "Roofline",
        tabs={"profile": "Roofline", "kernel": "Roofline"},
        exports=("roofline", "ceilings"),
    ),
    View("memory", "m", "Memory chart", tabs={"kernel": "Memory"}),
    View(
        "channels",
        "c",
        "Heat map of the L2 channels",
        tabs={"kernel": "Memory"},
        part="channels",
    ),
    View(
        "dispatches",
        "d",
        "Calls: the kernel's dispatches",
        tabs={"kernel": "Calls"},
        exports=("dispatches",),
    ),
    View(
        "occupancy",
        "o",
        "Occupancy, and what would raise it",
        tabs={"kernel": "Occupancy"},
    ),
    View(
        "code",
        "P",
        "Code: the kernel's instructions and source lines",
        tabs={"kernel": "Code"},
        exports=("instructions",),
    ),
    View(
        "compiled",
        "X",
        "Compiled kernels: registers, spills and occupancy",
        tabs={"profile": "Compiled", "kernel": "Occupancy"},
        part="compiled",
        subject="run",
        needs="compiled",
        lists_kernels=True,
        exports=("compiled",),
    ),
    View(
        "run",
        "W",
        "The whole run of a trace: idle time, communication and gaps",
        tabs={"profile": "Run"},
        subject="run",
        exports=("run", "gaps", "gemms", "attention", "convolutions", "norms", "elementwise"),
    ),
    View(
        "groups",
        "O",
        "Operators: group by operator, shape, module, range or step",
        tabs={"profile": "Operators"},
        subject="run",
        exports=("operators", "shapes", "modules", "ranges"),
    ),
    View(
        "steps",
        "I",
        "Steps: each one's time, and a server's prefill against decode",
        tabs={"profile": "Steps"},
        subject="run",
        exports=("steps", "phases"),
    ),
    View(
        "python",
        "Y",
        "Python: idle time by function",
        tabs={"profile": "Run"},
        part="python",
        subject="run",
        exports=("idle_functions",),
    ),
    View(
        "collectives",
        "M",
        "Collectives: who waits for whom, and the bandwidth",
        tabs={"profile": "Ranks"},
        subject="run",
        exports=("collectives", "waits"),
    ),
    View(
        "timeline",
        "t",
        "Timeline",
        tabs={"profile": "Timeline"},
    ),
    View(
        "plan",
        "L",
        "Record what this profile lacks",
        tabs={"profile": "Record", "kernel": "Record"},
        kernel_optional=True,
    ),
    View(
        "spread",
        "R",
        "Spread over ranks and GPUs",
        tabs={"profile": "Run", "kernel": "Calls"},
        part="spread",
        exports=("spread",),
    ),
    View(
        "changes",
        "C",
        "Compare: what changed against the baseline",
        "Compare",
        tabs={"profile": "Compare", "kernel": "Compare"},
        subject="runs",
        kernel_optional=True,
        printable=False,
        exports=("changes",),
    ),
    View("formula", printable=False),
    View("name", "N", "The kernel's full name", overlay=True, printable=False),
    View("warnings", "w", "Warnings", overlay=True, printable=False),
    View("system", "i", "System info", overlay=True, subject="run", printable=False),
)
VIEWS = {view.name: view for view in _ALL}
MENU = [view for view in _ALL if view.key]
PRINTABLE = tuple(view.name for view in _ALL if view.printable)
# The first two are the explorer's own panes.
TABLES = ("metrics", "kernels", *(table for view in MENU if view.printable for table in view.exports))
