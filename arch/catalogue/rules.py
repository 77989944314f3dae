"""The rules behind the verdicts, as `rules.yaml` states them."""

from functools import cache

from wavescope.arch import data
from wavescope.arch.data import Spec


class Thresholds(Spec, frozen=True):
    bound_pct: float
    high_pct: float
    overhead: float
    warn_speedup: float
    least_speedup: float


class Unit(Spec, frozen=True):
    title: str
    share: str  # the metric that gives its busy share
    advice: str  # for a kernel that it bounds


class Rule(Spec, frozen=True):
    title: str
    when: str
    advice: str
    evidence: list[str] = []
    # At most one of these: the share of the time that could go, or the gain itself.
    share: str | float | None = None
    speedup: str | float | None = None
    # The units that the remedy takes work from. The busiest of the others caps the gain.
    relieves: list[str] = []
    # Whether the gain is that of the launch shape with the most time, and not of the kernel's other launches.
    by_shape: bool = False


class Rulebook(Spec, frozen=True):
    thresholds: Thresholds
    units: dict[str, Unit]
    names: dict[str, str]
    rules: dict[str, Rule]

    def variables(self) -> list[str]:
        """What a rule may name besides all that a metric may."""
        return [
            *(f"bound.{unit}" for unit in (*self.units, "latency", "high")),
            *(f"name.{key}" for key in self.names),
        ]


@cache
def rulebook() -> Rulebook:
    return data.load("rules.yaml", Rulebook, anchors=False)
