"""The benchmark's table, in Markdown, and the machine that it was measured on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from timing import Sample

HEAD = "| Work | Time | Against | Ratio | Peak memory | Limit |\n" + "| --- " * 6 + "|"


class Row(NamedTuple):
    work: str
    measured: str
    baseline: str = ""
    ratio: str = ""
    memory: str = ""
    limit: str = ""
    met: bool | None = None

    def markdown(self) -> str:
        outcome = {True: ", met", False: ", **missed**", None: ""}[self.met]
        return f"| {' | '.join(self[:-1])}{outcome} |"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.1)}f} ms"


def compared(
    work: str, ours: Sample, base: Sample, base_name: str, most: float = 0, most_mib: float = 0
) -> Row:
    """A limit of 0 is no limit."""
    ratio = ours.seconds / base.seconds
    limits = {f"{most:g}×": ratio <= most} if most else {}
    limits |= {f"{most_mib:,.0f} MiB": ours.mib <= most_mib} if most_mib else {}
    return Row(
        work,
        duration(ours.seconds),
        base_name,
        f"{ratio:.2f}×",
        ours.memory,
        "; ".join(limits),
        all(limits.values()) if limits else None,
    )


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, {gib:.0f} GiB, "
        f"load {os.getloadavg()[0]:.1f} at the start. Python {platform.python_version()}, "
        f"polars {version('polars')}, Textual {version('textual')}."
    )
