"""One kernel's verdict, and its JSON form."""

from collections.abc import Iterable
from typing import Any

import msgspec

from wavescope.arch.catalogue.rules import Rulebook, Unit
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.occupancy import Occupancy
from wavescope.metrics.analysis.triage.cause import Cause


class Bound(msgspec.Struct, frozen=True):
    unit: str  # a unit of the rulebook, latency or unknown
    pct: float | None  # the busiest unit's share; None for unknown
    busy: dict[str, float | None]  # each unit that the chip can count
    reason: str | None  # why it is unknown, or what it leaves out
    collect: tuple[str, ...]  # counters that would give the missing shares
    book: Rulebook
    estimates: tuple[str, ...] = ()  # the units whose share rests on nominal request sizes

    @property
    def limit(self) -> Unit | None:
        return self.book.units.get(self.unit)

    def record(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("unit", "pct", "busy", "reason", "collect", "estimates")
        }


class Roofline(msgspec.Struct, frozen=True):
    gflops: float
    intensity: dict[str, float | None]  # FLOPs per byte at each memory level
    notes: tuple[str, ...] = ()  # reasons to doubt the rate


class Verdict(msgspec.Struct, frozen=True):
    cause: Cause
    account: dict[str, float] | None  # percent of the time, without outlier calls
    gauges: dict[str, float | None]  # the rulebook's, by key, where the chip can count them
    bound: Bound
    findings: tuple[Finding, ...]  # what explains the cause, then warnings, each by the time at stake
    occupancy: Occupancy | None
    roofline: Roofline | None
    checked: frozenset[str]  # the rules that had their inputs
    lower_limits: frozenset[str] = frozenset()  # the gauges that may be higher than they read
    gauge_doubts: dict[str, tuple[str, ...]] = {}
    estimates: frozenset[str] = frozenset()  # the gauges that rest on nominal sizes
    arch: str | None = None
    counters: frozenset[str] = frozenset()  # those that it could draw on

    def checked_like(self, other: "Verdict") -> frozenset[str]:
        """The rules whose answer here can be compared with the other's. Chips differ in counters anyway."""
        if self.arch != other.arch or self.counters == other.counters:
            return self.checked
        return self.checked - {name for name, rule in self.book.rules.items() if rule.is_circumstantial}

    @property
    def book(self) -> Rulebook:
        return self.bound.book

    @property
    def busy(self) -> dict[str, float | None]:
        """The busy share of each unit that the chip can count."""
        return self.bound.busy

    @property
    def limit(self) -> Unit | None:
        """The unit that the cause names, if it names one."""
        return self.book.units.get(self.cause.steady.id)

    @property
    def explaining(self) -> list[Finding]:
        """The first finding, if it explains the cause."""
        return [finding for finding in self.findings[:1] if finding.explains]

    def gauges_of(self, alu: bool) -> list[str]:
        """The keys of the units that compute, or of those that move data."""
        titled = self.book.gauges.items()
        return [key for title, key in titled if (title in self.book.alu_gauges) == alu and key in self.gauges]

    def busiest(self, keys: Iterable[str]) -> float | None:
        """The largest known share among these gauges."""
        return max((share for key in keys if (share := self.gauges[key]) is not None), default=None)

    @property
    def doubts(self) -> list[str]:
        """About the records that its cause and its busy shares rest on, and which shares are lower limits."""
        least = (f"{key} is a lower limit" for key in sorted(self.lower_limits))
        own = (note for notes in self.gauge_doubts.values() for note in notes)
        return list(dict.fromkeys([*self.cause.steady.doubts, *own, *least]))

    def record(self) -> dict[str, Any]:
        return {
            "cause": self.cause.record(),
            "account": self.account,
            "bound": self.bound.record(),
            "findings": [finding.record() for finding in self.findings],
            "occupancy": self.occupancy and self.occupancy.record(),
            "roofline": self.roofline and msgspec.structs.asdict(self.roofline),
        }
