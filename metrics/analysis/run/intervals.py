"""Arithmetic on frames of intervals, with `start` and `end`."""

import polars as pl

START, END = pl.col("start"), pl.col("end")


def newly_covered(among: pl.Expr | bool = True) -> pl.Expr:
    """In a frame sorted by start: what each of these intervals adds to the union of those before it."""
    reached = pl.when(among).then(END).otherwise(0).cum_max().shift(fill_value=0)
    return pl.when(among).then((END - pl.max_horizontal(START, reached)).clip(lower_bound=0)).otherwise(0)


def merged(intervals: pl.DataFrame) -> pl.DataFrame:
    """Their union, as intervals in order that do not touch."""
    ordered = intervals.select("start", "end").sort("start").with_columns(END.cum_max())
    opens = (END.shift() < START).fill_null(True)
    return ordered.select(START.filter(opens), END.filter(opens.shift(-1, fill_value=True)))


class Cover:
    """How much of any stretch some intervals cover, at the cost of a binary search."""

    def __init__(self, intervals: pl.DataFrame) -> None:
        union = merged(intervals)
        self._starts, self._ends = union["start"], union["end"]
        self._before = (self._ends - self._starts).cum_sum()

    def until(self, times: pl.Series) -> pl.Series:
        last = self._last(times)
        beyond = (self._ends.gather(last) - times).clip(lower_bound=0)
        return (self._before.gather(last) - beyond).fill_null(0)

    def between(self, opens: pl.Series, closes: pl.Series) -> pl.Series:
        return self.until(closes) - self.until(opens)

    def holds(self, times: pl.Series) -> pl.Series:
        return (self._ends.gather(self._last(times)) >= times).fill_null(False)

    def _last(self, times: pl.Series) -> pl.Series:
        return last_at_or_before(self._starts, times)


def last_at_or_before(starts: pl.Series, times: pl.Series) -> pl.Series:
    """For each time, an index into the sorted starts, or null."""
    found = starts.search_sorted(times, "right").cast(pl.Int64) - 1
    return found.set((found < 0) | times.is_null(), None)


def _on_one_axis(records: pl.DataFrame, points: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """Each `thread` gets a stretch of the axis to itself. Points have a time `at`."""
    low, high = points.select(low=pl.min("at"), high=pl.max("at")).fill_null(0).row(0)
    threads = points["thread"].drop_nulls().unique().sort()
    offset = pl.col("thread").replace_strict(threads, pl.int_range(len(threads), eager=True), default=None)
    offset = offset.cast(pl.Int64) * (high - low + 3) - low
    # Clipping would lose the order of records that start before every point.
    ordered = records.with_row_index("record").filter(low < END, high >= START, END > START)
    ordered = ordered.sort("thread", "start", "end", descending=[False, False, True], maintain_order=True)
    placed = ordered.select("record", start=START.clip(low) + offset, end=END.clip(None, high + 1) + offset)
    return placed.drop_nulls(), points.select(pl.col("at") + offset).to_series()


def innermost(records: pl.DataFrame, points: pl.DataFrame) -> pl.Series:
    """For each point, the row of the record that started last of those that are open on its thread."""
    if records.is_empty():
        return pl.Series("record", [None], pl.UInt32).new_from_index(0, points.height)
    placed, times = _on_one_axis(records, points)
    found = _climb(placed["end"], last_at_or_before(placed["start"], times), times, _parents(placed["end"]))
    return placed["record"].gather(found)


def _climb(ends: pl.Series, found: pl.Series, limits: pl.Series, parents: pl.Series | None) -> pl.Series:
    """From each record that has ended by its limit, on to its parent."""
    while len(closed := (ends.gather(found) <= limits).fill_null(False).arg_true()):
        found = found.clone().scatter(
            closed, (found if parents is None else parents).gather(found.gather(closed))
        )
    return found


def _parents(ends: pl.Series) -> pl.Series:
    """A record's parent is the nearest before it that ends no sooner. All look for theirs at once."""
    outermost = (ends > ends.cum_max().shift()).fill_null(True)
    return _climb(ends, pl.int_range(len(ends), eager=True).shift().set(outermost, None), ends - 1, None)


class Nest:
    """One thread's named records, for questions about single moments."""

    def __init__(self, records: pl.DataFrame) -> None:
        self._records = records.select("name", "start", "end").sort("start", "end", descending=[False, True])
        self._parents = _parents(self._records["end"])

    def around(self, at: int) -> list[str]:
        names, row = [], self._records["start"].search_sorted(at, "right") - 1
        while row is not None and row >= 0:
            name, _, end = self._records.row(row)
            names += [name] if end > at else []
            row = self._parents[row]
        return names[::-1]


def spans(records: pl.DataFrame, points: pl.DataFrame) -> tuple[pl.Series, pl.DataFrame]:
    """The points' rows in an order in which each `record` is open at those from its `start` to its `end`."""
    placed, times = _on_one_axis(records, points)
    ordered = times.to_frame("at").with_row_index("point").drop_nulls().sort("at")
    edges = {
        edge: ordered["at"].search_sorted(placed[edge], "left").cast(pl.Int64) for edge in ("start", "end")
    }
    return ordered["point"], placed.with_columns(**edges)


def enclosed(records: pl.DataFrame, points: pl.DataFrame) -> pl.DataFrame:
    """Every pair of a `record` and a `point` that it is open at, by their rows."""
    order, placed = spans(records, points)
    pairs = (
        placed.select("record", point=pl.int_ranges(START, END, dtype=pl.UInt32))
        .explode("point")
        .drop_nulls()
    )
    return pairs.with_columns(order.gather(pairs["point"]))
