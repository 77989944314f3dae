"""Whether processes that share no moment on one clock can still be the ranks of one job."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.formats.rocprofv3 import assembly
from wavescope.metrics.readers.formats.rocprofv3.outputs import Output
from wavescope.metrics.readers.parsing import limits

# Evidence is taken from this many processes, however many there are.
_SAMPLE = 6
# Ranks share their work unevenly, but not by more than this in every kernel.
_GRID_RATIO = 4
# Copying resets file dates, so they can only speak against one job.
_HOSTS_GAP_SECONDS = 600
_NOT_A_HOST = re.compile(r"(?i)run|test|try|trial|out|prof|result|case|exp|job|step|size|batch|v\d")
_HOST_NUMBERING = re.compile(r"(?i)\d+|(?<![a-z])[a-z](?![a-z])")
# The runtime's own copies and fills, which any program launches.
_RUNTIME_KERNELS = "__amd_rocclr_"


class _Program(NamedTuple):
    # Each kernel's largest grid; 0 if it is not recorded.
    grids: dict[str, int]
    counters: frozenset[str]
    # CSV files record neither.
    host: str | None
    command: str | None


@lru_cache(maxsize=limits.COMPARED_RUNS)
def _program(output: Output) -> _Program | None:
    if output.lead.stat().st_size > limits.COMPARED_BYTES // _SAMPLE:
        return None
    try:
        run = assembly.read_run([output], lambda name: False)
    except InputError:
        return None
    own = run.dispatches.filter(~pl.col("name").cast(pl.String).str.starts_with(_RUNTIME_KERNELS))
    grids = dict(own.group_by("name").agg(pl.max("grid_size").fill_null(0)).iter_rows())
    return _Program(
        grids, frozenset(run.counters.names), run.system.get("hostname"), run.system.get("command")
    )


def _programs(outputs: Sequence[Output]) -> list[_Program]:
    return list(filter(None, map(_program, outputs[:_SAMPLE])))


def same_program(outputs: Sequence[Output]) -> bool:
    """False if their files show other counters, kernels or problem sizes."""
    programs = _programs(outputs)
    return all(_alike(programs[0], other) for other in programs[1:])


def _alike(one: _Program, other: _Program) -> bool:
    fewest = min(len(one.grids), len(other.grids))
    sizes = [sorted((one.grids[name], other.grids[name])) for name in one.grids.keys() & other.grids.keys()]
    similar = not fewest or any(large <= _GRID_RATIO * small for small, large in sizes)
    return one.counters == other.counters and 2 * len(sizes) >= fewest and similar


def name_their_hosts(folders: Sequence[Sequence[Output]]) -> bool:
    """Whether the files record one command, and each folder's name as its host."""
    firsts = [outputs[0] for outputs in folders[:_SAMPLE]]
    programs = _programs(firsts)
    hosts = [(program.host or "").partition(".")[0] for program in programs]
    named = hosts == [first.folder.name.partition(".")[0] for first in firsts]
    return named and len({program.command for program in programs}) == 1


def are_hosts(folders: Sequence[Sequence[Output]]) -> bool:
    """Whether the folders, given by their outputs, may be one job's nodes rather than separate runs."""
    firsts = [outputs[0] for outputs in folders]
    written = [first.lead.stat().st_mtime for first in firsts]
    if max(written) - min(written) >= _HOSTS_GAP_SECONDS:
        return False
    if name_their_hosts(folders):
        return True
    names = sorted(first.folder.name for first in firsts)
    numbered = len({_HOST_NUMBERING.sub("", name) for name in names}) == 1
    crowded = len(os.path.commonprefix(names)) > 1 and all(outputs[1:] for outputs in folders)
    if not (numbered or crowded) or _NOT_A_HOST.match(names[0]):
        return False
    hosts = [program.host for program in _programs(firsts) if program.host]
    return len(set(hosts)) == len(hosts) and same_program(firsts)
