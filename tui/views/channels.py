"""A heat map of one metric over the L2 channels."""

from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.analysis.channels import Load, channel_load, channel_metrics, collected_metrics
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ACCENT, BAD, FAINT, GOOD, STRONG, clip, fit, wrap
from wavescope.tui.render.page import Block, Facts, Gap, Page, Picture, Prose
from wavescope.tui.views.subject import Choices, Subject

TITLE = "L2 channels"
MISSING = "This profile has no counters for single L2 channels."
DEFAULT_METRIC = "channel.requests"
SHADES, ZERO = "░▒▓█", "·"
MARGIN, WIDEST_CELL, TALLEST_CELL = 6, 12, 3


class ChannelChoices(Choices, frozen=True):
    metric: Metric | None = None
    tree_metric: Metric | None = None  # under the tree's cursor when the metric was chosen


def has_data(subject: Subject) -> bool:
    return bool(subject.profile.counters and collected_metrics(subject.evaluator))


def usable_keys(subject: Subject) -> tuple[str, ...]:
    return ("next", "previous") if collected_metrics(subject.evaluator)[1:] else ()


def page(subject: Subject, width: int, height: int) -> Page:
    label, metric = subject.timed_kernel().label, _metric(subject)
    if metric is None:
        return Page(TITLE, [Prose(_why_empty(subject))], label)
    title = f"{TITLE}: {metric.name.removeprefix('Channel ')}"
    load, unit = channel_load(subject.evaluator, metric, subject.selection), subject.evaluator.unit(metric)
    if not load.known:
        return Page(title, [Prose(f"{metric.name} has no value on any channel: {load.reason}.")], label)
    figures = {"min": min(load.known.values()), "mean": load.mean, "max": load.known[load.busiest]}
    summary = [f"{name} {numbers.brief(value, unit)}" for name, value in figures.items()]
    styles = (ACCENT, ACCENT, *((GOOD, GOOD) if metric.better == "higher" else ("yellow", BAD)))
    headline, legend = _headline(load, metric), _legend(load, unit, styles, width)
    notes = [*_notes(subject, load), metric.about if height > 20 else ""]
    spare = height - len(legend) - sum(len(wrap(text, width)) for text in (headline, *notes)) - 3
    blocks: list[Block] = [
        Prose(headline, STRONG),
        Facts([*summary, unit if unit != "%" else ""]),
        Gap(keep=1),
        Picture(clip(_map(load, unit, styles, width, spare), width)),
        Gap(keep=1),
        Picture(clip(legend, width)),
    ]
    return Page(title, [*blocks, *(Prose(note, FAINT) for note in notes)], label)


def adjust(subject: Subject, action: str, target: object) -> ChannelChoices:
    metrics, now = collected_metrics(subject.evaluator), _metric(subject)
    if not metrics:
        return subject.chosen(ChannelChoices)
    following = metrics.index(now) + (1 if action == "next" else -1) if now in metrics else 0
    return ChannelChoices(metrics[following % len(metrics)], _tree_metric(subject))


def _tree_metric(subject: Subject) -> Metric | None:
    """The per-channel metric under the tree's cursor, on whichever channel."""
    key = subject.metric and subject.metric.key.partition("[")[0]
    return next((metric for metric in channel_metrics(subject.profile.catalogue) if metric.key == key), None)


def _metric(subject: Subject) -> Metric | None:
    """A choice by key holds until the tree's cursor picks another per-channel metric."""
    selected, chosen = _tree_metric(subject), subject.chosen(ChannelChoices)
    if chosen.metric and selected in (None, chosen.tree_metric):
        return chosen.metric
    collected = collected_metrics(subject.evaluator)
    return selected or min(collected, key=lambda metric: metric.key != DEFAULT_METRIC, default=None)


def _why_empty(subject: Subject) -> str:
    if channel_metrics(subject.profile.catalogue):
        return (
            "This profile has no per-channel L2 counters. Collect TCC_REQ for each channel "
            "(TCC_REQ[0], TCC_REQ[1] and so on): TCC_REQ_sum is only their total."
        )
    arch = subject.profile.device.arch
    return (
        f"There are no channel metrics for {arch}." if arch else "The GPU is unknown: name it with --device."
    )


def _headline(load: Load, metric: Metric) -> str:
    highest, (low, high) = load.known[load.busiest], load.unusual
    if not highest:
        return "0 on every channel."
    xcd, channel = divmod(load.busiest, load.per_xcd or len(load.values))
    place = f"XCD {xcd} channel {channel}" if load.per_xcd else f"channel {channel}"
    counts = ", ".join(f"{number} {word}" for number, word in ((high, "high"), (low, "low")) if number)
    verdict = f"Uneven: {counts} of {len(load.known)}." if counts else "Even."
    word = "Busiest" if metric.unit.startswith("requests") else "Highest"
    if len(load.known) == 1:
        return f"Only {place} has a value."
    return f"{verdict} {word}: {place}, {numbers.factor(highest / load.mean)} the mean."


def _notes(subject: Subject, load: Load) -> list[str]:
    idle, xcds = len(load.values) - len(load.known) - load.absent, subject.profile.device.xcds
    notes = [f"This file sums each channel over the {xcds} XCDs."] if load.summed else []
    counts = {"not in the file": load.absent, "without a value": idle}
    if gaps := " and ".join(f"{count} {words}" for words, count in counts.items() if count):
        reason = "" if load.absent else f" ({load.reason})"
        notes.append(f"{numbers.UNKNOWN} Of {len(load.values)} channels, {gaps}{reason}.")
    return notes


def _legend(load: Load, unit: str, styles: tuple[str, ...], width: int) -> list[Text]:
    """Only the levels that a value could have."""
    entries = [Text.assemble((ZERO * 2, FAINT), " 0")]
    for level, floor in enumerate([0, *load.limits] if load.mean else []):
        ceiling = load.limits[level] if level < len(load.limits) else None
        if (ceiling is None or ceiling > 0) and not (unit == "%" and floor >= 100):
            last = ceiling is None or (unit == "%" and ceiling >= 100)
            text = f"over {numbers.brief(floor, unit)}" if last else f"to {numbers.brief(ceiling, unit)}"
            entries.append(Text.assemble((SHADES[level] * 2, styles[level]), f" {text}"))
    whole = Text("   ").join(entries)
    return [whole] if whole.cell_len <= width else entries


def _map(load: Load, unit: str, styles: tuple[str, ...], width: int, height: int) -> list[Text]:
    figures = [numbers.brief(value, unit).replace(" ", "") for value in load.values]
    needed, room = max(map(len, figures)) + 1, width - MARGIN
    across = load.per_xcd or min(16 if room // 16 > needed else 8, len(figures))
    starts = range(0, len(figures), across)
    size = min(max(room // across, 1), WIDEST_CELL)
    tall = min(max((height - 1) // len(starts), 1), TALLEST_CELL)
    below, inline = tall > 1 and size >= needed, tall == 1 and size >= needed + 2
    patch = size - needed - 1 if inline else max(size - 1, 1)

    def shade(channel: int) -> Text:
        value = load.values[channel]
        if not value:
            drawn = Text((ZERO * patch if value == 0 else numbers.UNKNOWN.center(patch)), FAINT)
        else:
            drawn = Text(SHADES[load.level(value)] * patch, styles[load.level(value)])
        return fit(Text.assemble(drawn, f" {figures[channel]}" if inline and value is not None else ""), size)

    def row(name: str, cells: list[Text]) -> Text:
        return Text.assemble(fit(Text(name, FAINT), MARGIN), *cells)

    prefix = "+" if not load.per_xcd and len(starts) > 1 else ""
    heads = (f"{prefix}{n}" if size > 2 + len(prefix) or n % 4 == 0 else "" for n in range(across))
    lines = [row("chan.", [fit(Text(head if len(head) <= size else "", FAINT), size) for head in heads])]
    for start in starts:
        channels = range(start, min(start + across, len(figures)))
        name = f"XCD {start // across}" if load.per_xcd else (str(start) if prefix else "")
        shades = [shade(channel) for channel in channels]
        lines += [row(name if n == 0 else "", shades) for n in range(tall - below)]
        lines += [row("", [fit(figures[channel], size) for channel in channels])] if below else []
    return lines
