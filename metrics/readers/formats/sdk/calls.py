"""rocprofv3's tables of API calls and markers."""

from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.parsing import columns, delimited
from wavescope.metrics.readers.parsing.header import Column


def kind_of_domain() -> pl.Expr:
    domain = pl.col("domain").str.to_uppercase()
    is_range = domain.str.starts_with("MARKER") & ~domain.str.contains("CONTROL|NAME")
    return (
        pl.when(domain.str.starts_with("HIP"))
        .then(pl.lit("call"))
        .when(is_range)
        .then(pl.lit("range"))
        .otherwise(pl.lit("inner"))
    )


def read_calls(path: Path) -> delimited.Rows:
    """Columns of the `events` table, and `process`."""
    table = delimited.sniff(path, lambda names: {"domain", "function"} <= set(map(str.lower, names)))
    fields = columns.fields(table, ("start", "end", "correlation", "thread", "process")) if table else {}
    if table is None or not {"start", "end", "correlation"} <= fields.keys():
        raise InputError(f"{path} has no header with Function, Correlation_Id and the two timestamps.")
    names = [name.lower() for name in table.names]
    texts = {"domain": Column(names.index("domain"), "text"), "name": Column(names.index("function"), "text")}
    frame, damage = delimited.read(table, fields | texts)
    return delimited.Rows(frame.cast({pl.Categorical: pl.String}).with_columns(kind=kind_of_domain()), damage)
