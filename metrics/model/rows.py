"""The single dispatches of a selection and their values, in memory that does not grow with the ranks."""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from wavescope.metrics.model.rank import Rank, usual_columns
from wavescope.metrics.model.results import Results
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.support import progress
from wavescope.metrics.support.threads import MOST_THREADS, in_threads
from wavescope.metrics.support.wide_frames import end_to_end, frame_of, without

# Dispatch rows are handed out in batches of about this many values, which bounds the working memory.
BATCH_VALUES = 4_000_000
ROWS_AT_ONCE = 50_000
# Up to so many dispatches that were picked from several ranks are remembered, with their values.
FEW_ROWS = 4096

Batch = tuple[pl.DataFrame, pl.DataFrame]


class _Stretch(NamedTuple):
    """Small ranks are taken together, since a call of polars costs more than their rows."""

    ranks: Sequence[Rank]
    table: pl.DataFrame  # the selected dispatches, whose `row` counts through all of these ranks


class _Few(NamedTuple):
    table: pl.DataFrame
    values: dict[str, pl.Series]  # of the columns that have been read so far
    lock: threading.Lock


class Rows:
    """Each rank's `groups` start at its offset. Code that never ran has groups, but no dispatches."""

    def __init__(
        self,
        ranks: Sequence[Rank],
        groups: pl.DataFrame,
        offsets: Sequence[int],
        columns: Sequence[str],
        ran: bool,
    ) -> None:
        self._ranks, self._groups, self._offsets = ranks, groups, offsets
        self._columns, self._ran, self._results = columns, ran, Results()

    def by_rank(self, selection: Selection) -> Iterator[tuple[Rank, pl.DataFrame]]:
        """Each rank's selected dispatches, with their `row` in it."""
        return ((rank, table) for (rank,), table in self._stretches(selection, most_rows=0))

    def table(self, selection: Selection) -> pl.DataFrame:
        if few := self._few(selection):
            return few.table.drop("row")
        tables = [stretch.table for stretch in self._stretches(selection, ROWS_AT_ONCE)]
        return pl.concat(tables or [next(self.by_rank(Selection()))[1].clear()]).drop("row")

    def batches(self, selection: Selection, columns: Sequence[str]) -> Iterator[Batch]:
        """The selected dispatches and their values of the columns, a bounded batch at a time."""
        columns = columns or ["ns"]
        if not (few := self._few(selection)):
            return self._read(selection, columns)
        with few.lock:
            if any(name not in few.values for name in columns):
                new = [name for name in dict.fromkeys([*self._along(), *columns]) if name not in few.values]
                few.values.update(end_to_end([values for _, values in self._read(selection, new)]).to_dict())
        return iter([(few.table, frame_of(few.values[name] for name in columns))])

    def _along(self) -> list[str]:
        """Columns that spare the next question a pass. None for long ranks, where they would fill memory."""
        usual = usual_columns(self._columns)
        lengths = self._groups.group_by("rank").agg(pl.sum("dispatches"))["dispatches"]
        return usual if (lengths <= BATCH_VALUES // MOST_THREADS // len(usual)).all() else []

    def _few(self, selection: Selection) -> _Few | None:
        def find() -> _Few | None:
            tables = []
            for stretch in self._stretches(selection, ROWS_AT_ONCE):
                tables.append(stretch.table)
                if sum(map(len, tables)) > FEW_ROWS:
                    return None
            return _Few(end_to_end(tables), {}, threading.Lock()) if any(map(len, tables)) else None

        picked = selection.splits_groups and len(self._ranks) > 1
        # Two, because a question about steady calls alone has a selection of its own.
        return self._results.get("few", selection, find, most=2) if picked else None

    def _stretches(self, selection: Selection, most_rows: int) -> Iterator[_Stretch]:
        """Each has one rank, or several with at most so many dispatches together."""
        keys = self._groups.select("rank", "kernel", selected=selection.group_filter())
        selected, rows = keys["selected"], 0
        tables: dict[int, pl.DataFrame] = {}
        for place, rank in enumerate(self._ranks):
            if place:
                progress.advance("Going through the ranks", place, len(self._ranks))
            if selected.slice(self._offsets[place], rank.outline.groups.height).any():
                table = rank.dispatches() if self._ran else rank.dispatches().clear()
                if tables and rows + max(table.height, 1) > most_rows:
                    yield self._stretch(tables, keys, selection)
                    tables, rows = {}, 0
                tables[place], rows = table, rows + table.height
        if tables:
            yield self._stretch(tables, keys, selection)

    def _stretch(self, tables: dict[int, pl.DataFrame], keys: pl.DataFrame, selection: Selection) -> _Stretch:
        ranks, table = [self._ranks[place] for place in tables], end_to_end(list(tables.values()))
        groups = pl.concat(own["group"] + self._offsets[place] for place, own in tables.items())
        number, kernel, selected = keys[groups.rechunk()]
        if selection.skip_first:
            earlier = pl.DataFrame([number, kernel]).select(pl.int_range(pl.len()).over("rank", "kernel"))
            selected &= earlier.to_series() >= selection.skip_first
        if within := selection.within:
            selected &= pl.concat(
                pl.repeat(False, own.height, eager=True).scatter(within.rows[rank.number], True)
                for rank, own in zip(ranks, tables.values(), strict=True)
            )
        table = without(table, "group").hstack([number, kernel]).with_row_index("row")
        if selection.dispatches or selection.shape:
            return _Stretch(ranks, table.filter(selected, selection.dispatch_filter()))
        return _Stretch(ranks, table if selected.all() else table.filter(selected))

    def _read(self, selection: Selection, columns: Sequence[str]) -> Iterator[Batch]:
        limit = max(BATCH_VALUES // max(len(columns), 1), 1000)
        tables: list[pl.DataFrame] = []
        values: list[pl.DataFrame] = []

        def with_values(stretch: _Stretch) -> Batch:
            return stretch.table, end_to_end([rank.fetch(columns) for rank in stretch.ranks])

        stretches = self._stretches(selection, min(limit // MOST_THREADS, ROWS_AT_ONCE))
        for table, fetched in in_threads(with_values, stretches):
            whole = table.height == fetched.height
            for start in range(0, table.height, limit):
                tables.append(table.slice(start, limit))
                values.append(fetched.slice(start, limit) if whole else fetched[tables[-1]["row"]])
                if sum(map(len, tables)) >= limit:
                    yield pl.concat(tables), end_to_end(values)
                    tables, values = [], []
        if tables:
            yield pl.concat(tables), end_to_end(values)
