"""A heat map of one metric over the L2 channels."""

from typing import Any

from rich.text import Text

from wavescope.arch.catalogue import Metric
from wavescope.metrics.channels import Load, channel_load, channel_metrics, collected_metrics
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ACCENT, BAD, FAINT, GOOD, STRONG, Page, fit, joined, wrap
from wavescope.tui.render.pictures import Subject
from wavescope.tui.render.uprights import clipped

TITLE = "L2 channels"
DEFAULT_METRIC = "channel.requests"
SHADES, ZERO = "░▒▓█", "·"
MARGIN, WIDEST_CELL, TALLEST_CELL = 6, 12, 3


def page(subject: Subject, width: int, height: int) -> Page:
    label, metric = subject.timed_kernel().label, _metric(subject)
    if metric is None:
        return Page(TITLE, wrap(_why_empty(subject), width), note=label)
    title = f"{TITLE}: {metric.name.removeprefix('Channel ')}"
    load, unit = channel_load(subject.evaluator, metric, subject.selection), subject.evaluator.unit(metric)
    if not load.known:
        return Page(
            title, wrap(f"{metric.name} has no value on any channel: {load.reason}.", width), note=label
        )
    figures = {"min": min(load.known.values()), "mean": load.mean, "max": load.known[load.busiest]}
    summary = [f"{name} {numbers.brief(value, unit)}" for name, value in figures.items()]
    upper = [
        *wrap(_headline(load, metric), width, STRONG),
        *joined([*summary, unit * (unit != "%")], width),
    ]
    styles = (ACCENT, ACCENT, *((GOOD, GOOD) if metric.better == "higher" else ("yellow", BAD)))
    lower = _legend(load, unit, styles, width)
    lower += [row for note in _notes(subject, load) for row in wrap(note, width, FAINT)]
    lower += wrap(metric.about, min(width, 120), FAINT) if height > 20 else []
    spare = height - len(upper) - len(lower)
    cells = _map(load, unit, styles, width, spare - 2)
    gap = [Text()] * (spare - len(cells) >= 2)
    return Page(title, clipped([*upper, *gap, *cells, *gap, *lower], width), note=label)


def adjusted(subject: Subject, what: str, target: object) -> dict[str, Any]:
    metrics, now = collected_metrics(subject.evaluator), _metric(subject)
    if not metrics:
        return {}
    following = metrics.index(now) + (1 if what == "next" else -1) if now in metrics else 0
    return {"channels.metric": (_selected(subject), metrics[following % len(metrics)])}


def _selected(subject: Subject) -> Metric | None:
    """The per-channel metric under the tree's cursor, on whichever channel."""
    key = subject.metric and subject.metric.key.partition("[")[0]
    return next((metric for metric in channel_metrics(subject.profile.catalogue) if metric.key == key), None)


def _metric(subject: Subject) -> Metric | None:
    """A choice by key holds until the tree's cursor picks another per-channel metric."""
    selected = _selected(subject)
    choice: tuple[Metric | None, Metric | None] = subject.choices.get("channels.metric", (None, None))
    then_selected, chosen = choice
    if chosen and selected in (None, then_selected):
        return chosen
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
    gaps = [f"{load.absent} not in the file" * bool(load.absent), f"{idle} without a value" * bool(idle)]
    reason = f" ({load.reason})" * (not load.absent)
    return [
        f"This file sums each channel over the {xcds} XCDs." * load.summed,
        f"{numbers.UNKNOWN} Of {len(load.values)} channels, {' and '.join(filter(None, gaps))}{reason}."
        * any(gaps),
    ]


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
        return fit(Text.assemble(drawn, f" {figures[channel]}" * (inline and value is not None)), size)

    def row(name: str, cells: list[Text]) -> Text:
        return Text.assemble(fit(Text(name, FAINT), MARGIN), *cells)

    prefix = "+" * (not load.per_xcd and len(starts) > 1)
    heads = (f"{prefix}{n}" if size > 2 + len(prefix) or n % 4 == 0 else "" for n in range(across))
    lines = [row("chan.", [fit(Text(head if len(head) <= size else "", FAINT), size) for head in heads])]
    for start in starts:
        channels = range(start, min(start + across, len(figures)))
        name = f"XCD {start // across}" if load.per_xcd else str(start) * bool(prefix)
        shades = [shade(channel) for channel in channels]
        lines += [row(name * (n == 0), shades) for n in range(tall - below)]
        lines += [row("", [fit(figures[channel], size) for channel in channels])] * below
    return lines
