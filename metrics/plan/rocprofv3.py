"""A plan as rocprofv3 takes it: its launches, the input file and extra counter definitions."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from wavescope.arch.devices.counters import event_of
from wavescope.metrics.model.rerun import path_argument
from wavescope.metrics.plan.installation import PROFILER, Installation
from wavescope.metrics.plan.planner import EVERY_CHANNEL, Plan

# rocprofv3 picks the syntax by the extension, and JSON is also YAML.
EXTENSIONS = (".json", ".yaml", ".yml")
UNTRIED = "Plans have not been run on hardware."


class Launch(msgspec.Struct, frozen=True):
    """One run of the program."""

    arguments: tuple[str, ...]
    folder: Path  # where its files arrive, in subfolders for hosts or processes


class Setup(msgspec.Struct, frozen=True):
    """How the program is started."""

    program: tuple[str, ...]
    launcher: tuple[str, ...] = ()  # each rank needs a profiler of its own, so this goes in front
    installation: Installation | None = None

    def takes(self, flag: str) -> bool:
        return self.installation is None or self.installation.takes(flag)

    def launch(self, flags: Iterable[str], folder: Path, subfolder: str = "") -> Launch:
        output = ("-d", path_argument(folder / subfolder), "--output-format", "csv")
        return Launch((*self.launcher, PROFILER, *flags, *output, "--", *self.program), folder)


def expand_channels(counters: Iterable[str], plan: Plan) -> list[str]:
    channels = range(plan.device.l2_channels or 0)
    return [
        name
        for counter in counters
        for name in dict.fromkeys(counter.replace(EVERY_CHANNEL, f"[{n}]") for n in channels or [0])
    ]


def input_file(plan: Plan, filters: Mapping[str, str] = {}) -> str:
    """Every pass as a job. `filters` are rocprofv3's flags with their values."""
    only = {flag.removeprefix("--").replace("-", "_"): value for flag, value in filters.items()}
    jobs = ",".join(
        f"\n  {json.dumps({'pmc': expand_channels(counters, plan)} | only)}" for counters in plan.passes
    )
    return f'{{"jobs": [{jobs}\n]}}\n' if jobs else '{"jobs": []}\n'


def definitions(plan: Plan) -> dict[str, str]:
    """The expression of each counter that a stock installation may not define."""
    per_xcd = max((plan.device.l2_channels or 0) // (plan.device.xcds or 1), 1)
    found = {}
    for name in expand_channels(plan.counters, plan):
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
