"""The wide layout: a row per dispatch and a column per counter, with level counters in side files."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from wavescope.arch.devices.counters import ACCUMULATOR
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.passes import Pass
from wavescope.metrics.model.table import Wanted
from wavescope.metrics.readers.parsing import columns, delimited, numbers, streams
from wavescope.metrics.readers.parsing.header import Column, TableFile
from wavescope.metrics.support import watch
from wavescope.metrics.support.wide_frames import frame_of

_LEVEL = re.compile(r"(?:RESULTS_)?(?:PMC_PERF_)?(SQC?_\w*LEVEL\w*?)(?:_ACCUM)?")
_MATCHING_FIELDS = ("id", "gpu", "name", "grid_size", "workgroup_size")


class _LazyCounters:
    """A wide file's counters. Those not read yet cost one scan per fetch, and are then kept."""

    def __init__(self, table: TableFile, held: dict[str, Column], first_scan: pl.DataFrame) -> None:
        self._table, self._held, self._height = table, held, first_scan.height
        self._read = {column.name: column for column in first_scan if column.name in held}
        self.names: Sequence[str] = list(held)

    def fetch(self, names: Sequence[str]) -> pl.DataFrame:
        if unread := {name: self._held[name] for name in names if name not in self._read}:
            with watch.unchanged(self._table.path, self._table.stamp):
                frame = delimited.read(self._table, unread).frame
            if frame.height != self._height:
                raise watch.changed(self._table.path)
            self._read.update(frame.to_dict())
        return frame_of(self._read[name] for name in names)


def level_counter(path: Path) -> str | None:
    """The level counter that this file is named after, if any."""
    match = _LEVEL.fullmatch(streams.stem(path).upper())
    return match[1] if match else None


def first_values(table: TableFile) -> dict[str, float | None]:
    """The counters of the first row, without reading any further."""
    cells = dict(enumerate(numbers.plain_text(cell.strip()) for cell in table.first_row))
    return {
        name: float(cells[position]) if re.match(numbers.PLAIN, cells.get(position, "")) else None
        for name, (position, _) in columns.counters(table).items()
        if not name.startswith(ACCUMULATOR) and not name.endswith("_ACCUM")
    }


def read_pass(table: TableFile, wanted: Wanted, main: Pass | None = None) -> tuple[Pass, list[Notice]]:
    """Read one wide file. As a side file of `main` it is not timed, and adds only counters that are new."""
    side, known = main is not None, set(main.counters.names if main else ())
    if columns.has(table, "countervalue"):
        raise InputError(
            f"{table.path} has a row per counter but no Counter_Name column. Use the whole file."
        )
    level = level_counter(table.path)
    held = {}
    for name, column in columns.counters(table).items():
        if level and name in (ACCUMULATOR, f"{level}_ACCUM"):
            held[f"{level}_ACCUM"] = column
        elif name not in known:
            held[name] = column
    fields = (
        columns.fields(table, _MATCHING_FIELDS) if side else columns.fields(table) | columns.details(table)
    )
    held = {name: column for name, column in held.items() if name not in fields}
    # A side file is read whole, so that any damage shows now and costs only its counters.
    soon = held if side else {name: column for name, column in held.items() if wanted(name)}
    asked = fields | columns.evidence_fields(table)
    frame, damage = delimited.read(table, asked | soon)
    if len(soon) < len(held) and any(notice.code == "lost-records" for notice in damage):
        # The count of odd cells must not depend on which counters were wanted.
        frame, damage = delimited.read(table, asked | held)
    if frame.is_empty():
        raise no_dispatches(table.path)
    notices: list[Notice] = []
    if main and _repeats(frame, main):
        dispatches = main.dispatches
    else:
        dispatches, notices = columns.dispatches(frame[list(fields)], table.path)
    counters = _LazyCounters(table, held, frame)
    evidence = columns.evidence(frame)
    found = Pass(
        table.path.name,
        dispatches,
        counters,
        not side,
        delimited.is_cut(damage),
        None,
        evidence,
        "id" in fields,
    )
    return found, damage + notices


def _repeats(side: pl.DataFrame, main: Pass) -> bool:
    """Whether a side file lists the same dispatches, so that it needs no table of its own."""
    own, ids = main.dispatches, main.dispatches["id"]
    # The checks would judge repeated ids, and the evidence, by the main file's times.
    if (
        not {*_MATCHING_FIELDS} <= {*side.columns}
        or "dispatched" in side.columns
        or not (ids[1:] > ids[:-1]).all()
    ):
        return False
    same_gpus = own["gpu"].cast(pl.String).equals(side["gpu"].cast(pl.String))
    return same_gpus and all(own[name].equals(side[name]) for name in _MATCHING_FIELDS if name != "gpu")


def no_dispatches(path: Path) -> InputError:
    return InputError(
        f"{path} has a header but no dispatches: the run captured nothing. Check that the application "
        "launches kernels and that the profiler's kernel or dispatch filter matches one, then profile again."
    )
