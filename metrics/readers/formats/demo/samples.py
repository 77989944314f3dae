"""The demo's stochastic PC samples. They are synthetic, like its counters."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from wavescope.arch import data
from wavescope.metrics.model.table import OTHER_TABLES, TableData
from wavescope.metrics.readers.formats.demo.schedule import Record, load_workload

_SAMPLES_PER_MICROSECOND = 2.3
_FIRST_ADDRESS = 0x1900


class Site(NamedTuple):
    line: int
    instruction: str
    weight: float
    issued: float
    reason: str


class Listing(Record):
    sites: list[Site]
    file: str = ""


def sample_counts() -> TableData:
    """A kernel's samples are in proportion to its time."""
    listings = data.load(str(Path(__file__).with_name("samples.yaml")), dict[str, Listing])
    rows, address = [], _FIRST_ADDRESS
    for kernel in load_workload().kernels:
        listing = next(listing for part, listing in listings.items() if part in kernel.name)
        total = _SAMPLES_PER_MICROSECOND * sum(shape.launches * shape.us for shape in kernel.shapes)
        for site in listing.sites:
            address += 4 * (2 + len(site.instruction) % 7)
            source = f"solver/{listing.file}:{site.line}" if listing.file else None
            samples = total * site.weight / sum(each.weight for each in listing.sites)
            for issued, share, reason in ((True, site.issued, None), (False, 1 - site.issued, site.reason)):
                if count := round(samples * share):
                    rows.append((kernel.name, address, site.instruction, source, issued, reason, count, True))
    return TableData(pl.DataFrame(rows, OTHER_TABLES["samples"], orient="row"))
