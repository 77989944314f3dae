"""A recording's folder. It knows which steps have finished, and nothing in it is ever deleted or replaced."""

import fcntl
import hashlib
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from wavescope.arch.errors import InputError

# A search for profiles does not enter a hidden folder.
_OWN = ".record"


class OtherChoices(InputError):
    """A step has finished before, with other words than it has now."""


class Folder:
    def __init__(self, path: Path, resume: bool) -> None:
        self.path, self.own = path, path / _OWN
        name = shlex.quote(str(path))
        if "%" in str(path.absolute()):
            raise InputError(
                f"rocprofv3 would expand the % in {path.absolute()}. Name another folder with -o."
            )
        if resume and not self.own.is_dir():
            raise InputError(f"{name} holds no recording to resume. -o names the folder of one.")
        if not resume and os.path.lexists(path) and not (path.is_dir() and self._is_unused()):
            way = ", or add --resume to go on with that recording" if self.own.is_dir() else ""
            raise InputError(f"{name} exists, and is never replaced. Name a new folder with -o{way}.")

    def _is_unused(self) -> bool:
        return all(each == self.own for each in self.path.iterdir())

    @contextmanager
    def held(self) -> Iterator[None]:
        """Create it, and keep a second `record` out."""
        try:
            self.own.mkdir(parents=True, exist_ok=True)
            lock = (self.own / "lock").open("a")
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.path}: {error.strerror}. -o names another folder."
            ) from None
        with lock:
            # Some network file systems have no locks.
            with suppress(OSError):
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise InputError(f"Another `wavescope record` is writing to {self.path}.") from None
            yield

    def has_finished(self, step: Path) -> bool:
        return self._receipt(step).exists() and step.exists()

    def is_finished(self, step: Path, what: Sequence[str]) -> bool:
        """`what` are the words that decide what the step records."""
        if not self.has_finished(step):
            return False
        if self._receipt(step).read_text() != _checksum(what):
            raise OtherChoices(
                f"{step} was recorded with another program, or other kernels or counters, and is never "
                "replaced. Repeat the first command's choices, or record into a new folder."
            )
        return True

    def finish(self, step: Path, what: Sequence[str]) -> None:
        self._receipt(step).write_text(_checksum(what))

    def set_aside(self, step: Path) -> Path | None:
        """Move an unfinished step's files to where they are not taken for a part of the profile."""
        self._receipt(step).unlink(missing_ok=True)
        if not step.exists():
            return None
        places = (self.own / f"unfinished-{step.name}-{number}" for number in count(1))
        return step.rename(next(place for place in places if not place.exists()))

    def _receipt(self, step: Path) -> Path:
        return self.own / f"{step.name}.finished"


def _checksum(words: Sequence[str]) -> str:
    """The words themselves are not stored: a program's arguments may hold secrets."""
    return hashlib.sha256(b"\0".join(map(os.fsencode, words))).hexdigest()
