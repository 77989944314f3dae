"""The memory system as boxes, with one kernel's traffic on the links between them."""

from typing import NamedTuple

from rich.text import Text

from wavescope.arch.catalogue import Metric
from wavescope.arch.rules import rulebook
from wavescope.metrics.compiler import describe
from wavescope.metrics.evaluation import Result
from wavescope.metrics.triage.judge import triage
from wavescope.metrics.triage.verdict import Bound
from wavescope.tui.render import numbers
from wavescope.tui.render.canvas import Canvas
from wavescope.tui.render.layout import ACCENT, ALERT, FAINT, STRONG, Page, bar, fit, sides, wrap
from wavescope.tui.render.pictures import Subject

TITLE = "Memory chart"
CHART_FROM, WIDE_FROM, WIDEST = 76, 136, 196
BARS_FROM = 22  # rows of chart
LEGEND = "◀ reads  ▶ writes  % on a link: of its peak (LDS: cycles, with conflicts)"
TEXT_ROWS = 3  # the headline, the legend and what is missing
# With less of the fabric's traffic than this, HBM is not what the bound is about.
MOSTLY_LOCAL = 0.9

CU, VECTOR, SCALAR, CODE, LDS = "CU", "Vector L1", "Scalar L1", "Instr. cache", "LDS"
L2, FABRIC, HBM = "L2", "Fabric", "HBM"
# Each box's figures, as label and key. A narrow chart has room for those before any latency.
BOXES = {
    CU: {"VALU": "valu.utilization", "MFMA": "mfma.utilization", "SALU": "salu.utilization"},
    VECTOR: {"hit": "l1.hit_rate", "latency": "l1.latency"},
    SCALAR: {"hit": "scalar_cache.hit_rate", "latency": "scalar_cache.latency"},
    CODE: {"hit": "icache.hit_rate", "latency": "icache.latency"},
    LDS: {"conflicts": "lds.conflict_share", "latency": "lds.latency"},
    L2: {"hit": "l2.hit_rate", "read": "l1.l2_read_latency", "write": "l1.l2_write_latency"},
    FABRIC: {"remote": "fabric.remote_share", "read": "fabric.read_latency", "write": "fabric.write_latency"},
    HBM: {"peak": "device.hbm_peak"},
}
Ends = tuple[str, str]
# Each link's share of its peak, then its reads and writes, or their total.
LINKS: dict[Ends, tuple[str, ...]] = {
    (CU, VECTOR): ("l1.bandwidth_utilization", "l1.bandwidth"),
    (CU, SCALAR): ("scalar_cache.bandwidth_utilization", "scalar_cache.bandwidth"),
    (CU, CODE): ("icache.bandwidth_utilization", "icache.bandwidth"),
    (CU, LDS): ("lds.utilization", "lds.bandwidth"),
    (VECTOR, L2): ("l2.bandwidth_utilization", "l1_to_l2_read_rate", "l1_to_l2_write_rate"),
    (SCALAR, L2): ("scalar_cache.l2_bandwidth_utilization", "scalar_cache.l2_bandwidth"),
    (CODE, L2): ("icache.l2_bandwidth_utilization", "icache.l2_bandwidth"),
    (L2, FABRIC): ("hbm.utilization", "fabric.read_bandwidth", "fabric.write_bandwidth"),
    (FABRIC, HBM): ("hbm_link_share", "hbm_read_rate", "hbm_write_rate"),
}


class Readings:
    """The kernel's values. It notes which were shown, to explain their dashes and doubts."""

    def __init__(self, subject: Subject) -> None:
        self._evaluator, known = subject.evaluator, subject.profile.catalogue.metrics
        keys = [key for group in (*map(dict.values, BOXES.values()), *LINKS.values()) for key in group]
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
        return text + "?" * bool(result.notes and result.value is not None)

    def rates(self, ends: Ends) -> list[str]:
        """A rate of 0 keeps its unit, lest it pass for a share."""
        return [f"{t} B/s" if (t := self.text(key, "GB/s")) == "0" else t for key in LINKS[ends][1:]]

    def figures(self, box: str, latencies: bool) -> list[tuple[str, str]]:
        """Without those that the chip cannot measure."""
        results = ((label, self._results[key]) for label, key in BOXES[box].items())
        return [
            (label, self.text(result.metric.key, result.unit))
            for label, result in results
            if result.metric.formula and (latencies or result.unit != "cycles")
        ]

    def remarks(self, width: int) -> list[Text]:
        unknown = [result for result in self._shown if result.value is None]
        gaps = list(dict.fromkeys(gap for r in unknown for gap in self._evaluator.term(r.metric).gaps))
        if counters := [gap.name for gap in gaps if gap.kind == "counter"]:
            texts = [
                f"not collected: {', '.join(counters[:n])}"
                + f" and {len(counters) - n} more" * (n < len(counters))
                for n in range(len(counters), 0, -1)
            ]
            why = next((text for text in texts if len(text) + 2 <= width), texts[-1])
        elif gaps:
            why = describe(gaps, self._evaluator.profile.device.arch)
        else:
            why = "; ".join(dict.fromkeys(result.unavailable or "" for result in unknown))
        doubt = next((note for r in self._shown if r.value is not None for note in r.notes), "")
        marked = ((numbers.UNKNOWN, why), ("?", doubt))
        return [row for mark, text in marked for row in wrap(text, width, FAINT, f"{mark} ")]


class Mark(NamedTuple):
    """The link that stands out."""

    ends: Ends | None
    limits: bool = False  # otherwise it is only the busiest

    def word(self, ends: Ends) -> str:
        return "" if ends != self.ends else "LIMIT" if self.limits else "busiest"

    def style(self, ends: Ends) -> str:
        return "" if ends != self.ends else ALERT if self.limits else f"{STRONG} {ACCENT}"


def page(subject: Subject, width: int, height: int) -> Page:
    profile, label = subject.profile, subject.profile.kernels[subject.kernel].label
    verdicts = triage(subject.evaluator, subject.scope)
    if subject.kernel not in verdicts:
        rows = wrap("This kernel did not run within the scope.", width)
    elif not profile.catalogue.stock:
        rows = wrap(f"No memory chart: {verdicts[subject.kernel].bound.reason}.", width)
    else:
        readings, bound = Readings(subject), verdicts[subject.kernel].bound
        mark = _mark(readings, bound, wide=width >= WIDE_FROM)
        rows = wrap(_headline(readings, bound, mark), width, STRONG)
        if width >= CHART_FROM:
            rows += _chart(readings, mark, min(width, WIDEST), height - TEXT_ROWS)
            rows += [*readings.remarks(width), Text(LEGEND, FAINT)]
        else:
            rows += _listed(readings, mark, width)
            rows += readings.remarks(width)
    return Page(TITLE, [fit(row, width) if row.cell_len > width else row for row in rows], note=label)


def _mark(readings: Readings, bound: Bound, wide: bool) -> Mark:
    shares = {ends: readings.value(keys[0]) or 0 for ends, keys in LINKS.items() if wide or CODE not in ends}
    unit = rulebook().units.get(bound.unit)
    limit = next((ends for ends, keys in LINKS.items() if unit and keys[0] == unit.share), None)
    ends = limit or max(shares, key=shares.__getitem__)
    if not shares[ends]:
        return Mark(None)
    local = shares[FABRIC, HBM] >= MOSTLY_LOCAL * shares[L2, FABRIC]
    return Mark((FABRIC, HBM) if ends == (L2, FABRIC) and local else ends, limit is not None)


def _headline(readings: Readings, bound: Bound, mark: Mark) -> str:
    unit = rulebook().units.get(bound.unit)
    verdict = "Bound unknown" if bound.pct is None else f"{unit.title if unit else 'Latency'} bound"
    if mark.ends is None:
        return f"{verdict}: no link stands out."
    link, share = " to ".join(mark.ends), numbers.percent(readings.value(LINKS[mark.ends][0]))
    if mark.limits:
        return f"{verdict}: the limit is {link}, at {share}."
    return f"{verdict}. {link}, at {share}, is only the busiest link{' known' * (bound.pct is None)}."


class Place(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def _places(width: int, height: int) -> dict[str, Place]:
    """The CU's neighbours lie in lanes. A narrow chart turns the corner at the fabric."""
    wide = width >= WIDE_FROM
    lanes = [VECTOR, SCALAR, *[CODE] * wide, LDS]
    pitch = min(max(height // len(lanes), 4), 7)
    tall = pitch - (pitch > 4) - (pitch > 6)
    roomy = width >= 100
    widths = [11, 23, 21, 21, 13] if wide else [12, 18, 13, 18] if roomy else [11, 12, 9, 11]
    gap, spare = divmod(width - sum(widths), len(widths) - 1)
    lefts = [sum(widths[:n]) + n * gap + min(n, spare) for n in range(len(widths))]

    def place(column: int, lane: int, span: int = 1) -> Place:
        return Place(lefts[column], lane * pitch, widths[column], (span - 1) * pitch + tall)

    return {
        CU: place(0, 0, len(lanes)),
        **{name: place(1, lane) for lane, name in enumerate(lanes)},
        L2: place(2, 0, len(lanes) - 1),
        FABRIC: place(3, 0)._replace(height=max(tall, 4 + wide)),
        HBM: place(4, 0) if wide else place(3, 2),
    }


def _chart(readings: Readings, mark: Mark, width: int, height: int) -> list[Text]:
    places = _places(width, height)
    canvas = Canvas(width, places[CU].height)
    for name, (x, y, wide, tall) in places.items():
        canvas.box(x, y, wide, tall, FAINT)
        canvas.put(x + 1, y, f" {name} " if len(name) + 4 <= wide else name, STRONG)
        pad = 1 + (wide > 13 or name in (VECTOR, SCALAR))
        row, room = y + 1, wide - 2 * pad
        for label, value in readings.figures(name, latencies=width >= WIDE_FROM):
            stacked = len(label) + 1 + len(value) > room
            canvas.put(x + pad, row, label, FAINT)
            canvas.put(x + pad + room - len(value), row + stacked, value)
            row += 1 + stacked
    for ends in LINKS:
        if all(end in places for end in ends):
            start, end = (places[name] for name in ends)
            (_down if start.x == end.x else _across)(canvas, readings, mark, ends, start, end)
    return canvas.lines()


def _flows(readings: Readings, ends: Ends) -> list[str]:
    rates = readings.rates(ends)
    return [f"◀{rates[0]}", f"▶{rates[1]}"] if rates[1:] else rates


def _across(canvas: Canvas, readings: Readings, mark: Mark, ends: Ends, start: Place, end: Place) -> None:
    left, y = start.x + start.width, max(start.y, end.y) + 1
    room, style, key = end.x - left, mark.style(ends), LINKS[ends][0]
    share = f"{mark.word(ends)} {readings.text(key, '%')}".strip()
    share = share if len(share) <= room else share.replace("busiest", "top")
    share = f" {share} " if len(share) + 4 <= room else share
    canvas.put(left, y, share.center(room, "━" if style else "─")[:room], style or ACCENT)
    canvas.put(left - 1, y, "├", FAINT)
    canvas.put(end.x, y, "┤", FAINT)
    flows = _flows(readings, ends)
    indent = (room - max(map(len, flows)) + 1) // 2
    for row, flow in zip((y - 1, y + 1), flows, strict=False):
        canvas.put(left + indent, row, flow, style)
    if canvas.height >= BARS_FROM and room > 16:
        canvas.put(left + 3, y + 2, bar(readings.value(key), room - 6).plain, style or FAINT)


def _down(canvas: Canvas, readings: Readings, mark: Mark, ends: Ends, start: Place, end: Place) -> None:
    x, top, style = start.x + start.width - 2, start.y + start.height, mark.style(ends)
    for y in range(top, end.y):
        canvas.put(x, y, "┃" if style else "│", style or ACCENT)
    canvas.put(x, top - 1, "┬", FAINT)
    canvas.put(x, end.y, "┴", FAINT)
    read, write = _flows(readings, ends)
    texts = [read, f"{mark.word(ends)} {readings.text(LINKS[ends][0], '%')}", write]
    for y, text in enumerate(texts, (top + end.y - len(texts)) // 2):
        canvas.put(x - 1 - len(text), y, text, style or (ACCENT if text is texts[1] else ""))


def _listed(readings: Readings, mark: Mark, width: int) -> list[Text]:
    rows = []
    for ends, keys in LINKS.items():
        if CODE not in ends:
            share = f"{mark.word(ends)} {readings.text(keys[0], '%')} of peak".strip()
            style, rates = mark.style(ends), readings.rates(ends)
            rows.append(sides(Text(" to ".join(ends), style or STRONG), Text(share, style), min(width, 48)))
            parts = [f"read {rates[0]}", f"write {rates[1]}"] if rates[1:] else rates
            figures = readings.figures(ends[1], latencies=False) if ends != (SCALAR, L2) else []
            rows += wrap(", ".join([*parts, *map(" ".join, figures)]), width, indent="  ")
    return rows
