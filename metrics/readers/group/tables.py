"""rocprof and rocprofv2 write wide tables under any names. Their launches tell which make one run."""

import re
from collections.abc import Container, Iterator
from functools import cache
from pathlib import Path

from wavescope.metrics.model.table import LAUNCH, Candidate
from wavescope.metrics.readers import names
from wavescope.metrics.readers.formats.rocprof.reader import Part, source, table_of
from wavescope.metrics.readers.group import evidence
from wavescope.metrics.readers.group.evidence import Contents
from wavescope.metrics.readers.identify import File, Tree
from wavescope.metrics.readers.parsing import columns, streams
from wavescope.metrics.readers.parsing.header import TableFile
from wavescope.metrics.support.grouping import group_by


def in_tree(root: Path, tree: Tree, taken: Container[Path] = ()) -> list[Candidate]:
    homes: dict[Path, dict[Path, TableFile | None]] = {}
    for path, folder in tree.items():
        in_pass = _is_pass(path)
        for file in (file for file in folder.files if file.path not in taken):
            table = table_of(file.path) if file.kind == "wide" else None
            # A pass's damaged file is kept, so that its loss is reported.
            is_lost = in_pass and file.stem.startswith("results") and names.TABLE.fullmatch(file.name)
            if table or (is_lost and file.kind in (None, "wide", "damaged", "binary", "utf-16")):
                homes.setdefault(path.parent if in_pass and path != root else path, {})[file.path] = table
    found = []
    for home, tables in homes.items():
        beside = tree[home].files if home in tree else []
        records = [file.path for file in beside if file.name.lower().endswith(("sysinfo.txt", "sysinfo.csv"))]
        runs = [parts for parts in _runs(tables) if any(part.table for part in parts)]
        for parts in runs:
            path = home if len(runs) == 1 else next(part.table.path for part in parts if part.table)
            found.append(Candidate(path, (source(parts, records),)))
    return found


def of_file(file: File, tree: Tree) -> Candidate | None:
    folder = file.path.parent
    runs = in_tree(folder.parent if _is_pass(folder) else folder, tree)
    return next((Candidate(file.path, run.sources) for run in runs if file.path in run.files), None)


def _is_pass(folder: Path) -> bool:
    return bool(names.PASS_FOLDER.fullmatch(folder.name))


def _runs(tables: dict[Path, TableFile | None]) -> Iterator[list[Part]]:
    """Groups one folder's files, and those of its pass folders, into runs."""
    named = group_by(sorted(tables, key=names.natural), lambda p: (p.parent, _run_name(p, tables[p])))
    replayed: dict[str, list[Part]] = {}
    loose: dict[int | None, list[Part]] = {}
    for (folder, name), paths in named.items():
        part = Part(tuple(paths), next(filter(None, map(tables.get, paths)), None))
        if _is_pass(folder):
            replayed.setdefault(name, []).append(part)
        else:
            loose.setdefault(names.stated_rank(name), []).append(part)
    yield from replayed.values()
    read = cache(lambda part: evidence.contents(source([part], [])))
    for alike in loose.values():
        yield from evidence.as_passes(
            alike, lambda a, b: a.counters != b.counters and _same_run(read(a), read(b))
        )


def _run_name(path: Path, table: TableFile | None) -> str:
    """The file's name without its process id."""
    name = streams.stem(path)
    numbered = re.fullmatch(r"(.*\D)(\d+)", name)
    if not numbered or names.stated_rank(name) is not None:
        return path.name
    process = columns.fields(table, ["process"]) if table else {}
    own = [table.first_row[at : at + 1] for at, _ in process.values() if table]
    return numbered[1] if _is_pass(path.parent) or own == [(numbered[2],)] else path.name


def _same_run(one: Contents | None, other: Contents | None) -> bool:
    if not (one and other):
        return False
    short, long = sorted((one, other), key=lambda run: run.launches.height)
    # A counter run may have been limited to some kernels, or stopped early.
    long = long._replace(launches=long.launches.filter(long.launches["name"].is_in(short.kernels)))
    shared = short.tally(*LAUNCH) & long.tally(*LAUNCH)
    # A kernel that never has the same shape and registers in both was rebuilt, or given other work.
    if {launch[0] for launch in shared} != short.kernels:
        return False
    is_start = short.launches.equals(long.launches.head(short.launches.height))
    return is_start or shared.total() >= evidence.AGREEMENT * max(short.launches.height, long.launches.height)
