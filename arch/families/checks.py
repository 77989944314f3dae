"""What the checks of the records go by. `checks.yaml` explains the fields."""

from functools import cache

from wavescope.arch.data import Spec
from wavescope.arch.families.family import family_of


class Outliers(Spec, frozen=True):
    times: float
    longer_ns: float
    work: list[str]
    work_step: float


class Margin(Spec, frozen=True):
    times: float
    longer_ns: float


class Surplus(Spec, frozen=True):
    times: float
    more: float


class Incomplete(Spec, frozen=True):
    recorded: int | None
    signs: list[str]
    affects: str
    what: str
    why: str
    layouts: list[str] = []
    complete: list[str] = []  # the layouts that are known to record it


class LowerLimit(Spec, frozen=True):
    counters: list[str]
    note: str


class Total(Spec, frozen=True):
    counts: list[str]
    within: list[str]


class CheckSpec(Spec, frozen=True):
    outliers: Outliers
    window: Margin
    restart_ns: float
    reach: Margin
    idle: Margin
    clock: str
    per_cycle: dict[str, str]
    most: dict[str, float]
    waves: str
    beyond_grid: Surplus
    beyond_total: Surplus
    totals: list[Total] = []
    events_per_cycle: dict[str, str] = {}
    halved_registers: list[str] = []
    incomplete: dict[str, Incomplete] = {}
    lower_limits: dict[str, LowerLimit] = {}


@cache
def check_spec(arch: str | None) -> CheckSpec:
    return family_of(arch).load("checks.yaml", CheckSpec)
