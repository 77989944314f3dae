"""Giving each run a path that opens it and nothing else, and finding the run again from that path."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import Candidate
from wavescope.metrics.readers.formats.rocprofv3 import assembly, grouping, outputs
from wavescope.metrics.readers.formats.rocprofv3.grouping import Group
from wavescope.metrics.readers.formats.rocprofv3.outputs import Output
from wavescope.metrics.readers.formats.sdk.names import FILE_NAME
from wavescope.metrics.readers.parsing import limits
from wavescope.metrics.readers.search import candidates, ranks
from wavescope.metrics.readers.search.reader import Reader
from wavescope.metrics.readers.search.walk import Folder

# How the tables of other profilers start.
_OTHER_TABLES = ("pmc_perf", "results")


class Rocprofv3(Reader):
    def claim(self, folder: Folder) -> Collection[Path]:
        claimed = [file for file in folder.files if outputs.is_output(file)]
        self.files += claimed
        return claimed

    def find(self, root: Path, others: Sequence[Candidate]) -> list[Candidate]:
        # Numbered folders are read one by one: whether they are ranks is decided later, on evidence.
        homes = candidates.group_by(self.files, lambda file: ranks.numbered_folder(root, file.parent))
        return [each for home, files in homes.items() for each in _below(home, files)]

    def open_file(self, path: Path, siblings: Sequence[Path]) -> Candidate | None:
        """Its databases and JSON are known by their content, whatever they have been renamed to."""
        return _open_file(path, siblings)


def _below(root: Path, files: Sequence[Path]) -> list[Candidate]:
    """The runs among these files. If one cannot be read, each sub-folder is tried by itself."""
    try:
        groups = grouping.group(root, [each for each in outputs.collect(files) if not _is_by_product(each)])
        return [_candidate(address, run) for address, run in zip(_addresses(groups), groups, strict=True)]
    except InputError as error:
        branches = candidates.group_by(
            files, lambda file: Path(root, *file.parent.relative_to(root).parts[:1])
        )
        if list(branches) == [root]:
            return [candidates.unreadable(root, error)]
        return [each for branch, own in branches.items() for each in _below(branch, own)]


def _is_by_product(output: Output) -> bool:
    """Beside a thread trace, rocprofv3 writes a database even if it has no dispatches to put there."""
    beside = (entry.name for folder in {output.folder, output.folder.parent} for entry in _entries(folder))
    return (
        output.kinds[0] in ("rocpd", "json")
        and any("ui_output_agent_" in name or name.endswith(".att") for name in beside)
        and output.extent.idle
    )


def _open_file(path: Path, siblings: Sequence[Path]) -> Candidate | None:
    """One process's output, unless this file is the only way to name a larger run."""
    match = FILE_NAME.fullmatch(path.name)
    alike = [file for file in siblings if not match or file.name.startswith(match["prefix"])]
    alike = alike if match or outputs.renamed_kind(path) else []
    own = next((output for output in outputs.collect({path, *alike}) if path in output.files.values()), None)
    if own is None:
        kind = outputs.content_kind(path)
        if kind is None:
            return None
        own = Output(path.parent, path.name, {kind: path})
    elif path == own.lead and (run := _run_named_by(own, siblings)):
        return _candidate(path, run)
    kind = next(kind for kind, file in own.files.items() if file == path)
    if path == own.lead and own.per_process()[1:]:
        return Candidate(path, assembly.sources([[own]], inferred=False))
    return Candidate(path, (assembly.source([own], None, first=kind),))


def _candidate(path: Path, run: Group) -> Candidate:
    message = (
        f"{len(run.passes[0]):,} processes are taken as the ranks of one job, though no clock shows that "
        "they ran together. If they are separate runs, name the folder or file of one."
    )
    notices = [Notice("ranks-assumed", message)] if run.assumed else []
    return Candidate(path, assembly.sources(run.passes, run.inferred), (*notices, *_empty_passes(run)))


def _empty_passes(run: Group) -> Iterator[Notice]:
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
        entry.name.lower().startswith(_OTHER_TABLES)
        and ".csv" in entry.name
        and not FILE_NAME.fullmatch(entry.name)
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
                files.update(
                    entry for entry in _entries(folder) if FILE_NAME.fullmatch(entry.name) and entry.is_file()
                )
    near = [output for output in outputs.collect(files) if grouping.home_of(output) == home]
    groups = grouping.group(home, near)
    return next((run for path, run in zip(_addresses(groups), groups, strict=True) if path == own.lead), None)
