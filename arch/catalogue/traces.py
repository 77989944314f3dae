"""How a trace is judged. The files in `common/traces/` explain the fields."""

from functools import cache
from typing import Any

import msgspec

from wavescope.arch import data
from wavescope.arch.catalogue.metrics import Catalogue, Metric
from wavescope.arch.catalogue.rules import Rule
from wavescope.arch.data import Spec
from wavescope.arch.families.family import COMMON, FOLDER


class Measure(Spec, frozen=True):
    name: str
    unit: str = ""


class RunRule(Rule, frozen=True):
    likely: dict[str, str] = {}  # reasons for doubt, each with the formula under which it holds

    def formulas(self) -> dict[str, str]:
        return super().formulas() | {f"likely:{why}": when for why, when in self.likely.items()}


class Clock(Spec, frozen=True):
    late_from_ns: int
    usual_delay_ns: int
    least_gaps: int


class Form(Spec, frozen=True):
    operators: list[str]
    inputs: dict[int, str]
    formulas: dict[str, str] = {}


class Rated(Spec, frozen=True):
    title: str
    sizes: list[str]
    shape: dict[str, str]
    formulas: dict[str, str]
    forms: list[Form]
    defaults: dict[str, str]


class Narrower(Spec, frozen=True):
    kernels: str
    name: str
    peak: str


class Server(Spec, frozen=True):
    range: str
    phases: dict[str, str]
    tokens: list[str]


class StepLimits(Spec, frozen=True):
    outlier_ratio: float
    outlier_deviations: float
    ahead_share: float


class CollectiveKind(Spec, frozen=True):
    operators: str
    kernels: str = ""
    ends_together: bool = False
    passes: float | None = None


class Collectives(Spec, frozen=True):
    kinds: dict[str, CollectiveKind]
    end_tolerance_ns: int
    end_tolerance_share: float
    least_lead_ns: int
    late_share: float
    large_bytes: int


class TraceSpec(Spec, frozen=True):
    names: dict[str, str]
    not_kernels: dict[str, str]
    dispatch_gap_ns: int
    long_call_ns: int
    clock: Clock
    servers: dict[str, Server]
    steps: StepLimits
    likely: dict[str, str]
    quiet_gap_ns: int
    pause_ns: int
    tiny_kernel_ns: int
    recurring_times_median: float
    gaps: dict[str, str]
    collectives: Collectives
    lateness: dict[str, str]
    measures: dict[str, Measure]
    rules: dict[str, RunRule]
    rates: dict[str, Rated]
    narrower: dict[str, Narrower]
    least_in_common: float
    kernel_kinds: list[tuple[str, str]]
    types: dict[str, tuple[int, str]]


@cache
def trace_spec() -> TraceSpec:
    """There is a file for each topic. A section that several of them have is joined."""
    sections: dict[str, Any] = {}
    for path in sorted((FOLDER / COMMON / "traces").glob("*.yaml")):
        for name, section in data.load(path, dict[str, Any]).items():
            sections[name] = sections[name] | section if name in sections else section
    sections["rules"] = {
        name: rule | {"likely": rule.get("likely", {}) | sections["likely"]}
        for name, rule in sections["rules"].items()
    }
    return msgspec.convert(sections, TraceSpec)


@cache
def rated_operators() -> dict[str, Form]:
    forms = (form for kind in trace_spec().rates.values() for form in kind.forms)
    return {name: form for form in forms for name in form.operators}


def catalogue_of(measures: dict[str, Measure]) -> Catalogue:
    """Measures that an analysis works out itself, as metrics that findings can cite."""
    return Catalogue(
        None, {}, {key: Metric(key, each.name, key, each.unit) for key, each in measures.items()}
    )
