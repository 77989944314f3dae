"""Filling the cache: on request, ahead of opening many ranks, and after the first answer."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import compress
from typing import NamedTuple

import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.cache.entry import OUTLINE, Allowance, Entry
from wavescope.metrics.cache.folder import Folder
from wavescope.metrics.cache.key import joint_key, key_of
from wavescope.metrics.cache.parts import parts_of
from wavescope.metrics.cache.rank import CachedRank
from wavescope.metrics.cache.tasks import Share
from wavescope.metrics.model.rank import Rank, Totals
from wavescope.metrics.model.table import RankSource, Wanted, every_counter
from wavescope.metrics.support import progress

# Starting a worker takes as long as reading several ranks, and each worker holds a rank in memory.
RANKS_PER_WORKER, MOST_WORKERS = 12, 8
_FAILURES_IN_A_ROW = 4


class Outcome(NamedTuple):
    built: int
    reused: int
    notices: list[Notice]


class _Digested(NamedTuple):
    key: str | None = None  # of the rank's entry, if it may have one
    was_missing: bool = False
    error: InputError | OSError | None = None


def _digest(folder: Folder, source: RankSource, wanted: Wanted = every_counter) -> _Digested:
    """Stores the wanted counters of one rank, and a trace's events. This is all that a worker does."""
    stored = _Digested()
    try:
        if (key := key_of(source, patient=True)) is None:
            source.read(lambda name: False)  # A reader may know better what is wrong.
            raise InputError(f"{source.files[0]} is still being written. Wait for the profiler.")
        folder.create()
        rank = CachedRank(source, Entry(folder, key, Allowance(0)), wanted, wanted)
        if rank.reading.faults:
            raise rank.reading.faults[0]
        if rank.entry:
            stored = _Digested(key, rank.save_parts(wanted))
            events = source.tables.get("events")
            if source.may_be_trace and events and (files := events.find()):
                rank.table("events", files)
    except InputError as error:
        # A subclass may not survive pickling, and a traceback would keep the rank in memory.
        return stored._replace(error=InputError(str(error)))
    except OSError as error:
        return stored._replace(error=error)
    return stored


def _is_missing(folder: Folder, wanted: Wanted, source: RankSource) -> bool:
    """Whether the rank can be stored, and the cache lacks some of it."""
    if source.summary or source.only_code or (key := key_of(source)) is None:
        return False
    entry = Entry(folder, key, Allowance(0))
    if wanted is not every_counter:  # Any opening stores the usual counters with the outline.
        return entry.lacks(OUTLINE)
    outline = entry.outline(source.files)
    return outline is None or any(map(entry.lacks, parts_of(tuple(outline.columns)).counters))


def _worker_count(missing: int) -> int:
    """0 where workers would not pay, or may not be started. Each counts as one of polars' threads."""
    count = min(missing // RANKS_PER_WORKER, pl.thread_pool_size(), MOST_WORKERS)
    if count < 2:
        return 0
    from wavescope.metrics.support.processes import may_start_workers

    return count if may_start_workers() else 0


def _digest_each(
    sources: Sequence[RankSource], folder: Folder, wanted: Wanted, workers: int
) -> Generator[_Digested, None, None]:
    digest = partial(_digest, folder, wanted=wanted)
    if workers:
        from wavescope.metrics.support.processes import in_processes

        yield from in_processes(digest, sources, workers)
    else:
        yield from map(digest, sources)


def stored_ahead(
    sources: Sequence[RankSource], folder: Folder | None, wanted: Wanted
) -> Generator[tuple[RankSource, bool], None, None]:
    """Each source once it is ready to be opened, and whether a worker has just stored it.

    What the workers cannot store is left to the caller, who reads it and meets the same fault.
    """
    missing, workers = [], 0
    if folder and _worker_count(len(sources)):
        missing = [_is_missing(folder, wanted, source) for source in sources]
        workers = _worker_count(sum(missing))
    ready = failures = 0
    if folder and workers:
        with closing(_digest_each(list(compress(sources, missing)), folder, wanted, workers)) as outcomes:
            # With a full disk or a small cap, each rank would be read twice.
            while ready < len(sources) and failures < _FAILURES_IN_A_ROW:
                stored = False
                if missing[ready]:
                    key = next(outcomes).key
                    stored = key is not None and not Entry(folder, key, Allowance(0)).lacks(OUTLINE)
                    failures = 0 if stored else failures + 1
                yield sources[ready], stored
                ready += 1
    yield from ((source, False) for source in sources[ready:])


def build(run: Sequence[RankSource], share: Share, folder: Folder) -> Outcome:
    """Every column of the share's ranks, one at a time in each process. A damaged rank costs only itself."""
    sources = [source for source in share.take(run) if not source.summary]
    entries, built, errors = [], 0, []
    done = 0
    # A whole entry is only verified, which is too little work for a process.
    workers = _worker_count(len(sources)) and _worker_count(
        sum(_is_missing(folder, every_counter, source) for source in sources)
    )
    name = (lambda: f"Digesting rank {done + 1} of {len(sources)}") if sources[1:] else ""
    with progress.stage(name), closing(_digest_each(sources, folder, every_counter, workers)) as outcomes:
        for key, was_missing, error in outcomes:
            if isinstance(error, OSError):
                raise InputError(
                    f"Cannot write the cache in {folder.path}: {error.strerror}. "
                    "WAVESCOPE_CACHE_DIR moves it."
                )
            entries += [Entry(folder, key, Allowance(0))] if key else []
            errors += [error] if error else []
            built += was_missing
            done = min(done + 1, len(sources) - 1)
            progress.advance("")
    if errors and not entries:
        raise errors[0]
    keys = {entry.key for entry in entries}
    stored = [file for file in folder.files() if file.key in keys and not file.draft]
    folder.evict(keys)
    notices = [Notice("damaged-file", str(error)) for error in errors]
    # Tasks whose own ranks fit would push out each other's, so the whole run is judged by this share.
    whole_run = sum(file.size for file in stored) / max(len(entries), 1) * (len(run) - len(errors))
    if lost := sum(entry.lacks(OUTLINE) for entry in entries):
        message = f"{lost} of {len(entries)} ranks do not fit the cache. Raise WAVESCOPE_CACHE_SIZE."
        notices.append(Notice("cache-full", message))
    elif whole_run > folder.cap:
        message = f"The {len(run)} ranks need about {whole_run / folder.cap:.1f} times the cache's size."
        notices.append(Notice("cache-full", f"{message} Raise WAVESCOPE_CACHE_SIZE."))
    return Outcome(built, len(entries) - built, notices)


class Saver:
    """Stores what the ranks of an open profile have read so far. A failure costs only the next opening."""

    def __init__(self, ranks: Sequence[Rank]) -> None:
        self._ranks, self._count = [rank for rank in ranks if isinstance(rank, CachedRank)], len(ranks)

    def has_unsaved(self) -> bool:
        return any(rank.unsaved() for rank in self._ranks)

    def totals(self, what: Sequence[object], add_up: Callable[[], Totals]) -> Totals:
        """Adding up hundreds of ranks takes longer than all else in a report, so it is an entry too."""
        entries = [rank.entry for rank in self._ranks if rank.entry]
        if len(entries) < self._count:
            return add_up()
        entry = Entry(entries[0].folder, joint_key([each.key for each in entries], what), Allowance(0))
        if not (totals := entry.totals()):
            totals = add_up()
            with suppress(OSError):
                entry.write_totals(totals)
                entries[0].written = True
        return totals

    def save(self) -> None:
        for rank in self._ranks:
            with suppress(OSError, InputError):
                rank.save()
        entries = [rank.entry for rank in self._ranks if rank.entry]
        if any(entry.written for entry in entries):
            entries[0].folder.evict({entry.key for entry in entries})
