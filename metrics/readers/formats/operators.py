"""The files of `rocprof-compute profile --torch-trace`, which give a counter profile its operators."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.model.table import TableData, as_table
from wavescope.metrics.readers.formats.sdk.calls import read_calls
from wavescope.metrics.readers.parsing import columns, delimited

_ARGUMENTS = re.compile(r"\|args=(.*?)(\|\w*)?$")


def read_table(files: Sequence[Path]) -> TableData:
    markers, damage = read_calls(files[0])
    table = columns.sniff(files[1])
    fields = columns.fields(table, ("id", "name", "correlation", "process")) if table else {}
    if table is None or not {"id", "name", "correlation"} <= fields.keys():
        raise InputError(f"{files[1]} lacks a dispatch's id, kernel or correlation id.")
    launches = pl.concat(
        batch.frame.unique(maintain_order=True) for batch in delimited.batches(table, fields, damage)
    ).cast({pl.Categorical: pl.String})
    key = [name for name in ("process", "correlation") if name in fields and name in markers.columns]
    # Ids are unique only within a process, so each marker gets a number of its own.
    markers = markers.with_row_index("marker")
    launches = launches.unique(maintain_order=True).sort([*key[:-1], "id"], maintain_order=True)
    links = launches.join(markers.select(*key, "marker").unique(key), key, "left", maintain_order="left")
    texts = markers["name"].drop_nulls().unique()
    decoded = pl.DataFrame(
        [(text, *_decode(text)) for text in texts], dict.fromkeys(("text", "name", "dims"), str), orient="row"
    )
    operators = markers.rename({"name": "text"}).join(decoded, "text").with_columns(correlation="marker")
    frames = (
        operators.with_columns(kind=pl.lit("operator")),
        operators.filter(~pl.col("name").str.contains(r"::|^torch\.")).with_columns(kind=pl.lit("range")),
        links.select("name", kind=pl.lit("link"), correlation="marker"),
    )
    return TableData(as_table("events", *frames), damage)


def _decode(text: str) -> tuple[str, str | None]:
    """The innermost name, and the shapes of its inputs."""
    if ":#" in text and "|" not in text:
        return unquote(text.partition(":#")[0].rpartition("/")[2]), None
    name = re.sub(r"(?<!:):(?!:).*", "", text.partition("|")[0])
    # Arguments that are not tensors are the user's own values.
    shapes = re.findall(r"\w+\[[\dx]*\]", unquote(found[1])) if (found := _ARGUMENTS.search(text)) else []
    return unquote(name), ", ".join(shapes) or None
