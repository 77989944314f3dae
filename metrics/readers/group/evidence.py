"""What a run's files show of it, where names do not tell which files belong together."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple, TypeVar

import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.model.table import LAUNCH, RankSource

T = TypeVar("T")
# Evidence is taken from this many processes, however many there are.
SAMPLE = 6
# The share of their launches that separately named files must have in common to be passes.
AGREEMENT = 0.9
# The clocks of two hosts count from their boots, which are seldom this close.
_ONE_CLOCK_NS = 3600 * 10**9


class Contents(NamedTuple):
    # Each dispatch's kernel and shape, in order.
    launches: pl.DataFrame
    counters: frozenset[str]
    system: dict[str, str]
    gpus: frozenset[int | None]
    span: tuple[int, int] | None

    @property
    def kernels(self) -> set[str]:
        return set(self.launches["name"].unique())

    def tally(self, *columns: str) -> Counter[tuple[object, ...]]:
        counted = self.launches.group_by("name", *columns).len()
        return Counter({row[:-1]: row[-1] for row in counted.iter_rows()})


def contents(source: RankSource) -> Contents | None:
    """None if the run cannot be read."""
    try:
        run = source.read(lambda name: False)
    except InputError:
        return None
    table = run.dispatches
    timed = table.filter(pl.col("start") > 0).drop_nulls("end")
    span = timed.select(pl.min("start"), pl.max("end")).row(0) if timed.height else None
    launches = table.select(pl.col("name").cast(pl.String), *LAUNCH)
    return Contents(
        launches, frozenset(run.counters.names), run.system, frozenset(table["gpu"].unique()), span
    )


def ran_in_turn(runs: Sequence[Contents]) -> bool:
    """Whether each started on the same GPU after the one before had ended."""
    spans = sorted(run.span for run in runs if run.span)
    if len(spans) < max(2, len(runs)) or len({run.gpus for run in runs}) > 1:
        return False
    return all(0 < start - end < _ONE_CLOCK_NS for (_, end), (start, _) in pairwise(spans))


def as_passes(items: Sequence[T], fit: Callable[[T, T], bool]) -> Iterator[list[T]]:
    """Joins those that all fit one another. Where there are two ways to do so, each stays alone."""
    partners = [{at} for at in range(len(items))]
    for one, other in combinations(range(len(items)), 2):
        if fit(items[one], items[other]):
            partners[one].add(other)
            partners[other].add(one)
    for at, own in enumerate(partners):
        if any(partners[each] != own for each in own):
            yield [items[at]]
        elif at == min(own):
            yield [items[each] for each in sorted(own)]


def measure_other_counters(one: Contents, other: Contents) -> bool:
    """The same counters twice are a before and an after, not two passes."""
    return not (one.counters <= other.counters or other.counters <= one.counters)
