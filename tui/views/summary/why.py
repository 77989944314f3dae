"""Why a kernel takes its time, for a pane: in a few lines under the list, and in full beside the tree."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.causes import UNKNOWN, causebook
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.findings import Evidence, Finding
from wavescope.metrics.analysis.triage.cause import MOST_EVIDENCE
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import ALWAYS, FAINT, STRONG, fit
from wavescope.tui.render.page import Block, Gap, Page, Picture, Prose, for_pane
from wavescope.tui.views.subject import Subject
from wavescope.tui.views.summary import (
    caveats,
    fix_blocks,
    gain_block,
    key_table,
    launch_facts,
    occupancy_part,
    timing_parts,
)
from wavescope.tui.views.summary.gemm import gemm_blocks

if TYPE_CHECKING:
    from wavescope.metrics.analysis.code.codes import Code

TWO_COLUMNS = 118
# What a short preview gives up first. The cause, the fix and the launch stay.
SPACING, OTHER_FINDINGS, CHANGE, EVIDENCE, GAIN = 1, 2, 3, 4, 5
# Figures further from their names than this are hard to follow.
WIDEST_EVIDENCE = 48


def preview_page(subject: Subject, width: int) -> Page:
    verdict = triage(subject.evaluator, subject.scope)[subject.kernel]
    others = [finding for finding in verdict.findings if not finding.explains and finding.severity == "warn"]
    blocks = [
        *headline(verdict),
        replace(verdicts.evidence_facts(cause_evidence(verdict)[:MOST_EVIDENCE], EVIDENCE), indent=0),
        *_explaining_title(verdict, OTHER_FINDINGS),
        *_fix(verdict),
        gain_block(subject, GAIN),
        *(verdicts.finding_figure(finding, keep=OTHER_FINDINGS) for finding in others),
        *(replace(each, keep=CHANGE) for each in change_blocks(subject)),
        Gap(keep=SPACING),
        Picture([launch_text(subject, width)]),
    ]
    return Page(subject.timed_kernel().label, blocks)


def summary_page(subject: Subject, width: int, height: int) -> Page:
    """All about the cause. The tree beside it has the account, the units and the other findings."""
    verdict = triage(subject.evaluator, subject.scope)[subject.kernel]
    page = Page("Cause", _cause_blocks(subject, verdict, width), scrolls=True)
    launch = launch_facts(subject, verdict)
    if width < TWO_COLUMNS:
        return replace(page, blocks=[*page.blocks, Gap(), launch])
    from wavescope.tui.views.summary.pictures import TEXT_WIDTH, beside_pictures

    text = for_pane(page, TEXT_WIDTH)
    return replace(page, blocks=[beside_pictures(text, subject, verdict, launch, width, height)])


def headline(verdict: Verdict) -> list[Block]:
    return [Prose(f"{verdict.cause.sentence}.", STRONG), Prose(caveats(verdict.cause))]


def cause_evidence(verdict: Verdict) -> list[Evidence]:
    """The cause's own, then what the finding that explains it adds."""
    more = (each for finding in verdict.explaining for each in finding.evidence)
    return list({each.metric.key: each for each in (*verdict.cause.steady.evidence, *more)}.values())


def explanation(finding: Finding, width: int) -> list[Block]:
    """One finding in full."""
    title = ": ".join(filter(None, [finding.title, verdicts.stake_text(finding)]))
    fix = Prose(verdicts.advice(finding), mark="→ ")
    return [Prose(f"{title}.", STRONG), Gap(), *_figures(finding.evidence, width), Gap(), fix]


def hottest_lines(subject: Subject, most: int) -> list[tuple[float, str]]:
    """Each one's share of the kernel's cycles or samples, and its place. Without lines, instructions."""
    if (code := _measured_code(subject)) is None:
        return []
    from wavescope.metrics.analysis.code.codes import by_line

    if code.has_lines:
        lines = by_line(code.rows).select("cost", "line").drop_nulls()
        return [(code.share(cost), line) for cost, line in lines.head(most).rows()]
    rows = code.rows.sort("cost", descending=True, maintain_order=True).select("cost", "address", "text")
    return [
        (code.share(cost), text if address is None else f"{address:#x} {text}")
        for cost, address, text in rows.head(most).rows()
    ]


def _measured_code(subject: Subject) -> "Code | None":
    profile = subject.profile
    if profile.has_table("instructions"):
        from wavescope.metrics.export.code import selected_traces

        if traces := selected_traces(profile, subject.selection):
            return max(traces, key=lambda code: code.cost)
    if profile.has_table("samples"):
        from wavescope.metrics.analysis.code.samples import sampled_code, samples

        # The Code tab says why samples cannot be read. The cause does not depend on them.
        with suppress(InputError):
            counts = samples(profile).counts.filter(kernel=subject.kernel)
            return sampled_code(profile, counts) if counts.height else None
    return None


def launch_text(subject: Subject, width: int) -> Text:
    """One line. What does not fit goes from its end."""
    verdict = triage(subject.evaluator, subject.scope)[subject.kernel]
    shapes = subject.profile.shapes(subject.selection)
    shape = shapes.row(0, named=True)
    grid, workgroup = shape["grid_size"], shape["workgroup_size"]
    sizes = {"LDS": shape["lds_bytes"], "scratch": shape["scratch_bytes"]}
    rate = verdict.roofline and numbers.amount(verdict.roofline.gflops, "GFLOP/s")
    known = [
        f"{-(-grid // workgroup):,} × {workgroup}" if grid and workgroup else "",
        " + ".join(f"{shape[name]} {name[:-1].upper()}" for name in ("vgprs", "agprs") if shape[name]),
        *(f"{name} {numbers.amount(size, 'bytes')}" for name, size in sizes.items() if size),
        occupancy_part(verdict),
        f"1 of {shapes.height} shapes" if shapes.height > 1 else "",
        rate,
        *timing_parts(subject.timed_kernel()),
    ]
    parts = [part for part in known if part]
    while len(parts) > 1 and len(" · ".join(parts)) > width:
        parts.pop()
    return fit(Text(" · ".join(parts), FAINT), width)


def _cause_blocks(subject: Subject, verdict: Verdict, width: int) -> list[Block]:
    blocks = [
        *headline(verdict),
        *_explaining_title(verdict, ALWAYS),
        Gap(),
        *_figures(cause_evidence(verdict), width),
        Gap(),
    ]
    blocks += [*_fix(verdict), Gap(), gain_block(subject, ALWAYS), Gap()]
    blocks += [*_where(subject, verdict), Gap(), *change_blocks(subject), Gap()]
    blocks += gemm_blocks(subject, verdict.occupancy, width)
    if any(share is not None for share in verdict.gauges.values()):
        return [*blocks, Gap(), Prose(causebook(subject.profile.device.arch).no_account, FAINT)]
    return [*blocks, Gap(), *key_table(subject)]


def _explaining_title(verdict: Verdict, keep: int) -> list[Block]:
    titles = [finding.title for finding in verdict.explaining]
    return [Prose(title, mark="! ", keep=keep) for title in titles if title not in verdict.cause.says]


def _figures(evidence: Sequence[Evidence], width: int) -> list[Block]:
    return [verdicts.evidence_figure(each, min(width, WIDEST_EVIDENCE), ALWAYS) for each in evidence]


def _fix(verdict: Verdict) -> list[Block]:
    """A command is too long for a pane, and the Record tab has a better one."""
    if verdict.cause.id == UNKNOWN and verdict.cause.command:
        advice = verdict.cause.advice + hint(" with the script that {plan} gives")
        return [Prose(f"{advice}.", mark="→ ", target="plan")]
    return fix_blocks(verdict)


def _where(subject: Subject, verdict: Verdict) -> list[Block]:
    if lines := hottest_lines(subject, 3):
        places = [f"{numbers.percent(pct)} {place.rpartition('/')[2]}" for pct, place in lines]
        return [
            Prose("Where:", target="code"),
            *(Prose(each, mark="  ") for each in places),
        ]
    if verdict.cause.id == UNKNOWN:
        return []
    return [Prose("Where: not known yet. The Code tab shows how to record it.", FAINT, target="code")]


def change_blocks(subject: Subject) -> list[Prose]:
    if not subject.comparison:
        return []
    from wavescope.tui.render.changes import time_change

    return [replace(each, target="changes") for each in time_change(subject.comparison, subject.kernel)]
