"""From a path on the command line to the profiles that it holds.

A workload is tried first, and the other readers are imported only if the path is not one.
"""

import stat
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.readers import candidates, columns, streams, workload
from wavescope.metrics.readers.walk import Folder, Walk
from wavescope.metrics.table import Candidate

_FEW_TABLES = 5
_WAY_OUT = "Give the folder that rocprof-compute, Omniperf, rocprofv3 or rocprof wrote, or one of its files."


class Found(list[Candidate]):
    """Profiles in natural order. `caveat` is a sentence if the search was incomplete, else empty."""

    def __init__(self, found: Iterable[Candidate], caveat: str = "") -> None:
        super().__init__(found)
        self.caveat = caveat


def discover(path: Path) -> Found:
    """The profiles at or below this path: at least one."""
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            return _in_folder(path)
        if not stat.S_ISREG(mode):
            raise InputError(f"{path} is not a regular file. Save the table to a file, and give that.")
        walk = Walk()
        named = _of_file(path, walk)
        return Found([candidates.with_notices(named, candidates.lost_links(named, walk.broken_links))])
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. {_WAY_OUT}") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from None


def _in_folder(path: Path) -> Found:
    walk = Walk()
    root = walk.listing(path)
    if own := workload.find(path, root.files):
        return _found(own, walk)
    from wavescope.metrics.readers import ranks

    found, files = _search(walk, root)
    found = sorted(ranks.merge(path, found), key=lambda each: ranks.natural(each.path))
    if not found:
        _refuse_unreadable(root.files)
        raise InputError(f"{path} holds no profile{_near_miss(files)}. {_caveat(walk) or _WAY_OUT}")
    own = [each for each in found if each.path == path]
    if len(own) == 1 and found[1:]:
        others = [str(each.path) for each in found if each.path != path]
        more = f" and {len(others) - 3:,} more" if others[3:] else ""
        notice = Notice("other-profiles", f"Not part of this profile: {', '.join(others[:3])}{more}.")
        found = [candidates.with_notices(own[0], [notice])]
    return _found(found, walk)


def _caveat(walk: Walk) -> str:
    gaps = "; ".join(walk.gaps)
    return gaps and f"There may be more: {gaps}. Name a folder nearer to the profile."


def _found(found: list[Candidate], walk: Walk) -> Found:
    caveat = _caveat(walk)
    notices = [Notice("search-incomplete", caveat)] if caveat else []
    found = [candidates.with_notices(each, candidates.lost_links(each, walk.broken_links)) for each in found]
    return Found((candidates.with_notices(each, notices) for each in found), caveat)


def _search(walk: Walk, root: Folder) -> tuple[list[Candidate], list[Path]]:
    """Every profile below a folder that is no workload, and the files that lie outside workloads."""
    from wavescope.metrics.readers import ranks, rocprof, rocprofv3, samples

    found: list[Candidate] = []
    raw: dict[Path, list[Path]] = {}
    rest: list[Path] = []
    for folder in chain([root], walk.below(root)):
        if folder is not root and (workloads := workload.find(folder.path, folder.files)):
            found += workloads
            folder.subfolders.clear()
            walk.found_folder()
            continue
        claimed: list[Path] = []
        for file in folder.files:
            (claimed if rocprofv3.claims(file.name) else rest).append(file)
        if claimed:
            # Numbered folders are read one by one: whether they are ranks is decided later, on evidence.
            raw.setdefault(ranks.numbered_folder(root.path, folder.path), []).extend(claimed)
            walk.found_folder()
    found += [each for home, files in raw.items() for each in _raw(home, files)]
    found += rocprof.find(root.path, rest, walk.tried_table)
    files = [*rest, *chain(*raw.values())]
    return found + samples.find(files, found), files


def _raw(root: Path, files: list[Path]) -> list[Candidate]:
    """rocprofv3's runs. If one cannot be read, each sub-folder is tried by itself."""
    from wavescope.metrics.readers import rocprofv3

    try:
        return rocprofv3.find(root, files)
    except InputError as error:
        branches: dict[Path, list[Path]] = {}
        for file in files:
            branch = root if file.parent == root else root / file.relative_to(root).parts[0]
            branches.setdefault(branch, []).append(file)
        if list(branches) == [root]:
            return [candidates.broken(root, error)]
        return [each for branch, own in branches.items() for each in _raw(branch, own)]


def _refuse_unreadable(files: list[Path]) -> None:
    """In a folder of a few tables, one that is empty or not text is the likely reason that none was found."""
    from wavescope.metrics.readers import rocprof

    tables = list(islice(filter(rocprof.may_be_table, files), _FEW_TABLES + 1))
    for table in tables if len(tables) <= _FEW_TABLES else ():
        _refuse_empty(table)
        columns.sniff(table)


def _refuse_empty(path: Path) -> None:
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty. The profiler may have been stopped early; profile again.")


def _near_miss(files: list[Path]) -> str:
    """What files that belong to a profiler, but hold no dispatches, say about the run."""
    names = " ".join(file.name.lower() for file in files)
    if "sysinfo.csv" in names or "agent_info.csv" in names:
        return ", only a record of the machine: the run captured no kernels, or was stopped early"
    return (
        ": there is no pmc_perf.csv, results file, counter collection, kernel trace or rocpd database in it"
    )


def _of_file(path: Path, walk: Walk) -> Candidate:
    _refuse_empty(path)
    files = sorted({path, *_listed(walk, path.parent).files})
    in_workload = any("pmc_perf" in file.name.lower() for file in files)
    found = None
    if "pmc_perf" not in path.name.lower():
        from wavescope.metrics.readers import rocprof, rocprofv3, samples

        # Its databases and JSON are known by their content, whatever they have been renamed to.
        if found := samples.open_file(path, files) or rocprofv3.open_file(path, files):
            return found
        if rocprof.is_pass_folder(path.parent):
            home = _listed(walk, path.parent.parent)
            folders = [home.path / entry.name for entry in home.subfolders]
            others = [
                file for each in filter(rocprof.is_pass_folder, folders) for file in _listed(walk, each).files
            ]
            found = rocprof.open_file(path, [*home.files, *others], walk.tried_table)
        elif not in_workload:
            found = rocprof.open_file(path, files, walk.tried_table)
    if found is None and path.suffix.lower() != ".db":
        found = workload.open_file(path, files)
    if found is None:
        raise InputError(f"{path} is not a profile: {_why_not(path)}. {_WAY_OUT}")
    return found


def _listed(walk: Walk, path: Path) -> Folder:
    """A file can be readable in a folder that is not."""
    with suppress(PermissionError):
        return walk.listing(path)
    return Folder(path, [], [])


def _why_not(path: Path) -> str:
    name = streams.stem(path).lower()
    if name.endswith("stats"):
        return "it is a summary, without single dispatches"
    if name.endswith(("sysinfo", "agent_info", "roofline")):
        return "it describes the machine, not the run"
    if path.suffix.lower() in (".db", ".json") or columns.sniff(path):
        return "it holds no dispatches that a profiler recorded"
    return "no header names a kernel column (Kernel_Name or KernelName) and a dispatch's id, size or times"
