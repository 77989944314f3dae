"""How a rank's columns divide into parts, which are read and stored as a whole."""

from functools import lru_cache
from typing import NamedTuple

from wavescope.arch.formula import DISPATCH_COLUMNS
from wavescope.metrics.model.rank import usual_columns
from wavescope.metrics.model.table import Wanted

MAIN = "0"


class Parts(NamedTuple):
    """The ordinary counters are one part, and each per-channel event is another."""

    counters: dict[str, list[str]]
    totalled: dict[str, list[str]]  # the same, with the other columns that have totals
    of: dict[str, str]  # each totalled column's part

    def wanted(self, wanted: Wanted) -> list[str]:
        return [part for part, names in self.counters.items() if not names or wanted(names[0])]


@lru_cache(maxsize=8)
def parts_of(columns: tuple[str, ...]) -> Parts:
    """Ranks have the same thousands of columns, so they share one answer."""
    events: dict[str, list[str]] = {"": []}
    for name in columns:
        if name not in DISPATCH_COLUMNS:
            events.setdefault(name[: name.find("[") + 1], []).append(name)
    counters = {str(number): names for number, names in enumerate(events.values())}
    totalled = counters | {MAIN: usual_columns(columns)}
    return Parts(counters, totalled, {name: part for part, names in totalled.items() for name in names})
