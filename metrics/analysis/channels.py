"""One metric on every L2 channel."""

from statistics import fmean

import msgspec

from wavescope.arch.catalogue.metrics import Catalogue, Metric
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection

# Where one level of load ends and the next begins. They are set about the mean, which lies in the middle of
# the second, so that an even load is all of one level. Shares differ in points, and counts by factors.
FACTORS, POINTS = (0.75, 1.25, 2), (-10, 10, 25)
USUAL = 1


class Load(msgspec.Struct, frozen=True):
    values: list[float | None]  # by channel
    known: dict[int, float]
    absent: int  # channels that the file lacks
    reason: str | None  # why the first channel without a value has none
    per_xcd: int | None  # None unless the channels of several XCDs are told apart
    summed: bool  # each value covers that channel of every XCD
    mean: float
    limits: list[float]

    def level(self, value: float) -> int:
        return sum(value > limit for limit in self.limits)

    @property
    def busiest(self) -> int:
        return max(self.known, key=self.known.__getitem__)

    @property
    def unusual(self) -> tuple[int, int]:
        """How many channels are well below the mean, and well above it."""
        levels = [self.level(value) for value in self.known.values()]
        return sum(level < USUAL for level in levels), sum(level > USUAL for level in levels)


def channel_metrics(catalogue: Catalogue) -> list[Metric]:
    return [row.metric for table in catalogue.tables() if table.per_channel for row in table.rows]


def collected_metrics(evaluator: Evaluator) -> list[Metric]:
    """Reads no counters."""
    firsts = {min(channels) for channels in evaluator.compiler.channels.values()}
    return [
        metric
        for metric in channel_metrics(evaluator.profile.catalogue)
        if any(evaluator.collected(metric.on_channel(channel)) for channel in firsts)
    ]


def channel_load(evaluator: Evaluator, metric: Metric, selection: Selection) -> Load:
    channels, device = evaluator.channels or range(1), evaluator.profile.device
    results = evaluator.values(map(metric.on_channel, channels), selection)
    known = {n: result.value for n, result in enumerate(results) if result.value is not None}
    mean, xcds = fmean(known.values()) if known else 0.0, device.xcds or 1
    return Load(
        [result.value for result in results],
        known,
        absent=sum(not evaluator.collected(result.metric) for result in results),
        reason=next((result.unavailable for result in results if result.unavailable), None),
        per_xcd=len(channels) // xcds if xcds > 1 and len(channels) == device.l2_channels else None,
        summed=xcds > 1 and len(channels) * xcds == device.l2_channels,
        mean=mean,
        limits=[mean + n for n in POINTS] if metric.unit == "%" else [mean * n for n in FACTORS],
    )
