"""Starts a session on an open profile, at the place that the request names."""

from wavescope.metrics.compare.diff import chosen_pairs
from wavescope.metrics.evaluate.adhoc import pinned_metrics
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Profile
from wavescope.tui import loading
from wavescope.tui.explorer.baseline import Baseline
from wavescope.tui.explorer.offers import first_view
from wavescope.tui.explorer.origin import Origin
from wavescope.tui.explorer.session import Session
from wavescope.tui.explorer.tabs import level_of
from wavescope.tui.explorer.window import Window
from wavescope.tui.render.system import profile_name
from wavescope.tui.request import Request
from wavescope.tui.views.pages import first_kernels, opening_view


def start_session(app: Window, request: Request, profile: Profile) -> Session:
    """For a worker thread."""
    evaluator = Evaluator(profile, request.display.normal_unit)
    selection = loading.selection(profile, request)
    names_detail = request.subset.names_tables or request.subset.kernel
    # The kernel list of a build has the compiler's figures itself.
    opening = "" if names_detail or not profile.ran else opening_view(profile)
    session = Session(app, evaluator, selection, opening if opening != "code" else "")
    session.origin = Origin.of(request, profile)
    if request.subset.block or request.subset.set:
        table = loading.tables(evaluator, request)[0]
        branches = (node for root in session.tree.roots for node in (root, *root.children))
        branch = next(node for node in branches if [own.id for own in node.tables] == [table.id])
        session.tree.unfolded = set(branch.lineage())
        leaf = session.tree.reveal(table.rows[0].metric, branch) if len(table.rows) == 1 else None
        session.update(node=leaf or branch)
    view = request.display.view[0] if request.display.view else opening
    listed = [kernel.number for kernel in profile.kernels_in(selection)]
    session.update(kernel=first_kernels(profile, view, listed)[0])
    session.update(choices=loading.view_choices(request))
    session.update(pins=pinned_metrics(evaluator, app.settings.pins))
    if request.inputs.baseline:
        base = loading.open_baseline(request)
        pairs = chosen_pairs(base, profile, request.subset.pair)
        session.other = Baseline(
            base, profile_name(base), loading.baseline_scope(base, request), chosen=pairs
        )
        session.update(baseline=session.other)
        if paired := [number for number in pairs if number in listed]:
            session.update(kernel=paired[0])
    session.remember(session.first_pane)
    if request.display.view:
        session.update(level=level_of(view, "kernel" if names_detail else "profile", ()), view=view)
    elif request.subset.names_tables:
        session.update(level="kernel")
    elif view == "code" or len(selection.kernels) == 1:
        session.update(level="kernel", view=first_view(session.state))
    # Working out what was collected takes a moment, which is better spent here than on the UI thread.
    for node in session.tree.shown(session.state.node):
        _ = node.count
    return session
