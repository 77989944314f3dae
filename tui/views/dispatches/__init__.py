"""A kernel's launches, one by one or by launch shape."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.analysis.channels import channel_metrics
from wavescope.metrics.analysis.dispatches import SHAPE, marked_dispatches
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import (
    FAINT,
    STRONG,
)
from wavescope.tui.render.page import Block, Facts, Page, Picture, Prose
from wavescope.tui.render.table import Row, Table
from wavescope.tui.views.dispatches.charts import charts
from wavescope.tui.views.dispatches.rows import Place, columns_of, metric_columns, place_of
from wavescope.tui.views.dispatches.shapes import shape_columns, shape_rows
from wavescope.tui.views.subject import Choices, Subject

PRINTED_ROWS = 50
OTHER_WORK = "Shapes with different grids may do different amounts of work."
MISSING = "This profile has no record of single calls."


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
    by_shape: bool | None = None  # by default, if there are several
    by_value: bool = False
    range_start: RangeStart | None = None


def has_data(subject: Subject) -> bool:
    return subject.profile.has_dispatches


def usable_keys(subject: Subject) -> Collection[str]:
    if _is_grouped(subject):
        return ("group", "order") if subject.metric else ("group",)
    several_calls = subject.profile.kernels[subject.kernel].dispatches > 1
    return [*(["group"] if has_shapes(subject) else []), *(["order", "mark"] if several_calls else [])]


def has_shapes(subject: Subject) -> bool:
    return subject.profile.shapes(_listed_scope(subject.scope).of_kernels(subject.kernel)).height > 1


def _is_grouped(subject: Subject) -> bool:
    chosen = subject.chosen(DispatchChoices).by_shape
    if chosen is None:
        return not (subject.printed or subject.scope.dispatches) and has_shapes(subject)
    return chosen


def page(subject: Subject, width: int, height: int) -> Page:
    choices = subject.chosen(DispatchChoices)
    grouped, ordered = _is_grouped(subject), choices.by_value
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
    marked = marked_dispatches(subject.evaluator, selection, metric)
    table = marked.with_columns(chosen=chosen)
    title = f"Dispatches by {'value' if ordered else 'id'}"
    if table.is_empty():
        return Page(title, [Prose("This kernel has no dispatches in the scope.")])
    if grouped:
        rows, title = shape_rows(subject.evaluator, selection, table), "Launch shapes, fastest first"
        if ordered and metric:
            rows, title = _by_value(rows), "Launch shapes by value"
    elif ordered:
        question = subject.evaluator.normalization, selection, metric
        rows = subject.profile.results.get("dispatches by value", question, lambda: _by_value(marked), 1)
        rows = rows.with_columns(chosen=chosen)
    else:
        rows = table
    unit = subject.evaluator.unit(metric) if metric else "ns"
    start = None if grouped else _range_start(subject)
    head = [*_summary(table, metric, unit, start), Prose(unknown, FAINT)][: max(height - 4, 0)]
    # The shapes are the answer, so the charts make way for a long list of them.
    if height >= 12 and not (grouped and rows.height > height // 3):
        head.append(Picture(charts(table, unit, min(width, 160), min(height // 5, 8))))
    choose = partial(shape_scope, subject) if grouped else partial(_dispatch_scope, subject, start)
    if grouped:
        columns = shape_columns(rows, metric_columns(metric, unit))
    else:
        columns = columns_of(rows, metric, unit, start)
    more = OTHER_WORK if grouped and rows["grid_size"].n_unique() > 1 else ""
    if subject.printed and rows.height > PRINTED_ROWS:
        rows, more = _most_telling(rows), f"{rows.height - PRINTED_ROWS:,} more; -d picks others."
    listing = Table(rows, columns, choose, "launch-shapes" if grouped else "dispatches")
    return Page(title, [listing, Prose(more, FAINT)], subject.profile.kernels[subject.kernel].label, head)


def _by_value(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort("value", descending=True, nulls_last=True, maintain_order=True)


def _most_telling(rows: pl.DataFrame) -> pl.DataFrame:
    """The chosen rows, then the marked ones and then the first ones, in their own order."""
    ordinary = pl.col("outlier").cast(int) + pl.col("warm_up").cast(int) == 0
    places = rows.select(pl.arg_sort_by(~pl.col("chosen"), ordinary, maintain_order=True)).to_series()
    return rows[places.head(PRINTED_ROWS).sort()]


def adjust(subject: Subject, action: str, target: object) -> DispatchChoices:
    now = subject.chosen(DispatchChoices)
    if action == "group":
        return replace(now, by_shape=not _is_grouped(subject))
    if action == "order":
        return replace(now, by_value=not now.by_value)
    at = target.at if isinstance(target, RowScope) else None
    # Marking the range's start again cancels the range.
    start = RangeStart(subject.kernel, subject.scope, at) if at and at != _range_start(subject) else None
    return replace(now, range_start=start)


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


def shape_scope(subject: Subject, row: Row) -> RowScope:
    listed, shape = _listed_scope(subject.scope), tuple((name, row[name]) for name in SHAPE)
    return RowScope(
        kernels=(subject.kernel,),
        gpus=listed.gpus,
        ranks=listed.ranks,
        shape=shape,
        shape_name=f"shape {row['name']}" if row["name"] else "",
        skip_first=listed.skip_first,
        within=listed.within,
        listed=listed,
    )


def _summary(table: pl.DataFrame, metric: Metric | None, unit: str, start: Place | None) -> list[Block]:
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
    return [Facts(counts, STRONG), Prose("No durations." if median is None else spread)]
