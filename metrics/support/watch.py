"""What a reading touched and met. Only one that depends on nothing but its files' content can be kept."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from wavescope.arch.errors import InputError

Stamp = tuple[int, ...]


class FilesAndFaults(NamedTuple):
    files: set[Path]
    # What another reading may not meet: an I/O error, a missing permission, a bad cell in one column.
    faults: list[InputError]


_current: ContextVar[FilesAndFaults | None] = ContextVar("watch", default=None)


@contextmanager
def watching() -> Iterator[FilesAndFaults]:
    token = _current.set(watch := FilesAndFaults(set(), []))
    try:
        yield watch
    finally:
        _current.reset(token)


def note_file(path: Path) -> None:
    if watch := _current.get():
        watch.files.add(path)


def note_fault(error: InputError) -> None:
    if watch := _current.get():
        watch.faults.append(error)


def stamp(path: Path) -> Stamp:
    """Differs once the file has been written again or replaced."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ino


def changed(path: Path) -> InputError:
    return InputError(f"{path} has changed since it was opened. Open it again.")


def check(path: Path, since: Stamp) -> None:
    if stamp(path) != since:
        raise changed(path)


@contextmanager
def unchanged(path: Path, since: Stamp) -> Iterator[None]:
    """Around a later scan: a new run in the same place has as many rows, and would mix with the old one."""
    check(path, since)
    yield
    check(path, since)
