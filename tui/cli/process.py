"""The life of the process around a command."""

import os
from collections.abc import Callable

# Work that the answer does not wait for, such as writing the cache.
afterwards: list[Callable[[], None]] = []


def finish() -> None:
    while afterwards:
        afterwards.pop()()


def release_stdout() -> None:
    """The next program in a pipe need not wait for what is done afterwards."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
