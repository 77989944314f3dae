"""The detail pane's page: the open view, or else the node under the tree's cursor."""

from rich.text import Text

from wavescope.arch.catalogue.metrics import Table
from wavescope.metrics.analysis.triage.account import account_table
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.tui.explorer.state import State
from wavescope.tui.render import changes
from wavescope.tui.render.layout import FAINT, STRONG, Drawn
from wavescope.tui.render.page import Block, Gap, Page, Picture, Prose, for_pane
from wavescope.tui.render.tables import footnotes, metric_table
from wavescope.tui.render.verdicts import account_bar
from wavescope.tui.views.metric import metric_page
from wavescope.tui.views.pages import draw_view
from wavescope.tui.views.summary import summary_page


def detail_page(state: State, width: int, height: int) -> Drawn:
    if state.view:
        return draw_view(state.view, state.subject, width, height, state.sorts)
    if state.metric:
        page = metric_page(state.subject, state.metric, width, state.node.id)
    else:
        page = _branch_page(state, width) if state.node.tables else summary_page(state.subject, width, height)
    return for_pane(page.sorted(state.sorts), width, height)


def _branch_page(state: State, width: int) -> Page:
    node = state.node
    several = len(node.tables) > 1
    blocks: list[Block] = [Prose(node.about if several else node.tables[0].about, FAINT)]
    if not several and node.tables[0] is account_table(state.profile.catalogue):
        account = triage(state.evaluator, state.scope)[state.kernel].account
        blocks.append(Picture(account_bar(account, min(width, 80)) if account else []))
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


def banner(state: State, width: int) -> list[Text]:
    """A trace's breakdown, which heads the screen."""
    from wavescope.metrics.analysis.run.summary import run_summary
    from wavescope.tui.render.run import breakdown_line

    runs = run_summary(state.profile, state.scope)
    return [Text.assemble(" ", breakdown_line(runs, width - 2))] if runs else []
