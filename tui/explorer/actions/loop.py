"""The working loop: edit a line, record again, and reread the profile."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from wavescope.arch.errors import InputError
from wavescope.metrics.model.table import Candidate
from wavescope.metrics.opening import SeveralProfiles, locate
from wavescope.tui import loading
from wavescope.tui.explorer.baseline import Baseline
from wavescope.tui.explorer.offers import editor_setting, first_view
from wavescope.tui.explorer.origin import written_at
from wavescope.tui.explorer.session import Session
from wavescope.tui.explorer.starting import start_session
from wavescope.tui.process import terminal
from wavescope.tui.views.pages import has_data

# Every other editor takes the line as vi does.
_PLACE_WORDS = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor"), ("--goto", "{file}:{line}")),
    **dict.fromkeys(("hx", "helix", "subl", "zed"), ("{file}:{line}",)),
}


def edit(session: Session) -> None:
    from wavescope.tui.views.code import source_place

    app = session.app
    try:
        editor = shlex.split(editor_setting())
    except ValueError as error:
        raise InputError(f"Cannot read $EDITOR: {error}.") from None
    if not editor:
        raise InputError("No editor is set. Name one in $EDITOR.")
    if session.view != "code":
        raise InputError("Only the Code tab has lines to edit.")
    if not (place := source_place(session.state.subject, session.target)):
        raise InputError("This row has no source file here. --source DIR names its folder.")
    words = _PLACE_WORDS.get(Path(editor[0]).name, ("+{line}", "{file}"))
    command = [os.path.expanduser(editor[0]), *editor[1:]]  # noqa: PTH111
    command += [word.format(file=place[0], line=place[1]) for word in words]
    if app.is_headless:
        problem = terminal.lend_to(command)
    else:
        with app.suspend():
            problem = terminal.lend_to(command)
    session.forget()
    if problem:
        raise InputError(f"The editor {Path(editor[0]).name} failed: {problem}.")


def reread(session: Session) -> None:
    """The old session stays on screen until the new one is whole."""
    app, old, origin = session.app, session.profile, session.origin
    request = replace(origin.request, inputs=replace(origin.request.inputs, baseline=None))
    if request.inputs.path is None:
        raise InputError("The demo has no files to read again.")

    def job() -> Iterator[tuple[Session, Baseline] | None]:
        found = _newest(old.path if app.runs else request.inputs.path)
        if origin.is_unchanged(found):
            yield None
            return
        baseline = Baseline(old, "the last reading", loading.baseline_scope(old, request))
        yield start_session(app, request, loading.open_profile(request, found)), baseline

    def show(result: tuple[Session, Baseline] | None) -> None:
        if result:
            _take_over(session, *result)
        app.say("Reread. The old data is the baseline." if result else "The files have not changed.")

    def fail(error: InputError) -> None:
        app.complain(InputError(f"Not reread: {error}"))

    app.say("Rereading…")
    app.background("other profile", job, show, fail)


def _newest(path: Path | None) -> Candidate:
    """A profiler that names its files by the process id leaves the new run beside the old one."""
    try:
        return locate(path)
    except SeveralProfiles as several:
        return max(several.candidates, key=written_at)


def _take_over(old: Session, new: Session, baseline: Baseline) -> None:
    app, was = old.app, old.state
    baseline.profile.drop_unread_tables()
    new.other = baseline
    new.update(baseline=baseline, filter=was.filter)
    name = old.profile.kernels[was.kernel].name
    same = (kernel.number for kernel in new.profile.kernels if kernel.name == name)
    new.update(kernel=next(same, new.state.kernel))
    if was.level == "kernel":
        new.update(level="kernel", view=first_view(new.state))
    elif not was.view or has_data(was.view, new.state.subject_of_kernel):
        new.update(level="profile", view=was.view)
    # What was asked of the old session must not be answered in the new one.
    for slot in app.slots.values():
        slot.cancel()
    app.prompt_line.prompt = None
    if app.runs:
        app.runs.outdated = True
        new.forget_the_way()
    app.session, app.pane = new, new.first_pane
