"""Collectives, matched across ranks. docs/reference/collectives.md has the method.

Ranks are read one at a time, and only a row for each collective is kept.
"""

from typing import Any

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.intervals import END, START, Cover
from wavescope.metrics.analysis.run.operations import Launches, kernel_roles, launches
from wavescope.metrics.analysis.run.steps import launch_times, step_at, steps_of
from wavescope.metrics.model.profile import EVERYTHING, Profile
from wavescope.metrics.model.selection import Selection

PLACE = ("rank", "gpu")
_GROUP = ("group", "members", "channel")
UNKNOWN_KIND = "unknown"
_MATCH, _NS, _WAIT = pl.col("match"), pl.col("ns"), pl.col("wait_ns")
MATCHED = _MATCH.is_not_null()
_CALLS: dict[str, Any] = {
    **dict.fromkeys(("rank", "gpu", "operation", "start", "end", "ns", "bytes", "group_size"), pl.Int64),
    **dict.fromkeys(("step", "sequence", "channel", "clock_base", "exposed_ns"), pl.Int64),
    **dict.fromkeys(("kind", "group", "members", "dtype"), pl.Categorical()),
    "counted": pl.Boolean,  # whether the steps have no numbers of their own
}
_TABLE = {"rank": int, "gpu": int, "group": str, "kind": str, "members": int, "bytes": int}
_TABLE |= dict.fromkeys(("calls", "unmatched", "time_ns", "transfer_ns", "wait_ns"), int)
_TABLE |= {"bus_bandwidth": float}
# A clock may drift, so an end is compared with those of this many collectives around it.
_NEIGHBOURS = 9


def has_collectives(profile: Profile) -> bool:
    return profile.is_trace and (kernel_roles(profile) == "communication").any()


def collective_calls(profile: Profile, scope: Selection = EVERYTHING) -> pl.DataFrame:
    """A row for each rank's part in a collective. The parts of one collective have the same `match`.

    Without a match, `transfer_ns` and `wait_ns` are null. What is exposed ran while nothing computed.
    """
    calls = profile.results.get("collectives", None, lambda: _all_calls(profile))
    if scope.within:
        chosen = pl.concat(
            own.select(pl.col("operation").cast(pl.Int64), rank=pl.lit(rank or 0, pl.Int64))
            for rank, own in scope.within.operations.items()
        )
        calls = calls.join(chosen, ["rank", "operation"], "semi", maintain_order="left")
    return calls.filter(Selection(gpus=scope.gpus, ranks=scope.ranks).group_filter())


def _all_calls(profile: Profile) -> pl.DataFrame:
    kinds = _kinds(profile.kernel_names(), "kernels")
    ranks = launches(profile) if has_collectives(profile) else ()
    empty = pl.DataFrame(schema={**_CALLS, "kernel": pl.Int64})
    calls = _split(_matched(pl.concat([empty, *(_calls_of(profile, rank, kinds) for rank in ranks)])))
    if not calls["match"].count():
        return calls.with_columns(exposed_wait_ns=_WAIT)
    by_rank = calls.partition_by("rank", as_dict=True)
    return pl.concat(
        _with_exposed_wait(rank, own) for rank in ranks if (own := by_rank.get((rank.rank or 0,))) is not None
    )


def _kinds(names: pl.Series, field: str) -> pl.Series:
    """The first kind whose pattern in this field fits."""
    tests = (
        pl.when(pl.first().str.contains(pattern)).then(pl.lit(name))
        for name, kind in trace_spec().collectives.kinds.items()
        if (pattern := getattr(kind, field))
    )
    return names.to_frame().select(pl.coalesce(tests)).to_series()


def _calls_of(profile: Profile, rank: Launches, kinds: pl.Series) -> pl.DataFrame:
    role, steps = pl.col("role"), steps_of(profile, rank)
    timed = rank.operations.select("gpu", "start", "end", "role", "kernel", "stream", "queue")
    timed = timed.with_row_index("operation").drop_nulls("start")
    own = timed.filter(role == "communication").join(
        rank.collectives, "operation", "left", maintain_order="left"
    )
    stream = pl.coalesce("stream", "queue")
    own = own.with_columns(
        rank=pl.lit(rank.rank or 0),
        ns=END - START,
        kind=_kinds(own["name"], "operators").fill_null(kinds.gather(own["kernel"])).fill_null(UNKNOWN_KIND),
        step=steps["number"].gather(step_at(steps, launch_times(rank).gather(own["operation"]))),
        counted=pl.lit((steps["label"] != steps["name"]).any()),
        # Ranks may number their streams differently.
        channel=pl.when(pl.col("group").is_null()).then(stream.rank("dense").over("gpu")),
        clock_base=pl.lit(rank.clock_base or 0),
        exposed_ns=_exposed(rank, own, own["end"]),
    )
    return own.select(*(pl.col(name).cast(dtype) for name, dtype in _CALLS.items()), "kernel")


def _exposed(rank: Launches, calls: pl.DataFrame, until: pl.Series) -> pl.Series:
    """Of each call up to a moment, the time outside compute and outside the collectives before it."""
    opens = calls.select(pl.max_horizontal(START, END.cum_max().shift().over("gpu"))).to_series()
    closes, exposed = until.clip(opens), pl.zeros(calls.height, pl.Int64, eager=True)
    computing = (
        rank.operations.select("gpu", "start", "end", "role").filter(role="compute").drop_nulls("start")
    )
    for gpu in calls["gpu"].unique():
        cover = Cover(computing.filter(pl.col("gpu").eq_missing(gpu)))
        outside = closes - opens - cover.between(opens, closes)
        exposed = outside.zip_with(calls["gpu"].eq_missing(gpu), exposed)
    return exposed


def _with_exposed_wait(rank: Launches, calls: pl.DataFrame) -> pl.DataFrame:
    """The wait comes first, and the transfer last."""
    exposed = _exposed(rank, calls, calls["start"] + calls["wait_ns"].fill_null(0))
    return calls.with_columns(exposed_wait_ns=pl.when(MATCHED).then(exposed))


def _matched(calls: pl.DataFrame) -> pl.DataFrame:
    """Within a group and step, the nth of one member is the nth of all, if all have the same list."""
    spec, group = trace_spec().collectives, _GROUP
    together = [UNKNOWN_KIND, *(name for name, kind in spec.kinds.items() if kind.ends_together)]
    calls = calls.with_row_index("call").with_columns(
        place=pl.struct(PLACE).rank("dense"), together=pl.col("kind").cast(pl.String).is_in(together)
    )
    numbered = pl.col("sequence").is_not_null().all().over(group)
    own = calls.filter("together").with_columns(
        batch=pl.when(numbered).then("sequence").otherwise("step"),
        guessed=pl.col("group").is_null() | (~numbered & (pl.col("step").is_null() | pl.col("counted"))),
        present=pl.n_unique("place").over(group),
        alike=pl.struct("kind", "bytes", "dtype").hash(),
    )
    batch = (*group, "batch")
    own = own.with_columns(turn=pl.int_range(pl.len()).over(*batch, "place"))
    whole = (pl.len() == pl.first("present")) & (pl.len() > 1) & (pl.n_unique("alike") == 1)
    own = own.with_columns(whole=whole.over(*batch, "turn"), match=pl.min("call").over(*batch, "turn"))
    own = _ending_together(own.filter(pl.col("whole").all().over(batch)))
    found = own.select("call", "match", "present")
    return calls.join(found, "call", "left", maintain_order="left").drop("call")


def _ending_together(calls: pl.DataFrame) -> pl.DataFrame:
    """Without a group and a step or number, the pairs are a guess. It is kept where the ends bear it out."""
    spec, within = trace_spec().collectives, _GROUP
    calls = calls.with_columns(apart=END - END.first().over("match"))
    apart = pl.col("apart") - pl.col("apart").first().over(*within, "place")
    usual = pl.col("apart").rolling_median(_NEIGHBOURS, min_samples=1, center=True).over(*within, "place")
    calls = calls.with_columns(apart=apart).with_columns(misfit=(pl.col("apart") - usual).abs())
    fits = (pl.max("misfit") <= spec.end_tolerance_ns + spec.end_tolerance_share * _NS.max()).over("match")
    calls = calls.with_columns(fits=fits)
    mostly = pl.col("fits").mean().over(*within, "guessed") > 0.5
    return calls.filter(~pl.col("guessed") | (pl.col("fits") & mostly))


def _split(calls: pl.DataFrame) -> pl.DataFrame:
    """The shortest member did not wait. `spread_ns` is the longest wait, and the last member has a lead."""
    shortest = pl.when(MATCHED).then(_NS.min().over("match"))
    calls = calls.with_columns(transfer_ns=shortest, wait_ns=_NS - shortest)
    second = _WAIT.bottom_k(2).max().over("match")
    leads = (_WAIT == 0) & (second >= trace_spec().collectives.least_lead_ns)
    return calls.with_columns(spread_ns=_WAIT.max().over("match"), lead_ns=pl.when(leads).then(second))


def bus_bytes() -> pl.Expr:
    """The bytes of a matched call, weighted so that they compare with a link's rate."""
    passes = {name: kind.passes for name, kind in trace_spec().collectives.kinds.items()}
    factor = pl.col("kind").cast(pl.String).replace_strict(passes, default=None, return_dtype=pl.Float64)
    return pl.when(MATCHED, pl.col("transfer_ns") > 0).then(
        pl.col("bytes") * factor * (1 - 1 / pl.col("group_size"))
    )


def collective_table(profile: Profile, scope: Selection) -> pl.DataFrame:
    """By rank, GPU, group, kind and size. Where some calls are matched, a row counts only those."""
    counted, some = MATCHED | ~MATCHED.any(), MATCHED.any()
    calls = collective_calls(profile, scope).with_columns(bus=bus_bytes())
    calls = calls.filter(pl.col("kernel").is_in(scope.kernels)) if scope.kernels else calls
    table = calls.group_by(*PLACE, "group", "kind", "bytes", maintain_order=True).agg(
        members=pl.coalesce("group_size", "present").max(),
        calls=counted.sum(),
        unmatched=(pl.col("together") & ~MATCHED).sum(),
        time_ns=_NS.filter(counted).sum(),
        transfer_ns=pl.when(some).then(pl.sum("transfer_ns")),
        wait_ns=pl.when(some).then(_WAIT.sum()),
        bus_bandwidth=pl.when(pl.count("bus") > 0).then(pl.sum("bus") / pl.sum("transfer_ns")),
    )
    return table.select(list(_TABLE)).cast(pl.Schema(_TABLE))


def wait_table(profile: Profile, scope: Selection) -> pl.DataFrame:
    """A row for each rank and GPU that communicates."""
    sums = (
        pl.when(MATCHED.any()).then(pl.sum(name)).alias(name)
        for name in ("transfer_ns", "wait_ns", "exposed_wait_ns")
    )
    table = (
        collective_calls(profile, scope)
        .group_by(PLACE)
        .agg(
            *sums,
            times_last=pl.when(MATCHED.any()).then(pl.count("lead_ns")),
            unmatched=(pl.col("together") & ~MATCHED).sum(),
        )
    )
    offset = pl.col("rank").replace_strict(clock_offsets(profile), default=None, return_dtype=pl.Int64)
    return table.with_columns(clock_offset_ns=offset).cast(pl.Int64).sort(PLACE)


def last_ranks(profile: Profile) -> pl.DataFrame:
    """Each `step`, by its number, with the `last_rank`: the one that was most waited for and least waited."""
    ahead = pl.sum("lead_ns") - _WAIT.sum()
    ranks = collective_calls(profile).filter(MATCHED).drop_nulls("step").group_by("step", "rank")
    leading = ranks.agg(ahead=ahead, lead=pl.sum("lead_ns")).filter(pl.col("lead") > 0)
    last = leading.sort("ahead", -pl.col("rank")).group_by("step").agg(last_rank=pl.last("rank"))
    return last.sort("step")


def clock_offsets(profile: Profile, reference: int | None = None) -> dict[int, int]:
    """How far each rank's wall clock is ahead of the reference's, for those that collectives tie to it."""

    def chain() -> dict[int, int]:
        ends = (
            collective_calls(profile).filter(MATCHED).select("match", "rank", end=END + pl.col("clock_base"))
        )
        found = {next(iter(profile.ranks), 0) if reference is None else reference: 0}
        while True:
            offset = pl.col("rank").replace_strict(found, default=None, return_dtype=pl.Int64)
            placed = ends.with_columns(offset=offset).with_columns(
                true=(END - pl.col("offset")).min().over("match")
            )
            new = placed.filter(pl.col("offset").is_null(), pl.col("true").is_not_null())
            if new.is_empty():
                return found
            found |= dict(new.group_by("rank").agg((END - pl.col("true")).median().cast(pl.Int64)).rows())

    return profile.results.get("clock offsets", reference, chain, 2)
