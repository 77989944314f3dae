"""Leaves the terminal as it was found, however the explorer ends."""

import os
import select
import signal
import sys
import termios
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from wavescope.tui.process import lifetime

Modes = list[Any]
# Mouse, paste, focus and resize reports off; wrapping on; the usual keys, screen, colours and cursor.
_RESET = "".join(f"\x1b[?{mode}l" for mode in (1000, 1003, 1015, 1006, 1016, 2004, 1004, 2048, 2026))
_RESET += "\x1b[?7h\x1b[<u\x1b[?1049l\x1b[0m\x1b[?25h"
# A stalled link takes no more output, and must not keep the process alive.
GRACE_SECONDS = 5
ENDINGS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)


def is_interactive() -> bool:
    """Whether the explorer can run. Textual draws on stderr, so that must be a terminal too."""
    capable = os.environ.get("TERM", "").lower() not in ("", "dumb", "unknown")
    return capable and all(each and each.isatty() for each in (sys.stdin, sys.stdout, sys.stderr))


def restore(modes: Modes) -> None:
    if not _in_background():
        termios.tcsetattr(0, termios.TCSAFLUSH, modes)
        sys.stderr.write(_RESET)


def _in_background() -> bool:
    try:
        return os.tcgetpgrp(0) != os.getpgrp()
    except OSError:
        return False


def end_on_signals(leave: Callable[[int], None]) -> None:
    """`leave` gets the exit status."""

    def end(number: int, _: object) -> None:
        if _in_background():  # The job is suspended, so the shell has the terminal back already.
            lifetime.end(128 + number)
        signal.alarm(GRACE_SECONDS)
        leave(128 + number)

    for number in ENDINGS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, end)


def end_on_hangup() -> None:
    """Where no SIGHUP arrives, Textual would read the closed terminal in a loop forever."""

    def wait() -> None:
        poller = select.poll()
        poller.register(0, select.POLLHUP)
        if any(events & select.POLLHUP for _, events in poller.poll()):
            lifetime.end(128 + signal.SIGHUP)

    threading.Thread(target=wait, daemon=True).start()


def stop_job() -> None:
    """Ctrl-Z as the terminal does it: wrappers stop too, and nothing stops where no shell could resume it."""
    # A stopped process runs no handler, so `kill` must work without one.
    handled = (number for number in (signal.SIGTSTP, *ENDINGS) if callable(signal.getsignal(number)))
    handlers = {number: signal.signal(number, signal.SIG_DFL) for number in handled}
    os.killpg(0, signal.SIGTSTP)
    with suppress(termios.error):
        termios.tcdrain(0)  # After `bg`, this stops the job again until `fg`.
    for number, handler in handlers.items():
        signal.signal(number, handler)


def lend_to(command: list[str]) -> str:
    """Run a program on the terminal, and return what went wrong. Ctrl-C is then meant for it alone."""
    import subprocess

    meanwhile: dict[int, Any] = dict.fromkeys((signal.SIGINT, signal.SIGQUIT), lambda *_: None)
    meanwhile |= dict.fromkeys((signal.SIGTSTP, signal.SIGCONT), signal.SIG_DFL)
    handlers = {number: signal.signal(number, handler) for number, handler in meanwhile.items()}
    try:
        status = subprocess.run(command, check=False).returncode
    except OSError as error:
        return str(error.strerror)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return f"exit status {status}" if status else ""
