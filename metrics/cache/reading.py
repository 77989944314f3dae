"""A rank as read from its own files, which may be let go and read again."""

from collections.abc import Callable, Collection

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.cache.parts import parts_of
from wavescope.metrics.checks import check_rank
from wavescope.metrics.model.passes import LateLoss
from wavescope.metrics.model.rank import LoadedRank, Outline
from wavescope.metrics.model.table import RankSource, Wanted
from wavescope.metrics.support import watch


class Reading:
    def __init__(self, source: RankSource) -> None:
        self._source = source
        self._stamps = list(map(watch.stamp, source.files))
        self.rank: LoadedRank | None = None
        self.parts: set[str] = set()  # those that are in memory
        # Faults such as an I/O error cost this reading a file, and the next reading may not meet them.
        self.faults: list[InputError] = []
        # Whether the source's files alone decided the result. Only then may it be stored.
        self.repeatable = True
        self.warn: Callable[[Notice], None] = lambda notice: None

    def _read(self, wanted: Wanted) -> LoadedRank:
        # The checks read all but the per-channel counters.
        data = self._source.read(lambda name: "[" not in name or wanted(name))
        return LoadedRank(check_rank(data), self._source.rank)

    def first(self, wanted: Wanted) -> Outline:
        with watch.watching() as seen:
            self.rank = self._read(wanted)
        self.faults = seen.faults
        self.repeatable = not seen.faults and seen.files <= set(self._source.files)
        self.parts = set(parts_of(tuple(self.rank.outline.columns)).wanted(wanted))
        return self.rank.outline

    def again(self, counters: Collection[str], before: Outline) -> LoadedRank:
        """Raises InputError unless the files still hold the rank that `before` describes."""
        source = self._source
        with watch.watching() as seen:
            rank = self._read(set(counters).__contains__)
        for path, stamp in zip(source.files, self._stamps, strict=True):
            watch.check(path, stamp)
        same = rank.outline.groups.equals(before.groups) and set(rank.outline.columns) >= set(before.columns)
        self.note(seen.faults)
        faults = [fault for fault in seen.faults if not isinstance(fault, LateLoss)]
        if faults and not (same and self.faults):
            raise faults[0]
        if not same:
            raise watch.changed(source.files[0])
        return rank

    def note(self, faults: list[InputError]) -> None:
        """Takes account of what a reading after the first has met."""
        self.repeatable &= not faults
        for fault in faults:
            if isinstance(fault, LateLoss):
                self.warn(Notice("lost-records", str(fault)))

    def let_go(self) -> None:
        self.rank, self.parts = None, set()
