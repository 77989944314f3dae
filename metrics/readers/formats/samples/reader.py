"""Offers PC samples as profiles and as a table. Counting them is imported only when it is asked for."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from wavescope.metrics.model.table import Candidate, RankData, RankSource, TableData, Wanted
from wavescope.metrics.readers.formats.samples.files import (
    SampleFile,
    beside,
    by_process,
    is_table,
    list_outputs,
    prefix_of,
    with_companions,
)
from wavescope.metrics.readers.search.reader import Reader
from wavescope.metrics.readers.search.walk import Folder


class Samples(Reader):
    def claim(self, folder: Folder) -> Collection[Path]:
        claimed = [file for file in folder.files if is_table(file)]
        self.files += claimed
        return claimed

    def find(self, root: Path, others: Sequence[Candidate]) -> list[Candidate]:
        """A profile for each table whose process left nothing but samples."""
        read = {file for other in others for source in other.sources for file in source.files}
        alone = [
            with_companions(path, own)
            for own in by_process(list_outputs({file.parent for file in self.files})).values()
            if read.isdisjoint(own.values())
            for path in own.values()
            if path in self.files
        ]
        every = [*read, *(each.path for each in alone)]

        def address(path: Path) -> Path:
            shared = any(other != path and other.is_relative_to(path.parent) for other in every)
            return path if shared else path.parent

        return [_candidate(address(each.path), each) for each in alone]

    def open_file(self, path: Path, siblings: Sequence[Path]) -> Candidate | None:
        if not is_table(path):
            return None
        return _candidate(path, with_companions(path, by_process(siblings)[path.parent, prefix_of(path)]))


def _candidate(address: Path, file: SampleFile) -> Candidate:
    return Candidate(
        address, (RankSource("pc-samples", tuple(filter(None, file)), partial(read_alone, file)),)
    )


def read_alone(file: SampleFile, wanted: Wanted) -> RankData:
    from wavescope.metrics.readers.formats.samples.reading import read_dispatches

    return read_dispatches(file)


def find_table(files: Sequence[Path]) -> tuple[Path, ...]:
    return tuple(path for each in beside(files) for path in (each.path, each.trace) if path)


def read_table(files: Sequence[Path]) -> TableData:
    from wavescope.metrics.readers.formats.samples.reading import count_samples

    sampled = []
    for own in by_process(files).values():
        path = next(path for kind, path in own.items() if kind not in ("trace", "counters"))
        sampled.append(with_companions(path, own))
    return count_samples(sampled)
