"""The page for the node under the tree's cursor."""

from collections.abc import Sequence

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue import Metric, Table
from wavescope.metrics.explain import explain
from wavescope.tui.explorer.state import State
from wavescope.tui.render import changes, detail
from wavescope.tui.render.layout import ACCENT, FAINT, STRONG, Page, wrap
from wavescope.tui.render.summary import PLAN_OFFER, summary_page
from wavescope.tui.render.tables import footnotes, metric_table


def node_page(state: State, width: int, height: int) -> Page:
    if state.metric:
        return metric_page(state, state.metric, width)
    if state.node.tables:
        return _branch_page(state, width)
    return summary_page(state.subject, width, height)


def metric_page(state: State, metric: Metric, width: int) -> Page:
    evaluator, selection = state.evaluator, state.selection
    [result] = evaluator.statistics([metric], selection)
    trend: list[float | None] = []
    if result.value is not None:
        values = evaluator.per_dispatch([metric], selection)[metric.key]
        trend = _resampled(values, width - len(detail.TREND_LABEL))
    derivation = detail.derivation(result, explain(evaluator, metric, selection), width)
    lines = detail.headline(result, trend, width)
    if any(gap.kind == "counter" for gap in evaluator.term(metric).gaps) and metric is state.metric:
        lines += wrap(PLAN_OFFER, width, ACCENT)
    for each in changes.metric_changes(state.subject, [metric]):
        lines += changes.change_sentence(each.change, each.unit, width)
    return Page(metric.name, [*lines, Text(), *derivation], note=state.node.id * (metric is state.metric))


def _resampled(values: pl.Series, most: int) -> list[float | None]:
    """The means of equal runs of dispatches."""
    run = pl.int_range(pl.len()) * min(max(most, 2), len(values)) // pl.len()
    frame = values.alias("value").to_frame().group_by(run.alias("run"), maintain_order=True).mean()
    return frame["value"].to_list()


def _branch_page(state: State, width: int) -> Page:
    node = state.node
    several = len(node.tables) > 1
    rows: list[Text] = []
    targets: list[Metric | None] = []

    def add(lines: Sequence[Text], links: Sequence[Metric] = ()) -> None:
        rows.extend(lines)
        targets.extend([None] * (len(lines) - len(links)) + list(links))

    add(wrap(node.about if several else node.tables[0].about, min(width, 110), FAINT))
    hidden = [child.tables[0] for child in node.children if several and not child.collected]
    for table in sorted(node.tables, key=hidden.__contains__):
        add([Text(), Text(table.title, STRONG)] if several else [])
        # Per-channel counters are nine tenths of a file. They are read only for their own table.
        if several and _by_channel(table):
            add([Text("One row per L2 channel: unfold to see them.", FAINT)])
            continue
        listed = sorted(
            table.expanded(state.evaluator.channels),
            key=lambda row: not state.evaluator.collected(row.metric),
        )
        results = state.evaluator.statistics((row.metric for row in listed), state.selection)
        metrics = [row.metric for row in listed]
        if compared := changes.metric_changes(state.subject, metrics):
            add(changes.metric_change_table(compared, width), [each.metric for each in compared])
        else:
            add(metric_table(listed, {r.metric.key: r for r in results}, width), metrics)
        add(footnotes(results, width))
    return Page(node.title, rows, note=node.id, targets=targets)


def _by_channel(table: Table) -> bool:
    return table.per_channel or any("[" in row.metric.key for row in table.rows[:1])
