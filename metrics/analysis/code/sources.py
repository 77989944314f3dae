"""The text of the source lines that code names. It is for the screen alone, and is never stored."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec

# Code may name any path, so only ordinary text files up to this size are read.
MOST_BYTES = 4 * 2**20


def _read(path: Path) -> bytes | None:
    with suppress(OSError, ValueError):
        # Files such as those in /proc claim to be empty, and a pipe must not be opened.
        status = path.stat()
        if stat.S_ISREG(status.st_mode) and 0 < status.st_size <= MOST_BYTES:
            with path.open("rb") as file:
                data = file.read(MOST_BYTES)
            return None if b"\0" in data else data
    return None


class Sources:
    """`origin` is the thread trace's file, beside which its snapshots lie. `moved` is --source."""

    def __init__(self, origin: str, moved: Path | None) -> None:
        self._folder, self._moved = Path(origin).parent, moved
        self._files: dict[str, list[str]] = {}

    def line(self, place: str | None) -> str | None:
        """Of a place such as `kernel.hip:12`."""
        name, _, number = (place or "").rpartition(":")
        if not (number.isascii() and number.isdigit() and len(number) < 10):
            return None
        if name not in self._files:
            data = next(filter(None, map(_read, self._places(name))), b"")
            self._files[name] = data.decode(errors="replace").split("\n") if data else []
        lines = self._files[name]
        return lines[int(number) - 1].strip() if 0 < int(number) <= len(lines) else None

    def _places(self, name: str) -> Iterator[Path]:
        """The snapshot is what was compiled, so it comes first."""
        whole = PurePosixPath(os.path.normpath(name))
        for parts in (PurePosixPath(name).parts, whole.parts):
            with suppress(msgspec.DecodeError, KeyError, TypeError, RecursionError):
                leaf = msgspec.json.decode(_read(self._folder / "snapshots.json") or b"{}")
                for part in parts:
                    leaf = leaf[part]
                if Path(leaf).name == leaf:
                    yield self._folder / leaf
        tail = [part for part in whole.parts if part not in ("/", "..")]
        yield from (self._moved.joinpath(*tail[start:]) for start in range(len(tail)) if self._moved)
        yield self._folder / whole
