"""Opens a profile behind the first frame, and hands it to the app."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from wavescope.metrics.names import printable
from wavescope.tui.explorer.app import Explorer
from wavescope.tui.explorer.background import Progressed
from wavescope.tui.render.layout import FAINT, Page

if TYPE_CHECKING:
    from wavescope.tui.explorer.session import Session


def start(options: Namespace, app: Explorer) -> None:
    _show_progress(app, "Opening the profile")
    app.background("load", partial(_session, options, app), partial(_begin, app), app.exit)


def _show_progress(app: Explorer, step: str) -> None:
    app.kernels.show(Page("Kernels", [Text(f"{printable(step)}…"), Text("q cancels", FAINT)]))


def _session(options: Namespace, app: Explorer) -> Iterator["Session"]:
    from wavescope.metrics.evaluation import Evaluator
    from wavescope.metrics.opening import locate, open_profile
    from wavescope.tui.cli import inputs
    from wavescope.tui.explorer.session import Session

    slot = app.slots["load"]

    def progress(step: str) -> None:
        if request := slot.current:
            app.post_message(Progressed(slot, request, partial(_show_progress, app, step)))

    profile = open_profile(
        locate(inputs.profile_path(options)), inputs.open_options(options), progress=progress
    )
    evaluator = Evaluator(profile, options.normal_unit)
    session = Session(app, evaluator, inputs.selection(profile, options))
    if options.block or options.set:
        table = inputs.tables(evaluator, options)[0]
        branches = (node for root in session.tree.roots for node in (root, *root.children))
        branch = next(node for node in branches if [own.id for own in node.tables] == [table.id])
        session.tree.unfolded = set(branch.lineage())
        leaf = session.tree.reveal(table.rows[0].metric, branch) if len(table.rows) == 1 else None
        session.update(node=leaf or branch)
    # Working out what was collected takes a moment, which is better spent here than on the UI thread.
    for node in session.tree.shown(session.state.node):
        _ = node.count
    yield session


def _begin(app: Explorer, session: "Session") -> None:
    app.session = session
    app.redraw()
