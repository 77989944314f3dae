"""What a table's header tells: how its file is laid out, and where each column is."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from wavescope.metrics.readers.parsing import limits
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
    # Positions, each with a pattern. A row whose cell does not match is left out, whichever columns are read.
    keys: tuple[tuple[int, str], ...] = ()
    # Whether each row repeats its dispatch's fields, so that a row with an odd cell must go as a whole.
    repetitive: bool = False


class Column(NamedTuple):
    position: int
    kind: Kind


@lru_cache(maxsize=limits.COLUMNS)
def bare_name(name: str) -> str:
    """In lower case, with nothing but its letters and digits."""
    return re.sub(r"[\W_]", "", name.lower())


def known_columns(names: Sequence[str], known: Mapping[str, tuple[str, Kind]]) -> dict[str, Column]:
    """`known` has the field and the kind that each `bare_name` stands for."""
    found = ((at, known.get(bare_name(name))) for at, name in enumerate(names))
    return {field[0]: Column(at, field[1]) for at, field in found if field}
