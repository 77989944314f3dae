"""Changes against a baseline. Each carries a mark, so that colour is not the only signal."""

from collections.abc import Sequence

from rich.text import Text

from wavescope.metrics.compare.changes import Change, MetricChange
from wavescope.metrics.compare.comparison import Comparison, Pair
from wavescope.metrics.compare.factors import Why
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.hints import hint
from wavescope.tui.render.kernels import KernelColumn
from wavescope.tui.render.layout import BAD, FAINT, GOOD, STRONG, Cell, grid, squeeze, wrap
from wavescope.tui.render.tables import ESTIMATE, abbreviate, short_name

MARKS = {"better": ("✓", GOOD), "worse": ("✗", BAD), "noise": ("≈", FAINT), "same": ("", FAINT)}
MANY_TIMES_PCT = 900
UNCHANGED = 0.05  # a ratio this near to 1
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
    pairs = comparison.by_new_kernel
    return KernelColumn(
        "change", 8, lambda k: pair_cell(pairs[k.number]), lambda k: pairs[k.number].time.pct, keep=8
    )


def pair_label(pair: Pair, width: int) -> str:
    if pair.base and pair.new and pair.base.label != pair.new.label:
        both = f"{pair.base.label} → {pair.new.label}"
        return both if len(both) <= width else f"→ {squeeze(pair.new.label, width - 2)}"
    return squeeze(pair.kernel.label, width)


def pair_table(pairs: Sequence[Pair], width: int) -> list[Text]:
    rows: list[list[Cell]] = [
        [
            str(pair.new.number) if pair.new else "",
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
    kept = [0, *([1] if width >= 50 else []), 2, 3, *([4] if width >= 60 else [])]
    rows: list[list[Cell]] = []
    for each in changes:
        values = (numbers.brief(value, each.unit) for value in (each.change.base, each.change.new))
        name = abbreviate(each.metric.name, width - 11 * (len(kept) - 1))
        change = Text("in doubt?", FAINT) if each.doubted else change_cell(each.change)
        cells: list[Cell] = [name, *values, change, Text(spread_text(each.change), FAINT)]
        rows.append([cells[n] for n in kept])
    titles = ["metric", ">base", ">new", ">change  ", ">spread"]
    return grid([titles[n] for n in kept], rows, width)


def why_sentence(why: Why) -> str:
    """Such as "27% faster: 0.69× the bytes, at 1.06× the time per byte"."""
    if (ratio := why.ratio) is None:
        return ""
    times, word = (1 / ratio, "faster") if ratio < 1 else (ratio, "slower")
    size = f"{times:.{1 if times < 99.5 else 0}f}×" if times >= 2 else numbers.percent(100 * abs(ratio - 1))
    if why.time.verdict in ("better", "worse"):
        lead = f"{size} {word}"
    else:
        doubt = {"noise": ", within the spread", "changed": ", from one call on each side"}.get(
            why.time.verdict, ""
        )
        lead = f"No clear change ({change_text(why.time)}{doubt})"
    first, *rest = [f"{numbers.factor(each.ratio)} the {each.name}" for each in why.factors] or [""]
    return f"{lead}: {first}, at {', '.join(rest)}" if first else lead


def why_lines(comparison: Comparison, pair: Pair, width: int) -> list[Text]:
    """The factors, the cause on each side, each node's change, and the findings that came or went."""
    if not (pair.base and pair.new):
        return []
    why = comparison.why(pair)
    sentence = why_sentence(why)
    if why.ratio and why.time.difference != pair.time.difference:
        # The table's row is of all calls, which outliers can turn the other way.
        differs = why.time.verdict != pair.time.verdict
        sentence += f" (without outlier calls{f'; {change_text(pair.time)} with them' if differs else ''})"
    lines = wrap(
        sentence,
        width,
        f"{STRONG} {MARKS.get(why.time.verdict, ('', ''))[1]}".replace(f" {FAINT}", "").strip(),
    )
    if why.cycles:
        rest = (
            "the kernel did not change"
            if abs(why.cycles - 1) < UNCHANGED
            else "the kernel itself changed less"
        )
        lines += wrap(
            f"The clock explains most of it: {rest} ({numbers.factor(why.cycles)} the cycles).", width, STRONG
        )
    was, now = (
        verdicts.cause_text(side.verdict(kernel).cause)
        for side, kernel in ((comparison.base, pair.base), (comparison.new, pair.new))
    )
    lines += wrap(f"Cause: {was} → {now}" if was != now else f"Cause: {was} on both sides", width)
    lines += _node_lines(comparison, pair, width)
    moved = [
        f"{each.name} {numbers.factor(each.ratio)}" for each in why.work if abs(each.ratio - 1) >= UNCHANGED
    ]
    lines += wrap(f"Work: {', '.join(moved)}", width, hang="  ") if moved else []
    came, went = comparison.findings(pair)
    for label, every in (("Gone", went), ("New", came)):
        findings = [each for each in every if each.severity == "warn"]
        lines += (
            wrap(f"{label}: {'; '.join(each.title for each in findings)}", width, hang="  ")
            if findings
            else []
        )
    return lines


def _node_lines(comparison: Comparison, pair: Pair, width: int) -> list[Text]:
    """A line for each part of the account, with those of its own parts that moved much."""
    moves, metrics = comparison.account_changes(pair), comparison.new.profile.catalogue.metrics
    tops = [key for key in moves if not metrics[key].part_of]
    least = sum(abs(moves[key]) for key in tops) / 20

    def microseconds(key: str) -> str:
        sign = (ESTIMATE if metrics[key].estimate else "") + ("-" if moves[key] < 0 else "+")
        return sign + numbers.digits(round(abs(moves[key]) / 1000, 2))

    def parts(top: str) -> str:
        own = sorted(
            (key for key in moves if metrics[key].part_of == top and abs(moves[key]) > least),
            key=lambda key: -abs(moves[key]),
        )
        return ", ".join(f"{short_name(metrics[key])} {microseconds(key)}" for key in own)

    rows: list[list[Cell]] = [
        [f"  {metrics[key].name.lower()}", f"{microseconds(key)} µs", Text(parts(key), FAINT)] for key in tops
    ]
    return grid(["", ">", ""], rows, width, 2)[1:] if rows else []


def kernel_change(comparison: Comparison, kernel: int, width: int) -> list[Text]:
    """One kernel's time against the baseline's."""
    pair = comparison.by_new_kernel.get(kernel)
    if not (pair and pair.base and pair.new):
        return wrap(
            "No kernel of the baseline has this name." + hint(" {pair} pairs it with one."), width, FAINT
        )
    why = ", the hottest there" if pair is comparison.guessed else ""
    other = (
        wrap(f"Baseline: {pair.base.label}{why}", width, FAINT) if pair.base.label != pair.new.label else []
    )
    return [*other, *change_sentence(pair.time, "ns", width)]
