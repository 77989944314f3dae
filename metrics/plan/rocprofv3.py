"""A plan as rocprofv3 takes it: the input file, extra counter definitions, and the command."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from wavescope.arch.devices.counters import event_of
from wavescope.arch.devices.device import resolve_device
from wavescope.metrics.names.symbols import signature
from wavescope.metrics.plan.planner import EVERY_CHANNEL, Plan

if TYPE_CHECKING:
    from wavescope.metrics.model.profile import Profile

# rocprofv3 picks the syntax by the extension, and JSON is also YAML.
EXTENSIONS = (".json", ".yaml", ".yml")
SOME_PROGRAM = "./your_app"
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


def kernel_pattern(profile: "Profile", kernels: Sequence[int]) -> str:
    """For rocprofv3, which searches demangled names. Profilers differ in how they write the parameters."""
    others = [kernel.name for kernel in profile.kernels if kernel.number not in kernels]
    parts = []
    for name in (profile.kernels[number].name for number in kernels):
        # Only these need a backslash, and C++'s regular expressions refuse one before some others.
        function, whole = (
            re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text) for text in (signature(name).function, name)
        )
        short = rf"\b{function}\b"
        tells = re.search(short, name) and not any(re.search(short, other) for other in others)
        parts.append(short if tells else rf"^{whole}(\.kd| \[clone \.kd\])?$")
    return "|".join(dict.fromkeys(parts))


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


def usual_plan_file(profile: "Profile | None") -> Path:
    """In the working folder, unless that is the profile's."""
    if profile and profile.files:
        folder = (profile.path if profile.path.is_dir() else profile.path.parent).resolve()
        if Path.cwd().is_relative_to(folder):
            return Path(os.path.relpath(folder.parent), "plan.json")
    return Path("plan.json")


def results_folder(plan_file: Path) -> Path:
    """A new one: passes of two plans in one folder would be taken for one run."""
    names = (f"{plan_file.stem}-passes{f'-{n}' if n > 1 else ''}" for n in count(1))
    return next(path for path in map(plan_file.with_name, names) if not os.path.lexists(path))


def command(*words: str | Path) -> str:
    """For a shell. A path must pass neither for a flag nor for a subcommand."""
    return shlex.join(
        f"./{word}" if isinstance(word, Path) and re.fullmatch(r"-.*|[a-z]+", str(word)) else str(word)
        for word in words
    )


def run_command(plan: Plan, plan_file: Path, profile: "Profile | None") -> str:
    extra: tuple[str | Path, ...] = ("-E", definitions_path(plan_file)) if definitions(plan) else ()
    output: tuple[str | Path, ...] = ("-d", results_folder(plan_file), "--output-format", "csv")
    return command("rocprofv3", "-i", plan_file, *extra, *output, "--", *program(profile))


def program(profile: "Profile | None") -> list[str]:
    recorded = profile.system.get("command", "") if profile else ""
    try:
        return shlex.split(recorded if recorded.isprintable() else "") or [SOME_PROGRAM]
    except ValueError:  # an unclosed quote
        return [SOME_PROGRAM]


def device_flags(profile: "Profile") -> list[str]:
    """What opens the profile again with the same GPU."""
    device, recorded = profile.device, resolve_device(profile.system)[0]
    same = (device.model, device.arch) == (recorded.model, recorded.arch)
    return [] if same else ["--device", device.model or device.arch or ""]


def open_command(plan_file: Path, profile: "Profile | None") -> str:
    results = results_folder(plan_file)
    if profile is None or not profile.files:
        return command("wavescope", results)
    return command("wavescope", profile.path, *device_flags(profile), "--with", results)
