"""The parts of a verdict: the cause, the account, the busy bars and a finding."""

from collections.abc import Mapping, Sequence

from rich.text import Text

from wavescope.metrics.analysis.findings import Evidence, Finding
from wavescope.metrics.analysis.triage.cause import Cause
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ACCENT, ALERT, ALWAYS, FAINT, GOOD, STRONG, bar, fit, stacked_bar
from wavescope.tui.render.page import Block, Facts, Figure, Prose
from wavescope.tui.render.tables import DOUBT, ESTIMATE, abbreviate

BAR_CELL = 19  # the narrowest that holds a title, a bar and a share
PARTS = {"empty": ("·", FAINT), "issuing": ("█", GOOD), "stalled": ("▓", "yellow"), "waiting": ("░", ACCENT)}


def cause_text(cause: Cause) -> str:
    """The limit in plain words. Filters, CSV and JSON have its id."""
    return f"likely {cause.limit}" if cause.likely or cause.doubts else cause.limit


def share_text(verdict: Verdict, keys: Sequence[str]) -> str:
    """The busiest of these gauges. If one of them was not measured, that is only a lower limit."""
    if (share := verdict.busiest(keys)) is None:
        return numbers.UNKNOWN
    doubt = DOUBT if (verdict.gauge_doubts.keys() - verdict.lower_limits).intersection(keys) else ""
    if any(verdict.gauges[key] is None or key in verdict.lower_limits for key in keys):
        return f"{doubt}≥{share:.0f}%"
    estimate = any(verdict.gauges[key] == share for key in verdict.estimates.intersection(keys))
    return (doubt or ESTIMATE * estimate) + numbers.percent(share)


def account_bar(account: Mapping[str, float], width: int) -> list[Text]:
    """The stacked bar, and its legend."""
    stack = stacked_bar([(pct, *PARTS[part]) for part, pct in account.items()], width)
    keys = [Text.assemble(PARTS[part], f" {part} {numbers.percent(pct)}") for part, pct in account.items()]
    if (legend := Text("  ").join(keys)).cell_len <= width:
        return [stack, legend]
    return [stack, *(Text.assemble(fit(keys[n], width // 2), keys[n + 1]) for n in (0, 2))]


def busy_bars(verdict: Verdict, width: int) -> list[Text]:
    """Down the columns: the memory system, then the compute units. Those that prove the cause are marked."""
    across = min(max((width + 1) // (BAR_CELL + 1), 1), 4 if width >= 76 else 2)
    texts = {key: share_text(verdict, [key]) for key in verdict.gauges}
    roomy = min((width + 2) // across - 13, 30)
    usual = 4 + (roomy > 8)
    figures = max(usual, *map(len, texts.values()), 0)
    meter = roomy + usual - figures
    proof = {
        each.metric.key
        for each in verdict.cause.steady.evidence
        if each.value >= verdict.bound.book.thresholds.bound_pct
    }
    cells = []
    for title, key in verdict.bound.book.gauges.items():
        if key in verdict.gauges:
            share, style = verdict.gauges[key], STRONG if key in proof else ""
            cells.append(
                Text.assemble(
                    fit(Text(title, style), 6),
                    bar(share, meter, ALERT if style else ACCENT),
                    fit(Text(texts[key], style), figures, right=True),
                    "◀" if style else " ",
                )
            )
    down = -(-len(cells) // across)
    return [Text(" " * (1 + (roomy > 8))).join(cells[row::down]) for row in range(down)]


def mark(finding: Finding) -> Text:
    return Text("! ", ALERT) if finding.severity == "warn" else Text("· ", FAINT)


def gain(finding: Finding) -> str:
    return f"≤{numbers.factor(finding.max_speedup)}" if finding.max_speedup else ""


def advice(finding: Finding) -> str:
    part = f"This concerns the launch shape with {numbers.percent(100 * finding.time_share)} of its time. "
    doubts = "".join(f" In doubt: {doubt}." for doubt in finding.doubts)
    return (part if finding.time_share < 0.95 else "") + finding.advice + doubts


def stake_text(finding: Finding) -> str:
    """What acting on it could bring, as the end of a sentence."""
    if finding.max_speedup:
        return f"at most {numbers.factor(finding.max_speedup)} faster by this alone"
    return f"{numbers.percent(100 * finding.stake)} at stake" if finding.stake else ""


def finding_figure(finding: Finding, target: object = None, keep: int = ALWAYS) -> Figure:
    stake = f"{numbers.percent(100 * finding.stake)} at stake" if finding.stake else ""
    value = Text.assemble((gain(finding), STRONG), " alone") if finding.max_speedup else Text(stake, FAINT)
    return Figure(Text.assemble(mark(finding), (finding.title, STRONG)), value, target=target, keep=keep)


def finding_blocks(finding: Finding, target: object = None, keep: int = ALWAYS) -> list[Block]:
    """Its title, then its evidence and advice, which have this `keep`."""
    return [
        finding_figure(finding, target),
        evidence_facts(finding.evidence, keep),
        Prose(advice(finding), mark="  ", keep=keep),
    ]


def evidence_facts(evidence: Sequence[Evidence], keep: int = ALWAYS) -> Facts:
    return Facts([f"{each.metric.name} {evidence_value(each)}" for each in evidence], indent=2, keep=keep)


def evidence_value(evidence: Evidence) -> str:
    return ("≥" if evidence.at_least else DOUBT if evidence.doubts else "") + _amount(evidence)


def _amount(evidence: Evidence) -> str:
    unit = evidence.metric.unit
    if unit == "×":
        return numbers.factor(evidence.value)
    if unit == "%":
        return (ESTIMATE if evidence.metric.estimate else "") + numbers.percent(evidence.value)
    text = numbers.amount(evidence.value, unit) if unit == "GHz" else numbers.brief(evidence.value, unit)
    return ESTIMATE * evidence.metric.estimate + text


def evidence_figure(evidence: Evidence, width: int, keep: int) -> Figure:
    value = Text(evidence_value(evidence), ACCENT)
    name = abbreviate(evidence.metric.name, width - 3 - value.cell_len)
    return Figure(f"  {name}", value, target=evidence.metric, keep=keep)
