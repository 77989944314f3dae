"""The time in all kernels, which is better or worse only between runs of the same calls."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wavescope.metrics.compare.changes import UNPROVED_PCT, Change
from wavescope.metrics.compare.comparison import Comparison, Pair


class Total(NamedTuple):
    time: Change
    calls: tuple[int, int]
    alike: bool  # whether both runs recorded the same calls
    matched: Change  # of the kernels on both sides, each with the calls that both have

    def record(self) -> dict[str, Any]:
        calls = {"base_calls": self.calls[0], "new_calls": self.calls[1], "same_calls": self.alike}
        return self.time.time_record() | calls | {"matched": self.matched.time_record()}


def total_change(comparison: Comparison) -> Total:
    before, after = (side.profile.kernels_in(side.scope) for side in (comparison.base, comparison.new))
    base, new = (sum(kernel.total_ns or 0 for kernel in kernels) or None for kernels in (before, after))
    calls = sum(kernel.dispatches for kernel in before), sum(kernel.dispatches for kernel in after)
    pairs = comparison.pairs
    equal = [pair.base.dispatches == pair.new.dispatches for pair in pairs if pair.base and pair.new]
    # Kernels that replace others are a change of the program. Those that only go may be a shorter recording.
    replaced = any(pair.base is None for pair in pairs) == any(pair.new is None for pair in pairs)
    alike, matched = bool(equal) and all(equal) and replaced, _call_for_call(pairs)
    time = Change(base, new, matched.spread, "lower") if alike else Change(base, new)
    return Total(time, calls, alike, matched)


def _call_for_call(pairs: Sequence[Pair]) -> Change:
    base = new = spread = 0.0
    for pair in pairs:
        if pair.base and pair.new and pair.time.base and pair.time.new:
            calls, own = min(pair.base.dispatches, pair.new.dispatches), pair.time.spread
            base, new = base + calls * pair.time.base, new + calls * pair.time.new
            spread += calls * (pair.time.base * UNPROVED_PCT / 100 if own is None else own)
    has_spread = any(pair.time.spread is not None for pair in pairs)
    return Change(base or None, new or None, spread if has_spread else None, "lower")
