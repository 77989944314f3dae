"""Each hot kernel's cause, and the findings of the whole run by the time at stake."""

from rich.text import Text

from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.ranking import all_findings
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.model.profile import Kernel
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.layout import (
    FAINT,
    Drawn,
    OnDemand,
    PageBuilder,
    Slot,
    heading,
    line,
    squeeze,
    wrap,
)
from wavescope.tui.views.subject import Export, Subject

TITLE = "What to fix first"
NOTE = "the stakes overlap"
# What concerns less of the run than this is not worth a line.
LEAST_PCT = 1


def ranked_findings(subject: Subject) -> list[Finding]:
    """A warning without a figure concerns all of its kernel."""
    kernels = subject.profile.kernels_in(subject.scope.of_kernels())
    hot = [kernel for kernel in kernels if kernel.pct is None or kernel.pct >= LEAST_PCT]
    found = all_findings(subject.evaluator, subject.scope, hot)
    return [each for each in found if each.stake_pct is None or each.stake_pct >= LEAST_PCT]


def finding_table(found: list[Finding], width: int) -> Drawn:
    titles = min(max(len(finding.title) for finding in found) + 2, max(width - 44, width * 2 // 5))
    columns = [Slot("at stake", 8, True), Slot("of run", 6, True), Slot("gain", 6, True)]
    columns += [Slot("finding", titles), Slot("kernel", max(width - titles - 24, 0))]

    def draw(index: int) -> Text:
        finding = found[index]
        kernel, stake = finding.subject, finding.stake_ns
        figures = (numbers.duration(stake), numbers.percent(finding.stake_pct)) if stake else ("", "")
        number = f"{kernel.number} " if isinstance(kernel, Kernel) else ""
        label = number + squeeze(kernel.label, columns[-1].width - len(number))
        title = Text.assemble(verdicts.mark(finding), finding.title)
        return line(columns, [*figures, verdicts.gain(finding), title, label])

    return Drawn(
        TITLE,
        OnDemand(len(found), draw),
        [heading(columns)],
        NOTE,
        [each.subject if isinstance(each.subject, Kernel) else "run" for each in found],
    )


def page(subject: Subject, width: int, height: int) -> Drawn:
    kernels, by_kernel = (
        subject.profile.kernels_in(subject.scope.of_kernels()),
        triage(subject.evaluator, subject.scope),
    )
    hot = [kernel for kernel in kernels if (kernel.pct or 0) >= LEAST_PCT] or kernels[:1]
    names = min(max(len(kernel.label) for kernel in hot) + 3, max(width - 60, width // 4))
    columns = [Slot("of run", 6, True), Slot("kernel", names), Slot("cause", max(width - names - 8, 0))]
    page = PageBuilder().add([heading(columns)])
    for kernel in hot:
        label = f"{kernel.number} {squeeze(kernel.label, names - len(str(kernel.number)) - 1)}"
        page.add(
            [line(columns, [numbers.percent(kernel.pct), label, by_kernel[kernel.number].cause.sentence])],
            kernel,
        )
    if found := ranked_findings(subject):
        table = finding_table(found, width)
        page.gap().add(table.head)
        for row, target in zip(table.rows, table.targets, strict=True):
            page.add([row], target)
    else:
        caveat = "A rule whose counters were not collected stays silent, so this is not proof of health."
        page.gap().add([Text("No findings."), *wrap(caveat, width, FAINT)])
    return page.build(TITLE, f"from {LEAST_PCT}% of the run")


def export(subject: Subject, table: str) -> Export:
    from wavescope.metrics.export.frames import finding_frame

    return Export([finding_frame(subject.evaluator, subject.selection)], of_one_kernel=False)
