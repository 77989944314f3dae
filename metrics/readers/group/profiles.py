"""Hands each kind of file to the rules that group it. Those are imported only where their files occur."""

from collections import Counter
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from wavescope.arch.errors import Notice, first_few
from wavescope.metrics.model.table import Candidate, RankSource
from wavescope.metrics.readers import names
from wavescope.metrics.readers.group import workloads
from wavescope.metrics.readers.identify import (
    BY_KIND,
    CODE_KINDS,
    DISPATCH_KINDS,
    PROCESS_KINDS,
    TRACE_KINDS,
    File,
    Folder,
    Tree,
)
from wavescope.metrics.readers.parsing import heads

# Where there is no other profile, so many text files are searched beyond their heads.
_SEARCHED_FILES = 16


def in_tree(root: Path, tree: Tree, found: list[Candidate]) -> list[Candidate]:
    """All profiles in natural order. `found` are the workloads, whose folders hold no other."""
    owned = {each.path for each in found}
    rest = {path: folder for path, folder in tree.items() if owned.isdisjoint((path, *path.parents))}
    found = [_with_unfinished_passes(each, tree) for each in found]
    if any(folder.files for folder in rest.values()):
        found += _others(root, {path: _without_copies(folder) for path, folder in rest.items()}, found)
        found = [each.with_notices(*_left_out(each, rest)) for each in found]
    if len(found) < 2:
        return found
    from wavescope.metrics.readers.group import programs, ranks

    # A folder cannot stand for two profiles.
    uses = Counter(each.path for each in found if not each.is_code)
    found = [
        replace(e, path=e.files[0]) if uses[e.path] > 1 and e.files and not e.is_code else e for e in found
    ]
    runs = ranks.merge(root, [each for each in found if not each.is_code], tree)
    found = programs.join(root, [*runs, *(each for each in found if each.is_code)])
    found.sort(key=lambda each: names.natural(each.path))
    own = [each for each in found if each.path == root and not each.is_code]
    if len(own) == 1 and found[1:]:
        others = [each.path for each in found if each.path != root]
        message = f"Not part of this profile: {first_few(list(map(str, others)))}."
        left_out = tuple(path.name for path in others)
        return [own[0].with_notices(Notice("other-profiles", message, left_out=left_out))]
    return found


def _others(root: Path, tree: Tree, known: list[Candidate]) -> list[Candidate]:
    files = [file for folder in tree.values() for file in folder.files]
    kinds = {file.kind for file in files}
    found: list[Candidate] = []
    if kinds.intersection(CODE_KINDS):
        from wavescope.metrics.readers.group import programs

        found += programs.thread_traces(root, tree)
    if kinds.intersection(TRACE_KINDS):
        from wavescope.metrics.readers.group import traces

        found += traces.in_tree(root, tree)
    if kinds.intersection(PROCESS_KINDS):
        from wavescope.metrics.readers.group import processes

        found += processes.in_tree(root, tree)
    if "wide" in kinds:
        from wavescope.metrics.readers.group import tables

        found += tables.in_tree(root, tree, {file for each in found for file in each.files})
    found += filter(None, (workloads.table_alone(f, tree[f.path.parent]) for f in files if f.kind == "long"))
    found += _lone_files(files, tree, [*known, *found])
    if known or found:
        return found
    texts = [f for f in files if f.name.lower().endswith((".txt", ".log")) and f.kind != "compiled"]
    sources = ((file, _source(file, tree)) for file in texts[:_SEARCHED_FILES])
    return [Candidate(file.path, (source,)) for file, source in sources if source]


def _lone_files(files: list[File], tree: Tree, others: list[Candidate]) -> list[Candidate]:
    """Files that are a profile by themselves, unless they only repeat one that was found."""
    used = {file for each in others for file in each.files}
    homes = {file.parent for file in used}
    processes = {(f.parent, m["prefix"]) for f in used if (m := names.PROCESS_FILE.fullmatch(f.name))}
    found: dict[Path, RankSource] = {}
    for file in files:
        if match := names.SAMPLE_TABLE.fullmatch(file.name):
            is_alone = (file.path.parent, match["prefix"]) not in processes
        elif file.kind == "listing":
            # rocprof makes its CSV from the listings below it.
            is_alone = homes.isdisjoint(file.path.parents)
        elif file.kind == "statistics":
            is_alone = file.path.parent not in homes
        else:
            is_alone = file.kind in BY_KIND and bool(BY_KIND[file.kind].reader)
        if is_alone and (source := _source(file, tree)):
            found[file.path] = source
    crowd = Counter(folder for path in (*used, *found) for folder in path.parents)
    return [Candidate(path if crowd[path.parent] > 1 else path.parent, (own,)) for path, own in found.items()]


def _source(file: File, tree: Tree) -> RankSource | None:
    kind, beside = file.kind, tree[file.path.parent]
    if kind in (*CODE_KINDS, "compiled"):
        from wavescope.metrics.readers.formats.code.reader import compiled, thread_traces

        return compiled([file.path]) if kind == "compiled" else thread_traces([file.path])
    # A program may print much before rocprof lists its first kernel.
    if kind in (None, "export") and b"kernel-name(" in heads.head(file.path, 2**22):
        kind = "listing"
    if kind not in BY_KIND or not BY_KIND[kind].reader:
        return None
    module = import_module(f"wavescope.metrics.readers.formats.{BY_KIND[kind].reader}")
    source: RankSource | None = module.source(file.path, beside)
    return source


def of_file(file: File, tree: Tree) -> Candidate | None:
    """What a named file opens as. `tree` has the folders in which the rest of its run may lie."""
    folder = tree[file.path.parent]
    if file.kind in TRACE_KINDS:
        from wavescope.metrics.readers.group import traces

        return traces.of_file(file, tree)
    if file.kind in PROCESS_KINDS:
        from wavescope.metrics.readers.group import processes

        return processes.of_file(file, tree)
    if file.kind == "wide" and not workloads.in_folder(folder):
        from wavescope.metrics.readers.group import tables

        if run := tables.of_file(file, tree):
            return run
    if file.kind is None and file.path.suffix == ".json":
        # A thread trace's files about waves mean nothing without its table.
        is_part = names.THREAD_TRACE_PART.fullmatch(file.name)
        source = next((_source(code, tree) for code in folder.of_kind("code") if is_part), None)
    else:
        source = _source(file, tree) or _build_log(file)
    return Candidate(file.path, (source,)) if source else workloads.table_alone(file, folder)


def _build_log(file: File) -> RankSource | None:
    if file.kind not in (None, "export") or names.USUAL.fullmatch(file.name):
        return None
    from wavescope.metrics.readers.formats.code import reader, remarks

    return reader.compiled([file.path], are_logs=True) if remarks.has_remarks(file.path) else None


def _with_unfinished_passes(workload: Candidate, tree: Tree) -> Candidate:
    """rocprof-compute records each pass in a folder of its own, and converts it afterwards."""
    if (top := workload.path / workloads.UNFINISHED) not in tree:
        return workload
    from wavescope.metrics.readers.group import processes
    from wavescope.metrics.readers.group.more_passes import with_passes

    for run in processes.in_tree(top, {path: tree[path] for path in tree if path.is_relative_to(top)}):
        if len(run.sources) == 1 and workload.sources[0].format in ("per-pass", "wide-passes"):
            workload = with_passes(workload, [run], optional=True)
        else:
            message = f"{run.path} holds passes that are not part of this profile. --with adds them."
            workload = workload.with_notices(Notice("other-profiles", message))
    return workload


def _without_copies(folder: Folder) -> Folder:
    """A file such as results.csv.1 is a spare copy if results.csv is there too."""
    usual = {file.stem for file in folder.files if names.USUAL.fullmatch(file.name)}
    copies = {f for f in folder.files if f.stem in usual and not names.USUAL.fullmatch(f.name)}
    return folder._replace(files=[f for f in folder.files if f not in copies or f.kind not in DISPATCH_KINDS])


def _left_out(candidate: Candidate, tree: Tree) -> list[Notice]:
    """Notices if files beside the profile's are a profiler's, and were not read."""
    used = set(candidate.files)
    folders = [tree[path] for path in sorted({file.parent for file in used} & tree.keys())]
    left = [file for folder in folders for file in folder.files if file.path not in used]
    notices = []
    if damaged := [f.name for f in left if f.kind in ("damaged", "utf-16") and names.TABLE.fullmatch(f.name)]:
        why = "it holds NUL bytes, so it is damaged or UTF-16. Use the profiler's own file"
        notices.append(Notice("damaged-file", f"Left out {first_few(damaged)}: {why}."))
    unread = [f for f in left if f.kind in DISPATCH_KINDS and not names.USUAL.fullmatch(f.name)]
    told = {name for notice in candidate.notices for name in notice.left_out}
    unread = [f for f in unread if f.name not in told]
    # rocprof makes its CSV from its listings.
    if spare := [
        f.name for f in unread if f.kind != "listing" or candidate.sources[0].format != "rocprof-v1"
    ]:
        message = f"Not part of this profile: {first_few(spare)}. Name a file to open it."
        notices.append(Notice("other-profiles", message))
    return notices
