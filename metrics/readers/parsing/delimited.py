"""The one place that reads a delimited table, as profilers write it or as people save it.

`sniff` finds the header. `read` gives chosen columns: straight from polars while the rows are regular,
then through the csv module, which leaves out and counts each odd row or cell.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from wavescope.arch.errors import InputError, Notice, first_few
from wavescope.metrics.model.passes import LateLoss
from wavescope.metrics.readers.parsing import blocks, cells, heads, limits, numbers, streams
from wavescope.metrics.readers.parsing.blocks import Batch
from wavescope.metrics.readers.parsing.header import Column, TableFile
from wavescope.metrics.readers.parsing.losses import lost_records
from wavescope.metrics.support import watch
from wavescope.metrics.support.threads import in_threads
from wavescope.metrics.support.wide_frames import frame_of

_SEPARATORS = ",\t;|"
_LINE_NUMBER = re.compile(r"^ *\d+[:|]?([ \t]+|$)")
_CELL_ERROR = r"#([A-Z/0]+[!?]|N/A)$"
_BATCH_CELLS = 500_000
_MANY_COLUMNS = 100
_ROWS_FOR_DECIMAL_MARK = 20
_ROWS_FOR_WIDTH = 1000
_ROWS_FOR_EXAMPLE, _LINES_IN_A_ROW = 5, 20

csv.field_size_limit(limits.LINE_BYTES)


class Rows(NamedTuple):
    frame: pl.DataFrame
    # What was left out: odd rows and cells, and an end in the middle of a row.
    notices: list[Notice]


def sniff(path: Path, is_header: Callable[[list[str]], bool]) -> TableFile | None:
    """Find the first line that `is_header` accepts, under any separator."""
    with heads.open_kept(path) as stream:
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
        rows = (
            row for row in split_rows(lines, separator, numbered, len(names)) if not _is_filler(row, names)
        )
        regular = separator == "," and not numbered and line.endswith("\n")
        first_row = tuple(next(rows, ()))
        if len(first_row) != len(names) and not _fits(first_row, len(names)):
            whole = (tuple(row) for row in islice(rows, _ROWS_FOR_EXAMPLE) if _fits(row, len(names)))
            first_row = next(whole, first_row)
        return TableFile(path, tuple(names), first_row, separator, number, numbered, regular, stamp)
    return None


def has_wider_row(table: TableFile) -> bool:
    """Whether a row near the top has more values than the first."""
    width = len(table.first_row)
    with heads.open_kept(table.path) as stream:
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
    return whole if whole.width > _MANY_COLUMNS else frame_of(in_threads(_widened, whole.get_columns()))


def _narrowed(part: pl.DataFrame) -> pl.DataFrame:
    if part.width > _MANY_COLUMNS:  # Its few integers are not worth a look at all of them.
        return part
    return frame_of(c.shrink_dtype() if c.dtype == pl.Int64 else c for c in part.get_columns())


def _widened(column: pl.Series) -> pl.Series:
    return column.cast(pl.Int64) if column.dtype in (pl.Int8, pl.Int16, pl.Int32) else column


def batches(
    table: TableFile, columns: Mapping[str, Column], damage: list[Notice], repeating: Collection[str] = ()
) -> Iterator[Batch]:
    """As `read`, but a part at a time, and at least one. What is left out adds to `damage`."""
    resume = height = 0
    if table.regular and table.first_row:
        for offset, batch in blocks.read(table, columns, repeating):
            if batch is None:
                resume = offset
                break
            height += batch.frame.height
            yield batch
        else:
            return
    records = Records(table, resume)
    for frame in _read_irregular(records, columns):
        height += frame.height
        yield Batch.of(frame, repeating)
    damage += records.losses(height)


def is_cut(damage: Iterable[Notice]) -> bool:
    return any(notice.code == "damaged-file" for notice in damage)


def _split(
    lines: Iterable[str], separator: str, numbered: bool, strict: bool = False, trim: bool = True
) -> Iterator[list[str]]:
    if numbered:
        lines = (_LINE_NUMBER.sub("", line) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=trim, strict=strict)


def _fits(row: Sequence[str], width: int) -> bool:
    return len(row) >= width and not "".join(row[width:]).strip()


def split_rows(
    lines: Iterator[str], separator: str, numbered: bool, width: int, trim: bool = True
) -> Iterator[list[str]]:
    """A quote reaches into the next lines only if that gives a whole row, so a stray one costs one line."""
    ahead: deque[str] = deque()
    while line := ahead.popleft() if ahead else next(lines, ""):
        row = next(_split([line], separator, numbered, trim=trim), [])
        if row and row[-1].endswith(("\n", "\r")):
            ahead.extend(islice(lines, _LINES_IN_A_ROW - len(ahead)))
            rest = iter(ahead)
            with suppress(csv.Error):
                if _fits(longer := next(_split(chain([line], rest), separator, numbered, True)), width):
                    row, ahead = longer, deque(rest)
        yield row


def _is_filler(row: list[str], names: list[str]) -> bool:
    """Whether this is an empty row, a rule, a note, a spreadsheet's totals or the header again."""
    filled = list(islice(filter(None, (cell.strip(" \t\u00a0-=:") for cell in row)), 2))
    if len(filled) < 2:
        # An unclosed quote makes one cell of a whole row, line break included.
        return not (filled and row[-1].endswith(("\n", "\r")))
    # In a whole row, a column of names may hold any text.
    named = "name" in names[0].lower() and len(row) >= len(names)
    remark = not named and bool(re.match(blocks.REMARK, row[0])) and not re.match(_CELL_ERROR, row[0])
    return remark or [cell.strip(" \ufeff") for cell in row[:3]] == names[:3]


class Records:
    """The table's whole rows with their line numbers, and a count of what is left out."""

    def __init__(self, table: TableFile, offset: int = 0) -> None:
        self.table, self._offset = table, offset
        self.odd_cells = Counter[Column]()
        self._lost, self._first_fault, self._cuts = Counter[str](), "", list[Notice]()
        self._line, self._unpacked_whole = table.header_line, True

    def _lines(self, stream: BinaryIO) -> Iterator[str]:
        try:
            yield from islice(streams.lines(self.table.path, stream), 0 if self._offset else self._line, None)
        except EOFError:
            self._unpacked_whole = False

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        table, names, width = self.table, list(self.table.names), len(self.table.names)
        last_cells: set[str] = set()
        # The last line, if no line break ends it.
        open_end: list[str] = []

        def noted(line: str) -> str:
            if line[-1] not in "\r\n":
                open_end.append(line)
            return line

        with heads.open_kept(table.path) as stream:
            if self._offset:
                self._line = streams.skip(stream, self._offset)
            rows = split_rows(map(noted, self._lines(stream)), table.separator, table.numbered, width)
            for row, below in pairwise(chain(rows, [None])):
                assert row is not None
                self._line += 1
                unfinished = below is None and bool(open_end)
                if unfinished and len(row) < width and "".join(row).strip():
                    self._cut("that row is left out")
                elif _is_filler(row, names):
                    continue
                elif not _fits(row, width):
                    fault = (
                        f"the row has {len(row)} values but the header has {width} names, so the values "
                        "cannot be matched to columns. Look for a missing or extra separator or quote there."
                    )
                    self.lose(self._line, "have too few or too many values", fault)
                elif odd := [at for at, pattern in table.keys if not re.match(pattern, row[at])]:
                    fault = f"{row[odd[0]][:60]!r} under {names[odd[0]]} is not an id. Correct the column."
                    self.lose(self._line, f"have no id under {names[odd[0]]}", fault)
                else:
                    open_ended = unfinished and len(row) == width and open_end[0][-1] != '"'
                    if open_ended and not _looks_whole(row, last_cells):
                        self._cut(f"its last value, {row[-1][:40]!r} under {names[-1]}, is left out")
                        row[-1] = ""
                    if len(last_cells) < _BATCH_CELLS:
                        last_cells.add(row[width - 1])
                    yield self._line, row

    def _cut(self, outcome: str) -> None:
        message = f"{self.table.path} stops within line {self._line}, as if cut short; {outcome}."
        self._cuts.append(
            Notice("damaged-file", f"{message} If the file is whole, end it with a line break.")
        )

    def lose(self, line: int, why: str, fault: str, count: int = 1) -> None:
        """`fault` is the reason to refuse the file, should most of it be lost."""
        self._lost[why] += count
        self._first_fault = self._first_fault or f"{self.table.path}, line {line}: {fault}"

    def losses(self, kept: int) -> list[Notice]:
        """Refuses a file that has lost more rows than it has kept, or most of a field."""
        path, notices = self.table.path, self._cuts
        fields = (count for column, count in self.odd_cells.items() if column.kind != "float")
        if self._lost.total() > kept or max(fields, default=0) > max(1, kept / 2):
            watch.note_fault(fault := InputError(self._first_fault))
            raise fault
        if not self._unpacked_whole:
            message = f"{path} is cut short; its rows after line {self._line} are lost. Copy it again."
            notices = [Notice("damaged-file", message)]
        for why, count in self._lost.items():
            notices += lost_records(path, count, why)
        if count := self.odd_cells.total():
            names = first_few([self.table.names[column.position] for column in sorted(self.odd_cells)])
            message = (
                f"{path.name}: left out {count:,} of its cells that hold no valid number, under {names}."
            )
            notices.append(Notice("lost-records", message))
            if any(self.table.names[column.position].endswith("]") for column in self.odd_cells):
                watch.note_fault(LateLoss(message))
        return notices


def _looks_whole(row: list[str], above: set[str]) -> bool:
    """Editors drop the final line break, and so does a killed run: judge the last value by those above it."""
    cell = row[-1]
    if cell in above or cell in ("", "0") or cell.endswith((".0", " ")):
        return True
    # With no row above, an end time can still be judged by the start time beside it.
    peers = above or {text for text in row[-2:-1] if len(text) > 10}
    return bool(peers) and len(cell) >= max(map(len, peers))


def _read_irregular(records: Records, columns: Mapping[str, Column]) -> Iterator[pl.DataFrame]:
    table = records.table
    positions = [column.position for column in columns.values()]
    picked = ((line, [row[position] for position in positions]) for line, row in records)
    size = max(1, _BATCH_CELLS // len(columns))
    marks: list[str | None] = []

    def decimal_mark() -> str | None:
        if not marks:
            marks.append(_decimal_mark(table))
        return marks[0]

    yield _convert(records, columns, list(islice(picked, size)), decimal_mark)
    while batch := list(islice(picked, size)):
        yield _convert(records, columns, batch, decimal_mark)


def _decimal_mark(table: TableFile) -> str | None:
    """The decimal mark that the file's other numbers prove, whichever columns they are in."""
    marks: set[str] = set()
    for count, (_, row) in enumerate(Records(table)):
        marks |= numbers.decimal_marks(row)
        if marks and count >= _ROWS_FOR_DECIMAL_MARK:
            break
    return marks.pop() if len(marks) == 1 else None


def _convert(
    records: Records,
    columns: Mapping[str, Column],
    batch: list[tuple[int, list[str]]],
    decimal_mark: Callable[[], str | None],
) -> pl.DataFrame:
    """Turn rows of text into typed columns. All numbers go through polars as one long column."""
    table, height = records.table, len(batch)
    texts = dict(zip(columns, zip(*(row for _, row in batch), strict=True), strict=False))
    numeric = [name for name, column in columns.items() if column.kind not in cells.TEXT_KINDS]
    written = list(chain.from_iterable(texts.get(name, ()) for name in numeric))
    text = pl.Series("cell", written, pl.String).str.strip_chars()

    ambiguous = text.str.contains(numbers.AMBIGUOUS)
    mark = decimal_mark() if ambiguous.any() else "."
    if mark is None and (unsure := ambiguous & (text.str.contains(",") | (table.separator != ","))).any():
        index = unsure.arg_true()[0]
        name = table.names[columns[numeric[index // height]].position]
        fault = InputError(
            f"{table.path}, line {batch[index % height][0]}, column {name}: {written[index][:60]!r} "
            "could hold a decimal mark or a thousands separator. Save the file without thousands separators, "
            "with commas between values and a decimal point."
        )
        watch.note_fault(fault)
        raise fault
    digits = text.to_frame().select(numbers.plain(pl.col("cell"), mark or ".")).to_series()
    wrong = digits.is_null() & ~text.str.contains(numbers.NOTHING)
    values = cells.finite(digits.cast(pl.Float64))

    result, odd_rows = {}, pl.repeat(False, height, eager=True)
    for index, name in enumerate(numeric):
        column, start = columns[name], index * height
        series, odd = values.slice(start, height), wrong.slice(start, height)
        if column.kind == "digits":
            series = cells.timestamps(digits.slice(start, height))
        elif column.kind == "int":
            whole = series.cast(pl.Int64, strict=False)
            odd |= (inexact := whole.ne_missing(series))
            series = whole.set(inexact, None)
        result[name] = series
        if odd.any():
            row, lost = odd.arg_true()[0], odd & ~odd_rows
            number = "a whole number in range" if column.kind == "int" else "a number"
            cause = f"{written[start + row][:60]!r} under {table.names[column.position]} is not {number}."
            if table.repetitive:
                odd_rows |= odd
            else:
                records.odd_cells[column] += int(odd.sum())
            records.lose(batch[row][0], "have text for a number", cause, int(lost.sum()) * table.repetitive)
    for name, column in columns.items():
        if name not in result:
            result[name] = cells.from_text(pl.Series(texts.get(name, ()), dtype=pl.String), column.kind)
    frame = pl.DataFrame({name: result[name] for name in columns})
    return frame.filter(~odd_rows) if odd_rows.any() else frame
