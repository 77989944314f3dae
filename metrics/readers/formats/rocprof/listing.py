"""rocprof's text output: a line for each dispatch, and an indented one for each of its counters."""

from functools import partial
from pathlib import Path

import polars as pl

from wavescope.arch.devices.counters import ACCUMULATOR
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.passes import Loaded, Pass
from wavescope.metrics.model.table import RankData, RankSource, Wanted
from wavescope.metrics.readers.counters import passes, pivot
from wavescope.metrics.readers.identify import Folder
from wavescope.metrics.readers.parsing import columns, streams
from wavescope.metrics.readers.parsing.losses import lost_records

_DISPATCH = r"dispatch\[(\d{1,18})\], "
_NAME = r'kernel-name\("(.*)"\)'
_COUNTER = r"^\s+(?<counter>[A-Za-z]\w*(?:\[\d+\])?) \((?<value>[-+\d.eE]+|-?nan|-?inf)\)\s*$"
_TIMES = r", time\((?<dispatched>\d+),\s*(?<start>\d+),\s*(?<end>\d+),\s*(?<completed>\d+)\)"


def source(path: Path, beside: Folder) -> RankSource:
    return RankSource("rocprof-v1", (path,), partial(_read, path))


def _read(path: Path, wanted: Wanted) -> RankData:
    with streams.open_bytes(path) as stream:
        lines = pl.DataFrame({"line": list(streams.lines(path, stream))})
    line, last = pl.col("line"), "".join(lines["line"].tail(1))
    starts = line.str.contains(_DISPATCH) & line.str.contains(_NAME)
    # The counters below a damaged dispatch line must not count for the dispatch above it.
    damaged = ~starts & line.str.contains(r"dispatch\[|kernel-name\(")
    is_owned = pl.when(starts | damaged).then(starts).forward_fill()
    odd = lines.filter(
        damaged | (is_owned & line.str.contains(r"^\s+\w\S* \(.*\n") & ~line.str.contains(_COUNTER))
    )
    lines = lines.filter(is_owned).with_columns(starts=starts, row=starts.cum_sum().cast(pl.Int64) - 1)
    heads = lines.filter("starts")
    if heads.is_empty():
        raise InputError(f"{path} lists no whole dispatch. Copy it again, or record it again.")
    fields = _fields(heads)
    dispatches, notices = columns.dispatches(fields, path)
    notices += lost_records(path, odd.height, "are damaged", what="lines")
    cells = _cells(lines)
    if not last.rstrip(" ").endswith(("\n", ")")):
        notices.append(Notice("damaged-file", f"{path} stops within its last line, which is left out."))
    counters = Loaded(pl.DataFrame(pivot.spread(cells, heads.height)))
    whole = Pass(path.name, dispatches, counters, evidence=columns.evidence(fields))
    # The output of several passes may have been appended to one file.
    sets = cells.group_by("row").agg(pl.col("counter").unique().sort().str.join(","))
    rows = (
        pl.int_range(heads.height, eager=True)
        .to_frame("row")
        .join(sets, "row", "left", maintain_order="left")
    )
    parts = [whole]
    if dispatches["id"].is_duplicated().any():
        parts = [whole.rows(own["row"]) for own in rows.partition_by("counter")]
    table, joined, more = passes.join(parts)
    return RankData(table, joined, {}, notices + more)


def _fields(heads: pl.DataFrame) -> pl.DataFrame:
    """The fields vary with the release, and have the names of the CSV's columns."""
    line = pl.col("line")
    before_name = line.str.replace(r"kernel-name\(.*", "")
    names = (
        heads.select(before_name.str.extract_all(r"[\w-]+\(").first()).item().str.strip_suffix("(").to_list()
    )
    found = {
        "owner" if field == "process" else field: before_name.str.extract(rf"\b{names[at]}\((\d+)\)").cast(
            pl.Int64, strict=False
        )
        for field, at in columns.fields_among(tuple(names)).items()
    }
    number = line.str.extract(_DISPATCH).cast(pl.Int64, strict=False)
    times = line.str.extract_groups(_TIMES).struct.unnest().cast(pl.Int64, strict=False)
    return heads.select(times, **found | {"id": number, "name": line.str.extract(_NAME)})


def _cells(lines: pl.DataFrame) -> pl.DataFrame:
    cells = lines.select("row", pl.col("line").str.extract_groups(_COUNTER).struct.unnest()).drop_nulls()
    counter, value = pl.col("counter"), pl.col("value").cast(pl.Float64, strict=False)
    cells = cells.with_columns(
        counter.replace(pivot.canonical(cells["counter"].unique())), pl.when(value.is_finite()).then(value)
    )
    level = counter.shift().over("row")
    accumulated = pl.when(counter == ACCUMULATOR, level.str.contains("LEVEL")).then(level + "_ACCUM")
    return cells.with_columns(counter=pl.coalesce(accumulated, counter))
