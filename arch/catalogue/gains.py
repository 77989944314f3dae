"""How a floor and a target are worked out. `common/gain.yaml` explains the fields."""

from functools import cache

from wavescope.arch.data import Spec
from wavescope.arch.families.family import family_of


class Decline(Spec, frozen=True):
    when: str
    reason: str
    bytes: str = "unknown"  # a formula for the traffic that would have to shrink


class Gainbook(Spec, frozen=True):
    efficiency: float
    launch_ns: float
    least_speedup: float
    formulas: dict[str, str]
    declines: list[Decline]


@cache
def gainbook(arch: str | None) -> Gainbook:
    return family_of(arch).load("gain.yaml", Gainbook)
