"""A new run, or part of one, against a baseline."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from wavescope.arch.catalogue import Metric
from wavescope.arch.formula import RAW_PREFIX
from wavescope.metrics.compare import noise
from wavescope.metrics.compare.changes import Change, MetricChange, wider
from wavescope.metrics.compare.matching import match
from wavescope.metrics.evaluation import Evaluator, Result
from wavescope.metrics.profile import Kernel, Profile
from wavescope.metrics.selection import Selection
from wavescope.metrics.triage.judge import triage
from wavescope.metrics.triage.verdict import Finding, Verdict


class Side(NamedTuple):
    evaluator: Evaluator
    scope: Selection = Selection()  # its dispatches, GPUs and ranks

    @property
    def profile(self) -> Profile:
        return self.evaluator.profile

    def verdict(self, kernel: Kernel) -> Verdict:
        return triage(self.evaluator, self.scope)[kernel.rank]


class Pair(msgspec.Struct, frozen=True):
    """A kernel on both sides; one that was added has no base, and one that was removed no new."""

    base: Kernel | None
    new: Kernel | None
    time: Change  # of the mean per dispatch

    @property
    def kernel(self) -> Kernel:
        kernel = self.new or self.base
        assert kernel
        return kernel

    @property
    def status(self) -> str:
        return "added" if not self.base else "removed" if not self.new else self.time.verdict


class FindingChanges(NamedTuple):
    came: list[Finding]
    went: list[Finding]


class Comparison:
    """With `against`, every new kernel is compared with that one kernel of the baseline."""

    def __init__(
        self, base: Side, new: Side, chosen: Mapping[int, int] = {}, against: int | None = None
    ) -> None:
        self.base, self.new = (side._replace(scope=side.scope.of_kernels()) for side in (base, new))
        self._chosen, self._against = chosen, against

    @cached_property
    def pairs(self) -> list[Pair]:
        """The new kernels, hottest first, and then the removed ones."""
        before, after = (side.profile.kernels_in(side.scope) for side in (self.base, self.new))
        if self._against is None:
            partners = match(before, after, self._chosen)
        else:
            partners = {kernel.rank: self._against for kernel in after} | dict(self._chosen)
        by_rank = {kernel.rank: kernel for kernel in before}
        base_jitter, new_jitter = (noise.jitter(side.profile, side.scope) for side in (self.base, self.new))

        def pair(base: Kernel | None, new: Kernel | None) -> Pair:
            if not (base and new):
                return Pair(base, new, Change(base.mean_ns if base else None, new.mean_ns if new else None))
            spread = wider(base_jitter[base.rank], new_jitter[new.rank])
            return Pair(base, new, Change(base.mean_ns, new.mean_ns, spread, "lower"))

        taken = set(partners.values())
        removed = [kernel for kernel in before if kernel.rank not in taken and self._against is None]
        kept = [pair(by_rank.get(partners.get(kernel.rank, -1)), kernel) for kernel in after]
        return [*self._without_outliers(kept), *(pair(kernel, None) for kernel in removed)]

    def _without_outliers(self, pairs: list[Pair]) -> list[Pair]:
        doubtful = {
            place: (pair.base.rank, pair.new.rank)
            for place, pair in enumerate(pairs)
            if pair.base and pair.new and pair.time.noise
            if min(pair.base.dispatches, pair.new.dispatches) >= noise.LEAST_LAUNCHES
        }
        if doubtful:
            sides = zip((self.base, self.new), zip(*doubtful.values(), strict=True), strict=True)
            before, after = (noise.typical(side.profile, side.scope, ranks) for side, ranks in sides)
            for place, (base, new) in doubtful.items():
                time = noise.without_outliers(pairs[place].time, before[base], after[new])
                pairs[place] = msgspec.structs.replace(pairs[place], time=time)
        return pairs

    @cached_property
    def by_new_rank(self) -> dict[int, Pair]:
        return {pair.new.rank: pair for pair in self.pairs if pair.new}

    def total(self) -> Change:
        """Of the time in all kernels."""
        sides = (side.profile.kernels_in(side.scope) for side in (self.base, self.new))
        base, new = (sum(kernel.total_ns or 0 for kernel in kernels) or None for kernels in sides)
        return Change(base, new, better="lower")

    def metrics(self, metrics: Iterable[Metric], pairs: Iterable[Pair] = ()) -> list[MetricChange]:
        """Over the pairs' kernels together, or over everything. Each chip uses its own formulas."""
        metrics, pairs = list({metric.key: metric for metric in metrics}.values()), list(pairs)
        before = _results(self.base, metrics, [pair.base for pair in pairs])
        after = _results(self.new, metrics, [pair.new for pair in pairs])
        changes = []
        for metric in metrics:
            absent = Result(metric, "", None, None, None)
            base, new = before.get(metric.key, absent), after.get(metric.key, absent)
            change = Change(base.value, new.value, wider(base.std, new.std), metric.better)
            changes.append(MetricChange(metric, self.new.evaluator.unit(metric), new.peak, change))
        return changes

    def findings(self, pair: Pair) -> FindingChanges:
        """A finding has not gone, or come, if the other side lacks the counters to look for it."""
        if not (pair.base and pair.new):
            return FindingChanges([], [])
        before, after = self.base.verdict(pair.base), self.new.verdict(pair.new)
        return FindingChanges(_only_in(after, before), _only_in(before, after))

    def pair_record(self, pair: Pair) -> dict[str, Any]:
        came, went = self.findings(pair)
        return {
            "base": pair.base and pair.base.name,
            "new": pair.new and pair.new.name,
            "label": pair.kernel.label,
            "base_ns": pair.time.base,
            "new_ns": pair.time.new,
            **pair.time.record(),
            "verdict": pair.status,
            "base_bound": pair.base and self.base.verdict(pair.base).bound.unit,
            "new_bound": pair.new and self.new.verdict(pair.new).bound.unit,
            "findings_came": [finding.rule for finding in came],
            "findings_went": [finding.rule for finding in went],
        }


def _only_in(one: Verdict, other: Verdict) -> list[Finding]:
    there = {finding.rule for finding in other.findings}
    return [
        finding for finding in one.findings if finding.rule not in there and finding.rule in other.checked
    ]


def own_metric(profile: Profile, metric: Metric) -> Metric | None:
    """The profile's metric of the same key."""
    if metric.key.startswith((RAW_PREFIX, "=")):
        return metric
    own = profile.catalogue.metrics.get(
        metric.key.partition("[")[0] if metric.channel is not None else metric.key
    )
    return own.on_channel(metric.channel) if own and metric.channel is not None else own


def _results(side: Side, metrics: list[Metric], kernels: list[Kernel | None]) -> dict[str, Result]:
    ranks = sorted({kernel.rank for kernel in kernels if kernel})
    if kernels and not ranks:
        return {}
    own = filter(None, (own_metric(side.profile, metric) for metric in metrics))
    # Different kernels differ by design, which is no measure of noise.
    single = len(ranks or side.profile.kernels) == 1
    evaluate = side.evaluator.statistics if single else side.evaluator.values
    return {result.metric.key: result for result in evaluate(own, side.scope.of_kernels(*ranks))}
