"""Writes an output, which never replaces a profile's file or changes what a folder opens as."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.names import USUAL
from wavescope.metrics.support.files import SOURCE_ENDINGS, drafts

# Text may come in pieces, and a function writes to the open file, so that neither need fit in memory.
Content = Iterable[str | bytes] | Callable[[BinaryIO], None]

_JOURNALS = ("-wal", "-shm", "-journal")
_COUNTER_LISTS = "perfmon"
_FOLDERS_SEARCHED = 5000


def write_file(path: Path, content: Content, keep_out: Iterable[Path] = ()) -> None:
    """All of the content or none: a failed write leaves what was there. See `check_target`."""
    check_target(path, keep_out)
    with _explain(path), path.open("ab") if is_stream(path) else _replacing(path) as file:
        if callable(content):
            content(file)
            return
        for piece in [content] if isinstance(content, str | bytes) else content:
            file.write(piece if isinstance(piece, bytes) else piece.encode(errors="replace"))


def check_target(path: Path, keep_out: Iterable[Path] = ()) -> None:
    """Refuses what can be known to fail before any work is done, and any harm to an input.

    `keep_out` are the files that the command reads, and the folders of its profiles. An output may go
    anywhere but over one of those files, or over a profiler's file in those folders or beside those files.
    """
    with _explain(path):
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
        if is_stream(path):
            return
        target = Path(os.path.realpath(path))
        _protect_inputs(path, target, set(keep_out))
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it first.")
        for place in (target, target.parent):
            if place.exists() and not os.access(place, os.W_OK):
                what = "it" if place is target else "its folder"
                raise InputError(f"Cannot write {path}: {what} is read-only. Name another place.")


@contextmanager
def _explain(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def is_stream(path: Path) -> bool:
    """Such as /dev/stdout or a pipe, which must not be replaced."""
    # A link further down, as in /dev/shm, is an ordinary one and may lead to an input.
    is_descriptor = path.parent in (Path("/dev"), Path("/dev/fd")) and path.is_symlink()
    return is_descriptor or (path.exists() and not path.is_file())


def _protect_inputs(path: Path, target: Path, places: set[Path]) -> None:
    from wavescope.metrics.readers.identify import is_recorded, is_reserved

    trees = set(filter(os.path.isdir, places))
    files = places - trees
    homes = {file.parent for file in files if USUAL.fullmatch(file.name) or file.suffix in (".txt", ".gz")}
    if identity := _identity(target):
        journals = (Path(os.path.realpath(file) + ending) for file in files for ending in _JOURNALS)
        if any(_identity(file) == identity for file in (*files, *journals)):
            raise InputError(f"Cannot write {path}: it is an input of this command. Name another file.")
        nearby = (file for file in _files_in(trees, homes) if _identity(file) == identity)
        if any(map(is_recorded, nearby)):
            raise InputError(f"Cannot write {path}: it belongs to the profile. Name another file.")
        if places and target.suffix.lower() in SOURCE_ENDINGS:
            raise InputError(f"Cannot write {path}: it is a source file. Name another file.")
    elif any(file.name == target.name and Path(os.path.realpath(file)) == target for file in files):
        raise InputError(f"Cannot write {path}: it would be read as an input. Name another file.")
    elif is_reserved(target.name) and (
        _identity(target.parent) in set(map(_identity, homes)) - {None}
        or (set(map(_identity, trees)) - {None}) & set(map(_identity, target.parents))
    ):
        raise InputError(
            f"Cannot write {path}: a file of that name would be read as part of the profile. "
            "Choose another name or folder."
        )


def _identity(path: Path) -> tuple[int, int] | None:
    """It is the same for every link to a file, and None if there is no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _files_in(trees: set[Path], homes: set[Path]) -> Iterator[Path]:
    """The files at any depth in the trees, and those directly in the homes."""
    searches = [(tree, _FOLDERS_SEARCHED) for tree in trees]
    searches += [(folder, 1) for home in homes for folder in (home, home / _COUNTER_LISTS)]
    for top, most in searches:
        for folder, _, names in islice(os.walk(top, followlinks=True), most):
            yield from (Path(folder, name) for name in names)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".wavescope-{os.urandom(4).hex()}.tmp")
    drafts.add(draft)
    try:
        with draft.open("xb") as file:
            if target.is_file():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        drafts.discard(draft)
