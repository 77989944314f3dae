"""The life of the process around a command."""

import os
import signal
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from wavescope.metrics.support.files import remove_drafts

# Work that the answer does not wait for, such as writing the cache.
afterwards: list[Callable[[], None]] = []

# Polars can swallow the KeyboardInterrupt of a Ctrl-C, or raise another error in its place.
interrupted = False

# What the user's own programs are started with. None stands for the present environment.
given_environment: dict[bytes, bytes] | None = None


def keep_environment() -> None:
    """Note the variables as they came. Python has changed LC_CTYPE, and we add limits for polars."""
    global given_environment
    try:
        entries = Path("/proc/self/environ").read_bytes().split(b"\0")
        given_environment = dict(entry.partition(b"=")[::2] for entry in entries if entry.find(b"=") > 0)
    except OSError:
        given_environment = dict(os.environb)


def interrupt(*_: object) -> NoReturn:
    global interrupted
    interrupted = True
    raise KeyboardInterrupt


def hear_interrupts() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)


def _terminate(number: int, _: object) -> None:
    remove_drafts()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def end(status: int) -> NoReturn:
    """A normal exit would wait for a worker inside polars, and tear down modules for nothing."""
    remove_drafts()
    os._exit(status)


def finish() -> None:
    while afterwards:
        afterwards.pop()()


def release_stdout() -> None:
    """The next program in a pipe need not wait for what is done afterwards."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
