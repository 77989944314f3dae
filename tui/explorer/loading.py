"""Opens a profile behind the first frame, and hands it to the app."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.errors import InputError
from wavescope.metrics.names.symbols import printable
from wavescope.tui.explorer.app import Explorer
from wavescope.tui.render import hints
from wavescope.tui.render.layout import FAINT, Drawn
from wavescope.tui.request import Request

if TYPE_CHECKING:
    from wavescope.metrics.model.profile import Profile
    from wavescope.metrics.model.table import Candidate
    from wavescope.metrics.opening import SeveralProfiles
    from wavescope.tui.explorer.session import Session
    from wavescope.tui.explorer.sweep import Sweep

TWO_SCANS_FROM_BYTES = 32 * 2**20


def start(request: Request, app: Explorer) -> None:
    _open(request, app, None, app.exit)


def _open(
    request: Request, app: Explorer, chosen: "Candidate | None", fail: Callable[[InputError], None]
) -> None:
    app.opening = True
    app.tabs.paint([])
    app.kernels.show(Drawn())
    _show_progress(app, "Opening the profile")
    app.background(
        "load",
        partial(_session, request, app, chosen),
        partial(_begin, app),
        fail,
        partial(_show_progress, app),
    )


def _sweep(request: Request, app: Explorer, found: "SeveralProfiles") -> "Sweep":
    from wavescope.metrics.sweeps import with_failed_siblings
    from wavescope.tui.explorer.sweep import Sweep

    def failed(error: InputError) -> None:
        app.back_to_runs()
        app.complain(error)

    def open_run(own: Request, candidate: "Candidate") -> None:
        _open(own, app, candidate, failed)

    return Sweep(app, request, with_failed_siblings(found.path, found.candidates), found.caveat, open_run)


def _show_progress(app: Explorer, step: str) -> None:
    page = Drawn("Kernels", [Text(f"{printable(step)}…"), Text(hints.hint("{quit} cancels"), FAINT)])
    app.kernels.show(replace(app.kernels.page, note=printable(step)) if app.kernels.page.targets else page)


def _session(request: Request, app: Explorer, chosen: "Candidate | None") -> Iterator["Session | Sweep"]:
    from wavescope.metrics.opening import SeveralProfiles, beginning, first_look, locate
    from wavescope.tui import loading
    from wavescope.tui.explorer.starting import start_session

    try:
        candidate = chosen or locate(request.inputs.path)
    except SeveralProfiles as several:
        yield _sweep(request, app, several)
        return

    def show_partial(part: "Profile", extent: str = "") -> None:
        app.slots["load"].offer(_kernels_so_far(part, extent or _ranks_so_far(part, candidate), app))

    # Only the whole profile can tell what a filter's words name, and a list without it would mislead.
    unfiltered = not any(request.subset.words().values())
    if unfiltered and _is_worth_two_scans(candidate, request):
        if candidate.sources[0].early_timings:
            show_partial(first_look(candidate))
        elif part := beginning(candidate):
            show_partial(
                part, f" in the first {sum(kernel.dispatches for kernel in part.kernels):,} dispatches"
            )
    profile = loading.open_profile(request, candidate, show_partial if unfiltered else None)
    yield start_session(app, request, profile)


def _is_worth_two_scans(candidate: "Candidate", request: Request) -> bool:
    """Some layouts give their kernels and times well before their counters, and a trace its beginning."""
    from wavescope.metrics.opening import is_cached

    source = candidate.sources[0]
    quick = source.early_timings or source.beginning is not None
    large = quick and source.files[0].stat().st_size > TWO_SCANS_FROM_BYTES
    return large and (request.inputs.no_cache or not is_cached(source))


def _ranks_so_far(part: "Profile", whole: "Candidate") -> str:
    return f" in {len(part.by_rank)} of {len(whole.sources)} ranks" if whole.sources[1:] else ""


def _kernels_so_far(part: "Profile", extent: str, app: Explorer) -> Drawn:
    from wavescope.tui.render.kernels import kernel_table
    from wavescope.tui.render.page import Page, for_pane

    page = for_pane(Page("Kernels", [kernel_table(part.kernels)]), app.size.width - 2)
    # It has no cursor, since keys wait for the whole list, whose order may differ.
    return replace(page, title=f"{page.title}{extent} (keys wait)", targets=[None] * len(page.targets))


def _begin(app: Explorer, opened: "Session | Sweep | Drawn") -> None:
    from wavescope.tui.explorer.session import Session

    if isinstance(opened, Drawn):
        app.kernels.show(opened)
    elif isinstance(opened, Session):
        app.begin(opened)
    else:
        app.runs = opened
        app.back_to_runs()
        app.redraw()
