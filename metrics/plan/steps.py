"""What to record next, as steps with their commands. The most useful step comes first."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from wavescope.arch.catalogue.causes import CAUSE_SET
from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.code.codes import thread_traces
from wavescope.metrics.analysis.run.operations import kernel_roles
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.plan import rocprofv3
from wavescope.metrics.plan.kernel_filter import kernel_pattern
from wavescope.metrics.plan.planner import Plan, plan_all, plan_missing, requested

HOT_KERNELS = 3
Kind = Literal["metric", "cause", "code", "timeline", "rest"]
_TRACE_FLAGS = ("--kernel-trace", "--hip-runtime-trace", "--memory-copy-trace", "--marker-trace")


class Step(msgspec.Struct, frozen=True):
    kind: Kind
    goal: str
    commands: tuple[str, ...]  # for a shell, in order
    results: Path  # the new folder that they fill
    plan: Plan | None = None  # for counters; the first command writes it


class Recording(msgspec.Struct, frozen=True):
    steps: tuple[Step, ...]
    opening: str  # the command that opens the profile with the results of every step
    obstacle: str = ""  # why no counters can be planned

    def script(self) -> str:
        """It stops at the first command that fails, and leaves a shell that it is pasted into running."""
        lines = []
        for number, step in enumerate(self.steps, 1):
            lines += [f"# {number}. {step.goal}", *(f"{command} &&" for command in step.commands)]
        return "\n".join([*lines, "# Open the results", self.opening, ""]) if lines else ""


def next_recording(
    evaluator: Evaluator, scope: Selection, kernels: Sequence[int], metric: Metric | None = None
) -> Recording:
    """For these kernels, the hottest first. `metric` is one that the user asks about."""
    profile, obstacle = evaluator.profile, ""
    try:
        counters = _counter_step(evaluator, scope, kernels, metric)
    except InputError as error:
        counters, obstacle = None, str(error)
    traced = {code.kernel for code in thread_traces(profile)} if profile.has_table("instructions") else set()
    steps = [code_step(profile, kernel) for kernel in kernels[:1] if kernel not in traced]
    if not (profile.is_trace or profile.only_code):
        steps.append(timeline_step(profile))
    if counters:
        steps.insert(len(steps) if counters.kind == "rest" else 0, counters)
    return Recording(tuple(steps), opening_command(profile, steps), obstacle)


def hot_kernels(profile: Profile, scope: Selection) -> list[int]:
    """Those that compute longest. Counters say nothing useful about communication and copies."""
    roles = kernel_roles(profile)
    kernels = sorted(profile.kernels_in(scope.of_kernels()), key=lambda kernel: -(kernel.total_ns or 0))
    return [kernel.number for kernel in kernels if roles[kernel.number] == "compute"][:HOT_KERNELS]


def code_step(profile: Profile, kernel: int) -> Step:
    folder = rocprofv3.new_folder("att-out", profile)
    command = rocprofv3.thread_trace_command(profile, kernel, folder)
    return Step("code", "Find the hot lines: a thread trace (ROCm 7; build with -g)", (command,), folder)


def timeline_step(profile: Profile) -> Step:
    folder = rocprofv3.new_folder("trace-out", profile)
    command = rocprofv3.record_command(profile, *_TRACE_FLAGS, "-d", folder)
    return Step("timeline", "See idle time and the real order of work: a trace", (command,), folder)


def cause_command(profile: Profile, kernels: Sequence[int]) -> str:
    """It writes the plan that finds these kernels' causes, and prints how to run that."""
    return _plan_command(profile, ["--set", CAUSE_SET], kernels)


def opening_command(profile: Profile, steps: Sequence[Step]) -> str:
    folders = [step.results for step in steps]
    if profile.only_code and any(step.plan for step in steps):
        # Code is added to counters, and not counters to code.
        first = next(step.results for step in steps if step.plan)
        rest = [profile.path, *profile.added, *(folder for folder in folders if folder != first)]
        return rocprofv3.command("wavescope", first, *rocprofv3.with_flags(rest))
    return rocprofv3.open_command(folders, profile) if folders else ""


def _counter_step(
    evaluator: Evaluator, scope: Selection, kernels: Sequence[int], metric: Metric | None
) -> Step | None:
    """For the narrowest goal that lacks counters."""
    profile = evaluator.profile
    catalogue, device = profile.catalogue, profile.device
    everything = requested(catalogue, device)

    def step(kind: Kind, goal: str, metrics: list[Metric], flags: list[str]) -> Step | None:
        plan = plan_all(catalogue, device, metrics) if profile.only_code else plan_missing(evaluator, metrics)
        if not plan.passes:
            return None
        only = kernels if _can_complete(profile) else ()
        plan, file = replace(plan, kernels=kernel_pattern(profile, only)), rocprofv3.usual_plan_file(profile)
        commands = (_plan_command(profile, flags, only), *rocprofv3.run_commands(plan, file, profile))
        return Step(kind, goal, commands, rocprofv3.results_folder(file, profile), plan)

    asked = (
        metric and metric.formula and step("metric", f"Collect {metric.name}", [metric], ["-b", metric.key])
    )
    if asked:
        return asked
    verdicts = triage(evaluator, scope)
    causes = (verdicts[number].cause.steady for number in kernels if number in verdicts)
    if profile.only_code or any(cause.lacks or cause.unsettled for cause in causes):
        goal = "Find their causes" if kernels[1:] else "Find the cause"
        metrics = requested(catalogue, device, sets=[CAUSE_SET], completing=bool(profile.counters))
        if found := step("cause", goal, metrics, ["--set", CAUSE_SET]):
            return found
    return step("rest", "Collect every metric that is missing", everything, [])


def _can_complete(profile: Profile) -> bool:
    """Whether --missing-from can name it, which -k needs too."""
    return bool(profile.files) and not profile.only_code


def _plan_command(profile: Profile, flags: Sequence[str], kernels: Sequence[int]) -> str:
    source: list[str | Path] = ["--device", profile.device.model or profile.device.arch or ""]
    if _can_complete(profile):
        source = ["--missing-from", profile.path, *rocprofv3.device_flags(profile)]
        source += ["-k", *map(str, kernels)] if kernels else []
    return rocprofv3.command("wavescope", "plan", *flags, *source, "-o", rocprofv3.usual_plan_file(profile))
