"""The run that would collect what a profile lacks, with the commands for it."""

import re
import shlex
from pathlib import Path

from rich.cells import cell_len
from rich.text import Text

from wavescope.arch.catalogue import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.names import printable
from wavescope.metrics.plan import rocprofv3
from wavescope.metrics.plan.planner import Plan, plan_missing, requested
from wavescope.metrics.profile import Profile
from wavescope.metrics.triage.judge import triage
from wavescope.tui.render import plan as render
from wavescope.tui.render.layout import ACCENT, FAINT, STRONG, Page, PageBuilder, fit, wrap
from wavescope.tui.render.pictures import Subject

TITLE = "Plan the next run"
BUSY_SHARES = "90.1"
# A word of a shell command, with any quoted parts.
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^ '"])+""")


def page(subject: Subject, width: int, height: int) -> Page:
    try:
        goal, words, plan = _chosen(subject)
    except InputError as error:
        return Page(TITLE, _cropped(wrap(str(error), width), width))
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
    return Page(TITLE, _cropped(rows.build(TITLE).lines(), width), note=plan.device.arch or "")


def _cropped(lines: list[Text], width: int) -> list[Text]:
    return [fit(line, width) if line.cell_len > width else line for line in lines]


def _chosen(subject: Subject) -> tuple[str, list[str], Plan]:
    """The narrowest goal that lacks counters, the flags that name it, and its plan."""
    profile, metric = subject.profile, subject.metric
    catalogue, device = profile.catalogue, profile.device
    everything = requested(catalogue, device)

    def missing(metrics: list[Metric]) -> Plan:
        return plan_missing(subject.evaluator.compiler, device, metrics)

    if metric and (plan := missing([metric])).passes:
        return f"To collect {metric.name}", ["-b", metric.key], plan
    verdicts = triage(subject.evaluator, subject.scope)
    if subject.kernel in verdicts and verdicts[subject.kernel].bound.unit == "unknown":
        plan = missing(requested(catalogue, device, [BUSY_SHARES]))
        if plan.passes:
            return "To find what limits this kernel", ["-b", BUSY_SHARES], plan
    return "To collect all that this profile lacks", [], missing(everything)


def _steps(plan: Plan, words: list[str], profile: Profile, width: int) -> list[Text]:
    file = rocprofv3.usual_plan_file(profile)
    source: list[str | Path] = ["--device", plan.device.model or plan.device.arch or ""]
    if profile.files:
        source = ["--missing-from", profile.path, *rocprofv3.device_flags(profile)]
    steps = {
        "Write the plan": rocprofv3.command("wavescope", "plan", *source, *words, "-o", file),
        "Run it where the GPU is, with the same program and input": rocprofv3.run_command(
            plan, file, profile
        ),
        "Open the result": rocprofv3.open_command(file, profile),
    }
    return [
        line
        for number, (title, command) in enumerate(steps.items(), 1)
        for line in (*wrap(f"{number}. {title}", width), *_command_lines(command, width))
    ]


def _command_lines(command: str, width: int) -> list[Text]:
    """Continued with backslashes, so that the lines can be pasted into a shell."""
    room = max(width - 2, 4)
    lines = ["  "]
    for word in _WORD.findall(printable(command)):
        if cell_len(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        elif cell_len(word) + 5 <= room:
            lines[-1:] = [f"{lines[-1]} \\", f"     {word}"]
        else:
            # Within a word, a continuation must stand outside of the quotes and have no indent.
            pieces = _quoted_pieces(shlex.split(word)[0], room)
            lines[-1:] = [f"{lines[-1]} \\", *(f"{piece}\\" for piece in pieces[:-1]), pieces[-1]]
    return [Text(line, ACCENT) for line in lines]


def _quoted_pieces(word: str, room: int) -> list[str]:
    pieces = [""]
    for character in word:
        if pieces[-1] and cell_len(shlex.quote(pieces[-1] + character)) > room:
            pieces.append("")
        pieces[-1] += character
    return list(map(shlex.quote, pieces))
