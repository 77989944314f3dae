"""From a row per dispatch and counter to a column per counter."""

from collections.abc import Iterable, Sequence

import polars as pl

from wavescope.metrics.readers.parsing import columns


def identity(fields: pl.DataFrame) -> list[str]:
    """The fields that agree in rows that were measured together."""
    key = ("process", "id" if "id" in fields.columns else "correlation", "gpu", "name", "start")
    return [name for name in key if name in fields.columns]


def distinct(fields: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """The different measurements in order of appearance, and for each given row its place among them."""
    return first_rows(fields, identity(fields))


def first_rows(frame: pl.DataFrame, key: Sequence[str]) -> tuple[pl.DataFrame, pl.Series]:
    """The first row with each key, and for each given row the place of its key among those."""
    if "id" in key and frame["id"].n_unique() == frame.height:
        return frame, pl.int_range(frame.height, dtype=pl.UInt32, eager=True)
    first = frame.with_row_index("at").select(pl.col("at").min().over(key)).to_series()
    return frame[first.unique().sort()], first.rank("dense") - 1


def canonical(written: Iterable[str]) -> dict[str, str]:
    """Each counter's proper name, by the name as it is written."""
    return {
        name: name.upper().replace(" ", "_") if name.endswith("]") else columns.counter_name(name)
        for name in written
    }


def spread(cells: pl.DataFrame, height: int, *, summed: bool = False) -> dict[str, pl.Series]:
    """A Float64 column for each counter in `cells` (row, counter, value). Of repeats, the last counts."""
    cells = cells.drop_nulls()
    if summed:
        cells = cells.group_by("counter", "row", maintain_order=True).agg(pl.col("value").sum())
    every_row = pl.int_range(height, eager=True).cast(cells["row"].dtype)
    found = {}
    for name, rows, values in _by_counter(cells):
        if not rows.equals(every_row):
            values = values.clear(height).scatter(rows, values)
        found[name] = values.alias(name)
    return found


def _by_counter(cells: pl.DataFrame) -> Iterable[tuple[str, pl.Series, pl.Series]]:
    lists = cells.group_by("counter", maintain_order=True).agg("row", pl.col("value").cast(pl.Float64))
    return zip(*lists.get_columns(), strict=True)


def whole_sums(cells: pl.DataFrame, dispatch: str) -> pl.DataFrame:
    """A sum that has lost some of its hardware instances would pass for a measurement, so it goes."""
    counted = cells.with_columns(instances=pl.col("value").count().over(dispatch, "counter"))
    return counted.filter(pl.col("instances") == pl.col("instances").max().over("counter")).drop("instances")
