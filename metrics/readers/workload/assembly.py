"""Reading a workload's files into one run. A damaged pass costs only itself."""

from collections.abc import Callable, Container, Mapping, Sequence
from contextvars import copy_context
from functools import partial
from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics import progress
from wavescope.metrics.readers import columns, passes, sysinfo, wide
from wavescope.metrics.readers.passes import Pass
from wavescope.metrics.table import Run, Source, Wanted

_Read = tuple[list[Pass], list[Notice]]
# Unpacking a file takes one core; each file in hand holds a block or two in memory.
_MOST_FILES_AT_ONCE = 4
_WAKE_SECONDS = 0.1


def single(
    layout: str, path: Path, sides: Sequence[Path], timestamps: Sequence[Path], system: Path | None
) -> Source:
    """A file that holds all passes, with the level files and timestamps that complete it."""

    def read(wanted: Wanted) -> Run:
        main = _read_file(path, wanted, stacked=True)
        known = set(main[0][0].counters.names)
        jobs = {side.name: partial(_read_file, side, wanted, side=True, known=known) for side in sides}
        jobs |= {file.name: partial(_read_file, file, wanted) for file in timestamps}
        return _run({path.name: main} | {label: _attempt(job) for label, job in jobs.items()}, system)

    return Source(layout, (path, *sides, *timestamps, *filter(None, [system])), read)


def per_pass(layout: str, files: Sequence[Path], system: Path | None) -> Source:
    def read(wanted: Wanted) -> Run:
        return _run(_together({path.name: partial(_read_file, path, wanted) for path in files}), system)

    return Source(layout, (*files, *filter(None, [system])), read)


def per_process(triples: Mapping[str, Sequence[Sequence[Path]]], system: Path | None) -> Source:
    """The native layout, given each pass's files by process."""

    def read_pass(label: str) -> _Read:
        from wavescope.metrics.readers import native

        found, notices = native.read_pass(label, triples[label])
        return [found], notices

    def read(wanted: Wanted) -> Run:
        return _run(_together({label: partial(read_pass, label) for label in triples}), system)

    files = [path for processes in triples.values() for triple in processes for path in triple]
    return Source("native", (*filter(Path.exists, files), *filter(None, [system])), read)


def _read_file(
    path: Path, wanted: Wanted, *, stacked: bool = False, side: bool = False, known: Container[str] = ()
) -> _Read:
    table = columns.sniff(path)
    if table is None or len(columns.fields(table)) < 2:
        if path.stat().st_size == 0:
            raise InputError(f"{path} is empty. The profiler may have been stopped early; profile again.")
        raise InputError(
            f"{path} is not a profile: no header names a kernel column (Kernel_Name or KernelName) "
            "and a dispatch's id, size or times. Copy it again, or record it again."
        )
    if not table.first_row:
        raise wide.no_dispatches(path)
    if columns.has(table, "countername"):
        from wavescope.metrics.readers import long

        return long.read_long(table, wanted, stacked=stacked)
    found, notices = wide.read_pass(table, wanted, side=side, known=known)
    return [found], notices


def _attempt(job: Callable[[], _Read]) -> _Read | InputError:
    try:
        return job()
    except InputError as error:
        return error


def _together(jobs: Mapping[str, Callable[[], _Read]]) -> dict[str, _Read | InputError]:
    from concurrent.futures import ThreadPoolExecutor, wait

    started: list[None] = []

    def attempt(job: Callable[[], _Read]) -> _Read | InputError:
        started.append(None)
        # Threads report in turns, so each names the latest pass and not its own.
        with progress.stage(lambda: f"Reading pass {len(started)} of {len(jobs)}"):
            return _attempt(job)

    pool = ThreadPoolExecutor(min(_MOST_FILES_AT_ONCE, pl.thread_pool_size()))
    try:
        futures = [pool.submit(partial(copy_context().run, attempt, job)) for job in jobs.values()]
        results = {}
        for label, future in zip(jobs, futures, strict=True):
            # Once polars is imported, Ctrl-C does not end a wait without a timeout.
            while not future.done():
                wait([future], _WAKE_SECONDS)
            results[label] = future.result()
        return results
    finally:
        # After Ctrl-C, nobody should wait for the remaining files.
        pool.shutdown(wait=False, cancel_futures=True)


def _run(outcomes: Mapping[str, _Read | InputError], system_file: Path | None) -> Run:
    parts: list[Pass] = []
    notices: list[Notice] = []
    for label, outcome in outcomes.items():
        if isinstance(outcome, InputError):
            notices.append(Notice("damaged-file", f"The counters of {label} are left out. {outcome}"))
        else:
            parts += outcome[0]
            notices += outcome[1]
    if not parts:
        raise next(outcome for outcome in outcomes.values() if isinstance(outcome, InputError))
    dispatches, counters, unmatched = passes.join(parts)
    system, damage = sysinfo.read(system_file)
    return Run(dispatches, counters, system, notices + unmatched + damage)
