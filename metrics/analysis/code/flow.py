"""What follows from the order of instructions: branches, loops, and what each wait waits for."""

import re
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

import polars as pl

from wavescope.arch.catalogue.instructions import instruction_spec

TEXT = pl.col("text")
# Loops are walked twice, so deep nests of them could take for ever.
MOST_VISITS = 8


class Loop(NamedTuple):
    first: int  # rows
    last: int
    trips: float | None  # each time that it is entered


def with_flow(rows: pl.DataFrame) -> pl.DataFrame:
    """Adds `row`, `class`, `spill`, and for a branch the row that it `goes_to`."""
    spec = instruction_spec()
    kinds = (
        pl.when(TEXT.str.contains(each.pattern)).then(pl.lit(name)) for name, each in spec.classes.items()
    )
    # The operand is printed without its sign, and counts words from the next instruction.
    words = TEXT.str.extract(r"^s_c?branch\w* (-?\d{1,5})$").cast(pl.Int64)
    target = pl.col("address") + 4 + 4 * ((words + 2**15) % 2**16 - 2**15)
    rows = rows.with_row_index("row").with_columns(
        pl.coalesce(kinds).alias("class"),
        spill=TEXT.str.contains(spec.patterns["spill"]) | _is_stored_and_reloaded(spec.patterns["slot"]),
        target=pl.coalesce(pl.col("^target$"), target),
    )
    places = rows.select("object", target="address", goes_to="row").unique(["object", "target"], keep="first")
    return rows.join(places, ["object", "target"], "left", maintain_order="left")


def _is_stored_and_reloaded(pattern: str) -> pl.Expr:
    slot, row, stores = TEXT.str.extract(pattern), pl.col("row"), TEXT.str.starts_with("buffer_store")
    is_reloaded = (row.filter(stores).min() < row.filter(~stores).max()).over(slot)
    return slot.is_not_null() & is_reloaded.fill_null(False)


def _runs(rows: pl.DataFrame) -> list[int]:
    """How often each row ran: 1 without counts. Some kinds are never counted, nor always the first row."""
    if "hits" not in rows.columns:
        return [1] * rows.height
    skipped = TEXT.str.contains(instruction_spec().patterns["uncounted"])
    uncounted = (pl.col("hits") == 0) & (skipped | (pl.col("row") == 0))
    return rows.select(pl.when(~uncounted).then("hits").backward_fill().fill_null(0)).to_series().to_list()


def find_loops(rows: pl.DataFrame) -> list[Loop]:
    """Outer ones before those within them. A jump back is a loop only if its target leads to it again."""
    runs, goals = _runs(rows), rows["goes_to"].to_list()
    leaves = rows["text"].str.contains(r"^s_(branch|endpgm|set_?pc)").to_list()
    ends = {goal: row for row, goal in enumerate(goals) if goal is not None and goal <= row and runs[row]}

    def is_cycle(first: int, last: int) -> bool:
        seen, left = set(), [first]
        while left:
            row = left.pop()
            for after in (goals[row], None if leaves[row] else row + 1):
                if after == first:
                    return True
                if after is not None and first < after <= last and runs[after] and after not in seen:
                    seen.add(after)
                    left.append(after)
        return False

    spans: list[tuple[int, int]] = []
    for first, last in sorted(span for span in ends.items() if is_cycle(*span)):
        # One loop can have several jumps back, whose spans overlap without nesting.
        crossed = [span for span in spans if span[0] < first <= span[1] < last]
        spans = [span for span in spans if span not in crossed] + [(min(crossed, default=(first,))[0], last)]
    branches = [row for row, goal in enumerate(goals) if goal is not None]

    def taken(row: int) -> int:
        if goals[row] is None:
            return 0
        return runs[row] if leaves[row] else max(runs[row] - sum(runs[row + 1 : row + 2]), 0)

    def trips(first: int, last: int) -> float | None:
        jumps = [row for row in branches if not first <= row <= last and first <= goals[row] <= last]
        entries = sum(map(taken, jumps)) + (
            runs[first - 1] - taken(first - 1) if first and not leaves[first - 1] else 0
        )
        header = max(runs[row] for row in (first, *(goals[row] for row in jumps if taken(row))))
        return header / entries if entries else None

    counted = "hits" in rows.columns
    loops = [Loop(first, last, trips(first, last) if counted else None) for first, last in sorted(spans)]
    return [loop for loop in loops if loop.trips is None or loop.trips > 1]


def _limits(text: str) -> Iterator[tuple[str, int]]:
    """Each counter that a wait names, with how many of its queue may stay."""
    name, _, operands = text.partition(" ")
    if name == "s_waitcnt":
        named = re.findall(r"(\w+cnt)\((\d{1,3})\)", operands)
        yield from ((counter, int(most)) for counter, most in named)
        yield from (("vmcnt", 0), ("lgkmcnt", 0)) if operands == "0" else ()
    elif number := re.search(r"\b(0x[0-9a-f]{1,4}|\d{1,5})$", operands):
        value = int(number[1], 16 if "x" in number[1] else 10)
        # Of two counters, the first is in the upper byte.
        for place, counter in enumerate(reversed(name.removeprefix("s_waitcnt").split("_")[-2:])):
            yield counter, (value >> 8 * place) & 63


def find_awaited(rows: pl.DataFrame) -> list[list[int]]:
    """For each row, the rows that it waits for, the newest last. The hardware records no such link, so the
    rows that ran are walked in order, and each jump back is taken once."""
    spec, texts = instruction_spec(), rows["text"]
    dialect = next(each for each in spec.dialects if texts.str.contains(each.sign).any())
    apart = {counter: texts.str.contains(pattern) for counter, pattern in dialect.apart.items()}
    usual = ~reduce(or_, apart.values(), pl.Series([False]))
    members = {counter: texts.str.contains(pattern) & usual for counter, pattern in dialect.queues.items()}
    joins = {counter: own.to_list() for counter, own in (members | apart).items()}
    unordered, runs = texts.str.contains(spec.patterns["unordered"]).to_list(), _runs(rows)
    back = dict(rows.filter(pl.col("goes_to") <= pl.col("row")).select("row", "goes_to").rows())
    waits = {
        row: list(_limits(text))
        for row, text in rows.filter(pl.col("class") == "wait").select("row", "text").rows()
    }
    queues: dict[str, list[int]] = {counter: [] for counter in joins}
    awaited: list[dict[int, None]] = [{} for _ in runs]
    row = 0
    for _ in range(MOST_VISITS * len(runs)):
        if row >= len(runs):
            break
        if runs[row]:
            for counter, queue in queues.items():
                queue += [row] * joins[counter][row]
            for counter, most in waits.get(row, ()):
                queue = queues.get(counter, [])
                if len(queue) > most and not (most and any(unordered[each] for each in queue)):
                    awaited[row] |= dict.fromkeys(queue[: len(queue) - most])
                    del queue[: len(queue) - most]
        row = back.pop(row, row + 1) if runs[row] else row + 1
    # The nearest before the wait is the newest. Those after it are of the loop's previous trip.
    return [sorted(own, key=lambda each: (each < row, each)) for row, own in enumerate(awaited)]
