"""What changed against a baseline: the page of `wavescope diff`, and the explorer's Compare tab."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.compare.changes import Change
from wavescope.metrics.compare.comparison import Pair
from wavescope.metrics.compare.diff import Diff
from wavescope.metrics.model.profile import Profile
from wavescope.tui.render import changes, numbers
from wavescope.tui.render.before_after import (
    ACCOUNT,
    LAUNCH,
    Line,
    kernel_lines,
    line_table,
    moved_metrics,
    unfolded,
)
from wavescope.tui.render.changes import ChangeRow, change_table
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Block, Gap, Heading, Page, Prose, as_text, for_pane
from wavescope.tui.render.system import notice_blocks, profile_name
from wavescope.tui.render.table import Col, Table
from wavescope.tui.views.subject import Choices, Link, Subject

if TYPE_CHECKING:
    from wavescope.metrics.compare.runs import RunChange

TITLE = "Compare"
MISSING = "There is no baseline. Start with --baseline PATH."
PRINTED_KERNELS, PRINTED_METRICS, BROWSED_METRICS = 10, 6, 40


class ChangeChoices(Choices, frozen=True):
    # By name, the lines that the user has opened or folded.
    opened: frozenset[str] = frozenset()
    folded: frozenset[str] = frozenset()


def has_data(subject: Subject) -> bool:
    return subject.comparison is not None


def page(subject: Subject, width: int, height: int) -> Page:
    """What `diff` prints about the kernel, or without one about the whole run."""
    comparison = subject.comparison
    if comparison is None:
        return Page(TITLE, [Prose(MISSING + hint(" {baseline} sets one here."))])
    if subject.number is None:
        return _run_page(Diff(comparison, (), ()))
    pair = comparison.by_new_kernel.get(subject.kernel)
    if not (pair and pair.base):
        return Page(TITLE, changes.time_change(comparison, subject.kernel))
    diff = Diff(comparison, [str(subject.kernel)], ())
    if comparison.of_builds:
        return replace(diff_page(diff, None, False, False), title=TITLE, note=changes.pair_label(pair))
    answer = changes.why_blocks(comparison, pair, _cycles(diff, pair))
    room = height - len(for_pane(Page("", answer), width).rows) - 2
    lines = kernel_lines(comparison, pair, BROWSED_METRICS)
    figures = [_folding_table(lines, subject.chosen(ChangeChoices), room)] if lines else []
    code = _code_blocks(diff)
    first, second = (code, figures) if pair.time.pct is None else (figures, code)
    guess = notice_blocks([each for each in diff.notices() if each.code == "paired-kernels"])
    blocks = [*answer, Gap(), *first, Gap(), *second, Gap(), *guess]
    return Page(TITLE, blocks, changes.pair_label(pair))


def _folding_table(lines: Sequence[Line], choices: ChangeChoices, room: int) -> Table:
    """Everything starts open if the last section would still begin on screen."""
    roomy = len(list(unfolded(lines[:-1]))) < room

    def is_open(line: Line) -> bool:
        usually = roomy or line.name in (ACCOUNT, LAUNCH)
        return line.name in choices.opened or (usually and line.name not in choices.folded)

    def fold(line: Line) -> Link:
        own = {line.name}
        if is_open(line):
            return Link(
                choices=lambda: ChangeChoices(choices.opened - own, choices.folded | own), label="fold"
            )
        return Link(choices=lambda: ChangeChoices(choices.opened | own, choices.folded - own), label="unfold")

    return line_table(lines, is_open, fold)


def _run_page(diff: Diff) -> Page:
    """Enter on a kernel opens its own comparison."""
    if _only_code(diff):
        return replace(diff_page(diff, None, False, False), title=TITLE, note=_title(diff))
    blocks: list[Block] = [changes.pair_table(diff.longest_first())]
    # With one of its own kernels as the baseline, the rest of a run would be compared with itself.
    if diff.comparison.base.profile is not diff.comparison.new.profile:
        run = run_blocks(diff.run) if diff.run else []
        answer = _answer(diff, diff.explained[0]) if diff.explained else []
        blocks = [*_total(diff), Gap(), *answer, Gap(), *run, *blocks, Gap(), *_code_blocks(diff)]
    blocks += [Gap(), Prose(changes.LEGEND, FAINT)]
    return Page(TITLE, [*blocks, *notice_blocks(diff.notices())], _title(diff))


def _total(diff: Diff) -> list[Block]:
    """With one kernel, its own row says it all."""
    return changes.total_blocks(diff.total) if diff.total and diff.comparison.pairs[1:] else []


def _cycles(diff: Diff, pair: Pair) -> Change | None:
    return next((each.cycles for each in diff.code[0] if each.new.kernel == pair.kernel.number), None)


def change_frame(subject: Subject) -> pl.DataFrame:
    """The kernel's time, and then every metric that moved. Without a kernel, every kernel's time."""
    assert subject.comparison
    if subject.number is None:
        return changes.pair_table(subject.comparison.pairs).data()
    pair = subject.comparison.by_new_kernel[subject.kernel]
    others = changes.metric_rows(moved_metrics(subject.comparison, pair) if pair.base else [])
    frame = change_table(
        "changes", "", [ChangeRow("Mean time", pair.time, "ns", "kernel.time"), *others]
    ).data()
    return frame.with_columns(frame["verdict"].scatter(0, pair.status))


def diff_page(diff: Diff, limit: int | None, named_metrics: bool, only_kernels: bool) -> Page:
    """`limit` counts kernels. Without `named_metrics`, it shows the metrics that moved."""
    most = limit or (None if only_kernels else PRINTED_KERNELS)
    leading = [] if only_kernels else diff.explained[:PRINTED_KERNELS]
    blocks: list[Block] = []
    if diff.comparison.of_builds and not (only_kernels or named_metrics):
        from wavescope.tui.views.compiled import build_change_blocks

        return Page(_title(diff), [*build_change_blocks(diff, limit), *notice_blocks(diff.notices())])
    if _only_code(diff) and not (only_kernels or named_metrics):
        alone = [pair for pair in diff.longest_first() if not (pair.base and pair.new)]
        for pair in leading[:1] if diff.code[0] else ():
            blocks += _printed_kernel(diff, pair, PRINTED_METRICS)
        blocks += [*_code_blocks(diff, most), *([_kernel_table(alone, most)] if alone else [])]
        return Page(_title(diff), [*blocks, *notice_blocks(diff.notices())])
    blocks += [*run_blocks(diff.run), Gap()] if diff.run and not only_kernels else []
    for pair in leading[:1] if named_metrics else leading:
        blocks += [Heading(changes.pair_label(pair))] if diff.pairs[1:] else []
        blocks += _printed_kernel(diff, pair, 0 if named_metrics else PRINTED_METRICS)
    blocks += [*_total(diff), _kernel_table(diff.longest_first(), most)]
    if named_metrics:
        together = f"{len(diff.pairs)} kernels together (-k picks one)"
        blocks.append(Heading(together if diff.pairs[1:] else diff.pairs[0].kernel.label))
        blocks.append(change_table("changes", "metric", changes.metric_rows(diff.metrics)))
    blocks += [] if only_kernels else _code_blocks(diff, most)
    return Page(_title(diff), [*blocks, Prose(changes.LEGEND, FAINT), *notice_blocks(diff.notices())])


def with_answer_in_view(page: Page, diff: Diff, width: int, height: int) -> Page:
    """A terminal shows the end of a long page, so the answer is said again there."""
    if not diff.explained or _only_code(diff) or len(as_text(page, width)) < height:
        return page
    answer = [*_answer(diff, diff.explained[0]), *(_run_answer(diff.run) if diff.run else [])]
    return replace(page, blocks=[*page.blocks, Gap(), *answer])


def _answer(diff: Diff, pair: Pair) -> list[Block]:
    return [
        Heading(changes.pair_label(pair)),
        *changes.why_blocks(diff.comparison, pair, _cycles(diff, pair)),
    ]


def _printed_kernel(diff: Diff, pair: Pair, most_metrics: int) -> list[Block]:
    lines = kernel_lines(diff.comparison, pair, most_metrics)
    answer = changes.why_blocks(diff.comparison, pair, _cycles(diff, pair))
    return [*answer, Gap(), *([line_table(lines)] if lines else []), Gap()]


def _only_code(diff: Diff) -> bool:
    return diff.comparison.of_builds or (diff.comparison.new.profile.only_code and any(diff.code))


def _title(diff: Diff) -> str:
    base, new = diff.comparison.base.profile, diff.comparison.new.profile

    def full_name(profile: Profile) -> str:
        name = str(profile.path) if profile_name(base) == profile_name(new) else profile_name(profile)
        device = profile.device.model or "unknown device"
        return name if base.device.model == new.device.model else f"{name} ({device})"

    return profile_name(new) if base is new else f"{full_name(base)} → {full_name(new)}"


def _kernel_table(pairs: Sequence[Pair], most: int | None) -> Table:
    def left_out(rest: pl.DataFrame) -> str:
        counts = {kind: (rest["verdict"] == kind).sum() for kind in ("worse", "added", "removed")}
        kinds = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
        return f"… and {rest.height:,} more{f' ({kinds})' if kinds else ''}; --list-stats shows all"

    return replace(changes.pair_table(pairs), most=most, rest=left_out)


def _run_answer(run: "RunChange") -> list[Block]:
    """A clear change of the span, with the part that moved most."""
    from wavescope.tui.render.run import PARTS

    span = run.breakdown.get("span")
    if not (span and span.difference and span.is_clear):
        return []
    moved = {PARTS[part][2]: each.difference or 0 for part, each in run.breakdown.items() if part in PARTS}
    grew = span.difference > 0
    sentence = (
        f"{'A step' if run.per == 'step' else 'The run'} takes {numbers.duration(abs(span.difference))}"
    )
    sentence += f" {'more' if grew else 'less'} ({changes.change_text(span)})"
    if moved:
        part = (max if grew else min)(moved, key=moved.__getitem__)
        sentence += f": {part} {'grew' if grew else 'fell'} by {numbers.duration(abs(moved[part]))}"
    return [changes.headline(sentence, span)]


def run_blocks(run: "RunChange") -> list[Block]:
    from wavescope.tui.render.run import PARTS

    parts = {PARTS[part][2] if part in PARTS else part: each for part, each in run.breakdown.items()}
    moved = [(shape, each) for shape, each in run.shapes.items() if each.verdict != "same"]
    tables = [
        ("step-changes", "phase", [] if "step" in run.steps else list(run.steps.items())),
        ("run-changes", f"time per {run.per}", list(parts.items())),
        ("operator-changes", f"operator, per {run.per}", list(run.operators.items())[:PRINTED_METRICS]),
        ("shape-changes", f"operator and shape, per {run.per}", moved[:PRINTED_METRICS]),
    ]
    counted = f"Compared over {numbers.counted(run.compared, 'whole step')} of each run."
    blocks = [*_run_answer(run), *([Prose(counted, FAINT)] if run.compared else [])]
    for name, title, times in tables:
        if rows := [ChangeRow(label, each, "ns") for label, each in times if each.base or each.new]:
            blocks += [change_table(name, title, rows, Col("_difference", "by", numbers.duration, 2)), Gap()]
    return blocks


def _code_blocks(diff: Diff, most: int | None = None) -> list[Block]:
    traces, compiled = diff.code
    if not traces and not compiled:
        return []
    from wavescope.tui.render.code import compiled_change_blocks, trace_change_blocks

    blocks = compiled_change_blocks(compiled, diff.comparison.new.profile)
    for change in traces[:most]:
        blocks += [Heading(f"Thread traces of {change.new.label}"), *trace_change_blocks(change)]
    return blocks
