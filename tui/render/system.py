"""What a profile says about itself: its title line and its warnings."""

from collections.abc import Sequence

from rich.text import Text

from wavescope.arch.errors import Notice
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ACCENT, ALERT, FAINT, STRONG, sides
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
    parts = [profile_name(profile), printable(device), numbers.counted(len(profile.kernels), "kernel")]
    parts.append(numbers.counted(profile.dispatch_count, "dispatch") if profile.ran else "not run")
    several = {"rank": len(profile.ranks), "GPU": len(profile.gpus)}
    return [*parts, *(numbers.counted(n, noun) for noun, n in several.items() if n > 1)]


def header(profile: Profile, scope: Selection, normalization: str, width: int, baseline: str = "") -> Text:
    """The explorer's top line. The counts give way first, then the device."""
    flags = [(scope.describe(), f"{STRONG} {ACCENT}"), (baseline and f"vs {baseline}", f"{STRONG} {ACCENT}")]
    flags.append((normalization.replace("_", " "), FAINT if normalization == "per_kernel" else STRONG))
    notices = profile.notices_so_far
    flags.append((numbers.counted(len(notices), "warning") if notices else "", ALERT))
    right = Text.assemble(Text("  ").join(Text(text, style) for text, style in flags if text), " ")
    parts = title_parts(profile)
    while len(parts) > 1 and len(" · ".join(parts)) + 13 + right.cell_len > width:
        parts.pop()
    return sides(Text.assemble((" wavescope  ", STRONG), " · ".join(parts)), right, width)


def notice_blocks(notices: Sequence[Notice]) -> list[Prose]:
    return [Prose(f"{notice.code}: {notice.message}", mark="! ") for notice in notices]
