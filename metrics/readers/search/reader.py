"""What a reader does. Each overrides the steps that apply to its files."""

from collections.abc import Collection, Sequence
from pathlib import Path

from wavescope.metrics.model.table import Candidate
from wavescope.metrics.readers.search.walk import Folder, Walk


class Reader:
    """One kind of profiler output. An instance serves one search, and gathers its files as that goes."""

    def __init__(self, walk: Walk) -> None:
        self.walk = walk
        self.files: list[Path] = []

    def claim(self, folder: Folder) -> Collection[Path]:
        """Note the files of interest in a folder. Those returned are kept from the later readers."""
        return ()

    def find(self, root: Path, others: Sequence[Candidate]) -> list[Candidate]:
        """The profiles among the noted files. `others` are those that the earlier readers found."""
        return []

    def open_file(self, path: Path, siblings: Sequence[Path]) -> Candidate | None:
        """The profile that a file stands for, given the files of its folder. None if it is another's."""
        return None
