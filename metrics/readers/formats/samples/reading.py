"""Counting PC samples a batch at a time, so that memory follows the code's size and not the run's."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.passes import Loaded
from wavescope.metrics.model.table import OTHER_TABLES, RankData, TableData
from wavescope.metrics.names.symbols import KD_SUFFIX
from wavescope.metrics.readers.formats.samples.files import LAUNCHES, SAMPLES, SampleFile
from wavescope.metrics.readers.formats.sdk import agents
from wavescope.metrics.readers.parsing import columns, delimited
from wavescope.metrics.readers.parsing.header import Kind, bare_name, known_columns
from wavescope.metrics.readers.parsing.losses import lost_records

SITE = ("address", "instruction", "source")
NO_KERNEL = "(kernels not recorded)"

_COLUMNS: dict[str, tuple[str, Kind]] = {
    "dispatchid": ("id", "int"),
    "sampletimestamp": ("time", "float"),
    "instruction": ("instruction", "text"),
    "instructioncomment": ("source", "text"),
    "waveissuedinstruction": ("issued", "text"),
    "stallreason": ("reason", "text"),
}
_ISSUED = {"1": True, "TRUE": True, "0": False, "FALSE": False}
# Ids start over in each execution. A sample this far from its dispatch's times is from another one.
_SLACK_NS = 10**9


class Tally(NamedTuple):
    # Kernel `name` (null if unknown), SITE, `issued`, `reason` (null unless stalled) and `samples`.
    counts: pl.DataFrame
    # The `id` and `name` of the sampled dispatches.
    dispatches: pl.DataFrame
    notices: list[Notice]


def count_samples(files: Sequence[SampleFile]) -> TableData:
    """The "samples" table of several processes. A damaged file is left out, unless all are."""
    parts, notices = [], []
    for file in files:
        try:
            counts, _, damage = _tally(file)
        except InputError as error:
            notices.append(Notice("damaged-file", str(error)))
        else:
            parts.append(_fill(counts.with_columns(traced=bool(file.trace)), OTHER_TABLES["samples"]))
            notices += damage
    if not parts:
        raise InputError(notices[0].message)
    # The two methods sample at different intervals, so their counts do not add up.
    stochastic = [part for part in parts if part["issued"].count()]
    if 0 < len(stochastic) < len(parts):
        notices.append(Notice("other-profiles", "The host-trap samples beside these are left out."))
    return TableData(pl.concat(stochastic or parts), notices)


def _tally(file: SampleFile) -> Tally:
    notices: list[Notice] = []
    if file.is_json:
        from wavescope.metrics.readers.formats.samples.document import processes

        parts = processes(file.path, notices)
    else:
        parts = iter([(_launches(file.trace, notices), _rows(file.path, notices))])
    key = ("name", *SITE, "issued", "reason")
    counts, dispatches = [], []
    for launches, batches in parts:
        for batch in _name_kernels(batches, launches):
            counts.append(batch.group_by(key).agg(samples=pl.len().cast(pl.Int64)))
            dispatches.append(batch.select("id", "name").unique())
            counts = [pl.concat(counts).group_by(key).sum()]
    if not counts or counts[0].is_empty():
        cut = " It is cut short." if any(each.code == "damaged-file" for each in notices) else ""
        raise InputError(
            f"{file.path} holds no samples.{cut} Record a longer run, or lower --pc-sampling-interval."
        )
    sampled = pl.concat(dispatches).sort("id", "name", nulls_last=True).unique("id", keep="first")
    tidy = counts[0].with_columns(pl.col("instruction").str.replace_all(r"\s+", " "))
    return Tally(_with_outcomes(tidy, file.path, notices), sampled.sort("id"), notices)


def _name_kernels(batches: Iterable[pl.DataFrame], launches: pl.DataFrame) -> Iterator[pl.DataFrame]:
    launches = launches.unique().with_columns(pl.col("name").str.replace(KD_SUFFIX, ""))
    # An id that two dispatches have tells nothing.
    launches = launches.unique("id", keep="none")
    during = pl.col("time").is_between(pl.col("start") - _SLACK_NS, pl.col("end") + _SLACK_NS)
    name = pl.when(during.fill_null(True) | (pl.col("end") == 0)).then("name")
    for batch in batches:
        yield batch.join(launches, on="id", how="left").with_columns(name)


def _with_outcomes(counts: pl.DataFrame, path: Path, notices: list[Notice]) -> pl.DataFrame:
    written = counts["issued"].str.to_uppercase().str.replace(r"[.,]0*$", "")
    odd = ~written.is_in(list(_ISSUED)).fill_null(not written.count())
    if (lost := int(counts.filter(odd)["samples"].sum())) > counts["samples"].sum() / 2:
        raise InputError(
            f"{path}: Wave_Issued_Instruction is {written.filter(odd)[0]!r:.60}. It must be 0 or 1."
        )
    notices += lost_records(path, lost, "do not say with 0 or 1 whether the wave issued")
    counts, written = counts.filter(~odd), written.filter(~odd)
    issued = written.replace_strict(_ISSUED, default=None, return_dtype=pl.Boolean)
    reason = pl.col("reason").str.to_uppercase().str.replace(r".*NOT_ISSUED_REASON_", "").fill_null("NONE")
    # The hardware writes a reason for a wave that issued, too. It means nothing.
    return counts.with_columns(issued).with_columns(reason=pl.when(~pl.col("issued")).then(reason))


def _fill(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    absent = (pl.lit(None).alias(name) for name in schema if name not in frame.columns)
    return frame.with_columns(absent).select(schema.names()).cast(schema)


def _rows(path: Path, damage: list[Notice]) -> Iterator[pl.DataFrame]:
    table = delimited.sniff(path, lambda names: len(names) > 1 and "instruction" in map(bare_name, names))
    if table is None:
        raise InputError(
            f"{path} has no header with an Instruction column. "
            "The profiler may have been stopped early; record it again."
        )
    for batch in delimited.batches(table, known_columns(table.names, _COLUMNS), damage):
        yield _fill(batch.frame, SAMPLES)


def _launches(path: Path | None, notices: list[Notice]) -> pl.DataFrame:
    try:
        table = path and columns.sniff(path)
        if table and "id" in (fields := columns.fields(table, LAUNCHES)):
            batches = delimited.batches(table, fields, notices)
            return pl.concat(
                _fill(batch.frame.unique().cast({pl.Categorical: pl.String}), LAUNCHES) for batch in batches
            )
    except InputError as error:
        notices.append(Notice("damaged-file", str(error)))
    return LAUNCHES.to_frame()


def read_dispatches(file: SampleFile) -> RankData:
    """The dispatches that were sampled. Samples say nothing of how long they took."""
    _, sampled, notices = _tally(file)
    sampled = sampled.with_columns(pl.col("id").fill_null(0), pl.col("name").fill_null(NO_KERNEL))
    dispatches, _ = columns.dispatches(sampled, file.path)
    gpus, damage = agents.read_gpus(file.agents) if file.agents else ([], [])
    traced = sampled["name"].ne(NO_KERNEL).any()
    way_out = f"Open {file.trace.name}" if traced and file.trace else "Record with --kernel-trace"
    untimed = Notice("no-durations", f"PC samples hold no kernel times. {way_out} for those.")
    system, _ = agents.system(gpus, dispatches)
    return RankData(dispatches, Loaded(pl.DataFrame()), system, [*notices, *damage, untimed])
