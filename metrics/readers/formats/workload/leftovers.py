"""Files that an earlier run left in a workload's folder. Dates do not survive a copy, so content decides."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError, Notice, first_few
from wavescope.metrics.readers.counters import wide
from wavescope.metrics.readers.parsing import columns, content, delimited, streams
from wavescope.metrics.readers.parsing.header import TableFile

# So many counters of each pass are compared in every row; the rest, in the first.
_WHOLE_COLUMNS = 8
_COMPARED_BYTES = 4 * 2**20


def is_stale(merged: TableFile, passes: Sequence[TableFile]) -> bool:
    """Whether the merged file was not made from these passes."""
    joined = wide.first_values(merged)
    firsts = [wide.first_values(each) for each in passes]
    measured: dict[str, set[float | None]] = {}
    for first in firsts:
        for name, value in first.items():
            measured.setdefault(name, set()).add(value)
    if any(name not in joined or joined[name] not in values for name, values in measured.items()):
        return True
    # Of a counter that several passes measure, the merged file has any one's values.
    shared = {name for name in measured if sum(name in first for first in firsts) > 1}
    chosen = [list(islice((n for n in first if n not in shared), _WHOLE_COLUMNS)) for first in firsts]
    frames = [frame for frame in map(_whole, passes, chosen) if frame is not None]
    if not frames:
        return False
    ours = _whole(merged, [name for frame in frames for name in frame.columns])
    if ours is None or ours.height < min(frame.height for frame in frames):
        return True
    return not all(
        ours[theirs.name].drop_nulls().is_in(theirs.implode()).all() for frame in frames for theirs in frame
    )


def _whole(table: TableFile, names: list[str]) -> pl.DataFrame | None:
    """These counters, unless the file is damaged."""
    held = columns.counters(table)
    if names and table.first_row:
        with suppress(InputError):
            frame, damage = delimited.read(table, {name: held[name] for name in names})
            return None if damage else frame
    return None


def conflicts(used: Sequence[Path], tables: Sequence[Path]) -> Iterator[Notice]:
    """A notice if tables that are read also lie there in another form, with other content."""
    by_stem = {streams.stem(path).lower(): path for path in used}
    twins = ((by_stem.get(streams.stem(path).lower(), path), path) for path in tables)
    if differing := [(own, twin) for own, twin in twins if own != twin and _start(own) != _start(twin)]:
        own, twin = differing[0]
        more = f", and likewise for {len(differing) - 1:,} more" if differing[1:] else ""
        message = f"Read {own.name}, not {twin.name}, which differs{more}. Move the unwanted file away."
        yield Notice("conflicting-files", message)


def _start(path: Path) -> bytes | None:
    with suppress(InputError), streams.open_bytes(path) as stream:
        return stream.read(_COMPARED_BYTES)
    return None


def unused(used: Sequence[Path], others: Sequence[Path]) -> Iterator[Notice]:
    """A notice if a workload's folder holds the output of another run."""
    if names := [path.name for path in others if path not in used and content.holds_dispatches(path)]:
        message = (
            f"Not part of this workload: {first_few(names)}. Name a file to open it, or add it with --with."
        )
        yield Notice("other-profiles", message)
