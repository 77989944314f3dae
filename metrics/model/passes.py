"""One execution of the program as a file records it, and counters that are put together from several."""

from collections.abc import Sequence

import msgspec
import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.model.table import Counters
from wavescope.metrics.support.wide_frames import frame_of

# Beside `SCHEMA` until the rank is checked: all the durations of a dispatch that ran more than once.
PASS_TIMES = "pass_ns"


class LateLoss(InputError):
    """Noted, never raised: odd cells that only some questions read. The cache would hide their notice."""


def pass_times(dispatches: pl.DataFrame) -> pl.Series:
    """For each dispatch, the list of its durations."""
    own = dispatches.select(pl.concat_list("ns").alias(PASS_TIMES)).to_series()
    if PASS_TIMES not in dispatches.columns:
        return own
    return dispatches.select(pl.coalesce(PASS_TIMES, own)).to_series()


class Pass(msgspec.Struct, frozen=True):
    # How warnings name it: usually its file's name.
    label: str
    dispatches: pl.DataFrame
    counters: Counters
    # False for a side file, which adds counters but neither dispatches nor durations.
    timed: bool = True
    # True if its file is known to stop early.
    cut: bool = False
    # What tells its processes apart, for each dispatch, if that is recorded.
    processes: pl.Series | None = None
    # What only the checks read, row for row: any of `owner` (a process or thread), `dispatched`, `completed`.
    evidence: pl.DataFrame | None = None
    # False if the file has no ids, so that its rows were numbered.
    has_ids: bool = True

    def rows(self, rows: pl.Series) -> "Pass":
        return msgspec.structs.replace(
            self,
            dispatches=self.dispatches[rows],
            counters=Joined([(self.counters, rows)]),
            processes=None if self.processes is None else self.processes.gather(rows),
            evidence=None if self.evidence is None else self.evidence[rows],
        )


class Loaded:
    """Counters that are already in memory, as Float64 columns."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame
        self.names: Sequence[str] = frame.columns

    def fetch(self, names: Sequence[str]) -> pl.DataFrame:
        return frame_of(self._frame.get_column(name) for name in names)


class Joined:
    """Counters of several passes. Each comes with its row for every dispatch, or None if rows agree."""

    def __init__(self, parts: Sequence[tuple[Counters, pl.Series | None]]) -> None:
        self._parts = [(counters, set(counters.names), rows) for counters, rows in parts]
        self.names: Sequence[str] = list(dict.fromkeys(n for counters, _ in parts for n in counters.names))

    def fetch(self, names: Sequence[str]) -> pl.DataFrame:
        found: dict[str, pl.Series] = {}
        missing = list(dict.fromkeys(names))
        for counters, held, rows in self._parts:
            if asked := [name for name in missing if name in held]:
                frame = align(counters.fetch(asked), rows)
                for name, series in zip(asked, frame.get_columns(), strict=True):
                    found[name] = found[name].fill_null(series) if name in found else series
                whole = {name for name in asked if not found[name].has_nulls()}
                missing = [name for name in missing if name not in whole]
        return frame_of(found[name] for name in names)


class Amended:
    """Counters of which some have other values, and some are left out."""

    def __init__(self, counters: Counters, changed: Sequence[pl.Series] = (), without: str = "") -> None:
        self._counters, self._changed = counters, {column.name: column for column in changed}
        self.names: Sequence[str] = [name for name in counters.names if name != without]

    def fetch(self, names: Sequence[str]) -> pl.DataFrame:
        changed = [self._changed[name] for name in names if name in self._changed]
        return self._counters.fetch(names).with_columns(changed) if changed else self._counters.fetch(names)


def align(frame: pl.DataFrame, rows: pl.Series | None) -> pl.DataFrame:
    return frame if rows is None else frame.select(pl.all().gather(rows))
