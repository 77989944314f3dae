"""What the three formats have in common once they are read."""

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from wavescope.arch.devices.counters import composites
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.passes import Loaded, Pass
from wavescope.metrics.model.table import SUBMISSION
from wavescope.metrics.readers.counters import pivot
from wavescope.metrics.readers.formats.sdk.agents import Agent
from wavescope.metrics.readers.parsing import columns
from wavescope.metrics.readers.parsing.losses import lost_records

# A row for each value that a hardware instance gave.
READINGS = pl.Schema({"event": pl.Int64, "counter": pl.Int64, "value": pl.Float64})


class Recording(NamedTuple):
    """One file's content, usually of one process."""

    passes: list[Pass]
    gpus: Sequence[Agent]
    # The host and the command, under sysinfo.csv's names.
    about: dict[str, str]
    notices: list[Notice]


class Activity(NamedTuple):
    """When and where a process ran, as far as a glance at its file tells."""

    start: int | None = None
    end: int | None = None
    gpu: int | None = None
    # True if it is known to have launched nothing, as a launcher such as mpirun.
    idle: bool = False


class NothingLaunchedError(InputError):
    """The file is sound, and has no dispatches."""


def nothing_launched(path: Path) -> InputError:
    return NothingLaunchedError(
        f"{path} has no dispatches: the run captured nothing. Check that the program launches kernels and "
        "that any kernel filter matches one, or record with `wavescope record -o run1 -- PROGRAM`."
    )


def as_pass(
    path: Path, launches: pl.DataFrame, readings: Iterable[pl.DataFrame], names: Mapping[int, str]
) -> tuple[Pass, list[Notice]]:
    """Dispatches with their counters. `launches` has the fields of `columns.dispatches`, and `event`."""
    values, spelled, unread = _combine(readings, names)
    lost = lost_records(path, unread, "are counter values without a number or a known counter")
    if 0 < (nameless := launches["id"].null_count()) < launches.height:
        launches = launches.drop_nulls("id")
        lost += lost_records(path, nameless, "have no dispatch id")
    elif nameless:
        launches = launches.sort("start").with_columns(id=pl.int_range(1, pl.len() + 1))
    # A dispatch can be recorded more than once: in the trace, and with each replay's counters.
    launches = launches.sort("id", maintain_order=True).with_columns(row=pl.col("id").rank("dense") - 1)
    submission = (pl.col(name).max().over("id") for name in SUBMISSION if name in launches.columns)
    launches = launches.with_columns(submission)
    dispatches, notices = columns.dispatches(launches.unique("id", keep="first", maintain_order=True), path)
    cells = values.join(launches.select("event", "row").drop_nulls(), on="event", maintain_order="left")
    counter = pl.col("counter").replace_strict(spelled, return_dtype=pl.Categorical)
    found = pivot.spread(cells.select("row", counter, "value"), dispatches.height) if len(cells) else {}
    counters = Loaded(pl.DataFrame([found[name] for name in sorted(found)]))
    notices += uncounted_notices(path, cells["row"].n_unique(), dispatches.height)
    return Pass(path.name, dispatches, counters), lost + notices


def _combine(
    readings: Iterable[pl.DataFrame], names: Mapping[int, str]
) -> tuple[pl.DataFrame, dict[int, str], int]:
    """One value per event and counter, the counters' names, and how many readings were unusable.

    Instances add up, unless they are ratios.
    """
    proper = pivot.canonical(names.values())
    spelled = {counter: proper[name] for counter, name in names.items()}

    def among(ending: str, also: Container[str] = ()) -> list[int]:
        return [counter for counter, name in spelled.items() if name.endswith(ending) or name in also]

    ratios = among("_avr", {name for name, composite in composites().items() if composite.ratio})
    value, counter, key = pl.col("value"), pl.col("counter"), ("event", "counter")
    # Only the ways in use are worked out, since each costs as much as the sum.
    start, merge, combined = [value], [value.sum()], value
    if ratios:
        start, merge = [*start, pl.lit(1).alias("count")], [*merge, pl.sum("count")]
        combined = pl.when(counter.is_in(ratios)).then(value / pl.col("count")).otherwise(combined)
    for name, extreme in (("_min", pl.min), ("_max", pl.max)):
        if counters := among(name):
            start, merge = [*start, value.alias(name)], [*merge, extreme(name)]
            combined = pl.when(counter.is_in(counters)).then(name).otherwise(combined)

    def merged(rows: pl.DataFrame) -> pl.DataFrame:
        repeats = rows.select(key).hash_rows().n_unique() < rows.height
        return rows.group_by(key, maintain_order=True).agg(merge) if repeats else rows

    parts, unread = [], 0
    for batch in chain([READINGS.to_frame()], readings):
        usable = batch.filter(value.is_finite(), counter.is_in(list(names)), pl.col("event").is_not_null())
        unread += batch.height - usable.height
        parts.append(merged(usable.select(*key, *start)))
    # Only the events that lie in several batches need combining again.
    events = pl.concat(part["event"].unique() for part in parts)
    split = pl.col("event").is_in(events.filter(events.is_duplicated()).implode())
    totals = pl.concat(parts)
    totals = pl.concat([totals.filter(~split), merged(totals.filter(split))])
    return totals.select(*key, value=combined), spelled, unread


def uncounted_notices(path: Path, counted: int, traced: int) -> list[Notice]:
    if counted in (0, traced):
        return []
    message = (
        f"{path.name} has counters for {counted:,} of the {traced:,} traced dispatches, as after a kernel "
        "filter. The others give timings only: a rate takes its time from those that have its counters."
    )
    return [Notice("unmatched-dispatches", message)]
