"""Where an open profile came from, so that it can be read again and the runs beside it found."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wavescope.arch.errors import InputError
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.table import Candidate
from wavescope.tui.render.system import profile_name
from wavescope.tui.request import Request


class Origin(NamedTuple):
    request: Request = Request()
    stamps: dict[Path, tuple[int, int]] = {}  # of the profile's files, as it was opened

    @classmethod
    def of(cls, request: Request, profile: Profile) -> "Origin":
        return cls(request, _stamps(profile.files))

    def is_unchanged(self, found: Candidate) -> bool:
        return self.stamps == _stamps([*self.stamps, *found.files])

    def siblings(self, profile: Profile, in_sweep: bool) -> list[tuple[str, Candidate]]:
        """The other profiles of the folder above, each with its path from there, the newest first."""
        if self.request.inputs.path is None:
            return []
        named = self.request.inputs.path.resolve()
        folder = named if in_sweep else named.parent
        # In workloads/app/MI300X, the run is `app`.
        if named == profile.path.resolve() and "/" in profile_name(profile):
            folder = folder.parent
        own = {file.resolve() for file in profile.files}

        def is_other(run: Candidate) -> bool:
            return own.isdisjoint(map(Path.resolve, run.files))

        found = _runs_in(folder)
        # Seen from above, thread traces in neighbouring folders are one profile with this one.
        merged = (file for run in found if not is_other(run) for file in run.files)
        apart = {place for file in merged for place in (file, *file.parents) if place.parent == folder}
        found += [run for entry in sorted(apart) for run in _runs_in(entry)]
        others = [run for run in found if run.files and is_other(run)]
        others.sort(key=written_at, reverse=True)
        return [(os.path.relpath(run.path, folder), run) for run in others]


def _runs_in(path: Path) -> list[Candidate]:
    from wavescope.metrics.readers.finding import discover

    try:
        return list(discover(path))
    except InputError:
        return []


def written_at(run: Candidate) -> int:
    """In nanoseconds since the epoch."""
    return max((modified for modified, _ in _stamps(run.files).values()), default=0)


def _stamps(files: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    stamps = {}
    for file in files:
        with suppress(OSError):
            status = file.stat()
            stamps[file] = status.st_mtime_ns, status.st_size
    return stamps
