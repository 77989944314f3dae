"""Frames as Markdown, JSON, Parquet and plain text, in which a user's text stays text."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextvars import copy_context
from itertools import chain
from typing import BinaryIO

import polars as pl
import polars.selectors as cs
from rich.cells import cell_len

from wavescope.metrics.export.flat import BATCH_CELLS, as_text, clean, csv_bytes
from wavescope.metrics.names.symbols import printable
from wavescope.metrics.support.threads import in_threads
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import fit, squeeze

_MARKUP = r"([\\`*_\[\]<>|~&$])"
# JSON allows these unescaped, but a terminal would obey them.
_RAW_IN_JSON = re.compile("[\x7f-\x9f]")
Batches = Iterable[pl.DataFrame]


def _for_reading(frame: pl.DataFrame) -> pl.DataFrame:
    """Every cell as text, with numbers rounded."""
    rounded = cs.float().map_elements(numbers.digits, return_dtype=pl.String).fill_null(numbers.UNKNOWN)
    return as_text(frame).with_columns(rounded).cast(pl.String).fill_null("")


def markdown_text(text: str) -> str:
    return re.sub(_MARKUP, r"\\\1", printable(text))


def markdown(frame: pl.DataFrame, header: bool = True, right: Collection[str] = ()) -> str:
    """Numbers are rounded for reading. They are set right, as are the columns named in `right`."""
    rule = ["---:" if dtype.is_numeric() or name in right else "---" for name, dtype in frame.schema.items()]
    cells = pl.all().str.replace_all(_MARKUP, r"\$1")
    rows = _for_reading(frame).select(pl.concat_str(cells, separator=" | ")).to_series()
    head = [" | ".join(parts) for parts in (map(markdown_text, frame.columns), rule)]
    return "".join(f"| {row} |\n" for row in (*head * header, *rows))


def text(frame: pl.DataFrame, width: int | None = None) -> str:
    """Aligned columns under a heading. Those that pass the width continue below, after the row's name."""
    columns: dict[str, pl.Series] = {}
    for column, dtype in zip(_for_reading(frame), frame.dtypes, strict=True):
        cells = pl.concat([pl.Series([printable(column.name)]), column])
        if dtype.is_numeric() and not (width and len(column.name) > width // 3):
            columns[column.name] = cells.str.pad_start(cells.str.len_chars().to_frame().max().item())
        else:
            widest = min(max(map(cell_len, cells.unique())), width // 3 if width else 10**6)
            columns[column.name] = cells.replace(
                {cell: fit(squeeze(cell, widest), widest).plain for cell in cells.unique()}
            )
    naming = [name for name in ("id", "label", "key") if name in columns][:1] or list(columns)[:1]
    # Each rank counts its dispatches from the start.
    naming = ["rank", "id"] if {"rank", "id"} <= columns.keys() and frame["rank"].count() else naming
    panels: list[list[str]] = [[]]
    for name in columns:
        if (
            width
            and panels[-1]
            and sum(cell_len(columns[each][0]) + 2 for each in (*panels[-1], name)) > width + 2
        ):
            panels.append([each for each in naming if each != name])
        panels[-1].append(name)
    lines = (
        pl.concat_str([columns[name] for name in dict.fromkeys(panel)], separator="  ") for panel in panels
    )
    return "\n".join("".join(pl.select(row.str.strip_chars_end() + "\n").to_series()) for row in lines)


def pieces(
    form: str, batches: Batches, about: Mapping[str, object] = {}, width: int | None = None
) -> Iterator[str]:
    """One table as csv, markdown, text or json, a batch at a time. JSON has `about` beside its `rows`."""
    if form == "csv":
        yield from map(bytes.decode, csv_pieces(batches))
        return
    small = chain.from_iterable(map(_slices, batches))
    if form == "json":
        yield from _json(small, about)
        return
    for n, frame in enumerate(small):
        yield text(frame, width) if form == "text" else markdown(frame, header=not n)


def csv_pieces(batches: Batches) -> Iterator[bytes]:
    return in_threads(lambda batch: csv_bytes(batch[1], header=not batch[0]), enumerate(batches), 2)


def _slices(frame: pl.DataFrame) -> Batches:
    """Outside of CSV, an empty cell takes room too."""
    return frame.iter_slices(BATCH_CELLS // frame.width + 1) if frame.height else [frame]


def _json(batches: Batches, about: Mapping[str, object]) -> Iterator[str]:
    yield json.dumps({**about, "rows": []}, allow_nan=False).removesuffix("]}")
    for n, frame in enumerate(batch for batch in batches if batch.height):
        rows = _RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", frame.write_json()[1:-1])
        yield ("," if n else "") + rows
    yield "]}\n"


def parquet(batches: Batches, file: BinaryIO) -> None:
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
