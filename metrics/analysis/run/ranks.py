"""The measures of communication and of ranks against each other, for the rules in `traces/ranks.yaml`."""

import statistics
from collections.abc import Sequence
from typing import Any

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.breakdown import Stretch, stretch_of
from wavescope.metrics.analysis.run.collectives import MATCHED, PLACE, bus_bytes, collective_calls
from wavescope.metrics.analysis.run.coverage import lacks_ranks
from wavescope.metrics.analysis.run.gpu_run import GpuRun
from wavescope.metrics.analysis.run.operations import Launches, launches, launches_of
from wavescope.metrics.analysis.run.steps import launch_times, on_the_gpu, step_at, steps_of, whole_steps
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

RANK_RULES = ("straggler", "rank-jitter", "exposed-communication", "exposed-exchanges")
Place = tuple[int, int | None]
_WAIT, _SPREAD = pl.col("exposed_wait_ns"), pl.col("spread_ns")
_OWN_TIME = ("compute", "exposed_copy", "idle")


def communication_measures(run: GpuRun, stretch: Stretch, rank: Launches) -> dict[str, Any]:
    hidden = run.communication_ns - run.parts["exposed_communication"]
    shares = stretch.recurring_shares({"run.communication": pl.col("exposed_communication")}, run.total_ns)
    return shares | {"run.overlap": 100 * hidden / run.communication_ns if run.communication_ns else None}


def rank_measures(profile: Profile, scope: Selection, runs: Sequence[GpuRun]) -> list[dict[str, Any]]:
    """A rank is set against all others, even against those that the scope leaves out."""
    every = collective_calls(profile, Selection(within=scope.within))
    calls = _weighted(_compared(profile, every))
    matched = calls.filter(MATCHED)
    late = _late_shares(matched)
    common = _recording(profile, every) | {"run.top_late": max(late.values(), default=None)}
    by_place, rows = calls.partition_by(PLACE, as_dict=True), []
    uneven = _uneven_work(profile, scope) if matched.is_empty() else {}
    for run in runs:
        place = (run.rank or 0, run.gpu)
        span_ns = run.total_ns if calls.height == every.height or scope.within else _whole_time(profile, run)
        row = common | _exposure(by_place.get(place, calls.clear()), span_ns)
        row |= {"run.late": late.get(place)}
        if place in uneven:
            ratio, extra_ns = uneven[place]
            row |= {"run.own_work": ratio, "run.extra_work": 100 * extra_ns / run.total_ns}
        elif late.get(place, 0) > 50:
            row["run.lag"] = 100 * _caused_wait(matched, place) / span_ns
        if (row.get("run.lag") or row.get("run.extra_work") or 0) >= 1:
            row["why_late"] = _why_late(profile, scope, place, matched)
        rows.append(row)
    return rows


def _compared(profile: Profile, calls: pl.DataFrame) -> pl.DataFrame:
    """Those of the whole steps that all ranks have, if there are any."""
    if not calls["match"].count():
        return calls
    whole = calls.filter(pl.col("step").is_in(whole_steps(profile)))
    return whole if whole["match"].count() else calls


def _whole_time(profile: Profile, run: GpuRun) -> int:
    """What is found in the compared steps is a share of their time, and not of the whole recording's."""
    rank = launches_of(profile, run.rank)
    steps = on_the_gpu(
        steps_of(profile, rank).filter(pl.col("number").is_in(whole_steps(profile))), rank, run.gpu
    )
    return min(int((steps["end"] - steps["start"]).sum()), run.total_ns) or run.total_ns


def _weighted(calls: pl.DataFrame) -> pl.DataFrame:
    """Each call gets the `third` of the run that it lies in, if there are three steps or none."""
    order = pl.col("step") if calls["step"].count() else pl.int_range(pl.len()).over(PLACE)
    calls = calls.with_columns(turn=order).with_columns(turn=pl.col("turn").rank("dense").fill_null(1) - 1)
    turns = calls["turn"].n_unique()
    return calls.with_columns(third=pl.col("turn") * 3 // turns if turns >= 3 else pl.lit(None, pl.Int64))


def _recurring(time: pl.Expr) -> pl.Expr:
    """As for gaps. Ranks begin to record at different moments, so the first wait is often far the longest."""
    first, second, last = thirds = [time.filter(pl.col("third") == n).sum() for n in range(3)]
    middle = first + second + last - pl.max_horizontal(thirds) - pl.min_horizontal(thirds)
    most = pl.when(pl.count("third") > 0).then(trace_spec().recurring_times_median * middle)
    return pl.min_horizontal(time.sum(), most)


def _recording(profile: Profile, calls: pl.DataFrame) -> dict[str, Any]:
    """What limits the comparison of the ranks."""
    shares = calls.select(
        matched=100 * MATCHED.filter("together").mean(),
        guessed=100 * pl.col("group").is_null().filter(MATCHED).mean(),
    ).row(0, named=True)
    groups = calls.group_by("group", "members").agg(pl.n_unique("place"), pl.max("group_size"))
    partial = groups.filter(pl.col("place") < pl.col("group_size")).sort("group_size", "place")
    few = "only some ranks were recorded"
    if partial.height:
        few = "only {} of {} ranks were recorded".format(*partial.select("place", "group_size").row(-1))
    alone = calls["place"].n_unique() < 2
    return {
        "run.matched": shares["matched"],
        "run.guessed": shares["guessed"],
        "run.absent": int(bool(partial.height) or lacks_ranks(profile)),
        "absence": f"{few}, and the slowest may be absent",
        "why_unsplit": "the trace has no other rank"
        if alone
        else "these collectives have no match across ranks",
    }


def _exposure(calls: pl.DataFrame, span_ns: int) -> dict[str, Any]:
    exposed, large = pl.col("exposed_ns"), pl.col("bytes") >= trace_spec().collectives.large_bytes
    split = calls["match"].count() > 0
    transfer, unsplit, exchanges, wait, moved, moving = calls.select(
        transfer=_recurring(exposed - _WAIT),
        unsplit=_recurring(exposed * ~MATCHED),
        exchanges=_recurring(exposed * ~pl.col("together")),
        wait=_recurring(_WAIT),
        moved=bus_bytes().filter(large).sum(),
        moving=pl.col("transfer_ns").filter(large, bus_bytes().is_not_null()).sum(),
    ).row(0)
    return {
        "run.transfer": 100 * transfer / span_ns if split else None,
        "run.unsplit": None if split else 100 * unsplit / span_ns,
        "run.exchanges": 100 * exchanges / span_ns if split else None,
        "run.wait": 100 * wait / span_ns,
        "run.bus_bandwidth": moved / moving if moving else None,
        "if_transfer": "Overlap"
        if split
        else "Check first that this is no wait for a slower rank, "
        "which takes the traces of all ranks. If it is transfer, overlap",
    }


def _is_late() -> pl.Expr:
    spec = trace_spec().collectives
    return (pl.col("wait_ns") <= spec.late_share * _SPREAD) & (spec.least_lead_ns <= _SPREAD)


def _late_shares(matched: pl.DataFrame) -> dict[Place, float]:
    """Of the delays in its collectives, the percentage that each place brought.

    A rank that only passes a delay on has first waited as long itself, so it stays at a half.
    """
    brought, suffered = _recurring(_SPREAD * _is_late()), _recurring(_SPREAD * ~_is_late())
    shares = matched.group_by(PLACE).agg(brought=brought, whole=brought + suffered)
    return {(rank, gpu): 100 * own / whole for rank, gpu, own, whole in shares.rows() if whole}


def _at(place: Place) -> pl.Expr:
    return (pl.col("rank") == place[0]) & pl.col("gpu").eq_missing(place[1])


def _caused_wait(matched: pl.DataFrame, place: Place) -> float:
    """The exposed time for which one of its peers usually waits for it."""
    own = matched.filter(_at(place)).select("match", caused=_is_late())
    peers = matched.filter(~_at(place)).join(own, "match").filter(pl.col("caused").any().over(PLACE))
    waits = peers.group_by(PLACE).agg(wait=_recurring(_WAIT * pl.col("caused")))
    # Peers that are as late wait for nothing, and say nothing of the cost.
    return float(waits.select(pl.col("wait").filter(pl.col("wait") > 0).median()).item() or 0)


def _own_times(profile: Profile, scope: Selection) -> pl.DataFrame:
    """By place and cause of idling, over the whole steps that all ranks have, or else over all of the run."""

    def of_rank(rank: Launches) -> pl.DataFrame:
        times = pl.concat(
            stretch_of(rank, gpu, scope.within).steps.select("operation", "gpu", "cause", *_OWN_TIME)
            for gpu in rank.operations["gpu"].unique()
        )
        steps = steps_of(profile, rank)
        step = steps["number"].gather(step_at(steps, launch_times(rank).gather(times["operation"])))
        times = times.group_by("gpu", "cause", step.alias("step")).agg(pl.sum(*_OWN_TIME))
        return times.with_columns(rank=pl.lit(rank.rank or 0, pl.Int64))

    def work_out() -> pl.DataFrame:
        times = pl.concat(map(of_rank, launches(profile)))
        if times["step"].count():
            times = times.filter(pl.col("step").is_in(whole_steps(profile)))
        return times.group_by(*PLACE, "cause").agg(pl.sum(*_OWN_TIME))

    return profile.results.get("own times", scope.within, work_out)


def _uneven_work(profile: Profile, scope: Selection) -> dict[Place, tuple[float, float]]:
    """Where no collective is matched: each place's own work over the other ranks', and beyond it."""
    if len(profile.ranks) < 2:
        return {}
    # Ranks that communicate wait inside their collectives, so their idle time is their own.
    parts = _OWN_TIME if collective_calls(profile).height else _OWN_TIME[:2]
    work = _own_times(profile, scope).group_by(PLACE).agg(work=pl.sum_horizontal(parts).sum()).rows()
    found = {}
    for rank, gpu, own in work:
        others = [theirs for other, _, theirs in work if other != rank]
        if others and 0 < (usual := statistics.median(others)) < own:
            found[rank, gpu] = own / usual, own - usual
    return found


def _why_late(profile: Profile, scope: Selection, place: Place, matched: pl.DataFrame) -> str:
    """By the part of its time that most exceeds a usual rank's."""
    times, words = _own_times(profile, scope), trace_spec().lateness
    totals = times.group_by(PLACE).agg(pl.sum(*_OWN_TIME))
    mine, usual = totals.filter(_at(place)), totals.filter(~_at(place)).select(pl.median(*_OWN_TIME))
    if mine.is_empty() or totals.height < 2:
        return words["unknown"].format(rank=place[0])
    extra = {part: mine[part][0] - usual[part][0] for part in _OWN_TIME}
    part = max(extra, key=extra.__getitem__)
    # It must account for much of the wait. The rest may lie before the recording, or be unrecorded.
    waited = _caused_wait(matched, place) if matched.height else 0
    if extra[part] <= waited / 4:
        return words["unknown"].format(rank=place[0])
    theirs = pl.col("idle").filter(~_at(place)).sum() / (totals.height - 1)
    causes = times.group_by("cause").agg(extra=pl.col("idle").filter(_at(place)).sum() - theirs)
    cause = trace_spec().gaps[causes.sort("extra", "cause")["cause"][-1]]
    own_ms, usual_ms = (f"{each[part][0] / 1e6:,.4g} ms" for each in (mine, usual))
    return words[part].format(rank=place[0], own=own_ms, usual=usual_ms, cause=cause)


def limits(profile: Profile, scope: Selection) -> list[str]:
    """Sentences on what the tables of collectives cannot show."""
    calls, recording = collective_calls(profile, scope), _recording(profile, collective_calls(profile))
    unmatched = calls.filter("together", ~MATCHED).height
    said = {
        f"O{recording['absence'][1:]}.": recording["run.absent"],
        f"Kernels without a match on another rank, whose time is not split: {unmatched:,}.": unmatched,
        "Broadcasts, sends and uneven exchanges do not end together, so their time is not split.": (
            not calls["together"].all()
        ),
        "Sizes and bandwidth need a recent torch.profiler, and RCCL calls outside graphs.": (
            calls["group"].has_nulls()
        ),
    }
    return [sentence for sentence, holds in said.items() if holds]
