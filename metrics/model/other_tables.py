"""A profile's tables besides its dispatches, gathered from its ranks when they are first asked for."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.rank import OpenRank
from wavescope.metrics.model.table import OTHER_TABLES, TableData
from wavescope.metrics.support import watch

Places = dict[tuple[Path, ...], OpenRank]


def find_table(ranks: Sequence[OpenRank], name: str) -> Places:
    """The files that hold the table. Those that several ranks share count for the first of them."""
    places: Places = {}
    for rank in ranks:
        if name in rank.source.tables and (files := rank.source.tables[name].find()) is not None:
            places.setdefault(files, rank)
    return places


def read_table(places: Places, name: str) -> TableData:
    """With each row's `rank`. A rank that cannot be read leaves a notice, unless no rank can be."""
    frames, notices, errors, cached = [], [], [], True
    for files, rank in places.items():
        for path in files:
            if (since := rank.source.tables[name].stamps.get(path)) is not None:
                watch.check(path, since)
        try:
            table = rank.table(name, files)
        except InputError as error:
            errors.append(error)
            notices.append(Notice("damaged-file", str(error)))
        else:
            frames.append(table.frame.with_columns(rank=pl.lit(rank.number, pl.Int64)))
            notices += table.notices
            cached &= table.cached
    if errors and not frames:
        raise errors[0]
    nothing = pl.DataFrame(schema={**OTHER_TABLES[name], "rank": pl.Int64})
    return TableData(pl.concat(frames or [nothing]), list(dict.fromkeys(notices)), cached)
