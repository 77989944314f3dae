"""Setting the baseline."""

import time
from collections.abc import Iterator

import msgspec

from wavescope.metrics.model.profile import Kernel
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import Candidate
from wavescope.tui import loading
from wavescope.tui.explorer.baseline import Baseline
from wavescope.tui.explorer.origin import written_at
from wavescope.tui.explorer.prompt import Prompt, menu
from wavescope.tui.explorer.session import Session
from wavescope.tui.render import numbers
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import squeeze
from wavescope.tui.render.system import profile_name

LABEL_WIDTH = 24


def toggle_baseline(session: Session) -> None:
    """Sets the baseline to the row under the cursor, or clears it."""
    app, state = session.app, session.state
    if state.baseline:
        session.update(baseline=None)
        way_back = hint(" {pair} brings back the other profile.") if session.other else ""
        app.say(f"The baseline is cleared.{way_back}")
        return
    target = None if app.pane is app.tree_pane else app.pane.target
    scope = (target if isinstance(target, Selection) else state.scope).of_kernels()
    if isinstance(target, Selection) and not scope.splits_groups:
        # On a rank or a GPU, each kernel is compared with itself there.
        baseline = Baseline(session.profile, scope.describe(), scope)
    else:
        name = squeeze(session.profile.kernels[state.kernel].label, LABEL_WIDTH)
        baseline = Baseline(session.profile, scope.describe() or name, scope, state.kernel)
    session.update(baseline=baseline)
    _announce(session, baseline)


def pair(session: Session) -> None:
    """Chooses another run as the baseline, or the baseline's kernel for the one under the cursor."""
    app, state = session.app, session.state
    if session.other and not state.baseline:
        session.update(baseline=session.other)
        return
    baseline = state.baseline or Baseline(session.profile, "", state.scope.of_kernels())

    def accept(chosen: Kernel | Candidate) -> None:
        if isinstance(chosen, Candidate):
            _compare_with_run(session, chosen)
        elif baseline.profile is session.profile:
            label = squeeze(chosen.label, LABEL_WIDTH)
            session.update(baseline=msgspec.structs.replace(baseline, against=chosen.number, label=label))
        else:
            session.other = msgspec.structs.replace(
                baseline, chosen=baseline.chosen | {state.kernel: chosen.number}
            )
            session.update(baseline=session.other)

    where = "" if baseline.profile is session.profile else f" in {baseline.label}"
    entries: list[tuple[str, str, Kernel | Candidate]] = [
        (f"{kernel.number} {kernel.label}", numbers.duration(kernel.mean_ns) + where, kernel)
        for kernel in baseline.profile.kernels_in(baseline.scope)
    ]
    title = f"Compare {session.profile.kernels[state.kernel].label} with"
    prompt = Prompt("pair", accept, hint="part of a kernel's or a run's name", choices=menu(title, entries))

    def find_runs() -> Iterator[list[tuple[str, str, Candidate]]]:
        runs = session.origin.siblings(session.profile, app.runs is not None)
        yield [(name, f"run of {_date(run)}", run) for name, run in runs]

    def add_runs(runs: list[tuple[str, str, Candidate]]) -> None:
        # A row that the user has moved to, or narrowed to, stays under the cursor.
        at = len(entries) if app.overlay.cursor or app.prompt_line.value else 0
        entries[at:at] = runs
        app.redraw()

    app.ask(prompt)
    app.background("siblings", find_runs, add_runs)


def _date(run: Candidate) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(written_at(run) / 1e9))


def _compare_with_run(session: Session, run: Candidate) -> None:
    app, request = session.app, session.origin.request
    request = msgspec.structs.replace(
        request, inputs=msgspec.structs.replace(request.inputs, baseline=run.path)
    )

    def job() -> Iterator[Baseline]:
        base = loading.open_baseline(request)
        yield Baseline(base, profile_name(base), loading.baseline_scope(base, request))

    def show(baseline: Baseline) -> None:
        if app.runs:
            baseline = msgspec.structs.replace(baseline, label=app.runs.name_base(run))
        session.other = baseline
        session.update(baseline=baseline)
        _announce(session, baseline)

    app.say("Opening the baseline…")
    app.background("other profile", job, show)


def _announce(session: Session, baseline: Baseline) -> None:
    way = "" if session.view == "changes" else hint(" {changes} shows what changed.")
    session.app.say(f"Every pane now compares with {baseline.label}.{way}")
