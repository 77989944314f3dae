"""A plan as rocprofv3 takes it: the input file, extra counter definitions, and the command."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from wavescope.arch.devices.counters import event_of
from wavescope.arch.devices.device import resolve_device
from wavescope.metrics.plan.kernel_filter import kernel_pattern
from wavescope.metrics.plan.planner import EVERY_CHANNEL, Plan

if TYPE_CHECKING:
    from wavescope.metrics.model.profile import Profile

# rocprofv3 picks the syntax by the extension, and JSON is also YAML.
EXTENSIONS = (".json", ".yaml", ".yml")
SOME_PROGRAM = "./your_app"
_LAUNCHERS = ("mpirun", "mpiexec", "srun")
OWN_LAUNCHER = "Replace mpirun with the launcher and options of the first run."
UNTRIED = "Plans have not been run on hardware."


def _expand_channels(counters: Iterable[str], plan: Plan) -> list[str]:
    channels = range(plan.device.l2_channels or 0)
    return [
        name
        for counter in counters
        for name in dict.fromkeys(counter.replace(EVERY_CHANNEL, f"[{n}]") for n in channels or [0])
    ]


def input_file(plan: Plan) -> str:
    only = {"kernel_include_regex": plan.kernels} if plan.kernels else {}
    jobs = ",".join(
        f"\n  {json.dumps({'pmc': _expand_channels(counters, plan)} | only)}" for counters in plan.passes
    )
    return f'{{"jobs": [{jobs}\n]}}\n' if jobs else '{"jobs": []}\n'


def definitions(plan: Plan) -> dict[str, str]:
    """The expression of each counter that a stock installation may not define."""
    per_xcd = max((plan.device.l2_channels or 0) // (plan.device.xcds or 1), 1)
    found = {}
    for name in _expand_channels(plan.counters, plan):
        event = event_of(name, plan.device.arch)
        if name.endswith("]"):
            xcd, instance = divmod(int(name[:-1].partition("[")[2]), per_xcd)
            found[name] = f"select({event},[DIMENSION_XCC=[{xcd}], DIMENSION_INSTANCE=[{instance}]])"
        elif name.endswith("_ACCUM"):
            found[name] = f"accumulate({event}, HIGH_RES)"
        elif name.endswith("_ACCUM_sum"):
            found[name] = f"reduce(accumulate({event}, HIGH_RES),sum)"
    return found


def definitions_file(plan: Plan) -> str:
    """In the format of ROCm 7.0 and later."""
    entries = (
        {
            "name": name,
            "description": "L2" if name.endswith("]") else "A level, summed over cycles.",
            "properties": [],
            "definitions": [{"architectures": [plan.device.arch], "expression": expression}],
        }
        for name, expression in definitions(plan).items()
    )
    # A line of JSON is YAML too, and thousands of them are written far sooner.
    lines = "".join(f"  - {json.dumps(entry, separators=(',', ': '))}\n" for entry in entries)
    return f"rocprofiler-sdk:\n  counters-schema-version: 1\n  counters:\n{lines}"


def definitions_path(plan_file: Path) -> Path:
    return plan_file.with_name(f"{plan_file.stem}.counters.yaml")


def _numbered(stem: str, ending: str = "") -> Iterator[Path]:
    return (Path(f"{stem}{f'-{n}' if n > 1 else ''}{ending}") for n in count(1))


def usual_plan_file(profile: "Profile | None") -> Path:
    """In the working folder, and none of the profile's files."""
    taken = {file.resolve() for file in profile.files} if profile else set()
    return next(path for path in _numbered("plan", ".json") if path.resolve() not in taken)


def new_folder(name: str, profile: "Profile | None") -> Path:
    """For a recording, in the working folder. Two recordings in one folder would be taken for one run.

    Within the profile's own folder it is hidden, so that a search of that folder does not find it.
    """
    if profile and profile.files:
        home = profile.path if profile.path.is_dir() else profile.path.parent
        if Path.cwd().is_relative_to(home.resolve()):
            name = f".{name}"
    return next(path for path in _numbered(name) if not os.path.lexists(path))


def results_folder(plan_file: Path, profile: "Profile | None") -> Path:
    return new_folder(f"{plan_file.stem}-passes", profile)


def command(*words: str | Path) -> str:
    """For a shell. A path must pass neither for a flag nor for a subcommand."""
    return shlex.join(
        f"./{word}" if isinstance(word, Path) and re.fullmatch(r"-.*|[a-z]+", str(word)) else str(word)
        for word in words
    )


def record_command(profile: "Profile | None", *flags: str | Path) -> str:
    """Each rank needs a profiler of its own, so the launcher goes in front."""
    launcher = ("mpirun", "-n", str(len(profile.ranks))) if profile and profile.ranks else ()
    return command(*launcher, "rocprofv3", *flags, "--", *program(profile))


def run_commands(plan: Plan, plan_file: Path, profile: "Profile | None") -> list[str]:
    """One command for all passes or, if the profile has ranks, one for each pass."""
    extra: tuple[str | Path, ...] = ("-E", definitions_path(plan_file)) if definitions(plan) else ()
    results = results_folder(plan_file, profile)

    def record(folder: Path, *flags: str | Path) -> str:
        return record_command(profile, *flags, *extra, "-d", folder, "--output-format", "csv")

    if not (profile and profile.ranks):
        return [record(results, "-i", plan_file)]
    # With several jobs, rocprofv3 closes the files that the program inherits, and MPI_Init can fail.
    only = ("--kernel-include-regex", plan.kernels) if plan.kernels else ()
    return [
        record(results / f"pass_{number}", "--pmc", *_expand_channels(counters, plan), *only)
        for number, counters in enumerate(plan.passes, 1)
    ]


def thread_trace_command(profile: "Profile", kernel: int, folder: Path) -> str:
    # A thread trace's name has neither host nor process, so ranks would overwrite one another's.
    own = folder / "%hostname%_%pid%" if profile.ranks else folder
    pattern = kernel_pattern(profile, [kernel])
    return record_command(profile, "--att", "--kernel-include-regex", pattern, "-d", own)


def program(profile: "Profile | None") -> list[str]:
    recorded = profile.system.get("command", "") if profile else ""
    try:
        words = shlex.split(recorded if recorded.isprintable() else "")
    except ValueError:  # an unclosed quote
        words = []
    # Nothing tells where a launcher's options end and the program begins.
    if not words or (profile and profile.ranks and Path(words[0]).name in _LAUNCHERS):
        return [SOME_PROGRAM]
    return words


def device_flags(profile: "Profile") -> list[str]:
    """What opens the profile again with the same GPU."""
    device, recorded = profile.device, resolve_device(profile.system)[0]
    same = (device.model, device.arch) == (recorded.model, recorded.arch)
    return [] if same else ["--device", device.model or device.arch or ""]


def with_flags(paths: Iterable[Path]) -> list[str | Path]:
    return [word for path in paths for word in ("--with", path)]


def open_command(results: Sequence[Path], profile: "Profile | None") -> str:
    if profile is None or not profile.files:
        return command("wavescope", results[0], *with_flags(results[1:]))
    return command("wavescope", profile.path, *device_flags(profile), *with_flags([*profile.added, *results]))
