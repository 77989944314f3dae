"""Roofs and points on two logarithmic axes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl
from rich.text import Text

from wavescope.metrics.analysis.roofline import Ceiling
from wavescope.tui.render import numbers
from wavescope.tui.render.canvas import Canvas
from wavescope.tui.render.layout import ACCENT, FAINT

CURSOR = "bold reverse"
GUTTER = 7  # the rates' ticks and their axis
MOST_LABELS = 30
# Kernels with a few stray FLOPs would squeeze the others into a corner, so the axes end at these ratios.
BELOW_ROOF, LEFT_OF_RIDGE, RIGHT_OF_RIDGE = 1e4, 1e4, 1e2


class Axis(NamedTuple):
    low: float
    high: float
    cells: int

    @property
    def per_decade(self) -> float:
        return (self.cells - 1) / math.log10(self.high / self.low)

    def cell(self, value: float) -> int:
        return round(math.log10(value / self.low) * self.per_decade)

    def cells_of(self, values: pl.Expr) -> pl.Expr:
        return ((values / self.low).log10() * self.per_decade).round().cast(pl.Int64)

    def value(self, cell: float) -> float:
        return float(self.low * 10 ** (cell / self.per_decade))

    def ticks(self, apart: int) -> dict[int, float]:
        """Round values by cell, about `apart` cells or more from each other."""
        steps = (1, 2, 5) if self.per_decade >= 4 * apart else (1,)
        stride = math.ceil(apart / self.per_decade)
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
        values = (step * 10.0**power for power in powers if power % stride == 0 for step in steps)
        return {self.cell(value): value for value in values if self.low <= value <= self.high}


def plot(
    points: pl.DataFrame, cursor: int, slope: Ceiling, flats: Sequence[Ceiling], width: int, height: int
) -> list[Text]:
    """`points` has kernel, intensity and gflops. The first of `flats` is the roof; others are dotted."""
    canvas = Canvas(width - GUTTER, height - 1)
    flats = [flat for n, flat in enumerate(flats) if all(flat.value != other.value for other in flats[:n])]
    across, up = _axes(points, cursor, slope, flats, canvas)
    for flat in reversed(flats):
        _roof(canvas, across, up, slope.value, flat.value, main=flat is flats[0])
    marks = _marks(points, cursor, across, up)
    if marks and marks[0][0] == cursor:
        _, x, y, _ = marks.pop(0)
        label = f"◆{cursor}"
        _ = canvas.claim(x, y, label, CURSOR) or canvas.claim(x - len(label) + 1, y, f"{cursor}◆", CURSOR)
    marks = [mark for mark in marks if canvas.claim(*mark[1:], "bold")]
    _name_roofs(canvas, across, up, slope, flats)
    for kernel, x, y, _ in marks[:MOST_LABELS]:
        # The space keeps two ranks from reading as one.
        _ = canvas.claim(x + 1, y, f"{kernel} ") or canvas.claim(x - len(f" {kernel}"), y, f" {kernel}")
    rates = up.ticks(1)
    edges = (f"{_rate(rates[n]):>5} ┤" if n in rates else f"{'│':>7}" for n in reversed(range(up.cells)))
    rows = [Text.assemble((edge, FAINT), row) for edge, row in zip(edges, canvas.lines(), strict=True)]
    return [*rows, _intensities(across, width)]


def _axes(
    points: pl.DataFrame, cursor: int, slope: Ceiling, flats: Sequence[Ceiling], canvas: Canvas
) -> tuple[Axis, Axis]:
    top = max(flat.value for flat in flats)
    ridge = flats[0].value / slope.value

    def extent(name: str, least: float, most: float, always: list[float]) -> tuple[float, float]:
        value = pl.when(pl.col("kernel") == cursor).then(name).otherwise(pl.col(name).clip(least, most))
        shown = pl.concat([points.select(value).to_series(), pl.Series(always)]).sort()
        return shown[0], shown[-1]

    left, right = extent(
        "intensity", ridge / LEFT_OF_RIDGE, ridge * RIGHT_OF_RIDGE, [ridge / 10, top / slope.value * 10]
    )
    low, high = extent("gflops", flats[0].value / BELOW_ROOF, math.inf, [flats[0].value / 20, top])
    # A tall plot has a spare row on top, for the name of the highest roof.
    headroom = (high / low) ** (1 / (canvas.height - 2)) if canvas.height > 12 else 1
    return Axis(left / 2, right * 2, canvas.width), Axis(low / 1.3, high * headroom, canvas.height)


def _roof(canvas: Canvas, across: Axis, up: Axis, bandwidth: float, rate: float, main: bool) -> None:
    before = None
    for x in range(canvas.width):
        y = up.cells - 1 - up.cell(min(rate, bandwidth * across.value(x)))
        if not main:
            canvas.put(x, y, "·", FAINT)
        elif before is None or y == before:
            canvas.put(x, y, "─", ACCENT)
        else:
            for row in range(y, before + 1):
                canvas.put(x, row, "╭" if row == y else "╯" if row == before else "│", ACCENT)
        before = y


def _marks(points: pl.DataFrame, cursor: int, across: Axis, up: Axis) -> list[tuple[int, int, int, str]]:
    """The cursor's, then each cell's hottest kernel. One beyond an axis is an arrow at the edge."""
    x, y = across.cells_of(pl.col("intensity")), up.cells - 1 - up.cells_of(pl.col("gflops"))
    beyond = {"▼": y >= up.cells, "◀": x < 0, "▶": x >= across.cells}
    glyph = pl.coalesce(*(pl.when(test).then(pl.lit(arrow)) for arrow, test in beyond.items()), pl.lit("●"))
    return (
        points.sort(pl.col("kernel") != cursor, "kernel")
        .select("kernel", x=x.clip(0, across.cells - 1), y=y.clip(0, up.cells - 1), glyph=glyph)
        .unique(["x", "y"], keep="first", maintain_order=True)
        .rows()
    )


def _name_roofs(canvas: Canvas, across: Axis, up: Axis, slope: Ceiling, flats: Sequence[Ceiling]) -> None:
    main_ridge = across.cell(flats[0].value / slope.value)
    for flat in flats:
        text = f" {flat.name} {numbers.amount(flat.value, flat.unit)}"
        last, y = canvas.width - len(text), up.cells - 1 - up.cell(flat.value)
        ridge = across.cell(flat.value / slope.value)
        clear = ridge - len(text) // 2 if flat.value >= flats[0].value else main_ridge
        taken = {up.cells - 1 - up.cell(other.value) for other in flats}
        # Above its line, on it, under it, or left of its ridge.
        spots = [(x, y - 1) for x in range(last, clear, -1) if y - 1 not in taken]
        spots += [
            (x, row) for row in (y, y + 1) for x in range(last, ridge + 2, -1) if row not in taken - {y}
        ]
        spots += [
            (x, y)
            for x in range(across.cell(up.value(up.cells - 1.5 - y) / slope.value) - len(text) - 1, 0, -1)
        ]
        style = ACCENT if flat is flats[0] else FAINT
        any(canvas.claim(x, row, text, style) for x, row in spots)
    text = f"{slope.title} {numbers.amount(slope.value, slope.unit)} "
    ridge_row = up.cells - 1 - up.cell(flats[0].value)
    for y in sorted(range(ridge_row, up.cells), key=lambda y: abs(y - (2 * ridge_row + up.cells) / 3)):
        if canvas.claim(across.cell(up.value(up.cells - 1.5 - y) / slope.value) - len(text), y, text, ACCENT):
            return
    canvas.claim(1, 0, text, ACCENT)


def _rate(gflops: float) -> str:
    """As FLOP/s with a prefix."""
    power = min(max(math.floor(math.log10(gflops * 1.001) / 3) + 3, 0), 6)
    return f"{gflops / 1000.0 ** (power - 3):.3g} {' kMGTPE'[power]}"[:5]


def _intensities(across: Axis, width: int) -> Text:
    canvas, unit = Canvas(width, 1), " FLOP/byte"
    canvas.put(0, 0, "FLOP/s└".ljust(width, "─"), FAINT)
    canvas.claim(width - len(unit), 0, unit, FAINT)
    for x, value in across.ticks(7).items():
        canvas.claim(GUTTER + x, 0, f"┴{value:g}", FAINT)
    return canvas.lines()[0]
