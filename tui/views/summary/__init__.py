"""The first answer about a kernel: its cause, its account, its findings and its launch."""

from collections.abc import Mapping
from typing import NamedTuple

from rich.text import Text

from wavescope.arch.catalogue.causes import causebook
from wavescope.arch.catalogue.contents import raw_metric
from wavescope.arch.catalogue.metrics import Row
from wavescope.metrics.analysis.spread import stragglers
from wavescope.metrics.analysis.triage.cause import Cause
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.metrics.model.profile import Kernel
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.commands import command_lines
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import ACCENT, ALERT, FAINT, STRONG, Drawn, PageBuilder, joined, wrap
from wavescope.tui.render.tables import metric_table
from wavescope.tui.render.uprights import beside
from wavescope.tui.views.spread import place_name
from wavescope.tui.views.subject import Subject
from wavescope.tui.views.summary.gemm import Tuning, gemm_lines

TEXT_WIDTH = FINDING_WIDTH = 62
# A wider pane is a zoomed or a large one, in which the user expects everything.
SCROLLS_FROM, TWO_COLUMNS = 60, 118
MOST_KEY_ROWS = 12


def timing_parts(kernel: Kernel) -> list[str]:
    calls = numbers.counted(kernel.dispatches, "call")
    if kernel.mean_ns is None:
        return [calls, "no durations"]
    spread = f" ± {numbers.duration(kernel.std_ns)}" if kernel.std_ns else ""
    return [f"{calls} of {numbers.duration(kernel.mean_ns)}{spread}"]


def launch_parts(shape: Mapping[str, int | None], shapes: int = 1) -> list[str]:
    grid, workgroup = shape["grid_size"], shape["workgroup_size"]
    registers = (f"{shape[name]} {name[:-1].upper()}" for name in ("vgprs", "agprs", "sgprs") if shape[name])
    return [
        f"{numbers.counted(-(-grid // workgroup), 'workgroup')} of {workgroup}" if grid and workgroup else "",
        *registers,
        f"LDS {numbers.amount(shape['lds_bytes'], 'bytes')}" if shape["lds_bytes"] else "",
        f"scratch {numbers.amount(shape['scratch_bytes'], 'bytes')}" if shape["scratch_bytes"] else "",
        f"the costliest of {shapes} shapes" if shapes > 1 else "",
    ]


def launch_lines(subject: Subject, verdict: Verdict, width: int) -> list[Text]:
    shapes = subject.profile.shapes(subject.selection)
    parts = [*timing_parts(subject.timed_kernel()), *launch_parts(shapes.row(0, named=True), shapes.height)]
    if fit := verdict.occupancy:
        limiter = f" ({fit.limiter_title})" if fit.limiter_title else ""
        parts.append(f"occupancy {'at most ' if fit.doubts else ''}{numbers.percent(fit.pct)}{limiter}")
    return joined(parts, width, FAINT)


def straggler_lines(subject: Subject, width: int) -> list[Text]:
    slow = stragglers(subject.profile, subject.selection).get(subject.kernel)
    if slow is None:
        return []
    place = place_name(subject.profile, slow.rank, slow.gpu)
    return wrap(f"Straggler: {place} takes {numbers.factor(slow.ratio)} the median time", width, ALERT, "! ")


def _offer(phrase: str) -> list[Text]:
    return [Text(text, ACCENT)] if (text := hint(phrase)) else []


def key_rows(subject: Subject, limit: int) -> list[Row]:
    """For a kernel without busy shares: the first block's rows that have a value, or else raw counters."""
    profile = subject.profile
    blocks = profile.catalogue.blocks[:1] if profile.catalogue.stock else []
    rows = [row for block in blocks for table in block.tables for row in table.rows]
    results = subject.evaluator.values((row.metric for row in rows), subject.selection)
    telling = [row for row, result in zip(rows, results, strict=True) if result.value]
    raw = [Row(None, raw_metric(name)) for name in profile.counters if "[" not in name]
    return (telling if len(telling) > 2 else [*telling, *raw])[:limit]


def key_lines(subject: Subject, rows: list[Row], width: int) -> list[Text]:
    results = subject.evaluator.values((row.metric for row in rows), subject.selection)
    return metric_table(rows, {result.metric.key: result for result in results}, width)[1:]


def _has_busy_shares(verdict: Verdict) -> bool:
    return any(share is not None for share in verdict.gauges.values())


class Extent(NamedTuple):
    """How much a summary shows besides the cause, the account and the first thing to change."""

    evidence: int = 3
    advised: int = 99  # other findings with their advice
    titled: int = 99  # other findings at all
    launch: bool = True
    units: bool = True


# From the fullest to the tersest. A narrow pane takes the first that it can hold.
EXTENTS = (
    Extent(),
    Extent(advised=0),
    Extent(advised=0, units=False),
    Extent(advised=0, units=False, launch=False),
    *(Extent(evidence, 0, 0, False, False) for evidence in (3, 2, 1, 0)),
)


def summary_page(subject: Subject, width: int, height: int) -> Drawn:
    """Enter follows any row with a target."""
    verdict = triage(subject.evaluator, subject.scope)[subject.kernel]
    if width >= TWO_COLUMNS:
        from wavescope.tui.views.summary.pictures import picture_lines

        page = _build(subject, verdict, TEXT_WIDTH, Extent(launch=False), spaced=True)
        room = width - TEXT_WIDTH - 4
        launch = launch_lines(subject, verdict, room)
        page.rows = beside(page.rows, picture_lines(subject, verdict, launch, room, height), TEXT_WIDTH + 4)
        return page
    for extent in EXTENTS[: 1 if width >= SCROLLS_FROM else None]:
        page = _build(subject, verdict, min(width, 100), extent, spaced=height > 20 and extent == Extent())
        if len(page.rows) <= height:
            break
    return page


def _build(subject: Subject, verdict: Verdict, width: int, extent: Extent, spaced: bool) -> Drawn:
    page, cause, narrow = PageBuilder(spaced), verdict.cause, min(width, FINDING_WIDTH)
    page.add(wrap(cause.sentence, width, STRONG), "code")
    page.add(wrap(_caveats(cause), width))
    for evidence in cause.steady.evidence[: extent.evidence]:
        page.add([verdicts.evidence_line(evidence, narrow)], evidence.metric)
    if comparison := subject.comparison:
        from wavescope.tui.render import changes

        page.gap().add(changes.kernel_change(comparison, subject.kernel, width), "changes")
    if verdict.account:
        whole = subject.profile.catalogue.metrics[
            f"account.{max(verdict.account, key=verdict.account.__getitem__)}"
        ]
        page.gap().add(verdicts.account_bar(verdict.account, narrow), whole)
    first = [finding for finding in verdict.findings[:1] if finding.explains]
    others = verdict.findings[len(first) :]
    page.gap().add([verdicts.finding_line(finding, narrow) for finding in first])
    if offer := cause.lacks and _offer("{plan} plans the passes that would tell"):
        page.add(offer, "plan")
    else:
        page.add(wrap(verdicts.advice(first[0]) if first else cause.advice, width, indent="→ "))
    page.gap().add(_traced_lines(subject, narrow), "code")
    page.gap().add(straggler_lines(subject, width), "spread")
    # Someone who gave --tuning is looking for its answer; otherwise a tile is a detail of the launch.
    gemm, asked = gemm_lines(subject, verdict.occupancy, width), subject.chosen(Tuning).database is not None
    page.gap().add(gemm if asked else [])
    for number, finding in enumerate(others[: extent.titled]):
        page.gap().add(
            [verdicts.finding_line(finding, narrow)], None if number < extent.advised else "findings"
        )
        if number < extent.advised:
            for evidence in finding.evidence:
                page.add([verdicts.evidence_line(evidence, narrow)], evidence.metric)
            page.add(wrap(verdicts.advice(finding), width, indent="  "))
    if extent.units and _has_busy_shares(verdict):
        page.gap().add(wrap(causebook(subject.profile.device.arch).no_account, width, FAINT))
        page.gap(always=True).add(verdicts.busy_bars(verdict, width))
    if extent.launch:
        page.gap().add([] if asked else gemm).add(
            launch_lines(subject, verdict, width), verdict.occupancy and "occupancy"
        )
    if extent.units and not _has_busy_shares(verdict) and (rows := key_rows(subject, MOST_KEY_ROWS)):
        page.gap(always=True)
        for row, drawn in zip(rows, key_lines(subject, rows, width), strict=True):
            page.add([drawn], row.metric)
    return page.build(
        subject.timed_kernel().label, "" if extent == Extent() or spaced else hint("{zoom} more")
    )


def _caveats(cause: Cause) -> str:
    others = cause.otherwise
    said = [f"In the others, {others.sentence[0].lower()}{others.sentence[1:]}"] if others else []
    return ". ".join([*said, *(f"In doubt: {doubt}" for doubt in cause.steady.doubts)])


def summary_lines(subject: Subject, width: int, advised: int) -> list[Text]:
    """The same, packed for print. The first `advised` findings come with their evidence and advice."""
    verdict = triage(subject.evaluator, subject.scope)[subject.kernel]
    cause = verdict.cause

    lines = [
        *wrap(cause.sentence, width, STRONG),
        *wrap(_caveats(cause), width),
        *verdicts.facts(cause.steady.evidence, width),
    ]
    lines += verdicts.account_bar(verdict.account, min(width, 80)) if verdict.account else []
    first = [finding for finding in verdict.findings[:1] if finding.explains]
    lines += [verdicts.finding_line(finding, min(width, 80)) for finding in first]
    lines += advice_lines(verdicts.advice(first[0]) if first else cause.advice, width)
    if _has_busy_shares(verdict) and (advised > 1 or not verdict.account):
        lines += verdicts.busy_bars(verdict, min(width, 89))
    if not _has_busy_shares(verdict) and (rows := key_rows(subject, 2 * advised)):
        lines += key_lines(subject, rows, width)
    lines += straggler_lines(subject, width)
    lines += _traced_lines(subject, width)
    if advised > 1 and subject.profile.has_table("samples"):
        lines += wrap("It has PC samples: see --view code.", width, FAINT)
    for number, finding in enumerate(verdict.findings[len(first) :], len(first)):
        lines += verdicts.finding_lines(finding, width)[: None if number < advised else 1]
    return [*lines, *gemm_lines(subject, verdict.occupancy, width), *launch_lines(subject, verdict, width)]


def _traced_lines(subject: Subject, width: int) -> list[Text]:
    if not subject.profile.has_table("instructions"):
        return []
    from wavescope.tui.views.code.overview import brief_lines

    return brief_lines(subject, width)


def advice_lines(advice: str, width: int) -> list[Text]:
    """A command at its end stays fit for pasting."""
    text, found, command = advice.partition(": wavescope ")
    return [
        *wrap(f"{text}:" if found else text, width, indent="→ "),
        *(command_lines(f"wavescope {command}", width) if found else []),
    ]
