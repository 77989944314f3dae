"""The Record tab: one script that records what is not yet known about a kernel."""

from collections.abc import Sequence

from wavescope.metrics.model import rerun
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.plan import rocprofv3
from wavescope.metrics.plan.next_steps import Recording, next_recording, opening_command
from wavescope.metrics.plan.steps import Step, hot_kernels
from wavescope.tui.render import plan as render
from wavescope.tui.render.layout import FAINT, STRONG, squeeze
from wavescope.tui.render.page import Block, Command, Gap, Page, Prose
from wavescope.tui.views.subject import Subject

TITLE = "Record"


def page(subject: Subject, width: int, height: int) -> Page:
    profile, metric = subject.profile, subject.metric
    kernels = hot_kernels(profile, subject.scope) if subject.number is None else [subject.number]
    recording = next_recording(subject.evaluator, subject.scope, kernels, metric)
    blocks: list[Block] = [*map(Prose, recording.obstacles)]
    if metric and metric.formula is None:
        blocks.append(Prose(f"No run gives {metric.name}: {profile.device.arch} has no counter for it."))
    if profile.only_code and not profile.device.arch:
        # A thread trace does not name its chip, but `record` finds it.
        blocks = [*_leading(profile, recording, kernels, width), *blocks]
    if not recording.steps:
        done = "Nothing is missing: this profile has all that can be recorded."
        return Page(TITLE, [*blocks, Prose("" if recording.obstacles else done)])
    # Only counters are recorded for several kernels at once.
    counted = any(step.plan for step in recording.steps)
    blocks += _leading(profile, recording, kernels if counted else kernels[:1], width)
    blocks += [Prose("Or add to this profile with plain rocprofv3, one launch for each pass:")]
    for number, step in enumerate(recording.steps, 1):
        cost = f": {render.passes(len(step.plan.passes))} of counters" if step.plan else ""
        blocks += [Prose(step.goal + cost, STRONG, f"{number}. "), *map(Command, step.commands), Gap()]
    skipping = " (drop the --with of a step that you skip)" if recording.steps[1:] else ""
    blocks += [Prose(f"Open the results{skipping}", STRONG), Command(recording.opening), Gap()]
    for step in recording.steps:
        blocks += _plan_details(step, subject.printed)
    return Page(TITLE, blocks, profile.device.arch or "", unwrapped=recording.script(), scrolls=True)


def step_blocks(profile: Profile, step: Step) -> list[Block]:
    """For a view that has no data: the one step that would give it some."""
    if step.obstacle:
        return [Prose(step.obstacle)]
    return [
        *map(Command, step.commands),
        Prose("Then open the profile again:"),
        Command(opening_command(profile, [step])),
        *_remarks(profile),
    ]


def _leading(profile: Profile, recording: Recording, kernels: Sequence[int], width: int) -> list[Block]:
    if len(kernels) == 1:
        about = squeeze(profile.kernels[kernels[0]].label, max(width - 36, 24))
    else:
        about = f"the {len(kernels)} hottest kernels" if kernels else "this program"
    said = Prose(f"For {about}, run this where the GPU is:")
    return [said, Command(recording.shortcut), *_remarks(profile), Gap()]


def _remarks(profile: Profile) -> list[Block]:
    remarks = [*([rerun.OWN_LAUNCHER] if rerun.launcher(profile) else []), rerun.program_remark(profile)]
    return [Prose(remark, FAINT) for remark in remarks]


def _plan_details(step: Step, printed: bool) -> list[Block]:
    if not (plan := step.plan):
        return []
    blocks: list[Block] = [Prose(remark, FAINT) for remark in (*render.remarks(plan), rocprofv3.UNTRIED)]
    if printed:
        blocks += [Gap(), Prose(render.summary(plan))]
        blocks += (Prose(" ".join(each), mark=f"pass {n:<3}") for n, each in enumerate(plan.passes, 1))
    return blocks
