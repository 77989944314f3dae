"""`wavescope plan`. Only rocprofv3's input file goes to stdout."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

import wavescope.tui.cli.output as output
from wavescope.arch.devices.counters import stock_counters, stock_name
from wavescope.arch.errors import InputError, Notice, suggest
from wavescope.metrics.analysis.selecting import select
from wavescope.metrics.custom import config_folders, customize
from wavescope.metrics.model.profile import places_of
from wavescope.metrics.names.symbols import printable
from wavescope.metrics.outputs import is_stream, write_file
from wavescope.metrics.plan import rocprofv3
from wavescope.metrics.plan.kernel_filter import kernel_pattern
from wavescope.metrics.plan.planner import EVERY_CHANNEL, Plan, plan_all, plan_missing, requested
from wavescope.metrics.support.files import user_files
from wavescope.tui.cli.hardware import chosen_device
from wavescope.tui.cli.records import PlanRequest
from wavescope.tui.render import plan as render
from wavescope.tui.request import Request

if TYPE_CHECKING:
    from wavescope.metrics.model.profile import Profile


def run(request: PlanRequest) -> int:
    words, sets = ((), ()) if request.subset.all else (request.subset.block, request.subset.set)
    profile = _open_profile(request) if request.missing_from else None
    notices: list[Notice] = []
    if profile:
        from wavescope.metrics.evaluate.evaluation import Evaluator

        metrics = requested(
            profile.catalogue, profile.device, words, sets, request.subset.all, bool(profile.counters)
        )
        plan = plan_missing(Evaluator(profile), metrics)
        plan = replace(
            plan,
            kernels=kernel_pattern(profile, select(profile, kernels=request.subset.kernel).kernels),
        )
    elif request.subset.kernel:
        raise InputError("-k names kernels of a profile: add --missing-from PATH.")
    else:
        device = chosen_device(request.inputs)
        catalogue, notices = customize(device, config_folders(request.inputs.config_dir))
        plan = plan_all(catalogue, device, requested(catalogue, device, words, sets, request.subset.all))
    saved = _deliver(plan, request, profile)
    lines = [*(notice.message for notice in notices), *_doubts(plan)]
    if plan.passes:
        lines += _instructions(plan, saved, profile, assumed=not (profile or request.inputs.device))
    else:
        needed = "that can be planned" if plan.unlisted else "needed"
        lines.append(f"Nothing is missing: {request.missing_from} has every counter {needed}.")
        lines += render.remarks(plan)
    sys.stdout.flush()
    print("\n".join(map(printable, lines)), file=sys.stderr)
    return 0


def _doubts(plan: Plan) -> list[str]:
    """The profiler refuses a whole run for one counter that it does not know."""
    arch = plan.device.arch
    odd = [name for name in plan.counters if not stock_name(name.replace(EVERY_CHANNEL, "[0]"), arch)]
    return [
        f"A stock ROCm lacks {name}: check that your rocprofv3 has it.{suggest(name, stock_counters(arch))}"
        for name in odd
    ]


def _open_profile(request: PlanRequest) -> "Profile":
    from wavescope.tui import loading

    return loading.open_profile(Request(replace(request.inputs, path=request.missing_from)))


def _deliver(plan: Plan, request: PlanRequest, profile: "Profile | None") -> Path | None:
    """The path, if the plan now lies there as a file with its definitions."""
    path = request.output
    keep_out = places_of(profile) if profile and path else user_files(request.inputs.config_dir)
    if path is None or str(path) == "-" or is_stream(path):
        output.write(rocprofv3.input_file(plan), "text", path, keep_out)
        return None
    files = {path: rocprofv3.input_file(plan)}
    if rocprofv3.definitions(plan):
        files = {rocprofv3.definitions_path(path): rocprofv3.definitions_file(plan), **files}
    _write_together(files, keep_out)
    return path


def _write_together(files: dict[Path, str], keep_out: Sequence[Path]) -> None:
    """An earlier plan needs its earlier definitions, so a failure puts back what was replaced."""
    with ExitStack() as undo:
        for path, content in files.items():
            before = path.read_bytes() if path.is_file() else None
            write_file(path, content, keep_out)
            undo.callback(path.unlink if before is None else partial(write_file, path, [before]))
        undo.pop_all()


def _instructions(plan: Plan, saved: Path | None, profile: "Profile | None", assumed: bool) -> list[str]:
    device = " ".join(filter(None, [plan.device.model, plan.device.arch]))
    lines = [f"{device}: {render.summary(plan)}", *render.remarks(plan)]
    if assumed:
        lines.append(f"{plan.device.model} is the default; --device picks another GPU.")
    file = saved or rocprofv3.usual_plan_file(profile)
    extra = bool(rocprofv3.definitions(plan))
    if saved and extra:
        lines.append(f"Extra counter definitions (ROCm 7.0 or later): {rocprofv3.definitions_path(file)}")
    ranked = bool(profile and profile.ranks)
    if ranked:
        lines.append(f"The profile has ranks, so each pass is a launch of its own. {rocprofv3.OWN_LAUNCHER}")
    elif file.suffix not in rocprofv3.EXTENSIONS:
        file = file.with_name(f"{file.stem}.json")
        lines.append(f"rocprofv3 reads a file by its extension: rename {saved} to {file}.")
    if saved or (ranked and not extra):
        lines.append("Run:")
    elif extra:
        flag = rocprofv3.command("-o", file)
        lines.append(f"Extra counter definitions are needed. Add {flag} to write both files, then run:")
    else:
        lines.append(f"Save it as {file}, then run:")
    return [
        *lines,
        *(f"  {command}" for command in rocprofv3.run_commands(plan, file, profile)),
        "Open the result:",
        f"  {rocprofv3.open_command([rocprofv3.results_folder(file, profile)], profile)}",
        rocprofv3.UNTRIED,
    ]
