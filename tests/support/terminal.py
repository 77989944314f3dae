"""Runs the real command in a pseudo-terminal. Every wait is for something to happen, never for a time."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager, suppress
from pathlib import Path

WAVESCOPE = [sys.executable, "-m", "wavescope"]
PATIENCE_SECONDS = 120
_OWN_TERMINAL = """
import fcntl, os, signal, sys, termios
# Tests that run under nohup or in the background would pass on that these are ignored.
for number in (signal.SIGHUP, signal.SIGINT):
    signal.signal(number, signal.SIG_DFL)
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
os.execvp(sys.argv[1], sys.argv[1:])
"""


def environment(**changes):
    """None removes a variable."""
    dropped = dict.fromkeys(["COLUMNS", "LINES", "LC_ALL", "LC_CTYPE", "POLARS_MAX_THREADS", "TMUX", "STY"])
    merged = {**os.environ, **dropped, "TERM": "xterm-256color", "LANG": "C.UTF-8", **changes}
    return {name: value for name, value in merged.items() if value is not None}


def after(shell_line, command):
    return ["bash", "-c", f'{shell_line}; exec "$@"', "-", *command]


def patched(code):
    """The command, with `code` run first."""
    return [sys.executable, "-c", f"{code}\nfrom wavescope.tui.cli import main\nmain()"]


class Terminal:
    def __init__(self, command, size, variables):
        self.master, self._slave = os.openpty()
        self.resize(*size)
        self._modes = termios.tcgetattr(self._slave)
        self.output, self._seen = b"", 0
        self.process = subprocess.Popen(
            [sys.executable, "-Sc", _OWN_TERMINAL, *map(str, command)],
            **dict.fromkeys(("stdin", "stdout", "stderr"), self._slave),
            env=environment(**variables),
            start_new_session=True,
        )

    def resize(self, width, height):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def send(self, keys):
        os.write(self.master, keys)

    def _read(self, seconds):
        ready = select.select([self.master] if self.master else [], [], [], seconds)[0]
        if ready:
            self.output += os.read(self.master, 2**16)
        return ready

    def _drain(self):
        while self._read(0):
            pass

    def _ended(self):
        return self.process.poll() is not None and not self.processes()

    def until(self, happened):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not happened():
            assert time.monotonic() < deadline, self.output[-2000:]
            self._read(0.02)

    def expect(self, text):
        """Waits for text that follows what was last expected."""
        self.until(lambda: text in self.output[self._seen :] or self._ended())
        self._drain()
        assert text in self.output[self._seen :], self.output[-2000:]
        self._seen = self.output.index(text, self._seen) + len(text)

    def hang_up(self):
        os.close(self.master)
        self.master = None

    def processes(self):
        found = []
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                state, _, _, session = path.read_bytes().rpartition(b")")[2].split()[:4]
                if int(session) == self.process.pid and state != b"Z":
                    found.append(int(path.parent.name))
        return found

    def status(self):
        """Waits until no process is left."""
        self.until(self._ended)
        self._drain()
        return self.process.returncode

    def assert_sane(self):
        assert termios.tcgetattr(self._slave) == self._modes
        last = {int(mode): state for mode, state in re.findall(rb"\x1b\[\?(\d+)([hl])", self.output)}
        cursor_and_wrapping = {7, 25}
        assert {mode for mode, state in last.items() if state == b"h"} == cursor_and_wrapping & last.keys()

    @property
    def left_on_screen(self):
        rest = self.output.rpartition(b"\x1b[?1049l")[2]
        return re.sub(rb"\x1b\[[?<>\d;]*[a-zA-Z]", b"", rest).decode().strip()

    def close(self):
        for pid in self.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.wait()
        for end in filter(None, (self.master, self._slave)):
            os.close(end)


@contextmanager
def terminal(command, size=(80, 24), **variables):
    opened = Terminal(command, size, variables)
    try:
        yield opened
    finally:
        opened.close()
