"""Reading a workload's files into one run. A damaged pass is left out, and the others are kept."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.passes import Pass
from wavescope.metrics.model.table import RankData, RankSource, Wanted
from wavescope.metrics.readers.counters import passes, wide
from wavescope.metrics.readers.parsing import columns, streams, sysinfo
from wavescope.metrics.support import progress
from wavescope.metrics.support.threads import in_threads

_Read = tuple[list[Pass], list[Notice]]


def single(
    layout: str, path: Path, sides: Sequence[Path], timestamps: Path | None, system: Path | None
) -> RankSource:
    """A file that holds all passes, with the level files and timestamps that complete it."""
    files = (path, *sides, *filter(None, [timestamps, system]))
    read = partial(_read_single, path, sides, timestamps, system)
    return RankSource(layout, files, read, early_timings=layout != "long")


def per_pass(layout: str, files: Sequence[Path], system: Path | None) -> RankSource:
    return RankSource(layout, (*files, *filter(None, [system])), partial(_read_per_pass, files, system))


def per_process(triples: Mapping[str, Sequence[Sequence[Path]]], system: Path | None) -> RankSource:
    """The native layout, given each pass's files by process."""
    files = [path for processes in triples.values() for triple in processes for path in triple]
    read = partial(_read_per_process, triples, system)
    return RankSource("native", (*filter(Path.exists, files), *filter(None, [system])), read)


def _read_single(
    path: Path, sides: Sequence[Path], timestamps: Path | None, system: Path | None, wanted: Wanted
) -> RankData:
    main = _read_file(path, wanted, stacked=True)
    jobs = {side.name: partial(_read_file, side, wanted, main=main[0][0]) for side in sides}
    outcomes = {path.name: main} | dict(zip(jobs, in_threads(_attempt, jobs.values()), strict=True))
    clock = timestamps and _attempt(partial(_read_file, timestamps, wanted))
    if main[0][0].dispatches["ns"].count():
        # The times were copied from that file, which now serves only to check them.
        return _assemble(outcomes, system, clock[0][0] if isinstance(clock, tuple) else None)
    return _assemble(outcomes | ({timestamps.name: clock} if timestamps and clock else {}), system)


def _read_per_pass(files: Sequence[Path], system: Path | None, wanted: Wanted) -> RankData:
    return _assemble(_read_together({path.name: partial(_read_file, path, wanted) for path in files}), system)


def _read_per_process(
    triples: Mapping[str, Sequence[Sequence[Path]]], system: Path | None, wanted: Wanted
) -> RankData:
    from wavescope.metrics.readers.formats.workload import native

    def read_pass(label: str) -> _Read:
        found, notices = native.read_pass(label, triples[label])
        return [found], notices

    return _assemble(_read_together({label: partial(read_pass, label) for label in triples}), system)


def _read_file(path: Path, wanted: Wanted, *, stacked: bool = False, main: Pass | None = None) -> _Read:
    table = columns.sniff(path)
    if table is None or len(columns.fields(table)) < 2:
        streams.refuse_empty(path)
        raise InputError(
            f"{path} is not a profile: no header names a kernel column (Kernel_Name or KernelName) "
            "and a dispatch's id, size or times. Copy it again, or record it again."
        )
    if not table.first_row:
        raise wide.no_dispatches(path)
    if columns.has(table, "countername"):
        from wavescope.metrics.readers.counters import long

        return long.read_long(table, wanted, stacked=stacked)
    found, notices = wide.read_pass(table, wanted, main)
    return [found], notices


def _attempt(job: Callable[[], _Read]) -> _Read | InputError:
    try:
        return job()
    except InputError as error:
        return error


def _read_together(jobs: Mapping[str, Callable[[], _Read]]) -> dict[str, _Read | InputError]:
    started: list[None] = []

    def attempt(job: Callable[[], _Read]) -> _Read | InputError:
        started.append(None)
        # Threads report in turns, so each names the latest pass and not its own.
        with progress.stage(lambda: f"Reading pass {len(started)} of {len(jobs)}"):
            return _attempt(job)

    return dict(zip(jobs, in_threads(attempt, jobs.values()), strict=True))


def _assemble(
    outcomes: Mapping[str, _Read | InputError], system_file: Path | None, clock: Pass | None = None
) -> RankData:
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
    dispatches, counters, unmatched = passes.join(parts, clock)
    system, damage = sysinfo.read(system_file)
    return RankData(dispatches, counters, system, notices + unmatched + damage)
