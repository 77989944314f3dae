"""Picks the words of a known cause that fit the kernel."""

from collections.abc import Iterable
from typing import NamedTuple

from wavescope.arch.catalogue.causes import causebook
from wavescope.arch.catalogue.decisions import Decision
from wavescope.metrics.analysis.rule_query import Row
from wavescope.metrics.evaluate.graph import Node
from wavescope.metrics.evaluate.sheet import Sheet


class Words(NamedTuple):
    says: str
    advice: str
    limit: str


class Wording:
    """Its `outputs` must be in the rows that it is given."""

    def __init__(self, sheet: Sheet, causes: Iterable[str]) -> None:
        self._causes = causebook(sheet.catalogue.arch).causes
        self.outputs: dict[str, Node] = {}

    def words(self, step: Decision, likely: bool, row: Row) -> Words:
        spec = self._causes[step.cause]
        advice = step.advice or (spec.likely_advice if likely else "") or spec.advice
        return Words(step.says or spec.says, advice, spec.limit)
