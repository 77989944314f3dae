"""The kernel table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.causes import UNKNOWN
from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.analysis.triage.judge import Triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Kernel
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ALERT, FAINT, squeeze
from wavescope.tui.render.table import WANTED, Col, Row, Table
from wavescope.tui.render.tables import abbreviate
from wavescope.tui.render.verdicts import cause_text

if TYPE_CHECKING:
    from wavescope.metrics.compare.comparison import Comparison

PIN_TITLE_WIDTH = 14
_SCHEMA = {
    "rank": pl.Int64,
    "pct": pl.Float64,
    "total_ns": pl.Float64,
    "dispatches": pl.Int64,
    "mean_ns": pl.Float64,
    "cause": pl.String,
    "label": pl.String,
}


def kernel_table(kernels: Sequence[Kernel], verdicts: Triage | None = None) -> Table:
    """A kernel with a warning carries a mark. Without verdicts, the cause's column holds their place."""
    by_number = {kernel.number: kernel for kernel in kernels}

    def cause(row: Row) -> Text:
        if verdicts is None:
            return Text("…", FAINT)
        verdict = verdicts[row["rank"]]
        warned = any(finding.severity == "warn" for finding in verdict.findings)
        text = cause_text(verdict.cause), FAINT if verdict.cause.id == UNKNOWN else ""
        return Text.assemble(text, (" !" if warned else "", ALERT))

    rows = [
        (
            k.number,
            k.pct,
            k.total_ns,
            k.dispatches,
            k.mean_ns,
            verdicts and verdicts[k.number].cause.id,
            k.label,
        )
        for k in kernels
    ]
    # Unknown causes sort last in either direction.
    frame = pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(
        _cause=pl.col("cause").replace(UNKNOWN, None)
    )
    columns = [
        Col("rank", "#"),
        Col("pct", kind="bar", keep=3),
        Col("pct", "share"),
        Col("total_ns", "total"),
        Col("dispatches", "calls", keep=8),
        Col("mean_ns", "mean", keep=2),
        Col("_cause", "cause", keep=WANTED + 2, kind="word", draw=cause),
        Col("label", "kernel", kind="name"),
    ]
    return Table(frame, columns, lambda row: by_number[row["rank"]], "kernels", rest=_rest)


def _rest(kernels: pl.DataFrame) -> str:
    shares = kernels["pct"]
    share = f", with {numbers.percent(float(shares.sum()))} of the time" if shares.count() else ""
    return f"… and {kernels.height:,} more{share} (--list-stats shows all)"


def with_changes(table: Table, comparison: "Comparison") -> Table:
    from wavescope.tui.render.changes import pair_cell

    pairs = comparison.by_new_kernel
    values = pl.Series("change_pct", [pairs[number].time.pct for number in table.frame["rank"]], pl.Float64)
    column = Col(values.name, "change", keep=WANTED + 1, draw=lambda row: pair_cell(pairs[row["rank"]]))
    return _before_cause(table, values, column)


def with_pins(table: Table, evaluator: Evaluator, scope: Selection, pins: Sequence[Metric]) -> Table:
    if not pins:
        return table
    found = evaluator.by_group(pins, scope.of_kernels(), ["kernel"]).rename({"kernel": "rank"})
    found = table.frame.select("rank").join(found, "rank", "left", maintain_order="left")
    for metric in pins:
        values = found[metric.key].cast(pl.Float64)
        values = values.set(~values.is_finite().fill_null(True), None)
        table = _before_cause(table, values, _pin_column(metric, evaluator.unit(metric)))
    return table


def _pin_column(metric: Metric, unit: str) -> Col:
    title = squeeze(abbreviate(metric.name, PIN_TITLE_WIDTH), PIN_TITLE_WIDTH)
    return Col(metric.key, title, keep=WANTED, draw=lambda row: numbers.brief(row[metric.key], unit))


def _before_cause(table: Table, values: pl.Series, column: Col) -> Table:
    frame = table.frame.clone().insert_column(table.frame.get_column_index("cause"), values)
    return replace(table, frame=frame, columns=[*table.columns[:-2], column, *table.columns[-2:]])
