"""Advice: the findings of the whole run by the time at stake, then each hot kernel's cause."""

from collections.abc import Sequence
from functools import partial

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue.causes import UNKNOWN
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.ranking import findings, once_per_rule
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.model.profile import Kernel
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Block, Gap, Heading, Page, Prose
from wavescope.tui.render.table import WANTED, Col, Row, Table
from wavescope.tui.views.subject import Link, Subject
from wavescope.tui.views.summary import fix_blocks
from wavescope.tui.views.summary.why import headline

TITLE = "What to fix first"
NOTE = "the stakes overlap"
CAVEAT = "The stakes overlap. Each gain is a ceiling for that fix alone."
SILENCE = "A rule whose counters were not collected stays silent, so this is not proof of health."
# What concerns less of the run than this is not worth a line.
LEAST_PCT = 1


def worthwhile(subject: Subject) -> list[Finding]:
    """A warning without a figure concerns all of its kernel."""
    kernels = subject.profile.kernels_in(subject.scope.of_kernels())
    hot = [kernel for kernel in kernels if kernel.pct is None or kernel.pct >= LEAST_PCT]
    found = once_per_rule(findings(subject.evaluator, subject.scope, hot))
    return [each for each in found if each.stake_pct is None or each.stake_pct >= LEAST_PCT]


def finding_table(found: Sequence[Finding]) -> Table:
    figures = dict.fromkeys(("stake_ns", "stake_pct", "max_speedup"), pl.Float64)
    schema = {**figures, "kernel": pl.Int64, **dict.fromkeys(("title", "rule", "label"), pl.String)}
    rows = [
        (f.stake_ns, f.stake_pct, f.max_speedup, f.kernel, f.title, f.rule, f.subject.label) for f in found
    ]

    def title(row: Row) -> Text:
        return Text.assemble(verdicts.mark(found[row["_at"]]), row["title"])

    def target(row: Row) -> object:
        finding = found[row["_at"]]
        if isinstance(finding.subject, Kernel):
            return Link(row=finding, kernel=finding.subject.number)
        return Link(row=finding, view="run" if finding.level == "run" else "compiled")

    columns = [
        Col("stake_ns", "at stake"),
        Col("stake_pct", "of run", keep=WANTED),
        Col("max_speedup", "alone", keep=WANTED, draw=lambda row: verdicts.gain(found[row["_at"]])),
        Col("title", "finding", kind="text", draw=title),
        Col("kernel", "#", draw=lambda row: "" if row["kernel"] is None else str(row["kernel"])),
        Col("label", "kernel", kind="name"),
    ]
    frame = pl.DataFrame(rows, schema, orient="row").with_row_index("_at")
    return Table(frame, [column for column in columns if frame[column.name].count()], target, "findings")


def finding_blocks(found: Sequence[Finding]) -> list[Block]:
    if not found:
        return [Prose("No findings."), Prose(SILENCE, FAINT)]
    return [finding_table(found), Prose(CAVEAT, FAINT, keep=1)]


def page(subject: Subject, width: int, height: int) -> Page:
    blocks = [*finding_blocks(worthwhile(subject)), Gap(), *_causes(subject)]
    return Page(TITLE, blocks, f"from {LEAST_PCT}% of the run", below=partial(_explained, subject))


def _causes(subject: Subject) -> list[Block]:
    """The hot kernels without a cause share one sentence."""
    kernels = subject.profile.kernels_in(subject.scope.of_kernels())
    hot = {k.number: k for k in [k for k in kernels if (k.pct or 0) >= LEAST_PCT] or kernels[:1]}
    by_kernel = triage(subject.evaluator, subject.scope)
    causes = {number: by_kernel[number].cause for number in hot}
    unknown = [cause for cause in causes.values() if cause.id == UNKNOWN]
    rows = [
        (hot[n].pct, n, hot[n].label, cause.sentence) for n, cause in causes.items() if cause.id != UNKNOWN
    ]
    schema = {"pct": pl.Float64, "kernel": pl.Int64, "label": pl.String, "cause": pl.String}
    columns = [
        Col("pct", "of run"),
        Col("kernel", "#"),
        Col("label", "kernel", kind="name"),
        Col("cause", "cause", kind="text"),
    ]
    table = Table(pl.DataFrame(rows, schema, orient="row"), columns, lambda row: hot[row["kernel"]], "causes")
    blocks: list[Block] = [Heading("What limits each kernel"), table, Gap()] if rows else []
    if unknown:
        reasons = "; ".join(dict.fromkeys(cause.says.partition(": ")[2] for cause in unknown))
        said = f"The cause of {numbers.counted(len(unknown), 'kernel')} is unknown: {reasons}."
        blocks.append(Prose(said, FAINT, target="plan"))
    return blocks


def _explained(subject: Subject, target: object) -> list[Block]:
    if isinstance(target, Link) and isinstance(target.row, Finding):
        return [Heading(target.row.subject.label), *verdicts.finding_blocks(target.row)]
    if isinstance(target, Kernel):
        verdict = triage(subject.evaluator, subject.scope)[target.number]
        return [
            Heading(target.label),
            *headline(verdict),
            verdicts.evidence_facts(verdict.cause.steady.evidence),
            *fix_blocks(verdict),
        ]
    return []
