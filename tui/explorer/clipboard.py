"""The two ways to the clipboard of a terminal at the other end of SSH."""

import os
import subprocess
from collections.abc import Iterable

# Terminals drop an OSC 52 sequence of over 100,000 bytes. This many fit in one, as base64.
MOST_BYTES = 74_994
TMUX_SECONDS = 3


def within_limit(lines: Iterable[str]) -> tuple[str, bool]:
    """As many whole lines as fit, or else the start of the first; and whether that is all."""
    kept: list[str] = []
    size = -1
    for line in lines:
        data = line.encode(errors="replace")
        size += len(data) + 1
        if size > MOST_BYTES:
            return "\n".join(kept) if kept else data[:MOST_BYTES].decode(errors="ignore"), False
        kept.append(line)
    return "\n".join(kept), True


def refused_by_tmux(text: str) -> bool:
    """Hands the text to tmux, if this runs under it: by default it drops a program's own OSC 52."""
    if not os.environ.get("TMUX"):
        return False
    try:
        subprocess.run(
            ["tmux", "load-buffer", "-w", "-"],
            input=text.encode(errors="replace"),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=TMUX_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return True
    return False
