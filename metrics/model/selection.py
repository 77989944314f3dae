"""Which dispatches a question is about."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec
import polars as pl

from wavescope.arch.errors import InputError

LARGEST_ID = 2**62
_RANGE = re.compile(r"(\d{1,18})(?:[-:](\d{1,18}))?|(>=|<=|>|<)(\d{1,18})")


@dataclass(frozen=True)
class Within:
    """The operations that some ranges, steps or operators launched."""

    title: str
    key: Hashable
    # By rank: the `row` of each such kernel in the dispatch table.
    rows: Mapping[int | None, pl.Series] = field(compare=False)
    # By rank: each such `operation`, with the `instance` that launched it. Where whole steps are chosen,
    # it also has its step's `start` and `until`.
    operations: Mapping[int | None, pl.DataFrame] = field(compare=False)
    # The words of a command line that select the same, if there are any.
    flags: Sequence[str] = field(default=(), compare=False)


class Selection(msgspec.Struct, frozen=True):
    """An empty field selects everything."""

    kernels: tuple[int, ...] = ()  # their numbers
    dispatches: tuple[tuple[int, int], ...] = ()  # ranges of ids, ends included
    gpus: tuple[int, ...] = ()
    ranks: tuple[int, ...] = ()
    shape: tuple[tuple[str, int | None], ...] = ()  # launch columns and their values
    steady: tuple[int, ...] = ()  # the kernels whose outlier calls are left out
    skip_first: int = 0  # how many of each kernel's first calls are left out, in each rank
    within: Within | None = None
    shape_name: str = ""  # what tells `shape` from the kernel's other launch shapes

    def of_kernels(self, *kernels: int) -> "Selection":
        return msgspec.structs.replace(self, kernels=kernels)

    @property
    def splits_groups(self) -> bool:
        """Whether it takes only some of a kernel's dispatches on a GPU, so that summaries cannot serve."""
        return bool(self.dispatches or self.shape or self.skip_first or self.within)

    def group_filter(self) -> pl.Expr:
        fields = {"kernel": self.kernels, "gpu": self.gpus, "rank": self.ranks}
        tests = [pl.col(name).is_in(values).fill_null(False) for name, values in fields.items() if values]
        if self.steady:
            tests.append(~(pl.col("outlier") & pl.col("kernel").is_in(self.steady)))
        return pl.all_horizontal(pl.col("kernel").is_not_null(), *tests)

    def dispatch_filter(self) -> pl.Expr:
        in_range = pl.lit(True)
        if self.dispatches:
            # An id lies in a range if more ranges have begun than have ended.
            lows, highs = (pl.lit(pl.Series(ends).sort()) for ends in zip(*self.dispatches, strict=True))
            in_range = lows.search_sorted(pl.col("id"), "right") > highs.search_sorted(pl.col("id"))
        same_shape = (pl.col(name).eq_missing(value) for name, value in self.shape)
        return pl.all_horizontal(in_range, *same_shape)

    def describe(self) -> str:
        """Everything but the kernels, in a few words."""
        parts = {
            "dispatch": [_range_text(*ends) for ends in self.dispatches],
            "rank": list(map(str, self.ranks)),
            "GPU": list(map(str, self.gpus)),
        }
        words = [f"{what} {_few(values)}" for what, values in parts.items() if values]
        words += [self.within.title] if self.within else []
        words += [self.shape_name or "one launch shape"] if self.shape else []
        return ", ".join([*words, *([f"from call {self.skip_first + 1}"] if self.skip_first else [])])


def _few(values: Sequence[str]) -> str:
    return ",".join(values) if len(values) <= 4 else f"{values[0]},{values[1]}...{values[-1]}"


def _range_text(low: int, high: int) -> str:
    return str(low) if low == high else f">={low}" if high == LARGEST_ID else f"{low}-{high}"


def parse_ranges(words: Iterable[str], what: str) -> tuple[tuple[int, int], ...]:
    """Read `7`, `3-9`, `> 5` and lists of them."""
    text = re.sub(r"\s*([-:])\s*|([<>]=?)\s*", lambda match: match[1] or match[2], " ".join(words))
    ranges = []
    for word in text.replace(",", " ").split():
        match = _RANGE.fullmatch(word)
        if not match or (match[2] and int(match[2]) < int(match[1])):
            raise InputError(
                f"{word!r} is not a {what}. Write a number, a rising range such as 3-9, or '> 5'."
            )
        if match[3]:
            limit = int(match[4])
            ends = {">": (limit + 1, LARGEST_ID), ">=": (limit, LARGEST_ID), "<": (0, limit - 1)}
            ranges.append(ends.get(match[3], (0, limit)))
        else:
            ranges.append((int(match[1]), int(match[2] or match[1])))
    return tuple(ranges)


def pick_numbers(words: Iterable[str], present: Sequence[int], what: str) -> tuple[int, ...]:
    """The GPUs or ranks that the words name. Each word must match one."""
    picked: set[int] = set()
    for low, high in parse_ranges((re.sub(r"(?i)agent|gpu", "", word) for word in words), what):
        matching = [number for number in present if low <= number <= high]
        if not matching:
            has = f"It has {what} {_few(list(map(str, present)))}." if present else f"It records no {what}s."
            raise InputError(f"The profile has no {what} {_range_text(low, high)}. {has}")
        picked.update(matching)
    return tuple(sorted(picked))
