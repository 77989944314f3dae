"""What a table's header tells: how its file is laid out, and where each column is."""

from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from wavescope.metrics.support import watch

# A "label" is text that repeats, held as a category. "digits" are timestamps, which Float64 would round:
# they stay text unless all are whole. A "detail" is a whole number that is not worth an error, only a null.
Kind = Literal["text", "label", "digits", "int", "detail", "float"]


class TableFile(msgspec.Struct, frozen=True):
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
    stamp: watch.Stamp


class Column(NamedTuple):
    position: int
    kind: Kind
