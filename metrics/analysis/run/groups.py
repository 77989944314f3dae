"""Operations by the operator, range or step that launched them, and selections of such groups."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import cast

import polars as pl
from msgspec.structs import replace

from wavescope.arch.errors import InputError, suggest
from wavescope.metrics.analysis.run import stacks
from wavescope.metrics.analysis.run.graphs import kinds_of
from wavescope.metrics.analysis.run.operations import Launches, launches
from wavescope.metrics.analysis.run.ranges import RangeSpans
from wavescope.metrics.analysis.run.steps import launch_times, step_at, steps_of
from wavescope.metrics.model.profile import EVERYTHING, Profile
from wavescope.metrics.model.selection import Selection, Within, pick_numbers

GROUPINGS = ("operators", "shapes", "modules", "ranges", "steps")
GRAPH, EARLY, UNLINKED = "(graph launches)", "(launched before recording)", "(no call recorded)"
_OUTSIDE = {
    "operators": "(no operator)",
    "shapes": "(no operator)",
    "modules": "(no module)",
    "ranges": "(no range)",
    "steps": "(no step)",
}
_NO_RANGE = (GRAPH, EARLY, UNLINKED, _OUTSIDE["ranges"])
# The groups that stand for the lack of one. A user's own names may have brackets too.
IS_PLACEHOLDER = pl.col("name").is_in([GRAPH, EARLY, UNLINKED, *_OUTSIDE.values()])
IS_PLACEHOLDER |= pl.col("name").str.starts_with("(graph launches: ")
IS_KERNEL = pl.col("kernel").is_not_null()


def members(
    profile: Profile, rank: Launches, grouping: str, names: Sequence[str] | None = None
) -> pl.DataFrame:
    """name, instance and operation, of all groups or these. An operation in nested ranges is in each."""
    found = rank.results.get(grouping, None, lambda: _members(profile, rank, grouping))
    if grouping == "ranges":
        found = pl.concat([_named(rank.ranges["name"], _range_spans(rank).pairs(names)), found])
    return found if names is None else found.filter(pl.col("name").is_in(list(names)))


def _range_spans(rank: Launches) -> RangeSpans:
    return rank.results.get("range spans", None, lambda: RangeSpans(rank))


def _named(names: pl.Series, pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.select(
        "operation", instance="record", name=names.cast(pl.Categorical).gather(pairs["record"])
    )


def _members(profile: Profile, rank: Launches, grouping: str) -> pl.DataFrame:
    """Of ranges, only the operations that are in none."""
    operations, name = rank.operations.with_row_index("operation"), pl.col("name")
    records = rank.ranges if grouping == "ranges" else rank.operators
    if grouping == "steps":
        records, name = steps_of(profile, rank), pl.col("label")
    elif grouping == "modules":
        records = stacks.modules(profile, rank)
    by_kind = grouping in ("operators", "shapes") and rank.from_graphs.any()
    if records.is_empty() and not by_kind:
        return pl.DataFrame(schema={"operation": pl.UInt32, "instance": pl.UInt32, "name": pl.Categorical})
    if grouping == "steps":
        step = step_at(records, launch_times(rank)).cast(pl.UInt32)
        pairs = operations.select("operation", record=step).drop_nulls()
    elif grouping == "ranges":
        pairs = _range_spans(rank).held().with_columns(record=pl.lit(None, pl.UInt32))
    elif grouping == "modules":
        pairs = operations.select(
            "operation", record=stacks.module_of(rank, records).cast(pl.UInt32)
        ).drop_nulls()
    else:
        pairs = operations.select("operation", record=pl.col("operator").cast(pl.UInt32)).drop_nulls()
    if grouping == "shapes":
        dims = (
            pl.col("dims").str.replace_all(r",?\[\]|^\[|\]$", "").str.replace_all(r"(\d),(\d)", "${1}×${2}")
        )
        shape = (
            dims.str.replace_all(r"(\d),(\d)", "${1}×${2}")
            .str.replace_all(r"\],?\[", ", ")
            .str.strip_chars(",")
        )
        shape = (
            pl.when(pl.col("dims").str.starts_with("["))
            .then(shape.str.replace_all(r"[\[\]]", ""))
            .otherwise("dims")
        )
        name = pl.concat_str(name, shape, separator=" ", ignore_nulls=True).str.strip_chars()
    owned = _named(records.select(name).to_series(), pairs)
    graph = pl.format("(graph launches: {})", kinds_of(profile, rank)) if by_kind else pl.lit(GRAPH)
    first_linked = pl.col("start").filter(pl.col("at").is_not_null()).min().over("gpu", "stream")
    why = pl.when(pl.col("at").is_null(), pl.col("start") < first_linked).then(pl.lit(EARLY))
    reason = why.when(pl.col("at").is_null()).then(pl.lit(UNLINKED)).when(rank.from_graphs).then(graph)
    rest = operations.select(
        "operation",
        instance=pl.col("call").cast(pl.UInt32),
        name=reason.otherwise(pl.lit(_OUTSIDE[grouping])).cast(pl.Categorical),
    )
    return pl.concat([owned.drop_nulls("instance"), rest.join(owned, "operation", "anti")])


def in_scope(rank: Launches, pairs: pl.DataFrame, scope: Selection) -> pl.DataFrame:
    """The pairs whose `operation` the scope holds, with its gpu, kernel, transfer's name and time."""
    if scope.within:
        pairs = pairs.join(scope.within.operations[rank.rank], "operation", "semi")
    found = pairs.hstack(rank.operations.select("gpu", "kernel", "ns", transfer="name")[pairs["operation"]])
    return found.filter(pl.col("gpu").is_in(scope.gpus)) if scope.gpus else found


def group_table(
    profile: Profile,
    scope: Selection,
    grouping: str,
    by: Sequence[str] = (),
    names: Sequence[str] | None = None,
) -> pl.DataFrame:
    """By name and any of rank, gpu, kernel and transfer: instances, kernels, kernel_ns and gpu_ns."""
    own = [name for name in by if name != "rank"]

    def chosen(rank: Launches, pairs: pl.DataFrame) -> pl.DataFrame:
        return in_scope(rank, pairs, scope).filter(
            pl.col("kernel").is_in(scope.kernels) | (not scope.kernels)
        )

    def of_rank(rank: Launches) -> Iterator[pl.DataFrame]:
        by_spans = grouping == "ranges" and names is None and set(own) <= {"gpu"}
        pairs = members(profile, rank, grouping, _NO_RANGE if by_spans else names)
        if by_spans:
            pairs = pairs.join(_range_spans(rank).held(), "operation", "anti")
        yield (
            chosen(rank, pairs)
            .group_by("name", *own)
            .agg(
                instances=pl.col("instance").drop_nulls().n_unique(),
                kernels=IS_KERNEL.sum(),
                kernel_ns=pl.col("ns").filter(IS_KERNEL).sum(),
                gpu_ns=pl.sum("ns"),
            )
        )
        if by_spans and rank.ranges.height:
            every = chosen(rank, rank.operations.with_row_index("operation").select("operation"))
            for part in every.partition_by(own) if own else [every]:
                totals = _range_spans(rank).totals(part)
                yield totals.join(part.select(own).head(1), how="cross") if own else totals

    def work_out() -> pl.DataFrame:
        parts = [
            part.with_columns(rank=pl.lit(rank.rank or 0, pl.Int64))
            for rank in launches(profile, scope)
            for part in of_rank(rank)
        ]
        totals = (
            pl.concat(parts, how="diagonal")
            .group_by("name", *by)
            .agg(pl.sum("instances", "kernels", "kernel_ns", "gpu_ns"))
        )
        return totals.with_columns(pl.col("name").cast(pl.String)).sort(-pl.col("gpu_ns"), "name", *by)

    return profile.results.get(
        "groups", (scope, grouping, tuple(by), None if names is None else tuple(names)), work_out, 16
    )


def within_groups(
    profile: Profile,
    scope: Selection,
    grouping: str,
    names: Sequence[str],
    title: str,
    together: bool = False,
) -> Selection:
    """The scope, narrowed to what these groups launched. `together`, the time between them counts too."""
    rows, operations = {}, {}
    for rank in launches(profile):
        own = members(profile, rank, grouping, names)
        if scope.within:
            own = own.join(scope.within.operations[rank.rank], "operation", "semi")
        operations[rank.rank] = own.select("operation", pl.col("instance") * int(not together))
        if grouping == "steps" and not scope.within:
            periods = steps_of(profile, rank).filter("whole").select("label", "start", "until")
            labels = own.select(label=pl.col("name").cast(pl.String))
            operations[rank.rank] = operations[rank.rank].hstack(
                labels.join(periods, "label", "left", maintain_order="left").drop("label")
            )
        rows[rank.rank] = rank.operations["row"].gather(own["operation"]).drop_nulls().unique().sort()
    earlier = scope.within
    key = (earlier and earlier.key, grouping, tuple(names), together)
    return replace(
        scope, within=Within(f"{earlier.title}, {title}" if earlier else title, key, rows, operations)
    )


def recorded_names(profile: Profile, grouping: str, scope: Selection = EVERYTHING) -> list[str]:
    """Without the groups that stand for the lack of one."""
    return group_table(profile, scope.of_kernels(), grouping).filter(~IS_PLACEHOLDER)["name"].to_list()


def step_names(profile: Profile) -> dict[int, str]:
    """Of the steps that launched any work, by their numbers."""
    steps = pl.concat(steps_of(profile, rank).select("number", "label") for rank in launches(profile))
    return dict(steps.filter(pl.col("label").is_in(recorded_names(profile, "steps"))).sort("number").rows())


def is_of_steps(scope: Selection) -> bool:
    """Whether it holds all that its steps launched, and not only some ranges or operators."""
    return not scope.within or cast(tuple[object, ...], scope.within.key)[:2] == (None, "steps")


def narrowed(profile: Profile, scope: Selection, ranges: Sequence[str], steps: Sequence[str]) -> Selection:
    """By the words of --range and --step."""
    if steps:
        known = step_names(profile)
        numbers = pick_numbers(
            (re.sub(r"(?i)(profiler)?step#?", "", word) for word in steps), list(known), "step"
        )
        title = f"step {numbers[0]}" + (f"-{numbers[-1]}" if numbers[1:] else "")
        scope = within_groups(
            profile,
            scope,
            "steps",
            [known[number] for number in numbers],
            title,
            list(numbers) == list(range(numbers[0], numbers[-1] + 1)),
        )
    if ranges:
        scope = within_groups(profile, scope, *_find_ranges(profile, ranges), ", ".join(ranges)[:40])
    if not profile.count(scope):
        raise InputError("No kernel was launched within all of the chosen ranges and steps: drop a filter.")
    flags = [*(["--step", *steps] if steps else []), *(["--range", *ranges] if ranges else [])]
    return replace(scope, within=scope.within and dataclasses.replace(scope.within, flags=flags))


def _find_ranges(profile: Profile, words: Sequence[str]) -> tuple[str, list[str]]:
    """Whole names win over parts of names, and ranges over operators."""
    known = {grouping: recorded_names(profile, grouping) for grouping in ("ranges", "operators", "steps")}
    for exact in (True, False):
        for grouping, names in known.items():
            found = [
                [n for n in names if (word == n if exact else word.casefold() in n.casefold())]
                for word in words
            ]
            if all(found):
                return grouping, [name for own in found for name in own]
    every = [name for names in known.values() for name in names]
    way = suggest(words[0], every) or (
        " `--table ranges` lists them." if every else " Record with --marker-trace."
    )
    raise InputError(f"No range or operator named {' or '.join(map(repr, words))} launched any work.{way}")
