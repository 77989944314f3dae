"""`wavescope plan`. Only rocprofv3's input file goes to stdout."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

import wavescope.tui.cli.output as output
from wavescope.arch.devices.counters import stock_counters
from wavescope.arch.errors import InputError, Notice, suggest
from wavescope.metrics.analysis.selecting import select
from wavescope.metrics.custom import config_folders, customize
from wavescope.metrics.model import rerun
from wavescope.metrics.model.profile import places_of
from wavescope.metrics.names.symbols import printable
from wavescope.metrics.outputs import is_stream, write_file
from wavescope.metrics.plan import rocprofv3
from wavescope.metrics.plan.installation import installation_to_plan_for
from wavescope.metrics.plan.next_steps import opening_command
from wavescope.metrics.plan.planner import Plan, plan_all, plan_missing, requested
from wavescope.metrics.plan.steps import counter_filters, counter_step, usual_setup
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
    device = profile.device if profile else chosen_device(request.inputs)
    installation, filters = installation_to_plan_for(device.arch), {}
    if profile:
        from wavescope.metrics.evaluate.evaluation import Evaluator

        metrics = requested(
            profile.catalogue, profile.device, words, sets, request.subset.all, bool(profile.counters)
        )
        plan = plan_missing(Evaluator(profile), metrics, installation)
        filters = counter_filters(profile, select(profile, kernels=request.subset.kernel).kernels)
    elif request.subset.kernel:
        raise InputError("-k names kernels of a profile: add --missing-from PATH.")
    else:
        catalogue, notices = customize(device, config_folders(request.inputs.config_dir))
        metrics = requested(catalogue, device, words, sets, request.subset.all)
        plan = plan_all(catalogue, device, metrics, installation)
    saved = _deliver(plan, filters, request, profile)
    lines = [*(notice.message for notice in notices), *_doubts(plan)]
    if installation and installation.counters(plan.device.arch) == frozenset():
        lines.append(f"{installation.path} defines no counters for {plan.device.arch}: use a newer ROCm.")
    if plan.passes:
        lines += _instructions(plan, filters, saved, profile, assumed=not (profile or request.inputs.device))
    else:
        needed = "that can be planned" if plan.unlisted else "needed"
        lines.append(f"Nothing is missing: {request.missing_from} has every counter {needed}.")
        lines += render.remarks(plan)
    sys.stdout.flush()
    print("\n".join(map(printable, lines)), file=sys.stderr)
    return 0


def _doubts(plan: Plan) -> list[str]:
    """About counters that the user named, which stay in the plan."""
    arch = plan.device.arch
    known = (plan.installation and plan.installation.counters(arch)) or stock_counters(arch)
    return [
        f"{render.profiler(plan)} lacks {name}: check that the GPU's node has it.{suggest(name, known)}"
        for name in plan.lacking
        if name in plan.counters
    ]


def _open_profile(request: PlanRequest) -> "Profile":
    from wavescope.tui import loading

    return loading.open_profile(Request(replace(request.inputs, path=request.missing_from)))


def _deliver(
    plan: Plan, filters: dict[str, str], request: PlanRequest, profile: "Profile | None"
) -> Path | None:
    """The path, if the plan now lies there as a file with its definitions."""
    path = request.output
    keep_out = places_of(profile) if profile and path else user_files(request.inputs.config_dir)
    if path is None or str(path) == "-" or is_stream(path):
        output.write(rocprofv3.input_file(plan, filters), "text", path, keep_out)
        return None
    files = {path: rocprofv3.input_file(plan, filters)}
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


def _instructions(
    plan: Plan, filters: dict[str, str], saved: Path | None, profile: "Profile | None", assumed: bool
) -> list[str]:
    device = " ".join(filter(None, [plan.device.model, plan.device.arch]))
    lines = [f"{device}: {render.summary(plan)}", *render.remarks(plan)]
    if assumed:
        lines.append(f"{plan.device.model} is the default; --device picks another GPU.")
    file = saved or rerun.usual_plan_file(profile)
    extra = bool(rocprofv3.definitions(plan))
    if saved and extra:
        lines.append(f"Extra counter definitions (ROCm 7.0 or later): {rocprofv3.definitions_path(file)}")
    if rerun.launcher(profile):
        lines.append(f"The profile has ranks, so each pass is a launch of its own. {rerun.OWN_LAUNCHER}")
    if profile:
        lines.append(rerun.program_remark(profile))
    results, definitions = rerun.results_folder(file, profile), rocprofv3.definitions_path(file)
    step = counter_step(usual_setup(profile), results, plan, filters, definitions=definitions)
    if extra and not saved:
        flag = rerun.command("-o", file)
        lines.append(f"Extra counter definitions are needed. Add {flag} to write both files, then run:")
    else:
        lines.append("Run:")
    lines += [*(f"  {command}" for command in step.commands), "Open the result:"]
    lines.append(f"  {opening_command(profile, [step])}")
    if file.suffix not in rocprofv3.EXTENSIONS:
        renamed = file.with_name(f"{file.stem}.json")
        lines.append(f"rocprofv3 reads a file by its extension: rename {saved} to {renamed}.")
        file = renamed
    if plan.passes[1:] and not rerun.launcher(profile):
        flags = rerun.command("-i", file, *(("-E", definitions) if extra else ()), "-d", results)
        lines.append(f"Without MPI, one launch can make every pass instead: rocprofv3 {flags} -- PROGRAM")
    return [*lines, rocprofv3.UNTRIED]
