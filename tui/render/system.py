"""What a profile says about itself: its title line and its warnings."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from wavescope.arch.errors import Notice
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ACCENT, ALERT, FAINT, STRONG, fit, sides, squeeze
from wavescope.tui.render.page import Prose


def profile_name(profile: Profile) -> str:
    """The folder's name, and its parent's where it is only a GPU model or a number."""
    if profile.format == "synthetic":
        return "demo (synthetic)"
    path = profile.path.resolve()
    generic = path.name.isdigit() or path.name.upper().startswith(("MI", "GFX")) and len(path.name) <= 10
    return printable(f"{path.parent.name}/{path.name}" if generic else path.name)


def title_parts(profile: Profile) -> list[str]:
    device = " ".join(filter(None, [profile.device.model, profile.device.arch])) or "unknown device"
    if not profile.ran and len(chips := profile.table("compiled").frame["arch"].drop_nulls().unique()) > 1:
        device = numbers.counted(len(chips), "chip")
    parts = [profile_name(profile), printable(device), numbers.counted(len(profile.kernels), "kernel")]
    parts.append(numbers.counted(profile.dispatch_count, "dispatch") if profile.ran else "not run")
    several = {"rank": len(profile.ranks), "GPU": len(profile.gpus)}
    return [*parts, *(numbers.counted(n, noun) for noun, n in several.items() if n > 1)]


def path_line(path: Sequence[str], facts: Sequence[str], flags: Text, width: int) -> Text:
    """The explorer's top line. The facts give way first, the last of them first, and then the outer names."""
    if flags.cell_len > width - 16:
        flags = fit(flags, max(width - 16, 0))
    *outer, inner = map(printable, path)
    facts, room = list(facts), width - 2 - (flags.cell_len + 2 if flags else 0)
    while facts and cell_len(" · ".join([" › ".join([*outer, inner]), *facts])) > room:
        facts.pop()
    lead = "".join(f"{name} › " for name in outer)
    if cell_len(lead + inner) > room:
        lead = "".join(f"{squeeze(name, 12)} › " for name in outer) if room > 40 else ""
    name = squeeze(inner, max(room - cell_len(lead), 8))
    left = Text.assemble(" ", lead, (name, STRONG), *((f" · {fact}", FAINT) for fact in facts))
    return sides(left, Text.assemble(flags, " "), width)


def flags(profile: Profile, scope: Selection, normalization: str, baseline: str = "") -> Text:
    """What changes the meaning of the numbers on screen."""
    notices = profile.notices_so_far
    parts = [
        (scope.describe(), ACCENT),
        (baseline and f"vs {baseline}", ACCENT),
        ("" if normalization == "per_kernel" else normalization.replace("_", " "), ACCENT),
        (numbers.counted(len(notices), "warning") if notices else "", ALERT),
    ]
    return Text("  ").join(Text(printable(text), style) for text, style in parts if text)


def notice_blocks(notices: Sequence[Notice]) -> list[Prose]:
    return [Prose(f"{notice.code}: {notice.message}", mark="! ") for notice in notices]
