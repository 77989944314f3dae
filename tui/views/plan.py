"""The run that would collect what a profile lacks, with the commands for it."""

from pathlib import Path

from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.causes import CAUSE_SET
from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.plan import rocprofv3
from wavescope.metrics.plan.kernel_filter import kernel_pattern
from wavescope.metrics.plan.planner import Plan, plan_missing, requested
from wavescope.tui.render import plan as render
from wavescope.tui.render.commands import command_lines
from wavescope.tui.render.layout import FAINT, STRONG, Drawn, PageBuilder, clip, wrap
from wavescope.tui.views.subject import Subject

TITLE = "Plan the next run"


def page(subject: Subject, width: int, height: int) -> Drawn:
    try:
        goal, words, plan = _narrowest_plan(subject)
    except InputError as error:
        return Drawn(TITLE, clip(wrap(str(error), width), width))
    rows = PageBuilder(spaced=height >= 15)
    if metric := subject.metric:
        cannot = f"No run gives {metric.name}: {plan.device.arch} has no counter for it."
        rows.add(wrap(cannot, width) if metric.formula is None else []).gap()
    if plan.passes:
        rows.add(wrap(goal, width, STRONG)).add(wrap(render.summary(plan), width)).gap()
        rows.add(_steps(plan, words, subject.profile, width)).add(wrap(rocprofv3.UNTRIED, width, FAINT)).gap()
        for number, counters in enumerate(plan.passes, 1):
            lines = wrap(" ".join(counters), width, indent=f"pass {number:<3}")
            lines[0].stylize(FAINT, 0, 8)
            rows.add(lines)
    else:
        rows.add(wrap("Nothing is missing: this profile has the counters of every metric.", width))
    rows.gap().add([line for remark in render.remarks(plan) for line in wrap(remark, width, FAINT)])
    return Drawn(TITLE, clip(rows.build(TITLE).lines(), width), note=plan.device.arch or "")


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


def _steps(plan: Plan, words: list[str], profile: Profile, width: int) -> list[Text]:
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
    lines = []
    for number, (title, commands) in enumerate(steps.items(), 1):
        lines += wrap(f"{number}. {title}", width)
        lines += [line for command in commands for line in command_lines(command, width)]
    return lines
