"""Offers PC samples as profiles and as a table. Counting them is imported only when it is asked for."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from wavescope.metrics.model.table import RankData, RankSource, TableData, Wanted
from wavescope.metrics.readers.formats.samples.files import (
    SampleFile,
    by_process,
    prefix_of,
    with_companions,
)
from wavescope.metrics.readers.identify import Folder


def source(path: Path, beside: Folder) -> RankSource:
    file = with_companions(path, by_process(each.path for each in beside.files)[path.parent, prefix_of(path)])
    return RankSource("pc-samples", tuple(filter(None, file)), partial(read_alone, file))


def read_alone(file: SampleFile, wanted: Wanted) -> RankData:
    from wavescope.metrics.readers.formats.samples.reading import read_dispatches

    return read_dispatches(file)


def read_table(files: Sequence[Path]) -> TableData:
    from wavescope.metrics.readers.formats.samples.reading import count_samples

    sampled = []
    for own in by_process(files).values():
        path = next(path for kind, path in own.items() if kind not in ("trace", "counters"))
        sampled.append(with_companions(path, own))
    return count_samples(sampled)
