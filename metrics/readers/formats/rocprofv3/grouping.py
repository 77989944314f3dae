"""Which outputs make one run. No file says so: names, times and kernels are the evidence."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations
from pathlib import Path
from typing import NamedTuple

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.formats.rocprofv3 import assembly, likeness
from wavescope.metrics.readers.formats.rocprofv3.outputs import Output, natural
from wavescope.metrics.readers.parsing import limits
from wavescope.metrics.readers.search.candidates import group_by

# The longest pause between two processes' kernels within one launch. Starting the profiler again
# takes longer than the first; ranks, which have a GPU each, can be as far apart as the second.
_SAME_GPU_GAP_NS = 10**8
_OTHER_GPU_GAP_NS = 60 * 10**9
# The share of their launches that separately named outputs must have in common to be passes.
_AGREEMENT = 0.9


@dataclass
class Group:
    """One run."""

    # The folder that the profiler was told to write to.
    home: Path
    # For each pass, the outputs of its processes.
    passes: list[list[Output]]
    # True if only their kernels say that the passes belong together.
    inferred: bool = False
    # True if only their likeness says that its processes are ranks.
    assumed: bool = False

    @property
    def outputs(self) -> list[Output]:
        return [output for outputs in self.passes for output in outputs]


def home_of(output: Output) -> Path:
    if output.pass_folder:
        return output.pass_folder.parent
    return output.folder.parent if output.prefix.isdigit() else output.folder


def _family(output: Output) -> str:
    """The name without what tells processes apart: a pid or a rank."""
    numbers = r"\d+" if output.pass_folder or output.rank is not None else r"^\d+$|\d{3,}"
    return re.sub(numbers, "#", output.prefix)


def group(root: Path, outputs: Sequence[Output]) -> list[Group]:
    def home(output: Output) -> Path:
        folder = home_of(output)
        return folder if folder.is_relative_to(root) else root

    groups = []
    for folder, own in group_by(outputs, home).items():
        families = group_by(own, lambda output: (output.pass_folder is None, _family(output)))
        groups += _join_passes([run for family in families.values() for run in _runs(folder, family)])
    return groups


def _runs(home: Path, family: list[Output]) -> list[Group]:
    """Outputs that are named alike are passes, ranks, or the same command run again."""
    if len(family) > 1:
        # A launcher leaves files without kernels. Where all of a pass's are so, that is worth a warning.
        passes = group_by(family, lambda output: output.pass_folder).values()
        family = [o for own in passes for o in [o for o in own if not o.extent.idle] or own[:1]]
    places = [_launches(own) for own in group_by(family, lambda output: output.folder).values()]
    repeats = {len(launches) for launches in places}
    folders = [launches[0] for launches in places]
    if len(repeats) == 1 and (
        family[0].pass_folder or not folders[1:] or (repeats == {1} and likeness.are_hosts(folders))
    ):
        runs = [[output for launch in nth for output in launch] for nth in zip(*places, strict=True)]
    else:
        runs = _in_turn([launch for launches in places for launch in launches])
    return [
        Group(home, list(group_by(run, lambda output: output.pass_folder).values()), assumed=_is_assumed(run))
        for run in runs
    ]


def _is_assumed(run: list[Output]) -> bool:
    """Whether nothing proves that its processes were started together."""
    if not run[1:] or run[0].pass_folder or _state_ranks(run):
        return False
    folders = list(group_by(run, lambda output: output.folder).values())
    if folders[1:]:
        return not likeness.name_their_hosts(folders)
    spans = sorted((o.extent.start, o.extent.end or 0) for o in run if o.extent.start is not None)
    ends = accumulate((end for _, end in spans), max)
    pauses = (start - end for (start, _), end in zip(spans[1:], ends, strict=False))
    return not spans or any(pause > _SAME_GPU_GAP_NS for pause in pauses)


def _state_ranks(outputs: list[Output]) -> bool:
    ranks = {output.rank for output in outputs}
    return None not in ranks and len(ranks) == len(outputs)


def _in_turn(launches: list[list[Output]]) -> list[list[Output]]:
    """After a run that was broken off, one host's clock shows where the passes start over."""
    firsts = [launch[0] for launch in launches]
    if len({first.host for first in firsts}) > 1 or not all(o.pass_folder and o.extent.start for o in firsts):
        return launches
    runs: list[list[Output]] = []
    for launch in sorted(launches, key=lambda launch: launch[0].extent.start or 0):
        if not runs or natural(launch[0].pass_folder) <= natural(runs[-1][-1].pass_folder):
            runs.append([])
        runs[-1] += launch
    return runs


def _launches(outputs: list[Output]) -> list[list[Output]]:
    """One folder's outputs, split into those that ran at the same time, the earliest first."""
    if len(outputs) == 1 or _state_ranks(outputs):
        return [outputs]
    launches: list[list[Output]] = []
    end, gpus = 0, set[int | None]()
    timed = [output for output in outputs if output.extent.start is not None]
    for output in sorted(timed, key=lambda output: output.extent.start or 0):
        start, own_end, gpu, _ = output.extent
        gap = _SAME_GPU_GAP_NS if gpu is None or gpu in gpus else _OTHER_GPU_GAP_NS
        pause = (start or 0) - end
        if (
            not launches
            or pause > gap
            or (pause > _SAME_GPU_GAP_NS and not likeness.same_program([launches[-1][0], output]))
        ):
            launches.append([])
            gpus = set()
        launches[-1].append(output)
        end = max(end, own_end or 0)
        gpus.add(gpu)
    untimed = [output for output in outputs if output.extent.start is None]
    first = outputs[0]
    if len(launches) <= 1 and (
        first.pass_folder
        or (first.prefix.isdigit() and (not untimed or likeness.same_program(timed[:1] + untimed)))
    ):
        return [outputs]
    return [sorted(launch, key=lambda o: natural(o.prefix)) for launch in launches] + [[o] for o in untimed]


class _Content(NamedTuple):
    launches: Counter[tuple[str, int | None]]
    counters: frozenset[str]
    # What must be equal: the number of processes, and the kind of GPU.
    machine: tuple[int, str | None, str | None]


def _join_passes(groups: list[Group]) -> list[Group]:
    """Join the runs in one folder that launch the same kernels and measure other counters."""
    singles = [g for g in groups if len(g.passes) == 1 and g.passes[0][0].kinds[0] != "trace"]
    for near in group_by(
        singles, lambda g: g.passes[0][0].pass_folder and g.home or g.passes[0][0].folder
    ).values():
        size = sum(each.passes[0][0].lead.stat().st_size for each in near)
        if not 1 < len(near) <= limits.COMPARED_RUNS or size > limits.COMPARED_BYTES:
            continue
        programs: list[list[tuple[Group, _Content]]] = []
        for each in near:
            if content := _content(each):
                same = next((p for p in programs if all(_agree(content, other) for _, other in p)), None)
                if same is None:
                    programs.append(same := [])
                same.append((each, content))
        for program in programs:
            # The same counters twice are a before and an after, and nothing tells which pass is whose.
            sets = [content.counters for _, content in program]
            if sets[1:] and not any(a <= b or b <= a for a, b in combinations(sets, 2)):
                first, *others = (each for each, _ in program)
                first.passes += [each.passes[0] for each in others]
                first.inferred = True
                groups = [each for each in groups if not any(each is other for other in others)]
    return groups


def _content(run: Group) -> _Content | None:
    try:
        read = assembly.read_run(run.passes[0][:1], lambda name: False)
    except InputError:
        return None
    launches = Counter(read.dispatches.select("name", "grid_size").iter_rows())
    machine = len(run.passes[0]), read.system.get("gpu_arch"), read.system.get("cu_per_gpu")
    return _Content(launches, frozenset(read.counters.names), machine) if read.counters.names else None


def _agree(one: _Content, other: _Content) -> bool:
    common = (one.launches & other.launches).total()
    most = max(one.launches.total(), other.launches.total())
    return one.machine == other.machine and common >= _AGREEMENT * most
