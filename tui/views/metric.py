"""One metric in full."""

from collections.abc import Sequence

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric, Row, Table
from wavescope.metrics.evaluate.explain import Explanation, explain
from wavescope.metrics.evaluate.result import Result
from wavescope.tui.render import numbers
from wavescope.tui.render.changes import change_sentence
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import (
    ACCENT,
    ALERT,
    FAINT,
    STRONG,
    Drawn,
    bar,
    joined,
    sides,
    sparkline,
    wrap,
)
from wavescope.tui.render.tables import DOUBT, ESTIMATE
from wavescope.tui.views.subject import Export, Subject

PLAN_OFFER = "{plan} plans a run that collects them"
TREND_LABEL = "per dispatch "
BETTER = {"higher": "higher is better", "lower": "lower is better", "neither": ""}


def metric_page(subject: Subject, metric: Metric, width: int, note: str = "") -> Drawn:
    evaluator, selection = subject.evaluator, subject.selection
    [result] = evaluator.statistics([metric], selection)
    trend: list[float | None] = []
    if result.value is not None:
        values = evaluator.per_dispatch([metric], evaluator.narrow(selection, metric))[metric.key]
        trend = _run_means(values, width - len(TREND_LABEL))
    explained = _derivation(result, explain(evaluator, metric, selection), width)
    lines = _headline(result, trend, width)
    if any(gap.kind == "counter" for gap in evaluator.term(metric).gaps) and metric is subject.metric:
        lines += wrap(hint(PLAN_OFFER), width, ACCENT)
    for each in subject.metric_changes([metric]):
        lines += change_sentence(each.change, each.unit, width)
    return Drawn(metric.name, [*lines, Text(), *explained], note=note)


def _run_means(values: pl.Series, most: int) -> list[float | None]:
    """The means of equal runs of dispatches."""
    run = pl.int_range(pl.len()) * min(max(most, 2), len(values)) // pl.len()
    frame = values.alias("value").to_frame().group_by(run.alias("run"), maintain_order=True).mean()
    return frame["value"].to_list()


def export_values(subject: Subject, rows: list[Row]) -> Export:
    from wavescope.metrics.export import frames
    from wavescope.metrics.export.report import Report

    report = Report.build(subject.evaluator, subject.selection, [Table("", "", "", tuple(rows))])
    frame = frames.metric_frame(report)
    if compared := subject.metric_changes([row.metric for row in rows]):
        changes = frames.typed((each.record() for each in compared), key=str, base=float, **frames.CHANGE)
        frame = frame.join(changes, "key", "left", maintain_order="left")
    return Export([frame])


def _headline(result: Result, trend: Sequence[float | None], width: int) -> list[Text]:
    if result.value is None:
        return wrap(f"unknown: {result.unavailable}", width, STRONG)
    lines = [
        Text.assemble(
            (ESTIMATE if result.metric.estimate else "", STRONG),
            (numbers.amount(result.value, result.unit), STRONG),
        )
    ]
    if (share := result.pct_of_peak) is not None:
        of_peak = (
            ""
            if result.unit == "%"
            else f" {numbers.percent(share)} of {numbers.brief(result.peak, result.unit)}"
        )
        meter = Text.assemble(bar(share, min(max(width // 4, 8), 24)), of_peak)
        if lines[0].cell_len + 2 + meter.cell_len <= width:
            lines[0] = Text.assemble(lines[0], "  ", meter)
        else:
            lines.append(meter)
    if len(trend) > 1 and result.mean is not None:
        spread = {"min": result.min, "mean": result.mean, "max": result.max}
        lines += joined(
            (f"{name} {numbers.brief(value, result.unit)}" for name, value in spread.items()), width
        )
        lines.append(Text.assemble((TREND_LABEL, FAINT), sparkline(trend)))
    elif len(trend) > 1:
        lines += wrap("No single dispatch has all of its counters, so it has no min or max.", width, FAINT)
    for note in result.notes:
        lines += wrap(note, width, ALERT, f"{DOUBT} ")
    return lines


def _derivation(result: Result, explanation: Explanation, width: int) -> list[Text]:
    """What the metric means, its formula, and each input's value."""
    metric = result.metric
    lines = wrap(metric.about, min(width, 100))
    if explanation.formula:
        lines += [Text(), *wrap(explanation.formula, width, ACCENT, "= ")]
    column = min(width, 64)
    for item in explanation.inputs:
        indent = "  " * (min(item.depth, 3) + 1)
        value = numbers.count(item.value) if item.value is not None else "missing"
        lines.append(
            sides(Text(indent + item.name), Text(value, FAINT if item.value is None else ""), column)
        )
        if item.definition:
            lines += wrap(item.definition, width, FAINT, f"{indent}= ")
    peak = f"peak {metric.peak}" if metric.peak and not metric.peak.isdigit() else ""
    return [*lines, Text(), *joined([metric.key, BETTER[metric.better], peak], width, FAINT)]
