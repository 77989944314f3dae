"""The long layouts: a row per dispatch and counter, for one pass or for all passes stacked."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from wavescope.arch.devices.counters import ACCUMULATOR
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.checks.repeats import repeated_readings
from wavescope.metrics.model.passes import PASS_TIMES, Loaded, Pass
from wavescope.metrics.model.table import Wanted
from wavescope.metrics.readers.counters import pivot, wide
from wavescope.metrics.readers.parsing import columns, delimited, limits
from wavescope.metrics.readers.parsing.cells import each_distinct
from wavescope.metrics.readers.parsing.header import TableFile
from wavescope.metrics.support import watch
from wavescope.metrics.support.wide_frames import frame_of


class _Scan(NamedTuple):
    # A row for each time that a dispatch was measured.
    fields: pl.DataFrame
    # The wanted counters' values: row (in `fields`), counter, value.
    cells: pl.DataFrame
    names: list[str]
    damage: list[Notice]


def _scan(table: TableFile, wanted: Wanted) -> _Scan:
    shared = columns.fields(table, (*columns.DISPATCH_FIELDS, "process")) | columns.details(table)
    if "id" not in shared:
        shared |= columns.fields(table, ["correlation"])
    own = columns.fields(table, ("counter", "value"))
    if len(own) < 2 or not shared.keys() & {"id", "correlation", "start"}:
        lacking = "Counter_Value" if len(own) < 2 else "Dispatch_ID"
        raise InputError(f"{table.path} has a row per counter but no {lacking} column. Use the whole file.")
    names: dict[str, str] = {}
    damage: list[Notice] = []
    fields, cells, height = [], [], 0
    for frame, repeating, runs in delimited.batches(table, shared | own, damage, list(shared)):
        written = frame["counter"].unique(maintain_order=True).drop_nulls().to_list()
        names |= _names(table, [name for name in written if name not in names])
        if len(names) > limits.COLUMNS:
            raise InputError(f"{table.path} names more counters than the limit of {limits.COLUMNS:,}.")
        kept: dict[str | None, str] = {name: names[name] for name in written if wanted(names[name])}
        measured, places = pivot.distinct(repeating)
        counter = each_distinct(frame["counter"], kept.get, pl.Categorical)
        frame = frame.with_columns(counter, row=places.gather(runs) + height)
        cells.append(frame.drop_nulls("counter"))
        fields.append(measured)
        height += measured.height
    if not height:
        raise wide.no_dispatches(table.path)
    measured, places = pivot.distinct(delimited.stacked(fields))
    found = pl.concat(cells)
    found = found.with_columns(row=places.gather(found["row"]))
    return _Scan(measured, found, list(dict.fromkeys(names.values())), damage)


def _names(table: TableFile, written: list[str]) -> dict[str, str]:
    """The proper names. An accumulator holds the level counter that the file is named after."""
    level = wide.level_counter(table.path)
    accumulated = f"{level}_ACCUM" if level else ACCUMULATOR
    return {
        name: accumulated if proper == ACCUMULATOR else proper
        for name, proper in pivot.canonical(written).items()
    }


class _LazyCounters:
    """A long file's counters. Those not read yet cost one scan per fetch, and are then kept."""

    def __init__(
        self, table: TableFile, scan: _Scan, wanted: Wanted, places: pl.Series, one_pass: pl.DataFrame | None
    ) -> None:
        """`one_pass` has the dispatches, unless the file stacks passes, in which counters may repeat."""
        self._one_pass = one_pass
        self._table, self._places, self._height = table, places, places.n_unique()
        self.names: Sequence[str] = scan.names
        self._read: dict[str, pl.Series] = {}
        self.notices = self._keep(scan, [name for name in scan.names if wanted(name)])

    def _keep(self, scan: _Scan, names: Sequence[str]) -> list[Notice]:
        if scan.fields.height != len(self._places):
            raise watch.changed(self._table.path)
        cells = scan.cells.with_columns(row=self._places.gather(scan.cells["row"]))
        found = pivot.spread(cells, self._height)
        notices: list[Notice] = []
        # Fewer values than rows shows a repeat at no cost.
        if self._one_pass is not None and sum(c.count() for c in found.values()) < cells["value"].count():
            cells, notices = repeated_readings(cells, self._one_pass, self._table.path.name)
            found = pivot.spread(cells, self._height)
        nothing = pl.Series(dtype=pl.Float64).clear(self._height)
        self._read |= {name: found[name] if name in found else nothing.alias(name) for name in names}
        return notices

    def fetch(self, names: Sequence[str]) -> pl.DataFrame:
        if unread := set(names).difference(self._read):
            with watch.unchanged(self._table.path, self._table.stamp):
                scan = _scan(self._table, unread.__contains__)
            self._keep(scan, list(unread))
        return frame_of(self._read[name] for name in names)


def read_long(table: TableFile, wanted: Wanted, *, stacked: bool = False) -> tuple[list[Pass], list[Notice]]:
    """The file's passes, ready to be joined. If `stacked`, an id that comes again is another pass."""
    scan = _scan(table, wanted)
    dispatches, notices = columns.dispatches(scan.fields, table.path)
    processes = scan.fields.get_column("process", default=None)
    if processes is not None or not stacked:
        _refuse_renamed(table, scan.fields.with_columns(dispatches["name"]), dispatches)
    places = pl.int_range(dispatches.height, dtype=pl.UInt32, eager=True)
    if stacked and dispatches["id"].n_unique() < dispatches.height:
        merged, places = pivot.first_rows(dispatches, ["id", "name", "grid_size", "workgroup_size", "gpu"])
        times = pl.DataFrame([places.alias("place"), dispatches["ns"]]).group_by("place")
        times_each = times.agg(pl.median("ns"), pl.len(), pl.col("ns").alias(PASS_TIMES)).sort("place")
        # Ids pair the passes only if each stands for one launch, and every pass has it.
        if merged["id"].n_unique() < merged.height or times_each["len"].n_unique() > 1:
            return _unstack(
                table, dispatches, processes, delimited.is_cut(scan.damage)
            ), scan.damage + notices
        dispatches, processes = merged.with_columns(*times_each["ns", PASS_TIMES]), None
    counters = _LazyCounters(table, scan, wanted, places, None if stacked else dispatches)
    found = Pass(
        table.path.name, dispatches, counters, cut=delimited.is_cut(scan.damage), processes=processes
    )
    return [found], scan.damage + notices + counters.notices


def _refuse_renamed(table: TableFile, fields: pl.DataFrame, dispatches: pl.DataFrame) -> None:
    """Rows that differ in nothing but the kernel's name would pass for two dispatches."""
    if not dispatches["id"].is_duplicated().any():
        return
    key = [name for name in pivot.identity(fields) if name != "name"]
    # Without times, equal ids may be those of several processes.
    twice = fields.select(pl.col("name").n_unique().over(key) > 1).to_series()
    if len(ids := dispatches["id"].filter(twice & dispatches["ns"].is_not_null())):
        raise InputError(
            f"{table.path}: the rows of dispatch {ids[0]} name different kernels. "
            "Mend the name, or copy the file again."
        )


def _unstack(
    table: TableFile, dispatches: pl.DataFrame, processes: pl.Series | None, cut: bool
) -> list[Pass]:
    """Tell the passes apart by the counters that each collects."""
    cells = _scan(table, lambda name: True).cells
    sets = cells.group_by("row").agg(pl.col("counter").unique().sort()).sort("row")
    groups = sets.group_by("counter", maintain_order=True).agg("row").rows()
    whole = [frozenset(names) for names, _ in groups]
    members: dict[frozenset[str], list[int]] = {}
    for names, rows in groups:
        # A dispatch that has lost some rows still belongs to its pass.
        members.setdefault(max(filter(frozenset(names).issubset, whole), key=len), []).extend(rows)
    found = []
    for number, rows in enumerate(map(sorted, members.values()), 1):
        own = cells.filter(pl.col("row").is_in(rows)).with_columns(pl.col("row").rank("dense") - 1)
        counters = Loaded(pl.DataFrame(pivot.spread(own, len(rows))))
        label = f"pass {number} of {table.path.name}"
        owners = None if processes is None else processes.gather(rows)
        last = number == len(members)
        found.append(Pass(label, dispatches[rows], counters, cut=cut and last, processes=owners))
    return found
