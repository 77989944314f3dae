"""How a trace is judged. `common/traces.yaml` explains the fields."""

from functools import cache

from wavescope.arch.catalogue.metrics import Catalogue, Metric
from wavescope.arch.catalogue.rules import Rule
from wavescope.arch.data import Spec
from wavescope.arch.families.family import family_of


class Measure(Spec, frozen=True):
    name: str
    unit: str = ""


class Gemm(Spec, frozen=True):
    a: int  # the other matrix follows it
    bias: int | None = None
    output_bytes: int | None = None


class Attention(Spec, frozen=True):
    query: int  # the keys and the values follow it
    causal: int
    times: float = 1


class TraceSpec(Spec, frozen=True):
    names: dict[str, str]
    not_kernels: dict[str, str]
    dispatch_gap_ns: int
    tiny_kernel_ns: int
    recurring_times_median: float
    gaps: dict[str, str]
    measures: dict[str, Measure]
    rules: dict[str, Rule]
    gemms: dict[str, Gemm]
    attention: dict[str, Attention]
    types: dict[str, tuple[int, str]]


@cache
def trace_spec() -> TraceSpec:
    return family_of(None).load("traces.yaml", TraceSpec)


def catalogue_of(measures: dict[str, Measure]) -> Catalogue:
    """Measures that an analysis works out itself, as metrics that findings can cite."""
    return Catalogue(
        None, {}, {key: Metric(key, each.name, key, each.unit) for key, each in measures.items()}
    )
