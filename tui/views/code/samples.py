"""What the code view says of PC samples."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from wavescope.metrics.analysis.code.codes import Code
from wavescope.metrics.analysis.code.samples import Samples, outcomes, samples
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import BAD, FAINT, STRONG
from wavescope.tui.render.page import Block, Facts, Prose
from wavescope.tui.render.table import Col, Table
from wavescope.tui.views.subject import Subject

# For a column, and for a sentence.
REASONS = {
    "WAITCNT": ("memory, LDS", "waiting for memory or LDS"),
    "ALU_DEPENDENCY": ("ALU result", "waiting for an ALU result"),
    "BARRIER_WAIT": ("barrier", "waiting at a barrier"),
    "NO_INSTRUCTION_AVAILABLE": ("fetch", "waiting for an instruction fetch"),
    "ARBITER_NOT_WIN": ("other wave", "another wave went first"),
    "ARBITER_WIN_EX_STALL": ("unit busy", "the execution unit was busy"),
    "INTERNAL_INSTRUCTION": ("internal", "in an internal instruction, such as s_nop"),
    "SLEEP_WAIT": ("asleep", "asleep"),
    "OTHER_WAIT": ("other wait", "another kind of wait"),
    "NONE": ("not given", "no reason given"),
}


def sample_blocks(subject: Subject, code: Code, roomy: bool) -> list[Block]:
    found = samples(subject.profile)
    own, rest = (found.counts.filter(pl.col("kernel").eq_missing(k)) for k in (subject.kernel, None))
    remarks = _remarks(subject, found, own, rest)
    if not code.rows["address"].count():
        where = " on one source line" if code.has_lines else ""
        remarks.append(f"CSV has no addresses: equal instructions{where} count as one.")
    return [*_overview(own if len(own) else rest, roomy), *(Prose(remark, FAINT) for remark in remarks)]


def reason_cell(row: Mapping[str, Any]) -> str:
    return (
        f"{numbers.percent(row['reason_pct']):>4} {reason_words(row['reason'])[0]}" if row["reason"] else ""
    )


def reason_words(reason: str) -> tuple[str, str]:
    plain = reason.lower().replace("_", " ")
    return REASONS.get(reason, (plain, plain))


def _overview(counts: pl.DataFrame, roomy: bool) -> list[Block]:
    total, shares = int(counts["samples"].sum()), outcomes(counts)
    if not shares:
        said = numbers.counted(total, "host-trap sample")
        return [Prose(f"{said}: they show where waves were, not why they waited.")]
    issued = dict(shares).get(None, 0)
    split = f"{numbers.percent(issued)} issued, {numbers.percent(100 - issued)} stalled"
    headline = Prose(f"{numbers.counted(total, 'stochastic sample')}: {split}", STRONG)
    stalls = [(reason_words(reason)[1], pct) for reason, pct in shares if reason]
    if not roomy:
        return [headline, Facts([f"{numbers.percent(pct)} {words}" for words, pct in stalls[:4]])]
    columns = [
        Col("pct", "share"),
        Col("pct", kind="bar", style=lambda row: BAD),
        Col("reason", "reason", kind="text"),
    ]
    frame = pl.DataFrame(stalls, {"reason": pl.String, "pct": pl.Float64}, orient="row")
    return [headline, Table(frame, columns, name="stalls", titled=False)]


def _remarks(subject: Subject, found: Samples, own: pl.DataFrame, rest: pl.DataFrame) -> list[str]:
    remarks = [notice.message for notice in found.notices]
    if len(rest) == len(found.counts):
        remarks.append(f"These are of the whole run: {found.unattributed}.")
    elif own.is_empty():
        remarks.append(f"This kernel has none. These are of unknown kernels: {found.unattributed}.")
    elif len(rest):
        remarks.append(f"{rest['samples'].sum():,} more have no kernel: {found.unattributed}.")
    if scope := subject.scope.describe():
        remarks.append(f"Samples are not narrowed to {scope}.")
    return remarks
