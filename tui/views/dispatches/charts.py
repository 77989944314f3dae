"""The trend and the histogram above a kernel's dispatches."""

import polars as pl
from rich.text import Text

from wavescope.metrics.analysis.dispatches import histogram, trend
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ACCENT, BAD, FAINT, STRONG
from wavescope.tui.render.uprights import beside, labels_at, uprights, with_scale

WARM = "yellow"
LEAST_WIDTH, WIDEST_BAR, MARGIN = 48, 6, 9


def charts(table: pl.DataFrame, unit: str, width: int, height: int) -> list[Text]:
    """`height` counts the bars, which have two lines below them."""
    if width < LEAST_WIDTH or table["value"].count() < 2:
        return []
    left = width * 3 // 5
    return beside(_trend(table, unit, left - 2, height), _histogram(table, unit, width - left, height), left)


def _trend(table: pl.DataFrame, unit: str, width: int, height: int) -> list[Text]:
    runs = trend(table, width - MARGIN).to_dicts()
    top = max(run["value"] or 0 for run in runs)
    size = min((width - MARGIN) // len(runs), WIDEST_BAR)
    shares: list[float | None] = []
    styles: list[str] = []
    foot = Text()
    for run in runs:
        mark, style = ("!", BAD) if run["outlier"] else ("w", WARM) if run["warm_up"] else ("", ACCENT)
        rule = ("━", STRONG) if run["chosen"] else ("─", FAINT)
        thick = size - (size > 2)
        shares += [run["value"] and top and run["value"] / top] * thick + [None] * (size - thick)
        styles += [style] * size
        foot += Text.assemble((mark, style), (rule[0] * (size - len(mark)), rule[1]))
    cells = len(shares)
    ends = [(0, str(table["id"][0])), (cells, str(table["id"][-1])), (cells // 2, "trend by id")]
    below = [foot, Text(labels_at(ends, cells), FAINT)]
    return with_scale(uprights(shares, styles, height), below, numbers.brief(top, unit), MARGIN)


def _histogram(table: pl.DataFrame, unit: str, width: int, height: int) -> list[Text]:
    margin = len(numbers.count(table.height)) + 1
    size = max((width - margin) // 24, 1)
    low, high, counts = histogram(table["value"], (width - margin) // size)
    shares = [count / max(counts) for count in counts for _ in range(size)]
    cells = len(shares)
    ends = [(0, numbers.brief(low, unit)), (cells, numbers.brief(high, unit)), (cells // 2, "histogram")]
    below = [Text("─" * cells, FAINT), Text(labels_at(ends, cells), FAINT)]
    return with_scale(uprights(shares, [ACCENT] * cells, height), below, numbers.count(max(counts)), margin)
