"""One kernel's verdict, and its JSON form."""

from typing import Any

import msgspec

from wavescope.arch.catalogue import Metric
from wavescope.metrics.triage.occupancy import Occupancy

LEVELS = ("hbm", "l2", "l1", "lds")


class Bound(msgspec.Struct, frozen=True):
    unit: str  # a unit of the rulebook, latency or unknown
    pct: float | None  # the busiest unit's share; None for unknown
    busy: dict[str, float | None]  # each unit that the chip can count
    reason: str | None  # why it is unknown, or what it leaves out
    collect: tuple[str, ...]  # counters that would give the missing shares


class Evidence(msgspec.Struct, frozen=True):
    metric: Metric
    value: float


class Finding(msgspec.Struct, frozen=True):
    rule: str
    title: str
    severity: str  # warn or info
    max_speedup: float | None
    evidence: tuple[Evidence, ...]
    advice: str
    # The share of the kernel's time that the gain applies to: for a launch rule, that of its main shape.
    time_share: float = 1.0

    def saving(self, total_ns: float | None) -> float | None:
        """The most time that it could take off the run."""
        return (
            self.time_share * total_ns * (1 - 1 / self.max_speedup) if total_ns and self.max_speedup else None
        )

    def record(self) -> dict[str, Any]:
        evidence = [
            {"key": e.metric.key, "name": e.metric.name, "value": e.value, "unit": e.metric.unit}
            for e in self.evidence
        ]
        return msgspec.structs.asdict(self) | {"evidence": evidence}


class Roofline(msgspec.Struct, frozen=True):
    gflops: float
    intensity: dict[str, float | None]  # FLOPs per byte at each of LEVELS


class Verdict(msgspec.Struct, frozen=True):
    bound: Bound
    findings: tuple[Finding, ...]  # the largest gain first
    occupancy: Occupancy | None
    roofline: Roofline | None
    checked: frozenset[str]  # the rules that had their inputs

    def record(self) -> dict[str, Any]:
        return {
            "bound": msgspec.structs.asdict(self.bound),
            "findings": [finding.record() for finding in self.findings],
            "occupancy": self.occupancy and self.occupancy.record(),
            "roofline": self.roofline and msgspec.structs.asdict(self.roofline),
        }
