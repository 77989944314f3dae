"""Results as flat polars frames, for exports and for the Python API."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from wavescope.arch.catalogue.causes import ACCOUNT
from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import Notice
from wavescope.metrics.analysis import roofline
from wavescope.metrics.analysis.ranking import findings
from wavescope.metrics.analysis.triage.gain import gains
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.evaluate.statistics import columns_of, evaluate_all
from wavescope.metrics.export.flat import BATCH_CELLS
from wavescope.metrics.export.report import SCHEMA_VERSION, Report, device_record, profile_record
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import DIMENSIONS, LAUNCH
from wavescope.metrics.support import progress

# The columns that a comparison adds to a table.
CHANGE = {"change_pct": float, "spread_pct": float, "verdict": str}


def typed(records: Iterable[dict[str, Any]], **columns: Any) -> pl.DataFrame:
    """The named fields, with the same types whether or not there are values."""
    return pl.DataFrame(list(records), schema=columns)


def kernel_frame(evaluator: Evaluator, selection: Selection, metrics: Sequence[Metric] = ()) -> pl.DataFrame:
    """A row per kernel, with a further column for each metric's key."""
    verdicts, by_kernel = triage(evaluator, selection), gains(evaluator, selection)
    records = (
        kernel.record()
        | {"bound": verdict.bound.unit, "bound_pct": verdict.bound.pct}
        | {"cause": verdict.cause.id, "likely": verdict.cause.likely}
        | {f"{part}_pct": pct for part, pct in (verdict.account or {}).items()}
        | {"occupancy_pct": verdict.occupancy and verdict.occupancy.pct}
        | {"findings": [finding.rule for finding in verdict.findings]}
        | {"doubts": list(dict.fromkeys([*kernel.doubts, *verdict.doubts]))}
        | gain.record()
        | {"saving_ns": gain.saving_ns(kernel.dispatches), "gain_reason": gain.reason}
        for kernel in evaluator.profile.selected_kernels(selection)
        for verdict, gain in [(verdicts[kernel.number], by_kernel[kernel.number])]
    )
    times = dict.fromkeys(("total_ns", "pct", "mean_ns", "std_ns", "min_ns", "max_ns"), float)
    verdict_columns = {"bound": str, "bound_pct": float, "occupancy_pct": float, "findings": pl.List(str)}
    verdict_columns |= {"cause": str, "likely": bool, **{f"{part}_pct": float for part in ACCOUNT}}
    verdict_columns |= dict.fromkeys(("floor_ns", "target_ns", "speedup", "max_speedup", "saving_ns"), float)
    verdict_columns |= {"gain_reason": str, "doubts": pl.List(str), "packed_speedup": float}
    frame = typed(records, rank=int, name=str, label=str, dispatches=int, **times, **verdict_columns)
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
    """A row per finding, warnings first, by the time at stake."""
    records = (
        finding.record()
        | {"label": finding.subject.label, "doubts": list(finding.doubts)}
        | {"max_saving_ns": finding.stake_ns if finding.max_speedup else None}
        | {"evidence": [f"{each.metric.key}={each.value:.6g}" for each in finding.evidence]}
        for finding in findings(evaluator, selection)
    )
    names = dict.fromkeys(("label", "rule", "title", "severity"), str)
    gains = dict.fromkeys(("max_speedup", "max_saving_ns"), float)
    details = {**gains, "evidence": pl.List(str), "advice": str, "stake_ns": float}
    return typed(records, kernel=int, **names, **details, level=str, rank=int, gpu=int, doubts=pl.List(str))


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
    fixed = [name for name in fixed if name not in ("wave_lanes", "cu_mode")]
    step = max(BATCH_CELLS // (len(fixed) + len(known)), 1)

    def piece(table: pl.DataFrame, found: dict[str, pl.Series]) -> pl.DataFrame:
        unknown = pl.Series(dtype=pl.Float64).clear(table.height)
        values = {key: found[key].cast(pl.Float64) if key in found else unknown for key in terms}
        own = table.with_columns(labels.gather(table["kernel"])).select(fixed)
        return pl.DataFrame(own.to_dict() | values)

    done, total = 0, profile.count(selection)
    for table, inputs in profile.rows.batches(selection, columns_of(known.values())):
        for start in range(0, table.height, step):
            progress.advance("Listing dispatches", done, total)
            done += (rows := inputs.slice(start, step)).height
            found = evaluate_all(rows, known).to_dict()
            yield piece(table.slice(start, step), found)
    if not done:
        yield piece(profile.dispatches(selection), {})


def roofline_frame(evaluator: Evaluator, selection: Selection) -> pl.DataFrame:
    """A row per kernel: its point at each memory level, or the reason why it has none."""
    points = roofline.points(evaluator, selection.of_kernels()).filter(
        pl.col("kernel").is_in(selection.kernels) | (not selection.kernels)
    )
    verdicts = triage(evaluator, selection)
    rates = (verdicts[kernel].roofline for kernel in points["kernel"])
    notes = [list(rate.notes) if rate else [] for rate in rates]
    return points.with_columns(notes=pl.Series(notes, dtype=pl.List(pl.String)))


def table_heading(name: str, report: Report, notices: Iterable[Notice]) -> dict[str, Any]:
    """What one table's JSON holds besides its rows."""
    return {
        "schema": SCHEMA_VERSION,
        "table": name,
        "profile": profile_record(report.profile),
        "device": device_record(report.profile),
        "normalization": report.evaluator.normalization,
        "warnings": [notice.record() for notice in notices],
    }
