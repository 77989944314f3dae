"""A metric's result, and the doubts about it."""

from collections.abc import Iterable, Sequence

import msgspec

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import Notice, first_few

# Counters of different passes never agree exactly. From this error on, the user is told.
TOLERANCE = 0.01
DISAGREE = "its counters contradict each other (they come from different runs); a difference was clamped at 0"
PARTIAL = "its inputs were measured for only"
SILENT = "0 in every dispatch, so the chip may not count it"
ABOVE_PEAK = "above its peak: its counters come from different runs, or the device is wrong"


class Result(msgspec.Struct, frozen=True):
    metric: Metric
    unit: str
    value: float | None  # the formula applied to each counter's mean
    peak: float | None
    unavailable: str | None  # why the value is None
    notes: tuple[str, ...] = ()  # reasons to doubt the value
    # Of the per-dispatch results; filled in by `Evaluator.statistics`.
    mean: float | None = None
    min: float | None = None
    max: float | None = None
    std: float | None = None  # None with a single dispatch
    stated_pct: float | None = None  # the percent of peak by a panel file's own formula

    @property
    def pct_of_peak(self) -> float | None:
        if self.metric.panel and "pop" in self.metric.panel.cells:
            return self.stated_pct
        return 100 * self.value / self.peak if self.value is not None and self.peak else None


def doubts(results: Iterable[Result]) -> list[Notice]:
    """The results' notes, gathered into warnings."""
    clashing: dict[str, None] = {}
    silent: dict[str, None] = {}
    for result in results:
        for note in result.notes:
            if note in (DISAGREE, ABOVE_PEAK):
                clashing[result.metric.name] = None
            elif note.endswith(SILENT):
                silent[note.partition(":")[0]] = None
    notices = []
    if clashing:
        message = (
            f"Counters disagree in {first_few(list(clashing))}. They come from different runs of the "
            "program: negative differences are shown as 0, and shares are not capped."
        )
        notices.append(Notice("inconsistent-counters", message))
    if silent:
        counters = dict.fromkeys(name for names in silent for name in names.split(", "))
        message = (
            f"{first_few(list(counters))}: 0 in every dispatch of a busy run, so the chip may not count it."
        )
        notices.append(Notice("silent-counters", message))
    return notices


def with_doubts(notices: Sequence[Notice], results: Iterable[Result]) -> list[Notice]:
    """The profile's warnings, and those of the results that say something new."""
    told = " ".join(notice.message for notice in notices if notice.code == "silent-counters")
    fresh = (n for n in doubts(results) if n.code != "silent-counters" or "of a busy run" not in told)
    return [*notices, *fresh]
