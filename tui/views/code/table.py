"""The tables of instructions and of source lines, for any kind of code."""

import os
from collections.abc import Sequence

import polars as pl
from rich.text import Text

from wavescope.metrics.analysis.code.codes import Code, line_of
from wavescope.metrics.analysis.code.sources import Sources
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import (
    ACCENT,
    BAD,
    FAINT,
    UNEXPORTED,
    Cell,
)
from wavescope.tui.render.page import Block, Prose
from wavescope.tui.render.table import WANTED, Col, Row, Table
from wavescope.tui.views.code.choices import Shown, link_to
from wavescope.tui.views.code.samples import reason_cell

DEEPEST_BRACKET, NAMED_FILES = 3, 3
# Operands are cut to this width, so that a remark about a loop or a branch stays in view.
BEFORE_REMARK = 22
RECORDINGS = {"trace": "trace", "samples": "samples", "listing": "compiled code"}


def address_of(code: Code, row: int) -> str:
    return _address(code, code.rows["address"][row])


def _address(code: Code, address: int | None) -> str:
    return "" if address is None else str(address) if code.by_line_number else f"{address:#x}"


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


def _figures(code: Code, rows: pl.DataFrame) -> list[Col]:
    if code.kind == "listing":
        return []
    keeps = {"hits": 5, "latency": 6, "stall": 2, "idle": 1, "samples": 6}
    return [
        Col("cost", "share", lambda cost: _share(code, cost)),
        Col("_heat", kind="bar", keep=7, style=lambda row: BAD),
        *(Col(name, name, _count, keep) for name, keep in keeps.items() if name in rows.columns),
    ]


def _with_heat(code: Code, rows: pl.DataFrame) -> pl.DataFrame:
    """Rows that cost next to nothing get no bar."""
    return rows.with_columns(_heat=pl.when(pl.col("cost") >= max(code.cost / 2000, 1)).then("cost"))


def _brackets(code: Code, row: int, depth: int) -> Text:
    around = [loop for loop in code.loops if loop.first <= row <= loop.last][-DEEPEST_BRACKET:]
    marks = ("╭" if row == loop.first else "╰" if row == loop.last else "│" for loop in around)
    return Text("".join(marks).ljust(depth), ACCENT)


def _remark(code: Code, row: Row) -> str:
    if row["awaits"]:
        return f"◀ {awaited_text(code, row['awaits'])}"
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


def source_remarks(code: Code, sources: Sources) -> list[Block]:
    """They are about the source text, so they are left out wherever it is."""
    said = []
    if newer := [name.rpartition("/")[2] for name in sources.newer()]:
        more = f" and {len(newer) - NAMED_FILES} more" if newer[NAMED_FILES:] else ""
        files = f"{', '.join(newer[:NAMED_FILES])}{more} {'are' if newer[1:] else 'is'}"
        said.append(f"! {files} newer than the {RECORDINGS[code.kind]}, so the text may not match.")
    if sources.withholds():
        said.append("Source text is withheld. --source DIR shows the files under DIR.")
    return [Prose(sentence, UNEXPORTED) for sentence in said]


def instruction_table(now: Shown, sources: Sources, only: Sequence[int] | None = None) -> Table:
    """In the order of the program, or `only` these rows in their order."""
    code, marked = now.code, set(now.choices.marked)
    rows = _with_heat(code, now.rows.with_columns(line_of()))
    rows = rows.with_columns(
        _file=pl.col("line").str.extract("([^/]*)$"),
        _starts_line=pl.col("line").ne_missing(pl.col("line").shift()) | bool(only),
    )
    nests = (sum(o.first <= loop.first <= o.last for o in code.loops) for loop in code.loops)
    depth = 0 if only else min(max(nests, default=0), DEEPEST_BRACKET)

    def instruction(row: Row) -> Text:
        remark, text = _remark(code, row), printable(row["text"].partition(" ; ")[0])
        is_free = code.cost and not row["cost"]
        style = "bold yellow" if row["row"] in marked else BAD if row["spill"] else FAINT if is_free else ""
        said = Text.assemble((text, style))
        # Beside columns of figures, the remark would be pushed off the screen.
        if remark and not row["awaits"] and code.kind != "listing":
            said.truncate(max(BEFORE_REMARK, len(text.partition(" ")[0]) + 2), overflow="ellipsis")
        return Text.assemble(said, " " * bool(remark), (remark, ACCENT))

    def source(row: Row) -> Cell:
        return _source_text(sources, row["line"]) if row["_starts_line"] else ""

    def target(row: Row) -> object:
        """A wait leads to its loads, a load to its waits, and a branch to its target."""
        waits = rows.filter(pl.col("awaits").list.contains(row["row"]))["row"].to_list()
        goals = row["awaits"][::-1] or waits or ([] if row["goes_to"] is None else [row["goes_to"]])
        return link_to(now, goals, row["row"])

    has_reasons = "reason" in rows.columns and rows["reason"].count()
    columns = [
        *_figures(code, rows),
        Col("address", "line" if code.by_line_number else "at", lambda at: Text(_address(code, at), FAINT)),
        Col("row", draw=lambda row: _brackets(code, row["row"], depth)),
        Col("text", "instruction", kind="text", draw=instruction),
        *([Col("reason", "top reason", kind="text", draw=reason_cell, keep=WANTED)] if has_reasons else []),
        Col(
            "_file",
            "source",
            kind="name",
            keep=3 if code.kind == "trace" else WANTED,
            style=lambda row: FAINT,
        ),
        Col("line", kind="text", draw=source, keep=0),
    ]
    return Table(rows if only is None else rows[list(only)], columns, target, "instructions")


def line_table(now: Shown, sources: Sources) -> Table:
    lines = _with_heat(now.code, now.lines())
    if now.code.kind == "listing":
        lines = lines.sort("count", descending=True, maintain_order=True)
    places = [os.path.normpath(place) if place else "(no source line)" for place in lines["line"]]
    columns = [
        *(_figures(now.code, lines) or [Col("count", "instructions")]),
        Col("_place", "source line", kind="name"),
        Col("line", kind="text", draw=lambda row: _source_text(sources, row["line"])),
    ]

    def target(row: Row) -> object:
        own = now.rows.filter(line_of(now.mode == "outermost").eq_missing(row["line"]))
        return link_to(now, own.sort(-pl.col("cost"), "row")["row"].to_list())._replace(row=row["row"])

    return Table(lines.with_columns(_place=pl.Series(places, dtype=pl.String)), columns, target, "lines")
