"""The causes that a kernel can have, and the decisions that lead to one, as `causes.yaml` states them."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from wavescope.arch.data import Spec
from wavescope.arch.families.family import family_of

START, UNKNOWN, OUTLIER, LAUNCH = "start", "unknown", "outlier", "launch"
# The set that collects what the decisions need.
CAUSE_SET = "cause"
# The parts of a kernel's time. Each is the metric account.PART.
ACCOUNT = ("empty", "issuing", "stalled", "waiting")


class CauseSpec(Spec, frozen=True):
    limit: str  # in the two or three words that a list has room for
    says: str
    advice: str
    likely_advice: str = ""
    evidence: list[str] = []
    nodes: list[str] = []  # of the account. The largest is marked.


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


class Factors(Spec, frozen=True):
    when: str
    amounts: dict[str, str]


class Causebook(Spec, frozen=True):
    causes: dict[str, CauseSpec]
    decisions: dict[str, list[Decision]]
    factors: list[Factors] = []
    work: dict[str, str] = {}
    cycles: str = ""
    no_account: str = ""  # why the family has none

    def formulas(self) -> Iterator[tuple[str, str]]:
        for name, steps in self.decisions.items():
            yield from ((name, text) for step in steps for text in (step.when, *step.evidence, *step.nodes))
        for name, cause in self.causes.items():
            yield from ((name, key) for key in (*cause.evidence, *cause.nodes))
        yield from (("factors", text) for text in (*self.factor_formulas(), self.cycles))

    def factor_formulas(self) -> list[str]:
        chains = (text for chain in self.factors for text in (chain.when, *chain.amounts.values()))
        return [*chains, *self.work.values()]


@cache
def causebook(arch: str | None) -> Causebook:
    common, own = (family_of(chip).load("causes.yaml", Causebook) for chip in (None, arch))
    return replace(own, causes=common.causes | own.causes, decisions=common.decisions | own.decisions)


def cause_variable(cause: str) -> str:
    """What a rule's formula calls it."""
    return f"cause.{cause.replace('-', '_')}"
