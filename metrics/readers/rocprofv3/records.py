"""What the three formats have in common once they are read."""

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from wavescope.arch.counters import composites
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.readers import columns, pivot
from wavescope.metrics.readers.passes import Loaded, Pass
from wavescope.metrics.readers.rocprofv3.agents import Agent

# A row for each value that a hardware instance gave.
READINGS = pl.Schema({"event": pl.Int64, "counter": pl.Int64, "value": pl.Float64})


class Recording(NamedTuple):
    """One file's content, usually of one process."""

    passes: list[Pass]
    gpus: Sequence[Agent]
    # The host and the command, under sysinfo.csv's names.
    about: dict[str, str]
    notices: list[Notice]


class Extent(NamedTuple):
    """When and where a process ran, as far as a glance at its file tells."""

    start: int | None = None
    end: int | None = None
    gpu: int | None = None
    # True if it is known to have launched nothing, as a launcher such as mpirun.
    idle: bool = False


def nothing_launched(path: Path) -> InputError:
    return InputError(
        f"{path} has no dispatches: the run captured nothing. Record with --kernel-trace or --pmc, and check "
        "that the application launches kernels and that any kernel filter matches one."
    )


def as_pass(
    path: Path, launches: pl.DataFrame, readings: Iterable[pl.DataFrame], names: Mapping[int, str]
) -> tuple[Pass, list[Notice]]:
    """Dispatches with their counters. `launches` has the fields of `columns.dispatches`, and `event`."""
    values, spelled = _combined(readings, names)
    # A dispatch can be recorded more than once: in the trace, and with each replay's counters.
    launches = launches.sort("id", maintain_order=True).with_columns(row=pl.col("id").rank("dense") - 1)
    dispatches, notices = columns.dispatches(launches.unique("id", keep="first", maintain_order=True), path)
    cells = values.join(launches.select("event", "row").drop_nulls(), on="event", maintain_order="left")
    counter = pl.col("counter").replace_strict(spelled, return_dtype=pl.Categorical)
    found = pivot.spread(cells.select("row", counter, "value"), dispatches.height) if len(cells) else {}
    counters = Loaded(pl.DataFrame([found[name] for name in sorted(found)]))
    notices += uncounted(path, cells["row"].n_unique(), dispatches.height)
    return Pass(path.name, dispatches, counters), notices


def _combined(
    readings: Iterable[pl.DataFrame], names: Mapping[int, str]
) -> tuple[pl.DataFrame, dict[int, str]]:
    """One value per event and counter, and the counters' names. Instances add up, unless they are ratios."""
    value, key = pl.col("value"), ("event", "counter")
    parts = [
        batch.filter(value.is_finite(), pl.col("counter").is_in(list(names)))
        .group_by(key, maintain_order=True)
        .agg(total=value.sum(), count=pl.len(), least=value.min(), most=value.max())
        for batch in chain([READINGS.to_frame()], readings)
    ]
    totals = pl.concat(parts)
    # Only the events that lie in several batches need combining again.
    events = pl.concat(part["event"].unique() for part in parts)
    split = pl.col("event").is_in(events.filter(events.is_duplicated()).implode())
    again = totals.filter(split).group_by(key, maintain_order=True)
    totals = pl.concat(
        [totals.filter(~split), again.agg(pl.sum("total", "count"), pl.min("least"), pl.max("most"))]
    )
    written = {counter: names[counter] for counter in totals["counter"].unique()}
    proper = pivot.canonical(written.values())
    spelled = {counter: proper[name] for counter, name in written.items()}

    def among(ending: str, also: Container[str] = ()) -> pl.Expr:
        return pl.col("counter").is_in(
            [k for k, name in spelled.items() if name.endswith(ending) or name in also]
        )

    combined = (
        pl.when(among("_avr", {name for name, composite in composites().items() if composite.ratio}))
        .then(pl.col("total") / pl.col("count"))
        .when(among("_min"))
        .then("least")
        .when(among("_max"))
        .then("most")
        .otherwise("total")
    )
    return totals.select(*key, value=combined), spelled


def uncounted(path: Path, counted: int, traced: int) -> list[Notice]:
    if counted in (0, traced):
        return []
    message = (
        f"{path.name} has counters for {counted:,} of the {traced:,} traced dispatches, as after a kernel "
        "filter. The others give timings only; select a kernel with -k for its rates."
    )
    return [Notice("unmatched-dispatches", message)]
