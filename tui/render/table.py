"""The one table. A view names a frame and its columns, and this module fits, sorts and draws them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec.structs import replace
from rich.cells import cell_len
from rich.text import Text

from wavescope.metrics.names.symbols import printable
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ACCENT, ALWAYS, FAINT, Cell, OnDemand, Slot, bar, heading, line, wrap
from wavescope.tui.render.names import shortened

if TYPE_CHECKING:
    # A page without tables, such as a metric's explanation, need not wait for polars.
    import polars as pl

Row = dict[str, Any]

# A frame's columns that start with this serve only the drawing, and are not exported.
PRIVATE = "_"
# Widths are measured on this many rows and on each column's extremes, since a table may have millions.
_MEASURED_ROWS = 200
# Optional columns go before a name gets narrower than this.
_LEAST_NAME = 32
# A column with at least this `keep` is worth a name of half that width.
WANTED = 50
_TIGHTEST, _LEAST_BAR, _WIDEST_BAR = 8, 6, 20


class Col(msgspec.Struct, frozen=True):
    name: str  # the frame's column, by which the table sorts
    title: str = ""
    show: Callable[[Any], Cell] | None = None  # of a known value; by default, `usual_form` decides
    keep: int = ALWAYS  # on a narrow screen the lowest goes first
    # A `word` is for typing, and is never cut.
    # A `name` loses what the rows share, and a `text` its end. A `bar` is scaled to the largest value.
    kind: Literal["figure", "name", "text", "word", "bar"] = "figure"
    draw: Callable[[Row], Cell] | None = None  # in place of `show`, for a cell that needs the whole row
    style: Callable[[Row], str] | None = None
    twin: str = ""  # a column that would mislead without this one, and so goes with it


class Sort(msgspec.Struct, frozen=True):
    column: str
    descending: bool = True


class Table(msgspec.Struct, frozen=True):
    """A column in which nothing is known is left out, unless it has a `draw`."""

    frame: pl.DataFrame
    columns: Sequence[Col]
    target: Callable[[Row], Any] | None = None  # what Enter opens
    name: str = ""  # as exports call it
    sort: Sort | None = None
    most: int | None = None  # rows to show
    least: int | None = None  # rows that a page which must fit can cut it down to
    rest: Callable[[pl.DataFrame], str] = lambda rest: f"… and {rest.height:,} more"
    titled: bool = True  # whether it has a row of titles
    complete: bool = False  # whether it shows even the columns in which nothing is known
    keep: int = ALWAYS
    keys: Sequence[str] = ()  # the columns that name a row, for a table that is printed in panels
    least_name: int = _LEAST_NAME

    @classmethod
    def of(cls, frame: pl.DataFrame, name: str = "") -> Table:
        """With every column of the frame, in the form that its name and type suggest."""
        columns = [
            Col(column, _usual_title(column), kind="name" if dtype.to_python() in (str, list) else "figure")
            for column, dtype in frame.schema.items()
            if not column.startswith(PRIVATE)
        ]
        return cls(frame, columns, name=name, complete=True, keys=frame.columns[:1])

    def ordered(self) -> pl.DataFrame:
        if self.sort is None or self.sort.column not in self.frame.columns:
            return self.frame
        key = self.frame[self.sort.column]
        key = key.str.to_lowercase() if key.dtype.to_python() is str else key
        return self.frame.sort(key, descending=self.sort.descending, nulls_last=True, maintain_order=True)

    def data(self) -> pl.DataFrame:
        """Every row in the order shown, unrounded."""
        return self.ordered().select(name for name in self.frame.columns if not name.startswith(PRIVATE))

    def known_columns(self) -> list[Col]:
        frame = self.frame
        return [
            c for c in self.columns if c.draw or self.complete or frame.is_empty() or frame[c.name].count()
        ]

    def next_sort(self) -> Sort:
        """By the next column. Figures start with the largest, and names with A."""
        by_name = {c.name: c for c in self.known_columns() if c.kind != "bar"}
        names = list(by_name)
        at = names.index(self.sort.column) + 1 if self.sort and self.sort.column in names else 0
        column = by_name[names[at % len(names)]]
        return Sort(column.name, column.kind == "figure")

    def left_out(self) -> str:
        is_cut = self.most is not None and self.frame.height > self.most
        return self.rest(self.ordered()[self.most :]) if is_cut else ""

    def panels(self, width: int, naming: Sequence[str]) -> list[Table]:
        """Several tables that together show every column. Each starts with the `naming` columns."""
        first = [column for column in self.known_columns() if column.name in naming]
        widths = {
            column.name: 2 + (size if column.kind == "figure" else min(size, width // 3))
            for column, size in _measured(self, self.frame)
        }
        panels = [[*first]]
        for column in (each for each in self.known_columns() if each not in first):
            if (
                panels[-1] != first
                and sum(widths.get(each.name, 0) for each in (*panels[-1], column)) > width + 2
            ):
                panels.append([*first])
            panels[-1].append(column)
        return [replace(self, columns=columns) for columns in panels]


def _usual_title(name: str) -> str:
    """A time is shown with its own unit, so the title must not say nanoseconds."""
    return {"ns": "time", "gpu_ns": "gpu_time", "kernel_ns": "kernel_time"}.get(
        name, name.removesuffix("_ns")
    )


def usual_form(name: str, value: Any) -> str:
    """A value as people read it. The column's name gives its unit."""
    if isinstance(value, list):
        return "; ".join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return str(value)
    words = name.split("_")
    if words[-1] == "ns":
        return numbers.duration(value)
    if "pct" in words:
        return numbers.percent(value)
    if words[-1] == "bytes":
        return numbers.amount(value, "bytes")
    return str(value) if isinstance(value, int) and abs(value) < 10**10 else numbers.count(value)


def cell(column: Col, row: Row) -> Cell:
    if column.draw:
        return column.draw(row)
    if (value := row[column.name]) is None:
        return numbers.UNKNOWN if column.kind == "figure" else ""
    return column.show(value) if column.show else usual_form(column.name, value)


class FittedTable:
    """A table at one width. A row is drawn only when it is asked for."""

    def __init__(self, table: Table, width: int) -> None:
        self._table, self._frame = table, table.ordered()[: table.most]
        # The unsorted rows are measured, so that sorting does not move the columns.
        measured = _measured(table, table.frame if table.most is None else self._frame)
        fitted, self._gap = _fitted(measured, width, table.sort, table.least_name)
        self._columns = [column for column, _ in fitted]
        titles = [_title(column, table.sort) for column in self._columns]
        # A column that the user asked for, such as a pin, must not vanish without a word.
        hidden = sum(c.keep >= WANTED and c not in self._columns for c, _ in measured)
        for at in [at for at, c in enumerate(self._columns) if hidden and c.kind == "name"][:1]:
            titles[at] += f" (+{hidden} col)"
        self._slots = [
            Slot(title, size, c.kind == "figure") for title, (c, size) in zip(titles, fitted, strict=True)
        ]
        self._short = {c.name: self._names(c, size) for c, size in fitted if c.kind == "name"}
        self._largest = {c.name: self._frame[c.name].max() for c in self._columns if c.kind == "bar"}
        self.head = [heading(self._slots, self._gap)] if table.titled else []
        self.rows: Sequence[Text] = OnDemand(self._frame.height, self._line)
        self.targets: Sequence[Any] = OnDemand(self._frame.height, self._target)
        self.foot = wrap(table.left_out(), width, FAINT)

    def _names(self, column: Col, width: int) -> dict[str, str]:
        names = self._frame[column.name]
        is_plain = names.dtype.to_python() is str and not (column.draw or column.show)
        return shortened(tuple(sorted(names.unique().drop_nulls().to_list())), width) if is_plain else {}

    def _target(self, index: int) -> Any:
        return self._table.target(self._frame.row(index, named=True)) if self._table.target else None

    def _line(self, index: int) -> Text:
        row = self._frame.row(index, named=True)
        styles = [column.style(row) if column.style else "" for column in self._columns]
        cells = map(self._cell, self._columns, self._slots, styles, repeat(row))
        return line(self._slots, cells, self._gap, styles)

    def _cell(self, column: Col, slot: Slot, style: str, row: Row) -> Cell:
        if column.kind == "bar":
            value, largest = row[column.name], 100 if "pct" in column.name else self._largest[column.name]
            return "" if value is None else bar(value and 100 * value / largest, slot.width, style or ACCENT)
        short = self._short.get(column.name)
        return short.get(row[column.name], "") if short else cell(column, row)


def _title(column: Col, sort: Sort | None) -> str:
    is_sorted = sort and sort.column == column.name and column.kind != "bar"
    return column.title + ("▼" if sort.descending else "▲") if sort and is_sorted else column.title


def _measured(table: Table, frame: pl.DataFrame) -> list[tuple[Col, int]]:
    """Each column with the width that its cells would like."""
    columns = table.known_columns()
    if frame.height > _MEASURED_ROWS:
        values = (frame[column.name] for column in columns)
        sizes = [each.str.len_chars() if each.dtype.to_python() is str else each for each in values]
        ends = (at for each in sizes if each.dtype.is_numeric() for at in (each.arg_min(), each.arg_max()))
        frame = frame[[*range(_MEASURED_ROWS), *filter(None, ends)]]
    rows = frame.to_dicts()

    def wanted(column: Col) -> int:
        if column.kind == "bar":
            return _LEAST_BAR
        title = _title(column, table.sort) if table.titled else ""
        return max(map(_width, (title, *(cell(column, row) for row in rows))))

    return [(column, size) for column in columns if (size := wanted(column))]


def _width(drawn: Cell) -> int:
    if isinstance(drawn, Text):
        return drawn.cell_len
    return len(drawn) if drawn.isascii() and drawn.isprintable() else cell_len(printable(drawn))


def _fitted(
    wanted: list[tuple[Col, int]], width: int, sort: Sort | None, least_name: int
) -> tuple[list[tuple[Col, int]], int]:
    """The columns that stay with their widths, and the gap between them."""

    def narrowed(most: int, most_text: int = 0) -> list[tuple[Col, int]]:
        limits = {"name": most, "text": max(most, most_text)}
        return [(c, min(size, limits.get(c.kind, size))) for c, size in wanted]

    def spare(columns: list[tuple[Col, int]], gap: int = 1) -> int:
        return width - sum(size for _, size in columns) - gap * (len(columns) - 1)

    optional = [c for c, _ in wanted if c.keep < ALWAYS and not (sort and sort.column == c.name)]
    optional += [c for c, _ in wanted if c.kind == "bar" and c not in optional]
    for column in sorted(optional, key=lambda column: (column.keep, -optional.index(column))):
        if spare(narrowed(_LEAST_NAME // 2 if column.keep >= WANTED else least_name)) < 0:
            wanted = [each for each in wanted if each[0] is not column and each[0].name != column.twin]
    gap = 2 if spare(wanted, 2) >= 0 else 1
    # A shortened name can still be recognized, but a cut sentence loses its point, so text gets more room.
    tries = (narrowed(most, 3 * most - _LEAST_NAME) for most in range(width, _TIGHTEST, -1))
    fitted = next((each for each in tries if spare(each, gap) >= 0), narrowed(_TIGHTEST))
    extra = max(spare(fitted, gap), 0) // max(sum(c.kind == "bar" for c, _ in fitted), 1)
    return [(c, min(size + extra, _WIDEST_BAR) if c.kind == "bar" else size) for c, size in fitted], gap
