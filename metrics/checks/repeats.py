"""Records that come more than once: copies, replays of one dispatch, and other runs or processes."""

import polars as pl
from msgspec.structs import replace

from wavescope.arch.errors import Notice
from wavescope.arch.families.checks import check_spec
from wavescope.metrics.checks.touched import Touched, extent_of_rows
from wavescope.metrics.model.passes import PASS_TIMES, Joined, Pass

_LAUNCH = ("id", "gpu", "name", "grid_size", "workgroup_size", "correlation", "owner")


def _records(each: Pass) -> pl.DataFrame:
    """The dispatches, with the `owner` that tells processes apart as far as the file does."""
    owner = each.processes
    if owner is None and each.evidence is not None:
        owner = each.evidence.get_column("owner", default=None)
    return each.dispatches.with_columns(owner=owner)


def _ids_repeat(each: Pass) -> bool:
    ids = each.dispatches["id"]
    return not (ids[1:] > ids[:-1]).all() and ids.n_unique() < len(ids)


def drop_duplicates(each: Pass) -> tuple[Pass, list[Touched]]:
    """Of records that are equal in every field, the first stays."""
    if not (_ids_repeat(each) if each.has_ids else each.dispatches["ns"].count()):
        return each, []
    records = _records(each).drop([] if each.has_ids else ["id"])

    def again(frame: pl.DataFrame) -> pl.Series:
        # Without an id or a time, two calls of one kernel are equal too.
        known = pl.col("ns").is_not_null() | each.has_ids
        return frame.select(~pl.struct(pl.all()).is_first_distinct() & known).to_series()

    copies = again(records)
    if copies.any() and (names := [name for name in each.counters.names if "[" not in name]):
        copies = again(records.with_columns(values=each.counters.fetch(names).hash_rows()))
    if not copies.any():
        return each, []
    message = "{} repeat an earlier record in every field, and are left out."
    found = Touched("duplicate-dispatches", message, each.label, extent_of_rows(each.dispatches, copies))
    return each.rows((~copies).arg_true()), [found]


def repeated_readings(
    cells: pl.DataFrame, dispatches: pl.DataFrame, label: str
) -> tuple[pl.DataFrame, list[Notice]]:
    """`cells` (row, counter, value) with one value for each row and counter, or none if they differ."""
    value = pl.col("value")
    readings = cells.drop_nulls().group_by("row", "counter", maintain_order=True)
    once = readings.agg(value.first(), again=pl.len() > 1, differ=value.n_unique() > 1)
    kinds = {
        "duplicate-dispatches": (
            pl.col("again") & ~pl.col("differ"),
            "have counter rows that come again with the same value. Each counts once.",
        ),
        "inconsistent-counters": (pl.col("differ"), "have two values for one counter. Both are left out."),
    }
    notices = []
    for code, (fault, what) in kinds.items():
        if len(rows := once.filter(fault)["row"].unique()):
            touched = pl.repeat(False, dispatches.height, eager=True).scatter(rows, True)
            notices.append(Notice(code, f"{label}: {extent_of_rows(dispatches, touched)} {what}"))
    return once.filter(~pl.col("differ")).select("row", "counter", "value"), notices


def merge_replays(each: Pass) -> tuple[Pass, list[Touched]]:
    """Kernel replay runs a dispatch once for each group of counters, before the next starts.

    The executions are passes of that dispatch. Nothing is wrong with such a file, so nothing is said.
    """
    if not _ids_repeat(each) or each.dispatches["start"].has_nulls():
        return each, []
    records = _records(each).with_row_index("row").sort("start")
    records = records.with_columns(first=pl.first("row").over(_LAUNCH))
    queue, first = ("gpu", "owner", "queue"), pl.col("first")
    again = first == first.shift().over(queue)
    overlapping = pl.col("start") < pl.col("end").shift().over(queue)
    replays, overlaps = records.select(again.sum(), (again & overlapping).sum().alias("overlaps")).row(0)
    if not replays or overlaps or replays != records.height - records["first"].n_unique():
        return each, []
    if records.select((first.n_unique().over(queue) == 1).all()).item() and _are_runs(each, records):
        return each, []
    launches = records.group_by("first").agg("row", pl.median("ns"), pl.col("ns").alias(PASS_TIMES))
    launches = launches.sort("first")
    executions = range(max(launches["row"].list.len()))
    counters = Joined([(each.counters, launches["row"].list.get(n, null_on_oob=True)) for n in executions])
    merged = each.rows(launches["first"])
    dispatches = merged.dispatches.with_columns(*launches["ns", PASS_TIMES])
    return replace(merged, dispatches=dispatches, counters=counters), []


def _are_runs(each: Pass, records: pl.DataFrame) -> bool:
    """Runs of a single launch are in the order of replays. But replays are prompt, or count other things."""
    pause = (pl.col("start") - pl.col("end").shift()).over("first")
    if not records.select((pause > check_spec(None).restart_ns).any()).item():
        return False
    names = [name for name in each.counters.names if "[" not in name]
    if not names:
        return True
    measured = each.counters.fetch(names).select(pl.all().is_null()).hash_rows().gather(records["row"])
    kinds = records.with_columns(measured=measured).select(pl.col("measured").n_unique().over("first"))
    return bool((kinds.to_series() == 1).all())


def mixed_runs(lead: Pass) -> list[Notice]:
    """Ids that start over on one GPU, after all earlier work has ended, are those of another run."""
    if not _ids_repeat(lead) or not lead.dispatches["ns"].count():
        return []
    records = _records(lead).with_row_index("row").drop_nulls("ns").sort("start")
    records = records.with_columns(run=pl.int_range(pl.len()).over("gpu", "id"))
    spans = records.group_by("gpu", "run").agg(pl.min("start"), pl.max("end")).sort("run")
    later = spans.filter(pl.col("start") > pl.col("end").shift().over("gpu"))
    if later.is_empty():
        return []
    rows = pl.int_range(lead.dispatches.height, eager=True).is_in(
        records.join(later, ["gpu", "run"], "semi", nulls_equal=True)["row"].cast(pl.Int64).implode()
    )
    message = (
        f"{lead.label}: {extent_of_rows(lead.dispatches, rows)} reuse ids after the earlier ones have ended. "
        "They are another run or process, and count with the first. To see one, keep only its rows."
    )
    return [Notice("mixed-runs", message)]
