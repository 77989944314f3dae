"""A kernel's launches, one by one or by launch shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.analysis.channels import channel_metrics
from wavescope.metrics.analysis.dispatches import SHAPE, by_shape, marked_dispatches
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import (
    FAINT,
    STRONG,
    Drawn,
    OnDemand,
    clip,
    joined,
    wrap,
)
from wavescope.tui.views.dispatches.charts import charts
from wavescope.tui.views.dispatches.rows import Place, Row, place_of, row_drawer
from wavescope.tui.views.subject import Choices, Export, Subject

PRINTED_ROWS = 50


class RowScope(Selection, frozen=True):
    """A scope that was chosen from this list. It remembers the list, which therefore does not shrink."""

    listed: Selection = Selection()
    at: Place | None = None  # the row that it was chosen on


@dataclass(eq=False)
class RangeStart:
    kernel: int
    scope: Selection  # compared by identity, so that any new scope ends the range
    at: Place


class DispatchChoices(Choices, frozen=True):
    by_shape: bool = False
    by_value: bool = False
    range_start: RangeStart | None = None


class _Listing(Drawn):
    """In print, a long list is cut down to its most telling rows."""

    printed: Sequence[int] = ()

    def lines(self) -> list[Text]:
        left_out = len(self.rows) - len(self.printed)
        more = [Text(f"{left_out:,} more; -d picks others.", FAINT)] if left_out else []
        return [*self.head, *(self.rows[index] for index in self.printed), *more]


def page(subject: Subject, width: int, height: int) -> Drawn:
    choices = subject.chosen(DispatchChoices)
    grouped, ordered = choices.by_shape, choices.by_value
    listed, metric, unknown = _listed_scope(subject.scope), subject.metric, ""
    selection = listed.of_kernels(subject.kernel)
    if metric and metric in channel_metrics(subject.profile.catalogue):
        unknown = f"{metric.name} has a value for each channel: see the channels view."
    elif metric and (reason := subject.evaluator.values([metric], selection)[0].unavailable):
        unknown = f"{metric.name} is unknown: {reason}."
    metric = None if unknown else metric
    chosen = (
        subject.scope.dispatch_filter()
        & subject.scope.group_filter()
        & bool(subject.scope.dispatches or subject.scope.shape)
    )
    table = marked_dispatches(subject.evaluator, selection, metric).with_columns(chosen=chosen)
    title = f"{'Launch shapes' if grouped else 'Dispatches'} by {'value' if ordered else 'id'}"
    if table.is_empty():
        return Drawn(title, wrap("This kernel has no dispatches in the scope.", width))
    rows = by_shape(table) if grouped else table
    rows = rows.sort("value", descending=True, nulls_last=True, maintain_order=True) if ordered else rows
    unit = subject.evaluator.unit(metric) if metric else "ns"
    start = None if grouped else _range_start(subject)
    names, draw = row_drawer(rows, metric, unit, start, width)
    head = [*_summary(table, metric, unit, start, width), *wrap(unknown, width, FAINT)]
    head += charts(table, unit, min(width, 160), min(height // 5, 8)) if height >= 12 else []
    head = [*head[: max(height - 4, 0)], *([Text()] if height > 20 else []), names]
    choose = partial(_shape_scope, subject) if grouped else partial(_dispatch_scope, subject, start)
    ordinary = pl.col("outlier").cast(int) + pl.col("warm_up").cast(int) == 0
    telling = rows.select(pl.arg_sort_by(~pl.col("chosen"), ordinary, maintain_order=True))
    return _Listing(
        title,
        OnDemand(rows.height, draw),
        clip(head, width),
        subject.profile.kernels[subject.kernel].label,
        OnDemand(rows.height, lambda index: choose(rows.row(index, named=True))),
        printed=telling.to_series().head(PRINTED_ROWS).sort().to_list(),
    )


def adjust(subject: Subject, action: str, target: object) -> DispatchChoices:
    now = subject.chosen(DispatchChoices)
    if action == "group":
        return replace(now, by_shape=not now.by_shape)
    if action == "order":
        return replace(now, by_value=not now.by_value)
    at = target.at if isinstance(target, RowScope) else None
    # Marking the range's start again cancels the range.
    start = RangeStart(subject.kernel, subject.scope, at) if at and at != _range_start(subject) else None
    return replace(now, range_start=start)


def export(subject: Subject, table: str) -> Export:
    from wavescope.metrics.export.frames import dispatch_batches

    if isinstance(subject.scope, RowScope):
        subject = replace(subject, scope=subject.scope.listed)
    metrics = [*filter(None, [subject.metric]), *subject.columns]
    choices, batches = (
        subject.chosen(DispatchChoices),
        dispatch_batches(subject.evaluator, subject.selection, metrics),
    )
    if choices.by_shape:
        known = subject.metric and subject.evaluator.collected(subject.metric)
        marked = marked_dispatches(subject.evaluator, subject.selection, subject.metric if known else None)
        rows, order = by_shape(marked.with_columns(chosen=False)).drop("shape", "chosen"), "value"
    elif choices.by_value:
        rows, order = pl.concat(batches), subject.metric.key if subject.metric else "ns"
    else:
        return Export(batches)
    return Export(
        [
            rows.sort(order, descending=True, nulls_last=True, maintain_order=True)
            if choices.by_value
            else rows
        ]
    )


def _listed_scope(scope: Selection) -> Selection:
    return scope.listed if isinstance(scope, RowScope) else replace(scope, dispatches=(), shape=())


def _range_start(subject: Subject) -> Place | None:
    start = subject.chosen(DispatchChoices).range_start
    return start.at if start and start.kernel == subject.kernel and start.scope is subject.scope else None


def _dispatch_scope(subject: Subject, start: Place | None, row: Row) -> RowScope:
    """Ranks number their dispatches alike, so an id alone would not do."""
    listed, profile, at = _listed_scope(subject.scope), subject.profile, place_of(row)
    (first, first_rank, _), (last, rank, gpu) = start or at, at
    one_rank = len(profile.ranks) > 1 and rank == first_rank
    one_gpu = len(profile.gpus) > 1 and start in (None, at)
    return RowScope(
        # The explorer moves to the first of a scope's kernels.
        kernels=tuple(sorted(listed.kernels, key=lambda number: number != subject.kernel)),
        dispatches=((min(first, last), max(first, last)),),
        gpus=(gpu,) if one_gpu and gpu is not None else listed.gpus,
        ranks=(rank,) if one_rank and rank is not None else listed.ranks,
        listed=listed,
        at=at,
    )


def _shape_scope(subject: Subject, row: Row) -> RowScope:
    listed, shape = _listed_scope(subject.scope), tuple((name, row[name]) for name in SHAPE)
    return RowScope(
        (subject.kernel,), (), listed.gpus, listed.ranks, shape, (), listed.skip_first, listed.within, listed
    )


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
        numbers.counted(shapes, "shape") if shapes > 1 else "",
        f"{warm:,} warm-up" if warm else "",
        numbers.counted(outliers, "outlier") if outliers else "",
        f"● {chosen:,} chosen" if chosen else "",
        f"◆ range from {start[0]}" if start else "",
    ]
    name = f"{metric.name}{f' ({unit})' if unit not in ('', '%', 'ns') else ''}" if metric else "Time"
    spread = f"{name}: median {middle}, from {low} to {high}" if low != high else f"{name}: {middle}"
    return [*joined(counts, width, STRONG), *wrap("No durations." if median is None else spread, width)]
