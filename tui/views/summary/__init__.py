"""The first answer about a kernel: its cause, its account, its findings and its launch."""

from collections.abc import Mapping

from msgspec.structs import replace

from wavescope.arch.catalogue.contents import raw_metric
from wavescope.arch.catalogue.metrics import Row
from wavescope.metrics.analysis.triage.cause import Cause
from wavescope.metrics.analysis.triage.gain import gains
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.metrics.model.profile import Kernel
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.gains import gain_sentence
from wavescope.tui.render.layout import ALWAYS, FAINT, STRONG
from wavescope.tui.render.page import Block, Command, Facts, Picture, Prose
from wavescope.tui.render.tables import DOUBT, metric_table
from wavescope.tui.views.subject import Subject
from wavescope.tui.views.summary.gemm import gemm_blocks

MOST_KEY_ROWS = 12
# What goes first on a short screen. The cause, the first thing to change and the launch stay.
NO_GAIN, BUSY_SHARES, KEY_ROWS, OTHER_ADVICE, TILE, FIRST_ADVICE, ACCOUNT = 2, 3, 6, 7, 8, 9, 10


def timing_parts(kernel: Kernel) -> list[str]:
    calls = numbers.counted(kernel.dispatches, "call")
    if kernel.mean_ns is None:
        return [calls, "no durations"]
    spread = f" ± {numbers.duration(kernel.std_ns)}" if kernel.std_ns else ""
    return [f"{calls} of {DOUBT if kernel.doubts else ''}{numbers.duration(kernel.mean_ns)}{spread}"]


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
    return Facts([*parts, occupancy_part(verdict)], FAINT)


def occupancy_part(verdict: Verdict) -> str:
    if not (fit := verdict.occupancy):
        return ""
    limiter = f" ({fit.limiter_title})" if fit.limiter_title else ""
    return f"occupancy {'at most ' if fit.doubts else ''}{numbers.percent(fit.pct)}{limiter}"


def key_rows(subject: Subject, limit: int = MOST_KEY_ROWS) -> list[Row]:
    """For a kernel without busy shares: the first block's rows that have a value, or else raw counters."""
    profile = subject.profile
    blocks = profile.catalogue.blocks[:1] if profile.catalogue.stock else []
    rows = [row for block in blocks for table in block.tables for row in table.rows]
    results = subject.evaluator.values((row.metric for row in rows), subject.selection)
    telling = [row for row, result in zip(rows, results, strict=True) if result.value]
    raw = [Row(None, raw_metric(name)) for name in profile.counters if "[" not in name]
    return (telling if len(telling) > 2 else [*telling, *raw])[:limit]


def key_table(subject: Subject) -> list[Block]:
    rows = key_rows(subject)
    results = subject.evaluator.values((row.metric for row in rows), subject.selection)
    table = metric_table(rows, {result.metric.key: result for result in results})
    return [replace(table, titled=False, least=2, keep=KEY_ROWS)] if rows else []


def summary_blocks(subject: Subject, width: int) -> list[Block]:
    """For the printed report. The explorer spreads the same over the rows of its tree."""
    verdict = triage(subject.evaluator, subject.scope)[subject.kernel]
    cause, first = verdict.cause, verdict.explaining
    blocks: list[Block] = [Prose(cause.sentence, STRONG), Prose(caveats(cause))]
    blocks.append(verdicts.evidence_facts(cause.steady.evidence))
    if verdict.account:
        blocks.append(Picture(verdicts.account_bar(verdict.account, min(width, 80)), keep=ACCOUNT))
    blocks += [*map(verdicts.finding_figure, first), *fix_blocks(verdict), gain_block(subject)]
    blocks += [*deciding_blocks(cause), *_code(subject, verdict, width)]
    # Someone who gave --tuning is looking for its answer; otherwise a tile is a detail of the launch.
    gemm, asked = gemm_blocks(subject, verdict.occupancy, width), subject.profile.tuning is not None
    blocks += gemm if asked else []
    for finding in verdict.findings[len(first) :]:
        keep = FIRST_ADVICE if finding is verdict.findings[0] else OTHER_ADVICE
        blocks += verdicts.finding_blocks(finding, keep=keep)
    if has_shares := any(share is not None for share in verdict.gauges.values()):
        keep = BUSY_SHARES if verdict.account else ALWAYS
        blocks.append(Picture(verdicts.busy_bars(verdict, min(width, 89)), keep=keep))
    blocks += [replace(each, keep=TILE) for each in gemm if not asked]
    blocks.append(launch_facts(subject, verdict))
    return blocks if has_shares else [*blocks, *key_table(subject)]


def gain_block(subject: Subject, keep: int = FIRST_ADVICE) -> Prose:
    """Without counters it is empty, because the cause already asks for them."""
    gain = gains(subject.evaluator, subject.scope)[subject.kernel]
    text = gain_sentence(gain) if subject.profile.counters else ""
    return Prose(text, keep=keep) if gain.floor_ns or gain.bytes else Prose(text, FAINT, keep=NO_GAIN)


def fix_blocks(verdict: Verdict, mark: str = "→ ") -> list[Block]:
    """What to do about the cause. A finding that explains it knows best."""
    cause = verdict.cause
    if verdict.explaining:
        return [Prose(verdicts.advice(verdict.explaining[0]), mark=mark)]
    return [Prose(cause.advice, mark=mark), *([Command(cause.command)] if cause.command else [])]


def deciding_blocks(cause: Cause) -> list[Block]:
    """How to record what would make a likely cause sure."""
    if not (cause.unsettled and cause.unsettled.command):
        return []
    return [
        Prose("To be sure, record more:", keep=FIRST_ADVICE),
        Command(cause.unsettled.command, keep=FIRST_ADVICE),
    ]


def caveats(cause: Cause) -> str:
    others = cause.otherwise
    said = [f"In the others, {others.sentence[0].lower()}{others.sentence[1:]}"] if others else []
    said += [cause.steady.unsettled.sentence] if cause.steady.unsettled else []
    return ". ".join([*said, *(f"In doubt: {doubt}" for doubt in cause.steady.doubts)])


def _code(subject: Subject, verdict: Verdict, width: int) -> list[Block]:
    """Where the instructions can tell more."""
    if subject.profile.has_table("instructions"):
        from wavescope.tui.views.code.overview import brief_blocks

        # The summary lists the trace's findings along with the others.
        listed = list(map(verdicts.finding_figure, verdict.findings))
        return [block for block in brief_blocks(subject, width) if block not in listed]
    has_samples = subject.profile.has_table("samples")
    return [Prose("It has PC samples: see --view code.", FAINT, keep=BUSY_SHARES)] if has_samples else []
