"""The first answer about a kernel: its cause, its account, its findings and its launch."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from wavescope.arch.catalogue.causes import causebook
from wavescope.arch.catalogue.contents import raw_metric
from wavescope.arch.catalogue.metrics import Row
from wavescope.metrics.analysis.findings import Evidence
from wavescope.metrics.analysis.spread import STRAGGLER_RULE
from wavescope.metrics.analysis.triage.cause import Cause
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.metrics.model.profile import Kernel
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import ACCENT, ALWAYS, FAINT, STRONG
from wavescope.tui.render.page import Block, Command, Facts, Gap, Page, Picture, Prose, for_pane
from wavescope.tui.render.tables import metric_table
from wavescope.tui.views.subject import Subject
from wavescope.tui.views.summary.gemm import gemm_blocks

# A wider pane is a zoomed or a large one, in which the user expects everything.
SCROLLS_FROM, TWO_COLUMNS = 60, 118
MOST_KEY_ROWS = 12
# What goes first when the room is short. The cause, the account and the first thing to change stay.
SPACING, OTHER_ADVICE, BUSY_SHARES, LAUNCH, OTHER_TITLES, EVIDENCE = 1, 2, 3, 6, 7, 8
# Print cannot be zoomed, so there advice outlasts the rows of tables and the raw counters.
PRINTED_ADVICE, PRINTED_LAUNCH, FIRST_PRINTED_ADVICE, LAST_TO_GO = 7, 8, 9, 10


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


def launch_facts(subject: Subject, verdict: Verdict) -> Facts:
    shapes = subject.profile.shapes(subject.selection)
    parts = [*timing_parts(subject.timed_kernel()), *launch_parts(shapes.row(0, named=True), shapes.height)]
    if fit := verdict.occupancy:
        limiter = f" ({fit.limiter_title})" if fit.limiter_title else ""
        parts.append(f"occupancy {'at most ' if fit.doubts else ''}{numbers.percent(fit.pct)}{limiter}")
    return Facts(parts, FAINT, target=fit and "occupancy")


def key_rows(subject: Subject, limit: int) -> list[Row]:
    """For a kernel without busy shares: the first block's rows that have a value, or else raw counters."""
    profile = subject.profile
    blocks = profile.catalogue.blocks[:1] if profile.catalogue.stock else []
    rows = [row for block in blocks for table in block.tables for row in table.rows]
    results = subject.evaluator.values((row.metric for row in rows), subject.selection)
    telling = [row for row, result in zip(rows, results, strict=True) if result.value]
    raw = [Row(None, raw_metric(name)) for name in profile.counters if "[" not in name]
    return (telling if len(telling) > 2 else [*telling, *raw])[:limit]


def _key_table(subject: Subject) -> list[Block]:
    rows = key_rows(subject, MOST_KEY_ROWS)
    results = subject.evaluator.values((row.metric for row in rows), subject.selection)
    table = metric_table(rows, {result.metric.key: result for result in results})
    return [replace(table, titled=False, least=2, keep=LAUNCH)] if rows else []


def summary_page(subject: Subject, width: int, height: int) -> Page:
    """For a pane. Enter follows any row with a target."""
    title = subject.timed_kernel().label
    if width >= TWO_COLUMNS:
        from wavescope.tui.views.summary.pictures import TEXT_WIDTH, beside_pictures

        verdict = triage(subject.evaluator, subject.scope)[subject.kernel]
        launch, blocks = launch_facts(subject, verdict), summary_blocks(subject, TEXT_WIDTH, spaced=True)
        text = for_pane(
            Page(title, [block for block in blocks if block != replace(launch, keep=LAUNCH)]), TEXT_WIDTH
        )
        return Page(title, [beside_pictures(text, subject, verdict, launch, width, height)])
    page = Page(title, summary_blocks(subject, width, spaced=height > 20))
    if width >= SCROLLS_FROM:
        return replace(page, scrolls=True)
    return replace(page, note=hint("{zoom} more") if len(for_pane(page, width).rows) > height else "")


def summary_blocks(subject: Subject, width: int, spaced: bool = False) -> list[Block]:
    """In print, evidence is packed into lines, and the title of every finding stays."""
    verdict, printed = triage(subject.evaluator, subject.scope)[subject.kernel], subject.printed
    cause, gap, picture_width = verdict.cause, [Gap(keep=SPACING)] * spaced, min(width, 80)

    def in_pane(keep: int) -> int:
        return ALWAYS if printed else keep

    def evidence(facts: Sequence[Evidence], keep: int) -> list[Block]:
        if printed:
            return [verdicts.evidence_facts(facts, keep)]
        return [verdicts.evidence_figure(each, picture_width, keep) for each in facts]

    blocks: list[Block] = [Prose(cause.sentence, STRONG, target="code"), Prose(_caveats(cause))]
    blocks += [*evidence(cause.steady.evidence[: None if printed else 3], in_pane(EVIDENCE)), *gap]
    if subject.comparison:
        from wavescope.tui.render.changes import time_change

        changes = time_change(subject.comparison, subject.kernel)
        blocks += [*(replace(each, target="changes") for each in changes), *gap]
    if account := verdict.account:
        largest = subject.profile.catalogue.metrics[f"account.{max(account, key=account.__getitem__)}"]
        blocks += [Picture(verdicts.account_bar(account, picture_width), target=largest), *gap]
    first = [finding for finding in verdict.findings[:1] if finding.explains]
    blocks += map(verdicts.finding_figure, first)
    if offer := cause.lacks and hint("{plan} plans the passes that would tell"):
        blocks.append(Prose(offer, ACCENT, target="plan"))
    else:
        blocks.append(Prose(verdicts.advice(first[0]) if first else cause.advice, mark="→ "))
        blocks += [Command(cause.command)] if cause.command and not first else []
    blocks += [*gap, *_code(subject, verdict, width), *gap]
    # Someone who gave --tuning is looking for its answer; otherwise a tile is a detail of the launch.
    gemm, asked = gemm_blocks(subject, verdict.occupancy, width), subject.profile.tuning is not None
    blocks += gemm if asked else []
    for finding in verdict.findings[len(first) :]:
        target = "spread" if finding.rule == STRAGGLER_RULE else "findings"
        in_print = FIRST_PRINTED_ADVICE if finding is verdict.findings[0] else PRINTED_ADVICE
        keep = in_print if printed else OTHER_ADVICE
        blocks += [*gap, verdicts.finding_figure(finding, target, in_pane(OTHER_TITLES))]
        blocks += evidence(finding.evidence, keep)
        blocks.append(Prose(verdicts.advice(finding), mark="  ", keep=keep))
    if has_shares := any(share is not None for share in verdict.gauges.values()):
        keep = BUSY_SHARES if account else in_pane(BUSY_SHARES)
        why_not = "" if printed else causebook(subject.profile.device.arch).no_account
        blocks += [*gap, Prose(why_not, FAINT, keep=keep), *[Gap(keep=keep)] * (not printed)]
        blocks.append(Picture(verdicts.busy_bars(verdict, min(width, 89)), keep=keep))
    launch = [*([] if asked else gemm), launch_facts(subject, verdict)]
    # In print, the launch goes last, except that the advice of a first finding outlasts it.
    in_print = PRINTED_LAUNCH if verdict.findings and not first else LAST_TO_GO
    keep = in_print if printed else LAUNCH
    blocks += [*gap, *(replace(each, keep=keep) for each in launch)]
    return blocks if has_shares else [*blocks, *gap, *_key_table(subject)]


def _caveats(cause: Cause) -> str:
    others = cause.otherwise
    said = [f"In the others, {others.sentence[0].lower()}{others.sentence[1:]}"] if others else []
    return ". ".join([*said, *(f"In doubt: {doubt}" for doubt in cause.steady.doubts)])


def _code(subject: Subject, verdict: Verdict, width: int) -> list[Block]:
    """Where the instructions can tell more."""
    if subject.profile.has_table("instructions"):
        from wavescope.tui.views.code.overview import brief_blocks

        # The summary lists the trace's findings along with the others.
        listed = list(map(verdicts.finding_figure, verdict.findings))
        blocks = [block for block in brief_blocks(subject, width) if block not in listed]
        return [*(replace(block, target="code") for block in blocks[:1]), *blocks[1:]]
    has_samples = subject.printed and subject.profile.has_table("samples")
    return [Prose("It has PC samples: see --view code.", FAINT, keep=BUSY_SHARES)] if has_samples else []
