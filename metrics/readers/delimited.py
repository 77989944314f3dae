"""The one place that reads a delimited table, as profilers write it or as people save it.

`sniff` finds the header. `read` gives chosen columns: straight from polars if every row is regular,
else through the csv module, which can say what is wrong and where.
"""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.readers import limits, numbers, streams

# "digits" is a number kept as plain text, for timestamps, which Float64 would round.
Kind = Literal["text", "digits", "int", "float"]

_SEPARATORS = ",\t;|"
_LINE_NUMBER = re.compile(r"^ *\d+[:|]?([ \t]+|$)")
# How a row starts that is a comment or a spreadsheet's totals. An error such as #REF! is neither.
_REMARK = r"(?i)^\s*(#|((grand )?totals?|sum|average|mean):?\s*$)"
_CELL_ERROR = r"#([A-Z/0]+[!?]|N/A)$"
_BLOCK_BYTES = 24 * 2**20
_BATCH_CELLS = 500_000
_ROWS_FOR_DECIMAL_MARK = 20

csv.field_size_limit(limits.LINE_BYTES)


class Table(msgspec.Struct, frozen=True):
    """Where and how a file holds its table."""

    path: Path
    names: tuple[str, ...]
    # Empty if the header stands alone.
    first_row: tuple[str, ...]
    separator: str
    header_line: int
    numbered: bool
    # Whether polars may split the file: commas, LF or CRLF, and no line numbers.
    regular: bool


class Column(NamedTuple):
    position: int
    kind: Kind


class Rows(NamedTuple):
    frame: pl.DataFrame
    # Not empty if the file ends in the middle of a row.
    notices: list[Notice]


def sniff(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """Find the first line that `is_header` accepts, under any separator."""
    with streams.opened(path) as stream:
        lines = streams.lines(path, stream)
        for number, line in enumerate(islice(lines, limits.TITLE_LINES), 1):
            separator = max(_SEPARATORS, key=line.count)
            prefix = _LINE_NUMBER.match(line)
            numbered = prefix is not None and separator not in prefix[0]
            names = [name.strip() for name in next(_split([line], separator, numbered), [])]
            if not is_header(names):
                continue
            if len(names) > limits.COLUMNS:
                raise InputError(
                    f"{path} has {len(names):,} columns; the limit is {limits.COLUMNS:,}. "
                    "Remove the columns that are not counters."
                )
            while not names[-1]:
                names.pop()
            rows = (row for row in _split(lines, separator, numbered) if not _is_filler(row, names))
            regular = separator == "," and not numbered and line.endswith("\n")
            return Table(path, tuple(names), tuple(next(rows, ())), separator, number, numbered, regular)
    return None


def read(table: Table, columns: Mapping[str, Column]) -> Rows:
    """Read these columns, under the names given. Empty cells, NaN and infinities are null."""
    frame = _read_regular(table, columns) if table.regular else None
    return _read_irregular(table, columns) if frame is None else Rows(frame, [])


def _read_regular(table: Table, columns: Mapping[str, Column]) -> pl.DataFrame | None:
    """The columns, or None at the first sign that the file needs a closer look."""
    # Polars pads short rows and trims long ones without a word. The last column and one beyond show both.
    width = len(table.names)
    schema: dict[str, pl.DataType] = dict.fromkeys(map(str, range(width + 1)), pl.String())
    numeric = [str(position) for position, kind in columns.values() if kind in ("int", "float")]
    schema.update(dict.fromkeys(numeric, pl.Float64()))
    last, beyond = str(width - 1), str(width)
    chosen = sorted({0, *(column.position for column in columns.values()), width - 1, width})
    parts = []
    for block in _blocks(table, ",".join(schema).encode() + b"\n"):
        if not block.endswith(b"\n"):
            return None
        try:
            part = pl.scan_csv(block, schema=schema).select(pl.nth(chosen)).collect(engine="in-memory")
        except pl.exceptions.PolarsError:
            return None
        if part[last].has_nulls() or part[beyond].null_count() < part.height:
            return None
        # Remarks must be left out whichever columns are read.
        if part["0"].dtype == pl.String and part["0"].str.contains(_REMARK).any():
            return None
        parts.append(part)
    if not parts:
        return None
    found = {series.name: series for series in pl.concat(parts, rechunk=False).get_columns()}
    result = []
    for name, (position, kind) in columns.items():
        series = found[str(position)].alias(name)
        if kind == "text":
            series = _trimmed(series)
            if (series == table.names[position]).any():
                return None
        elif kind == "digits":
            if not series.str.contains(numbers.PLAIN).all():
                return None
        else:
            series = _finite(series)
            if kind == "int":
                whole = series.cast(pl.Int64, strict=False)
                if not whole.cast(pl.Float64).equals(series):
                    return None
                series = whole
        result.append(series)
    return pl.DataFrame(result)


def _blocks(table: Table, header: bytes) -> Iterator[bytes]:
    """The rows in blocks, each under `header`: memory then follows the columns read, not the file."""
    with streams.opened(table.path) as stream:
        most = streams.most_bytes(table.path)
        for _ in range(table.header_line):
            stream.readline(limits.LINE_BYTES)
        while block := stream.read(min(_BLOCK_BYTES, most)):
            block = b"".join((header, block, stream.readline(limits.LINE_BYTES)))
            streams.check_size(table.path, stream.tell(), most)
            while block.endswith((b"\n\n", b"\n\r\n")) and len(block) > len(header):
                block = block.rstrip(b"\r\n") + b"\n"
            yield block


def _trimmed(text: pl.Series) -> pl.Series:
    text = text.str.strip_chars()
    empty = text == ""
    return text.set(empty, None) if empty.any() else text


def _finite(series: pl.Series) -> pl.Series:
    # One sum is far cheaper than a mask for each of hundreds of columns.
    return series if math.isfinite(series.sum()) else series.set(~series.is_finite(), None)


def _split(lines: Iterable[str], separator: str, numbered: bool) -> Iterator[list[str]]:
    if numbered:
        lines = (_LINE_NUMBER.sub("", line) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _is_filler(row: list[str], names: list[str]) -> bool:
    """Whether this is an empty row, a rule, a note, a spreadsheet's totals or the header again."""
    filled = list(islice(filter(None, (cell.strip(" \t\u00a0-=:") for cell in row)), 2))
    if len(filled) < 2:
        return True
    # In a whole row, a column of names may hold any text.
    named = "name" in names[0].lower() and len(row) >= len(names)
    remark = not named and bool(re.match(_REMARK, row[0])) and not re.match(_CELL_ERROR, row[0])
    return remark or [cell.strip(" \ufeff") for cell in row[:3]] == names[:3]


class _Records:
    """The table's rows with their line numbers, each checked against the header's width."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.notices: list[Notice] = []
        self._line = table.header_line
        self._ending = "\n"

    def _counted(self, lines: Iterator[str]) -> Iterator[str]:
        for line in islice(lines, self.table.header_line, None):
            self._line += 1
            self._ending = line[-1]
            yield line

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        table, names, width = self.table, list(self.table.names), len(self.table.names)
        last_cells: set[str] = set()
        with streams.opened(table.path) as stream:
            lines = self._counted(streams.lines(table.path, stream))
            for row in _split(lines, table.separator, table.numbered):
                unfinished = self._ending not in "\r\n"
                if unfinished and len(row) < width and "".join(row).strip():
                    self._cut("that row is left out")
                elif _is_filler(row, names):
                    continue
                elif len(row) < width or "".join(row[width:]).strip():
                    raise InputError(
                        f"{table.path}, line {self._line}: the row has {len(row)} values but the header has "
                        f"{width} names, so the values cannot be matched to columns. Look for a missing or "
                        "extra separator or quote there, and mend or remove the row."
                    )
                else:
                    open_ended = unfinished and len(row) == width and self._ending != '"'
                    if open_ended and not _looks_whole(row, last_cells):
                        self._cut(f"its last value, {row[-1][:40]!r} under {names[-1]}, is left out")
                        row[-1] = ""
                    if len(last_cells) < _BATCH_CELLS:
                        last_cells.add(row[width - 1])
                    yield self._line, row

    def _cut(self, outcome: str) -> None:
        message = f"{self.table.path} stops within line {self._line}, as if cut short; {outcome}."
        self.notices.append(
            Notice("damaged-file", f"{message} If the file is whole, end it with a line break.")
        )


def _looks_whole(row: list[str], above: set[str]) -> bool:
    """Editors drop the final line break, and so does a killed run: judge the last value by those above it."""
    cell = row[-1]
    if cell in above or cell in ("", "0") or cell.endswith((".0", " ")):
        return True
    # With no row above, an end time can still be judged by the start time beside it.
    peers = above or {text for text in row[-2:-1] if len(text) > 10}
    return bool(peers) and len(cell) >= max(map(len, peers))


def _read_irregular(table: Table, columns: Mapping[str, Column]) -> Rows:
    records = _Records(table)
    positions = [column.position for column in columns.values()]
    picked = ((line, [row[position] for position in positions]) for line, row in records)
    size = max(1, _BATCH_CELLS // len(columns))
    parts: list[pl.DataFrame] = []
    marks: list[str | None] = []

    def decimal_mark() -> str | None:
        if not marks:
            marks.append(_decimal_mark(table))
        return marks[0]

    while (batch := list(islice(picked, size))) or not parts:
        parts.append(_convert(table, columns, batch, decimal_mark))
    return Rows(pl.concat(parts), records.notices)


def _decimal_mark(table: Table) -> str | None:
    """The decimal mark that the file's other numbers prove, whichever columns they are in."""
    marks: set[str] = set()
    for count, (_, row) in enumerate(_Records(table)):
        marks |= numbers.decimal_marks(row)
        if marks and count >= _ROWS_FOR_DECIMAL_MARK:
            break
    return marks.pop() if len(marks) == 1 else None


def _convert(
    table: Table,
    columns: Mapping[str, Column],
    batch: list[tuple[int, list[str]]],
    decimal_mark: Callable[[], str | None],
) -> pl.DataFrame:
    """Turn rows of text into typed columns. All numbers go through polars as one long column."""
    height = len(batch)
    texts = dict(zip(columns, zip(*(row for _, row in batch), strict=True), strict=False))
    numeric = [name for name, column in columns.items() if column.kind != "text"]
    cells = list(chain.from_iterable(texts.get(name, ()) for name in numeric))
    text = pl.Series("cell", cells, pl.String).str.strip_chars()

    def refuse(faulty: pl.Series, problem: str, start: int = 0) -> None:
        if faulty.any():
            index = start + faulty.arg_true()[0]
            name = table.names[columns[numeric[index // height]].position]
            place = f"{table.path}, line {batch[index % height][0]}, column {name}"
            raise InputError(f"{place}: {cells[index][:60]!r} {problem}")

    ambiguous = text.str.contains(numbers.AMBIGUOUS)
    mark = decimal_mark() if ambiguous.any() else "."
    if mark is None:
        refuse(
            ambiguous & text.str.contains(",") if table.separator == "," else ambiguous,
            "could hold a decimal mark or a thousands separator. Save the file without thousands "
            "separators, with commas between values and a decimal point.",
        )
    digits = text.to_frame().select(numbers.plain(pl.col("cell"), mark or ".")).to_series()
    refuse(
        digits.is_null() & ~text.str.contains(numbers.NOTHING), "is not a number. Correct or empty the cell."
    )
    values = _finite(digits.cast(pl.Float64))

    result = {}
    for index, name in enumerate(numeric):
        kind, start = columns[name].kind, index * height
        series = (digits if kind == "digits" else values).slice(start, height)
        if kind == "int":
            whole = series.cast(pl.Int64, strict=False)
            refuse(
                whole.ne_missing(series), "is not a whole number in range. Correct or empty the cell.", start
            )
            series = whole
        result[name] = series
    return pl.DataFrame(
        {
            name: result[name]
            if name in result
            else _trimmed(pl.Series(texts.get(name, ()), dtype=pl.String))
            for name in columns
        }
    )
