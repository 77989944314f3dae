"""The life of the process around a command."""

import os
import signal
from collections.abc import Callable
from typing import NoReturn

# Work that the answer does not wait for, such as writing the cache.
afterwards: list[Callable[[], None]] = []

# Polars can swallow the KeyboardInterrupt of a Ctrl-C, or raise another error in its place.
interrupted = False


def interrupt(*_: object) -> NoReturn:
    global interrupted
    interrupted = True
    raise KeyboardInterrupt


def hear_interrupts() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)


def finish() -> None:
    while afterwards:
        afterwards.pop()()


def release_stdout() -> None:
    """The next program in a pipe need not wait for what is done afterwards."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
