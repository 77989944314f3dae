"""The steps of a recording, as argument lists. `record` runs them, and `plan` and the views print them."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.run.operations import kernel_roles
from wavescope.metrics.model import rerun
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.names.demangling import demangle_all
from wavescope.metrics.plan import rocprofv3
from wavescope.metrics.plan.installation import Installation
from wavescope.metrics.plan.kernel_filter import kernel_pattern
from wavescope.metrics.plan.planner import Plan
from wavescope.metrics.plan.rocprofv3 import Launch, Setup

# The folders within one recording.
TRACE_FOLDER, COUNTERS_FOLDER, CODE_FOLDER = "trace", "counters", "att"
_TRACE_FLAGS = ("--kernel-trace", "--hip-runtime-trace", "--memory-copy-trace", "--marker-trace")
_INCLUDE, _EXCLUDE, _RANGE = "--kernel-include-regex", "--kernel-exclude-regex", "--kernel-iteration-range"
_COUNTED_LAUNCHES = 5
_ENGINES, _MOST_ENGINES = "--att-shader-engine-mask", 32
_CODE_GOAL = "Find the hot lines: a thread trace (ROCm 7; build with -g)"


class Step(msgspec.Struct, frozen=True):
    kind: Literal["timeline", "counters", "code"]
    goal: str
    launches: tuple[Launch, ...]
    results: Path  # the new folder that they fill
    plan: Plan | None = None  # for counters
    files: dict[Path, str] = {}  # what must be written before the first launch
    obstacle: str = ""  # why the installation cannot do it; then there are no launches
    preparation: str = ""  # a command that writes the files

    @property
    def commands(self) -> list[str]:
        """For a shell, in order."""
        return [*filter(None, [self.preparation]), *(shlex.join(each.arguments) for each in self.launches)]


def usual_setup(profile: Profile | None, installation: Installation | None = None) -> Setup:
    """As far as the profile tells how its program was started."""
    return Setup(tuple(rerun.program(profile)), rerun.launcher(profile), installation)


def hot_kernels(profile: Profile, scope: Selection) -> list[int]:
    """Those that compute longest. Counters say nothing useful about communication and copies."""
    roles = kernel_roles(profile)
    kernels = sorted(profile.kernels_in(scope.of_kernels()), key=lambda kernel: -(kernel.total_ns or 0))
    return [kernel.number for kernel in kernels if roles[kernel.number] == "compute"][: rerun.HOT_KERNELS]


def collectives(profile: Profile) -> list[int]:
    """Counting runs one kernel at a time, so kernels that wait for each other would hang."""
    return (kernel_roles(profile) == "communication").arg_true().to_list()


def trace_step(setup: Setup, results: Path) -> Step:
    launch = setup.launch(filter(setup.takes, _TRACE_FLAGS), results)
    return Step("timeline", "See idle time and the real order of work: a trace", (launch,), results)


def counter_step(
    setup: Setup,
    results: Path,
    plan: Plan,
    filters: dict[str, str],
    goal: str = "Collect counters",
    definitions: Path | None = None,
) -> Step:
    """`filters` come from counter_filters. Extra definitions, if any are needed, go beside `results`."""
    obstacle, arch = _lacks(setup, "--pmc", "6.4"), plan.device.arch
    if setup.installation and setup.installation.counters(arch) == frozenset():
        obstacle = f"This rocprofv3 defines no counters for {arch}."
    if obstacle:
        return Step("counters", goal, (), results, plan, obstacle=obstacle)
    flags, files = [word for pair in filters.items() for word in pair], {}
    if rocprofv3.definitions(plan):
        definitions = definitions or results.with_name(f"{results.name}.yaml")
        flags += ["-E", rerun.path_argument(definitions)]
        files = {definitions: rocprofv3.definitions_file(plan)}
    # With several passes in a launch, rocprofv3 closes the files that the program inherits: MPICH fails.
    launches = tuple(
        setup.launch(["--pmc", *rocprofv3.expand_channels(counters, plan), *flags], results / f"pass_{n}")
        for n, counters in enumerate(plan.passes, 1)
    )
    return Step("counters", goal, launches, results, plan, files)


def counter_filters(profile: Profile | None, kernels: Sequence[int]) -> dict[str, str]:
    """rocprofv3's flags that count these kernels, or all without any, but never collectives."""
    if profile is None:
        return {}
    if not kernels:
        waiting = collectives(profile)
        return {_EXCLUDE: kernel_pattern(profile, waiting)} if waiting else {}
    kernels = without_collectives(profile, kernels)
    pattern = kernel_pattern(profile, kernels)
    # Counters that complete other counters must cover the same launches as those.
    if profile.is_trace or not (profile.counters or profile.only_code):
        return filters_for(pattern, _first_launch(profile, kernels))
    return {_INCLUDE: pattern}


def filters_for(pattern: str, first_launch: int = 2) -> dict[str, str]:
    return {_INCLUDE: pattern, _RANGE: f"{first_launch}-{first_launch + _COUNTED_LAUNCHES - 1}"}


def code_step(setup: Setup, results: Path, profile: Profile, kernel: int) -> Step:
    if kernel in collectives(profile):
        return Step("code", _CODE_GOAL, (), results, obstacle=_would_hang(profile, kernel))
    pattern, launch = kernel_pattern(profile, [kernel]), _first_launch(profile, [kernel])
    return code_step_for(setup, results, pattern, launch, bool(profile.ranks), _engines(profile, kernel))


def _engines(profile: Profile, kernel: int) -> int:
    """How many shader engines to trace. One CU of each is followed, and a small grid can miss the first's."""
    shapes = profile.shapes(Selection(kernels=(kernel,)))
    is_small = (shapes["grid_size"] / shapes["workgroup_size"] < (profile.device.cus or 0)).any()
    return min(profile.device.ses or _MOST_ENGINES, _MOST_ENGINES) if is_small else 1


def code_step_for(
    setup: Setup, results: Path, pattern: str, launch: int = 2, ranks: bool = False, engines: int = 1
) -> Step:
    if obstacle := code_obstacle(setup):
        return Step("code", _CODE_GOAL, (), results, obstacle=obstacle)
    flags = ["--att", _INCLUDE, pattern, *([_RANGE, str(launch)] if launch > 1 else [])]
    flags += [_ENGINES, hex(2**engines - 1)] if engines > 1 else []
    # A thread trace's name has neither host nor process, so ranks would overwrite one another's.
    own = "%hostname%_%pid%" if setup.launcher or ranks else ""
    return Step("code", _CODE_GOAL, (setup.launch(flags, results, own),), results)


def code_obstacle(setup: Setup) -> str:
    return _lacks(setup, "--att", "7.0")


def _lacks(setup: Setup, flag: str, since: str) -> str:
    return "" if setup.takes(flag) else f"This rocprofv3 has no {flag}, which came with ROCm {since}."


def _would_hang(profile: Profile, kernel: int) -> str:
    return f"{profile.kernels[kernel].label} waits for other GPUs, so it could hang under the profiler."


def without_collectives(profile: Profile, kernels: Sequence[int]) -> list[int]:
    waiting = set(collectives(profile))
    if waiting.issuperset(kernels):
        raise InputError(_would_hang(profile, kernels[0]))
    return [kernel for kernel in kernels if kernel not in waiting]


def _first_launch(profile: Profile, kernels: Sequence[int]) -> int:
    """A kernel's first launch is cold, so it is skipped unless some rank or GPU has no other."""
    groups = pl.concat(rank.outline.groups.select("name", "dispatches") for rank in profile.by_rank)
    once = demangle_all(groups.filter(pl.col("dispatches") < 2)["name"].unique().to_list())
    chosen = [profile.kernels[kernel] for kernel in kernels]
    return 1 if any(each.dispatches < 2 or each.name in once.values() for each in chosen) else 2
