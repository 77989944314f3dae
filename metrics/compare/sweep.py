"""One kernel over many runs: a row for each, and their data forms."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import polars as pl

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.triage.cause import Cause
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.metrics.compare.changes import Change, wider
from wavescope.metrics.compare.comparison import FindingChanges, Side
from wavescope.metrics.compare.matching import hottest_pair, match
from wavescope.metrics.compare.noise import jitter
from wavescope.metrics.evaluate.result import Result
from wavescope.metrics.export.frames import typed
from wavescope.metrics.export.report import SCHEMA_VERSION
from wavescope.metrics.model.profile import Kernel

_LAUNCH = ("vgprs", "agprs", "lds_bytes", "scratch_bytes")


class Followed(NamedTuple):
    """The one kernel that every row follows, among the kernels of the run in which it was chosen."""

    kernels: Sequence[Kernel]
    kernel: Kernel
    by_name: bool = True  # whether the words of -k still apply

    def stepped(self, steps: int) -> "Followed":
        """A cooler kernel, or with negative steps a hotter one. It stops at either end."""
        at = self.kernels.index(self.kernel) + steps
        return Followed(self.kernels, self.kernels[max(0, min(at, len(self.kernels) - 1))], by_name=False)

    def partner(
        self, kernels: Sequence[Kernel], named: Sequence[Kernel] | None = None
    ) -> tuple[Kernel, list[Notice]]:
        """Paired as `diff` pairs it, but where the user gave names, only a `named` kernel can stand in."""
        pairs = match(self.kernels, kernels)
        for kernel in kernels:
            if pairs.get(kernel.number) == self.kernel.number:
                return kernel, []
        if self.by_name and named is not None:
            # A kernel that the first run also has is not this one under a new name.
            if free := [kernel for kernel in named if kernel.number not in pairs]:
                return hottest(free), []
        elif self.kernel.number in hottest_pair(self.kernels, kernels, pairs).values():
            guess = hottest(kernels)
            message = (
                f"No kernel is named like {self.kernel.label}, so the hottest, {guess.label}, is compared "
                "with it. -k can name one of each run."
            )
            return guess, [Notice("paired-kernels", message)]
        raise InputError(
            f"No kernel of this run pairs with {self.kernel.label}. -k can name one of each run."
        )


def hottest(kernels: Sequence[Kernel]) -> Kernel:
    return max(kernels, key=lambda kernel: kernel.total_ns or 0)


class Run(msgspec.Struct, frozen=True):
    path: Path
    kernel: Kernel | None = None
    verdict: Verdict | None = None
    launch: dict[str, Any] = {}
    results: dict[str, Result] = {}
    notices: Sequence[Notice] = ()
    error: str | None = None  # why it has no kernel
    unknown: dict[str, str] = {}  # the words that name no metric of this run, with the reasons
    followed: Followed | None = None
    spread_ns: float | None = None

    @property
    def cause(self) -> Cause | None:
        return self.verdict.cause if self.verdict else None

    @property
    def mean_ns(self) -> float | None:
        return self.kernel.mean_ns if self.kernel else None

    def ratio_to(self, base: "Run | None") -> float | None:
        return self.mean_ns / base.mean_ns if base and base.mean_ns and self.mean_ns else None

    def time_against(self, base: "Run") -> Change:
        return Change(base.mean_ns, self.mean_ns, wider(base.spread_ns, self.spread_ns), "lower")

    def findings_against(self, base: "Run") -> FindingChanges:
        return FindingChanges(base._lacks(self), self._lacks(base))

    def _lacks(self, other: "Run") -> list[Finding]:
        if not (self.verdict and other.verdict):
            return []
        absent = self.verdict.checked_like(other.verdict) - {each.rule for each in self.verdict.findings}
        return [each for each in other.verdict.findings if each.rule in absent]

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
            **{name: self.launch.get(name) for name in (*_LAUNCH, "occupancy_pct")},
            "metrics": {key: result.value for key, result in self.results.items()},
            "error": self.error,
            "warnings": [notice.record() for notice in self.notices],
        }


def run_of(side: Side, kernel: Kernel, metrics: Sequence[Metric]) -> Run:
    verdict, results = (
        side.verdict(kernel),
        side.evaluator.values(metrics, side.scope.of_kernels(kernel.number)),
    )
    return Run(
        side.profile.path,
        kernel,
        verdict,
        side.launch(kernel),
        {result.metric.key: result for result in results},
        side.profile.notices,
        spread_ns=jitter(side.profile, side.scope)[kernel.number],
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
