"""What a rank's recording covers. What it does not cover is neither idle nor busy."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.arch.errors import Notice
from wavescope.metrics.analysis.run.intervals import END, START, Cover, last_at_or_before, merged
from wavescope.metrics.analysis.run.operations import Launches, launches
from wavescope.metrics.model.agreement import named_ranks
from wavescope.metrics.model.profile import Profile

_NO_TIME = pl.DataFrame(schema={"start": pl.Int64, "end": pl.Int64})
_AT = pl.col("at")
_OF_A_CALL = ("name", "start", "thread")


class Coverage(NamedTuple):
    lost: pl.DataFrame  # the calls whose work is missing between recorded operations: name, start, thread
    lost_outside: pl.DataFrame  # likewise, before the first or after the last, as at any recording's edges
    pauses: pl.DataFrame  # start and end, on the host's clock
    late_ns: int  # by how much the GPU's clock is ahead of the host's; 0 where they agree
    unrecorded: pl.DataFrame  # start and end of where the GPU may have worked unseen, on its clock
    unmatched: int = 0  # calls without work among operations without calls, so that neither can be placed


_known: WeakKeyDictionary[Launches, Coverage] = WeakKeyDictionary()


def coverage(rank: Launches) -> Coverage:
    if rank not in _known:
        _known[rank] = _coverage(rank)
    return _known[rank]


def cut_ranks(profile: Profile) -> set[int | None]:
    """Those with a file that is cut short or damaged. Their last step need not be whole."""
    return {
        rank.number
        for rank in profile.by_rank
        if any(notice.code == "damaged-file" for notice in rank.outline.notices)
    }


def lacks_ranks(profile: Profile) -> bool:
    return any(notice.code == "missing-ranks" for notice in profile.noted)


def named(records: pl.DataFrame, pattern: str) -> pl.DataFrame:
    """Those that one of the `names` of `traces/gaps.yaml` matches."""
    return records.filter(pl.col("name").str.contains(trace_spec().names[pattern]))


def blocking_calls(rank: Launches) -> pl.DataFrame:
    asynchronous = pl.col("name").str.contains(trace_spec().names["asynchronous"])
    return named(rank.calls, "synchronize").filter(~asynchronous)


def _coverage(rank: Launches) -> Coverage:
    if rank.host.is_empty():
        none = rank.calls.select(_OF_A_CALL)
        return Coverage(none, none, _NO_TIME, 0, _NO_TIME)
    pauses = _between(rank.host, "pause", "resume")
    timed = rank.operations.select("at", "start", "end").drop_nulls("start")
    linked, lost = timed.drop_nulls("at").sort("at"), _without_work(rank)
    late = _lateness(rank, lost)
    if lost.is_empty() or linked.is_empty():
        none = lost.select(_OF_A_CALL).clear()
        return Coverage(none, none, pauses, late, pauses + late)
    # Work runs after what was launched before it, and before what is launched next or waits for it.
    before = last_at_or_before(linked["at"], lost["start"])
    following = linked["start"].cum_min(reverse=True).extend_constant(None, 1)
    waits = named(rank.calls, "drain").sort("start")
    drained = (waits["end"] + late).extend_constant(None, 1)
    lost = lost.with_columns(
        opens=pl.max_horizontal(START + late, linked["end"].cum_max().gather(before)),
        next=following.gather(before.fill_null(-1) + 1),
        drained=drained.gather(waits["start"].search_sorted(lost["start"])),
    ).with_columns(closes=pl.min_horizontal("next", "drained"))
    # An operation without a recorded call may be the very work that seems to be missing.
    unlinked = timed.filter(_AT.is_null())["start"]
    first, beyond = (unlinked.search_sorted(edge) for edge in (lost["start"] + late, lost["next"]))
    placed = (first == beyond).zip_with(lost["next"].is_not_null(), first == len(unlinked))
    unmatched = lost.filter(~placed, pl.col("next").is_not_null(), timed["start"][0] < START).height
    lost = lost.filter(placed)
    inside = (pl.col("next") > timed["start"][0]).fill_null(False)
    within, outside = lost.filter(inside), lost.filter(~inside)
    unseen = within.select(start="opens", end="closes").filter(END > START)
    unrecorded = merged(pl.concat([pauses + late, unseen]))
    return Coverage(
        within.select(_OF_A_CALL), outside.select(_OF_A_CALL), pauses, late, unrecorded, unmatched
    )


def _between(records: pl.DataFrame, opening: str, closing: str) -> pl.DataFrame:
    """From each opening call to the next closing one."""
    if (opens := named(records, opening)["end"]).is_empty():
        return _NO_TIME
    closes = named(records, closing)["start"].sort()
    ends = closes.extend_constant(None, 1).gather(closes.search_sorted(opens))
    return merged(pl.DataFrame({"start": opens, "end": ends}).drop_nulls())


def _without_work(rank: Launches) -> pl.DataFrame:
    """The calls that launch work, of which there is no record. While a graph is captured, none runs."""
    calls = rank.calls.select("name", "start", "thread", "correlation").with_row_index("call")
    operations = rank.operations
    calls = calls.join(operations.select(pl.col("call").cast(pl.UInt32)), "call", "anti")
    calls = calls.join(operations.select("correlation"), "correlation", "anti")
    # A single copy may have nothing to move, but not all of them.
    copies = [] if operations["kernel"].has_nulls() else [named(calls, "queued_copy")]
    lost = pl.concat([named(calls, "launch"), *copies]).sort("start")
    if lost.is_empty():
        return lost
    return lost.filter(~Cover(_between(rank.calls, "begin_capture", "end_capture")).holds(lost["start"]))


def _lateness(rank: Launches, lost: pl.DataFrame) -> int:
    """An idle GPU starts work at once. Where that always takes the same odd time, the clocks differ."""
    spec, timed = trace_spec(), rank.operations.select("at", "call", "start", "end").drop_nulls("start")
    delay = START - _AT
    woken = timed.filter(spec.dispatch_gap_ns <= START - END.cum_max().shift()).select(delay).to_series()
    least = timed.select(delay.min()).item()
    if woken.count() < spec.clock.least_gaps or -spec.dispatch_gap_ns < least < spec.clock.late_from_ns:
        return 0
    steady = 2 * (woken <= least + spec.dispatch_gap_ns).sum() > woken.count()
    # Slow launch calls, unseen work and events delay the start as well.
    slow = ((timed["start"] - rank.calls["end"].gather(timed["call"])) < spec.dispatch_gap_ns).any()
    explained = least > 0 and (slow or lost.height or named(rank.calls, "wait_for_event").height)
    return least - spec.clock.usual_delay_ns if steady and not explained else 0


def _lacks_every_graph(rank: Launches) -> bool:
    return named(coverage(rank).lost_outside, "graph").height > 1 and not rank.from_graphs.any()


def coverage_notices(profile: Profile) -> list[Notice]:
    """One of each kind, with the ranks that it concerns."""
    ranks, lost = {}, {}
    for rank in launches(profile):
        ranks[rank.rank] = coverage(rank)
        lost[rank.rank] = coverage(rank).lost.height or _lacks_every_graph(rank)

    def notice(code: str, sizes: dict[int | None, int], message: str) -> list[Notice]:
        own = [rank for rank, size in sizes.items() if size]
        where = f"On {named_ranks(own)}: " if 0 < len(own) < len(ranks) else ""
        return [Notice(code, where + message)] if own else []

    calls = pl.concat(frame for each in ranks.values() for frame in (each.lost, each.lost_outside))
    names = calls["name"].value_counts().sort("count", "name", descending=True).rows()
    counted = ", ".join(f"{count:,} of {name}" for name, count in names[:3])
    advice = (
        "Some ROCm releases drop the kernels of graphs: record with another, or without graphs."
        if named(calls, "graph").height
        else "Record kernels and copies without a filter."
    )
    late = {rank: each.late_ns for rank, each in ranks.items()}
    most = max(late.values(), key=abs)
    return [
        *notice(
            "missing-work",
            lost,
            f"The GPU's work is missing for some calls ({counted}), so its time is unrecorded. {advice}",
        ),
        *notice(
            "unmatched-launches",
            {rank: each.unmatched for rank, each in ranks.items()},
            "Some launch calls have no recorded work, and some work has no call, as in a trimmed trace. "
            "The GPU may have worked in what counts as idle time.",
        ),
        *notice(
            "paused-recording",
            {rank: each.pauses.height for rank, each in ranks.items()},
            "The program paused the recording. That time counts as unrecorded, and not as idle.",
        ),
        *notice(
            "clocks-differ",
            late,
            f"The GPU's times seem to be {abs(most) / 1000:,.0f} µs {'late' if most > 0 else 'early'} "
            "against the host's. The causes of gaps allow for that.",
        ),
    ]
