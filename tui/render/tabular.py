"""Frames as CSV and Markdown, in which a user's text stays text."""

import polars as pl
import polars.selectors as cs

from wavescope.metrics.names import printable
from wavescope.tui.render import numbers

# A spreadsheet runs a cell that starts so as a formula.
_FORMULA = r"^(\s*[=+\-@])"
_MARKUP = r"([\\`*_\[\]<>|~&$])"
_UNPRINTABLE = r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]"


def _as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists joined, and control characters made visible."""
    frame = frame.with_columns(cs.list().cast(pl.List(pl.String)).list.join(" "), cs.float().fill_nan(None))
    for column in frame.select(cs.string()):
        odd = column.filter(column.str.contains(_UNPRINTABLE)).unique()
        if len(odd):
            frame = frame.with_columns(column.replace({text: printable(text) for text in odd}))
    return frame


def csv(frame: pl.DataFrame) -> str:
    """Numbers are unrounded, and an unknown one is an empty cell."""
    return _as_text(frame).with_columns(cs.string().str.replace(_FORMULA, "'$1")).write_csv()


def markdown_text(text: str) -> str:
    escaped: str = pl.Series([printable(text)]).str.replace_all(_MARKUP, r"\$1").item()
    return escaped


def markdown(frame: pl.DataFrame) -> str:
    """Numbers are rounded for reading."""
    rule = ["---:" if dtype.is_numeric() else "---" for dtype in frame.dtypes]
    cells = _as_text(frame).with_columns(
        cs.string().str.replace_all(_MARKUP, r"\$1"),
        cs.float().map_elements(numbers.digits, return_dtype=pl.String).fill_null(numbers.UNKNOWN),
    )
    rows = cells.select(pl.concat_str(pl.all().cast(pl.String).fill_null(""), separator=" | ")).to_series()
    head = (" | ".join(parts) for parts in (map(markdown_text, frame.columns), rule))
    return "".join(f"| {row} |\n" for row in (*head, *rows))
