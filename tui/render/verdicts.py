"""The parts of a verdict: the bound, the busy bars and a finding."""

from rich.text import Text

from wavescope.arch.rules import rulebook
from wavescope.metrics.triage.judge import Triage
from wavescope.metrics.triage.verdict import Bound, Evidence, Finding
from wavescope.tui.render import numbers
from wavescope.tui.render.kernels import KernelColumn
from wavescope.tui.render.layout import ACCENT, ALERT, FAINT, STRONG, bar, fit, sides
from wavescope.tui.render.tables import abbreviated

BAR_CELL = 19  # the narrowest that holds a title, a bar and a share


def bound_text(bound: Bound) -> str:
    unit = rulebook().units.get(bound.unit)
    return f"{unit.title} {numbers.percent(bound.pct)}" if unit else bound.unit


def bound_column(verdicts: Triage | None) -> KernelColumn:
    """A kernel with a warning carries a mark. Without verdicts, the column holds their place."""
    if verdicts is None:
        return KernelColumn("bound", 10, lambda k: Text("…", FAINT), lambda k: None, right=False, keep=6)

    def cell(rank: int) -> Text:
        verdict = verdicts[rank]
        warned = any(finding.severity == "warn" for finding in verdict.findings)
        text = Text(bound_text(verdict.bound), FAINT if verdict.bound.unit == "unknown" else "")
        return sides(text, Text("!" * warned, ALERT), 10)

    def order(rank: int) -> str | None:
        bound = verdicts[rank].bound
        return None if bound.pct is None else f"{bound.unit:8}{1e4 - bound.pct:09.3f}"

    return KernelColumn("bound", 10, lambda k: cell(k.rank), lambda k: order(k.rank), right=False, keep=6)


def bound_sentences(bound: Bound) -> tuple[str, str]:
    """The verdict, and what follows from it."""
    book = rulebook()
    if bound.pct is None:
        return "Bound unknown", f"{(bound.reason or '')[:1].upper()}{(bound.reason or '')[1:]}."
    if bound.unit == "latency":
        return f"Latency bound: no unit reaches {book.thresholds.bound_pct:.0f}%", (
            "Waves wait more than they work. More waves, or more loads in flight in each, would hide that."
        )
    unit = book.units[bound.unit]
    headline = f"{unit.title} bound: {numbers.percent(bound.pct)} busy"
    if bound.pct >= book.thresholds.high_pct:
        return f"{headline}, near its limit", unit.advice
    return headline, f"Saturating it would gain {numbers.factor(100 / bound.pct)}. {unit.advice}"


def busy_bars(bound: Bound, width: int) -> list[Text]:
    """Down the columns: the memory system, then the compute units."""
    across = min(max((width + 1) // (BAR_CELL + 1), 1), 4 if width < 90 else 2)
    meter = min((width + 2) // across - 12, 30)
    cells = []
    for name, share in bound.busy.items():
        limits = name == bound.unit
        cells.append(
            Text.assemble(
                fit(Text(rulebook().units[name].title, STRONG if limits else ""), 5),
                bar(share, meter, ALERT if limits else ACCENT) if share is not None else " " * meter,
                fit(Text(numbers.percent(share), STRONG if limits else ""), 4 + (meter > 8), right=True),
                "◀" if limits else " ",
            )
        )
    down = -(-len(cells) // across)
    return [Text(" " * (1 + (meter > 8))).join(cells[row::down]) for row in range(down)]


def mark(finding: Finding) -> Text:
    return Text("! ", ALERT) if finding.severity == "warn" else Text("· ", FAINT)


def gain(finding: Finding) -> str:
    return f"≤{numbers.factor(finding.max_speedup)}" if finding.max_speedup else ""


def advice(finding: Finding) -> str:
    part = f"This concerns the launch shape with {numbers.percent(100 * finding.time_share)} of its time. "
    return part * (finding.time_share < 0.95) + finding.advice


def finding_line(finding: Finding, width: int) -> Text:
    title = Text.assemble(mark(finding), (finding.title, STRONG))
    return sides(title, Text(gain(finding), STRONG), width)


def evidence_value(evidence: Evidence) -> str:
    unit = evidence.metric.unit
    return numbers.factor(evidence.value) if unit == "×" else numbers.brief(evidence.value, unit)


def evidence_line(evidence: Evidence, width: int) -> Text:
    value = Text(evidence_value(evidence), ACCENT)
    return sides(Text(f"  {abbreviated(evidence.metric.name, width - 3 - value.cell_len)}"), value, width)
