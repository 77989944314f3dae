"""A report's content, and its JSON form."""

from collections.abc import Sequence
from typing import Any

import msgspec

from wavescope.arch.catalogue.causes import causebook
from wavescope.arch.catalogue.metrics import Row, Table
from wavescope.arch.errors import Notice
from wavescope.metrics.analysis.notices import report_notices
from wavescope.metrics.analysis.ranking import findings
from wavescope.metrics.analysis.spread import stragglers
from wavescope.metrics.analysis.triage.gain import gains
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.evaluate.result import Result
from wavescope.metrics.model.profile import EVERYTHING, Profile
from wavescope.metrics.model.selection import Selection

SCHEMA_VERSION = 1
DEVICE_FIELDS = ("model", "arch", "cus", "xcds", "l2_channels", "ghz", "hbm_peak")


class Report(msgspec.Struct, frozen=True):
    evaluator: Evaluator
    selection: Selection
    tables: Sequence[Table]
    results: dict[str, Result]

    @classmethod
    def build(cls, evaluator: Evaluator, selection: Selection, tables: Sequence[Table]) -> "Report":
        results = evaluator.statistics([row.metric for table in tables for row in table.rows], selection)
        return cls(evaluator, selection, tables, {result.metric.key: result for result in results})

    @property
    def profile(self) -> Profile:
        return self.evaluator.profile

    def notices(self) -> list[Notice]:
        return report_notices(self.evaluator, self.selection, self.results.values())

    def metric_records(self) -> list[dict[str, Any]]:
        return [
            metric_record(row, self.results[row.metric.key]) for table in self.tables for row in table.rows
        ]

    def _run(self) -> list[dict[str, Any]]:
        if not self.profile.is_trace:
            return []
        from wavescope.metrics.export.run import run_records

        return run_records(self.profile, self.selection)

    def _code(self, every_row: bool) -> dict[str, list[dict[str, Any]]]:
        profile = self.profile
        if not (profile.has_table("instructions") or profile.has_table("compiled")):
            return {"instructions": [], "compiled": []}
        from wavescope.metrics.export.code import code_records

        return code_records(profile, self.selection, every_row)

    def document(self, every_row: bool = False) -> dict[str, Any]:
        profile, selection = self.profile, self.selection
        selected = profile.kernels_in(selection)
        return {
            "schema": SCHEMA_VERSION,
            "profile": profile_record(profile),
            "device": device_record(profile),
            "kernels": kernel_records(self.evaluator),
            "findings": [finding.record() for finding in findings(self.evaluator, selection)],
            "run": self._run(),
            **self._code(every_row),
            "selection": {
                "kernels": [kernel.number for kernel in selected],
                "dispatches": sum(kernel.dispatches for kernel in selected),
                "normalization": self.evaluator.normalization,
            },
            "metrics": self.metric_records(),
            "warnings": [notice.record() for notice in self.notices()],
        }


def profile_record(profile: Profile) -> dict[str, Any]:
    return {
        "path": str(profile.path),
        "format": profile.format,
        "dispatches": profile.dispatch_count,
        "ranks": len(profile.ranks) or 1,
    }


def device_record(profile: Profile) -> dict[str, Any]:
    return {field: getattr(profile.device, field) for field in DEVICE_FIELDS}


def kernel_records(evaluator: Evaluator) -> list[dict[str, Any]]:
    profile = evaluator.profile
    slow, verdicts = stragglers(profile, EVERYTHING), triage(evaluator, EVERYTHING)
    by_kernel = gains(evaluator, EVERYTHING)
    return [
        kernel.record()
        | verdicts[kernel.number].record()
        | {"gain": by_kernel[kernel.number].record()}
        | {"no_account": causebook(profile.device.arch).no_account or None}
        | {"straggler": msgspec.to_builtins(slow.get(kernel.number))}
        for kernel in profile.kernels
    ]


def metric_record(row: Row, result: Result) -> dict[str, Any]:
    return {
        "key": row.metric.key,
        "id": row.id,
        "name": row.metric.name,
        "unit": result.unit,
        "value": result.value,
        "mean": result.mean,
        "min": result.min,
        "max": result.max,
        "peak": result.peak,
        "pct_of_peak": result.pct_of_peak,
        "unavailable": result.unavailable,
        "notes": result.notes,
    }
