"""Listing the folders below a path, nearest first and within the limits."""

import os
import re
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wavescope.metrics.readers.parsing import limits

# What any reader may want. Other names are dropped before they cost a system call or a Path.
_ENDINGS: tuple[str, ...] = (
    ".csv",
    ".tsv",
    ".txt",
    ".gz",
    ".json",
    ".db",
    ".sqlite",
    ".rocpd",
    ".rpd",
    ".yaml",
    ".yml",
)
COMPILED_ENDINGS = (".s", ".amdgcn", ".hsaco", ".co", ".hipfb")
_ENDINGS += (*COMPILED_ENDINGS, ".att")
# A thread trace has thousands of these, and names those that are needed.
_WAVE_FILE = re.compile(r"se\d+_sm\d+_sl\d+_wv\d+\.json")
# Tables and listings as people keep them, such as results.csv.1. They are at least named.
_KEPT = re.compile(r"(?i).*(\.log$|\.[ct]sv[^a-z].*)")
# Large trees that never hold a profile.
_SKIPPED = {"__pycache__", "node_modules", "site-packages", "dist-packages", "conda-meta", "CMakeFiles"}
_PASS_OR_RANK = re.compile(r"(?i)((pmc|pass|rank)[-_]?)?[0-9]+")


def natural(path: Path) -> list[list[str | int]]:
    """A sort key that puts 2 before 10."""
    return [
        [
            int(piece) if index % 2 else piece.lower()
            for index, piece in enumerate(re.split(r"([0-9]+)", part))
        ]
        for part in path.parts
    ]


class Folder(NamedTuple):
    path: Path
    files: list[Path]
    # The walk enters those that are still here when it resumes.
    subfolders: list[os.DirEntry[str]]


class Walk:
    """One search. `gaps` says where it could not look."""

    def __init__(self) -> None:
        self._gaps: dict[str, str] = {}
        # Links that lead nowhere, under names that a part of a profile could have.
        self.broken_links: list[Path] = []
        self._names = self._folders = self._tables = 0
        self._last_find = time.monotonic()

    @property
    def gaps(self) -> list[str]:
        return list(self._gaps.values())

    def listing(self, path: Path) -> Folder:
        """Regular files and folders only: opening a pipe or a device could wait for ever."""
        names, subfolders = [], []
        with os.scandir(path) as entries:
            for entry in entries:
                self._names += 1
                if self._names > limits.NAMES_LISTED:
                    self._stop(f"{limits.NAMES_LISTED:,} file names")
                    break
                if entry.name.startswith(".") or entry.name in _SKIPPED or _WAVE_FILE.match(entry.name):
                    continue
                try:
                    if entry.is_symlink() and not os.access(entry, os.F_OK):
                        if entry.name.lower().endswith(_ENDINGS) or _PASS_OR_RANK.fullmatch(entry.name):
                            self.broken_links.append(path / entry.name)
                    elif entry.is_dir():
                        subfolders.append(entry)
                    elif (
                        entry.name.lower().endswith(_ENDINGS) or _KEPT.match(entry.name)
                    ) and entry.is_file():
                        names.append(entry.name)
                except OSError:
                    continue  # it has gone, or we may not look at it
        return Folder(path, [path / name for name in sorted(names)], subfolders)

    def listing_or_empty(self, path: Path) -> Folder:
        """A file can be readable in a folder that is not."""
        try:
            return self.listing(path)
        except PermissionError:
            return Folder(path, [], [])

    def below(self, root: Folder) -> Iterator[Folder]:
        """Each folder below the root once. Links come last, so a folder is known by its own name."""
        status = root.path.stat()
        seen = {(status.st_dev, status.st_ino)}
        real: deque[tuple[Path, int]] = deque()
        linked: deque[tuple[Path, int]] = deque()

        def enqueue(folder: Folder, depth: int) -> None:
            if folder.subfolders and depth > limits.FOLDER_DEPTH:
                gap = f"the limit of {limits.FOLDER_DEPTH} levels stopped the search in {folder.path}"
                self._gaps.setdefault("depth", gap)
                return
            for entry in sorted(folder.subfolders, key=lambda entry: entry.name):
                (linked if entry.is_symlink() else real).append((folder.path / entry.name, depth))

        self._last_find = time.monotonic()
        enqueue(root, 1)
        while (real or linked) and "limit" not in self._gaps and self._in_time():
            if self._folders >= limits.FOLDERS_SEARCHED:
                self._stop(f"{limits.FOLDERS_SEARCHED:,} folders")
                return
            path, depth = (real or linked).popleft()
            self._folders += 1
            try:
                status = path.stat()
                if (status.st_dev, status.st_ino) in seen:
                    continue
                seen.add((status.st_dev, status.st_ino))
                folder = self.listing(path)
            except OSError as error:
                self._gaps.setdefault("unreadable", f"{path} could not be read ({error.strerror})")
                continue
            yield folder
            enqueue(folder, depth + 1)

    def found_folder(self) -> None:
        """The last folder holds a profile's files. It and the folder that led there cost nothing."""
        self._folders = max(0, self._folders - 2)
        self._last_find = time.monotonic()

    def tried_table(self, is_profile: bool) -> bool:
        """Note that a table was opened to look at its header. False if no more should be."""
        self._tables += not is_profile
        if is_profile or self._tables == 1:
            self._last_find = time.monotonic()
        if self._tables > limits.TABLES_TRIED:
            self._stop(f"{limits.TABLES_TRIED:,} tables that are not profiles")
            return False
        return self._in_time()

    def _in_time(self) -> bool:
        late = time.monotonic() - self._last_find > limits.SECONDS_WITHOUT_A_FIND
        if late:
            self._stop(f"{limits.SECONDS_WITHOUT_A_FIND} seconds without a find")
        return not late

    def _stop(self, limit: str) -> None:
        self._gaps.setdefault("limit", f"the search stopped at its limit of {limit}")
