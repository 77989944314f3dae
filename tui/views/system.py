"""The profile's files and the machine that it was recorded on."""

from rich.text import Text

from wavescope.arch.devices.device import unconfirmed_facts
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render.layout import FAINT, STRONG, Drawn, wrap
from wavescope.tui.views.subject import Subject


def page(subject: Subject, width: int, height: int) -> Drawn:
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
    lines: list[Text] = []
    for title, facts in sections.items():
        shown = {printable(name): str(value) for name, value in facts.items() if value not in (None, "")}
        lines += [Text(title, STRONG)] if shown else []
        for name, value in shown.items():
            rows = wrap(value, width, indent=f"  {name[:22]:<23}") or [Text()]
            rows[0].stylize(FAINT, 0, 25)
            lines += rows
        lines += [Text()] if shown else []
    return Drawn("System", lines[:-1])
