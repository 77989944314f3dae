"""What to record next for a profile. The most useful step comes first."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from wavescope.arch.catalogue.causes import CAUSE_SET
from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.code.codes import thread_traces
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model import rerun
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.plan import rocprofv3
from wavescope.metrics.plan.installation import installation_to_plan_for
from wavescope.metrics.plan.planner import plan_all, plan_missing, requested
from wavescope.metrics.plan.steps import (
    Step,
    code_step,
    counter_filters,
    counter_step,
    trace_step,
    usual_setup,
)

_THE_REST = "Collect every metric that is missing"


class Recording(msgspec.Struct, frozen=True):
    steps: tuple[Step, ...]
    opening: str  # the command that opens the profile with the results of every step
    shortcut: str  # the `record` command that does the first step in a new recording
    obstacles: tuple[str, ...]  # why a step is left out
    remark: str  # about the program's words

    def script(self) -> str:
        """It stops at the first command that fails, and leaves a shell that it is pasted into running."""
        lines = [f"# {self.remark}", f"# Or, into a new recording: {self.shortcut}"] if self.steps else []
        for number, step in enumerate(self.steps, 1):
            lines += [f"# {number}. {step.goal}", *(f"{command} &&" for command in step.commands)]
        return "\n".join([*lines, "# Open the results", self.opening, ""]) if lines else ""


def next_recording(
    evaluator: Evaluator, scope: Selection, kernels: Sequence[int], metric: Metric | None = None
) -> Recording:
    """For these kernels, the hottest first. `metric` is one that the user asks about."""
    profile, obstacles = evaluator.profile, []
    try:
        counters, flags = _next_counters(evaluator, scope, kernels, metric)
    except InputError as error:
        counters, flags, obstacles = None, [], [str(error)]
    traced = {code.kernel for code in thread_traces(profile)} if profile.has_table("instructions") else set()
    steps = [next_code(profile, kernel) for kernel in kernels[:1] if kernel not in traced]
    if not (profile.is_trace or profile.only_code):
        steps.append(next_trace(profile))
    if counters:
        steps.insert(len(steps) if counters.goal == _THE_REST else 0, counters)
    obstacles += [step.obstacle for step in steps if step.obstacle]
    steps = [step for step in steps if step.launches]
    flags += ["--all"] if steps and steps[0].goal == _THE_REST else []
    flags += rerun.kernel_flags(profile.kernels[kernels[0]]) if len(kernels) == 1 else []
    flags += ["--code"] if steps and steps[0].kind == "code" else []
    shortcut = rerun.record_commands(profile, rerun.program(profile))(*flags)
    opening, remark = opening_command(profile, steps), rerun.program_remark(profile)
    return Recording(tuple(steps), opening, shortcut, tuple(dict.fromkeys(obstacles)), remark)


def next_code(profile: Profile, kernel: int) -> Step:
    setup = usual_setup(profile, installation_to_plan_for(profile.device.arch))
    return code_step(setup, rerun.new_folder("att-out", profile), profile, kernel)


def next_trace(profile: Profile) -> Step:
    return trace_step(usual_setup(profile), rerun.new_folder("trace-out", profile))


def opening_command(profile: Profile | None, steps: Sequence[Step]) -> str:
    folders = [step.results for step in steps]
    if profile and profile.only_code and any(step.plan for step in steps):
        # Code is added to counters, and not counters to code.
        first = next(step.results for step in steps if step.plan)
        rest = [profile.path, *profile.added, *(folder for folder in folders if folder != first)]
        return rerun.command("wavescope", first, *rerun.with_flags(rest))
    return rerun.open_command(folders, profile) if folders else ""


def _next_counters(
    evaluator: Evaluator, scope: Selection, kernels: Sequence[int], metric: Metric | None
) -> tuple[Step | None, list[str]]:
    """For the narrowest goal that lacks counters; and the flags that ask `record` for the same."""
    profile = evaluator.profile
    catalogue, device = profile.catalogue, profile.device
    everything, installation = requested(catalogue, device), installation_to_plan_for(device.arch)

    def step(goal: str, metrics: list[Metric], flags: list[str]) -> Step | None:
        if profile.only_code:
            plan = plan_all(catalogue, device, metrics, installation)
        else:
            plan = plan_missing(evaluator, metrics, installation)
        if not plan.passes:
            return None
        file, filters = rerun.usual_plan_file(profile), counter_filters(profile, kernels)
        results, definitions = rerun.results_folder(file, profile), rocprofv3.definitions_path(file)
        made = counter_step(usual_setup(profile), results, plan, filters, goal, definitions)
        return replace(made, preparation=_plan_command(profile, flags, file)) if made.files else made

    if metric and metric.formula and (asked := step(f"Collect {metric.name}", [metric], ["-b", metric.key])):
        return asked, ["-b", metric.key]
    verdicts = triage(evaluator, scope)
    causes = (verdicts[number].cause.steady for number in kernels if number in verdicts)
    if profile.only_code or any(cause.lacks or cause.unsettled for cause in causes):
        goal = "Find their causes" if kernels[1:] else "Find the cause"
        metrics = requested(catalogue, device, sets=[CAUSE_SET], completing=bool(profile.counters))
        if found := step(goal, metrics, ["--set", CAUSE_SET]):
            return found, rerun.cause_flags(profile)
    return step(_THE_REST, everything, []), []


def _plan_command(profile: Profile, flags: Sequence[str], file: Path) -> str:
    source: list[str | Path] = ["--device", profile.device.model or profile.device.arch or ""]
    if profile.files and not profile.only_code:
        source = ["--missing-from", profile.path, *rerun.device_flags(profile)]
    return rerun.command("wavescope", "plan", *flags, *source, "-o", file)
