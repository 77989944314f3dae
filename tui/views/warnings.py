"""The profile's warnings, and the doubts about one kernel's numbers."""

from wavescope.metrics.analysis.notices import profile_notices
from wavescope.metrics.evaluate.result import doubts
from wavescope.tui.render.layout import STRONG
from wavescope.tui.render.page import Block, Gap, Page, Prose
from wavescope.tui.render.system import notice_blocks
from wavescope.tui.views.subject import Subject


def page(subject: Subject, width: int, height: int) -> Page:
    tables = (
        table for block in subject.profile.catalogue.blocks if not block.per_channel for table in block.tables
    )
    results = subject.evaluator.values(
        (row.metric for table in tables for row in table.rows), subject.selection
    )
    blocks: list[Block] = [*notice_blocks(profile_notices(subject.profile))]
    blocks = blocks or [Prose("The profile opened without warnings.")]
    if own := notice_blocks(doubts(results)):
        blocks += [Gap(), Prose("This kernel", STRONG), *own]
    return Page("Warnings", blocks)
