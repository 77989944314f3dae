"""A kernel's launches, one by one or by launch shape."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec
import polars as pl
from rich.text import Text

from wavescope.arch.catalogue import Metric
from wavescope.metrics.channels import channel_metrics
from wavescope.metrics.dispatches import SHAPE, by_shape, judged
from wavescope.metrics.selection import Selection
from wavescope.tui.render import numbers
from wavescope.tui.render.dispatch_charts import charts
from wavescope.tui.render.dispatch_rows import Place, Row, place_of, row_drawer
from wavescope.tui.render.layout import (
    FAINT,
    STRONG,
    OnDemand,
    Page,
    joined,
    wrap,
)
from wavescope.tui.render.pictures import Subject
from wavescope.tui.render.uprights import clipped

PRINTED_ROWS = 50


class Choice(Selection, frozen=True):
    """A scope that was chosen from this list. It remembers the list, which therefore does not shrink."""

    listed: Selection = Selection()
    at: Place | None = None  # the row that it was chosen on


@dataclass(eq=False)
class RangeStart:
    kernel: int
    scope: Selection  # the very object: any new scope ends the range
    at: Place


class _Targets(Sequence[Selection]):
    def __init__(self, rows: pl.DataFrame, choose: Callable[[Row], Selection]) -> None:
        self._rows, self._choose = rows, choose

    def __len__(self) -> int:
        return self._rows.height

    def __getitem__(self, index: Any) -> Any:
        return self._choose(self._rows.row(range(len(self))[index], named=True))


class _Listing(Page):
    """In print, a long list is cut down to its most telling rows."""

    printed: Sequence[int] = ()

    def lines(self) -> list[Text]:
        left_out = len(self.rows) - len(self.printed)
        more = [Text(f"{left_out:,} more; -d picks others.", FAINT)] * bool(left_out)
        return [*self.head, *(self.rows[index] for index in self.printed), *more]


def page(subject: Subject, width: int, height: int) -> Page:
    grouped, ordered = (subject.choices.get(f"dispatches.{what}", False) for what in ("group", "order"))
    listed, metric, unknown = _listed(subject.scope), subject.metric, ""
    selection = listed.of_kernels(subject.kernel)
    if metric and metric in channel_metrics(subject.profile.catalogue):
        unknown = f"{metric.name} has a value for each channel: see the channels view."
    elif metric and (reason := subject.evaluator.values([metric], selection)[0].unavailable):
        unknown = f"{metric.name} is unknown: {reason}."
    metric = None if unknown else metric
    chosen = subject.scope.dispatch_filter() & subject.scope.group_filter() & subject.scope.splits_groups
    table = judged(subject.evaluator, selection, metric).with_columns(chosen=chosen)
    title = f"{'Launch shapes' if grouped else 'Dispatches'} by {'value' if ordered else 'id'}"
    if table.is_empty():
        return Page(title, wrap("This kernel has no dispatches in the scope.", width))
    rows = by_shape(table) if grouped else table
    rows = rows.sort("value", descending=True, nulls_last=True, maintain_order=True) if ordered else rows
    unit = subject.evaluator.unit(metric) if metric else "ns"
    start = None if grouped else _range_start(subject)
    names, draw = row_drawer(rows, metric, unit, start, width)
    head = [*_summary(table, metric, unit, start, width), *wrap(unknown, width, FAINT)]
    head += charts(table, unit, min(width, 160), min(height // 5, 8)) if height >= 12 else []
    head = [*head[: max(height - 4, 0)], *[Text()] * (height > 20), names]
    choose = partial(_shape_choice, subject) if grouped else partial(_dispatch_choice, subject, start)
    ordinary = pl.col("outlier").cast(int) + pl.col("warm_up").cast(int) == 0
    telling = rows.select(pl.arg_sort_by(~pl.col("chosen"), ordinary, maintain_order=True))
    return _Listing(
        title,
        OnDemand(rows.height, draw),
        clipped(head, width),
        subject.profile.kernels[subject.kernel].label,
        _Targets(rows, choose),
        telling.to_series().head(PRINTED_ROWS).sort().to_list(),
    )


def adjusted(subject: Subject, what: str, target: object) -> dict[str, Any]:
    if what != "mark":
        return {f"dispatches.{what}": not subject.choices.get(f"dispatches.{what}")}
    at, start = target.at if isinstance(target, Choice) else None, _range_start(subject)
    # On the start itself, the key takes it back.
    return {"dispatches.mark": RangeStart(subject.kernel, subject.scope, at) if at and at != start else None}


def _listed(scope: Selection) -> Selection:
    return (
        scope.listed if isinstance(scope, Choice) else msgspec.structs.replace(scope, dispatches=(), shape=())
    )


def _range_start(subject: Subject) -> Place | None:
    start: RangeStart | None = subject.choices.get("dispatches.mark")
    return start.at if start and start.kernel == subject.kernel and start.scope is subject.scope else None


def _dispatch_choice(subject: Subject, start: Place | None, row: Row) -> Choice:
    """Ranks number their dispatches alike, so an id alone would not do."""
    listed, profile, at = _listed(subject.scope), subject.profile, place_of(row)
    (first, first_rank, _), (last, rank, gpu) = start or at, at
    one_rank = len(profile.ranks) > 1 and rank == first_rank
    one_gpu = len(profile.gpus) > 1 and start in (None, at)
    return Choice(
        # The explorer moves to the first of a scope's kernels.
        kernels=tuple(sorted(listed.kernels, key=lambda rank: rank != subject.kernel)),
        dispatches=((min(first, last), max(first, last)),),
        gpus=(gpu,) if one_gpu and gpu is not None else listed.gpus,
        ranks=(rank,) if one_rank and rank is not None else listed.ranks,
        listed=listed,
        at=at,
    )


def _shape_choice(subject: Subject, row: Row) -> Choice:
    listed, shape = _listed(subject.scope), tuple((name, row[name]) for name in SHAPE)
    return Choice((subject.kernel,), (), listed.gpus, listed.ranks, shape, listed)


def _summary(
    table: pl.DataFrame, metric: Metric | None, unit: str, start: Place | None, width: int
) -> list[Text]:
    value = pl.col("value")
    low, median, high, shapes, warm, outliers, chosen = table.select(
        value.min().alias("low"),
        value.median().alias("median"),
        value.max(),
        pl.n_unique("shape"),
        pl.sum("warm_up", "outlier", "chosen"),
    ).row(0)
    low, middle, high = (numbers.brief(each, unit) for each in (low, median, high))
    counts = [
        numbers.counted(table.height, "dispatch"),
        numbers.counted(shapes, "shape") * (shapes > 1),
        f"{warm:,} warm-up" * bool(warm),
        numbers.counted(outliers, "outlier") * bool(outliers),
        f"● {chosen:,} chosen" * bool(chosen),
        f"◆ range from {start[0]}" if start else "",
    ]
    name = f"{metric.name}{f' ({unit})' * (unit not in ('', '%', 'ns'))}" if metric else "Time"
    spread = f"{name}: median {middle}, from {low} to {high}" if low != high else f"{name}: {middle}"
    return [*joined(counts, width, STRONG), *wrap("No durations." if median is None else spread, width)]
