"""The level above a profile: a folder's runs, in a list that fills in as they are read."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.metrics import Catalogue
from wavescope.arch.errors import InputError
from wavescope.metrics import sweeps
from wavescope.metrics.compare.sweep import Followed, Run, first_timed
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.table import Candidate
from wavescope.metrics.names.symbols import printable
from wavescope.metrics.opening import locate
from wavescope.metrics.readers.finding import discover
from wavescope.tui import loading
from wavescope.tui.explorer import arrangement
from wavescope.tui.explorer.answers import Answers
from wavescope.tui.explorer.arrangement import Box, Boxes
from wavescope.tui.explorer.offers import first_view
from wavescope.tui.explorer.pane import Pane
from wavescope.tui.explorer.session import Session
from wavescope.tui.explorer.tabs import Tab, tab_row
from wavescope.tui.explorer.window import Window
from wavescope.tui.keys import Key
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ALERT, FAINT, Drawn, squeeze, wrap
from wavescope.tui.render.page import Page, Prose, for_pane
from wavescope.tui.render.system import path_line
from wavescope.tui.render.table import Sort, Table
from wavescope.tui.request import Request
from wavescope.tui.views import sweep as view
from wavescope.tui.views.pages import draw_view
from wavescope.tui.views.subject import Subject

RUNS, RECORD = TABS = Tab("Runs", ""), Tab("Record", "plan")


class Sweep:
    """See `window.Runs`. Its keys are in `actions/runs.py`."""

    def __init__(
        self,
        app: Window,
        request: Request,
        candidates: Sequence[Candidate],
        caveat: str,
        open_run: Callable[[Request, Candidate], None],
    ) -> None:
        self.app, self._request, self._caveat, self._open_run = app, request, caveat, open_run
        self.name = Path(request.inputs.path or "").resolve().name
        self.outdated = False
        self.view, self.filter, self.sort, self.pins = "", "", view.FASTEST_FIRST, list(app.settings.pins)
        self.followed: Followed | None = None
        self.catalogues: dict[str, Catalogue] = {}  # by the GPU's name
        self._at: Path | None = None  # until the user moves, the cursor stays on the first row
        self._readings = 0  # counts the changes to the runs
        self._drawn: tuple[object, Drawn] = None, Drawn()
        self._answers = Answers(app, lambda: None)
        self._list(candidates, locate(request.inputs.baseline) if request.inputs.baseline else None)

    def _list(self, candidates: Sequence[Candidate], base: Candidate | None) -> None:
        self._candidates: dict[Path, Candidate] = {each.path: each for each in candidates}
        self._runs = {path: Run(path) for path in self._candidates}
        self._unread = set(self._runs)
        self.chosen_base = self._add(base) if base else None
        self._at = self._at if self._at in self._runs else None
        self._name_runs()

    def _name_runs(self) -> None:
        self._names = dict(zip(self._runs, view.run_names(self.runs), strict=True))
        self._readings += 1

    def _add(self, run: Candidate) -> Path:
        """A baseline from outside the folder becomes a row, so that the list shows what it compares with."""
        path = next((own for own in self._candidates if own.resolve() == run.path.resolve()), run.path)
        if path not in self._candidates:
            self._candidates[path], self._runs[path] = run, Run(path)
            self._unread.add(path)
        return path

    def name_base(self, run: Candidate) -> str:
        self.chosen_base = self._add(run)
        self._name_runs()
        return self._names[self.chosen_base]

    @property
    def runs(self) -> list[Run]:
        return list(self._runs.values())

    @property
    def base(self) -> Run | None:
        """The first run stands in for a chosen one that has no time for this kernel."""
        return first_timed([self._runs[self.chosen_base], *self.runs] if self.chosen_base else self.runs)

    @property
    def run(self) -> Run:
        """The one under the cursor."""
        if not isinstance(run := self.app.kernels.target, Run):
            raise InputError("No run is listed.")
        return run

    @property
    def run_name(self) -> str:
        return self._names[self._at] if self._at else ""

    @property
    def places(self) -> list[Path]:
        return [*sweeps.places_of_runs(self._candidates.values()), *loading.other_inputs(self._request)]

    # Reading the runs.

    def resume(self) -> None:
        """Reads the runs that are still to be read."""
        if self.outdated:
            self.reread()
            return
        question = loading.sweep_question(self._request, list(self.pins))
        left = [each for path, each in self._candidates.items() if path in self._unread]

        def opened(candidate: Candidate) -> Profile:
            profile = question.open(candidate)
            if gpu := profile.device.model or profile.device.arch:
                self.catalogues = {**self.catalogues, gpu: profile.catalogue}
            return profile

        def show(run: Run) -> None:
            self._runs[run.path], self.followed = run, self.followed or run.followed
            self._unread.discard(run.path)
            self._readings += 1
            self.app.redraw()

        asked = question._replace(open=opened, followed=self.followed)
        self._answers.forget()
        self.app.background("sweep", lambda: sweeps.measure(left, asked), show)

    def reread(self) -> None:
        """Lists the folder anew, since runs may have been added, removed or recorded again."""
        folder = self._request.inputs.path or Path()
        base = self._candidates[self.chosen_base] if self.chosen_base else None

        def job() -> Iterator[list[Candidate]]:
            yield sweeps.with_failed_siblings(folder, list(discover(folder)))

        def show(found: list[Candidate]) -> None:
            self._list(found, base if base and base.path.exists() else None)
            self.resume()
            self.app.say(f"The folder has {numbers.counted(len(found), 'run')} now.")

        self.outdated = False
        self.app.background("sweep", job, show)

    def read_again(self) -> None:
        self._unread = set(self._runs)
        self.resume()

    def turn_kernel(self, steps: int) -> None:
        """The rows are emptied first, so that the times of two kernels never stand in one column."""
        if self.followed and (other := self.followed.stepped(steps)).kernel != self.followed.kernel:
            self.followed, self._runs = other, {path: Run(path) for path in self._runs}
            self._readings += 1
            self.read_again()

    # The way down.

    def open(self) -> None:
        run, base = self.run, self.base
        if run.error:
            raise InputError(run.error)
        self._at = run.path
        self.app.slots["sweep"].cancel()
        self._answers.forget()
        inputs = replace(self._request.inputs, baseline=base.path if base and base.path != run.path else None)
        self._open_run(replace(self._request, inputs=inputs), self._candidates[run.path])

    def introduce(self, session: Session) -> None:
        """The run opens on the list's kernel, compared with the very kernel that the base's row shows."""
        kernel, base = self._runs[self._at].kernel if self._at else None, self.base
        if session.other and base:
            session.other = replace(session.other, label=self._names[base.path])
            pairs = session.state.comparison.by_new_kernel if session.state.comparison else {}
            paired = pairs[kernel.number].base if kernel and kernel.number in pairs else None
            if kernel and base.kernel and (not paired or paired.number != base.kernel.number):
                chosen = {kernel.number: base.kernel.number} | session.other.chosen
                session.other = replace(session.other, chosen=chosen)
            session.update(baseline=session.other)
        if kernel:
            session.update(kernel=kernel.number)
            if not (self._request.display.view or self._request.subset.names_tables):
                session.update(level="kernel", view=first_view(session.state))
        session.forget_the_way()

    # What the window shows.

    def table(self, width: int | None) -> Table:
        return view.listed(self.runs, self.base, width, self.filter, self.sort)

    def reorder(self, choose: Callable[[Table], Sort]) -> None:
        table = self.table(None)
        self.sort = choose(replace(table, columns=[column for column in table.columns if column.title]))

    def follow(self, pane: Pane) -> None:
        if isinstance(run := pane.target, Run):
            self._at = run.path

    def show(self, tab: Tab) -> None:
        self.view, self.app.pane = tab.view, self.app.detail if tab.view else self.app.kernels

    def click_tab(self, column: int) -> None:
        for tab in tab_row(TABS, RUNS.title, "", self.app.size.width)[1][column : column + 1]:
            self.show(tab)

    def arrange(self, width: int, height: int) -> Boxes:
        if self.view:
            return {"detail": Box(width, height)}
        boxes = arrangement.list_over_preview(width, height, len(self._runs))
        return boxes | {"preview": boxes["preview"]._replace(titled=False)}

    def hints(self) -> dict[str, str]:
        several = bool(self.followed and self.followed.kernels[1:])
        kernel = {"next-kernel previous-kernel": "kernel" if several else ""}
        if self.view:
            return {
                "copy": "copy script",
                "back": "runs",
                "next-tab": "next tab",
                **kernel,
                "export": "export",
            }
        run, base = self.app.kernels.target, self.base
        opens = "" if not run or run.error else "compare" if base and base.path != run.path else "open"
        return {
            "open": opens,
            "back": "all runs" if self.filter else "",
            **kernel,
            "baseline": "base" if opens == "compare" else "",
            "find": "filter",
            "pin": "add column",
            "next-tab": "next tab",
            "sort": "sort",
            "reread": "reread",
            "export": "export",
        }

    def offered(self, keys: list[Key]) -> list[Key]:
        several = self.followed and self.followed.kernels[1:]
        return [key for key in keys if several or key.id not in ("next-kernel", "previous-kernel")]

    def refresh(self) -> None:
        app, width = self.app, max(self.app.size.width - 2, 10)
        question = self._readings, self.chosen_base, self.filter, self.sort, width
        if question != self._drawn[0]:
            page = view.page(self.runs, self.base, width, self.filter, self.sort)
            self._drawn = question, for_pane(page, width)
        listed = self._drawn[1]
        at = (row for row, run in enumerate(listed.targets) if run and run.path == self._at)
        app.kernels.show(listed, next(at, 0))
        self._draw_path_and_tabs()
        run = app.kernels.target
        if self.view:
            self._ask_for_record(run)
        else:
            blocks = [*view.explanation(self.runs, self.base, run), Prose(self._caveat, FAINT, "! ")]
            app.preview.show(for_pane(Page("", blocks), *app.preview.room))

    def _draw_path_and_tabs(self) -> None:
        app, width, count = self.app, self.app.size.width, len(self._runs)
        facts = [printable(", ".join(sorted(self.catalogues))), numbers.counted(count, "run")]
        app.header.paint([path_line([self.name], list(filter(None, facts)), Text(), width)])
        notes = [f"reading {count - len(self._unread)}/{count}" if self._unread else ""]
        notes.append(self.filter and f"/{self.filter[:20]}")
        if self.followed:
            kernels, kernel = self.followed.kernels, self.followed.kernel
            place = f"kernel {kernels.index(kernel) + 1} of {len(kernels)}" if kernels[1:] else ""
            room = width - 28 - sum(map(len, (*notes, place)))
            notes += [squeeze(kernel.label, max(room, 8)), place]
        note = printable(" · ".join(filter(None, notes)))
        app.tabs.paint([tab_row(TABS, (RECORD if self.view else RUNS).title, note, width)[0]])

    def _ask_for_record(self, run: Run | None) -> None:
        """For the run under the list's cursor, which has to be opened again."""
        pane, request, room = self.app.detail, self._request, self.app.detail.room

        def job() -> Iterator[Drawn]:
            if not (run and run.kernel):
                yield Drawn("", wrap(run.error or "Reading…" if run else "No run is listed.", room[0]))
                return
            profile = loading.sweep_question(request).open(self._candidates[run.path])
            subject = Subject(Evaluator(profile), loading.scope(profile, request), run.kernel.number)
            yield replace(draw_view(RECORD.view, subject, *room), note=self._names[run.path])

        def show(page: Drawn) -> None:
            pane.show(page, keep_place=False)

        self._answers.ask(
            "detail",
            (run and (run.path, run.kernel, run.error), room),
            job,
            show,
            lambda step: show(Drawn("", [Text("Working…", FAINT)])),
            lambda error: show(Drawn("Error", wrap(str(error), room[0], ALERT))),
        )
