"""A trace's steps in order, and a server's phases."""

import polars as pl
from rich.text import Text

from wavescope.metrics.analysis.run.operations import launches
from wavescope.metrics.analysis.run.step_times import job_steps, phases
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import FAINT, STRONG
from wavescope.tui.render.page import Block, Page, Picture, Prose
from wavescope.tui.render.run import PARTS, parts_bar
from wavescope.tui.render.table import WANTED, Col, Row, Table
from wavescope.tui.views.groups import Group
from wavescope.tui.views.subject import Link, Subject

TITLE = "Steps"
MISSING = (
    "This profile has no steps. With torch.profiler, give it a schedule and call prof.step() after each."
)
AHEAD = "The host runs ahead of the GPU, so these are the GPU's times. The period is the host's."
PRINTED_ROWS, NAMED_OUTLIERS, WIDEST_BAR = 30, 3, 20
# In a lower pane, the fixed lines would leave too little room for the steps.
LEAST_WITH_HEAD = 10
_PHASE_COLUMNS = (
    Col("phase", "phase", kind="word"),
    Col("steps", "steps", "{:,}".format),
    Col("median_ns", "median"),
    Col("max_ns", "worst"),
    Col("tokens_per_second", "tokens/s", "{:,.0f}".format),
    Col("idle_pct", "idle"),
)


def has_data(subject: Subject) -> bool:
    return subject.profile.is_trace and any(rank.steps.height for rank in launches(subject.profile))


def _steps(subject: Subject) -> pl.DataFrame:
    return job_steps(subject.profile, subject.scope.of_kernels())


def summary_blocks(subject: Subject) -> list[Block]:
    """One line for a page about the whole run."""
    if not has_data(subject) or (steps := _steps(subject)).is_empty():
        return []
    return [Prose(_summary(steps))]


def _summary(steps: pl.DataFrame) -> str:
    def phase(row: Row) -> str:
        count = numbers.counted(row["steps"], f"{row['phase'] or ''} step".strip())
        rate = f" ({row['tokens_per_second']:,.0f} tokens/s)" if row["tokens_per_second"] else ""
        return f"{count} of {numbers.duration(row['median_ns'])}{rate}"

    usual = ", ".join(map(phase, phases(steps).to_dicts()))
    return " ".join([f"{usual}.", *_exceptions(steps)] if usual else _exceptions(steps))


def _exceptions(steps: pl.DataFrame) -> list[str]:
    said = []
    if (slow := steps.filter("outlier").sort("time_ns", descending=True)).height:
        first = slow.head(NAMED_OUTLIERS).select("number", "time_ns").rows()
        named = ", ".join(f"step {number} ({numbers.duration(ns)})" for number, ns in first)
        more = f" and {slow.height - len(first):,} more" if slow.height > len(first) else ""
        said.append(f"Slow: {named}{more}.")
    if partial := (~steps["whole"]).sum():
        said.append(f"{numbers.counted(int(partial), 'step')} not recorded whole.")
    return said


def page(subject: Subject, width: int, height: int) -> Page:
    if not has_data(subject) or (steps := _steps(subject)).is_empty():
        return Page(TITLE, [Prose(MISSING)])
    ahead = not steps["time_ns"].equals(steps["period_ns"])
    head: list[Block] = [Prose(_summary(steps), STRONG)]
    if (served := phases(steps).drop_nulls("phase")).height:
        head = [Table(served, _PHASE_COLUMNS, name="phases"), Prose(" ".join(_exceptions(steps)), STRONG)]
    head += [Prose(AHEAD if ahead else "", FAINT), Picture([Text()])]
    table, note = _table(subject, steps, ahead), "on the mean GPU" if subject.profile.ranks[1:] else ""
    return Page(TITLE, [table], note, head if height >= LEAST_WITH_HEAD else [], scrolls=True)


def _table(subject: Subject, steps: pl.DataFrame, ahead: bool) -> Table:
    span, longest = pl.col("span_ns").clip(1), steps.select(pl.max("span_ns")).item() or 1
    mark = pl.when(~pl.col("whole")).then(pl.lit("not whole")).when("outlier").then(pl.lit("▲ slow"))
    shares = {f"_{part}_pct": 100 * pl.col(f"{part}_ns") / span for part in PARTS}
    frame = steps.with_columns(**shares, _mark=mark).rename({"label": "_label"}).drop("closed", "range_ns")

    def bar(row: Row) -> Text:
        cells = max(round(WIDEST_BAR * row["span_ns"] / longest), 1)
        return parts_bar({part: row[f"_{part}_pct"] for part in PARTS}, cells)

    def target(row: Row) -> Link | None:
        group, worked = Group(subject, "steps", row["_label"]), row["compute_ns"] > 0
        return Link(group.scope, group, label="kernels") if worked else None

    titles = {part: title.replace("communication", "comm") for part, (_, _, title) in PARTS.items()}
    columns = [
        Col("number", "step", str),
        Col("phase", "phase", kind="word"),
        Col("tokens", "tokens", "{:,}".format, keep=WANTED),
        Col("time_ns", "time"),
        *([Col("period_ns", "period", keep=3)] if ahead else []),
        Col("span_ns", kind="text", draw=bar, keep=1),
        *(Col(f"_{part}_pct", title, keep=2) for part, title in titles.items() if frame[f"{part}_ns"].sum()),
        Col("last_rank", "last rank", draw=lambda row: _or_blank(row["last_rank"]), keep=WANTED),
        Col("_mark", kind="word", draw=lambda row: _or_blank(row["_mark"])),
    ]
    columns = [column for column in columns if frame[column.name].count()]
    return Table(frame, columns, target, "steps", most=PRINTED_ROWS if subject.printed else None)


def _or_blank(value: object) -> str:
    return "" if value is None else str(value)
