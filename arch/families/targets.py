"""What code is compiled for. `common/targets.yaml` explains the fields."""

from functools import cache

from wavescope.arch.data import Spec
from wavescope.arch.families.family import family_of


class _Targets(Spec, frozen=True):
    machines: dict[str, str]
    generic: dict[str, list[str]]


@cache
def _targets() -> _Targets:
    return family_of(None).load("targets.yaml", _Targets)


def target_of(machine: int) -> str | None:
    return _targets().machines.get(f"{machine:#x}")


def chips_of(target: str | None, known: str | None = None) -> list[str]:
    """The chips that may run the target's code. The `known` one settles a generic or a missing target."""
    if target is None:
        return [known] if known else []
    chips = _targets().generic.get(target, [target])
    return [known] if known and known in chips else chips
