"""A metric's result, and the doubts about it."""

from collections.abc import Collection

import msgspec

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import Notice, first_few
from wavescope.metrics.model.table import EXPECTED_TO_MOVE

# Counters of different passes never agree exactly. From this error on, the user is told.
TOLERANCE = 0.01
DISAGREE = "its counters contradict each other (they come from different runs); a difference was clamped at 0"
PARTIAL = "its inputs were measured for only"
NOMINAL = "an estimate, since the sizes of the requests were not counted"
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
    silent: tuple[str, ...] = ()  # its counters that read 0 although they cannot be
    per_channel: bool = False  # whether it rests on per-channel counters
    contradictory: bool = False  # whether its counters contradict each other, or its peak

    @property
    def pct_of_peak(self) -> float | None:
        if self.metric.panel and "pop" in self.metric.panel.cells:
            return self.stated_pct
        return 100 * self.value / self.peak if self.value is not None and self.peak else None


def noted(results: Collection[Result]) -> list[Notice]:
    """The other notes, for a table whose cells are bare numbers."""
    names: dict[str, list[str]] = {}
    for each in results:
        for note in each.notes:
            if note not in (DISAGREE, ABOVE_PEAK) and not note.endswith(SILENT):
                names.setdefault(note, []).append(each.metric.name)
    return [Notice("doubted-values", f"{first_few(own)}: {note}.") for note, own in names.items()]


def doubts(results: Collection[Result]) -> list[Notice]:
    """The results' notes, gathered into warnings."""
    clashing = dict.fromkeys(each.metric.name for each in results if each.contradictory)
    silent = dict.fromkeys(name for each in results for name in each.silent)
    notices = []
    if clashing:
        message = f"Counters from different runs disagree in {first_few(list(clashing))}."
        notices.append(Notice("inconsistent-counters", message))
    if silent:
        message = (
            f"{first_few(list(silent))}: 0 in every dispatch of a busy run, so the chip may not count it."
        )
        notices.append(Notice("silent-counters", message, EXPECTED_TO_MOVE))
    return notices
