"""The memory system as boxes, with one kernel's traffic on the links between them."""

from typing import NamedTuple

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.families.hardware import Layout, Link, MemoryChart, memory_chart
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.metrics.evaluate.compiler import describe
from wavescope.metrics.evaluate.result import Result
from wavescope.tui.render import numbers
from wavescope.tui.render.canvas import Canvas
from wavescope.tui.render.layout import (
    ACCENT,
    ALERT,
    FAINT,
    STRONG,
    bar,
    clip,
    sides,
    wrap,
)
from wavescope.tui.render.page import Block, Gap, Page, Picture, Prose
from wavescope.tui.render.table import Col, Table
from wavescope.tui.views.subject import Subject

TITLE = "Memory chart"
MISSING = "This profile has no counters of the memory system. Record has the command."
WIDEST = 196
BARS_FROM = 22  # rows of chart
TEXT_ROWS = 3  # the headline, the legend and what is missing
# With less of a link's traffic than this going on, the next link is not the limit.
MOSTLY_ONWARD = 0.9


class Readings:
    """The kernel's values. It notes which were shown, to explain their dashes and doubts."""

    def __init__(self, subject: Subject, chart: MemoryChart) -> None:
        self.chart = chart
        self._evaluator, known = subject.evaluator, subject.profile.catalogue.metrics
        keys = [key for figures in chart.boxes.values() for key in figures.values()]
        keys += [key for link in chart.links for key in (link.share, *link.rates)]
        metrics = [known.get(key) or Metric(key, key, key) for key in keys]
        self._results = dict(zip(keys, self._evaluator.values(metrics, subject.selection), strict=True))
        self._shown: list[Result] = []

    def value(self, key: str) -> float | None:
        return self._results[key].value

    def text(self, key: str, unit: str) -> str:
        result = self._results[key]
        if result.unavailable == result.metric.idle:
            return "idle"
        self._shown.append(result)
        text = numbers.percent(result.value) if unit == "%" else numbers.amount(result.value, unit)
        return f"{text}?" if result.notes and result.value is not None else text

    def rates(self, link: Link) -> list[str]:
        """A rate of 0 keeps its unit, lest it pass for a share."""
        return [f"{t} B/s" if (t := self.text(key, "GB/s")) == "0" else t for key in link.rates]

    def figures(self, box: str, latencies: bool) -> list[tuple[str, str]]:
        """Without those that the chip cannot measure."""
        results = ((label, self._results[key]) for label, key in self.chart.boxes[box].items())
        return [
            (label, self.text(result.metric.key, result.unit))
            for label, result in results
            if result.metric.formula and (latencies or result.unit != "cycles")
        ]

    def remarks(self, width: int) -> list[Prose]:
        unknown = [result for result in self._shown if result.value is None]
        gaps = list(dict.fromkeys(gap for r in unknown for gap in self._evaluator.term(r.metric).gaps))
        if counters := [gap.name for gap in gaps if gap.kind == "counter"]:
            texts = [
                f"not collected: {', '.join(counters[:n])}"
                + (f" and {len(counters) - n} more" if n < len(counters) else "")
                for n in range(len(counters), 0, -1)
            ]
            why = next((text for text in texts if len(text) + 2 <= width), texts[-1])
        elif gaps:
            why = describe(gaps, self._evaluator.profile.device.arch)
        else:
            why = "; ".join(dict.fromkeys(result.unavailable or "" for result in unknown))
        doubt = next((note for r in self._shown if r.value is not None for note in r.notes), "")
        marked = ((numbers.UNKNOWN, why), ("?", doubt))
        return [Prose(text, FAINT, f"{mark} ") for mark, text in marked]


class Mark(NamedTuple):
    """The link that stands out."""

    link: Link | None
    limits: bool = False  # otherwise it is only the busiest

    def word(self, link: Link) -> str:
        return "" if link != self.link else "LIMIT" if self.limits else "busiest"

    def style(self, link: Link) -> str:
        return "" if link != self.link else ALERT if self.limits else f"{STRONG} {ACCENT}"


def has_data(subject: Subject) -> bool:
    profile = subject.profile
    links = memory_chart(profile.device.arch).links if profile.counters else ()
    keys = (key for link in links for key in (link.share, *link.rates))
    return any(subject.evaluator.collected(Metric(key, key, key)) for key in keys)


def page(subject: Subject, width: int, height: int) -> Page:
    profile, label = subject.profile, subject.profile.kernels[subject.kernel].label
    verdicts = triage(subject.evaluator, subject.scope)
    if subject.kernel not in verdicts:
        return Page(TITLE, [Prose("This kernel did not run within the scope.")], label)
    verdict, chart = verdicts[subject.kernel], memory_chart(profile.device.arch)
    if not chart.links:
        return Page(TITLE, [Prose(f"No memory chart: {verdict.bound.reason}.")], label)
    readings = Readings(subject, chart)
    layout = next((layout for layout in chart.layouts if width >= layout.least_width), None)
    links = [link for link in chart.links if (layout or chart.layouts[-1]).places.keys() >= {*link.ends}]
    mark = _mark(readings, verdict, links)
    blocks = [Prose(_headline(readings, verdict, mark), STRONG), *_beside_baseline(subject, readings, links)]
    if layout:
        lines = _chart(readings, layout, links, mark, (min(width, WIDEST), height - TEXT_ROWS))
    else:
        lines = _link_list(readings, links, mark, width)
    blocks += [
        Picture(clip(lines, width)),
        *readings.remarks(width),
        Prose(chart.legend if layout else "", FAINT),
    ]
    return Page(TITLE, blocks, label)


def path_table(subject: Subject) -> list[Table]:
    """A row for each link that carries traffic. Without any, there is no table."""
    chart = memory_chart(subject.profile.device.arch)
    readings = Readings(subject, chart) if chart.links else None
    links = [link for link in chart.links if readings and (readings.value(link.share) or 0) >= 1]
    if not (readings and links):
        return []
    mark = _mark(readings, triage(subject.evaluator, subject.scope)[subject.kernel], chart.links)
    frame = pl.DataFrame(
        {
            "link": " to ".join(link.ends),
            "pct": readings.value(link.share),
            "limits": mark == Mark(link, True),
        }
        | {"_pct": readings.text(link.share, "%"), "traffic": " ".join(_flows(readings, link))}
        for link in links
    )
    columns = [
        Col("link", "link", kind="text"),
        Col("pct", kind="bar", style=lambda row: ALERT if row["limits"] else ACCENT),
        Col("pct", "of peak", draw=lambda row: row["_pct"]),
        Col("traffic", "traffic", kind="text"),
    ]
    return [Table(frame, columns, name="links", titled=False)]


def _beside_baseline(subject: Subject, new: Readings, links: list[Link]) -> list[Block]:
    if not (before := subject.baseline()) or memory_chart(before.profile.device.arch) is not new.chart:
        return []
    old = Readings(before, new.chart)

    def rate(readings: Readings, link: Link) -> float | None:
        parts = [readings.value(key) for key in link.rates]
        return None if None in parts else float(sum(filter(None, parts)))

    def record(link: Link) -> dict[str, object]:
        inside = zip(old.figures(link.ends[1], False), new.figures(link.ends[1], False), strict=False)
        figures = next((f"{label} {was} → {now}" for (label, was), (_, now) in inside if was != now), "")
        shares = {"base_pct": old.value(link.share), "new_pct": new.value(link.share)}
        rates = {"base_gb_s": rate(old, link), "new_gb_s": rate(new, link)}
        return {"link": " to ".join(link.ends), **shares, **rates, "inside": figures}

    used = [link for link in links if max(side.value(link.share) or 0 for side in (old, new)) >= 1]
    columns = [
        Col("link", "link", kind="text"),
        *(Col(f"{side}_pct", side) for side in ("base", "new")),
        *(Col(f"{side}_gb_s", side, lambda rate: numbers.amount(rate, "GB/s")) for side in ("base", "new")),
        Col("inside", kind="text"),
    ]
    return [Table(pl.DataFrame(list(map(record, used))), columns, name="links"), Gap()] if used else []


def _mark(readings: Readings, verdict: Verdict, links: list[Link]) -> Mark:
    """A link is the limit only where it is the kernel's cause. Otherwise the busiest one is marked."""
    # A unit that is busy repeating accesses is the limit too.
    bound, is_cause = verdict.bound, verdict.bound.unit == verdict.cause.steady.id.removesuffix("-replays")
    shares = {link: readings.value(link.share) or 0 for link in links}
    limit = next(
        (link for link in links if is_cause and bound.limit and link.share == bound.limit.share), None
    )
    link = limit or max(shares, key=shares.__getitem__)
    if not shares[link]:
        return Mark(None)
    onward = next((other for other in links if other.ends == (link.ends[1], link.onward)), link)
    return Mark(onward if shares[onward] >= MOSTLY_ONWARD * shares[link] else link, limit is not None)


def _headline(readings: Readings, verdict: Verdict, mark: Mark) -> str:
    """It speaks only of the links, since the kernel's verdict has a page of its own."""
    if mark.link is None:
        return "No link stands out."
    link, share = " to ".join(mark.link.ends), numbers.percent(readings.value(mark.link.share))
    if mark.limits:
        return f"The limit is {link}, at {share}."
    return f"The busiest link{' known' * (verdict.bound.pct is None)} is {link}, at {share}."


class Place(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def _places(layout: Layout, width: int, height: int) -> dict[str, Place]:
    lanes = max(slot.lane + slot.span for slot in layout.places.values())
    pitch = min(max(height // lanes, 4), 7)
    tall, widths = pitch - (pitch > 4) - (pitch > 6), layout.columns
    gap, spare = divmod(width - sum(widths), len(widths) - 1)
    lefts = [sum(widths[:n]) + n * gap + min(n, spare) for n in range(len(widths))]
    return {
        name: Place(lefts[column], lane * pitch, widths[column], max((span - 1) * pitch + tall, least_height))
        for name, (column, lane, span, least_height) in layout.places.items()
    }


def _chart(
    readings: Readings, layout: Layout, links: list[Link], mark: Mark, size: tuple[int, int]
) -> list[Text]:
    places = _places(layout, *size)
    canvas = Canvas(size[0], max(place.y + place.height for place in places.values()))
    for name, (x, y, wide, tall) in places.items():
        canvas.box(x, y, wide, tall, FAINT)
        canvas.put(x + 1, y, f" {name} " if len(name) + 4 <= wide else name, STRONG)
        pad = 1 + (wide > 13 or name in readings.chart.padded)
        row, room = y + 1, wide - 2 * pad
        for label, value in readings.figures(name, layout.latencies):
            stacked = len(label) + 1 + len(value) > room
            canvas.put(x + pad, row, label, FAINT)
            canvas.put(x + pad + room - len(value), row + stacked, value)
            row += 1 + stacked
    for link in links:
        start, end = (places[name] for name in link.ends)
        (_down if start.x == end.x else _across)(canvas, readings, mark, link, start, end)
    return canvas.lines()


def _flows(readings: Readings, link: Link) -> list[str]:
    rates = readings.rates(link)
    return [f"◀{rates[0]}", f"▶{rates[1]}"] if rates[1:] else rates


def _across(canvas: Canvas, readings: Readings, mark: Mark, link: Link, start: Place, end: Place) -> None:
    left, y = start.x + start.width, max(start.y, end.y) + 1
    room, style, key = end.x - left, mark.style(link), link.share
    share = f"{mark.word(link)} {readings.text(key, '%')}".strip()
    share = share if len(share) <= room else share.replace("busiest", "top")
    share = f" {share} " if len(share) + 4 <= room else share
    canvas.put(left, y, share.center(room, "━" if style else "─")[:room], style or ACCENT)
    canvas.put(left - 1, y, "├", FAINT)
    canvas.put(end.x, y, "┤", FAINT)
    flows = _flows(readings, link)
    indent = (room - max(map(len, flows)) + 1) // 2
    for row, flow in zip((y - 1, y + 1), flows, strict=False):
        canvas.put(left + indent, row, flow, style)
    if canvas.height >= BARS_FROM and room > 16:
        canvas.put(left + 3, y + 2, bar(readings.value(key), room - 6).plain, style or FAINT)


def _down(canvas: Canvas, readings: Readings, mark: Mark, link: Link, start: Place, end: Place) -> None:
    x, top, style = start.x + start.width - 2, start.y + start.height, mark.style(link)
    for y in range(top, end.y):
        canvas.put(x, y, "┃" if style else "│", style or ACCENT)
    canvas.put(x, top - 1, "┬", FAINT)
    canvas.put(x, end.y, "┴", FAINT)
    read, write = _flows(readings, link)
    texts = [read, f"{mark.word(link)} {readings.text(link.share, '%')}", write]
    for y, text in enumerate(texts, (top + end.y - len(texts)) // 2):
        canvas.put(x - 1 - len(text), y, text, style or (ACCENT if text is texts[1] else ""))


def _link_list(readings: Readings, links: list[Link], mark: Mark, width: int) -> list[Text]:
    rows, described = [], set()
    for link in links:
        share = f"{mark.word(link)} {readings.text(link.share, '%')} of peak".strip()
        style, rates = mark.style(link), readings.rates(link)
        rows.append(sides(Text(" to ".join(link.ends), style or STRONG), Text(share, style), min(width, 48)))
        parts = [f"read {rates[0]}", f"write {rates[1]}"] if rates[1:] else rates
        figures = [] if link.ends[1] in described else readings.figures(link.ends[1], latencies=False)
        described.add(link.ends[1])
        rows += wrap(", ".join([*parts, *map(" ".join, figures)]), width, indent="  ")
    return rows
