"""The detail pane's page: the open view, or else the node under the tree's cursor."""

from collections.abc import Sequence

from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric, Table
from wavescope.metrics.analysis.triage.account import account_table
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.tui.explorer.state import State
from wavescope.tui.render import changes
from wavescope.tui.render.layout import FAINT, STRONG, Drawn, wrap
from wavescope.tui.render.tables import footnotes, metric_table
from wavescope.tui.render.verdicts import account_bar
from wavescope.tui.views.metric import metric_page
from wavescope.tui.views.pages import draw_view
from wavescope.tui.views.summary import summary_page


def detail_page(state: State, width: int, height: int) -> Drawn:
    if state.view:
        return draw_view(state.view, state.subject, width, height)
    if state.metric:
        return metric_page(state.subject, state.metric, width, state.node.id)
    if state.node.tables:
        return _branch_page(state, width)
    return summary_page(state.subject, width, height)


def _branch_page(state: State, width: int) -> Drawn:
    node = state.node
    several = len(node.tables) > 1
    rows: list[Text] = []
    targets: list[Metric | None] = []

    def add(lines: Sequence[Text], links: Sequence[Metric] = ()) -> None:
        rows.extend(lines)
        targets.extend([None] * (len(lines) - len(links)) + list(links))

    add(wrap(node.about if several else node.tables[0].about, min(width, 110), FAINT))
    if not several and node.tables[0] is account_table(state.profile.catalogue):
        account = triage(state.evaluator, state.scope)[state.kernel].account
        add(account_bar(account, min(width, 80)) if account else [])
    hidden = [child.tables[0] for child in node.children if several and not child.collected]
    for table in sorted(node.tables, key=hidden.__contains__):
        add([Text(), Text(table.title, STRONG)] if several else [])
        # Per-channel counters are nine tenths of a file. They are read only for their own table.
        if several and _by_channel(table):
            add([Text("One row per L2 channel: unfold to see them.", FAINT)])
            continue
        listed = sorted(
            table.expanded(state.evaluator.channels),
            key=lambda row: not state.evaluator.collected(row.metric),
        )
        results = state.evaluator.statistics((row.metric for row in listed), state.selection)
        metrics = [row.metric for row in listed]
        if compared := state.subject.metric_changes(metrics):
            add(changes.metric_change_table(compared, width), [each.metric for each in compared])
        else:
            add(metric_table(listed, {r.metric.key: r for r in results}, width), metrics)
        add(footnotes(results, width))
    return Drawn(node.title, rows, note=node.id, targets=targets)


def _by_channel(table: Table) -> bool:
    return table.per_channel or any("[" in row.metric.key for row in table.rows[:1])


def banner(state: State, width: int) -> list[Text]:
    """A trace's breakdown, which heads the screen."""
    from wavescope.metrics.analysis.run.summary import run_summary
    from wavescope.tui.render.run import breakdown_line

    runs = run_summary(state.profile, state.scope)
    return [Text.assemble(" ", breakdown_line(runs, width - 2))] if runs else []
