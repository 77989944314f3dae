"""The first stage: lists the folders below a path, each once, nearest first and within the limits."""

import os
import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wavescope.metrics.readers import names
from wavescope.metrics.readers.parsing import limits

# Large trees, and files of source code, documents and builds, never hold a profile.
_CMAKE_OBJECTS = "CMakeFiles"
_SKIPPED = re.compile(
    r"\..*|__pycache__|node_modules|(site|dist)-packages|conda-meta|" + names.WAVE_FILE.pattern
)
_OTHER_FILE = re.compile(r"(?i).*\.(py[ci]?|[ch](pp)?|cc|cu|hip|f90|sh|md|rst|ya?ml|o|a|so|png|svg|pdf|html)")
_OFTEN_USED = (".txt", ".log", ".gz", ".zst", *names.COMPILED_ENDINGS)


class Listing(NamedTuple):
    path: Path
    files: list[Path]
    # The scan enters those that are still here when it resumes.
    subfolders: list[Path]


def _may_be_program(entry: os.DirEntry[str]) -> bool:
    return "." not in entry.name or (not _OTHER_FILE.fullmatch(entry.name) and os.access(entry, os.X_OK))


class Scan:
    """One search, for profiles or for the files of a build. `gaps` says where it could not look."""

    def __init__(self, for_build: bool = False) -> None:
        self._for_build = for_build
        self.gaps: dict[str, str] = {}
        # Links that lead nowhere, under names that a part of a profile could have.
        self.broken_links: list[Path] = []
        self._links: set[Path] = set()
        self._names = self._odd_names = self._folders = self._tables = 0
        self._last_find = time.monotonic()

    def listing(self, path: Path) -> Listing:
        """Regular files and folders only: opening a pipe or a device could wait for ever."""
        found = Listing(path, [], [])
        with os.scandir(path) as entries:
            for entry in entries:
                self._names += 1
                if self._names > limits.NAMES_LISTED:
                    self._stop(f"{limits.NAMES_LISTED:,} file names")
                    break
                # An entry may have gone, or be closed to us.
                with suppress(OSError):
                    if not _SKIPPED.fullmatch(entry.name):
                        self._add(entry, found)
        found.files.sort(key=lambda file: names.natural(file.name))
        found.subfolders.sort(key=lambda folder: folder.name)
        return found

    def _add(self, entry: os.DirEntry[str], found: Listing) -> None:
        name = entry.name
        usual = names.USUAL.fullmatch(name) or name.lower().endswith(_OFTEN_USED)
        if entry.is_symlink() and not os.access(entry, os.F_OK):
            numbered = name.isdigit() or names.PASS_FOLDER.fullmatch(name)
            if usual or numbered or names.stated_rank(name) is not None:
                self.broken_links.append(found.path / name)
        elif entry.is_dir():
            if name == _CMAKE_OBJECTS and not self._for_build:
                return
            found.subfolders.append(found.path / name)
            if entry.is_symlink():
                self._links.add(found.path / name)
        elif self._for_build:
            if entry.is_file() and (names.BUILD_FILE.fullmatch(name) or _may_be_program(entry)):
                found.files.append(found.path / name)
        elif entry.is_file() and not _OTHER_FILE.fullmatch(name):
            self._odd_names += not usual
            if usual or self._odd_names <= limits.ODD_NAMES_TRIED:
                found.files.append(found.path / name)

    def listing_or_empty(self, path: Path) -> Listing:
        """A file can be readable in a folder that is not."""
        with suppress(OSError):
            return self.listing(path)
        return Listing(path, [], [])

    def folders(self, root: Path) -> Iterator[Listing]:
        """The root and each folder below it. Links come last, so a folder is known by its own name."""
        seen: set[tuple[int, int]] = set()
        deepest = limits.BUILD_DEPTH if self._for_build else limits.FOLDER_DEPTH
        real, linked = deque([(root, 0)]), deque[tuple[Path, int]]()
        while (real or linked) and "limit" not in self.gaps and (not seen or self._in_time()):
            if self._folders > limits.FOLDERS_SEARCHED:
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
                if not depth:
                    raise
                self.gaps.setdefault("unreadable", f"{path} could not be read ({error.strerror})")
                continue
            yield folder
            if not depth:
                self._last_find = time.monotonic()
            if folder.subfolders and depth >= deepest:
                gap = f"the limit of {deepest} levels stopped the search in {path}"
                self.gaps.setdefault("depth", gap)
                continue
            for below in folder.subfolders:
                (linked if below in self._links else real).append((below, depth + 1))

    def found_profile(self) -> None:
        """A profile's folder and its parent do not count against the search limit."""
        self._folders = max(0, self._folders - 2)
        self._last_find = time.monotonic()

    def tried_in_vain(self) -> bool:
        """Counts a table that was opened and is no profile's. False if no more should be opened."""
        self._tables += 1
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
        self.gaps.setdefault("limit", f"the search stopped at its limit of {limit}")
