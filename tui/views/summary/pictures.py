"""What a wide summary shows beside the verdict: the roofline, the memory path and the launch."""

from rich.text import Text

from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.tui.render.layout import FAINT, STRONG, wrap
from wavescope.tui.views import memory, roofline
from wavescope.tui.views.subject import Subject
from wavescope.tui.views.summary.gemm import gemm_lines

TALLEST_ROOFLINE, LEAST_ROOFLINE = 18, 10


def picture_lines(
    subject: Subject, verdict: Verdict, launch: list[Text], width: int, height: int
) -> list[Text]:
    fit = verdict.occupancy
    limit = wrap(fit.describe(), width, FAINT) if fit and fit.next_step else []
    sections = {
        "Memory path": memory.path_lines(subject, width),
        "Launch": [*launch, *limit, *gemm_lines(subject, fit, width)],
    }
    room = min(height - sum(len(rows) + 2 for rows in sections.values()) - 1, TALLEST_ROOFLINE)
    if verdict.roofline and room >= LEAST_ROOFLINE:
        sections = {"Roofline": roofline.page(subject, width, room).lines()[:room], **sections}
    return [
        line for title, rows in sections.items() if rows for line in (Text(title, STRONG), *rows, Text())
    ][:-1]
