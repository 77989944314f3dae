"""Whether the kernels are the problem at all: a trace's breakdown, and what to look at first."""

from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.causes import CAUSE_SET
from wavescope.metrics.analysis.ranking import findings, once_per_rule
from wavescope.metrics.analysis.run.summary import run_summary
from wavescope.metrics.model.rerun import record_command
from wavescope.metrics.plan.next_steps import next_trace
from wavescope.metrics.plan.steps import hot_kernels
from wavescope.tui.render import run as render
from wavescope.tui.render import verdicts
from wavescope.tui.render.layout import FAINT, STRONG
from wavescope.tui.render.page import Block, Command, Gap, Page, Picture, Prose
from wavescope.tui.views import steps
from wavescope.tui.views.plan import step_blocks
from wavescope.tui.views.run import leads
from wavescope.tui.views.run.details import detail_blocks, gpu_table
from wavescope.tui.views.subject import Choices, Subject

TITLE = "The whole run"
MISSING = "This profile is not a trace, so it cannot show how the run went. Record has the command."
# In a lower pane, the fixed lines would leave too little room for the rows.
LEAST_WITH_HEAD = 8


class RunChoices(Choices, frozen=True):
    details: bool = False


def has_data(subject: Subject) -> bool:
    return subject.profile.is_trace


def adjust(subject: Subject, action: str, target: object) -> RunChoices:
    return RunChoices(not subject.chosen(RunChoices).details)


def page(subject: Subject, width: int, height: int) -> Page:
    scope, note = subject.scope.of_kernels(), subject.scope.describe()
    if not (runs := run_summary(subject.profile, scope)):
        return Page(TITLE, _no_timeline(subject))
    headline = Prose(render.what_dominates(runs, bool(scope.within)), STRONG)
    breakdown = Picture([render.breakdown_line(runs, width)])
    if subject.printed or subject.chosen(RunChoices).details:
        blocks: list[Block] = [breakdown, replace(headline, target="timeline")]
        blocks += [
            *steps.summary_blocks(subject),
            Prose(render.caveats(runs), FAINT),
            Gap(),
            *_changes(subject),
        ]
        for finding in once_per_rule(findings(subject.evaluator, scope, kernels=())):
            blocks += [Gap(), *verdicts.finding_blocks(render.placed(finding, runs))]
        blocks += [Gap(), *detail_blocks(subject, runs, 5 if height < 25 or subject.printed else 10)]
        blocks += [Gap(), *plan_blocks(subject)] if subject.printed else []
        return Page(TITLE, blocks, note, jump=("details", 0), scrolls=True)
    head: list[Block] = [headline, breakdown, *steps.summary_blocks(subject)]
    head += [Prose(render.caveats(runs), FAINT), Picture([Text()])]
    blocks = [leads.lead_table(subject, runs, width)]
    blocks += [Gap(), gpu_table(subject, runs)] if runs[1:] else []
    blocks += [Gap(), *_changes(subject)]
    head = head if height >= LEAST_WITH_HEAD else []
    return Page(TITLE, blocks, note, head, ("ranking", 0), scrolls=True, below=leads.explanation)


def _changes(subject: Subject) -> list[Block]:
    if not subject.comparison or subject.comparison.base.profile is subject.profile:
        return []
    from wavescope.metrics.compare.runs import run_change
    from wavescope.tui.views.changes import run_blocks

    change = run_change(subject.comparison)
    return run_blocks(change) if change else []


def _no_timeline(subject: Subject) -> list[Block]:
    why = (
        "Collecting counters makes kernels take turns"
        if subject.profile.counters
        else "This profile has no start times"
    )
    said = f"{why}, so it cannot show how the run really went. Record a trace:"
    return [Prose(said), *step_blocks(subject.profile, next_trace(subject.profile))]


def plan_blocks(subject: Subject) -> list[Block]:
    """For a trace alone: the way to the causes of the kernels that compute longest."""
    profile = subject.profile
    # On some chips, no counters tell a cause.
    causes = profile.catalogue.sets.get(CAUSE_SET)
    if profile.counters or not (causes and causes.collect and hot_kernels(profile, subject.scope)):
        return []
    said = Prose("To learn why the hottest kernels are slow, record their counters:", mark="→ ")
    return [said, Command(record_command(profile))]
