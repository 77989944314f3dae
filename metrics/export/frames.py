"""Results as flat polars frames, for exports and for the Python API."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
import polars as pl

from wavescope.arch.catalogue import Metric, Table
from wavescope.arch.errors import Notice
from wavescope.metrics import roofline
from wavescope.metrics.evaluation import Evaluator, doubts
from wavescope.metrics.profile import Kernel
from wavescope.metrics.report import SCHEMA_VERSION, Report, device_record, profile_record
from wavescope.metrics.selection import Selection
from wavescope.metrics.statistics import columns_of
from wavescope.metrics.table import DIMENSIONS, LAUNCH
from wavescope.metrics.triage.judge import triage

# The cells in one batch of the dispatch table.
BATCH_CELLS = 2_000_000


def typed(records: Iterable[dict[str, Any]], **columns: Any) -> pl.DataFrame:
    """The named fields, with the same types whether or not there are values."""
    return pl.DataFrame(list(records), schema=columns)


def selected_kernels(evaluator: Evaluator, selection: Selection) -> list[Kernel]:
    """With their shares of the time of all kernels."""
    kernels = evaluator.profile.kernels_in(selection.of_kernels())
    return [kernel for kernel in kernels if not selection.kernels or kernel.rank in selection.kernels]


def kernel_frame(evaluator: Evaluator, selection: Selection, metrics: Sequence[Metric] = ()) -> pl.DataFrame:
    """A row per kernel, with a further column for each metric's key."""
    verdicts = triage(evaluator, selection)
    records = (
        msgspec.structs.asdict(kernel)
        | {"bound": verdict.bound.unit, "bound_pct": verdict.bound.pct}
        | {"occupancy_pct": verdict.occupancy and verdict.occupancy.pct}
        | {"findings": [finding.rule for finding in verdict.findings]}
        for kernel in selected_kernels(evaluator, selection)
        for verdict in [verdicts[kernel.rank]]
    )
    times = dict.fromkeys(("total_ns", "pct", "mean_ns", "std_ns", "min_ns", "max_ns"), float)
    judged = {"bound": str, "bound_pct": float, "occupancy_pct": float, "findings": pl.List(str)}
    frame = typed(records, rank=int, name=str, label=str, dispatches=int, **times, **judged)
    if not metrics:
        return frame
    values = evaluator.by_group(metrics, selection, ["kernel"]).rename({"kernel": "rank"})
    return frame.join(values, on="rank", how="left", maintain_order="left")


def metric_frame(report: Report) -> pl.DataFrame:
    """A row per table entry, with the fields of the JSON."""
    numbers = dict.fromkeys(("value", "mean", "min", "max", "peak", "pct_of_peak"), float)
    names = dict.fromkeys(("key", "id", "name", "unit"), str)
    return typed(report.metric_records(), **names, **numbers, unavailable=str, notes=pl.List(str))


def finding_frame(evaluator: Evaluator, selection: Selection) -> pl.DataFrame:
    """A row per finding, by the time that each could save."""
    records = (
        finding.record()
        | {"kernel": kernel.rank, "label": kernel.label, "max_saving_ns": finding.saving(kernel.total_ns)}
        | {"evidence": [f"{each.metric.key}={each.value:.6g}" for each in finding.evidence]}
        for kernel, finding in triage(evaluator, selection).ranked(selected_kernels(evaluator, selection))
    )
    names = dict.fromkeys(("label", "rule", "title", "severity"), str)
    gains = dict.fromkeys(("max_speedup", "max_saving_ns"), float)
    return typed(records, kernel=int, **names, **gains, evidence=pl.List(str), advice=str)


def dispatch_frame(
    evaluator: Evaluator, selection: Selection, metrics: Sequence[Metric] = ()
) -> pl.DataFrame:
    """A row per dispatch, with a further column for each metric's key."""
    return pl.concat(dispatch_batches(evaluator, selection, metrics))


def dispatch_batches(
    evaluator: Evaluator, selection: Selection, metrics: Sequence[Metric] = ()
) -> Iterator[pl.DataFrame]:
    """`dispatch_frame` in at least one piece, each of a bounded size."""
    profile = evaluator.profile
    terms = {metric.key: evaluator.term(metric) for metric in metrics}
    known = {key: term for key, term in terms.items() if not term.gaps}
    labels = pl.Series("label", [kernel.label for kernel in profile.kernels])
    fixed = ["rank", "gpu", "id", "kernel", "label", "ns", *LAUNCH, *DIMENSIONS]
    step = max(BATCH_CELLS // (len(fixed) + len(terms)), 1)

    def piece(table: pl.DataFrame, found: dict[str, pl.Series]) -> pl.DataFrame:
        unknown = pl.Series(dtype=pl.Float64).clear(table.height)
        values = {key: found.get(key, unknown).cast(pl.Float64) for key in terms}
        own = table.with_columns(labels.gather(table["kernel"])).select(fixed)
        return pl.DataFrame(own.to_dict() | values)

    empty = True
    for table, inputs in profile.batches(selection, columns_of(known.values())):
        for start in range(0, table.height, step):
            empty, rows = False, inputs.slice(start, step)
            found = rows.with_columns(**{key: term.expr for key, term in known.items()}).to_dict()
            yield piece(table.slice(start, step), found)
    if empty:
        yield piece(profile.dispatches(selection), {})


def roofline_frame(evaluator: Evaluator, selection: Selection) -> pl.DataFrame:
    """A row per kernel: its point at each memory level, or the reason why it has none."""
    return roofline.points(evaluator, selection.of_kernels()).filter(
        pl.col("kernel").is_in(selection.kernels) | (not selection.kernels)
    )


def table_batches(name: str, report: Report, columns: Sequence[Table] = ()) -> Iterable[pl.DataFrame]:
    """The table that --table names. Those of kernels and dispatches get the metrics of `columns`."""
    evaluator, selection = report.evaluator, report.selection
    metrics = [row.metric for table in columns for row in table.rows]
    match name:
        case "dispatches":
            return dispatch_batches(evaluator, selection, metrics)
        case "kernels":
            return [kernel_frame(evaluator, selection, metrics)]
        case "findings":
            return [finding_frame(evaluator, selection)]
        case "roofline":
            return [roofline_frame(evaluator, selection)]
        case "ceilings":
            return [roofline.ceilings(report.profile)]
    return [metric_frame(report)]


def table_notices(name: str, report: Report, columns: Sequence[Table] = ()) -> list[Notice]:
    """The report's warnings, and the doubts about this table's own numbers."""
    metrics = (row.metric for table in columns for row in table.rows)
    notices = [*report.notices(), *doubts(report.evaluator.values(metrics, report.selection))]
    if name == "ceilings":
        ceilings, remarks = roofline.roofs(report.profile)
        said = [*remarks, *(ceiling.doubt for ceiling in ceilings.values() if ceiling.doubt)]
        notices += [Notice("roofline", remark) for remark in said]
    return notices


def table_heading(name: str, report: Report, notices: Iterable[Notice]) -> dict[str, Any]:
    """What one table's JSON holds besides its rows."""
    return {
        "schema": SCHEMA_VERSION,
        "table": name,
        "profile": profile_record(report.profile),
        "device": device_record(report.profile),
        "normalization": report.evaluator.normalization,
        "warnings": [notice._asdict() for notice in notices],
    }
