"""Picks the words of a known cause, and of a finding, that fit the kernel."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from wavescope.arch.catalogue.causes import causebook
from wavescope.arch.catalogue.decisions import Decision
from wavescope.arch.catalogue.wording import Variant, wordbook
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.rule_query import Row
from wavescope.metrics.evaluate.sheet import Sheet


class Words(NamedTuple):
    says: str
    advice: str
    limit: str


class Wording:
    """Its `outputs` must be in the rows that it is given. The first variant with a field gives it."""

    def __init__(self, sheet: Sheet, topics: Iterable[str]) -> None:
        arch, asked = sheet.catalogue.arch, set(topics)
        self._causes = causebook(arch).causes
        self._variants = [
            variant
            for variant in wordbook(arch).variants
            if asked.intersection(variant.about) and not sheet.text(variant.when).gaps
        ]
        self.outputs = {f"fits:{each.when}": sheet.text(each.when).node for each in self._variants}

    def _fitting(self, topic: str, row: Row) -> list[Variant]:
        return [each for each in self._variants if topic in each.about and row[f"fits:{each.when}"]]

    def words(self, step: Decision, likely: bool, row: Row) -> Words:
        spec = self._causes[step.cause]
        advice = step.advice or (spec.likely_advice if likely else "") or spec.advice
        usual = Words(step.says or spec.says, advice, spec.limit)
        fitting = [each for each in self._fitting(step.cause, row) if not each.aside]
        return Words(*(_first(field, [*fitting, usual]) for field in Words._fields))

    def reworded(self, finding: Finding, row: Row, advice_of_cause: str) -> Finding:
        if not (fitting := self._fitting(finding.rule, row)):
            return finding
        if finding.explains:
            fitting = [replace(each, advice=advice_of_cause) if each.aside else each for each in fitting]
        return replace(
            finding, **{field: _first(field, [*fitting, finding]) for field in ("title", "advice")}
        )


def _first(field: str, sources: Iterable[object]) -> str:
    return next(filter(None, (getattr(source, field) for source in sources)), "")
