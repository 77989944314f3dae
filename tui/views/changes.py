"""What changed against the baseline: in this kernel, and then in the others."""

from rich.text import Text

from wavescope.arch.catalogue.contents import pick_tables
from wavescope.metrics.compare.changes import MetricChange, moved
from wavescope.metrics.compare.comparison import Comparison, Pair
from wavescope.tui.render import changes, numbers
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import FAINT, STRONG, Drawn, PageBuilder, wrap
from wavescope.tui.views.subject import Export, Subject

TITLE = "What changed"
MOST_METRICS = 40
MOST_KERNELS = 20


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
    for raw in (False, True):
        metrics = [row.metric for row in collected if (row.id is None) == raw and row.metric.formula != "ns"]
        if found := moved(each for each in comparison.metrics(metrics, [pair]) if not each.doubted):
            return found
    return []


def page(subject: Subject, width: int, height: int) -> Drawn:
    comparison = subject.comparison
    if comparison is None:
        other_way = hint(", or set one with {baseline}")
        return Drawn(TITLE, wrap(f"There is no baseline. Start with --baseline PATH{other_way}.", width))
    pair, page = comparison.by_new_kernel.get(subject.kernel), PageBuilder()
    page.add(changes.why_lines(comparison, pair, width) if pair else [])
    page.add(changes.kernel_change(comparison, subject.kernel, width))
    if pair and pair.base:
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


def export(subject: Subject, table: str) -> Export:
    """The kernel's time, and then every metric that moved."""
    from wavescope.metrics.export.frames import CHANGE, typed

    assert subject.comparison
    pair = subject.comparison.by_new_kernel[subject.kernel]
    time = {"key": "kernel.time", "name": "Mean time", "unit": "ns", "base": pair.time.base}
    time |= {"new": pair.time.new, **pair.time.record(), "verdict": pair.status}
    others = moved_metrics(subject.comparison, pair) if pair.base else []
    records = [time, *(change.record() for change in others)]
    return Export([typed(records, key=str, name=str, unit=str, base=float, new=float, **CHANGE)])
