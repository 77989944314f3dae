"""Setting the baseline."""

import msgspec

from wavescope.metrics.model.profile import Kernel
from wavescope.metrics.model.selection import Selection
from wavescope.tui.explorer.baseline import Baseline
from wavescope.tui.explorer.prompt import Prompt, menu
from wavescope.tui.explorer.session import Session
from wavescope.tui.render import numbers
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import squeeze

LABEL_WIDTH = 24


def toggle_baseline(session: Session) -> None:
    """Sets the baseline to the row under the cursor, or clears it."""
    app, state = session.app, session.state
    if state.baseline:
        session.update(baseline=None)
        way_back = hint(" {pair} brings back the other profile.") if session.other else ""
        app.say(f"The baseline is cleared.{way_back}")
        return
    target = app.detail.target if app.pane is app.detail else None
    scope = (target if isinstance(target, Selection) else state.scope).of_kernels()
    if isinstance(target, Selection) and not scope.splits_groups:
        # On a rank or a GPU, each kernel is compared with itself there.
        baseline = Baseline(session.profile, scope.describe(), scope)
    else:
        name = squeeze(session.profile.kernels[state.kernel].label, LABEL_WIDTH)
        baseline = Baseline(session.profile, scope.describe() or name, scope, state.kernel)
    session.update(baseline=baseline)
    app.say(f"Every pane now compares with {baseline.label}." + hint(" {changes} shows what changed."))


def pair(session: Session) -> None:
    """Chooses the baseline's kernel for the one under the cursor."""
    state = session.state
    if session.other and not state.baseline:
        session.update(baseline=session.other)
        return
    baseline = state.baseline or Baseline(session.profile, "", state.scope.of_kernels())

    def accept(kernel: Kernel) -> None:
        if baseline.profile is session.profile:
            label = squeeze(kernel.label, LABEL_WIDTH)
            session.update(baseline=msgspec.structs.replace(baseline, against=kernel.number, label=label))
        else:
            session.other = msgspec.structs.replace(
                baseline, chosen=baseline.chosen | {state.kernel: kernel.number}
            )
            session.update(baseline=session.other)

    entries = [
        (f"{kernel.number} {kernel.label}", numbers.duration(kernel.mean_ns), kernel)
        for kernel in baseline.profile.kernels_in(baseline.scope)
    ]
    title = f"Compare {session.profile.kernels[state.kernel].label} with"
    session.app.ask(Prompt("pair", accept, hint="part of a name", choices=menu(title, entries)))
