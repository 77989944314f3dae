"""What `wavescope diff` reports, and its JSON form."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.compare.changes import Change, MetricChange
from wavescope.metrics.compare.comparison import Comparison, Pair
from wavescope.metrics.compare.total import Total, total_change
from wavescope.metrics.export.report import SCHEMA_VERSION, device_record, profile_record
from wavescope.metrics.model.profile import Profile

if TYPE_CHECKING:
    from wavescope.metrics.compare.code import CompiledChange, Fault, TraceChange
    from wavescope.metrics.compare.runs import RunChange

# A kernel with less of the run than this trips --fail-over only if it is named.
LEAST_SHARE_PCT = 1


class Diff:
    def __init__(self, comparison: Comparison, kernels: Sequence[str], metrics: Sequence[Metric]) -> None:
        self.comparison, self.named, self._metrics = comparison, bool(kernels), metrics
        self.pairs = _named_pairs(comparison, kernels) if kernels else comparison.pairs

    @cached_property
    def metrics(self) -> list[MetricChange]:
        return self.comparison.metrics(self._metrics, self.pairs if self.named else ())

    @cached_property
    def run(self) -> "RunChange | None":
        if self.named or not (self.comparison.base.profile.is_trace and self.comparison.new.profile.is_trace):
            return None
        from wavescope.metrics.compare.runs import run_change

        return run_change(self.comparison)

    @cached_property
    def code(self) -> "tuple[list[TraceChange], list[CompiledChange]]":
        profiles = self.comparison.base.profile, self.comparison.new.profile
        if not any(all(each.has_table(name) for each in profiles) for name in ("instructions", "compiled")):
            return [], []
        from wavescope.metrics.compare.code import compiled_changes, trace_changes

        chosen = {pair.new.number for pair in self.pairs if pair.new}
        return (
            [each for each in trace_changes(self.comparison) if not self.named or each.new.kernel in chosen],
            [
                each
                for each in compiled_changes(self.comparison)
                if not self.named or each.new.kernel in chosen
            ],
        )

    @cached_property
    def total(self) -> Total | None:
        """There is none between two kernels of one run."""
        one_run = self.comparison.base.profile is self.comparison.new.profile
        return None if one_run else total_change(self.comparison)

    @cached_property
    def explained(self) -> list[Pair]:
        """The kernels that the user paired or named, or else the one whose change did most to the run."""

        def effect(pair: Pair) -> float:
            return abs(pair.time.difference or 0) * pair.kernel.dispatches if pair.time.is_clear else 0

        found = sorted((pair for pair in self.pairs if pair.base and pair.new), key=effect, reverse=True)
        found.sort(key=self._is_chosen, reverse=True)
        return found if self.named else list(filter(self._is_chosen, found)) or found[:1]

    def _is_chosen(self, pair: Pair) -> bool:
        return bool(pair.new and pair.new.number in self.comparison.chosen)

    def longest_first(self) -> list[Pair]:
        """The user's own pairs, then by the time on either side, so that a removed hot kernel is not lost."""
        return sorted(
            self.pairs,
            key=lambda p: (not self._is_chosen(p), -max(k.total_ns or 0 for k in (p.base, p.new) if k)),
        )

    def listed(self, limit: int | None) -> list[Pair]:
        """The pairs in their usual order, or only the longest if there is a limit."""
        return self.longest_first()[:limit] if limit else self.pairs

    def _checked_pairs(self) -> list[Pair]:
        """The kernels that --fail-over looks at."""
        return [
            pair
            for pair in self.pairs
            if pair.base and pair.new and pair.time.pct is not None
            if self.named or max(pair.base.pct or 0, pair.new.pct or 0) >= LEAST_SHARE_PCT
        ]

    def build_faults(self, over_pct: float) -> "list[Fault]":
        from wavescope.metrics.compare.code import build_faults

        return build_faults(self.comparison, self.pairs, self.code[1], over_pct)

    def regressions(self, over_pct: float) -> tuple[dict[str, Change], list[Pair]]:
        """The steps' times and the kernels that trip --fail-over."""
        if self.comparison.of_builds:
            worse = {fault.kernel for fault in self.build_faults(over_pct)}
            return {}, [pair for pair in self.pairs if pair.new and pair.new.number in worse]
        paired = self.comparison.steps
        same_calls = self.total and self.total.alike
        if paired and not self.named and not (paired.alike and (paired.steps[0].height or same_calls)):
            raise InputError(
                "The traces have no whole steps that do the same work, so there is nothing to judge. "
                "Record the same requests or more steps, or name the kernels to judge per call."
            )
        steps, pairs = self.run.steps if self.run else {}, self._checked_pairs()
        if not (steps or pairs):
            untimed = any(pair.base and pair.new and pair.time.pct is None for pair in self.pairs)
            way = (
                "Record both with timestamps"
                if untimed
                else "--pair BASE NEW pairs kernels whose names differ"
            )
            raise InputError(
                f"--fail-over has nothing to judge: no selected kernel has durations on both sides. {way}."
            )
        slower = {name: time for name, time in steps.items() if _grew(time, over_pct)}
        return slower, [pair for pair in pairs if _grew(pair.time, over_pct)]

    def notices(self) -> list[Notice]:
        sides = {"Baseline": self.comparison.base.profile, "New": self.comparison.new.profile}
        base, new = (profile.notices for profile in sides.values())
        return [
            *self._guess_notices(),
            *self._unmatched_notices(),
            *self._build_notices(),
            *self._step_notices(),
            *(self.run.notices if self.run else ()),
            *(notice for notice in new if notice in base),
            *(
                Notice(notice.code, f"{side}: {notice.message}")
                for side, profile in sides.items()
                for notice in profile.notices
                if not (notice in base and notice in new)
            ),
        ]

    def _step_notices(self) -> list[Notice]:
        count = self.comparison.over_steps
        message = f"Kernels count only in the whole steps that both traces have ({count:,})."
        return [Notice("common-steps", message)] if count else []

    def _guess_notices(self) -> list[Notice]:
        pair = self.comparison.guessed
        if not (pair and pair.base and pair in self.pairs):
            return []
        message = (
            f"{pair.base.label} and {pair.kernel.label} are each their run's hottest kernel and have no "
            "namesake, so they are compared. --pair BASE NEW pairs others."
        )
        return [Notice("paired-kernels", message)]

    def _build_notices(self) -> list[Notice]:
        if not self.comparison.of_builds:
            return []
        from wavescope.metrics.compare.code import build_notices

        return build_notices(self.comparison, self.pairs, self.code[1])

    def _unmatched_notices(self) -> list[Notice]:
        """Kernels that came and went together may be one that was renamed, and has not been compared."""
        added, removed = (
            sum(p.kernel.pct or 0 for p in self.pairs if p.status == s) for s in ("added", "removed")
        )
        message = (
            f"Kernels with {added:.0f}% of the new run and {removed:.0f}% of the baseline have no match, "
            "and are not compared. --pair BASE NEW pairs any two."
        )
        return [Notice("unmatched-kernels", message)] if min(added, removed) >= LEAST_SHARE_PCT else []

    def document(self, limit: int | None = None) -> dict[str, Any]:
        sides = {"base": self.comparison.base.profile, "new": self.comparison.new.profile}
        explained = {pair.kernel.number for pair in self.explained}
        return {
            "schema": SCHEMA_VERSION,
            "profiles": {side: profile_record(p) | {"device": device_record(p)} for side, p in sides.items()},
            "kernels": [
                self.comparison.pair_record(pair)
                | {"explained": bool(pair.new and pair.new.number in explained)}
                for pair in self.listed(limit)
            ],
            "total": self.total.record() if self.total else None,
            "run": self.run.record() if self.run else None,
            "instructions": [change.record() for change in self.code[0]],
            "compiled": [change.record() for change in self.code[1]],
            "metrics": [change.record() for change in self.metrics],
            "warnings": [notice.record() for notice in self.notices()],
        }


def _grew(time: Change, over_pct: float) -> bool:
    # Rounding must not trip a limit that is met exactly.
    return round(time.pct or 0, 9) > over_pct and not time.noise


def _named_pairs(comparison: Comparison, words: Sequence[str]) -> list[Pair]:
    """A number is a kernel's in the new run. A name may be that of either side."""
    new: set[int] = set()
    base: set[int] = set()
    for word in words:
        before = [] if word.isdigit() else found_kernels(comparison.base.profile, word)
        base.update(before)
        new.update(
            found_kernels(comparison.new.profile, word)
            if before
            else comparison.new.profile.find_kernels(word)
        )
    pairs = [
        p for p in comparison.pairs if (p.new and p.new.number in new) or (p.base and p.base.number in base)
    ]
    if not pairs:
        raise InputError("No dispatch matches all of the kernel, dispatch, GPU and rank filters: drop one.")
    return pairs


def found_kernels(profile: Profile, word: str) -> list[int]:
    try:
        return profile.find_kernels(word)
    except InputError:
        return []


def chosen_pairs(base: Profile, new: Profile, words: Sequence[Sequence[str]]) -> dict[int, int]:
    """From each `--pair BASE NEW` to the kernel numbers that it names, new first."""
    return {_only(new, after, "new run"): _only(base, before, "baseline") for before, after in words}


def _only(profile: Profile, word: str, side: str) -> int:
    found = profile.find_kernels(word)
    exact = [
        number for number in found if word in (profile.kernels[number].label, profile.kernels[number].name)
    ]
    if len(exact or found) > 1:
        listed = ", ".join(f"{number} {profile.kernels[number].label}" for number in found[:4])
        raise InputError(f"{word!r} names {len(found)} kernels of the {side} ({listed}). Give a rank.")
    return (exact or found)[0]
