"""roofline.csv: the rates that benchmarks reached, a row for each GPU."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import OTHER_TABLES, TableData
from wavescope.metrics.readers.parsing import delimited
from wavescope.metrics.readers.parsing.header import Column

# Beyond this ratio, rows do not describe GPUs of one kind.
SAME_MODEL = 1.5
# Bandwidths and operation rates. The columns that end in Low and High are their error bounds.
_QUANTITY = re.compile(r"(?i)\w+(bw|ops)")


def read_table(files: Sequence[Path]) -> TableData:
    """The median over the GPUs of each quantity that was measured."""
    path = files[0]
    frame, notices = _read(path)
    # The rows' `device` is a HIP ordinal, which cannot be matched to a dispatch's GPU id.
    measured = frame.unpivot(variable_name="quantity").filter(pl.col("value") > 0)
    quantities = measured.group_by("quantity", maintain_order=True)
    if quantities.agg(differs=pl.max("value") > SAME_MODEL * pl.min("value"))["differs"].any():
        message = f"The {frame.height} GPUs in {path.name} differ widely; the roofs are their medians."
        notices.append(Notice("mixed-devices", message))
    medians = quantities.median().cast(OTHER_TABLES["ceilings"])
    return TableData(medians, notices)


def _read(path: Path) -> tuple[pl.DataFrame, list[Notice]]:
    table = delimited.sniff(path, lambda names: any(map(_QUANTITY.fullmatch, names)))
    if table is None or not table.first_row:
        raise InputError(f"{path.name} has no row of ceilings under names such as HBMBw.")
    found = [(name.lower(), at) for at, name in enumerate(table.names) if _QUANTITY.fullmatch(name)]
    columns = {name: Column(position, "float") for name, position in found}
    if len(columns) < len(found):
        raise InputError(f"{path.name} has two columns for one ceiling.")
    return delimited.read(table, columns)
