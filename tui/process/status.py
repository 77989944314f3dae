"""Progress on a terminal's stderr."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from wavescope.metrics.names.symbols import printable
from wavescope.metrics.support import progress
from wavescope.tui.process import lifetime

# Quick work shows nothing, and a slow link gets few updates.
PATIENCE_SECONDS = 0.7
INTERVAL_SECONDS = 0.2


class _StatusLine:
    def __init__(self) -> None:
        self._due, self._step, self._shown = 0.0, "", ""

    def start(self) -> None:
        self._due = time.monotonic() + PATIENCE_SECONDS

    def show(self, step: str) -> None:
        if time.monotonic() >= self._due and not (self._shown and step == self._step):
            self._due, self._step = time.monotonic() + INTERVAL_SECONDS, step
            self._write(f"{printable(step)} (Ctrl-C cancels)"[: shutil.get_terminal_size().columns - 1])

    def clear(self) -> None:
        if self._shown:
            self._write("")

    def _write(self, text: str) -> None:
        print(f"\r{text:{len(self._shown)}}\r", end="", file=sys.stderr, flush=True)
        self._shown = text


_line = _StatusLine()
clear = _line.clear


@contextmanager
def showing_progress() -> Iterator[None]:
    on_terminal = sys.stderr.isatty()

    def hear(step: str) -> None:
        if lifetime.interrupted:
            raise KeyboardInterrupt
        if on_terminal:
            _line.show(step)

    _line.start()
    try:
        with progress.listening(hear):
            yield
    finally:
        clear()
