"""What explains the cursor's row: the preview under the kernel list, and the detail beside the tree."""

from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.metrics import Table
from wavescope.metrics.analysis.triage.account import account_table
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.tui.explorer.state import State
from wavescope.tui.explorer.tree import Remark
from wavescope.tui.render import changes
from wavescope.tui.render.layout import FAINT, STRONG, Drawn
from wavescope.tui.render.page import Block, Gap, Page, Picture, Prose, for_pane
from wavescope.tui.render.table import Sort
from wavescope.tui.render.tables import footnotes, metric_table
from wavescope.tui.render.verdicts import account_bar
from wavescope.tui.views.metric import metric_page
from wavescope.tui.views.pages import draw_view
from wavescope.tui.views.subject import Subject
from wavescope.tui.views.summary import key_rows
from wavescope.tui.views.summary.why import explanation, launch_text, preview_page, summary_page


def detail_page(state: State, width: int, height: int) -> Drawn:
    if state.view:
        return draw_view(state.view, state.subject, width, height, state.sorts)
    if state.metric:
        page = metric_page(state.subject, state.metric, width, state.node.id)
    elif isinstance(state.node, Remark):
        page = _remark_page(state.subject, state.node, width, height)
    else:
        page = _branch_page(state, width) if state.node.tables else _group_page(state)
    return for_pane(page.sorted(state.sorts), width, height)


def kernel_preview(state: State, width: int, height: int) -> Drawn:
    """Its title is the kernel's name. The rows fit the height, and end with the launch."""
    if not state.profile.ran:
        from wavescope.tui.render.compiled import kernel_blocks

        return for_pane(
            Page(state.subject.timed_kernel().label, kernel_blocks(state.profile, state.subject.kernel)),
            width,
            height,
        )
    drawn = for_pane(preview_page(state.subject, width), width, height)
    *explained, launch = drawn.lines()
    return Drawn(drawn.title, [*explained[: max(height - 1, 1)], launch][:height])


def launch_line(state: State, width: int) -> Text:
    """It may have to judge the kernel, so it belongs on a worker thread."""
    return launch_text(state.subject, width)


def _remark_page(subject: Subject, node: Remark, width: int, height: int) -> Page:
    if not node.rule:
        return summary_page(subject, width, height)
    found = node.findings(triage(subject.evaluator, subject.scope)[subject.kernel])
    blocks = [block for finding in found for block in (*explanation(finding, width), Gap())]
    return Page("Finding", blocks or [Prose(f"This kernel does not have the finding “{node.title}”.", FAINT)])


def _group_page(state: State) -> Page:
    """The units' shares, or else the metrics that say most about the kernel."""
    node = state.node
    rows = [child.row for child in node.children if child.row] or key_rows(state.subject)
    results = state.evaluator.values((row.metric for row in rows), state.selection)
    table = metric_table(rows, {result.metric.key: result for result in results})
    table = replace(table, sort=Sort("value")) if node.children and node.children[0].row else table
    blocks: list[Block] = [Prose(node.about, FAINT), Gap(), *([table] if rows else []), *footnotes(results)]
    return Page(node.title, blocks)


def _branch_page(state: State, width: int) -> Page:
    node = state.node
    several = len(node.tables) > 1
    blocks: list[Block] = [Prose(node.about if several else node.tables[0].about, FAINT)]
    if not several and node.tables[0] is account_table(state.profile.catalogue):
        account = triage(state.evaluator, state.scope)[state.kernel].account
        # The tree has the figures, so they are not listed again.
        return Page(
            node.title,
            [Picture(account_bar(account, min(width, 80)) if account else []), Gap(), *blocks],
            node.id,
        )
    hidden = [child.tables[0] for child in node.children if several and not child.collected]
    for table in sorted(node.tables, key=hidden.__contains__):
        blocks += [Gap(), Prose(table.title, STRONG)] if several else []
        # Per-channel counters are nine tenths of a file. They are read only for their own table.
        if several and _by_channel(table):
            blocks.append(Prose("One row per L2 channel: unfold to see them.", FAINT))
            continue
        listed = sorted(
            table.expanded(state.evaluator.channels),
            key=lambda row: not state.evaluator.collected(row.metric),
        )
        results = state.evaluator.statistics((row.metric for row in listed), state.selection)
        if compared := state.subject.metric_changes([row.metric for row in listed]):
            blocks.append(changes.change_table("metrics", "metric", changes.metric_rows(compared)))
        else:
            blocks.append(metric_table(listed, {result.metric.key: result for result in results}))
        blocks += footnotes(results)
    return Page(node.title, blocks, node.id)


def _by_channel(table: Table) -> bool:
    return table.per_channel or any("[" in row.metric.key for row in table.rows[:1])
