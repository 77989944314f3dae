"""Joining the passes of one run: each replays the application and measures other counters."""

from collections.abc import Sequence

import polars as pl

from wavescope.arch.errors import Notice, first_few
from wavescope.metrics.checks import check_passes
from wavescope.metrics.checks.repeats import mixed_runs
from wavescope.metrics.checks.times import with_own_times
from wavescope.metrics.model.passes import PASS_TIMES, Joined, Loaded, Pass, align, pass_times
from wavescope.metrics.model.table import DIMENSIONS, LAUNCH, SUBMISSION, Counters

# A pass should not lead if the kernels that it lacks take more than this share of another's time.
_MINOR_SHARE = 0.1
_NAME_CHARACTERS = 60


def process_numbers(heights: Sequence[int]) -> pl.Series:
    """`Pass.processes` for tables of these heights, one below the other."""
    return pl.concat([pl.repeat(number, height, eager=True) for number, height in enumerate(heights)])


def stack(processes: Sequence[Pass]) -> Pass:
    """Several processes as one pass, with the counters that all of them have."""
    held = [set(each.counters.names) for each in processes]
    names = [name for name in processes[0].counters.names if all(name in own for own in held)]
    evidence = [each.evidence for each in processes if each.evidence is not None]
    return Pass(
        processes[0].label,
        pl.concat((each.dispatches for each in processes), how="diagonal"),
        Loaded(pl.concat(each.counters.fetch(names) for each in processes)),
        cut=any(each.cut for each in processes),
        processes=process_numbers([each.dispatches.height for each in processes]),
        evidence=pl.concat(evidence, how="diagonal") if len(evidence) == len(processes) else None,
    )


def join(passes: Sequence[Pass], clock: Pass | None = None) -> tuple[pl.DataFrame, Counters, list[Notice]]:
    """One table of dispatches with the counters of all passes. At least one pass must be timed.

    `clock` is the run without counters, from which the profiler has copied the first pass's times.
    """
    first, notices = with_own_times(passes[0], clock) if clock else (passes[0], [])
    checked, more = check_passes([first, *passes[1:]])
    passes = [_in_launch_order(each) for each in checked]
    lead = _leader([each for each in passes if each.timed])
    matches = [
        (each, None if _are_alike(lead, each) else _match(*_comparable(lead, each))) for each in passes
    ]
    others = [align(each.dispatches, rows) for each, rows in matches if each.timed and each is not lead]
    dispatches = _merge(lead.dispatches, others) if others else lead.dispatches
    # A level counter's own file wins over an accumulator inside a table.
    parts = [(each.counters, rows) for each, rows in sorted(matches, key=lambda match: match[0].timed)]
    counters = Joined(parts) if passes[1:] else lead.counters
    return dispatches, counters, [*notices, *more, *mixed_runs(lead), *_mismatch_notices(lead, matches)]


def _in_launch_order(each: Pass) -> Pass:
    """Undo any sorting of the rows. Ids that repeat belong to several processes and give no order."""
    ids = each.dispatches["id"]
    if ids.is_sorted() or ids.n_unique() < len(ids):
        return each
    return each.rows(ids.arg_sort())


def _leader(passes: list[Pass]) -> Pass:
    """The first pass, unless it stops early: then one with the most common sequence of launches."""
    first = passes[0]
    longer = [each for each in passes if each.dispatches.height > first.dispatches.height]
    if not longer:
        return first

    def merit(each: Pass) -> tuple[bool, int, bool]:
        votes = sum(_agree(each.dispatches, other.dispatches, ["name"]) for other in passes)
        return not each.cut, votes, all(_covers(each.dispatches, other.dispatches) for other in longer)

    return max([first, *longer], key=merit)


def _covers(lead: pl.DataFrame, other: pl.DataFrame) -> bool:
    """Whether little of the other pass would be lost."""
    lost = _only_in(other, lead)["ns"].sum()
    return 2 * lead.height >= other.height and lost <= _MINOR_SHARE * float(other["ns"].sum())


def _only_in(other: pl.DataFrame, lead: pl.DataFrame) -> pl.DataFrame:
    """The kernels that the leading pass lacks, with their total time, the longest first."""
    lacking = other.join(lead.select("name").unique(), on="name", how="anti")
    return lacking.group_by("name").agg(pl.sum("ns")).sort("ns", "name", descending=[True, False])


def _agree(lead: pl.DataFrame, other: pl.DataFrame, key: list[str]) -> bool:
    return all(lead[name].equals(other[name]) for name in key)


def _are_alike(lead: Pass, other: Pass) -> bool:
    """The usual case, which is quick to see."""
    key = ["id", "name", "grid_size", "workgroup_size", "gpu"]
    of_one_process = lead.processes is None or other.processes is None
    return other.dispatches is lead.dispatches or (
        of_one_process and _agree(lead.dispatches, other.dispatches, key)
    )


def _comparable(first: Pass, second: Pass) -> tuple[pl.DataFrame, pl.DataFrame, list[str]]:
    """Both passes' dispatches with GPUs and processes numbered alike, and what partners must share."""
    lead, other = first.dispatches, second.dispatches
    key = [
        name
        for name in ("name", "grid_size", "workgroup_size", "gpu")
        if all(frame[name].null_count() < frame.height for frame in (lead, other))
    ]
    ours, theirs = (set(frame["gpu"].drop_nulls().unique()) for frame in (lead, other))
    if len(ours) == len(theirs) == 1:
        key.remove("gpu")
    elif len(ours) == len(theirs) and ours != theirs:
        # Files of one run may number the same GPUs differently, but always in the same order.
        lead, other = (frame.with_columns(pl.col("gpu").rank("dense")) for frame in (lead, other))
    if first.processes is None or second.processes is None:
        return lead, other, key
    if first.processes.n_unique() == second.processes.n_unique() == 1:
        return lead, other, key
    frames = lead.with_columns(process=first.processes), other.with_columns(process=second.processes)
    lead, other = _pair_processes(frames, key)
    return lead, other, [*key, "process"]


def _pair_processes(frames: Sequence[pl.DataFrame], key: list[str]) -> list[pl.DataFrame]:
    """Processes have new ids in each pass. They are known by what they launch, and then by their order."""
    work = (pl.struct(key).hash() % 2**32).sum().over("process")
    frames = [f.with_row_index("at").with_columns(pl.min("at").over("process"), work=work) for f in frames]
    ours, theirs = (frame.unique("process")["work"].sort() for frame in frames)
    if ours.equals(theirs):
        number = pl.struct("work", "at").rank("dense")
    else:
        number = pl.col("at").rank("dense").over(key)
    return [frame.with_columns(process=number) for frame in frames]


def _match(lead: pl.DataFrame, other: pl.DataFrame, key: list[str]) -> pl.Series | None:
    """For each leading dispatch, its row in the other pass or null. None if they agree row for row."""
    agree = _agree(lead, other, key)
    if agree and lead["id"].equals(other["id"]):
        return None
    if (rows := _match_by_id(lead, other, key)) is not None:
        return rows
    if agree:
        return None
    occurrence = pl.int_range(pl.len()).over(key).alias("occurrence")
    return lead.select(*key, occurrence).join(
        other.select(*key, occurrence).with_row_index("row"),
        on=[*key, "occurrence"],
        how="left",
        nulls_equal=True,
        maintain_order="left",
    )["row"]


def _match_by_id(lead: pl.DataFrame, other: pl.DataFrame, key: list[str]) -> pl.Series | None:
    """As `_match`, if the ids mean the same in both passes. Only they show which row a file has lost."""
    ours, theirs = lead["id"], other["id"]
    if ours.n_unique() < len(ours) or theirs.n_unique() < len(theirs):
        return None
    # Some files count from 0 and some from 1.
    base = ours[0] - theirs[0]
    for shift in (0, base) if abs(base) == 1 else (0,):
        shifted = other.select(pl.col("id") + shift, *key).with_row_index("row")
        rows = lead.select("id", *key).join(
            shifted, on=["id", *key], how="left", nulls_equal=True, maintain_order="left"
        )["row"]
        if rows.count() == min(len(ours), len(theirs)):
            return rows
        # Each has lost other rows: together they still number the same launches without a gap.
        every = pl.concat([ours, shifted["id"]]).unique().sort()
        same_ends = (ours[0], ours[-1]) == (shifted["id"][0], shifted["id"][-1])
        no_clash = rows.count() == len(ours) + len(theirs) - len(every)
        if same_ends and no_clash and every[-1] - every[0] + 1 == len(every):
            return rows
    return None


def _merge(lead: pl.DataFrame, others: list[pl.DataFrame]) -> pl.DataFrame:
    """The median duration, and from the other passes whatever the leading one does not record."""
    frames = [lead, *others]
    durations = pl.select(pl.concat_list([frame["ns"] for frame in frames])).to_series()
    nested = any(PASS_TIMES in frame.columns for frame in frames)
    every = pl.concat_list(list(map(pass_times, frames))) if nested else durations
    gaps = [name for name in ("gpu", *LAUNCH, *DIMENSIONS) if lead[name].has_nulls()]
    # Each pass is an execution of its own, so timestamps and submissions are all taken from one.
    execution = next((frame for frame in frames if frame["start"].count()), lead)
    return lead.with_columns(
        *execution.select("start", "end", *SUBMISSION),
        durations.list.median().alias("ns"),
        every.alias(PASS_TIMES),
        *(pl.coalesce([frame[name] for frame in frames]).alias(name) for name in gaps),
    )


def _mismatch_notices(lead: Pass, matches: list[tuple[Pass, pl.Series | None]]) -> list[Notice]:
    """One notice for each way in which passes differ from the leading one."""
    groups: dict[tuple[int, int], list[Pass]] = {}
    for each, rows in matches:
        if rows is not None:
            counts = rows.null_count(), each.dispatches.height - rows.count()
            if any(counts):
                groups.setdefault(counts, []).append(each)
    notices = []
    for (absent, extra), group in groups.items():
        facts, files = [], [each.label for each in group]
        if absent:
            total = lead.dispatches.height
            facts.append(f"no match for {absent:,} of the {total:,} dispatches, which lack those counters")
        if extra:
            facts.append(
                f"{extra:,} more {'dispatches' if extra > 1 else 'dispatch'} "
                f"than match {lead.label}, left out"
            )
            lacking = (name for each in group for name in _only_in(each.dispatches, lead.dispatches)["name"])
            if kernels := [_shorten(name) for name in dict.fromkeys(lacking)]:
                facts.append(f"this leaves out every dispatch of {first_few(kernels)}")
        message = f"Passes launched different kernels. {first_few(files)}: {'; '.join(facts)}."
        notices.append(Notice("unmatched-dispatches", message))
    return notices


def _shorten(name: str) -> str:
    return f"{name[:_NAME_CHARACTERS]}..." if len(name) > _NAME_CHARACTERS else name
