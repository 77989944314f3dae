"""The keys that work only within one view."""

from typing import NamedTuple


class OwnKey(NamedTuple):
    """A key that works only within one view."""

    action: str  # passed to the module's `adjust`; the settings file calls the key VIEW-ACTION
    keys: str  # separated by spaces
    help: str
    label: str = ""  # in the footer
    asks: str = ""  # the label of a prompt, whose answer follows the action after a space


OWN_KEYS: dict[str, tuple[OwnKey, ...]] = {
    "roofline": (
        OwnKey("level", "v", "next memory level", "level"),
        OwnKey("type", "t", "next data type", "type"),
    ),
    "channels": (OwnKey("next", "v", "next metric", "metric"), OwnKey("previous", "V", "previous metric")),
    "dispatches": (
        OwnKey("group", "v", "group by launch shape", "shapes"),
        OwnKey("order", "t", "order by id or by value", "order"),
        OwnKey("mark", "space", "start a range, which {open} ends", "range"),
    ),
    "occupancy": (
        OwnKey("resource", "v", "next resource to vary", "resource"),
        OwnKey("less", "-", "what if there were less of it", "less"),
        OwnKey("more", "+ =", "what if there were more of it", "more"),
        OwnKey("reset", "0", "back to the real launch", "reset"),
    ),
    "code": (
        OwnKey("group", "v", "by innermost line, outermost line or instruction", "view"),
        OwnKey("charge", "x", "charge each wait to what it waits for", "blame loads"),
        OwnKey("findings", "f", "findings, classes and loops", "findings"),
        OwnKey("cooler", "]", "next hottest", "hottest"),
        OwnKey("hotter", "[", "previous hottest"),
        OwnKey("search", "/", "search the instructions and lines", asks="search"),
        OwnKey("marked", "n", "next marked instruction"),
        OwnKey("return", "backspace", "back to where {open} was pressed"),
        OwnKey("other", "t", "the kernel's next trace or chip"),
    ),
    "run": (OwnKey("details", "v", "all gaps, operators and rates, or the ranking", "details"),),
    "groups": (
        OwnKey("next", "v", "next way to group", "group by"),
        OwnKey("unfold", "l right", "show the group's kernels", "kernels"),
        OwnKey("fold", "h left", "hide them"),
    ),
    "timeline": (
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
}
