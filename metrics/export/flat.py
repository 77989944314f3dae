"""Frames as flat text, in which a user's text stays text."""

import io
import math
from itertools import groupby

import polars as pl
import polars.selectors as cs

from wavescope.metrics.names.symbols import printable

# The cells with a value in one batch of a long table.
BATCH_CELLS = 2_000_000
# A spreadsheet runs a cell that starts so as a formula.
_FORMULA = r"^(\s*[=+\-@])"
_QUOTED = r'[",\r\n]|^$'
_NEEDS_CARE = f"{_FORMULA}|{_QUOTED}"
_UNPRINTABLE = r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]"


def clean(frame: pl.DataFrame) -> pl.DataFrame:
    """Control characters made visible, and what is not a finite number made unknown."""
    changed = []
    for column in frame.get_columns():
        if column.null_count() == len(column):
            continue
        if column.dtype.is_float() and not math.isfinite(column.sum()):
            changed.append(column.set(~column.is_finite().fill_null(True), None))
        elif column.dtype == pl.String and len(odd := column.filter(column.str.contains(_UNPRINTABLE))):
            changed.append(column.replace({text: printable(text) for text in odd.unique()}))
    return frame.with_columns(changed) if changed else frame


def as_text(frame: pl.DataFrame) -> pl.DataFrame:
    return clean(frame.with_columns(cs.list().cast(pl.List(pl.String)).list.join("; ")))


def csv(frame: pl.DataFrame) -> str:
    return csv_bytes(frame).decode()


def csv_bytes(frame: pl.DataFrame, header: bool = True) -> bytes:
    """Numbers are unrounded, and an unknown one is an empty cell."""
    cells: list[pl.Series] = []
    # A trace has no value for hundreds of metrics. Each run of them is written as one text of commas.
    for empty, run in groupby(frame.get_columns(), lambda column: column.null_count() == len(column)):
        own = list(run)
        commas = pl.Series(own[0].name, ["," * (len(own) - 1)])
        cells += [commas.new_from_index(0, frame.height)] if empty else map(_written, own)
    # A pinned formula's column is named `=...`.
    names = _written(pl.Series(frame.columns, dtype=pl.String)).str.join(",").item() + "\n" if header else ""
    text = io.BytesIO()
    text.write(names.encode())
    pl.DataFrame(cells).write_csv(text, include_header=False, quote_style="never")
    return text.getvalue()


def _written(column: pl.Series) -> pl.Series:
    if column.dtype.is_integer() or (column.dtype.is_float() and math.isfinite(column.sum())):
        return column
    column = as_text(column.to_frame()).to_series()
    if column.dtype.is_numeric() or not (column := column.cast(pl.String)).str.contains(_NEEDS_CARE).any():
        return column
    text = pl.first().str.replace(_FORMULA, "'$1")
    quoted = pl.format('"{}"', text.str.replace_all('"', '""', literal=True))
    written = pl.when(text.str.contains(_QUOTED)).then(quoted).otherwise(text)
    return column.to_frame().select(written.alias(column.name)).to_series()
