"""How instructions are told apart and judged. `common/instructions.yaml` explains the fields."""

from functools import cache

from wavescope.arch.catalogue.rules import Rule
from wavescope.arch.catalogue.traces import Measure
from wavescope.arch.data import Spec
from wavescope.arch.families.family import family_of


class InstructionClass(Spec, frozen=True):
    pattern: str
    title: str


class Dialect(Spec, frozen=True):
    sign: str
    queues: dict[str, str]
    apart: dict[str, str] = {}


class InstructionSpec(Spec, frozen=True):
    classes: dict[str, InstructionClass]
    patterns: dict[str, str]
    dialects: list[Dialect]
    pipe_cycles: dict[str, int]
    counted: dict[str, list[str]]
    other_build_ratio: float
    notable_pct: float
    near_instructions: int
    measures: dict[str, Measure]
    exclusive: list[str]
    still_advised: list[str]
    memory_use: list[str]
    normal_at_peak: list[str]
    advice_outside_loops: dict[str, str]
    saturated: str
    rules: dict[str, Rule]


@cache
def instruction_spec() -> InstructionSpec:
    return family_of(None).load("instructions.yaml", InstructionSpec)
