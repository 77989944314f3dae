"""Drives the explorer in a real pseudo-terminal of 80x24, and times what it sends."""

import os
import pty
import re
import select
import signal
import statistics
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from timing import WAVESCOPE, Sample, Trial

KERNELS = r"›\S[^›]*? <?\d+% "  # the hottest one's row
VERDICT = r"→ [A-Z]|cause is unknown|over almost"  # Causes are worded in many ways, but each has a fix.
# While they wait for a result, the preview and the detail have no title.
NEW_DETAIL = r"── [^─\s]"
QUIET_SECONDS = 0.3  # A paint has ended when nothing follows it for this long.
TIMEOUT_SECONDS = 120
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Paint(NamedTuple):
    """Seconds from a key to the last byte of its paint, and the bytes sent."""

    last: float
    size: int


class Terminal:
    def __init__(self, *arguments: object) -> None:
        self.started, self._received, self.mib = time.perf_counter(), b"", 0.0
        self._pid, self._fd = pty.fork()
        if self._pid == 0:
            try:
                termios.tcsetwinsize(0, (24, 80))
                os.execvp(WAVESCOPE, [WAVESCOPE, *map(str, arguments)])
            finally:
                os._exit(127)
        self._last = 0.0

    def _text(self) -> str:
        return _ESCAPES.sub("", self._received.decode(errors="replace"))

    def _read(self, seconds: float) -> bool:
        if not select.select([self._fd], [], [], max(seconds, 0))[0]:
            return False
        self._last, chunk = time.perf_counter(), b""
        with suppress(OSError):  # Linux's way of saying that the other end is closed
            chunk = os.read(self._fd, 1 << 16)
        if not chunk:
            raise SystemExit(f"The explorer ended early:\n{self._text()[-2000:]}")
        self._received += chunk
        return True

    def until(self, pattern: str) -> float:
        """Seconds from the launch until the text has arrived."""
        deadline = time.perf_counter() + TIMEOUT_SECONDS
        while not re.search(pattern, self._text()):
            if not self._read(deadline - time.perf_counter()):
                raise SystemExit(f"The explorer never showed {pattern!r}:\n{self._text()[-2000:]}")
        return self._last - self.started

    def settle(self, quiet: float = QUIET_SECONDS) -> None:
        deadline = time.perf_counter() + TIMEOUT_SECONDS
        while self._read(quiet):
            if time.perf_counter() > deadline:
                raise SystemExit("The explorer never stopped painting.")

    def press(self, key: str, expected: str = NEW_DETAIL) -> Paint:
        self._received, start = b"", time.perf_counter()
        os.write(self._fd, key.encode())
        self.until(expected)
        self.settle()
        return Paint(self._last - start, len(self._received))

    def idle_bytes(self, seconds: float) -> int:
        self._received, end = b"", time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)
        return len(self._received)

    def close(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.close(self._fd)
        self.mib = os.wait4(self._pid, 0)[2].ru_maxrss / 1024


@contextmanager
def explorer(*arguments: object) -> Iterator[Terminal]:
    terminal = Terminal(*arguments, "--no-cache")
    try:
        yield terminal
    finally:
        terminal.close()


def launch(pattern: str, profile: object) -> Trial:
    def trial() -> Sample:
        with explorer(profile) as terminal:
            seconds = terminal.until(pattern)
        return Sample(seconds, terminal.mib)

    return trial


@contextmanager
def at_rest(profile: object) -> Iterator[Terminal]:
    """The explorer, once it has painted its first answer."""
    with explorer(profile) as terminal:
        terminal.until(VERDICT)
        terminal.settle(1)
        yield terminal


def next_kernel(profile: object) -> Trial:
    """The median of five moves, each to a kernel that was not shown before."""

    def trial() -> Sample:
        with at_rest(profile) as terminal:
            return Sample(statistics.median(terminal.press("j").last for _ in range(5)), 0)

    return trial
