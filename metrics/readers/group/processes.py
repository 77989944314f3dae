"""rocprofv3 writes files for each process and pass. Names, times and kernels tell which make one run."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import Candidate, RankSource, unreadable
from wavescope.metrics.readers import names
from wavescope.metrics.readers.formats.rocprofv3 import assembly
from wavescope.metrics.readers.group import evidence
from wavescope.metrics.readers.group.evidence import SAMPLE, Contents
from wavescope.metrics.readers.identify import CODE_KINDS, PROCESS_KINDS, File, Folder, Tree
from wavescope.metrics.readers.names import natural
from wavescope.metrics.readers.parsing import limits
from wavescope.metrics.readers.recording import Recording
from wavescope.metrics.support.grouping import group_by

# The longest pause between two processes' kernels within one launch. Starting the profiler again
# takes longer than the first; ranks, which have a GPU each, can be as far apart as the second.
_SAME_GPU_GAP_NS = 10**8
_OTHER_GPU_GAP_NS = 60 * 10**9
# Ranks share their work unevenly, but not by more than this in every kernel.
_GRID_RATIO = 4
# Copying resets file dates, so they can only speak against one job.
_HOSTS_GAP_SECONDS = 600
_HOST = re.compile(r"(?i)node|nid|host|gpu|cn")
_NOT_A_HOST = re.compile(r"(?i)run|test|try|trial|out|prof|result|case|exp|job|step|size|batch|v\d")
_HOST_NUMBERING = re.compile(r"(?i)\d+|(?<![a-z])[a-z](?![a-z])")
# The runtime's own copies and fills, which any program launches.
_RUNTIME_KERNELS = "__amd_rocclr_"

_activity = lru_cache(maxsize=2**14)(assembly.activity)


@dataclass(eq=False)
class _Run:
    home: Path
    # For each pass, the recordings of its processes.
    passes: list[list[Recording]]
    # True if only their kernels say that the passes belong together.
    inferred: bool = False
    # True if only their likeness says that its processes are ranks.
    assumed: bool = False

    @property
    def recordings(self) -> list[Recording]:
        return [each for own in self.passes for each in own]


def in_tree(root: Path, tree: Tree) -> list[Candidate]:
    # Numbered folders are read one by one: whether they are ranks is decided later, on evidence.
    found = (each for path in sorted(tree, key=natural) for each in _recordings(tree[path]))
    own = (each for each in found if not _is_by_product(each, tree))
    homes = group_by(own, lambda each: _numbered_folder(root, each.folder))
    return [run for home, recordings in homes.items() for run in _below(home, recordings, tree)]


def of_file(file: File, tree: Tree) -> Candidate | None:
    """One process's recording, unless this file is the only way to name a larger run."""
    path, kind = file.path, file.kind or ""
    near = _recordings(tree[path.parent])
    own = next((each for each in near if path in each.files.values()), None)
    if own is None and kind == "agents":
        return None
    if own and path == own.lead:
        for folder in (folder for folder in tree.values() if folder.path != path.parent):
            named = [each for each in folder.files if names.PROCESS_FILE.fullmatch(each.name)]
            near += _recordings(folder._replace(files=named))
        near = sorted((each for each in near if each.home == own.home), key=lambda each: natural(each.lead))
        runs = _runs(own.home, near)
        if run := dict(zip(_addresses(runs, tree), runs, strict=True)).get(path):
            return _candidate(path, run, tree)
        if _per_process(own)[1:]:
            return Candidate(path, _sources(_Run(own.home, [[own]])))
    own = own or Recording(path.parent, path.name, {kind: path})
    if kind != "agents":
        kinds = (kind, "trace", "agents") if kind in ("counters", "trace") else (kind,)
        own = replace(own, files={each: own.files[each] for each in kinds if each in own.files})
    return Candidate(path, (assembly.source([own], None),))


def _recordings(folder: Folder) -> list[Recording]:
    """A process's files share the start of their names. Renamed ones go together if no kind is repeated."""
    found: dict[str, Recording] = {}
    files, renamed = folder.of_kind(*PROCESS_KINDS), []
    for file in files:
        if (match := names.PROCESS_FILE.fullmatch(file.name)) and match.lastgroup == file.kind:
            own = found.setdefault(match["prefix"], Recording(folder.path, match["prefix"]))
            own.files.setdefault(file.kind or "", file.path)
        else:
            renamed.append((file.kind or "", file.path))
    if renamed and len({file.kind for file in files}) == len(files) and len(found) < 2:
        prefix = next(iter(found), renamed[0][1].name)
        found.setdefault(prefix, Recording(folder.path, prefix)).files.update(renamed)
    elif renamed:
        found |= {path.name: Recording(folder.path, path.name, {kind: path}) for kind, path in renamed}
        for own in found.values() if len(agents := folder.of_kind("agents")) == 1 else ():
            own.files.setdefault("agents", agents[0].path)
    others = folder.of_kind("calls", "copies", "samples")
    for own in found.values():
        # In a folder of one recording, any name will do.
        named = re.compile(rf"{re.escape(own.prefix)}[_ -]?(?i:(hip|hsa|rccl|marker|memory|pc)_)")
        mine = (file for file in others if len(files) <= len(own.files) or named.match(file.name))
        own.others = {file.path: file.kind or "" for file in mine}
    return [own for own in found.values() if own.kinds]


def _is_by_product(recording: Recording, tree: Tree) -> bool:
    """Beside a thread trace, rocprofv3 writes a database even if it has no dispatches to put there."""
    near = [tree[path] for path in (recording.folder, recording.folder.parent) if path in tree]
    traced = any(f.of_kind(*CODE_KINDS) or any("ui_output_" in s.name for s in f.subfolders) for f in near)
    return traced and recording.kinds[0] in ("rocpd", "json") and _activity(recording).idle


def _numbered_folder(root: Path, folder: Path) -> Path:
    """The innermost folder from the root to this one that may be a rank's and holds whole passes."""
    found = root
    for depth, name in enumerate(folder.parts[len(root.parts) :], len(root.parts) + 1):
        if names.PASS_FOLDER.fullmatch(name):
            break
        if name.isdigit() or names.stated_rank(name) is not None:
            found = Path(*folder.parts[:depth])
    return found


def _below(root: Path, recordings: list[Recording], tree: Tree) -> list[Candidate]:
    """The runs among these recordings. If one cannot be read, each sub-folder is tried by itself."""
    try:
        runs = _runs(root, recordings)
        return [_candidate(path, run, tree) for path, run in zip(_addresses(runs, tree), runs, strict=True)]
    except InputError as error:
        branches = group_by(recordings, lambda each: Path(root, *each.folder.relative_to(root).parts[:1]))
        if list(branches) == [root]:
            return [unreadable(root, error)]
        return [each for branch, own in branches.items() for each in _below(branch, own, tree)]


def _addresses(runs: Sequence[_Run], tree: Tree) -> Iterator[Path]:
    """A folder that holds only that run, else the run's first file."""
    holders: dict[Path, set[_Run]] = {}
    for run in runs:
        for folder in {each.folder for each in run.recordings}:
            for above in (folder, *folder.parents):
                holders.setdefault(above, set()).add(run)

    def holds_one(path: Path) -> bool:
        if len(holders.get(path, ())) != 1 or path not in tree:
            return False
        others = tree[path].of_kind("wide", "long")
        return not others and all(
            each in holders or _is_empty_pass(each, tree) for each in tree[path].subfolders
        )

    for run in runs:
        common = Path(os.path.commonpath([each.folder for each in run.recordings]))
        yield next(filter(holds_one, (run.home, common)), run.recordings[0].lead)


def _is_empty_pass(path: Path, tree: Tree) -> bool:
    """Whether it is a pass folder in which the profiler recorded the machine and nothing more."""
    if not names.PASS_FOLDER.fullmatch(path.name) or path not in tree:
        return False
    folders = (tree[each] for each in (path, *tree[path].subfolders) if each in tree)
    return {file.kind for folder in folders for file in folder.of_kind(*PROCESS_KINDS)} == {"agents"}


def _candidate(path: Path, run: _Run, tree: Tree) -> Candidate:
    message = (
        f"{len(run.passes[0]):,} processes are taken as the ranks of one job, though no clock shows that "
        "they ran together. If they are separate runs, name the folder or file of one."
    )
    notices = [Notice("ranks-assumed", message)] if run.assumed else []
    beside = tree[run.home].subfolders if run.passes[0][0].pass_folder and run.home in tree else []
    for folder in sorted((each for each in beside if _is_empty_pass(each, tree)), key=natural):
        message = (
            f"The pass in {folder.name} is left out: it has only agent_info.csv, as when the GPU lacks "
            "one of its counters or the run was stopped. Record that pass again."
        )
        notices.append(Notice("damaged-file", message))
    return Candidate(path, _sources(run), tuple(notices))


def _runs(root: Path, recordings: Sequence[Recording]) -> list[_Run]:
    def family(each: Recording) -> tuple[bool, str]:
        """The name without what tells processes apart: a pid or a rank."""
        numbers = r"\d+" if each.pass_folder or each.rank is not None else r"^\d+$|\d{3,}"
        return each.pass_folder is None, re.sub(numbers, "#", each.prefix)

    runs: list[_Run] = []
    for home, own in group_by(recordings, lambda e: e.home if e.home.is_relative_to(root) else root).items():
        runs += _join_passes([run for alike in group_by(own, family).values() for run in _split(home, alike)])
    return runs


def _by_pass(recordings: Iterable[Recording]) -> list[list[Recording]]:
    return list(group_by(recordings, lambda each: each.pass_folder).values())


def _by_folder(recordings: Iterable[Recording]) -> list[list[Recording]]:
    return list(group_by(recordings, lambda each: each.folder).values())


def _split(home: Path, family: list[Recording]) -> list[_Run]:
    """Recordings that are named alike are passes, ranks, or the same command run again."""
    # A launcher leaves files without kernels. Where all of a pass's are so, that is worth a warning.
    passes = (
        own[1:] and [each for each in own if not _activity(each).idle] or own[:1] for own in _by_pass(family)
    )
    family = [each for own in passes for each in own]
    places = [_launches(own) for own in _by_folder(family)]
    repeats = {len(launches) for launches in places}
    folders = [launches[0] for launches in places]
    if len(repeats) == 1 and (
        family[0].pass_folder or not folders[1:] or (repeats == {1} and _are_hosts(folders))
    ):
        runs = [[each for launch in nth for each in launch] for nth in zip(*places, strict=True)]
    else:
        runs = _in_turn([launch for launches in places for launch in launches])
    return [_Run(home, _by_pass(run), assumed=_is_assumed(run)) for run in runs]


def _distinct(keys: Sequence[object]) -> bool:
    return None not in keys and len(set(keys)) == len(keys)


def _host(recording: Recording) -> str:
    return "" if recording.folder == recording.pass_folder else recording.folder.name


def _is_assumed(run: list[Recording]) -> bool:
    """Whether nothing proves that its processes were started together."""
    if not run[1:] or run[0].pass_folder or _distinct([each.rank for each in run]):
        return False
    if (folders := _by_folder(run))[1:]:
        return not _name_their_hosts([own[0] for own in folders])
    spans = sorted((e.start, e.end or 0) for e in map(_activity, run) if e.start is not None)
    ends = accumulate((end for _, end in spans), max)
    pauses = (start - end for (start, _), end in zip(spans[1:], ends, strict=False))
    return not spans or any(pause > _SAME_GPU_GAP_NS for pause in pauses)


def _in_turn(launches: list[list[Recording]]) -> list[list[Recording]]:
    """After a run that was broken off, one host's clock shows where the passes start over."""
    firsts = [launch[0] for launch in launches]
    if len(set(map(_host, firsts))) > 1 or not all(e.pass_folder and _activity(e).start for e in firsts):
        return launches
    runs: list[list[Recording]] = []
    for launch in sorted(launches, key=lambda launch: _activity(launch[0]).start or 0):
        if not runs or natural(launch[0].pass_folder) <= natural(runs[-1][-1].pass_folder):
            runs.append([])
        runs[-1] += launch
    return runs


def _launches(recordings: list[Recording]) -> list[list[Recording]]:
    """One folder's recordings, split into those that ran at the same time, the earliest first."""
    if len(recordings) == 1 or _distinct([each.rank for each in recordings]):
        return [recordings]
    launches: list[list[Recording]] = []
    end, gpus = 0, set[int | None]()
    timed = [each for each in recordings if _activity(each).start is not None]
    for each in sorted(timed, key=lambda each: _activity(each).start or 0):
        start, own_end, gpu, _ = _activity(each)
        gap = _SAME_GPU_GAP_NS if gpu is None or gpu in gpus else _OTHER_GPU_GAP_NS
        pause = (start or 0) - end
        if not launches or pause > gap or (pause > _SAME_GPU_GAP_NS and not _alike([launches[-1][0], each])):
            launches.append([])
            gpus = set()
        launches[-1].append(each)
        end = max(end, own_end or 0)
        gpus.add(gpu)
    untimed, first = [each for each in recordings if _activity(each).start is None], recordings[0]
    if len(launches) <= 1 and (
        first.pass_folder or (first.prefix.isdigit() and (not untimed or _alike(timed[:1] + untimed)))
    ):
        return [recordings]
    return [sorted(own, key=lambda each: natural(each.prefix)) for own in launches] + [[e] for e in untimed]


def _join_passes(runs: list[_Run]) -> list[_Run]:
    """Joins the runs in one folder that launch the same kernels and measure other counters."""
    read = cache(lambda run: evidence.contents(assembly.source(run.passes[0][:1], None)))

    def fit(first: _Run, second: _Run) -> bool:
        one, other = read(first), read(second)
        if not (one and other and evidence.measure_other_counters(one, other)):
            return False
        same_gpu = all(one.system.get(key) == other.system.get(key) for key in ("gpu_arch", "cu_per_gpu"))
        common = (one.tally("grid_size") & other.tally("grid_size")).total()
        agree = common >= evidence.AGREEMENT * max(one.launches.height, other.launches.height)
        return same_gpu and agree and len(first.passes[0]) == len(second.passes[0])

    singles = [run for run in runs if len(run.passes) == 1 and run.passes[0][0].kinds[0] != "trace"]
    for near in group_by(
        singles, lambda r: r.home if r.passes[0][0].pass_folder else r.passes[0][0].folder
    ).values():
        size = sum(run.passes[0][0].lead.stat().st_size for run in near)
        if len(near) <= limits.COMPARED_RUNS and size <= limits.COMPARED_BYTES:
            for first, *others in list(evidence.as_passes(near, fit)):
                first.passes += [run.passes[0] for run in others]
                first.inferred = bool(others)
                runs = [run for run in runs if run not in others]
    return runs


@lru_cache(maxsize=SAMPLE)
def _contents(recording: Recording) -> Contents | None:
    is_small = recording.lead.stat().st_size <= limits.COMPARED_BYTES // SAMPLE
    return evidence.contents(assembly.source([recording], None)) if is_small else None


def _sample(recordings: Sequence[Recording]) -> list[Contents]:
    return list(filter(None, map(_contents, recordings[:SAMPLE])))


def _alike(recordings: Sequence[Recording]) -> bool:
    """False if their files show other counters, kernels or problem sizes."""
    sample, grids = _sample(recordings), []
    for run in sample:
        largest = run.launches.select("name", "grid_size").group_by("name").max().rows()
        grids.append({name: size or 0 for name, size in largest if not name.startswith(_RUNTIME_KERNELS)})
    for other in grids[1:]:
        fewest = min(len(grids[0]), len(other))
        sizes = [sorted((grids[0][name], other[name])) for name in grids[0].keys() & other.keys()]
        if fewest and (2 * len(sizes) < fewest or all(large > _GRID_RATIO * small for small, large in sizes)):
            return False
    return len({run.counters for run in sample}) < 2


def _name_their_hosts(firsts: Sequence[Recording]) -> bool:
    """Whether the files record one command, and each folder's name as its host."""
    systems = [run.system for run in _sample(firsts)]
    hosts = [system.get("hostname", "").partition(".")[0] for system in systems]
    named = hosts == [first.folder.name.partition(".")[0] for first in firsts[:SAMPLE]]
    return named and len({system.get("command") for system in systems}) == 1


def _are_hosts(folders: Sequence[Sequence[Recording]]) -> bool:
    """Whether the folders, given by their recordings, may be one job's nodes rather than separate runs."""
    firsts = [own[0] for own in folders]
    written = [first.lead.stat().st_mtime for first in firsts]
    if max(written) - min(written) >= _HOSTS_GAP_SECONDS:
        return False
    if _name_their_hosts(firsts):
        return True
    titles = sorted(first.folder.name for first in firsts)
    numbered = len({_HOST_NUMBERING.sub("", title) for title in titles}) == 1
    crowded = len(os.path.commonprefix(titles)) > 1 and all(own[1:] for own in folders)
    if not (numbered or crowded) or _NOT_A_HOST.match(titles[0]):
        return False
    if not _HOST.search(titles[0]) and evidence.ran_in_turn(_sample(firsts)):
        return False
    hosts = [run.system["hostname"] for run in _sample(firsts) if run.system.get("hostname")]
    return _distinct(hosts) and _alike(firsts)


def _per_process(recording: Recording) -> list[Recording]:
    """Itself, or a recording for each rank that was merged into its file."""
    return [replace(recording, process=process) for process in assembly.processes(recording)] or [recording]


def _sources(run: _Run) -> tuple[RankSource, ...]:
    """A source for each process, with its recording from each pass."""
    notices = []
    if run.inferred:
        leads = ", ".join(own[0].lead.name for own in run.passes)
        message = f"Read as passes of one run, since they launch the same kernels: {leads}."
        notices.append(Notice("joined-runs", message))
    passes = [[one for each in own for one in _per_process(each)] for own in run.passes]
    if all(len(own) == 1 for own in passes):
        return (assembly.source([own[0] for own in passes], None, notices),)
    stated = all(_distinct([each.rank for each in own]) for own in passes)
    fullest = max(passes, key=len)
    ranks: dict[int, list[Recording]] = {}
    placed = 0
    for own in passes:
        places = [each.rank or 0 for each in own] if stated else _places(own, fullest)
        if places is None:
            message = (
                f"{own[0].label} and the rest of its pass are left out: it has {len(own)} of "
                f"the {len(fullest)} processes, and nothing tells which. Record that pass again."
            )
            notices.append(Notice("damaged-file", message))
            continue
        placed += 1
        for place, each in zip(places, own, strict=True):
            ranks.setdefault(place, []).append(each)
    lacking = Notice("damaged-file", "A pass has no dispatches of this process, so its counters are unknown.")
    return tuple(
        assembly.source(own, rank, [*notices, lacking] if len(own) < placed else notices)
        for rank, own in sorted(ranks.items())
    )


def _places(recordings: Sequence[Recording], fullest: Sequence[Recording]) -> Sequence[int] | None:
    """Each process's rank. Pids differ between passes: go by host and GPU, else by the order of starting."""

    def host_and_gpu(each: Recording) -> tuple[str, int] | None:
        return None if (gpu := _activity(each).gpu) is None else (_host(each), gpu)

    ranks = {host_and_gpu(each): rank for rank, each in enumerate(fullest)}
    keys = [host_and_gpu(each) for each in recordings]
    if len(ranks) == len(fullest) and _distinct(keys) and set(keys) <= ranks.keys():
        return [ranks[each] for each in keys]
    return range(len(recordings)) if len(recordings) == len(fullest) else None
