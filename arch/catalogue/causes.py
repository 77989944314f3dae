"""The causes that a kernel can have, and their words, as `causes.yaml` states them."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from wavescope.arch.data import Spec
from wavescope.arch.families.family import family_of

UNKNOWN, OUTLIER, LAUNCH = "unknown", "outlier", "launch"
# The set that collects what the decisions need.
CAUSE_SET = "cause"
# For plans: that set, and also what its one pass cannot see.
WHOLE_CAUSE_SET = "cause_all"
# The parts of a kernel's time. Each is the metric account.PART.
ACCOUNT = ("empty", "issuing", "stalled", "waiting")


class CauseSpec(Spec, frozen=True):
    limit: str  # in the two or three words that a list has room for
    says: str
    advice: str
    likely_advice: str = ""
    evidence: list[str] = []
    nodes: list[str] = []  # of the account. The largest is marked.


class Causebook(Spec, frozen=True):
    causes: dict[str, CauseSpec]
    no_account: str = ""  # why the family has none

    def formulas(self) -> Iterator[tuple[str, str]]:
        for name, cause in self.causes.items():
            yield from ((name, key) for key in (*cause.evidence, *cause.nodes))


@cache
def causebook(arch: str | None) -> Causebook:
    common, own = (family_of(chip).load("causes.yaml", Causebook) for chip in (None, arch))
    return replace(own, causes=common.causes | own.causes)


def cause_variable(cause: str) -> str:
    """What a rule's formula calls it."""
    return f"cause.{cause.replace('-', '_')}"
