"""The tables of instructions and of source lines, for any kind of code."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from rich.cells import cell_len
from rich.text import Text

from wavescope.metrics.analysis.code.codes import Code, line_of
from wavescope.metrics.analysis.code.sources import Sources
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import (
    ACCENT,
    ALERT,
    BAD,
    FAINT,
    UNEXPORTED,
    Cell,
    Drawn,
    OnDemand,
    Slot,
    bar,
    fit,
    heading,
    line,
    wrap,
)
from wavescope.tui.views.code.choices import Shown, link_to
from wavescope.tui.views.code.samples import reason_cell

Row = Mapping[str, Any]
DEEPEST_BRACKET, NAMED_FILES = 3, 3
RECORDINGS = {"trace": "trace", "samples": "samples", "listing": "compiled code"}


def address_of(code: Code, row: int) -> str:
    address = code.rows["address"][row]
    return "" if address is None else str(address) if code.by_line_number else f"{address:#x}"


def path_end(place: str | None, width: int) -> str:
    """A path matters most at its end, where the file and the line are."""
    place = os.path.normpath(place) if place else ""
    return place if cell_len(place) <= width else f"…{place[len(place) - width + 1 :]}"


def awaited_text(code: Code, rows: Sequence[int], placed: bool = True) -> str:
    """Such as "2× buffer_load_dword 0x20a0 +1": the newest, and how many others."""
    names = [code.rows["text"][row].partition(" ")[0] for row in rows]
    alike = names.count(names[-1])
    times, others = f"{alike}× " * (alike > 1), f" +{len(names) - alike}" * (alike < len(names))
    return f"{times}{names[-1]}{f' {address_of(code, rows[-1])}' * placed}{others}"


def _share(code: Code, cost: float) -> str:
    pct = code.share(cost)
    return f"{pct:.1f}%" if pct >= 0.05 else "<0.1%" if cost and code.kind == "samples" else ""


def _count(value: float | None) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value and value >= 10 * size:
            return f"{value / size:.0f}{suffix}" if value >= 100 * size else f"{value / size:.1f}{suffix}"
    return f"{value:.0f}" if value else ""


def _figures(now: Shown, rows: pl.DataFrame, width: int) -> tuple[list[Slot], Any]:
    """The columns of numbers that fit, and what makes a row's cells."""
    code, most = now.code, max(rows["cost"], default=0) or 1
    if code.kind == "listing":
        return [], lambda row: []
    least = {"hits": 70, "latency": 70, "stall": 100, "idle": 100, "samples": 60}
    counts = [name for name in least if name in rows.columns and width >= least[name]]
    meter = 0 if width < 50 else 4 if width < 96 else 10
    columns = [
        Slot("share", 6, True),
        Slot("", meter),
        *(Slot(name, max(len(name), 5), True) for name in counts),
    ]

    def cells(row: Row) -> list[Cell]:
        heat = bar(100 * row["cost"] / most, meter, BAD) if code.share(row["cost"]) >= 0.05 else ""
        return [_share(code, row["cost"]), heat, *(_count(row[name]) for name in counts)]

    return columns, cells


def _brackets(code: Code, row: int, depth: int) -> Text:
    around = [loop for loop in code.loops if loop.first <= row <= loop.last][-DEEPEST_BRACKET:]
    marks = ("╭" if row == loop.first else "╰" if row == loop.last else "│" for loop in around)
    return Text("".join(marks).ljust(depth), ACCENT)


def _remark(code: Code, row: Row, roomy: bool) -> str:
    if row["awaits"]:
        return f"◀ {awaited_text(code, row['awaits'], roomy)}"
    for loop in code.loops:
        if loop.last == row["row"] or loop.first == row["row"]:
            counted = f" ×{numbers.digits(loop.trips).removesuffix('.0')}" if loop.trips else ""
            return f"loop{counted}" + (
                f", {numbers.percent(code.share(code.total(loop)))}" if code.cost else ""
            )
    if row["goes_to"] is not None and not code.by_line_number:
        return f"→ {address_of(code, row['goes_to'])}"
    return "spill" if row["spill"] else ""


def _source_text(sources: Sources, place: str | None) -> Text:
    return Text.assemble((printable(sources.line(place) or ""), UNEXPORTED))


def source_remarks(code: Code, sources: Sources, width: int) -> list[Text]:
    """They are about the source text, so they are left out wherever it is."""
    lines: list[Text] = []
    if newer := [name.rpartition("/")[2] for name in sources.newer()]:
        more = f" and {len(newer) - NAMED_FILES} more" if newer[NAMED_FILES:] else ""
        files = f"{', '.join(newer[:NAMED_FILES])}{more} {'are' if newer[1:] else 'is'}"
        said = f"{files} newer than the {RECORDINGS[code.kind]}, so the text may not match."
        lines += wrap(said, width, ALERT)
    if sources.withholds():
        lines += wrap("Source text is withheld. --source DIR shows the files under DIR.", width, FAINT)
    for row in lines:
        row.stylize(UNEXPORTED)
    return lines


def instruction_table(now: Shown, sources: Sources, width: int, only: Sequence[int] | None = None) -> Drawn:
    code, rows = now.code, now.rows.with_columns(line_of())
    figures, cells = _figures(now, rows, width)
    nests = (sum(o.first <= loop.first <= o.last for o in code.loops) for loop in code.loops)
    depth = 0 if only else min(max(nests, default=0), DEEPEST_BRACKET)
    reasons = 16 if "reason" in rows.columns and rows["reason"].count() and width >= 60 else 0
    place = (
        min(width // 6, 34)
        if code.has_lines and (width >= 96 or (code.kind != "trace" and width >= 70))
        else 0
    )
    addresses = max(len(address_of(code, rows.height - 1)), 4) if rows["address"].count() else 0
    before = [*figures, Slot("line" if code.by_line_number else "at", addresses, True), Slot("", depth)]
    after = [Slot("     top reason", reasons), Slot("source", place)]
    room = max(width - sum(column.width + 1 for column in (*before, *after) if column.width), 1)
    own = min(room, 84) if place and room > 110 else min(room, 100)
    columns = [
        *before,
        Slot("instruction", own),
        *after,
        Slot("", max(room - own - 1, 0) if place else 0),
    ]
    marked, order = set(now.choices.marked), range(rows.height) if only is None else only

    def draw(index: int) -> Text:
        row = rows.row(order[index], named=True)
        remark, text = _remark(code, row, own >= 60), printable(row["text"].partition(" ; ")[0])
        style = (
            "bold yellow"
            if row["row"] in marked
            else BAD
            if row["spill"]
            else ""
            if row["cost"] or not code.cost
            else FAINT
        )
        # Operands give way to the remark, though never a wait's.
        kept = len(text) if row["awaits"] else max(own - len(remark) - 1, len(text.partition(" ")[0]) + 1)
        said = Text.assemble(
            fit(Text(text, style), min(kept, len(text))), " " * bool(remark), (remark, ACCENT)
        )
        file = Text(printable(path_end((row["line"] or "").rpartition("/")[2], place)), FAINT)
        new_line = only or not index or row["line"] != rows["line"][index - 1]
        first = [*cells(row), Text(address_of(code, row["row"]), FAINT), _brackets(code, row["row"], depth)]
        source = _source_text(sources, row["line"]) if new_line and columns[-1].width else ""
        return line(columns, [*first, said, reason_cell(row) if reasons else "", file, source])

    def target(index: int) -> object:
        """A wait leads to its loads, a load to its waits, and a branch to its target."""
        row = rows.row(order[index], named=True)
        waits = rows.filter(pl.col("awaits").list.contains(row["row"]))["row"].to_list()
        goals = row["awaits"][::-1] or waits or ([] if row["goes_to"] is None else [row["goes_to"]])
        return link_to(now, goals, row["row"])

    return Drawn(
        rows=OnDemand(len(order), draw), head=[heading(columns)], targets=OnDemand(len(order), target)
    )


def line_table(now: Shown, sources: Sources, width: int, most: int | None = None) -> Drawn:
    lines = now.lines()
    if now.code.kind == "listing":
        lines = lines.sort("count", descending=True, maintain_order=True)
    lines = lines[:most]
    texts = any(sources.line(place) for place in lines["line"].head(20))
    figures, cells = _figures(now, lines, min(width, 60) if texts and width < 120 else width)
    before = figures or [Slot("instructions", 12, True)]
    room = width - sum(column.width + 1 for column in before if column.width)
    place = min(room // 3, 44) if texts else room
    columns = [*before, Slot("source line", place), Slot("", max(room - place - 1, 0))]

    def draw(index: int) -> Text:
        row = lines.row(index, named=True)
        name = path_end(row["line"], place) or "(no source line)"
        return line(columns, [*(cells(row) or [str(row["count"])]), name, _source_text(sources, row["line"])])

    def target(index: int) -> object:
        own = now.rows.filter(line_of(now.choices.mode == "outermost").eq_missing(lines["line"][index]))
        return link_to(now, own.sort(-pl.col("cost"), "row")["row"].to_list())._replace(
            row=lines["row"][index]
        )

    return Drawn(
        rows=OnDemand(lines.height, draw), head=[heading(columns)], targets=OnDemand(lines.height, target)
    )
