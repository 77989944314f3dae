"""Runs the user's program as a shell would: with our streams and group, and the user's environment."""

import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from wavescope.tui.process import lifetime
from wavescope.tui.process.terminal import ENDINGS

# After its time limit, a program has this long to write its files before it is killed.
GRACE_SECONDS = 60
_POLL_SECONDS = 0.05
_WITNESS_SECONDS = 0.3
_PR_SET_CHILD_SUBREAPER = 36


class Ending(NamedTuple):
    status: int  # It is negative if a signal ended the program.
    seconds: float
    interrupted_by: int | None = None
    timed_out: bool = False
    left_running: bool = False  # Some of its processes outlive it.


def run(command: Sequence[str], limit: float | None, on_stop: Callable[[], None]) -> Ending:
    """Wait for the command, whatever signals arrive. `on_stop` is called when it is first told to end."""
    earlier, started = _descendants(), time.monotonic()
    interrupted_by, timed_out, deadline = None, False, started + (limit or float("inf"))
    with _adopting_orphans(), _Signals() as signals:
        child = subprocess.Popen(command, env=lifetime.given_environment, close_fds=False)

        def processes() -> set[int]:
            # A launcher puts its ranks in other groups, and passes signals on by itself.
            return _descendants(os.getpgrp(), {*earlier, signals.witness.pid})

        while True:
            has_ended = child.poll() is not None
            stopping = bool(interrupted_by or timed_out)
            for number, reached_group in signals.take():
                interrupted_by = interrupted_by or (number if number in ENDINGS else None)
                if not reached_group:
                    _send(number, child, processes())
            # A wrapper script can end at once, while the program that it started still writes.
            if has_ended and not ((interrupted_by or timed_out) and processes()):
                seconds = time.monotonic() - started
                return Ending(child.returncode, seconds, interrupted_by, timed_out, bool(processes()))
            if time.monotonic() > deadline:
                _send(signal.SIGKILL if timed_out else signal.SIGTERM, child, processes())
                timed_out, deadline = True, time.monotonic() + GRACE_SECONDS
            if (interrupted_by or timed_out) and not stopping:
                on_stop()
            _reap_orphans({*earlier, child.pid, signals.witness.pid})
            time.sleep(_POLL_SECONDS)


def _send(number: int, child: "subprocess.Popen[bytes]", processes: set[int]) -> None:
    child.send_signal(number)
    for pid in processes - {child.pid}:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


class _Signals:
    """Collects signals, and tells whether the program has had them too.

    Ctrl-C and `kill %1` reach the whole process group, and `kill PID` reaches only us. A second signal
    would cut the profiler's writing short. An idle process in the group is the witness: it dies if the
    group is signalled.
    """

    def __enter__(self) -> "_Signals":
        self._heard: set[int] = set()
        self._start_witness()
        self._handlers = {
            number: signal.signal(number, lambda number, _: self._heard.add(number))
            for number in (*ENDINGS, signal.SIGUSR1, signal.SIGUSR2)
            if signal.getsignal(number) != signal.SIG_IGN
        }
        return self

    def __exit__(self, *_: object) -> None:
        self.witness.communicate()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _start_witness(self) -> None:
        self.witness = subprocess.Popen(["/bin/sh", "-c", "trap exit QUIT; read _"], stdin=subprocess.PIPE)

    def take(self) -> list[tuple[int, bool]]:
        """Each new signal, and whether it reached the group."""
        if not self._heard:
            return []
        with suppress(subprocess.TimeoutExpired):
            self.witness.wait(_WITNESS_SECONDS)
        heard, self._heard = self._heard, set()
        if reached_group := self.witness.returncode is not None:
            self.witness.communicate()
            self._start_witness()
        return [(number, reached_group) for number in sorted(heard)]


@contextmanager
def _adopting_orphans() -> Iterator[None]:
    prctl = getattr(ctypes.CDLL(None), "prctl", lambda *_: None)
    prctl(_PR_SET_CHILD_SUBREAPER, 1)
    try:
        yield
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, 0)


def _reap_orphans(own: set[int]) -> None:
    """A script that waits for its daemon to vanish would wait forever for a zombie."""
    with suppress(ChildProcessError):
        while (
            dead := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        ) and dead.si_pid not in own:
            os.waitpid(dead.si_pid, 0)


def _descendants(group: int | None = None, without: set[int] | None = None) -> set[int]:
    """Our living descendants, in this process group or in any."""
    children: dict[int, list[tuple[int, int]]] = {}
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            state, parent, own_group = (path / "stat").read_bytes().rpartition(b")")[2].split()[:3]
            if state != b"Z" and int(path.name) not in (without or ()):
                children.setdefault(int(parent), []).append((int(path.name), int(own_group)))
    found = children.pop(os.getpid(), [])
    for pid, _ in found:
        found += children.pop(pid, [])
    return {pid for pid, own_group in found if group in (None, own_group)}
