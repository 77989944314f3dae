"""What a diff multiplies and compares, as `factors.yaml` states it."""

from collections.abc import Iterator
from functools import cache

from wavescope.arch.data import Spec
from wavescope.arch.families.family import family_of


class Factors(Spec, frozen=True):
    when: str
    amounts: dict[str, str]


class Factorbook(Spec, frozen=True):
    factors: list[Factors] = []
    work: dict[str, str] = {}
    cycles: str = ""

    def formulas(self) -> Iterator[tuple[str, str]]:
        yield from (("factors", text) for text in (*self.factor_formulas(), self.cycles))

    def factor_formulas(self) -> list[str]:
        chains = (text for chain in self.factors for text in (chain.when, *chain.amounts.values()))
        return [*chains, *self.work.values()]


@cache
def factorbook(arch: str | None) -> Factorbook:
    return family_of(arch).load("factors.yaml", Factorbook)
