"""Operations by the operator, range or step that launched them, and selections of such groups."""

import dataclasses
import re
from collections.abc import Sequence

import polars as pl
from msgspec.structs import replace

from wavescope.arch.errors import InputError, suggest
from wavescope.metrics.analysis.run.operations import Launches, launches
from wavescope.metrics.model.profile import EVERYTHING, Profile
from wavescope.metrics.model.selection import Selection, Within, pick_numbers

GROUPINGS = ("operators", "shapes", "ranges", "steps")
GRAPH, EARLY, UNLINKED = "(graph launches)", "(launched before recording)", "(no call recorded)"
_OUTSIDE = {
    "operators": "(no operator)",
    "shapes": "(no operator)",
    "ranges": "(no range)",
    "steps": "(no step)",
}
IS_KERNEL = pl.col("kernel").is_not_null()


def members(profile: Profile, rank: Launches, grouping: str) -> pl.DataFrame:
    """name, instance and operation. Every operation is there; one in nested ranges is in each of them."""
    return profile.results.get(f"{grouping} of rank {rank.rank}", None, lambda: _members(rank, grouping))


def _members(rank: Launches, grouping: str) -> pl.DataFrame:
    operations, name = rank.operations.with_row_index("operation"), pl.col("name")
    records = {"ranges": rank.ranges, "steps": rank.steps}.get(grouping, rank.operators)
    if grouping in ("ranges", "steps"):
        pairs = rank.launched_in(records, any_thread=grouping == "steps")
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
    names = records.select(name.cast(pl.Categorical)).to_series()
    owned = pairs.select("operation", instance="record", name=names.gather(pairs["record"]))
    if records.is_empty():
        return owned
    first_linked = pl.col("start").filter(pl.col("at").is_not_null()).min().over("gpu", "stream")
    why = pl.when(pl.col("at").is_null(), pl.col("start") < first_linked).then(pl.lit(EARLY))
    reason = (
        why.when(pl.col("at").is_null()).then(pl.lit(UNLINKED)).when(rank.from_graphs).then(pl.lit(GRAPH))
    )
    rest = operations.select(
        "operation",
        instance=pl.col("call").cast(pl.UInt32),
        name=reason.otherwise(pl.lit(_OUTSIDE[grouping])).cast(pl.Categorical),
    )
    # A range within one of its own name must not count an operation twice.
    owned = (
        owned.unique(["name", "operation"], keep="first", maintain_order=True)
        if grouping == "ranges"
        else owned
    )
    return pl.concat([owned, rest.join(owned, "operation", "anti")])


def in_scope(rank: Launches, pairs: pl.DataFrame, scope: Selection) -> pl.DataFrame:
    """The pairs whose `operation` the scope holds, with its gpu, kernel, transfer's name and time."""
    if scope.within:
        pairs = pairs.join(scope.within.operations[rank.rank], "operation", "semi")
    found = pairs.hstack(rank.operations.select("gpu", "kernel", "ns", transfer="name")[pairs["operation"]])
    return found.filter(pl.col("gpu").is_in(scope.gpus)) if scope.gpus else found


def group_table(profile: Profile, scope: Selection, grouping: str, by: Sequence[str] = ()) -> pl.DataFrame:
    """By name and any of rank, gpu, kernel and transfer: instances, kernels, kernel_ns and gpu_ns."""

    def work_out() -> pl.DataFrame:
        own = [name for name in by if name != "rank"]
        parts = (
            in_scope(rank, members(profile, rank, grouping), scope)
            .filter(pl.col("kernel").is_in(scope.kernels) | (not scope.kernels))
            .group_by("name", *own)
            .agg(
                instances=pl.col("instance").drop_nulls().n_unique(),
                kernels=IS_KERNEL.sum(),
                kernel_ns=pl.col("ns").filter(IS_KERNEL).sum(),
                gpu_ns=pl.sum("ns"),
            )
            .with_columns(rank=pl.lit(rank.rank or 0, pl.Int64))
            for rank in launches(profile, scope)
        )
        totals = (
            pl.concat(parts).group_by("name", *by).agg(pl.sum("instances", "kernels", "kernel_ns", "gpu_ns"))
        )
        return totals.with_columns(pl.col("name").cast(pl.String)).sort(-pl.col("gpu_ns"), "name", *by)

    return profile.results.get("groups", (scope, grouping, tuple(by)), work_out, 16)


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
        own = members(profile, rank, grouping).filter(pl.col("name").is_in(list(names)))
        if scope.within:
            own = own.join(scope.within.operations[rank.rank], "operation", "semi")
        operations[rank.rank] = own.select("operation", pl.col("instance") * int(not together))
        rows[rank.rank] = rank.operations["row"].gather(own["operation"]).drop_nulls().unique().sort()
    earlier = scope.within
    key = (earlier and earlier.key, grouping, tuple(names), together)
    return replace(
        scope, within=Within(f"{earlier.title}, {title}" if earlier else title, key, rows, operations)
    )


def recorded_names(profile: Profile, grouping: str, scope: Selection = EVERYTHING) -> list[str]:
    """Without the groups that stand for the lack of one."""
    return [
        name
        for name in group_table(profile, scope.of_kernels(), grouping)["name"]
        if not name.startswith("(")
    ]


def step_names(profile: Profile) -> dict[int, str]:
    numbered = ((re.search(r"\d{1,15}", name), name) for name in recorded_names(profile, "steps"))
    return dict(sorted((int(number[0]), name) for number, name in numbered if number))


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
