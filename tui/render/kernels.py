"""The kernel table."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.causes import UNKNOWN
from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.analysis.triage.gain import gains
from wavescope.metrics.analysis.triage.judge import Triage
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Kernel, Profile
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render import numbers
from wavescope.tui.render.gains import gain_cell, saving_cell
from wavescope.tui.render.layout import ALERT, FAINT, fit, squeeze
from wavescope.tui.render.table import WANTED, Col, Row, Table
from wavescope.tui.render.tables import abbreviate, marked
from wavescope.tui.render.verdicts import cause_text, share_text

if TYPE_CHECKING:
    from wavescope.metrics.compare.comparison import Comparison

PIN_TITLE_WIDTH, LEAST_NAME, WIDEST_WARNING = 14, 24, 26
_SCHEMA = {
    "rank": pl.Int64,
    "pct": pl.Float64,
    "total_ns": pl.Float64,
    "dispatches": pl.Int64,
    "mean_ns": pl.Float64,
    "cause": pl.String,
    "label": pl.String,
    "_alu": pl.Float64,
    "_mem": pl.Float64,
    "_limit": pl.String,
}


def kernel_table(kernels: Sequence[Kernel], verdicts: Triage | None = None, numbered: bool = False) -> Table:
    """The name leads, and the times always stay. `numbered` adds the numbers that -k takes."""
    by_number = {kernel.number: kernel for kernel in kernels}

    def record(kernel: Kernel) -> tuple[object, ...]:
        times = kernel.number, kernel.pct, kernel.total_ns, kernel.dispatches, kernel.mean_ns
        if verdicts is None:
            return *times, None, kernel.label, None, None, None
        verdict = verdicts[kernel.number]
        shares = (verdict.busiest(verdict.gauges_of(alu)) for alu in (True, False))
        return *times, verdict.cause.id, kernel.label, *shares, _limit(verdict)

    def limit(row: Row) -> Text:
        if row["_limit"] is None:
            # Beside busy shares a blank would read as good news.
            return Text("" if row["_alu"] is None and row["_mem"] is None else UNKNOWN, FAINT)
        text = Text(row["_limit"])
        text.highlight_regex("!$", ALERT)
        return text

    def time(column: str) -> Callable[[Row], Text]:
        return lambda row: marked(numbers.duration(row[column]), by_number[row["rank"]].doubts)

    def share(alu: bool) -> Callable[[Row], Text]:
        def draw(row: Row) -> Text:
            assert verdicts is not None
            verdict = verdicts[row["rank"]]
            text = share_text(verdict, verdict.gauges_of(alu))
            return Text(text, FAINT if text == numbers.UNKNOWN else "")

        return draw

    frame = pl.DataFrame(list(map(record, kernels)), _SCHEMA, orient="row").with_columns(_total="total_ns")
    columns = [
        *([Col("rank", "#")] if numbered else []),
        Col("label", "kernel", kind="name"),
        Col("total_ns", "time", draw=lambda row: numbers.percent(row["pct"])),
        Col("_total", "total", keep=1, draw=time("_total")),
        Col("mean_ns", "mean", draw=time("mean_ns")),
        Col("dispatches", "calls", keep=8),
        Col("_alu", "ALU", keep=9, draw=share(alu=True)),
        Col("_mem", "mem", keep=9, twin="_alu", draw=share(alu=False)),
        Col("_limit", "limit", keep=WANTED + 2, kind="word", draw=limit),
    ]
    known = [column for column in columns if frame.is_empty() or frame[column.name].count()]
    return Table(
        frame, known, lambda row: by_number[row["rank"]], "kernels", rest=_rest, least_name=LEAST_NAME
    )


def _limit(verdict: Verdict) -> str | None:
    """A warning adds a mark. Without a cause, it takes the cause's place."""
    warnings = [finding.title for finding in verdict.findings if finding.severity == "warn"]
    if verdict.cause.id != UNKNOWN:
        return cause_text(verdict.cause) + (" !" if warnings else "")
    return f"{fit(warnings[0], WIDEST_WARNING).plain.rstrip()} !" if warnings else None


def with_gains(table: Table, evaluator: Evaluator, scope: Selection) -> Table:
    """The speed-up that tuning could give, and the time that it would save."""
    by_kernel, rows = gains(evaluator, scope), table.frame.select("rank", "dispatches").rows()
    speedups = pl.Series("speedup", [by_kernel[number].speedup for number, _ in rows], pl.Float64)
    if not speedups.count():
        return table
    savings = pl.Series("saving_ns", [by_kernel[n].saving_ns(calls) for n, calls in rows], pl.Float64)
    speedup = Col(speedups.name, "gain", keep=11, draw=lambda row: gain_cell(by_kernel[row["rank"]]))
    table = _with_column(table, speedups, speedup)
    return (
        _with_column(table, savings, Col(savings.name, "saves", saving_cell, keep=2))
        if savings.sum()
        else table
    )


def with_operators(table: Table, profile: Profile, scope: Selection) -> Table:
    """For a trace: the operator for which each kernel ran longest. This reads the trace's calls."""
    from wavescope.metrics.analysis.run.groups import IS_PLACEHOLDER, group_table

    named = group_table(profile, scope.of_kernels(), "operators", ["kernel"])
    named = named.filter(~IS_PLACEHOLDER).unique("kernel", keep="first", maintain_order=True)
    found = table.frame.select(kernel="rank").join(named, "kernel", "left", maintain_order="left")
    values = found["name"].str.strip_prefix("aten::").alias("_operator")
    # Busy shares say more than the operator, so with counters it goes before them.
    keep = 2 if profile.counters else 10
    return _with_column(table, values, Col(values.name, "operator", keep=keep, kind="name"))


def _rest(kernels: pl.DataFrame) -> str:
    shares = kernels["pct"]
    share = f", with {numbers.percent(float(shares.sum()))} of the time" if shares.count() else ""
    return f"… and {kernels.height:,} more{share} (--list-stats shows all)"


def with_changes(table: Table, comparison: "Comparison") -> Table:
    from wavescope.tui.render.changes import pair_cell

    pairs = comparison.by_new_kernel
    values = pl.Series("change_pct", [pairs[number].time.pct for number in table.frame["rank"]], pl.Float64)
    column = Col(values.name, "change", keep=WANTED + 1, draw=lambda row: pair_cell(pairs[row["rank"]]))
    return _with_column(table, values, column)


def with_pins(table: Table, evaluator: Evaluator, scope: Selection, pins: Sequence[Metric]) -> Table:
    if not pins:
        return table
    found = evaluator.by_group(pins, scope.of_kernels(), ["kernel"]).rename({"kernel": "rank"})
    found = table.frame.select("rank").join(found, "rank", "left", maintain_order="left")
    for metric in pins:
        values = found[metric.key].cast(pl.Float64)
        values = values.set(~values.is_finite().fill_null(True), None)
        table = _with_column(table, values, _pin_column(metric, evaluator))
    return table


def metric_cell(metric: Metric, evaluator: Evaluator) -> Callable[[Row], Text]:
    """Draws a kernel's value of the metric, with a mark if its records are in doubt."""
    unit, columns, notes = (
        evaluator.unit(metric),
        evaluator.term(metric).columns,
        evaluator.profile.notes_about,
    )
    return lambda row: marked(numbers.brief(row[metric.key], unit), notes(columns, row["rank"]))


def _pin_column(metric: Metric, evaluator: Evaluator) -> Col:
    title = squeeze(abbreviate(metric.name, PIN_TITLE_WIDTH), PIN_TITLE_WIDTH)
    return Col(metric.key, title, keep=WANTED, draw=metric_cell(metric, evaluator))


def _with_column(table: Table, values: pl.Series, column: Col) -> Table:
    """It stands before the limit."""
    frame = table.frame.clone().insert_column(table.frame.get_column_index("cause"), values)
    columns = sorted([*table.columns, column], key=lambda each: each.name == "_limit")
    return replace(table, frame=frame, columns=columns)
