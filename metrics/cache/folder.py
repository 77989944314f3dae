"""The cache's folder: where it is, what it holds, and keeping it under its cap."""

import os
import re
import stat
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wavescope.arch.errors import InputError

DEFAULT_CAP = "4G"
# No write takes this long, so an older draft was left by a process that was killed.
ABANDONED_SECONDS = 600
_OURS = re.compile(r"(?P<key>[0-9a-f]{32})\.\w+\.wsc(?P<draft>\.[0-9a-f]{8})?")
_SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?) *([kmgt]?)(?:i?b)?", re.IGNORECASE)


class Stored(NamedTuple):
    path: Path
    key: str
    size: int
    used: float
    draft: bool


def size_cap() -> int:
    text = os.environ.get("WAVESCOPE_CACHE_SIZE", "").strip() or DEFAULT_CAP
    if not (size := _SIZE.fullmatch(text)):
        raise InputError(f"WAVESCOPE_CACHE_SIZE is {text[:40]!r}. Write a size such as 500M or 20G.")
    return int(float(size[1]) * 1024 ** " kmgt".index(size[2].lower() or " "))


class Folder:
    def __init__(self) -> None:
        from platformdirs import user_cache_path

        named = os.environ.get("WAVESCOPE_CACHE_DIR")
        root = Path(os.path.expanduser(named)) if named else user_cache_path("wavescope")  # noqa: PTH111
        # One for each user, since the root may be a project's shared scratch space.
        self.path = root.absolute() / f"profiles-{os.getuid()}"
        self.cap = size_cap()

    def is_private(self) -> bool:
        """Whether it exists, and nobody else could have put files in it."""
        try:
            status = self.path.lstat()
        except OSError:
            return False
        return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o022

    def create(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.mkdir(mode=0o700, exist_ok=True)
        if not self.is_private():
            raise PermissionError(0, "it belongs to someone else, or others may write to it")

    def files(self) -> list[Stored]:
        """Only those that wavescope wrote."""
        found = []
        with suppress(OSError):
            for item in os.scandir(self.path) if self.is_private() else ():
                if (name := _OURS.fullmatch(item.name)) and item.is_file(follow_symlinks=False):
                    # Another process may be evicting too.
                    with suppress(FileNotFoundError):
                        size, used = item.stat().st_size, item.stat().st_mtime
                        found.append(Stored(Path(item.path), name["key"], size, used, bool(name["draft"])))
        return found

    def evict(self, recent: Collection[str] = ()) -> None:
        """Remove abandoned drafts, and whole entries down to the cap: the longest unused first."""
        entries: dict[str, list[Stored]] = {}
        for file in self.files():
            if not file.draft:
                entries.setdefault(file.key, []).append(file)
            elif file.used < time.time() - ABANDONED_SECONDS:
                remove([file])
        excess = sum(file.size for files in entries.values() for file in files) - self.cap
        for key in sorted(entries, key=lambda key: (key in recent, max(file.used for file in entries[key]))):
            if excess > 0:
                excess -= remove(entries[key])

    def clear(self) -> int:
        """Returns the bytes freed."""
        freed = remove(self.files())
        if self.is_private():
            with suppress(OSError):  # it stays if it holds anything else
                self.path.rmdir()
        return freed


def remove(files: list[Stored]) -> int:
    freed = 0
    for file in files:
        with suppress(OSError):
            file.path.unlink()
            freed += file.size
    return freed
