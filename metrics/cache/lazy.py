"""A rank whose data comes from the cache where it can, and from its own files where it must."""

import threading
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from wavescope.arch.counters import composites
from wavescope.arch.errors import InputError
from wavescope.arch.formula import DISPATCH_COLUMNS
from wavescope.metrics.cache.entry import OUTLINE, Entry, chunks
from wavescope.metrics.cache.key import key_of
from wavescope.metrics.readers import watch
from wavescope.metrics.shard import LoadedShard, Outline, Totals, gathered, weighted_columns
from wavescope.metrics.table import Source, Wanted

MAIN = "0"


class Parts(NamedTuple):
    """Counters that are read and stored together: the ordinary ones, and each per-channel event."""

    counters: dict[str, list[str]]
    totalled: dict[str, list[str]]  # the same, with the other columns that have totals
    of: dict[str, str]  # each totalled column's part

    def wanted(self, wanted: Wanted) -> list[str]:
        return [part for part, names in self.counters.items() if not names or wanted(names[0])]


@lru_cache(maxsize=8)
def _parts(columns: tuple[str, ...]) -> Parts:
    events: dict[str, list[str]] = {"": []}
    for name in columns:
        if name not in DISPATCH_COLUMNS:
            events.setdefault(name[: name.find("[") + 1], []).append(name)
    counters = {str(number): names for number, names in enumerate(events.values())}
    ratios = [name for name in counters[MAIN] if name in composites() and composites()[name].ratio]
    made = [*DISPATCH_COLUMNS, *(column for name in ratios for column in weighted_columns(name))]
    totalled = counters | {MAIN: [*counters[MAIN], *made]}
    return Parts(counters, totalled, {name: part for part, names in totalled.items() for name in names})


class Allowance:
    """The bytes that the ranks of one profile may keep in memory between them."""

    def __init__(self, size: float) -> None:
        self._left = size

    def grants(self, size: float) -> bool:
        granted = size <= self._left
        self._left -= size * granted
        return granted


class LazyShard:
    """`soon` are the counters that any first scan for counters should take along."""

    def __init__(
        self, source: Source, entry: Entry | None, allowance: Allowance, first: Wanted, soon: Wanted
    ) -> None:
        self.rank, self.entry = source.rank, entry
        self._source, self._allowance, self._soon = source, allowance, soon
        self._lock = threading.RLock()
        self._frames: dict[tuple[str, str], pl.DataFrame] = {}
        self._totals: dict[str, Totals] = {}  # of a rank that had to be let go without being stored
        self._run: LoadedShard | None = None
        self._saving = entry is not None
        self._saved: set[str] = set()
        self._run_allowance: Allowance | None = None
        self._stamps = list(map(watch.stamp, source.files))
        self.faults: list[InputError] = []  # which cost this reading a file, and need not cost the next
        outline = entry.outline(source.files) if entry else None
        # What is not stored needs a scan anyway. Made now, it leaves out a damaged pass as a first one would.
        if outline is None or not all(map(self._is_stored, _parts(tuple(outline.columns)).wanted(first))):
            with watch.watching() as seen:
                self._run = LoadedShard(source.read(first), source.rank)
            self.faults = seen.faults
            if seen.faults or not seen.files <= set(source.files):
                self.entry, self._saving = None, False
        self.outline: Outline = self._run.outline if self._run else outline  # type: ignore[assignment]
        self.parts = _parts(tuple(self.outline.columns))
        self.rows = int(self.outline.groups["dispatches"].sum())
        self._in_hand = set(self.parts.wanted(first)) if self._run else set()

    @property
    def bytes_in_hand(self) -> int:
        return 8 * self.rows * sum(len(self.parts.totalled[part]) for part in self._in_hand)

    def _loaded(self, parts: Iterable[str]) -> LoadedShard:
        """The rank from its own files, with these parts read in one scan."""
        parts, run = set(parts), self._run
        # What is in hand must not wait for another thread's scan.
        if run and parts <= self._in_hand and run is self._run:
            return run
        with self._lock:
            new = parts - self._in_hand
            if new:
                soon = self.parts.wanted(self._soon)
                new.update(p for p in soon if p not in self._in_hand and not self._is_stored(p))
            names = [name for part in sorted(new) for name in self.parts.counters[part]]
            if self._run is None:
                self._run = self._read_again(names)
            if names:
                self._run.fetch(names)
            self._in_hand |= new
            return self._run

    def _read_again(self, names: Sequence[str]) -> LoadedShard:
        source = self._source
        with watch.watching() as seen:
            run = LoadedShard(source.read(set(names).__contains__), self.rank)
        for path, stamp in zip(source.files, self._stamps, strict=True):
            watch.check(path, stamp)
        now, then = run.outline, self.outline
        same = now.groups.equals(then.groups) and set(now.columns) >= set(then.columns)
        if seen.faults and not (same and self.faults):
            raise seen.faults[0]
        if not (same and self.is_current()):
            raise watch.changed(source.files[0])
        return run

    def _is_stored(self, part: str) -> bool:
        return self.entry is not None and not self.entry.lacking(part)

    def is_current(self) -> bool:
        return self.entry is None or key_of(self._source) == self.entry.key

    def _stored(self, part: str, sections: Sequence[str], keep: bool = True) -> list[pl.DataFrame] | None:
        if self.entry is None or part in self._in_hand:
            return None
        found = {name: self._frames[part, name] for name in sections if (part, name) in self._frames}
        if unread := [name for name in sections if name not in found]:
            if (frames := self.entry.frames(part, unread)) is None:
                return None
            for name, frame in zip(unread, frames, strict=True):
                found[name] = frame
                if keep and self._allowance.grants(8 * frame.height * frame.width):
                    self._frames[part, name] = frame
        return [found[name] for name in sections]

    def dispatches(self) -> pl.DataFrame:
        if run := self._run:
            return run.dispatches()
        stored = self._stored(OUTLINE, ["dispatches"])
        return stored[0] if stored else self._loaded(()).dispatches()

    def fetch(self, columns: Sequence[str]) -> pl.DataFrame:
        frame = gathered(self, self._counters, columns)
        self._settle()
        return frame

    def _counters(self, names: Sequence[str]) -> pl.DataFrame:
        asked, frames, unstored = set(names), [], []
        for part in {self.parts.of[name] for name in names}:
            pieces = enumerate(chunks(self.parts.counters[part], self.rows))
            stored = self._stored(part, [str(n) for n, piece in pieces if not asked.isdisjoint(piece)])
            frames += stored or []
            unstored += [] if stored else [part]
        if unstored:
            own = [name for name in names if self.parts.of[name] in unstored]
            frames.append(self._loaded(unstored).fetch(own))
        return _beside(frames)[list(names)]

    def totals(self, columns: Sequence[str]) -> Totals:
        by_part: dict[str | None, list[str]] = {}
        for name in columns:
            by_part.setdefault(self.parts.of.get(name), []).append(name)
        found, unstored = [], []
        for part, names in by_part.items():
            stored = (
                None
                if part is None
                else self._totals.get(part) or self._stored(part, ["sums", "counts"], False)
            )
            found += [Totals(*stored)] if stored else []
            unstored += [] if stored else names
        if unstored:
            found.append(Totals.by_group(self.fetch(unstored), self.dispatches()))
        return Totals(*(_beside(frames)[list(columns)] for frames in zip(*found, strict=True)))

    def unsaved(self) -> list[str]:
        """What is in memory and not in the cache."""
        held = [OUTLINE, *sorted(self._in_hand)] if self._run and self._saving else []
        return [part for part in held if part not in self._saved and not self._is_stored(part)]

    def save(self) -> None:
        """Raises OSError if the cache cannot be written."""
        entry, run, parts = self.entry, self._run, self.unsaved()
        # Counters shrink to less than half. An entry that alone passes the cap would only push out others.
        if (
            not (entry and run and parts)
            or self.bytes_in_hand / 2 > entry.folder.cap
            or not self.is_current()
        ):
            return
        for part in parts:
            if part == OUTLINE:
                entry.write_outline(run, self._source.files)
            else:
                entry.write_part(part, run, self.parts.counters[part], run.totals(self.parts.totalled[part]))
            self._saved.add(part)

    def stop_saving(self) -> None:
        self._saving = False

    def complete(self) -> bool:
        """Store every part. Returns whether any was missing."""
        assert self.entry
        for part in (OUTLINE, *self.parts.counters):
            self.entry.verify(part)
        missing = [part for part in (OUTLINE, *self.parts.counters) if self.entry.lacking(part)]
        if missing:
            self._loaded(part for part in missing if part != OUTLINE)
            self.save()
        return bool(missing)

    def limit_memory(self, allowance: Allowance) -> None:
        """From now on, let go of what was read from the files unless the allowance covers it."""
        self._run_allowance = allowance
        self._settle()

    def _settle(self) -> None:
        if not (self._run_allowance and self._run):
            return
        with self._lock:
            if not (self._run_allowance and self._run):
                return
            if self._run_allowance.grants(self.bytes_in_hand):
                self._run_allowance = None
                return
            try:
                self.save()
            except OSError:
                self.stop_saving()
            for part in self._in_hand - self._totals.keys():
                if not self._is_stored(part):
                    self._totals[part] = self._run.totals(self.parts.totalled[part])
            self._run, self._in_hand = None, set()


def _beside(frames: Collection[pl.DataFrame]) -> pl.DataFrame:
    first, *others = frames
    for frame in others:
        first = first.hstack(frame)
    return first
