"""What changed against a baseline: the page of `wavescope diff`, and the explorer's page for one kernel."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.contents import pick_tables
from wavescope.metrics.compare.changes import MetricChange, moved
from wavescope.metrics.compare.comparison import Comparison, Pair
from wavescope.metrics.compare.diff import Diff
from wavescope.metrics.model.profile import Profile
from wavescope.tui.render import changes, numbers
from wavescope.tui.render.changes import ChangeRow, change_table
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Block, Gap, Heading, Page, Prose
from wavescope.tui.render.system import notice_blocks, profile_name
from wavescope.tui.render.table import Col, Table
from wavescope.tui.views.subject import Subject

if TYPE_CHECKING:
    from wavescope.metrics.compare.runs import RunChange

TITLE = "What changed"
PRINTED_KERNELS, PRINTED_METRICS = 10, 6
BROWSED_KERNELS, BROWSED_METRICS = 20, 40


def page(subject: Subject, width: int, height: int) -> Page:
    """What `diff -k` prints about the kernel, and then what changed around it."""
    comparison = subject.comparison
    if comparison is None:
        other_way = hint(", or set one with {baseline}")
        return Page(TITLE, [Prose(f"There is no baseline. Start with --baseline PATH{other_way}.")])
    blocks: list[Block] = [*changes.time_change(comparison, subject.kernel)]
    if (pair := comparison.by_new_kernel.get(subject.kernel)) and pair.base:
        diff = Diff(comparison, [str(subject.kernel)], ())
        blocks = [*changes.why_blocks(comparison, pair), *(() if _only_code(diff) else blocks)]
        blocks += [] if _only_code(diff) else [Gap(), _moved(comparison, pair, BROWSED_METRICS)]
        blocks += [Gap(), *_code_blocks(diff)]
    if run := Diff(comparison, (), ()).run:
        blocks += [Gap(), Heading("The whole run"), *run_blocks(run)]
    for status in ("added", "removed"):
        if pairs := [each for each in comparison.pairs if each.status == status]:
            table = replace(changes.pair_table(pairs), most=BROWSED_KERNELS, name=status)
            blocks += [Gap(), Heading(f"{numbers.counted(len(pairs), 'kernel')} {status}"), table]
    return Page(TITLE, [*blocks, Gap(), Prose(changes.LEGEND, FAINT)], subject.timed_kernel().label)


def change_frame(subject: Subject) -> pl.DataFrame:
    """The kernel's time, and then every metric that moved."""
    assert subject.comparison
    pair = subject.comparison.by_new_kernel[subject.kernel]
    others = changes.metric_rows(moved_metrics(subject.comparison, pair) if pair.base else [])
    frame = change_table(
        "changes", "", [ChangeRow("Mean time", pair.time, "ns", "kernel.time"), *others]
    ).data()
    return frame.with_columns(frame["verdict"].scatter(0, pair.status))


def diff_page(diff: Diff, limit: int | None, named_metrics: bool, only_kernels: bool) -> Page:
    """`limit` counts kernels. Without `named_metrics`, it shows the metrics that moved."""
    comparison, most = diff.comparison, limit or (None if only_kernels else PRINTED_KERNELS)
    leading = [] if only_kernels else _leading(diff)[: PRINTED_KERNELS if diff.named else 1]
    blocks: list[Block] = []
    if _only_code(diff) and not (only_kernels or named_metrics):
        alone = [pair for pair in diff.longest_first() if not (pair.base and pair.new)]
        blocks += [b for pair in leading[:1] if diff.code[0] for b in changes.why_blocks(comparison, pair)]
        blocks += [*_code_blocks(diff, most), *([_kernel_table(alone, most)] if alone else [])]
        return Page(_title(diff), [*blocks, *notice_blocks(diff.notices())])
    blocks += [*run_blocks(diff.run), Gap()] if diff.run and not only_kernels else []
    for first in leading[:1]:
        blocks += [Heading(changes.pair_label(first))] if diff.pairs[1:] else []
        blocks += [*changes.why_blocks(comparison, first), Gap()]
    if comparison.base.profile is not comparison.new.profile:
        blocks.append(changes.change_prose(comparison.total(), "ns", "Time in all kernels: "))
    blocks.append(_kernel_table(diff.longest_first(), most))
    if named_metrics:
        together = f"{len(diff.pairs)} kernels together (-k picks one)"
        blocks.append(Heading(together if diff.pairs[1:] else diff.pairs[0].kernel.label))
        blocks.append(change_table("changes", "metric", changes.metric_rows(diff.metrics)))
    for pair in () if named_metrics else leading:
        why = [] if pair is leading[0] else changes.why_blocks(comparison, pair)
        blocks += [Heading(changes.pair_label(pair)), *why, _moved(comparison, pair, PRINTED_METRICS)]
    blocks += [] if only_kernels else _code_blocks(diff, most)
    return Page(_title(diff), [*blocks, Prose(changes.LEGEND, FAINT), *notice_blocks(diff.notices())])


def moved_metrics(comparison: Comparison, pair: Pair) -> list[MetricChange]:
    """Raw counters stand in only where no metric besides the time has moved."""
    profile = comparison.new.profile
    rows = [row for table in pick_tables(profile.catalogue, profile.counters, ()) for row in table.rows]
    # The account is shown in microseconds, since its shares mean little once the whole has changed.
    collected = [
        r
        for r in rows
        if comparison.new.evaluator.collected(r.metric) and not r.metric.key.startswith("account.")
    ]
    for raw in (False, True):
        metrics = [row.metric for row in collected if (row.id is None) == raw and row.metric.formula != "ns"]
        if found := moved(each for each in comparison.metrics(metrics, [pair]) if not each.doubted):
            return found
    return []


def _moved(comparison: Comparison, pair: Pair, most: int) -> Block:
    if not (comparison.base.profile.counters and comparison.new.profile.counters):
        return Prose("Metrics are compared only where both sides have counters.", FAINT)
    if not (found := moved_metrics(comparison, pair)):
        return Prose("No metric moved by 5% and more than its spread.")
    table = change_table("changes", "metric", changes.metric_rows(found))
    return replace(table, most=most, rest=lambda rest: f"… and {rest.height} more that moved less")


def _only_code(diff: Diff) -> bool:
    return diff.comparison.new.profile.only_code and any(diff.code)


def _title(diff: Diff) -> str:
    base, new = diff.comparison.base.profile, diff.comparison.new.profile

    def full_name(profile: Profile) -> str:
        name = str(profile.path) if profile_name(base) == profile_name(new) else profile_name(profile)
        device = profile.device.model or "unknown device"
        return name if base.device.model == new.device.model else f"{name} ({device})"

    return profile_name(new) if base is new else f"{full_name(base)} → {full_name(new)}"


def _leading(diff: Diff) -> list[Pair]:
    """The kernels on both sides: first those that changed, by what that did to the run."""

    def effect(pair: Pair) -> float:
        changed = pair.time.verdict in ("better", "worse")
        return abs(pair.time.difference or 0) * pair.kernel.dispatches if changed else 0

    return sorted((pair for pair in diff.pairs if pair.base and pair.new), key=effect, reverse=True)


def _kernel_table(pairs: Sequence[Pair], most: int | None) -> Table:
    def left_out(rest: pl.DataFrame) -> str:
        counts = {kind: (rest["verdict"] == kind).sum() for kind in ("worse", "added", "removed")}
        kinds = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
        return f"… and {rest.height:,} more{f' ({kinds})' if kinds else ''}; --list-stats shows all"

    return replace(changes.pair_table(pairs), most=most, rest=left_out)


def run_blocks(run: "RunChange") -> list[Block]:
    from wavescope.tui.render.run import PARTS

    parts = {PARTS[part][2] if part in PARTS else part: each for part, each in run.breakdown.items()}
    tables = [
        ("run-changes", f"time per {run.per}", list(parts.items())),
        ("operator-changes", f"operator, per {run.per}", list(run.operators.items())[:PRINTED_METRICS]),
    ]
    blocks: list[Block] = []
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
