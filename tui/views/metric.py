"""One metric in full."""

from collections.abc import Sequence

from rich.text import Text

from wavescope.metrics.evaluation import Result
from wavescope.metrics.explain import Explanation
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ACCENT, ALERT, FAINT, STRONG, bar, joined, sides, sparkline, wrap
from wavescope.tui.render.tables import DOUBT

TREND_LABEL = "per dispatch "
BETTER = {"higher": "higher is better", "lower": "lower is better", "neither": ""}


def headline(result: Result, trend: Sequence[float | None], width: int) -> list[Text]:
    if result.value is None:
        return wrap(f"unknown: {result.unavailable}", width, STRONG)
    lines = [Text.assemble((numbers.amount(result.value, result.unit), STRONG))]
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


def derivation(result: Result, explanation: Explanation, width: int) -> list[Text]:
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
