"""What changed against the baseline: in this kernel, and then in the others."""

from rich.text import Text

from wavescope.metrics.compare.changes import MetricChange, moved
from wavescope.metrics.compare.comparison import Comparison, Pair
from wavescope.metrics.contents import pick_tables
from wavescope.tui.render import changes, numbers
from wavescope.tui.render.layout import FAINT, STRONG, Page, PageBuilder, wrap
from wavescope.tui.render.pictures import Subject

TITLE = "What changed"
MOST_METRICS = 40
MOST_KERNELS = 20


def moved_metrics(comparison: Comparison, pair: Pair) -> list[MetricChange]:
    """Raw counters stand in only where no metric besides the time has moved."""
    profile = comparison.new.profile
    rows = [row for table in pick_tables(profile.catalogue, profile.counters, ()) for row in table.rows]
    collected = [row for row in rows if comparison.new.evaluator.collected(row.metric)]
    for raw in (False, True):
        metrics = [row.metric for row in collected if (row.id is None) == raw and row.metric.formula != "ns"]
        if found := moved(comparison.metrics(metrics, [pair])):
            return found
    return []


def page(subject: Subject, width: int, height: int) -> Page:
    comparison = subject.comparison
    if comparison is None:
        return Page(
            TITLE, wrap("There is no baseline. Start with --baseline PATH, or set one with b.", width)
        )
    pair, page = comparison.by_new_rank.get(subject.kernel), PageBuilder()
    page.add(changes.kernel_change(comparison, subject.kernel, width))
    if pair and pair.base:
        page.add(changes.verdict_changes(comparison, pair, width))
        found = moved_metrics(comparison, pair)
        head, *rows = changes.metric_change_table(found[:MOST_METRICS], width)
        page.gap().add([head] if found else wrap("No metric moved by 5% and more than its spread.", width))
        for change, row in zip(found, rows, strict=False):
            page.add([row], change.metric)
        if rest := len(found) - len(rows):
            page.add([Text(f"… and {rest} more that moved less", FAINT)])
    for status in ("added", "removed"):
        pairs = [each for each in comparison.pairs if each.status == status]
        page.gap().add([Text(f"{numbers.counted(len(pairs), 'kernel')} {status}", STRONG)] if pairs else [])
        for each in pairs[:MOST_KERNELS]:
            page.add([Text(f"{numbers.duration(each.kernel.total_ns):>8}  {each.kernel.label}")], each.new)
    page.gap().add(wrap(changes.LEGEND, width, FAINT))
    return page.build(TITLE, subject.timed_kernel().label)
