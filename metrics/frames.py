"""Results as flat polars frames, for exports and for the Python API."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import polars as pl

from wavescope.arch.catalogue import Metric
from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.profile import Kernel
from wavescope.metrics.report import Report
from wavescope.metrics.selection import Selection
from wavescope.metrics.table import DIMENSIONS, LAUNCH
from wavescope.metrics.triage.judge import triage


def typed(records: Iterable[dict[str, Any]], **columns: Any) -> pl.DataFrame:
    """The named fields, with the same types whether or not there are values."""
    return pl.DataFrame(list(records), schema=columns)


def _selected(evaluator: Evaluator, selection: Selection) -> list[Kernel]:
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
        for kernel in _selected(evaluator, selection)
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
        for kernel, finding in triage(evaluator, selection).ranked(_selected(evaluator, selection))
    )
    names = dict.fromkeys(("label", "rule", "title", "severity"), str)
    gains = dict.fromkeys(("max_speedup", "max_saving_ns"), float)
    return typed(records, kernel=int, **names, **gains, evidence=pl.List(str), advice=str)


def dispatch_frame(
    evaluator: Evaluator, selection: Selection, metrics: Sequence[Metric] = ()
) -> pl.DataFrame:
    """A row per dispatch, with a further column for each metric's key."""
    profile, keys = evaluator.profile, list(dict.fromkeys(metric.key for metric in metrics))
    frame = evaluator.per_dispatch(metrics, selection) if metrics else profile.dispatches(selection)
    labels = pl.Series("label", [kernel.label for kernel in profile.kernels]).gather(frame["kernel"])
    return frame.with_columns(labels).select(
        "rank", "gpu", "id", "kernel", "label", "ns", *LAUNCH, *DIMENSIONS, *keys
    )
