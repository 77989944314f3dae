"""One kernel before and after, as a table whose rows fold."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue.contents import pick_tables
from wavescope.metrics.compare.changes import Change, MetricChange, distinct, moved
from wavescope.metrics.compare.comparison import Comparison, Pair
from wavescope.tui.render import numbers
from wavescope.tui.render.changes import change_cell, mean_cell, spread_text
from wavescope.tui.render.layout import FAINT, STRONG, Cell
from wavescope.tui.render.table import WANTED, Col, Row, Table
from wavescope.tui.render.tables import ESTIMATE, short_name
from wavescope.tui.render.variants import LAUNCH_FIGURES, launch_text

ACCOUNT, LAUNCH = "Where the time went", "Launch"
# A part of a node is listed if it has this share of all the movement, and this share of the time.
LEAST_MOVEMENT, LEAST_OF_TIME = 0.05, 0.005


class Line(NamedTuple):
    name: str
    before: Cell = ""
    after: Cell = ""
    change: Cell = ""
    note: str = ""
    target: Any = None
    parts: Sequence["Line"] = ()
    summary: str = ""  # the note while its parts are folded


def kernel_lines(comparison: Comparison, pair: Pair, most_metrics: int) -> list[Line]:
    sections = [
        Line(ACCOUNT, parts=_account(comparison, pair)),
        Line(LAUNCH, parts=_launch(comparison, pair)),
        _work(comparison, pair),
        _other_metrics(comparison, pair, most_metrics),
    ]
    rate = [_line("TFLOP/s", change, "", "roofline") for change in _rate(comparison, pair)]
    return [*_time(pair), *rate, *(each for each in sections if each.parts)]


def unfolded(
    lines: Sequence[Line], is_open: Callable[[Line], bool] = lambda _: True, depth: int = 0
) -> Iterator[tuple[int, Line]]:
    """The visible lines, each with its depth."""
    for line in lines:
        yield depth, line
        if is_open(line):
            yield from unfolded(line.parts, is_open, depth + 1)


def line_table(
    lines: Sequence[Line],
    is_open: Callable[[Line], bool] = lambda _: True,
    fold: Callable[[Line], Any] | None = None,
) -> Table:
    """`fold` gives the target of a line with parts. Without it the table is for print, and has no marks."""
    rows = list(unfolded(lines, is_open))

    def name(row: Row) -> Text:
        depth, line = rows[row["at"]]
        mark = "" if not fold else "  " if not line.parts else "▾ " if is_open(line) else "▸ "
        return Text("  " * depth + mark + line.name, "" if depth else STRONG)

    def note(row: Row) -> Text:
        line = rows[row["at"]][1]
        return Text(line.note if is_open(line) else line.summary or line.note, FAINT)

    def target(row: Row) -> Any:
        line = rows[row["at"]][1]
        return fold(line) if fold and line.parts else line.target

    columns = [
        Col("at", kind="text", draw=name),
        Col("at", "before", draw=lambda row: rows[row["at"]][1].before),
        Col("at", "after", draw=lambda row: rows[row["at"]][1].after),
        Col("at", "change  ", draw=lambda row: rows[row["at"]][1].change),
        Col("at", kind="name", draw=note, keep=WANTED),
    ]
    return Table(pl.DataFrame({"at": range(len(rows))}), columns, target)


def _line(name: str, change: Change, unit: str, target: Any = None) -> Line:
    before, after = numbers.brief(change.base, unit), numbers.brief(change.new, unit)
    return Line(name, before, after, change_cell(change), spread_text(change), target)


def _time(pair: Pair) -> list[Line]:
    if not (pair.base and pair.new) or pair.time.pct is None:
        return []
    before, after = pair.base.dispatches, pair.new.dispatches
    calls = f"{numbers.counted(after, 'call')} each" if before == after else f"{before:,} → {after:,} calls"
    line = _line("Time", pair.time, "ns", "dispatches")
    note = ", ".join(filter(None, [line.note, calls]))
    return [line._replace(before=mean_cell(pair.base), after=mean_cell(pair.new), note=note)]


def _rate(comparison: Comparison, pair: Pair) -> list[Change]:
    assert pair.base and pair.new
    before, after = comparison.base.verdict(pair.base).roofline, comparison.new.verdict(pair.new).roofline
    if not (before and after):
        return []
    return [Change(before.gflops / 1000, after.gflops / 1000)]


def _account(comparison: Comparison, pair: Pair) -> list[Line]:
    """The nodes of the first level, each with those of its parts that moved much."""
    times, metrics = comparison.account(pair), comparison.new.profile.catalogue.metrics
    moves = {key: change.difference or 0 for key, change in times.items()}
    tops = [key for key in times if not metrics[key].part_of]
    least = max(
        LEAST_MOVEMENT * sum(abs(moves[key]) for key in tops),
        LEAST_OF_TIME * sum(times[key].new or 0 for key in tops),
    )

    def line(key: str, name: str) -> Line:
        about = ESTIMATE if metrics[key].estimate else ""
        before, after = (numbers.duration(round(ns or 0)) for ns in (times[key].base, times[key].new))
        return Line(
            name, about + before, about + after, f"{about}{_signed(moves[key])}  ", target=metrics[key]
        )

    def with_parts(top: str) -> Line:
        own = (key for key in times if metrics[key].part_of == top and abs(moves[key]) > least)
        keys = sorted(own, key=lambda key: -abs(moves[key]))
        whole = line(top, metrics[top].name.lower())
        if len(keys) == 1 and times[keys[0]].equals(times[top]):
            return whole._replace(note=short_name(metrics[keys[0]]))
        parts = [line(key, short_name(metrics[key])) for key in keys]
        # A part can move by more than the whole, where others move the other way.
        rest = moves[top] - sum(moves[key] for key in keys)
        if keys and abs(rest) > least and rest * moves[keys[0]] < 0:
            parts.append(Line("the rest", change=f"{ESTIMATE}{_signed(rest)}  "))
        summary = f"{parts[0].name} {str(parts[0].change).strip()}" if parts else ""
        if keys and abs(moves[keys[0]]) > abs(moves[top]):
            summary += f", the rest {ESTIMATE}{_signed(moves[top] - moves[keys[0]])}"
        return whole._replace(parts=parts, summary=summary)

    return list(map(with_parts, tops))


def _signed(ns: float) -> str:
    sign = "" if not round(ns) else "-" if ns < 0 else "+"
    return sign + numbers.duration(round(abs(ns)))


def _launch(comparison: Comparison, pair: Pair) -> list[Line]:
    changes = comparison.launch(pair)
    return [
        Line(figure.title, launch_text(name, change.base), launch_text(name, change.new))
        for name, figure in LAUNCH_FIGURES.items()
        if (change := changes.get(name)) and change.difference
    ]


def _work(comparison: Comparison, pair: Pair) -> Line:
    why = comparison.why(pair)

    def line(name: str, change: Change) -> Line:
        own = _line(name, change, "bytes" if name.endswith("bytes") else "")
        about = ESTIMATE if name in why.estimates else ""
        return own._replace(before=f"{about}{own.before}", after=f"{about}{own.after}")

    work = why.changed_work
    return Line("Work", parts=[line(*each) for each in work.items()], summary=", ".join(work))


def _other_metrics(comparison: Comparison, pair: Pair, most: int) -> Line:
    if not (most and comparison.base.profile.counters and comparison.new.profile.counters):
        return Line("")
    figures = *comparison.launch(pair).values(), *comparison.why(pair).changed_work.values()
    found = distinct(moved_metrics(comparison, pair), [pair.time, *_rate(comparison, pair), *figures])
    parts = [_line(each.metric.name, each.change, each.unit, each.metric) for each in found[:most]]
    if found[most:]:
        parts.append(Line(f"… and {len(found) - most} that moved less"))
    none = [Line("none clearly, by 5% or more")]
    return Line(
        "Other metrics that moved", parts=parts or none, summary=numbers.counted(len(found), "metric")
    )


def moved_metrics(comparison: Comparison, pair: Pair) -> list[MetricChange]:
    """Raw counters stand in only where no metric besides the time has moved."""
    profile = comparison.new.profile
    rows = [row for table in pick_tables(profile.catalogue, profile.counters, ()) for row in table.rows]
    # The account is shown in microseconds, since its shares mean little once the whole has changed.
    collected = [
        r
        for r in rows
        if comparison.new.evaluator.collected(r.metric) and not r.metric.key.startswith("account.")
    ]
    # A unit's share of the whole time is nearly its busy bar's figure again.
    book, keys = profile.catalogue.rulebook, {row.metric.key for row in collected}
    twins = {unit.share for unit in book.units.values() if book.gauges.get(unit.title) in keys - {unit.share}}
    collected = [row for row in collected if row.metric.key not in twins]
    for raw in (False, True):
        metrics = [row.metric for row in collected if (row.id is None) == raw and row.metric.formula != "ns"]
        if found := moved(each for each in comparison.metrics(metrics, [pair]) if not each.doubted):
            return found
    return []
