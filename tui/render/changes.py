"""Changes against a baseline. Each carries a mark, so that colour is not the only signal."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.text import Text

from wavescope.arch.catalogue.causes import UNKNOWN
from wavescope.metrics.analysis.triage.cause import Cause
from wavescope.metrics.compare.changes import Change, MetricChange
from wavescope.metrics.compare.comparison import Comparison, FindingChanges, Pair
from wavescope.metrics.compare.factors import Factor, Why
from wavescope.metrics.compare.total import Total
from wavescope.metrics.export.frames import CHANGE, typed
from wavescope.metrics.model.profile import Kernel
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import BAD, FAINT, GOOD, STRONG
from wavescope.tui.render.page import Block, Prose
from wavescope.tui.render.table import Col, Table
from wavescope.tui.render.tables import ESTIMATE, marked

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


def pair_cell(pair: Pair) -> Text:
    return change_cell(pair.time) if pair.base and pair.new else Text(f"{pair.status}  ")


def mean_cell(kernel: Kernel | None) -> Text:
    return marked(numbers.duration(kernel.mean_ns if kernel else None), kernel.doubts if kernel else ())


def time_doubts(base: Kernel | None, new: Kernel | None) -> Prose:
    sides = {"The baseline's time": base, "The new time": new}
    said = (f"{name} is in doubt: {own.doubts[0]}." for name, own in sides.items() if own and own.doubts)
    return Prose(" ".join(said))


def pair_label(pair: Pair) -> str:
    return " → ".join(dict.fromkeys(kernel.label for kernel in (pair.base, pair.new) if kernel))


def pair_table(pairs: Sequence[Pair]) -> Table:
    """A baseline that all rows share is named once, in the heading."""
    bases = {pair.base.label if pair.base and pair.new else None for pair in pairs}
    shared = bases.pop() if len(bases) == 1 and len({pair.kernel.label for pair in pairs}) > 1 else None
    records = (
        {"number": pair.new and pair.new.number, "pct": pair.kernel.pct, "kernel": pair_label(pair)}
        | pair.time.time_record()
        | {"verdict": pair.status, "_at": at, "_label": pair.kernel.label}
        for at, pair in enumerate(pairs)
    )
    frame = typed(
        records, number=int, kernel=str, pct=float, base_ns=float, new_ns=float, **CHANGE, _at=int, _label=str
    )
    columns = [
        Col("number", "#", draw=lambda row: "" if row["number"] is None else str(row["number"])),
        Col("pct", "share", keep=2),
        Col("base_ns", "before", draw=lambda row: mean_cell(pairs[row["_at"]].base)),
        Col("new_ns", "after", draw=lambda row: mean_cell(pairs[row["_at"]].new)),
        Col("change_pct", "change  ", draw=lambda row: pair_cell(pairs[row["_at"]])),
        Col(
            "spread_pct", "spread", keep=1, draw=lambda row: Text(spread_text(pairs[row["_at"]].time), FAINT)
        ),
        Col("_label", f"against {shared}", kind="name") if shared else Col("kernel", "kernel", kind="name"),
    ]
    return Table(frame, columns, lambda row: pairs[row["_at"]].new, "kernel-changes")


class ChangeRow(NamedTuple):
    name: str
    change: Change
    unit: str = ""
    key: str | None = None
    target: Any = None
    doubted: bool = False


def change_table(name: str, title: str, rows: Sequence[ChangeRow], *extra: Col) -> Table:
    """Any figures before and after. A narrow pane loses the spread, and then the baseline's value."""
    records = (
        {"key": row.key, "name": row.name, "unit": row.unit, "base": row.change.base, "new": row.change.new}
        | {**row.change.record(), "_difference": row.change.difference, "_at": at}
        for at, row in enumerate(rows)
    )
    frame = typed(
        records, key=str, name=str, unit=str, base=float, new=float, **CHANGE, _difference=float, _at=int
    )

    def change(row: ChangeRow) -> Text:
        return Text("in doubt?", FAINT) if row.doubted else change_cell(row.change)

    columns = [
        Col("name", title, kind="name"),
        Col("base", "before", draw=lambda row: numbers.brief(row["base"], row["unit"]), keep=3),
        Col("new", "after", draw=lambda row: numbers.brief(row["new"], row["unit"])),
        *extra,
        Col("change_pct", "change  ", draw=lambda row: change(rows[row["_at"]])),
    ]
    if any(spreads := [spread_text(row.change) for row in rows]):
        columns.append(Col("spread_pct", "spread", draw=lambda row: Text(spreads[row["_at"]], FAINT), keep=1))
    has_targets = any(row.target for row in rows)
    return Table(frame, columns, (lambda row: rows[row["_at"]].target) if has_targets else None, name)


def metric_rows(changes: Sequence[MetricChange]) -> list[ChangeRow]:
    return [ChangeRow(c.metric.name, c.change, c.unit, c.metric.key, c.metric, c.doubted) for c in changes]


def why_sentence(why: Why) -> str:
    """Such as "27% faster: 0.69× the HBM bytes, 0.78× the L1 accesses"."""
    if (ratio := why.ratio) is None:
        return ""
    times, word = (1 / ratio, "faster") if ratio < 1 else (ratio, "slower")
    size = f"{times:.{1 if times < 99.5 else 0}f}×" if times >= 2 else numbers.percent(100 * abs(ratio - 1))
    if why.time.is_clear:
        return ": ".join(filter(None, [f"{size} {word}", _factor_list(why.reasons)]))
    doubts = {"noise": ", within the spread", "changed": ", from one call on each side"}
    return f"No clear change ({change_text(why.time)}{doubts.get(why.time.verdict, '')})"


def _factor_list(factors: Sequence[Factor]) -> str:
    return ", ".join(
        f"{ESTIMATE * estimate}{numbers.factor(ratio)} the {name}" if ratio else f"no {name}"
        for name, ratio, estimate in factors
    )


def _clock_blocks(why: Why) -> list[Block]:
    if not why.cycles:
        return []
    if why.same_kernel:
        rest = ": the kernel did not change, in work or in cycles"
    elif why.changed_work:
        rest = ", but the kernel's work changed too"
    else:
        rest = f": the cycles changed by {change_text(Change(1, why.cycles))}"
    return [Prose(f"The clock explains most of it{rest}.", STRONG)]


def _factor_blocks(why: Why) -> list[Block]:
    """Left out where they only cancel, or where the headline has them all."""
    factors = [each for each in why.factors if round(each.ratio, 2) != 1]
    if not why.time.is_clear or set(factors) <= set(why.reasons):
        return []
    return [Prose(f"Factors: {_factor_list(factors)}.", FAINT)]


def headline(sentence: str, change: Change) -> Prose:
    colour = {"better": GOOD, "worse": BAD}.get(change.verdict, "")
    return Prose(sentence, f"{STRONG} {colour}".strip())


def outcome(change: Change, was: Cause, now: Cause, findings: FindingChanges) -> Prose:
    """The warnings that went or came, and the limit on each side."""
    came, went = ("; ".join(each.title for each in found if each.severity == "warn") for found in findings)
    before, after = verdicts.cause_text(was), verdicts.cause_text(now)
    limit = f"{before} → {after}" if was.id != now.id else f"still {after}"
    if UNKNOWN in (was.id, now.id):
        # An arrow would read as a change, where only the records may differ.
        limit = f"{after}, not known before" if was.id == UNKNOWN else f"{before} before, not known now"
    parts = {
        "Fixed" if change.verdict == "better" else "Gone": went,
        "New": came,
        "Limit": "" if was.id == now.id == UNKNOWN else limit,
    }
    return Prose(" ".join(f"{label}: {text}." for label, text in parts.items() if text))


def why_blocks(comparison: Comparison, pair: Pair, cycles: Change | None = None) -> list[Block]:
    """The answer: how much faster and why, and what that fixed. `cycles` stand in for an unknown time."""
    if not (pair.base and pair.new):
        return []
    why = comparison.why(pair)
    change, sentence = why.time, why_sentence(why)
    if why.ratio and why.time.difference != pair.time.difference:
        # The table's row is of all calls, so its figure must be accounted for where it differs.
        differs = change_text(why.time) != change_text(pair.time)
        sentence += f" (without outlier calls{f'; {change_text(pair.time)} with them' if differs else ''})"
    if not why.ratio and cycles:
        change, sentence = cycles, change_prose(cycles, "", "Cycles per wave: ").text
    causes = comparison.base.verdict(pair.base).cause, comparison.new.verdict(pair.new).cause
    found = outcome(change, *causes, comparison.findings(pair))
    doubts = time_doubts(pair.base, pair.new)
    return [headline(sentence, change), doubts, *_clock_blocks(why), found, *_factor_blocks(why)]


def total_blocks(total: Total) -> list[Block]:
    if total.alike or total.time.difference is None:
        return [change_prose(total.time, "ns", "Time in all kernels: ")]
    sides = zip((total.time.base, total.time.new), total.calls, strict=True)
    ends = " → ".join(f"{numbers.brief(ns, 'ns')} in {numbers.counted(calls, 'call')}" for ns, calls in sides)
    blocks: list[Block] = [Prose(f"Time in all kernels: {ends}")]
    if total.matched.base:
        blocks.append(change_prose(total.matched, "ns", "The calls that both runs have: "))
    return blocks


def change_prose(change: Change, unit: str, lead: str = "") -> Prose:
    """Such as "2.64 ms → 1.93 ms: -27.0%, better (±0.2%)"."""
    if change.base is None:
        return Prose(f"{lead}unknown in the baseline", FAINT)
    words = ", ".join(filter(None, [change_text(change), WORDS.get(change.verdict)]))
    spread = f" ({spread_text(change)})" if spread_text(change) else ""
    ends = " → ".join(numbers.brief(value, unit) for value in (change.base, change.new))
    return Prose(f"{lead}{ends}: {words}{spread}", MARKS.get(change.verdict, ("", ""))[1])


def time_change(comparison: Comparison, kernel: int) -> list[Prose]:
    """One kernel's time against the baseline's. A thread trace has cycles in place of a time."""
    pair = comparison.by_new_kernel.get(kernel)
    if not (pair and pair.base and pair.new):
        return [Prose("No kernel of the baseline has this name." + hint(" {pair} pairs it with one."), FAINT)]
    why = ", the hottest there" if pair is comparison.guessed else ""
    other = [Prose(f"Baseline: {pair.base.label}{why}", FAINT)] if pair.base.label != pair.new.label else []
    if comparison.of_builds:
        return other
    if pair.time.pct is None and all(
        s.profile.has_table("instructions") for s in (comparison.base, comparison.new)
    ):
        from wavescope.metrics.compare.code import trace_changes

        if traced := [each for each in trace_changes(comparison) if each.new.kernel == kernel]:
            return [*other, *(change_prose(each.cycles, "", "Cycles per wave: ") for each in traced[:1])]
    return [*other, change_prose(pair.time, "ns"), time_doubts(pair.base, pair.new)]
