"""A result in any format, a piece at a time. The commands and the explorer's export share it."""

import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import copy_context
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import polars as pl

from wavescope.metrics.export.flat import BATCH_CELLS, clean, csv_bytes
from wavescope.metrics.outputs import Content
from wavescope.metrics.support.threads import in_threads

if TYPE_CHECKING:
    from wavescope.tui.render.page import Page
    from wavescope.tui.render.table import Table

# A file has no edge, so nothing in its tables is cut.
UNLIMITED = 100_000
# JSON allows these unescaped, but a terminal would obey them.
_RAW_IN_JSON = re.compile("[\x7f-\x9f]")


class Rows(NamedTuple):
    """A table with all of its columns. It comes in batches, since it may not fit in memory."""

    batches: Iterable[pl.DataFrame]
    about: Mapping[str, object] = {}  # what its JSON holds besides the rows
    layout: "Callable[[pl.DataFrame], Table] | None" = None  # for people; by default, every column
    if_empty: str = "No rows."


def content(result: "Page | Table | Rows", form: str, width: int = UNLIMITED) -> Content:
    """People get what a page or a table shows. Programs get the frame, which for a page is its first.

    As text, it takes only `Rows`, since a page's text depends on the screen.
    """
    if not isinstance(result, Rows):
        from wavescope.tui.render.page import Page, as_markdown

        page = result if isinstance(result, Page) else Page("", [result])
        if form == "markdown":
            return [as_markdown(page)]
        result = Rows([page.tables[0].data()])
    return partial(_parquet, result.batches) if form == "parquet" else pieces(result, form, width)


def pieces(rows: Rows, form: str, width: int = UNLIMITED) -> Iterator[str | bytes]:
    if form == "csv":
        return in_threads(lambda each: csv_bytes(each[1], header=not each[0]), enumerate(rows.batches), 2)
    small = chain.from_iterable(map(_slices, rows.batches))
    return (
        _json(small, rows.about)
        if form == "json"
        else _for_reading(rows._replace(batches=small), form, width)
    )


def _slices(frame: pl.DataFrame) -> Iterable[pl.DataFrame]:
    """Outside of CSV, an empty cell takes room too."""
    return frame.iter_slices(BATCH_CELLS // frame.width + 1) if frame.height else [frame]


def _for_reading(rows: Rows, form: str, width: int) -> Iterator[str]:
    """In text, a table with keys continues below where it passes the width."""
    from wavescope.tui.render.layout import plain_line
    from wavescope.tui.render.page import Gap, Page, as_text, markdown_rows
    from wavescope.tui.render.table import Table

    for number, frame in enumerate(rows.batches):
        if frame.is_empty():
            yield from (f"{line}\n" for line in textwrap.wrap(rows.if_empty, width))
            continue
        table = (rows.layout or Table.of)(frame)
        if form == "markdown":
            yield "".join(f"{row}\n" for row in markdown_rows(table, titled=not number))
            continue
        panels = table.panels(width, table.keys) if table.keys else [table]
        page = Page("", [block for panel in panels for block in (panel, Gap())])
        yield "".join(f"{plain_line(line)}\n" for line in as_text(page, width))


def _json(batches: Iterable[pl.DataFrame], about: Mapping[str, object]) -> Iterator[str]:
    yield json.dumps({**about, "rows": []}, allow_nan=False).removesuffix("]}")
    for n, frame in enumerate(batch for batch in batches if batch.height):
        rows = _RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", frame.write_json()[1:-1])
        yield ("," if n else "") + rows
    yield "]}\n"


def _parquet(batches: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    from polars.io.plugins import register_io_source

    frames = map(clean, batches)
    first = next(frames)
    context = copy_context()

    def every(*_: object) -> Iterator[pl.DataFrame]:
        """Polars asks on a thread of its own, where nobody would hear of the progress."""
        yield first
        while (frame := context.run(next, frames, None)) is not None:
            yield frame

    source = register_io_source(every, schema=first.schema)
    try:
        source.sink_parquet(file, row_group_size=max(first.height, 1000))
    except pl.exceptions.ComputeError as error:  # how polars reports a full disk
        raise OSError(str(error).splitlines()[0].rpartition(": ")[2]) from error
