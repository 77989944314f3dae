"""roofline.csv: the rates that benchmarks reached, a row for each GPU."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.readers import delimited

# Beyond this ratio, rows do not describe GPUs of one kind.
SAME_MODEL = 1.5


def find(folders: Iterable[Path]) -> Path | None:
    files = (file for folder in dict.fromkeys(folders) for file in sorted(folder.glob("[Rr]*")))
    return next((file for file in files if re.fullmatch(r"(?i)roofline\.csv(\.gz)?", file.name)), None)


def read(path: Path, quantities: Collection[str]) -> tuple[dict[str, float], list[str]]:
    """The median over the GPUs of each quantity that was measured, and remarks on the file."""
    wanted = {name.lower(): name for name in quantities}
    table = delimited.sniff(path, lambda names: any(name.lower() in wanted for name in names))
    if table is None or not table.first_row:
        raise InputError(f"{path} has no row of ceilings under names such as HBMBw.")
    found = [(wanted[name.lower()], n) for n, name in enumerate(table.names) if name.lower() in wanted]
    columns = {name: delimited.Column(position, "float") for name, position in found}
    if len(columns) < len(found):
        raise InputError(f"{path} has two columns for one ceiling.")
    frame, damage = delimited.read(table, columns)
    # The rows' `device` is a HIP ordinal, which cannot be matched to a dispatch's GPU id.
    measured = {column.name: kept for column in frame if len(kept := column.filter(column > 0))}
    medians = {name: pl.select(pl.lit(kept).median()).item() for name, kept in measured.items()}
    remarks = [notice.message for notice in damage]
    if any(max(kept) > SAME_MODEL * min(kept) for kept in measured.values()):
        remarks.append(f"The {frame.height} GPUs in {path} differ widely; the roofs are their medians.")
    return medians, remarks
