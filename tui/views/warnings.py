"""The profile's warnings, and the doubts about one kernel's numbers."""

from rich.text import Text

from wavescope.metrics.evaluate.result import doubts
from wavescope.tui.render.layout import STRONG, Drawn
from wavescope.tui.render.system import notice_lines
from wavescope.tui.views.subject import Subject


def page(subject: Subject, width: int, height: int) -> Drawn:
    tables = (
        table for block in subject.profile.catalogue.blocks if not block.per_channel for table in block.tables
    )
    results = subject.evaluator.values(
        (row.metric for table in tables for row in table.rows), subject.selection
    )
    rows = notice_lines(subject.profile.notices, width) or [Text("The profile opened without warnings.")]
    if own := notice_lines(doubts(results), width):
        rows += [Text(), Text("This kernel", STRONG), *own]
    return Drawn("Warnings", rows)
