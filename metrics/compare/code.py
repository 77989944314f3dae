"""How two thread traces differ, per wave, and how two builds' resources do."""

from itertools import cycle
from typing import Any, NamedTuple

from wavescope.metrics.analysis.code.codes import Code, thread_traces
from wavescope.metrics.analysis.code.resources import RESOURCES, Compiled, compiled_kernels
from wavescope.metrics.compare.changes import Change
from wavescope.metrics.compare.comparison import Comparison

LOOPS = 3


def _records(changes: dict[str, Change]) -> dict[str, Any]:
    return {name: {"base": c.base, "new": c.new, "change_pct": c.pct} for name, c in changes.items()}


class TraceChange(NamedTuple):
    base: Code
    new: Code
    cycles: Change  # all are per wave
    classes: dict[str, Change]
    loops: list[dict[str, Change]]  # the costliest of each, and so on, since addresses move between builds

    def record(self) -> dict[str, Any]:
        named = {"base": self.base.name, "new": self.new.name, **_records({"cycles": self.cycles})}
        return named | {"by_class": _records(self.classes), "loops": list(map(_records, self.loops))}


class CompiledChange(NamedTuple):
    base: Compiled
    new: Compiled
    resources: dict[str, Change]

    def record(self) -> dict[str, Any]:
        arches = {"base_arch": self.base.facts["arch"], "arch": self.new.facts["arch"]}
        return {"symbol": self.new.facts["symbol"], **arches, **_records(self.resources)}


def _partners(comparison: Comparison) -> dict[int | None, int]:
    return {pair.new.number: pair.base.number for pair in comparison.pairs if pair.new and pair.base}


def trace_changes(comparison: Comparison) -> list[TraceChange]:
    olds, news = (thread_traces(side.profile) for side in (comparison.base, comparison.new))
    pairs = [
        pair
        for number, partner in _partners(comparison).items()
        # A kernel's nth trace meets the nth, since its dispatches may differ in size.
        for pair in zip(
            cycle(code for code in olds if code.kernel == partner),
            (code for code in news if code.kernel == number),
            strict=False,
        )
    ]
    return [
        _between(*pair) for pair in pairs or ([(olds[0], news[0])] if len(olds) == len(news) == 1 else [])
    ]


def _between(base: Code, new: Code) -> TraceChange:
    def per_wave(before: float, after: float) -> Change:
        return Change(before / (base.waves or 1), after / (new.waves or 1), better="lower")

    old, now = base.by_class(), new.by_class()
    classes = {name: per_wave(old.get(name, 0), now.get(name, 0)) for name in old | now}
    costliest = (sorted(code.loops, key=code.total, reverse=True)[:LOOPS] for code in (base, new))
    loops = [
        {"cycles": per_wave(base.total(a), new.total(b)), "trips": Change(a.trips, b.trips)}
        | {"instructions": Change(a.last - a.first + 1, b.last - b.first + 1)}
        for a, b in zip(*costliest, strict=False)
    ]
    largest = sorted(classes.items(), key=lambda item: -abs(item[1].difference or 0))
    return TraceChange(base, new, per_wave(base.cost, new.cost), dict(largest), loops)


def compiled_changes(comparison: Comparison) -> list[CompiledChange]:
    """Chip by chip. Two builds for one chip each are compared whatever the chips."""
    olds, news = (compiled_kernels(side.profile) for side in (comparison.base, comparison.new))
    one_each = all(len({each.facts["arch"] for each in side}) == 1 for side in (olds, news))
    known = {(each.kernel, one_each or each.facts["arch"]): each for each in olds}
    partners, changes = _partners(comparison), []
    for new in news:
        if base := known.get((partners.get(new.kernel, -1), one_each or new.facts["arch"])):
            resources = {
                name: Change(base.facts[name], new.facts[name], better="lower") for name in RESOURCES
            }
            fits = (each.occupancy.pct if each.occupancy else None for each in (base, new))
            changes.append(
                CompiledChange(
                    base, new, resources | {"occupancy_pct": Change(next(fits), next(fits), better="higher")}
                )
            )
    return changes
