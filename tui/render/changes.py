"""Changes against a baseline. Each carries a mark, so that colour is not the only signal."""

from collections.abc import Sequence

from rich.text import Text

from wavescope.arch.catalogue import Metric
from wavescope.metrics.compare.changes import Change, MetricChange
from wavescope.metrics.compare.comparison import Comparison, Pair
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.kernels import KernelColumn
from wavescope.tui.render.layout import BAD, FAINT, GOOD, Cell, grid, squeezed, wrap
from wavescope.tui.render.pictures import Subject
from wavescope.tui.render.tables import abbreviated

MARKS = {"better": ("✓", GOOD), "worse": ("✗", BAD), "noise": ("≈", FAINT), "same": ("", FAINT)}
MANY_TIMES_PCT = 900
WORDS = {"better": "better", "worse": "worse", "noise": "within the spread"}
LEGEND = "✓ better, ✗ worse, ≈ within the spread over dispatches (±, one standard deviation)"


def change_text(change: Change) -> str:
    pct = change.pct
    if pct is None:
        return "from 0" if change.difference else numbers.UNKNOWN
    if pct >= MANY_TIMES_PCT:
        return f"{numbers.count(round(pct / 100 + 1))}×"
    return "0%" if abs(pct) < 0.05 else f"{pct:+.{1 if abs(pct) < 99.95 else 0}f}%"


def change_cell(change: Change) -> Text:
    mark, style = MARKS.get(change.verdict, ("", FAINT if change.difference is None else ""))
    return Text(f"{change_text(change)} {mark:1}", style)


def spread_text(change: Change) -> str:
    pct = change.spread_pct
    # Beside a change of many times, a share of the baseline would say nothing.
    shown = pct is not None and pct >= 0.05 and (change.pct or 0) < MANY_TIMES_PCT
    return "" if not (pct and shown) else f"±{pct:.{1 if pct < 9.95 else 0}f}%"


def change_sentence(change: Change, unit: str, width: int, lead: str = "") -> list[Text]:
    """Such as "2.64 ms → 1.93 ms: -27.0%, better (spread ±0.2%)"."""
    if change.base is None:
        return wrap(f"{lead}unknown in the baseline", width, FAINT)
    words = ", ".join(filter(None, [change_text(change), WORDS.get(change.verdict)]))
    spread = f" ({spread_text(change)})" if spread_text(change) else ""
    ends = " → ".join(numbers.brief(value, unit) for value in (change.base, change.new))
    return wrap(f"{lead}{ends}: {words}{spread}", width, MARKS.get(change.verdict, ("", ""))[1])


def pair_cell(pair: Pair) -> Text:
    return change_cell(pair.time) if pair.base and pair.new else Text(f"{pair.status}  ")


def change_column(comparison: Comparison) -> KernelColumn:
    pairs = comparison.by_new_rank
    return KernelColumn(
        "change", 8, lambda k: pair_cell(pairs[k.rank]), lambda k: pairs[k.rank].time.pct, keep=8
    )


def pair_label(pair: Pair, width: int) -> str:
    if pair.base and pair.new and pair.base.label != pair.new.label:
        both = f"{pair.base.label} → {pair.new.label}"
        return both if len(both) <= width else f"→ {squeezed(pair.new.label, width - 2)}"
    return squeezed(pair.kernel.label, width)


def pair_table(pairs: Sequence[Pair], width: int) -> list[Text]:
    rows: list[list[Cell]] = [
        [
            str(pair.new.rank) if pair.new else "",
            numbers.percent(pair.kernel.pct),
            *(numbers.duration(ns) for ns in (pair.time.base, pair.time.new)),
            pair_cell(pair),
            Text(spread_text(pair.time), FAINT),
            pair_label(pair, max(width - 46, 12)),
        ]
        for pair in pairs
    ]
    return grid([">#", ">share", ">base", ">new", ">change  ", ">spread", "kernel"], rows, width, 6)


def metric_change_table(changes: Sequence[MetricChange], width: int) -> list[Text]:
    """A heading, then a line for each. A narrow pane loses the spread, and then the baseline's value."""
    kept = [0, *([1] * (width >= 50)), 2, 3, *([4] * (width >= 60))]
    rows: list[list[Cell]] = []
    for each in changes:
        values = (numbers.brief(value, each.unit) for value in (each.change.base, each.change.new))
        name = abbreviated(each.metric.name, width - 11 * (len(kept) - 1))
        cells: list[Cell] = [name, *values, change_cell(each.change), Text(spread_text(each.change), FAINT)]
        rows.append([cells[n] for n in kept])
    titles = ["metric", ">base", ">new", ">change  ", ">spread"]
    return grid([titles[n] for n in kept], rows, width)


def verdict_changes(comparison: Comparison, pair: Pair, width: int) -> list[Text]:
    """The bound if it moved, and the findings that came or went."""
    if not (pair.base and pair.new):
        return []
    before, after = comparison.base.verdict(pair.base).bound, comparison.new.verdict(pair.new).bound
    was, now = verdicts.bound_text(before), verdicts.bound_text(after)
    lines = wrap(f"Bound: {was} → {now}", width) if was != now else []
    came, went = comparison.findings(pair)
    for label, findings, style in (("✓ Gone", went, GOOD), ("✗ New", came, BAD)):
        lines += [row for finding in findings for row in wrap(f"{label}: {finding.title}", width, style)]
    return lines


def kernel_change(comparison: Comparison, kernel: int, width: int) -> list[Text]:
    """One kernel's time against the baseline's."""
    pair = comparison.by_new_rank.get(kernel)
    if not (pair and pair.base and pair.new):
        return wrap("Not in the baseline.", width, FAINT)
    other = wrap(f"Baseline: {pair.base.label}", width, FAINT) if pair.base.label != pair.new.label else []
    return [*other, *change_sentence(pair.time, "ns", width)]


def metric_changes(subject: Subject, metrics: Sequence[Metric]) -> list[MetricChange]:
    """Empty without a baseline for this kernel."""
    pair = subject.comparison.by_new_rank.get(subject.kernel) if subject.comparison else None
    return subject.comparison.metrics(metrics, [pair]) if subject.comparison and pair and pair.base else []
