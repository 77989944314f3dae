"""Gives the operations of replayed graphs the operators that a trace of their capture has."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.intervals import END, START, enclosed, innermost
from wavescope.metrics.names.demangling import demangle_all
from wavescope.metrics.names.symbols import KD_SUFFIX

_MOVE, _NAME, _ANY_THREAD = "(copy or fill)", pl.col("name"), pl.lit(0, pl.Int64).alias("thread")
_SHAPES = ("dims", "types", "inputs")
# A server pads a batch to the next size that it captured, which is under twice as large, or at most this.
_SMALL_BATCH = 16
# Past a longer difference between a replay and its graph, the rest of the replay stays unowned.
_MOST_SKIPPED = 64
Names = tuple[str, ...]


class _Graph(NamedTuple):
    number: int
    size: int | None
    names: Names
    # Graphs that agree in these are as good as each other.
    operators: int
    shapes: int


class Replayed(NamedTuple):
    """`operators` has a row for each replay of each. `pairs` has their `record`s, inner ones last."""

    operators: pl.DataFrame
    pairs: pl.DataFrame


def replayed(capture: pl.DataFrame, operations: pl.DataFrame) -> Replayed | None:
    """Each `operation` has its `name`, and the `call`, `step` and `tokens` of its graph's launch."""
    files = capture.partition_by("file", maintain_order=True)
    nodes = pl.concat(_nodes(events, 2**32 * at) for at, events in enumerate(files))
    graphs = _graphs(nodes)
    operations = operations.with_columns(_comparable(_NAME), place=pl.int_range(pl.len()).over("call"))
    replays = operations.group_by("call", maintain_order=True).agg("name", pl.first("step", "tokens"))
    same = (_NAME.list.join("\n"), "step")
    replays = replays.with_columns(turn=pl.int_range(pl.len()).over(same), turns=pl.len().over(same))
    fitting, aligned = cache(lambda names, tokens: _fitting(graphs, names, tokens)), cache(_aligned)
    matches = []
    for call, listed, _, tokens, turn, turns in replays.iter_rows():
        found, shaped = fitting(names := tuple(listed), tokens)
        if len(found) == turns and len({each.size for each in found}) == 1:
            found = found[turn : turn + 1]
        if len({each.operators for each in found}) == 1:
            shaped &= len({each.shapes for each in found}) == 1
            matches.append((call, found[0].number, shaped, *aligned(names, found[0].names)))
    if not matches:
        return None
    schema = {"call": int, "graph": int, "shaped": bool, "place": list[int], "position": list[int]}
    pairs = (
        pl.DataFrame(matches, schema, orient="row")
        .explode("place", "position")
        .join(operations.select("operation", pl.col("call").cast(pl.Int64), "place"), ["call", "place"])
        .join(nodes.drop_nulls("record"), ["graph", "position"])
        .sort("call", "start", "end", "record", descending=[False, False, True, False])
        .with_columns(record=pl.struct("call", "record").rle_id())
    )
    operators = pairs.unique("record", maintain_order=True).select(
        "name", *(pl.when("shaped").then(name).alias(name) for name in _SHAPES), kind=pl.lit("operator")
    )
    return Replayed(operators, pairs.select("record", "operation"))


def _comparable(name: pl.Expr) -> pl.Expr:
    return (
        pl.when(name.is_null() | name.str.contains(trace_spec().names["move"]))
        .then(pl.lit(_MOVE))
        .otherwise(name)
        .alias("name")
    )


def _nodes(events: pl.DataFrame, first: int) -> pl.DataFrame:
    """Each operation of each `graph` by its `position`, once for each operator around it."""
    patterns = trace_spec().names
    calls, operators = events.filter(kind="call").sort("start"), events.filter(kind="operator")
    begins, ends = (_NAME.str.contains(patterns[key]) for key in ("begin_capture", "end_capture"))
    calls = calls.with_columns(
        graph=begins.cum_sum().cast(pl.Int64) + first,
        began=pl.when(begins).then(START).forward_fill(),
        capturing=pl.when(begins | ends).then(begins).forward_fill(),
    )
    calls = calls.filter("capturing", pl.col("launched").is_not_null() | _NAME.str.contains(patterns["move"]))
    symbols = calls["launched"].str.replace(KD_SUFFIX, "")
    launched = symbols.replace(demangle_all(symbols.drop_nulls().unique()))
    sizes = events.filter(kind="range").with_columns(
        _ANY_THREAD, size=_NAME.str.extract(patterns["capture_size"])
    )
    sizes, points = sizes.drop_nulls("size"), calls.select("thread", at=START)
    nodes = calls.select(
        "graph",
        "began",
        _comparable(pl.lit(launched)).alias("launched"),
        size=sizes["size"].cast(pl.Int64).gather(innermost(sizes, points.with_columns(_ANY_THREAD))),
        position=pl.int_range(pl.len()).over("graph"),
    )
    around = enclosed(operators, points)
    around = around.hstack(operators.select("name", *_SHAPES, START, END)[around["record"]])
    around = around.filter(nodes["began"].gather(around["point"]) <= START)
    return nodes.with_row_index("point").join(around, "point", "left").sort("point", "start", "record")


def _graphs(nodes: pl.DataFrame) -> list[_Graph]:
    def digest(*columns: str) -> pl.Expr:
        return pl.struct("position", *columns).hash().sum()

    graphs = nodes.group_by("graph", maintain_order=True).agg(
        pl.first("size"),
        pl.col("launched").filter(pl.col("position").is_first_distinct()),
        operators=digest("name"),
        shapes=digest(*_SHAPES),
    )
    return [_Graph(number, size, tuple(names), *rest) for number, size, names, *rest in graphs.iter_rows()]


def _fitting(graphs: Sequence[_Graph], names: Names, tokens: int | None) -> tuple[list[_Graph], bool]:
    """The graphs that fit best, and whether their shapes can be the replay's."""
    sizes = {each.size for each in graphs if each.size}
    if not tokens or not sizes:
        found = _closest(graphs, names)
        # A graph with other kernels is likely that of another batch size.
        ours, theirs = Counter(names), Counter(found[0].names if found else ())
        return found, ours <= theirs or theirs <= ours
    size = min((each for each in sizes if tokens <= each <= max(2 * tokens, _SMALL_BATCH)), default=0)
    found = _closest([each for each in graphs if each.size == size], names)
    return (found, True) if found else (_closest(graphs, names), False)


def _closest(graphs: Sequence[_Graph], names: Names) -> list[_Graph]:
    if exact := [each for each in graphs if each.names == names]:
        return exact
    ours = Counter(names)
    shares = {
        theirs: (ours & Counter(theirs)).total() / max(len(names), len(theirs))
        for theirs in {each.names for each in graphs}
    }
    best = max([*shares.values(), trace_spec().least_in_common])
    return [each for each in graphs if shares[each.names] == best]


def _aligned(ours: Names, theirs: Names) -> tuple[list[int], list[int]]:
    """The places in both of the operations that are the same."""
    # Layers repeat, so difflib's longest common stretch may lie a layer off. This skips as little as it can.
    places, positions, a, b = [], [], 0, 0
    while a < len(ours) and b < len(theirs):
        if ours[a] == theirs[b]:
            places.append(a)
            positions.append(b)
            a, b = a + 1, b + 1
            continue
        skips = ((n, both - n) for both in range(1, _MOST_SKIPPED) for n in range(both + 1))
        fits = ((n, m) for n, m in skips if ours[a + n : a + n + 2] == theirs[b + m : b + m + 2])
        n, m = next(fits, (len(ours), 0))
        a, b = a + n, b + m
    return places, positions
