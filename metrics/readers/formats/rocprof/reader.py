"""The CSV files of rocprof v1 and v2: a row for each dispatch, or for each of its XCDs."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
import polars as pl

from wavescope.arch.devices.counters import composites
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.passes import Loaded, Pass
from wavescope.metrics.model.table import RankData, RankSource, Wanted
from wavescope.metrics.readers.counters import passes, wide
from wavescope.metrics.readers.formats.rocprof import rocminfo
from wavescope.metrics.readers.parsing import columns, delimited, streams, sysinfo
from wavescope.metrics.readers.parsing.header import TableFile

_Item = TypeVar("_Item")


class Part(NamedTuple):
    """One pass: a file, or a file per process."""

    paths: tuple[Path, ...]
    table: TableFile | None

    @property
    def counters(self) -> frozenset[str]:
        return frozenset(columns.counters(self.table) if self.table else ())


def table_of(path: Path) -> TableFile | None:
    try:
        table = columns.sniff(path)
    except InputError:
        return None
    fields = columns.fields(table, ("id", "grid_size", "start", "counter")) if table else {}
    return table if "id" in fields and "counter" not in fields and len(fields) > 1 else None


def source(parts: list[Part], records: list[Path]) -> RankSource:
    paths = [path for part in parts for path in part.paths]
    stems = {streams.stem(path) for path in paths}
    own = [path for path in records if path.name.rsplit(".", 2)[0] in stems]
    # A run without --stats or a trace leaves no record; another in its folder stands in, and says so.
    record = next(iter(own or sorted(records)), None)

    names = {name.lower() for part in parts if part.table for name in part.table.names}
    layout = "rocprof-v1" if "kernelname" in names else "rocprof-v2" if "queue_id" in names else "wide"
    is_trace = layout != "wide" and len(paths) == 1 and not parts[0].counters
    files = (*paths, *([record] if record else []))
    read = partial(_read, parts, record, bool(own), is_trace)
    beginning = partial(columns.first_dispatches, paths[0]) if is_trace else None
    return RankSource(
        layout, files, read, early_timings=layout == "wide", may_be_trace=is_trace, beginning=beginning
    )


def _read(parts: list[Part], record: Path | None, own: bool, is_trace: bool, wanted: Wanted) -> RankData:
    """`own` is whether the record of the machine is this run's."""
    notices: list[Notice] = []
    read_parts = _read_each(parts, lambda part: _read_part(part, wanted, notices), notices)
    # The pass with times and no counters is the complete one, so it leads.
    read_parts.sort(key=lambda each: bool(each.counters.names))
    dispatches, counters, unmatched = passes.join(read_parts)
    if record and record.suffix.lower() == ".txt":
        system, damage = rocminfo.read(record, dispatches["gpu"].drop_nulls().unique().to_list())
    else:
        system, damage = sysinfo.read(record)
    if system and record and not own and record.name.lower() != "sysinfo.csv":
        message = f"The GPU is taken from {record.name}, in the same folder. Override it with --device."
        notices.append(Notice("device-assumed", message))
    return RankData(dispatches, counters, system, notices + unmatched + damage, timeline=is_trace)


def _read_each(items: Sequence[_Item], read: Callable[[_Item], Pass], notices: list[Notice]) -> list[Pass]:
    """What can be read. A damaged file is left out with a notice, unless all are damaged."""
    found, errors = [], []
    for item in items:
        try:
            found.append(read(item))
        except InputError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    notices += [Notice("damaged-file", f"One file is left out. {error}") for error in errors]
    return found


def _read_part(part: Part, wanted: Wanted, notices: list[Notice]) -> Pass:
    def read(path: Path) -> Pass:
        table = columns.sniff(path)
        if table is None:
            raise InputError(f"{path} holds no table of dispatches.")
        whole, more = wide.read_pass(table, wanted)
        notices.extend(more)
        return _merge_xcds(whole, table) if columns.fields(table, ["xcc"]) else whole

    # A launcher has a file of its own, with a header and no rows.
    busy = [path for path in part.paths if not part.paths[1:] or not _is_idle(path)]
    processes = _read_each(busy or part.paths, read, notices)
    if len(processes) == 1:
        return processes[0]
    # Process ids change from pass to pass, and so may their order. A process keeps its GPU.
    processes.sort(key=lambda each: each.dispatches["gpu"][0] or 0)
    whole = passes.stack(processes)
    dispatches = whole.dispatches.with_columns(id=pl.int_range(pl.len()))
    return msgspec.structs.replace(whole, label=part.paths[0].parent.name, dispatches=dispatches)


def _is_idle(path: Path) -> bool:
    table = table_of(path)
    return table is not None and not table.first_row


def _merge_xcds(whole: Pass, table: TableFile) -> Pass:
    """From a row per XCD to a row per dispatch: totals summed, L2 channels side by side."""
    xcd = delimited.read(table, columns.fields(table, ["xcc"])).frame["xcc"].fill_null(0)
    if not (xcds := xcd.n_unique()) > 1:
        return whole
    ids = whole.dispatches["id"]
    # Where each row has an id of its own, a dispatch starts with its first XCD.
    dispatch = ids if ids.n_unique() < len(ids) else (xcd == xcd.min()).cum_sum()
    names = whole.counters.names
    channels = {name: found for name in names if (found := re.fullmatch(r"(TCC_\w+)\[(\d+)\]", name))}
    per_xcd = 1 + max((int(found[2]) for found in channels.values()), default=0)
    merged = [
        pl.col(name)
        .filter(pl.col("xcc") == die)
        .first()
        .alias(f"{found[1]}[{die * per_xcd + int(found[2])}]")
        for name, found in channels.items()
        for die in xcd.unique().sort()
    ]
    merged += [
        pl.when(pl.col(name).count() == xcds).then(_over_xcds(name)) for name in names if name not in channels
    ]
    rows = pl.DataFrame([dispatch.alias("dispatch"), xcd, *whole.counters.fetch(names).get_columns()])
    values = (
        rows.with_row_index("row").group_by("dispatch", maintain_order=True).agg(pl.first("row"), *merged)
    )
    counters = Loaded(values.drop("dispatch", "row"))
    return Pass(whole.label, whole.dispatches[values["row"]], counters, cut=whole.cut)


def _over_xcds(name: str) -> pl.Expr:
    column = pl.col(name)
    if name.endswith(("_min", "_max")):
        return column.min() if name.endswith("_min") else column.max()
    ratio = name in composites() and composites()[name].ratio
    return column.mean() if ratio or name.endswith("_avr") else column.sum()
