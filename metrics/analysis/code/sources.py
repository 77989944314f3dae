"""The text of the source lines that code names. It is never stored or exported.

A profile may come from someone else and may name any path, so it must not choose which files are shown.
"""

import os
import stat
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import msgspec

from wavescope.metrics.analysis.code.codes import Code, line_of
from wavescope.metrics.model.other_tables import find_table
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.support.files import SOURCE_ENDINGS

MOST_BYTES = 4 * 2**20
# rocprofv3 names its snapshots so. Other files may share the trace's folder, and are not the trace's own.
SNAPSHOT_PREFIX = "source_"


class _File(NamedTuple):
    path: Path  # with its links resolved
    modified_ns: int


def _ordinary(path: Path) -> _File | None:
    with suppress(OSError, ValueError):
        real = Path(os.path.realpath(path, strict=True))
        # Files such as those in /proc claim to be empty, and a pipe must not be opened.
        status = real.stat()
        if stat.S_ISREG(status.st_mode) and 0 < status.st_size <= MOST_BYTES:
            return _File(real, status.st_mtime_ns)
    return None


def _read(file: _File | None) -> bytes:
    if file:
        with suppress(OSError), file.path.open("rb") as opened:
            data = opened.read(MOST_BYTES)
            return b"" if b"\0" in data else data
    return b""


def _split(place: str | None) -> tuple[str, int]:
    """A place's file and line. The line is 0 if the place names none."""
    name, _, number = (place or "").rpartition(":")
    return name, int(number) if number.isascii() and number.isdigit() and len(number) < 10 else 0


def _recorded_in(profile: Profile, code: Code) -> Path | None:
    """The file that holds the code."""
    if code.kind == "samples":
        return next((file for files in find_table(profile.by_rank, "samples") for file in files), None)
    # A listing's origin ends with its chip.
    return Path(code.origin.rpartition(" ")[0] if code.kind == "listing" else code.origin)


class Sources:
    """`allowed` is the folder named with --source."""

    def __init__(self, profile: Profile, code: Code, allowed: Path | None, on_terminal: bool) -> None:
        self._code, self._recording = code, _recorded_in(profile, code)
        self._folder = Path(code.origin).parent.resolve()
        self._allowed, self._on_terminal = allowed.resolve() if allowed else None, on_terminal
        self._lines: dict[str, list[str]] = {}
        self._files_read = profile.sources_read

    def line(self, place: str | None) -> str | None:
        """Of a place such as `kernel.hip:12`."""
        return next((text.strip() for text in self.around(place, 0).values()), None)

    def around(self, place: str | None, reach: int) -> dict[int, str]:
        """The place's line and `reach` more on each side, by number, without the indent that they share."""
        name, number = _split(place)
        if number and name not in self._lines:
            if file := self._snapshot(name) or self._users_file(name):
                self._files_read.add(file.path)
            data = _read(file)
            self._lines[name] = data.decode(errors="replace").split("\n") if data else []
        lines = self._lines.get(name, [])
        if not 0 < number <= len(lines):
            return {}
        first = max(number - reach, 1)
        near = "\n".join(line.rstrip().expandtabs(4) for line in lines[first - 1 : number + reach])
        return dict(enumerate(textwrap.dedent(near).split("\n"), first))

    def editable(self, place: str | None) -> tuple[Path, int] | None:
        """The user's own file, and the line in it. A snapshot is only a copy."""
        name, number = _split(place)
        file = self._users_file(name) if number else None
        return (file.path, number) if file else None

    def any_editable(self) -> bool:
        return any(map(self._users_file, self._names))

    def newer(self) -> list[str]:
        """The names of the files that are shown, and were changed after the code was recorded."""
        try:
            recorded = self._recording.stat().st_mtime_ns if self._recording else None
        except OSError:
            return []
        files = self._without_snapshot.items()
        return [name for name, file in files if file and recorded is not None and file.modified_ns > recorded]

    def withholds(self) -> bool:
        """Whether the code names a file that exists, and may not be shown."""
        files = self._without_snapshot.items()
        return any(not file and _ordinary(self._folder / os.path.normpath(name)) for name, file in files)

    @cached_property
    def _names(self) -> list[str]:
        if not self._code.has_lines:
            return []
        ends = (self._code.rows.select(line_of(outermost)).to_series() for outermost in (False, True))
        return sorted({place.rpartition(":")[0] for places in ends for place in places.drop_nulls().unique()})

    @cached_property
    def _without_snapshot(self) -> dict[str, _File | None]:
        return {name: self._users_file(name) for name in self._names if not self._snapshot(name)}

    @cached_property
    def _snapshot_tree(self) -> object:
        if self._code.kind == "trace":
            with suppress(ValueError, RecursionError):
                return msgspec.json.decode(_read(_ordinary(self._folder / "snapshots.json")))
        return None

    def _snapshot(self, name: str) -> _File | None:
        for spelling in (name, os.path.normpath(name)):
            leaf = self._snapshot_tree
            for part in PurePosixPath(spelling).parts:
                leaf = leaf.get(part) if isinstance(leaf, dict) else None
            file = _ordinary(self._folder / leaf) if isinstance(leaf, str) else None
            if file and file.path.parent == self._folder and file.path.name.startswith(SNAPSHOT_PREFIX):
                return file
        return None

    def _users_file(self, name: str) -> _File | None:
        files = filter(None, map(_ordinary, self._places(name)))
        return next((file for file in files if self._may_show(file.path)), None)

    def _may_show(self, real: Path) -> bool:
        if self._allowed and real.is_relative_to(self._allowed):
            return True
        return self._on_terminal and real.suffix.lower() in SOURCE_ENDINGS

    def _places(self, name: str) -> Iterator[Path]:
        """Sources may have moved, so ever shorter ends of the path are tried under --source."""
        whole = PurePosixPath(os.path.normpath(name))
        tail = [part for part in whole.parts if part.strip("/") not in ("", "..")]
        yield from (self._allowed.joinpath(*tail[start:]) for start in range(len(tail)) if self._allowed)
        yield self._folder / whole
