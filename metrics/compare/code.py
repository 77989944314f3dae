"""How two thread traces differ, per wave, and how two builds' resources do."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

from wavescope.arch.errors import InputError, Notice, first_few
from wavescope.metrics.analysis.code.codes import Code, thread_traces
from wavescope.metrics.analysis.code.compiled_findings import compiled_subject
from wavescope.metrics.analysis.code.resources import RESOURCES, Compiled, compiled_kernels, compiled_of
from wavescope.metrics.compare.changes import Change
from wavescope.metrics.compare.comparison import Comparison, Pair
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.support.grouping import group_by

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
        return {
            "symbol": self.new.facts["symbol"],
            "variant": self.new.facts["variant"],
            **arches,
            **_records(self.resources),
        }

    @property
    def moved(self) -> bool:
        return any(each.base != each.new for each in self.resources.values())

    @property
    def occupancy(self) -> Change:
        """By the compiler's own figure, where that is all there is."""
        share = self.resources["occupancy_pct"]
        return self.resources.get("waves_per_simd", share) if share.pct is None else share

    def faults(self, over_pct: float) -> list[str]:
        """Why --fail-over trips on it."""
        found = [spills] if (spills := _new_spills([self.base], self.new)) else []
        # Rounding must not trip a limit that is met exactly.
        if (lost := -round(self.occupancy.pct or 0, 9)) > over_pct:
            found.append(f"loses {lost:.1f}% of its occupancy (limit {over_pct:g}%)")
        return found


def _new_spills(olds: Sequence[Compiled], new: Compiled) -> str:
    """SGPRs spill to VGPRs and not to memory, so VGPR spills are new even where those were there."""
    for name, kind in (("vgpr_spills", "VGPR"), ("sgpr_spills", "SGPR")):
        if olds and all(old.facts[name] == 0 for old in olds) and (count := new.facts[name]):
            return f"starts to spill ({count:,} {kind} spill{'s' * (count > 1)})"
        if any(old.facts[name] for old in olds):
            break
    return ""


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
            changes.append(CompiledChange(base, new, resources | _occupancy_changes(base, new)))
    return changes


def _occupancy_changes(base: Compiled, new: Compiled) -> dict[str, Change]:
    """The compiler's own figure may be for another workgroup size than ours, so the two never meet."""
    before, after = (each.occupancy.pct if each.occupancy else None for each in (base, new))
    was, now = base.facts["waves_per_simd"], new.facts["waves_per_simd"]
    if bool(was) != bool(now):
        before = after = None
    stated = {"waves_per_simd": Change(was, now, better="higher")} if was and now else {}
    return stated | {"occupancy_pct": Change(before, after, better="higher")}


def unpaired(
    comparison: Comparison, pairs: Sequence[Pair], changes: Sequence[CompiledChange]
) -> tuple[list[Compiled], list[Compiled]]:
    """Of these pairs' kernels, the rows that only the new build has, and those that only the old one has."""
    compared = {id(each) for change in changes for each in (change.base, change.new)}
    added = (each for p in pairs if p.new for each in compiled_of(comparison.new.profile, p.new.number))
    removed = (each for p in pairs if p.base for each in compiled_of(comparison.base.profile, p.base.number))
    return [e for e in added if id(e) not in compared], [e for e in removed if id(e) not in compared]


def build_notices(
    comparison: Comparison, pairs: Sequence[Pair], changes: Sequence[CompiledChange]
) -> list[Notice]:
    """What a comparison of like with like leaves out."""
    notices = []
    added = unpaired(comparison, pairs, changes)[0]
    if spilling := [each for each in added if each.facts["vgpr_spills"] or each.facts["sgpr_spills"]]:
        names = first_few([_label(comparison.new.profile, each) for each in spilling])
        notices.append(Notice("added-spills", f"Added, with spills: {names}."))
    if unknown := sum(None in (each.occupancy.base, each.occupancy.new) for each in changes):
        message = f"The occupancy of {unknown:,} of {len(changes):,} kernels is unknown, and is not compared."
        notices.append(Notice("unknown-occupancy", message))
    return notices


class Fault(NamedTuple):
    """A reason for --fail-over to trip on two builds."""

    kernel: int | None
    sentence: str


def build_faults(
    comparison: Comparison, pairs: Sequence[Pair], changes: Sequence[CompiledChange], over_pct: float
) -> list[Fault]:
    if not changes:
        raise InputError(
            "--fail-over has nothing to judge: no selected kernel is in both builds for the same chip. "
            "--pair BASE NEW pairs kernels whose names differ."
        )
    found = [(change.new, fault) for change in changes for fault in change.faults(over_pct)]
    olds = compiled_kernels(comparison.base.profile)
    namesakes = group_by(olds, lambda old: (old.facts["symbol"], old.facts["arch"]))
    # A cache keeps a kernel's earlier code, so there the code that spills arrives as one more variant.
    for new in unpaired(comparison, pairs, changes)[0]:
        if spills := _new_spills(namesakes.get((new.facts["symbol"], new.facts["arch"]), []), new):
            found.append((new, spills))
    return [Fault(new.kernel, f"{_label(comparison.new.profile, new)} {fault}") for new, fault in found]


def _label(profile: Profile, compiled: Compiled) -> str:
    return " on ".join(filter(None, [compiled_subject(profile, compiled).label, compiled.facts["arch"]]))
