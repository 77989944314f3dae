"""A program's trace, counter passes and thread traces are recorded apart, and are one profile together."""

import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from msgspec.structs import replace

from wavescope.metrics.model.table import Candidate
from wavescope.metrics.readers import names
from wavescope.metrics.readers.formats.code import reader
from wavescope.metrics.readers.group import evidence
from wavescope.metrics.readers.identify import DISPATCH_KINDS, Tree
from wavescope.metrics.support.grouping import group_by

# The folders that the manual's recipe records into.
_TRACE, _COUNTERS, _THREAD_TRACES = "trace", "counters", "att"


def thread_traces(root: Path, tree: Tree) -> list[Candidate]:
    """The traces of one folder are one profile. Raw files count only if none has been decoded."""
    files: list[Path] = []
    for folder in tree.values():
        tables = [file.path for file in folder.of_kind("code", "instructions")]
        files += [path for path in tables if path.name == names.CODE_TABLE] or tables
    files = files or [file.path for folder in tree.values() for file in folder.of_kind("raw-code")][:1]

    def home(path: Path) -> Path:
        folder = path.parent
        is_decoded = any(file.path == path for file in tree[folder].of_kind("code"))
        if is_decoded and folder != root and not tree[folder].of_kind(*DISPATCH_KINDS):
            folder = folder.parent
        # Each rank's folder is named %hostname%_%pid%, and may hold one that is named after the host.
        named = re.fullmatch(r"(.+)_\d+", folder.name)
        is_rank = named and (folder / named[1] in tree or folder.parent.name == _THREAD_TRACES)
        return folder.parent if is_rank and folder != root else folder

    homes = group_by(sorted(files, key=names.natural), home)
    return [Candidate(folder, (reader.thread_traces(own),)) for folder, own in homes.items()]


def join(folder: Path, found: Sequence[Candidate]) -> list[Candidate]:
    """These profiles, all in or below the folder, with the parts of each program as one."""
    branches = group_by(found, lambda each: each.path.parts[len(folder.parts) :][:1])
    parts: list[Candidate] = []
    for name, branch in branches.items():
        parts += join(folder.joinpath(*name), branch) if name and branch[1:] else branch
    code, runs = [each for each in parts if each.is_code], [each for each in parts if not each.is_code]
    # A thread trace's own run has times too, which tracing has stretched.
    if runs[1:] and (own := [each for each in runs if each.path == folder / _THREAD_TRACES]):
        code, runs = code + own, [each for each in runs if each not in own]
    runs.sort(key=lambda each: not each.sources[0].may_be_trace)
    if not parts[1:] or not runs or (runs[1:] and not _are_one_program(folder, runs)):
        return parts
    first, *others = (reader.with_code(each, code) for each in runs)
    return [replace(first, path=folder, joined=(*first.joined, *others))]


def _are_one_program(folder: Path, runs: Sequence[Candidate]) -> bool:
    """Whether the first is a trace, and the others, in folders beside it, count some of its launches."""
    places = [each.path.parts[len(folder.parts) :][:1] for each in runs]
    titles = [names.without_numbers(name) for place in places for name in place]
    if (
        len(titles) < len(runs)
        or titles[0] in titles[1:]
        or not all(Path(folder, *p).is_dir() for p in places)
    ):
        return False
    if not runs[0].sources[0].may_be_trace or any(each.sources[0].summary for each in runs):
        return False
    if sorted(titles) == [_COUNTERS, _TRACE]:
        return True
    if len(runs) > evidence.SAMPLE or any(each.sources[0].may_be_trace for each in runs[1:]):
        return False
    trace, *counted = (evidence.contents(each.sources[0]) for each in runs)
    passes = [each for each in counted if each and each.counters]
    if not trace or trace.counters or len(passes) < len(counted):
        return False
    shape = ["grid_size"] if trace.launches["grid_size"].count() else []
    chips = {each.system.get("gpu_arch") for each in (trace, *passes)} - {None}
    return (
        len(chips) < 2
        and all(each.tally(*shape).keys() <= trace.tally(*shape).keys() for each in passes)
        and all(evidence.measure_other_counters(*pair) for pair in combinations(passes, 2))
    )
