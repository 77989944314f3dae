"""Frames as CSV, Markdown, JSON, Parquet and plain text, in which a user's text stays text."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import BinaryIO

import polars as pl
import polars.selectors as cs
from rich.cells import cell_len

from wavescope.metrics.names import printable
from wavescope.tui.render import numbers

# A spreadsheet runs a cell that starts so as a formula.
_FORMULA = r"^(\s*[=+\-@])"
_MARKUP = r"([\\`*_\[\]<>|~&$])"
_UNPRINTABLE = r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]"
# JSON allows these unescaped, but a terminal would obey them.
_RAW_IN_JSON = re.compile("[\x7f-\x9f]")
Batches = Iterable[pl.DataFrame]


def _cleaned(frame: pl.DataFrame) -> pl.DataFrame:
    """Control characters made visible, and what is not a finite number made unknown."""
    columns = frame.to_dict()
    for name, column in columns.items():
        if column.dtype.is_float() and not column.is_finite().all():
            columns[name] = column.set(~column.is_finite().fill_null(True), None)
        elif column.dtype == pl.String and len(odd := column.filter(column.str.contains(_UNPRINTABLE))):
            columns[name] = column.replace({text: printable(text) for text in odd.unique()})
    return pl.DataFrame(columns)


def _as_text(frame: pl.DataFrame) -> pl.DataFrame:
    return _cleaned(frame.with_columns(cs.list().cast(pl.List(pl.String)).list.join("; ")))


def _for_reading(frame: pl.DataFrame) -> pl.DataFrame:
    """Every cell as text, with numbers rounded."""
    rounded = cs.float().map_elements(numbers.digits, return_dtype=pl.String).fill_null(numbers.UNKNOWN)
    return _as_text(frame).with_columns(rounded).cast(pl.String).fill_null("")


def csv(frame: pl.DataFrame, header: bool = True) -> str:
    """Numbers are unrounded, and an unknown one is an empty cell."""
    cells = _as_text(frame).with_columns(cs.string().str.replace(_FORMULA, "'$1"))
    # A pinned formula's column is named `=...`.
    cells.columns = [re.sub(_FORMULA, r"'\1", printable(name)) for name in cells.columns]
    return cells.write_csv(include_header=header)


def markdown_text(text: str) -> str:
    return re.sub(_MARKUP, r"\\\1", printable(text))


def markdown(frame: pl.DataFrame, header: bool = True, right: Collection[str] = ()) -> str:
    """Numbers are rounded for reading. They are set right, as are the columns named in `right`."""
    rule = ["---:" if dtype.is_numeric() or name in right else "---" for name, dtype in frame.schema.items()]
    cells = pl.all().str.replace_all(_MARKUP, r"\$1")
    rows = _for_reading(frame).select(pl.concat_str(cells, separator=" | ")).to_series()
    head = [" | ".join(parts) for parts in (map(markdown_text, frame.columns), rule)]
    return "".join(f"| {row} |\n" for row in (*head * header, *rows))


def text(frame: pl.DataFrame) -> str:
    """Aligned columns under a heading, as wide as they need to be."""
    columns = []
    for column, dtype in zip(_for_reading(frame), frame.dtypes, strict=True):
        cells = pl.concat([pl.Series([printable(column.name)]), column])
        if dtype.is_numeric():
            columns.append(cells.str.pad_start(cells.str.len_chars().to_frame().max().item()))
        else:
            widths = {cell: cell_len(cell) for cell in cells.unique()}
            widest = max(widths.values())
            columns.append(cells.replace({cell: cell + " " * (widest - w) for cell, w in widths.items()}))
    rows = pl.select(pl.concat_str(columns, separator="  ").str.strip_chars_end() + "\n")
    return "".join(rows.to_series())


def pieces(form: str, batches: Batches, about: Mapping[str, object] = {}) -> Iterator[str]:
    """One table as csv, markdown, text or json, a batch at a time. JSON has `about` beside its `rows`."""
    if form == "json":
        yield from _json(batches, about)
        return
    for n, frame in enumerate(batches):
        yield text(frame) if form == "text" else (csv if form == "csv" else markdown)(frame, header=not n)


def _json(batches: Batches, about: Mapping[str, object]) -> Iterator[str]:
    yield json.dumps({**about, "rows": []}, allow_nan=False).removesuffix("]}")
    for n, frame in enumerate(batch for batch in batches if batch.height):
        rows = _RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", frame.write_json()[1:-1])
        yield "," * bool(n) + rows
    yield "]}\n"


def parquet(batches: Batches, file: BinaryIO) -> None:
    from polars.io.plugins import register_io_source

    frames = map(_cleaned, batches)
    first = next(frames)
    source = register_io_source(lambda *_: chain([first], frames), schema=first.schema)
    try:
        source.sink_parquet(file, row_group_size=max(first.height, 1000))
    except pl.exceptions.ComputeError as error:  # how polars reports a full disk
        raise OSError(str(error).splitlines()[0].rpartition(": ")[2]) from error
