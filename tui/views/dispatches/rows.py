"""The table of a kernel's dispatches, or of its launch shapes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ALERT, STRONG, Cell, Slot, bar, fit, heading, line
from wavescope.tui.render.tables import abbreviate
from wavescope.tui.views.dispatches.charts import WARM

Row = dict[str, Any]
Place = tuple[int, int | None, int | None]  # a dispatch's id, rank and GPU


def place_of(row: Row) -> Place:
    return row["id"], row["rank"], row["gpu"]


def _extent(row: Row, what: str) -> str:
    sizes = [row[f"{what}_{axis}"] for axis in "xyz"]
    if None in sizes:
        sizes = [row[f"{what}_size"]]
    return "×".join(numbers.UNKNOWN if size is None else str(size) for size in sizes)


def _marks(row: Row) -> Text:
    if "calls" in row:
        parts = [
            f"{row['warm_up']} warm-up" if row["warm_up"] else "",
            numbers.counted(row["outlier"], "outlier") if row["outlier"] else "",
        ]
        return Text(", ".join(filter(None, parts)), ALERT if row["outlier"] else WARM)
    if row["outlier"]:
        return Text(f"! outlier {numbers.factor(row['ratio']) if row['ratio'] is not None else ''}", ALERT)
    return Text("w warm-up" if row["warm_up"] else "", WARM)


def row_drawer(
    rows: pl.DataFrame, metric: Metric | None, unit: str, start: Place | None, width: int
) -> tuple[Text, Callable[[int], Text]]:
    """The heading, and a function that draws a row."""
    grouped = "calls" in rows.columns
    # No cell is wider than one made of each column's largest value.
    largest = rows.max().row(0, named=True)

    def plain(name: str) -> Callable[[Row], Cell]:
        return lambda row: numbers.UNKNOWN if row[name] is None else str(row[name])

    cells: dict[str, Callable[[Row], Cell]] = {"calls": plain("calls")} if grouped else {"id": plain("id")}
    places = {} if grouped else {"rank": "rank", "gpu": "GPU"}
    cells |= {title: plain(name) for name, title in places.items() if rows[name].n_unique() > 1}
    cells |= {what: partial(_extent, what=what) for what in ("grid", "workgroup") if largest[f"{what}_size"]}
    # Shapes may differ in these alone.
    resources = {
        "lds_bytes": "LDS",
        "scratch_bytes": "scratch",
        "vgprs": "VGPRs",
        "agprs": "AGPRs",
        "sgprs": "SGPRs",
    }
    varying = {title: plain(name) for name, title in resources.items() if rows[name].n_unique() > 1}
    cells |= varying
    sizes = {title: max(len(title), len(cell(largest))) for title, cell in cells.items()}
    times = {"total": "total_ns", "median": "ns"} if grouped else {"time": "ns"}
    for title, name in times.items():
        cells[title], sizes[title] = (
            partial(_figure, name, "ns"),
            max(len(numbers.duration(largest[name])), 8),
        )
    if metric:
        cells["value"] = partial(_figure, "value", unit)
        sizes["value"] = min(max(len(metric.name), 12), 14 if width < 100 else 30)
    gap = 2 if width >= 70 else 1
    marks = 16 if largest["outlier"] or largest["warm_up"] else 0

    def spare() -> int:
        return width - 1 - sum(size + gap for size in sizes.values())

    for name in (*varying, "workgroup", "grid", "GPU"):
        if spare() < min(marks, 9):
            sizes.pop(name, None)
    titles = {"value": abbreviate(metric.name, sizes["value"])} if metric else {}
    columns = [Slot(titles.get(name, name), size, True) for name, size in sizes.items()]
    meter, top = min(spare() - 16 - gap, 40), largest["value"]
    columns += [
        Slot("", meter if meter >= 6 else 0),
        Slot("", max(spare() - (meter + gap if meter >= 6 else 0), 0)),
    ]

    def draw(index: int) -> Text:
        row = rows.row(index, named=True)
        sign = "◆" if start and start == place_of(row) else "●" if row["chosen"] else " "
        share = 100 * row["value"] / top if top and row["value"] is not None else None
        drawn = line(columns, [*(cells[name](row) for name in sizes), bar(share, meter), _marks(row)], gap)
        return fit(Text.assemble((sign, STRONG), drawn), width)

    return fit(Text.assemble(" ", heading(columns, gap)), width), draw


def _figure(name: str, unit: str, row: Row) -> str:
    return numbers.brief(row[name], unit)
