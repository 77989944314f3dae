"""A build may hold different code under one name. Each such variant is a kernel of its own."""

import polars as pl

from wavescope.metrics.names.demangling import demangle_all


def variant_names(compiled: pl.DataFrame) -> pl.Series:
    """For each row of the `compiled` table, its kernel's name, such as `matmul #2`."""
    name = pl.col("symbol").replace_strict(demangle_all(compiled["symbol"].unique()), return_dtype=pl.String)
    return compiled.select(pl.concat_str(name, "variant", separator=" #", ignore_nulls=True)).to_series()
