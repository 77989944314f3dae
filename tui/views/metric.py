"""One metric in full."""

from collections.abc import Sequence

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.evaluate.explain import Explanation, explain
from wavescope.metrics.evaluate.result import Result
from wavescope.tui.render import numbers
from wavescope.tui.render.changes import change_prose
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import (
    ACCENT,
    ALERT,
    FAINT,
    STRONG,
    bar,
    sparkline,
)
from wavescope.tui.render.page import Block, Facts, Figure, Gap, Page, Picture, Prose
from wavescope.tui.render.tables import DOUBT, ESTIMATE
from wavescope.tui.views.subject import Subject

PLAN_OFFER = "{plan} plans a run that collects them"
TREND_LABEL = "per dispatch "
BETTER = {"higher": "higher is better", "lower": "lower is better", "neither": ""}


def metric_page(subject: Subject, metric: Metric, width: int, note: str = "") -> Page:
    evaluator, selection = subject.evaluator, subject.selection
    [result] = evaluator.statistics([metric], selection)
    trend: list[float | None] = []
    if result.value is not None:
        values = evaluator.per_dispatch([metric], evaluator.narrow(selection, metric))[metric.key]
        trend = _run_means(values, width - len(TREND_LABEL))
    blocks = _headline(result, trend, width)
    if any(gap.kind == "counter" for gap in evaluator.term(metric).gaps) and metric is subject.metric:
        blocks.append(Prose(hint(PLAN_OFFER), ACCENT))
    blocks += (change_prose(each.change, each.unit) for each in subject.metric_changes([metric]))
    return Page(
        metric.name, [*blocks, Gap(), *_derivation(metric, explain(evaluator, metric, selection))], note
    )


def _run_means(values: pl.Series, most: int) -> list[float | None]:
    """The means of equal runs of dispatches."""
    run = pl.int_range(pl.len()) * min(max(most, 2), len(values)) // pl.len()
    frame = values.alias("value").to_frame().group_by(run.alias("run"), maintain_order=True).mean()
    return frame["value"].to_list()


def _headline(result: Result, trend: Sequence[float | None], width: int) -> list[Block]:
    if result.value is None:
        return [Prose(f"unknown: {result.unavailable}", STRONG)]
    value = ESTIMATE * bool(result.metric.estimate) + numbers.amount(result.value, result.unit)
    blocks: list[Block] = [Prose(value, STRONG)]
    if (share := result.pct_of_peak) is not None:
        of_peak = f" {numbers.percent(share)} of {numbers.brief(result.peak, result.unit)}"
        meter = Text.assemble(bar(share, min(max(width // 4, 8), 24)), of_peak * (result.unit != "%"))
        together = Text.assemble((value, STRONG), "  ", meter)
        blocks = [Picture([together])] if together.cell_len <= width else [*blocks, Picture([meter])]
    if len(trend) > 1 and result.mean is not None:
        spread = {"min": result.min, "mean": result.mean, "max": result.max}
        blocks.append(Facts([f"{name} {numbers.brief(each, result.unit)}" for name, each in spread.items()]))
        blocks.append(Picture([Text.assemble((TREND_LABEL, FAINT), sparkline(trend))]))
    elif len(trend) > 1:
        blocks.append(Prose("No single dispatch has all of its counters, so it has no min or max.", FAINT))
    return [*blocks, *(Prose(note, ALERT, f"{DOUBT} ") for note in result.notes)]


def _derivation(metric: Metric, explanation: Explanation) -> list[Block]:
    """What the metric means, its formula, and each input's value."""
    blocks: list[Block] = [Prose(metric.about), Gap(), Prose(explanation.formula or "", ACCENT, "= ")]
    for item in explanation.inputs:
        indent = "  " * (min(item.depth, 3) + 1)
        value = Text("missing", FAINT) if item.value is None else numbers.count(item.value)
        blocks += [Figure(indent + item.name, value), Prose(item.definition or "", FAINT, f"{indent}= ")]
    peak = f"peak {metric.peak}" if metric.peak and not metric.peak.isdigit() else ""
    return [*blocks, Gap(), Facts([metric.key, BETTER[metric.better], peak], FAINT)]
