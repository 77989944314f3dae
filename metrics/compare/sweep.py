"""One kernel over many runs: a row for each, and their data forms."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import Notice
from wavescope.metrics.analysis.triage.cause import Cause
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.evaluate.result import Result
from wavescope.metrics.export.frames import typed
from wavescope.metrics.export.report import SCHEMA_VERSION
from wavescope.metrics.model.profile import Kernel
from wavescope.metrics.model.selection import Selection

_LAUNCH = ("vgprs", "agprs", "lds_bytes", "scratch_bytes")


class Run(msgspec.Struct, frozen=True):
    path: Path
    kernel: Kernel | None = None
    cause: Cause | None = None
    launch: dict[str, int | None] = {}
    occupancy_pct: float | None = None
    results: dict[str, Result] = {}
    notices: Sequence[Notice] = ()
    error: str | None = None  # why it has no kernel
    unknown: dict[str, str] = {}  # the words that name no metric of this run, with the reasons

    @property
    def mean_ns(self) -> float | None:
        return self.kernel.mean_ns if self.kernel else None

    def ratio_to(self, base: "Run | None") -> float | None:
        return self.mean_ns / base.mean_ns if base and base.mean_ns and self.mean_ns else None

    def record(self, base: "Run | None") -> dict[str, Any]:
        return {
            "path": str(self.path),
            "kernel": self.kernel and self.kernel.name,
            "label": self.kernel and self.kernel.label,
            "dispatches": self.kernel and self.kernel.dispatches,
            "mean_ns": self.mean_ns,
            "ratio": self.ratio_to(base),
            "cause": self.cause and self.cause.id,
            "likely": self.cause and self.cause.likely,
            **{name: self.launch.get(name) for name in _LAUNCH},
            "occupancy_pct": self.occupancy_pct,
            "metrics": {key: result.value for key, result in self.results.items()},
            "error": self.error,
            "warnings": [notice.record() for notice in self.notices],
        }


def run_of(evaluator: Evaluator, selection: Selection, metrics: Sequence[Metric]) -> Run:
    """The selected kernel with the most time."""
    profile = evaluator.profile
    kernel = max(profile.kernels_in(selection), key=lambda kernel: kernel.total_ns or 0)
    own, verdict = selection.of_kernels(kernel.number), triage(evaluator, selection)[kernel.number]
    results = {result.metric.key: result for result in evaluator.values(metrics, own)}
    launch, occupancy = profile.shapes(own).row(0, named=True), verdict.occupancy
    return Run(
        profile.path,
        kernel,
        verdict.cause,
        launch,
        occupancy.pct if occupancy else None,
        results,
        profile.notices,
    )


def first_timed(runs: Sequence[Run]) -> Run | None:
    return next((run for run in runs if run.mean_ns), None)


def metrics_of(runs: Sequence[Run]) -> dict[str, Result]:
    """A result for each key that any run has, for its name and unit."""
    return {key: result for run in runs for key, result in run.results.items()}


def sweep_document(runs: Sequence[Run], base: Run | None = None) -> dict[str, Any]:
    unknown = dict.fromkeys(metrics_of(runs))
    records = [run.record(base or first_timed(runs)) for run in runs]
    return {
        "schema": SCHEMA_VERSION,
        "runs": [each | {"metrics": unknown | each["metrics"]} for each in records],
    }


def sweep_frame(runs: Sequence[Run], base: Run | None = None) -> pl.DataFrame:
    records = (
        each | each["metrics"] | {"warnings": [warning["code"] for warning in each["warnings"]]}
        for each in sweep_document(runs, base)["runs"]
    )
    columns: dict[str, Any] = {"path": str, "kernel": str, "label": str, "dispatches": int, "mean_ns": float}
    columns |= {
        "ratio": float,
        "cause": str,
        "likely": bool,
        **dict.fromkeys(_LAUNCH, int),
        "occupancy_pct": float,
    }
    columns |= dict.fromkeys(metrics_of(runs), float) | {"error": str, "warnings": pl.List(str)}
    return typed(records, **columns)
