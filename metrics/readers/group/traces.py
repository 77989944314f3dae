"""torch.profiler, rocprof and rpd write a file for each process. Their stated ranks make recordings."""

from pathlib import Path

from wavescope.arch.errors import Notice, first_few
from wavescope.metrics.model.table import Candidate, RankSource
from wavescope.metrics.readers import names
from wavescope.metrics.readers.formats.traces import torch
from wavescope.metrics.readers.formats.traces.reader import source
from wavescope.metrics.readers.group import captures
from wavescope.metrics.readers.group.ranks import missing_ranks
from wavescope.metrics.readers.identify import DISPATCH_KINDS, TRACE_KINDS, File, Folder, Tree
from wavescope.metrics.readers.parsing import columns
from wavescope.metrics.support.grouping import group_by

# The ranks of one recording start within this of the others' end.
_TOGETHER_NS = 60 * 10**9


def in_tree(root: Path, tree: Tree) -> list[Candidate]:
    found: list[Candidate] = []
    # A folder comes before those below it.
    for folder in tree.values():
        if folder.path.name != names.CAPTURES or all(
            each.files[0].parent != folder.path.parent for each in found
        ):
            found += _in_folder(folder, tree)
    subfolders = [path for path in tree[root].subfolders if path.name != names.CAPTURES]
    if len(found) == 1 and found[0].path.parent == root and not subfolders:
        # The folder's name stands for its only trace, unless it may hold another profile.
        others = [file for file in tree[root].of_kind(*DISPATCH_KINDS) if file.kind != "torch"]
        if all(file.path in found[0].files for file in others):
            return [Candidate(root, found[0].sources, found[0].notices)]
    return found


def of_file(file: File, tree: Tree) -> Candidate:
    """The file alone, unless it is the only way to name one of several recordings."""
    folder = tree[file.path.parent]
    if file.kind != "torch":
        return Candidate(file.path, _sources(file, folder))
    if folder.of_kind("torch")[1:] and torch.stated(file.path, True).rank is not None:
        whole = [each for each in _in_folder(folder, tree) if each.path == file.path and each.sources[1:]]
        if whole:
            return whole[0]
    beside = [path for path in _captures_beside(folder, tree) if folder.path.name != names.CAPTURES]
    return captures.with_captures(
        Candidate(file.path, _sources(file, folder)), [] if file.path in beside else beside
    )


def _captures_beside(folder: Folder, tree: Tree) -> list[Path]:
    below = tree.get(folder.path / names.CAPTURES)
    return captures.in_folder(folder) + (captures.in_folder(below) if below else [])


def _in_folder(folder: Folder, tree: Tree) -> list[Candidate]:
    beside = _captures_beside(folder, tree)
    found = _recordings_in(folder._replace(files=[file for file in folder.files if file.path not in beside]))
    if not found and (own := [path for path in beside if path.parent == folder.path]):
        return [captures.alone(folder.path, own)]
    return [captures.with_captures(each, beside) for each in found]


def _recordings_in(folder: Folder) -> list[Candidate]:
    # With counters, rocprof's table is the better profile, and the run had no timeline.
    files = [f for f in folder.of_kind(*TRACE_KINDS) if not any(map(_has_counters, _table_beside(f, folder)))]
    traces = [file for file in files if file.kind == "torch"]
    stated = {file: torch.stated(file.path, bool(traces[1:])) for file in traces}
    ranks = [each.rank for each in stated.values()]
    unsure = [f for f in traces if traces[1:] and (stated[f].rank is None or ranks.count(stated[f].rank) > 1)]
    idle = [file for file in unsure if not torch.has_kernels(file.path)]
    idle = idle if len(idle) < len(files) else []
    ranked = {f: rank for f, (rank, _) in stated.items() if rank is not None and f not in idle}
    jobs = group_by(ranked, lambda file: stated[file].world_size).values()
    recordings = [each for job in jobs for each in _recordings(job, ranked)]
    recordings += [[file] for file in files if file not in ranked and file not in idle]
    found = []
    for recording in recordings:
        first, notices = recording[0], _left_out(recording, idle, folder)
        if not recording[1:]:
            found.append(Candidate(first.path, _sources(first, folder), tuple(notices)))
            continue
        recording.sort(key=ranked.__getitem__)
        sources = tuple(source("torch", (file.path,), ranked[file]) for file in recording)
        notices += missing_ranks({ranked[file] for file in recording}, range(stated[first].world_size or 0))
        found.append(Candidate(recording[0].path if recordings[1:] else folder.path, sources, tuple(notices)))
    return found


def _recordings(files: list[File], ranks: dict[File, int]) -> list[list[File]]:
    """A rank occurs once in a recording. Words in the names tell recordings apart, and else their times."""
    if len({ranks[file] for file in files}) == len(files):
        return [files]
    if len({ranks[file] for file in files}) == 1:
        return [[file] for file in files]
    families = list(group_by(files, lambda file: names.without_numbers(file.name)).values())
    if families[1:] and set.intersection(*({ranks[file] for file in family} for family in families)):
        return [each for family in families for each in _recordings(family, ranks)]
    spans = {file: torch.survey(file.path).span or (0, 0) for file in files}
    recordings: list[list[File]] = []
    for file in sorted(files, key=spans.__getitem__):
        free = [own for own in recordings if all(ranks[each] != ranks[file] for each in own)]
        pauses = [max(0, spans[file][0] - max(spans[each][1] for each in own)) for own in free]
        if free and min(pauses) <= _TOGETHER_NS:
            free[pauses.index(min(pauses))].append(file)
        else:
            recordings.append([file])
    return recordings


def _left_out(recording: list[File], idle: list[File], folder: Folder) -> list[Notice]:
    notices = []
    if left_out := tuple(file.name for file in idle):
        message = f"Left out {first_few(left_out)}, in which no GPU kernel was recorded."
        notices.append(Notice("other-profiles", message, left_out=left_out))
    alike = {names.without_numbers(file.name) for file in recording}
    unknown = (file for file in folder.files if file.kind in (None, "binary"))
    if lost := [file.name for file in unknown if names.without_numbers(file.name) in alike]:
        message = f"Left out {first_few(lost)}: it is empty or damaged. Copy it again, or record it again."
        notices.append(Notice("damaged-file", message))
    return notices


def _sources(file: File, folder: Folder) -> tuple[RankSource, ...]:
    """One source, or one for each process that was merged into the file."""
    files = (file.path, *_table_beside(file, folder))
    if file.kind != "torch":
        return (source(file.kind or "", files, None),)
    ranks = torch.survey(file.path).ranks if torch.may_be_merged(file.path) else ()
    if len(ranks) < 2:
        return (source("torch", files, torch.stated(file.path, False).rank),)
    is_labelled = None not in ranks and len(set(ranks)) == len(ranks)
    parts = [source("torch", files, rank if is_labelled else at, at) for at, rank in enumerate(ranks)]
    return tuple(sorted(parts, key=lambda part: part.rank or 0))


def _table_beside(file: File, folder: Folder) -> list[Path]:
    tables = folder.of_kind("wide") if file.kind == "rocprof-json" else []
    return [table.path for table in tables if table.stem == file.stem][:1]


def _has_counters(path: Path) -> bool:
    table = columns.sniff(path)
    return bool(table and columns.counters(table))
