"""The change of one number, and whether it is more than noise."""

import math
from collections.abc import Iterable
from typing import Any

import msgspec

from wavescope.arch.catalogue.metrics import Direction, Metric
from wavescope.metrics.model.profile import finite

# Smaller changes are not called better or worse, nor listed as having moved.
SAME_PCT = 0.5
MOVED_PCT = 5
# With one dispatch on each side the spread is unknown, and may well be this large.
UNPROVED_PCT = 5
# A change of under a hundredth of the peak explains nothing, however large in proportion.
MOVED_SHARE_OF_PEAK = 0.01


class Change(msgspec.Struct, frozen=True):
    base: float | None
    new: float | None
    # The larger of the two sides' standard deviations over dispatches. None with one dispatch on each.
    spread: float | None = None
    better: Direction = "neither"

    @property
    def pct(self) -> float | None:
        """None if a side is unknown, or if it rose from 0."""
        if self.base is None or self.new is None:
            return None
        if self.base == 0:
            return 0.0 if self.new == 0 else None
        return finite(100 * (self.new - self.base) / abs(self.base))

    @property
    def ratio(self) -> float | None:
        return self.new / self.base if self.base and self.new is not None else None

    @property
    def difference(self) -> float | None:
        return None if self.base is None or self.new is None else self.new - self.base

    @property
    def spread_pct(self) -> float | None:
        return 100 * self.spread / abs(self.base) if self.spread is not None and self.base else None

    @property
    def noise(self) -> bool:
        """Whether it lies within the spread."""
        return bool(self.difference and self.spread and abs(self.difference) <= self.spread)

    @property
    def verdict(self) -> str:
        """One of unknown, same, noise, better, worse and changed."""
        if self.difference is None:
            return "unknown"
        if self.noise:
            return "noise"
        if self.pct is not None and abs(self.pct) < SAME_PCT:
            return "same"
        unproved = self.spread is None and self.pct is not None and abs(self.pct) < UNPROVED_PCT
        if self.better == "neither" or unproved:
            return "changed"
        return "better" if (self.difference > 0) == (self.better == "higher") else "worse"

    @property
    def is_clear(self) -> bool:
        return self.verdict in ("better", "worse")

    def equals(self, other: "Change") -> bool:
        """Whether both ends are the other's, as far as they are printed."""
        return all(
            ours is not None and theirs is not None and math.isclose(ours, theirs, rel_tol=SAME_PCT / 100)
            for ours, theirs in ((self.base, other.base), (self.new, other.new))
        )

    def repeats(self, other: "Change") -> bool:
        """Whether it is the other figure again, perhaps in another unit."""
        in_step = self.ratio and other.ratio and math.isclose(self.ratio, other.ratio, rel_tol=1e-5)
        return bool(in_step) or self.equals(other)

    def record(self) -> dict[str, Any]:
        return {"change_pct": self.pct, "spread_pct": self.spread_pct, "verdict": self.verdict}

    def time_record(self) -> dict[str, Any]:
        """For a change of nanoseconds: with both of its ends."""
        return {"base_ns": self.base, "new_ns": self.new, **self.record()}


class MetricChange(msgspec.Struct, frozen=True):
    metric: Metric
    unit: str
    peak: float | None
    change: Change
    doubted: bool = False  # on one of the sides, its formula misleads or its counters are silent

    def record(self) -> dict[str, Any]:
        named = {"key": self.metric.key, "name": self.metric.name, "unit": self.unit}
        return named | {"base": self.change.base, "new": self.change.new} | self.change.record()

    def weight(self) -> float:
        """How much it has to say: a share of the hardware's peak counts for more than a ratio of counts."""
        base, new, pct = self.change.base, self.change.new, self.change.pct
        if base is None or new is None or self.change.noise or (pct is not None and abs(pct) < MOVED_PCT):
            return 0
        relative = abs(new - base) / max(abs(new), abs(base))
        if self.peak:
            share = abs(new - base) / self.peak
            return (share * relative) ** 0.5 if share >= MOVED_SHARE_OF_PEAK else 0
        # A count that goes from 3 to 9 has tripled, and means nothing.
        few = max(abs(new), abs(base)) < 1000 and " per " in self.unit and "kernel" in self.unit
        return relative * (0.02 if few else 0.2)


def moved(changes: Iterable[MetricChange]) -> list[MetricChange]:
    """Those that changed by more than noise, the most telling first."""
    return sorted(filter(MetricChange.weight, changes), key=MetricChange.weight, reverse=True)


def distinct(changes: Iterable[MetricChange], shown: Iterable[Change]) -> list[MetricChange]:
    """Without those that repeat an earlier one, or a figure that is already shown."""
    seen, kept = list(shown), []
    for each in changes:
        if not any(map(each.change.repeats, seen)):
            kept.append(each)
        seen.append(each.change)
    return kept


def wider(*spreads: float | None) -> float | None:
    return max((spread for spread in spreads if spread is not None), default=None)
