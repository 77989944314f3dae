"""A new run, or part of one, against a baseline."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.formula import RAW_PREFIX
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.ranking import findings
from wavescope.metrics.analysis.triage.account import account_values
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.metrics.compare import noise
from wavescope.metrics.compare.changes import Change, MetricChange, wider
from wavescope.metrics.compare.factors import Amounts, Why, amounts_by_kernel, explain
from wavescope.metrics.compare.matching import hottest_pair, match
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.evaluate.result import Result
from wavescope.metrics.model.profile import Kernel, Profile
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import LAUNCH

if TYPE_CHECKING:
    from wavescope.metrics.compare.steps import StepPairs


class Side(NamedTuple):
    evaluator: Evaluator
    scope: Selection = Selection()  # its dispatches, GPUs and ranks

    @property
    def profile(self) -> Profile:
        return self.evaluator.profile

    def verdict(self, kernel: Kernel) -> Verdict:
        return triage(self.evaluator, self.scope)[kernel.number]

    def launch(self, kernel: Kernel) -> dict[str, Any]:
        """The launch shape with the most time, and its occupancy."""
        shapes = self.profile.shapes(self.scope.of_kernels(kernel.number)).select(LAUNCH).head(1).to_dicts()
        shape = shapes[0] if shapes else dict.fromkeys(LAUNCH)
        grid, size, fit = shape["grid_size"], shape["workgroup_size"], self.verdict(kernel).occupancy
        workgroups = math.ceil(grid / size) if grid and size else None
        return {"workgroups": workgroups, **shape, "occupancy_pct": fit.pct if fit else None}

    def findings(self, kernel: Kernel) -> list[Finding]:
        return [each for each in findings(*self, [kernel]) if each.kernel == kernel.number]

    def lacks(self, kernel: Kernel, others: list[Finding], theirs: Verdict) -> list[Finding]:
        """Those of another side's findings that were looked for here, and not found."""
        checked = self.verdict(kernel).checked_like(theirs)
        found = {each.rule for each in self.findings(kernel)}
        return [
            each
            for each in others
            if each.rule not in found
            if each.rule in checked or (each.level == "code" and self._is_traced(kernel))
        ]

    def _is_traced(self, kernel: Kernel) -> bool:
        from wavescope.metrics.analysis.code.codes import thread_traces

        return any(code.kernel == kernel.number for code in thread_traces(self.profile))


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
        self.selected = [side._replace(scope=side.scope.of_kernels()) for side in (base, new)]
        self.chosen, self._against = chosen, against
        self._guessed: dict[int, int] = {}

    @cached_property
    def steps(self) -> "StepPairs | None":
        base, new = ((side.profile, side.scope) for side in self.selected)
        if base[0] is new[0] or not (base[0].is_trace and new[0].is_trace):
            return None
        from wavescope.metrics.compare.steps import step_pairs

        return step_pairs(base, new)

    @cached_property
    def over_steps(self) -> int:
        """To how many steps the kernels are narrowed. Other steps would change the mix of their calls."""
        if any(side.scope.dispatches for side in self.selected) or not self.steps:
            return 0
        return self.steps.steps[0].height if self.steps.alike and not self.steps.equal else 0

    @cached_property
    def base(self) -> Side:
        return self._side(0)

    @cached_property
    def new(self) -> Side:
        return self._side(1)

    def _side(self, at: int) -> Side:
        side = self.selected[at]
        return side._replace(scope=self.steps.scopes[at]) if self.steps and self.over_steps else side

    @cached_property
    def pairs(self) -> list[Pair]:
        """The new kernels, hottest first, and then the removed ones."""
        before, after = (side.profile.kernels_in(side.scope) for side in (self.base, self.new))
        if self._against is None:
            partners = self._match(before, after)
            self._guessed = hottest_pair(before, after, partners)
            partners |= self._guessed
        else:
            partners = {kernel.number: self._against for kernel in after} | dict(self.chosen)
        by_number = {kernel.number: kernel for kernel in before}
        base_jitter, new_jitter = (noise.jitter(side.profile, side.scope) for side in (self.base, self.new))

        def pair(base: Kernel | None, new: Kernel | None) -> Pair:
            if not (base and new):
                return Pair(base, new, Change(base.mean_ns if base else None, new.mean_ns if new else None))
            spread = wider(base_jitter[base.number], new_jitter[new.number])
            return Pair(base, new, Change(base.mean_ns, new.mean_ns, spread, "lower"))

        taken = set(partners.values())
        removed = [kernel for kernel in before if kernel.number not in taken and self._against is None]
        kept = [pair(by_number.get(partners.get(kernel.number, -1)), kernel) for kernel in after]
        return [*self._without_outliers(kept), *(pair(kernel, None) for kernel in removed)]

    @property
    def of_builds(self) -> bool:
        return not (self.base.profile.ran or self.new.profile.ran)

    def _match(self, before: list[Kernel], after: list[Kernel]) -> dict[int, int]:
        if not self.of_builds:
            return match(before, after, self.chosen)
        from wavescope.metrics.compare.builds import match_builds

        return match_builds(self.base.profile, self.new.profile, self.chosen)

    @property
    def guessed(self) -> Pair | None:
        """The two hottest kernels, if nothing but that paired them."""
        return next((pair for pair in self.pairs if pair.new and pair.new.number in self._guessed), None)

    def _without_outliers(self, pairs: list[Pair]) -> list[Pair]:
        doubtful = {
            place: (pair.base.number, pair.new.number)
            for place, pair in enumerate(pairs)
            if pair.base and pair.new and pair.time.noise
            if min(pair.base.dispatches, pair.new.dispatches) >= noise.LEAST_LAUNCHES
        }
        if doubtful:
            sides = zip((self.base, self.new), zip(*doubtful.values(), strict=True), strict=True)
            before, after = (noise.typical(side.profile, side.scope, numbers) for side, numbers in sides)
            for place, (base, new) in doubtful.items():
                time = noise.without_outliers(pairs[place].time, before[base], after[new])
                pairs[place] = msgspec.structs.replace(pairs[place], time=time)
        return list(map(self._as_its_usual_calls, pairs))

    def _as_its_usual_calls(self, pair: Pair) -> Pair:
        """Outlier calls must not make noise of a change that `why` finds without them."""
        if not (pair.base and pair.new and pair.time.noise):
            return pair
        if pair.base.number not in self._with_outliers[0] and pair.new.number not in self._with_outliers[1]:
            return pair
        usual = self.why(pair).time
        time = msgspec.structs.replace(pair.time, spread=usual.spread)
        agree = usual.is_clear and time.verdict == usual.verdict
        return msgspec.structs.replace(pair, time=time) if agree else pair

    @cached_property
    def _with_outliers(self) -> list[set[int]]:
        return [set(side.profile.outliers(side.scope)["kernel"]) for side in (self.base, self.new)]

    @cached_property
    def by_new_kernel(self) -> dict[int, Pair]:
        return {pair.new.number: pair for pair in self.pairs if pair.new}

    @cached_property
    def _amounts(self) -> list[dict[int, Amounts]]:
        return [amounts_by_kernel(*side) for side in (self.base, self.new)]

    def why(self, pair: Pair) -> Why:
        if not (pair.base and pair.new):
            return Why(pair.time)
        before, after = self._amounts
        return explain(before[pair.base.number], after[pair.new.number], self.new.profile.device.arch)

    def account(self, pair: Pair) -> dict[str, Change]:
        """Each node's nanoseconds. Those of the first level add up to the time."""
        time = self.why(pair).time
        if not (pair.base and pair.new and time.base and time.new):
            return {}
        sides = (self.base, pair.base), (self.new, pair.new)
        before, after = (account_values(side.evaluator, side.scope.of_kernels(k.number)) for side, k in sides)
        return {
            key: Change(before[key] * time.base / 100, after[key] * time.new / 100)
            for key in after
            if key in before
        }

    def launch(self, pair: Pair) -> dict[str, Change]:
        """Of the launch shape with the most time on each side, where both sides know the figure."""
        if not (pair.base and pair.new):
            return {}
        before, after = self.base.launch(pair.base), self.new.launch(pair.new)
        known = (name for name in after if None not in (before.get(name), after[name]))
        return {name: Change(before[name], after[name]) for name in known}

    def metrics(self, metrics: Iterable[Metric], pairs: Iterable[Pair] = ()) -> list[MetricChange]:
        """Over the pairs' kernels together, or over everything. Each chip uses its own formulas."""
        metrics, pairs = list({metric.key: metric for metric in metrics}.values()), list(pairs)
        before = _results(self.base, metrics, [pair.base for pair in pairs])
        after = _results(self.new, metrics, [pair.new for pair in pairs])
        changes = []
        for metric in metrics:
            absent = Result(metric, "", None, None, None)
            base, new = before.get(metric.key, absent), after.get(metric.key, absent)
            # An amount for each wave or cycle is a rate, and says nothing of better or worse.
            is_rate = "per norm" in metric.unit and self.new.evaluator.normalization != "per_kernel"
            change = Change(
                base.value, new.value, wider(base.std, new.std), "neither" if is_rate else metric.better
            )
            doubts = {note for _, note in metric.doubts}
            doubted = any(side.silent or doubts.intersection(side.notes) for side in (base, new))
            changes.append(MetricChange(metric, self.new.evaluator.unit(metric), new.peak, change, doubted))
        return changes

    def findings(self, pair: Pair) -> FindingChanges:
        """A finding has not gone, or come, if the other side lacks the records to look for it."""
        if not (pair.base and pair.new):
            return FindingChanges([], [])
        before, after = self.base.findings(pair.base), self.new.findings(pair.new)
        was, now = self.base.verdict(pair.base), self.new.verdict(pair.new)
        return FindingChanges(self.base.lacks(pair.base, after, now), self.new.lacks(pair.new, before, was))

    def pair_record(self, pair: Pair) -> dict[str, Any]:
        came, went = self.findings(pair)
        return {
            "base": pair.base and pair.base.name,
            "new": pair.new and pair.new.name,
            "label": pair.kernel.label,
            **pair.time.time_record(),
            "verdict": pair.status,
            "base_bound": pair.base and self.base.verdict(pair.base).bound.unit,
            "new_bound": pair.new and self.new.verdict(pair.new).bound.unit,
            "causes": {
                "base": pair.base and self.base.verdict(pair.base).cause.id,
                "new": pair.new and self.new.verdict(pair.new).cause.id,
            },
            **self.why(pair).record(),
            "findings_came": [finding.rule for finding in came],
            "findings_went": [finding.rule for finding in went],
        }


def own_metric(profile: Profile, metric: Metric) -> Metric | None:
    """The profile's metric of the same key."""
    if metric.key.startswith((RAW_PREFIX, "=")):
        return metric
    own = profile.catalogue.metrics.get(
        metric.key.partition("[")[0] if metric.channel is not None else metric.key
    )
    return own.on_channel(metric.channel) if own and metric.channel is not None else own


def _results(side: Side, metrics: list[Metric], kernels: list[Kernel | None]) -> dict[str, Result]:
    numbers = sorted({kernel.number for kernel in kernels if kernel})
    if kernels and not numbers:
        return {}
    own = filter(None, (own_metric(side.profile, metric) for metric in metrics))
    # Different kernels differ by design, which is no measure of noise.
    single = len(numbers or side.profile.kernels) == 1
    evaluate = side.evaluator.statistics if single else side.evaluator.values
    return {result.metric.key: result for result in evaluate(own, side.scope.of_kernels(*numbers))}
