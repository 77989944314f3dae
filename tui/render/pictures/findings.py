"""Every kernel's findings, ranked by the time that each could take off the whole run."""

from rich.text import Text

from wavescope.metrics.profile import Kernel
from wavescope.metrics.triage.judge import triage
from wavescope.metrics.triage.verdict import Finding
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.layout import FAINT, Column, OnDemand, Page, heading, line, squeezed, wrap
from wavescope.tui.render.pictures import Subject

TITLE = "What to fix first"
NOTE = "ceilings, which do not add up"


def ranked(subject: Subject) -> list[tuple[Kernel, Finding]]:
    kernels = subject.profile.kernels_in(subject.scope.of_kernels())
    return triage(subject.evaluator, subject.scope).ranked(kernels)


def table(found: list[tuple[Kernel, Finding]], width: int) -> Page:
    titles = min(max(len(finding.title) for _, finding in found) + 2, max(width - 44, width * 2 // 5))
    columns = [Column("saves ≤", 8, True), Column("of run", 6, True), Column("gain", 6, True)]
    columns += [Column("finding", titles), Column("kernel", max(width - titles - 24, 0))]

    def draw(index: int) -> Text:
        kernel, finding = found[index]
        saving = finding.saving(kernel.total_ns)
        figures = (
            (numbers.duration(saving), numbers.percent(finding.saving(kernel.pct))) if saving else ("", "")
        )
        label = f"{kernel.rank} {squeezed(kernel.label, columns[-1].width - len(str(kernel.rank)) - 1)}"
        title = Text.assemble(verdicts.mark(finding), finding.title)
        return line(columns, [*figures, verdicts.gain(finding), title, label])

    return Page(TITLE, OnDemand(len(found), draw), [heading(columns)], NOTE, [kernel for kernel, _ in found])


def page(subject: Subject, width: int, height: int) -> Page:
    if found := ranked(subject):
        return table(found, width)
    caveat = "A rule whose counters were not collected stays silent, so this is not proof of health."
    return Page(TITLE, [Text("No findings."), *wrap(caveat, width, FAINT)])
