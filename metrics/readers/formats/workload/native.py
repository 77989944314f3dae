"""The profiler's own collector writes three files per process and pass: counters, dispatches, kernels."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.passes import Loaded, Pass
from wavescope.metrics.readers.counters import passes, pivot, wide
from wavescope.metrics.readers.parsing import columns, delimited
from wavescope.metrics.readers.parsing.losses import lost_records

_KERNEL_FIELDS = ("kernel_id", "name", "vgprs", "agprs", "sgprs")


def read_pass(label: str, processes: Sequence[Sequence[Path]]) -> tuple[Pass, list[Notice]]:
    """One pass from each process's counters, dispatch and kernel symbols file, in that order."""
    damage: list[Notice] = []
    launches, cells, height = [], [], 0
    for counters_file, dispatch_file, symbols_file in processes:
        own = _read(dispatch_file, ("id", "kernel_id"), columns.DISPATCH_FIELDS, damage).sort("id")
        kernels = _read(symbols_file, ("kernel_id", "name"), _KERNEL_FIELDS, damage).unique("kernel_id")
        values = _read(counters_file, ("id", "counter", "value"), (), damage)
        cells.append(values.join(own.select("id").with_row_index("row", height), on="id").drop("id"))
        launches.append(own.join(kernels, on="kernel_id", how="left", maintain_order="left"))
        height += own.height
    if not height:
        raise wide.no_dispatches(processes[0][1])
    fields = pl.concat(launches, how="diagonal_relaxed")
    if processes[1:]:
        # Ids are per process. The profiler's own conversion numbers them through, from 1.
        fields = fields.with_columns(id=pl.int_range(1, height + 1))
    dispatches, notices = columns.dispatches(fields, processes[0][1])
    found = pl.concat(cells).drop_nulls()
    found = found.with_columns(
        pl.col("counter").cast(pl.String).replace(pivot.canonical(found["counter"].unique()))
    )
    if delimited.is_cut(damage):
        # With the end gone, no dispatch may be left to show how many hardware instances a sum needs.
        raise InputError(next(each.message for each in damage if delimited.is_cut([each])))
    found = pivot.whole_sums(found, "row") if damage else found
    counters = Loaded(pl.DataFrame(pivot.spread(found, height, summed=True)))
    owners = passes.process_numbers([own.height for own in launches])
    return Pass(label, dispatches, counters, processes=owners), damage + notices


def _read(path: Path, needed: Sequence[str], optional: Sequence[str], damage: list[Notice]) -> pl.DataFrame:
    table = delimited.sniff(
        path, lambda names: all(map(columns.fields_among(tuple(names)).__contains__, needed))
    )
    if table is None:
        raise InputError(f"{path} lacks its header. Copy it again, or record it again.")
    details = columns.details(table) if "start" in optional else {}
    frame, notices = delimited.read(table, columns.fields(table, (*needed, *optional)) | details)
    whole = frame.drop_nulls("id") if "id" in needed else frame
    damage += notices + lost_records(path, frame.height - whole.height, "have no dispatch id")
    return whole
