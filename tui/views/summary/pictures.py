"""What a wide summary shows beside the verdict: the roofline, the memory path and the launch."""

from collections.abc import Sequence

from rich.text import Text

from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.tui.render.layout import FAINT, STRONG, Drawn
from wavescope.tui.render.page import Block, Facts, Page, Picture, Prose, for_pane
from wavescope.tui.render.uprights import beside
from wavescope.tui.views import memory, roofline
from wavescope.tui.views.subject import Subject

TEXT_WIDTH, GUTTER = 62, 4
TALLEST_ROOFLINE, LEAST_ROOFLINE = 18, 10


def beside_pictures(
    text: Drawn, subject: Subject, verdict: Verdict, launch: Facts, width: int, height: int
) -> Picture:
    fit, width = verdict.occupancy, width - TEXT_WIDTH - GUTTER

    def lines(blocks: Sequence[Block]) -> list[Text]:
        return for_pane(Page("", blocks), width).lines()

    sections = {
        "Memory path": lines(memory.path_table(subject)),
        "Launch": lines(
            [launch, Prose(fit.describe() if fit and (fit.next_step or fit.spills) else "", FAINT)]
        ),
    }
    room = min(height - sum(len(rows) + 2 for rows in sections.values()) - 1, TALLEST_ROOFLINE)
    if verdict.roofline and room >= LEAST_ROOFLINE:
        plot = for_pane(roofline.page(subject, width, room), width, room)
        sections = {"Roofline": plot.lines()[:room], **sections}
    right = [
        line for title, rows in sections.items() if rows for line in (Text(title, STRONG), *rows, Text())
    ]
    return Picture(beside(text.rows, right[:-1], TEXT_WIDTH + GUTTER), text.targets)
