"""Giving each run a path that opens it and nothing else, and finding the run again from that path."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from wavescope.arch.errors import Notice
from wavescope.metrics.readers import limits
from wavescope.metrics.readers.rocprofv3 import FILE_NAME, assembly, claims, grouping, outputs
from wavescope.metrics.readers.rocprofv3.grouping import Group
from wavescope.metrics.readers.rocprofv3.outputs import Output
from wavescope.metrics.table import Candidate

# How the tables of other profilers start.
_OTHER_TABLES = ("pmc_perf", "results")


def below(root: Path, files: Sequence[Path]) -> list[Candidate]:
    groups = grouping.group(root, outputs.collect(files))
    return [_candidate(address, run) for address, run in zip(_addresses(groups), groups, strict=True)]


def named(path: Path, siblings: Sequence[Path]) -> Candidate | None:
    """One process's output, unless this file is the only way to name a larger run."""
    match = FILE_NAME.fullmatch(path.name)
    alike = [file for file in siblings if match and file.name.startswith(match["prefix"])]
    own = next((output for output in outputs.collect({path, *alike}) if path in output.files.values()), None)
    if own is None:
        kind = outputs.content_kind(path)
        if kind is None:
            return None
        own = Output(path.parent, path.name, {kind: path})
    elif path == own.lead and (run := _run_named_by(own, siblings)):
        return _candidate(path, run)
    kind = next(kind for kind, file in own.files.items() if file == path)
    if kind == "counters" and own.per_process()[1:]:
        return Candidate(path, assembly.sources([[own]], inferred=False))
    return Candidate(path, (assembly.source([own], None, first=kind),))


def _candidate(path: Path, run: Group) -> Candidate:
    message = (
        f"{len(run.passes[0]):,} processes are taken as the ranks of one job, though no clock shows that "
        "they ran together. If they are separate runs, name the folder or file of one."
    )
    notices = [Notice("ranks-assumed", message)] * run.assumed + list(_fruitless_passes(run))
    return Candidate(path, assembly.sources(run.passes, run.inferred), tuple(notices))


def _fruitless_passes(run: Group) -> Iterator[Notice]:
    """Pass folders beside the run's own in which the profiler recorded the machine and nothing more."""
    own = {output.pass_folder for output in run.outputs}
    for folder in sorted(_entries(run.home) if any(own) else (), key=outputs.natural):
        if folder in own or not outputs.PASS_FOLDER.fullmatch(folder.name):
            continue
        files = (file for entry in _entries(folder) for file in (entry, *_entries(entry)))
        if {match.lastgroup for file in files if (match := FILE_NAME.fullmatch(file.name))} == {"agents"}:
            message = (
                f"The pass in {folder.name} is left out: it has only agent_info.csv, as when the GPU lacks "
                "one of its counters or the run was stopped. Record that pass again."
            )
            yield Notice("damaged-file", message)


def _addresses(groups: Sequence[Group]) -> list[Path]:
    """A folder that holds only that run, else the run's first file."""
    holders: dict[Path, set[int]] = {}
    for index, run in enumerate(groups):
        for folder in {output.folder for output in run.outputs}:
            for above in (folder, *folder.parents):
                holders.setdefault(above, set()).add(index)
    addresses = []
    for run in groups:
        common = Path(os.path.commonpath([output.folder for output in run.outputs]))
        own = (f for f in (run.home, common) if len(holders.get(f, ())) == 1 and _holds_only(f, holders))
        addresses.append(next(own, run.outputs[0].lead))
    return addresses


def _holds_only(folder: Path, ours: dict[Path, set[int]]) -> bool:
    """Whether the folder has nothing in which another profiler's output could be."""
    return not any(
        entry.name.lower().startswith(_OTHER_TABLES) and ".csv" in entry.name and not claims(entry.name)
        if entry.is_file()
        else entry not in ours and not entry.name.startswith(".")
        for entry in _entries(folder)
    )


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(folder.iterdir())
    return []


def _run_named_by(own: Output, siblings: Sequence[Path]) -> Group | None:
    home = grouping.home_of(own)
    files, folders = {own.lead, *siblings}, [home]
    if own.pass_folder:
        folders = [entry for entry in _entries(home) if outputs.PASS_FOLDER.fullmatch(entry.name)]
    if home != own.folder:
        hosts = (entry for folder in folders for entry in _entries(folder))
        for folder in [*folders, *islice(hosts, limits.FOLDERS_SEARCHED)]:
            with suppress(OSError):
                files.update(entry for entry in _entries(folder) if claims(entry.name) and entry.is_file())
    near = [output for output in outputs.collect(files) if grouping.home_of(output) == home]
    groups = grouping.group(home, near)
    return next((run for path, run in zip(_addresses(groups), groups, strict=True) if path == own.lead), None)
