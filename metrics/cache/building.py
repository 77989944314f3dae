"""Filling the cache: on request, and after a profile has given its first answer."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.cache.allowance import Allowance
from wavescope.metrics.cache.entry import OUTLINE, Entry
from wavescope.metrics.cache.folder import Folder
from wavescope.metrics.cache.key import joint_key, key_of
from wavescope.metrics.cache.rank import CachedRank
from wavescope.metrics.cache.tasks import Share
from wavescope.metrics.model.rank import Rank, Totals
from wavescope.metrics.model.table import RankSource
from wavescope.metrics.support import progress


class Outcome(NamedTuple):
    built: int
    reused: int
    notices: list[Notice]


def build(run: Sequence[RankSource], share: Share, folder: Folder) -> Outcome:
    """Every column of the share's ranks, one rank in memory at a time. A damaged rank costs only itself."""
    sources = [source for source in share.take(run) if not source.summary]
    entries, built, errors = [], 0, []
    for number, source in enumerate(sources, 1):
        try:
            with progress.stage(f"Digesting rank {number} of {len(sources)}" if sources[1:] else ""):
                if (key := key_of(source, patient=True)) is None:
                    source.read(lambda name: False)  # A reader may know better what is wrong.
                    raise InputError(f"{source.files[0]} is still being written. Wait for the profiler.")
                folder.create()
                entry = Entry(folder, key, Allowance(0))
                rank = CachedRank(source, entry, lambda name: True, lambda name: True)
                if rank.reading.faults:
                    raise rank.reading.faults[0]
                if rank.entry:
                    built += rank.save_every_part()
                    entries.append(entry)
                    if (
                        source.may_be_trace
                        and "events" in source.tables
                        and (files := source.tables["events"].find())
                    ):
                        rank.table("events", files)
        except InputError as error:
            errors.append(error)
        except OSError as error:
            raise InputError(
                f"Cannot write the cache in {folder.path}: {error.strerror}. WAVESCOPE_CACHE_DIR moves it."
            ) from None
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
