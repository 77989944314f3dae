"""Opens a profile behind the first frame, and hands it to the app."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from wavescope.arch.errors import InputError
from wavescope.metrics.names import printable
from wavescope.tui.explorer.app import Explorer
from wavescope.tui.explorer.prompt import Prompt, menu
from wavescope.tui.render.layout import FAINT, Page

if TYPE_CHECKING:
    from wavescope.metrics.opening import SeveralProfiles
    from wavescope.metrics.table import Candidate
    from wavescope.tui.explorer.session import Session

TWO_SCANS_FROM_BYTES = 32 * 2**20


def start(options: Namespace, app: Explorer) -> None:
    _open(options, app, None, app.exit)


def _open(
    options: Namespace, app: Explorer, chosen: "Candidate | None", fail: Callable[[InputError], None]
) -> None:
    def failed(error: InputError) -> None:
        from wavescope.metrics.opening import SeveralProfiles

        if isinstance(error, SeveralProfiles) and error.path == (options.path or Path()):
            _pick(options, app, error)
        else:
            fail(error)

    _show_progress(app, "Opening the profile")
    app.background(
        "load",
        partial(_session, options, app, chosen),
        partial(_begin, app),
        failed,
        partial(_show_progress, app),
    )


def _pick(options: Namespace, app: Explorer, found: "SeveralProfiles", problem: str = "") -> None:
    """A profile that does not open leads back to the list."""

    def accept(candidate: "Candidate") -> None:
        _open(options, app, candidate, lambda error: _pick(options, app, found, str(error)))

    def note(candidate: "Candidate") -> str:
        ranks = len(candidate.sources)
        return candidate.sources[0].format + f", {ranks} ranks" * (ranks > 1)

    entries = [(os.path.relpath(each.path, found.path), note(each), each) for each in found.candidates]
    choices = menu(
        f"{len(entries)} profiles in {printable(str(found.path))}", entries, problem or found.caveat
    )
    hint = "j k move, Enter opens, q quits; other letters narrow the list"
    app.ask(Prompt("profile", accept, hint=hint, cancelled=app.exit, choices=choices, unasked=True))


def _show_progress(app: Explorer, step: str) -> None:
    app.kernels.show(Page("Kernels", [Text(f"{printable(step)}…"), Text("q cancels", FAINT)]))


def _session(options: Namespace, app: Explorer, chosen: "Candidate | None") -> Iterator["Session"]:
    from wavescope.metrics.adhoc import pinned_metrics
    from wavescope.metrics.compare.diff import chosen_pairs
    from wavescope.metrics.evaluation import Evaluator
    from wavescope.metrics.opening import locate, no_counter, summary_counters
    from wavescope.metrics.samples import only_samples
    from wavescope.tui.cli import inputs
    from wavescope.tui.explorer.baseline import Baseline
    from wavescope.tui.explorer.session import Session
    from wavescope.tui.render.system import profile_name

    candidate = chosen or locate(inputs.profile_path(options))
    profile = inputs.opened(
        candidate, options, wanted=no_counter if _is_worth_two_scans(candidate) else summary_counters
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
    view = options.view[0] if options.view else "samples" if only_samples(profile) else ""
    session.update(view=view, choices=inputs.choices(options))
    session.update(pins=pinned_metrics(evaluator, app.settings.pins))
    if options.baseline:
        base = inputs.opened(locate(options.baseline), options, more_passes=False)
        pairs = chosen_pairs(base, profile, options.pair)
        session.other = Baseline(base, profile_name(base), inputs.scope(base, options), chosen=pairs)
        session.update(baseline=session.other)
    # Working out what was collected takes a moment, which is better spent here than on the UI thread.
    for node in session.tree.shown(session.state.node):
        _ = node.count
    yield session


def _is_worth_two_scans(candidate: "Candidate") -> bool:
    """A large wide file gives its kernels and times well before its counters. Other layouts do not."""
    source, *others = candidate.sources
    wide = source.format in ("wide", "omniperf-1") and not others
    return wide and source.files[0].stat().st_size > TWO_SCANS_FROM_BYTES


def _begin(app: Explorer, session: "Session") -> None:
    app.session = session
    app.redraw()
