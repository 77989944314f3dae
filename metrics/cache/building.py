"""Filling the cache: on request, and after a profile has given its first answer."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics import progress
from wavescope.metrics.cache.entry import OUTLINE, Entry
from wavescope.metrics.cache.folder import Folder
from wavescope.metrics.cache.key import key_of
from wavescope.metrics.cache.lazy import Allowance, LazyShard
from wavescope.metrics.cache.tasks import Share
from wavescope.metrics.profile import Profile
from wavescope.metrics.table import Source


class Outcome(NamedTuple):
    built: int
    reused: int
    notices: list[Notice]


def build(run: Sequence[Source], share: Share, folder: Folder) -> Outcome:
    """Every column of the share's ranks, one rank in memory at a time. A damaged rank costs only itself."""
    sources = share.take(run)
    entries, built, errors = [], 0, []
    for number, source in enumerate(sources, 1):
        try:
            with progress.stage(f"Digesting rank {number} of {len(sources)}" * (len(sources) > 1)):
                if (key := key_of(source, patient=True)) is None:
                    source.read(lambda name: False)  # it says what is wrong, if it can
                    raise InputError(f"{source.files[0]} is still being written. Wait for the profiler.")
                folder.create()
                entry = Entry(folder, key)
                shard = LazyShard(source, entry, Allowance(0), lambda name: True, lambda name: True)
                if shard.faults:
                    raise shard.faults[0]
                if shard.entry:
                    built += shard.complete()
                    entries.append(entry)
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
    if lost := sum(entry.lacking(OUTLINE) for entry in entries):
        message = f"{lost} of {len(entries)} ranks do not fit the cache. Raise WAVESCOPE_CACHE_SIZE."
        notices.append(Notice("cache-full", message))
    elif whole_run > folder.cap:
        message = f"The {len(run)} ranks need about {whole_run / folder.cap:.1f} times the cache's size."
        notices.append(Notice("cache-full", f"{message} Raise WAVESCOPE_CACHE_SIZE."))
    return Outcome(built, len(entries) - built, notices)


def unsaved(profile: Profile) -> list[LazyShard]:
    return [shard for shard in profile.shards if isinstance(shard, LazyShard) and shard.unsaved()]


def save(profile: Profile) -> None:
    """Store what has been read so far. If that fails, it is not tried again, and nobody is troubled."""
    entries = [s.entry for s in profile.shards if isinstance(s, LazyShard) and s.entry]
    for shard in unsaved(profile):
        with suppress(OSError, InputError):
            shard.save()
        if shard.unsaved():
            shard.stop_saving()
    first = profile.shards[0]
    if isinstance(first, LazyShard) and first.entry and first.entry.pending:
        with suppress(OSError):
            if all(shard.is_current() for shard in profile.shards if isinstance(shard, LazyShard)):
                first.entry.write_pending()
    if any(entry.written for entry in entries):
        entries[0].folder.evict({entry.key for entry in entries})
