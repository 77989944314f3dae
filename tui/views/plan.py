"""The run that would collect what a profile lacks, with the commands for it."""

from pathlib import Path

from msgspec.structs import replace

from wavescope.arch.catalogue.causes import CAUSE_SET
from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.plan import rocprofv3
from wavescope.metrics.plan.kernel_filter import kernel_pattern
from wavescope.metrics.plan.planner import Plan, plan_missing, requested
from wavescope.tui.render import plan as render
from wavescope.tui.render.layout import FAINT, STRONG
from wavescope.tui.render.page import Block, Command, Gap, Page, Prose
from wavescope.tui.views.subject import Subject

TITLE = "Plan the next run"


def page(subject: Subject, width: int, height: int) -> Page:
    try:
        goal, words, plan = _narrowest_plan(subject)
    except InputError as error:
        return Page(TITLE, [Prose(str(error))])
    blocks: list[Block] = []
    if (metric := subject.metric) and metric.formula is None:
        blocks += [Prose(f"No run gives {metric.name}: {plan.device.arch} has no counter for it."), Gap()]
    if plan.passes:
        blocks += [Prose(goal, STRONG), Prose(render.summary(plan)), Gap(keep=1)]
        blocks += [*_steps(plan, words, subject.profile), Prose(rocprofv3.UNTRIED, FAINT), Gap()]
        blocks += (
            Prose(" ".join(each), mark=f"pass {number:<3}") for number, each in enumerate(plan.passes, 1)
        )
    else:
        blocks.append(Prose("Nothing is missing: this profile has the counters of every metric."))
    remarks = (Prose(remark, FAINT) for remark in render.remarks(plan))
    return Page(TITLE, [*blocks, Gap(), *remarks], plan.device.arch or "")


def _narrowest_plan(subject: Subject) -> tuple[str, list[str], Plan]:
    """The narrowest goal that lacks counters, the flags that name it, and its plan."""
    profile, metric = subject.profile, subject.metric
    catalogue, device = profile.catalogue, profile.device
    everything = requested(catalogue, device)

    def missing(metrics: list[Metric]) -> Plan:
        return plan_missing(subject.evaluator, metrics)

    if metric and (plan := missing([metric])).passes:
        return f"To collect {metric.name}", ["-b", metric.key], plan
    verdicts = triage(subject.evaluator, subject.scope)
    if subject.kernel in verdicts and verdicts[subject.kernel].cause.steady.lacks:
        plan = missing(requested(catalogue, device, sets=[CAUSE_SET]))
        if plan.passes:
            plan = replace(plan, kernels=kernel_pattern(profile, [subject.kernel]))
            words = ["--set", CAUSE_SET, "-k", str(subject.kernel)]
            # -k needs --missing-from, which needs files.
            return "To find this kernel's cause", words if profile.files else words[:2], plan
    return "To collect all that this profile lacks", [], missing(everything)


def _steps(plan: Plan, words: list[str], profile: Profile) -> list[Block]:
    file = rocprofv3.usual_plan_file(profile)
    source: list[str | Path] = ["--device", plan.device.model or plan.device.arch or ""]
    if profile.files:
        source = ["--missing-from", profile.path, *rocprofv3.device_flags(profile)]
    run = "Run it where the GPU is, with the same program and input"
    if profile.ranks:
        run = f"Run each pass where the GPUs are, with the same program and input. {rocprofv3.OWN_LAUNCHER}"
    steps = {
        "Write the plan": [rocprofv3.command("wavescope", "plan", *source, *words, "-o", file)],
        run: rocprofv3.run_commands(plan, file, profile),
        "Open the result": [rocprofv3.open_command(rocprofv3.results_folder(file, profile), profile)],
    }
    blocks: list[Block] = []
    for number, (title, commands) in enumerate(steps.items(), 1):
        blocks += [Prose(f"{number}. {title}"), *map(Command, commands)]
    return blocks
