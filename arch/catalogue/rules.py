"""The rules behind the verdicts, as a family's `rules.yaml` states them."""

from functools import cache

import msgspec

from wavescope.arch.catalogue.causes import cause_variable, causebook
from wavescope.arch.data import Spec
from wavescope.arch.families.family import architectures, family_of


class Thresholds(Spec, frozen=True):
    bound_pct: float
    high_pct: float
    overhead: float
    warn_speedup: float
    least_speedup: float
    outlier_pct: float


class Unit(Spec, frozen=True):
    title: str
    share: str  # the metric that gives its busy share
    advice: str  # for a kernel that it bounds
    above_peak: str = ""  # what a share of over 100% means


class Rule(Spec, frozen=True):
    title: str
    when: str
    advice: str
    evidence: list[str] = []
    limit: str = ""  # what a list calls it, for a rule about instructions, which can stand for the cause
    # At most one of these: the share of the time that could go, or the gain itself.
    share: str | float | None = None
    speedup: str | float | None = None
    # The units that the remedy takes work from. The busiest of the others caps the gain.
    relieves: list[str] = []
    # Whether the gain is that of the launch shape with the most time, and not of the kernel's other launches.
    by_shape: bool = False
    stake: str | float | None = None  # the percent of the time that it concerns, where no ceiling holds
    all_calls: bool = False  # whether that is a percent of the time with the outlier calls
    explains: list[str] = []  # the causes for which it comes first, and warns
    warns: str | None = None  # when else it warns

    def formulas(self) -> dict[str, str]:
        fields = ("when", "share", "speedup", "stake", "warns")
        return {field: str(text) for field in fields if (text := getattr(self, field)) is not None}

    @property
    def is_circumstantial(self) -> bool:
        """Whether other counters can turn its answer round, where for most rules they leave it unknown."""
        return any(
            word in text for text in self.formulas().values() for word in ("surely(", "cause.", "bound.")
        )


class Rulebook(Spec, frozen=True):
    thresholds: Thresholds
    names: dict[str, str]
    rules: dict[str, Rule]
    units: dict[str, Unit] = {}
    undecided: str = ""  # why low shares leave the bound unknown. Otherwise they make it latency.
    gauges: dict[str, str] = {}  # the busy shares that a summary draws, by title
    alu_gauges: list[str] = []  # the titles of those that compute. The others move data.
    lower_limits: dict[str, str] = {}  # for a gauge's metric: when it is only a lower limit
    libraries: list[str] = []  # the names that make up name.library

    def variables(self) -> list[str]:
        """What a rule may name besides all that a metric may."""
        return [
            "outliers.pct",
            *(f"bound.{unit}" for unit in (*self.units, "latency", "high")),
            *(f"name.{key}" for key in (*self.names, "library")),
        ]


@cache
def rulebook(arch: str | None) -> Rulebook:
    """The common names and rules, and then the family's."""
    common, own = (family_of(chip).load("rules.yaml", Rulebook) for chip in (None, arch))
    return msgspec.structs.replace(own, names=common.names | own.names, rules=common.rules | own.rules)


def variables_of(arch: str | None) -> list[str]:
    return [*rulebook(arch).variables(), *map(cause_variable, causebook(arch).causes)]


def rule_variables() -> list[str]:
    """What the rules of any chip may name. A user's rule is read on every chip."""
    return list(dict.fromkeys(name for arch in architectures() for name in variables_of(arch)))
