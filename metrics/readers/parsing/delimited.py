"""The one place that reads a delimited table, as profilers write it or as people save it.

`sniff` finds the header. `read` gives chosen columns: straight from polars while the rows are regular,
then through the csv module, which can say what is wrong and where.
"""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.readers.parsing import blocks, cells, limits, numbers, streams
from wavescope.metrics.readers.parsing.blocks import Batch
from wavescope.metrics.readers.parsing.header import Column, TableFile
from wavescope.metrics.support import watch

_SEPARATORS = ",\t;|"
_LINE_NUMBER = re.compile(r"^ *\d+[:|]?([ \t]+|$)")
_CELL_ERROR = r"#([A-Z/0]+[!?]|N/A)$"
_BATCH_CELLS = 500_000
_ROWS_FOR_DECIMAL_MARK = 20
_ROWS_FOR_WIDTH = 1000

csv.field_size_limit(limits.LINE_BYTES)


class Rows(NamedTuple):
    frame: pl.DataFrame
    # Not empty if the file ends in the middle of a row.
    notices: list[Notice]


def sniff(path: Path, is_header: Callable[[list[str]], bool], head: bytes = b"") -> TableFile | None:
    """Find the first line that `is_header` accepts, under any separator.

    The file stays closed if `head`, its first unpacked bytes, holds the header and a whole row.
    """
    whole_lines = head[: head.rfind(b"\n") + 1]
    if whole_lines and whole_lines.count(b'"') % 2 == 0:
        table = _find_header(path, io.BytesIO(whole_lines), is_header)
        if table and table.first_row:
            watch.note_file(path)
            return table
    with streams.open_bytes(path) as stream:
        return _find_header(path, stream, is_header)


def _find_header(path: Path, stream: BinaryIO, is_header: Callable[[list[str]], bool]) -> TableFile | None:
    stamp = watch.stamp(path)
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
        first_row = tuple(next(rows, ()))
        return TableFile(path, tuple(names), first_row, separator, number, numbered, regular, stamp)
    return None


def has_wider_row(table: TableFile) -> bool:
    """Whether a row near the top has more values than the first."""
    width = len(table.first_row)
    with streams.open_bytes(table.path) as stream:
        lines = islice(streams.lines(table.path, stream), table.header_line, None)
        rows = islice(_split(lines, table.separator, table.numbered), _ROWS_FOR_WIDTH)
        return any("".join(row[width:]).strip() and not _is_filler(row, list(table.names)) for row in rows)


def read(table: TableFile, columns: Mapping[str, Column]) -> Rows:
    """Read these columns, under the names given. Empty cells, NaN and infinities are null."""
    damage: list[Notice] = []
    return Rows(stacked(batch.frame for batch in batches(table, columns, damage)), damage)


def stacked(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """At least one part. They wait in the narrowest integers, so that a long table is not held twice."""
    first = next(parts := iter(parts))
    if not (others := list(map(_narrowed, parts))):
        return first.rechunk()
    # Timestamps may be numbers in one part and text in another.
    whole = pl.concat([_narrowed(first), *others], how="vertical_relaxed", rechunk=True)
    return whole.cast({name: pl.Int64 for name, dtype in whole.schema.items() if dtype.is_signed_integer()})


def _narrowed(part: pl.DataFrame) -> pl.DataFrame:
    return part.with_columns(c.shrink_dtype() for c in part.get_columns() if c.dtype == pl.Int64)


def batches(
    table: TableFile, columns: Mapping[str, Column], damage: list[Notice], repeating: Collection[str] = ()
) -> Iterator[Batch]:
    """As `read`, but a part at a time, and at least one. A file that stops early adds to `damage`."""
    resume = 0
    if table.regular and table.first_row:
        for offset, batch in blocks.read(table, columns, repeating):
            if batch is None:
                resume = offset
                break
            yield batch
        else:
            return
    records = _Records(table, resume)
    for frame in _read_irregular(records, columns):
        yield Batch.of(frame, repeating)
    damage += records.notices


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
    remark = not named and bool(re.match(blocks.REMARK, row[0])) and not re.match(_CELL_ERROR, row[0])
    return remark or [cell.strip(" \ufeff") for cell in row[:3]] == names[:3]


class _Records:
    """The table's rows with their line numbers, each checked against the header's width."""

    def __init__(self, table: TableFile, offset: int = 0) -> None:
        self.table, self._offset = table, offset
        self.notices: list[Notice] = []
        self._line = table.header_line
        self._ending = "\n"

    def _count_lines(self, lines: Iterator[str]) -> Iterator[str]:
        for line in islice(lines, 0 if self._offset else self.table.header_line, None):
            self._line += 1
            self._ending = line[-1]
            yield line

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        table, names, width = self.table, list(self.table.names), len(self.table.names)
        last_cells: set[str] = set()
        with streams.open_bytes(table.path) as stream:
            if self._offset:
                self._line = streams.skip(stream, self._offset)
            lines = self._count_lines(streams.lines(table.path, stream))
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


def _read_irregular(records: _Records, columns: Mapping[str, Column]) -> Iterator[pl.DataFrame]:
    table = records.table
    positions = [column.position for column in columns.values()]
    picked = ((line, [row[position] for position in positions]) for line, row in records)
    size = max(1, _BATCH_CELLS // len(columns))
    marks: list[str | None] = []

    def decimal_mark() -> str | None:
        if not marks:
            marks.append(_decimal_mark(table))
        return marks[0]

    yield _convert(table, columns, list(islice(picked, size)), decimal_mark)
    while batch := list(islice(picked, size)):
        yield _convert(table, columns, batch, decimal_mark)


def _decimal_mark(table: TableFile) -> str | None:
    """The decimal mark that the file's other numbers prove, whichever columns they are in."""
    marks: set[str] = set()
    for count, (_, row) in enumerate(_Records(table)):
        marks |= numbers.decimal_marks(row)
        if marks and count >= _ROWS_FOR_DECIMAL_MARK:
            break
    return marks.pop() if len(marks) == 1 else None


def _convert(
    table: TableFile,
    columns: Mapping[str, Column],
    batch: list[tuple[int, list[str]]],
    decimal_mark: Callable[[], str | None],
) -> pl.DataFrame:
    """Turn rows of text into typed columns. All numbers go through polars as one long column."""
    height = len(batch)
    texts = dict(zip(columns, zip(*(row for _, row in batch), strict=True), strict=False))
    numeric = [name for name, column in columns.items() if column.kind not in cells.TEXT_KINDS]
    written = list(chain.from_iterable(texts.get(name, ()) for name in numeric))
    text = pl.Series("cell", written, pl.String).str.strip_chars()

    def refuse(faulty: pl.Series, problem: str, start: int = 0) -> None:
        if faulty.any():
            index = start + faulty.arg_true()[0]
            name = table.names[columns[numeric[index // height]].position]
            place = f"{table.path}, line {batch[index % height][0]}, column {name}"
            watch.note_fault(fault := InputError(f"{place}: {written[index][:60]!r} {problem}"))
            raise fault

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
    values = cells.finite(digits.cast(pl.Float64))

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
            else cells.from_text(pl.Series(texts.get(name, ()), dtype=pl.String), column.kind)
            for name, column in columns.items()
        }
    )
