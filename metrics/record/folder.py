"""A recording's folder. It knows which steps have finished, and nothing in it is ever deleted or replaced."""

import fcntl
import hashlib
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from wavescope.arch.errors import InputError
from wavescope.metrics.plan.rocprofv3 import Launch, Setup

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

    def is_finished(self, launch: Launch, setup: Setup) -> bool:
        step = launch.folder
        if not (self._receipt(step).exists() and step.exists()):
            return False
        if self._receipt(step).read_text() != self._checksum(launch, setup):
            raise OtherChoices(
                f"{step} was recorded with another program, or other kernels or counters, and is never "
                "replaced. Repeat the first command's choices, or record into a new folder."
            )
        return True

    def finish(self, launch: Launch, setup: Setup) -> None:
        self._receipt(launch.folder).write_text(self._checksum(launch, setup))

    def set_aside(self, step: Path) -> Path | None:
        """Move an unfinished step's files to where they are not taken for a part of the profile."""
        self._receipt(step).unlink(missing_ok=True)
        if not step.exists():
            return None
        places = (self.own / f"unfinished-{step.name}-{number}" for number in count(1))
        return step.rename(next(place for place in places if not place.exists()))

    def _receipt(self, step: Path) -> Path:
        return self.own / f"{step.name}.finished"

    def _checksum(self, launch: Launch, setup: Setup) -> str:
        """The words themselves are not stored: a program's arguments may hold secrets.

        A recording may be moved, and resumed with other options for the launcher.
        """
        root = str(self.path.absolute())
        words = (word.replace(root, "") for word in launch.arguments[len(setup.launcher) :])
        return hashlib.sha256(b"\0".join(map(os.fsencode, words))).hexdigest()
