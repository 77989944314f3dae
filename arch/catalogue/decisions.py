"""The decisions that lead to a kernel's cause, as `decisions.yaml` states them."""

from collections.abc import Iterator
from functools import cache

from wavescope.arch.data import Spec
from wavescope.arch.families.family import family_of

START = "start"


class Decision(Spec, frozen=True):
    """If `when` holds, it names a cause or asks another list. If that has no answer, the next is tried."""

    when: str = "1"
    cause: str = ""
    ask: str = ""
    likely: bool = False
    why: str = ""  # the cause is unknown
    says: str = ""
    advice: str = ""
    evidence: list[str] = []
    nodes: list[str] = []


class Decisionbook(Spec, frozen=True):
    decisions: dict[str, list[Decision]]
    # A step is not left open by the counters of each formula, where the condition beside it holds.
    spare: dict[str, str] = {}

    def formulas(self) -> Iterator[tuple[str, str]]:
        for name, steps in self.decisions.items():
            yield from ((name, text) for step in steps for text in (step.when, *step.evidence, *step.nodes))
        yield from (("spare", text) for pair in self.spare.items() for text in pair)


@cache
def decisionbook(arch: str | None) -> Decisionbook:
    common, own = (family_of(chip).load("decisions.yaml", Decisionbook) for chip in (None, arch))
    return Decisionbook(common.decisions | own.decisions, common.spare | own.spare)
