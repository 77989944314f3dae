"""Words that replace the usual ones of a cause or a finding, as `wording.yaml` states them."""

from collections.abc import Iterator
from functools import cache

from wavescope.arch.data import Spec
from wavescope.arch.families.family import family_of


class Variant(Spec, frozen=True):
    about: list[str]  # causes and rules
    when: str
    says: str = ""
    limit: str = ""
    title: str = ""
    advice: str = ""
    aside: bool = False  # a finding that explains the cause takes the cause's advice instead


class Wordbook(Spec, frozen=True):
    by_name: list[Variant]
    by_counters: list[Variant] = []

    @property
    def variants(self) -> list[Variant]:
        return [*self.by_name, *self.by_counters]

    def formulas(self) -> Iterator[tuple[str, str]]:
        return (("wording", variant.when) for variant in self.variants)


@cache
def wordbook(arch: str | None) -> Wordbook:
    return family_of(arch).load("wording.yaml", Wordbook)
