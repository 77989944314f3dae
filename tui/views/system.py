"""The profile's files and the machine that it was recorded on."""

from wavescope.arch.devices.device import unconfirmed_facts
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render.layout import STRONG
from wavescope.tui.render.page import Block, Gap, Page, Prose
from wavescope.tui.views.subject import Subject


def page(subject: Subject, width: int, height: int) -> Page:
    profile, device = subject.profile, subject.profile.device
    partition = " / ".join(filter(None, [device.compute_partition, device.memory_partition]))
    sections: dict[str, dict[str, object]] = {
        "Profile": {
            "path": profile.path,
            "layout": profile.format,
            "dispatches": profile.dispatch_count,
            "counters": len(profile.counters),
            "GPU ids": ", ".join(map(str, profile.gpus)),
            "ranks": len(profile.ranks) or None,
        },
        "Device, as used in formulas": {
            "model": device.model or "unknown",
            "architecture": device.arch or "unknown",
            "partition": partition,
            **{
                name: f"{value:g}" + " (unconfirmed)" * (name in unconfirmed_facts(device))
                for name, value in device.facts().items()
            },
        },
        "As recorded by the profiler": dict(profile.system),
    }
    blocks: list[Block] = []
    for title, facts in sections.items():
        shown = [
            Prose(str(value), mark=f"  {printable(name)[:22]:<23}")
            for name, value in facts.items()
            if value not in (None, "")
        ]
        blocks += [Prose(title, STRONG), *shown, Gap()] if shown else []
    return Page("System", blocks)
