"""A finding about any subject, such as a kernel or a whole run, and the order in which to act on several."""

from collections.abc import Iterable
from typing import Any, Protocol

import msgspec

from wavescope.arch.catalogue.metrics import Metric


class Timed(Protocol):
    """What a finding can be about: anything with a name that takes some of the run's time."""

    @property
    def number(self) -> int: ...
    @property
    def label(self) -> str: ...
    @property
    def total_ns(self) -> float | None: ...
    @property
    def pct(self) -> float | None: ...


class Evidence(msgspec.Struct, frozen=True):
    metric: Metric
    value: float
    at_least: bool = False  # it is only a lower limit
    doubts: tuple[str, ...] = ()  # about the records that it rests on

    def record(self) -> dict[str, Any]:
        return {
            "key": self.metric.key,
            "name": self.metric.name,
            "value": self.value,
            "unit": self.metric.unit,
            "estimate": self.metric.estimate,
            "at_least": self.at_least,
            "doubts": self.doubts,
        }


class Finding(msgspec.Struct, frozen=True):
    subject: Timed
    rule: str
    title: str
    severity: str  # warn or info
    max_speedup: float | None
    evidence: tuple[Evidence, ...]
    advice: str
    # The share of the subject's time that the gain applies to: for a launch rule, that of its main shape.
    time_share: float = 1.0
    stake: float | None = None  # the share of the subject's time that it concerns, or at most could save
    explains: bool = False  # the subject's cause
    doubts: tuple[str, ...] = ()  # about the records that it rests on
    level: str = "kernel"  # run, kernel or code
    kernel: int | None = None
    rank: int | None = None
    gpu: int | None = None

    @property
    def stake_ns(self) -> float | None:
        return self.stake * self.subject.total_ns if self.stake and self.subject.total_ns else None

    @property
    def stake_pct(self) -> float | None:
        """Of the whole run."""
        return self.stake * self.subject.pct if self.stake and self.subject.pct else None

    def likely(self, doubts: tuple[str, ...]) -> "Finding":
        """With these doubts. If there are any, its title says so."""
        title = f"Likely: {self.title[:1].lower()}{self.title[1:]}" if doubts else self.title
        return msgspec.structs.replace(self, title=title, doubts=doubts)

    def record(self) -> dict[str, Any]:
        fields = msgspec.structs.asdict(self) | {"evidence": [each.record() for each in self.evidence]}
        del fields["subject"]
        return fields | {"stake_ns": self.stake_ns}


def by_stake(findings: Iterable[Finding]) -> list[Finding]:
    """Warnings before notes, and in each the most time at stake first."""
    return sorted(findings, key=lambda finding: (finding.severity != "warn", -(finding.stake_ns or 0)))
