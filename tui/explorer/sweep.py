"""A folder of runs in the explorer: their table, which fills in as they load."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.metrics import Catalogue, Metric
from wavescope.arch.catalogue.search import search
from wavescope.arch.errors import InputError
from wavescope.metrics import sweeps
from wavescope.metrics.compare.sweep import Run, first_timed, sweep_document
from wavescope.metrics.export import flat
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.table import Candidate
from wavescope.tui import loading
from wavescope.tui.explorer.actions import shell
from wavescope.tui.explorer.actions.export import Exportable, ask_for_export
from wavescope.tui.explorer.arrangement import Box, Boxes
from wavescope.tui.explorer.pane import Pane
from wavescope.tui.explorer.prompt import Prompt
from wavescope.tui.explorer.tabs import Tab, tab_row
from wavescope.tui.explorer.window import Window
from wavescope.tui.keys import Key
from wavescope.tui.render.layout import ALERT, FAINT, STRONG, Drawn
from wavescope.tui.render.page import Gap, Page, Prose, as_markdown, as_text, for_pane
from wavescope.tui.render.system import path_line
from wavescope.tui.render.table import Col, Sort, Table
from wavescope.tui.request import Request
from wavescope.tui.views import sweep as view

MOST_MATCHES = 100
HINTS = {"open": "open", "sort": "sort", "pin": "pin a metric", "baseline": "baseline", "export": "export"}


class Sweep:
    """The level above a profile. See `window.Runs`."""

    view = ""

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
        self._candidates = {each.path: each for each in candidates}
        self._runs = {path: Run(path) for path in self._candidates}
        self._unread, self._pins = set(self._runs), list(app.settings.pins)
        self._base: Path | None = None
        self._at: Path = candidates[0].path
        self._sort: Sort | None = None
        self._catalogues: dict[str | None, Catalogue] = {}  # whose metrics are offered for pinning

    def resume(self) -> None:
        """Reads the runs that are still to be read."""
        question = loading.sweep_question(self._request, list(self._pins))
        left = [each for path, each in self._candidates.items() if path in self._unread]

        def opened(candidate: Candidate) -> Profile:
            profile = question.open(candidate)
            self._catalogues.setdefault(profile.device.arch, profile.catalogue)
            return profile

        def show(run: Run) -> None:
            self._runs[run.path] = run
            self._unread.discard(run.path)
            self.app.redraw()

        self.app.background("sweep", lambda: sweeps.measure(left, question._replace(open=opened)), show)

    def _base_run(self) -> Run | None:
        return self._runs[self._base] if self._base else first_timed(list(self._runs.values()))

    def _table(self, width: int | None) -> Table:
        return replace(view.run_table(list(self._runs.values()), self._base_run(), width), sort=self._sort)

    def arrange(self, width: int, height: int) -> Boxes:
        return {"kernels": Box(width, height)}

    def hints(self) -> dict[str, str]:
        return HINTS

    def offered(self, keys: list[Key]) -> list[Key]:
        return [key for key in keys if key.id in {*HINTS, "reverse", *shell.ACTIONS}]

    def refresh(self) -> None:
        app, run = self.app, self._runs[self._at]
        pane, width = app.kernels, app.kernels.room[0]
        app.header.paint([path_line([self.name], [], Text(), app.size.width)])
        app.tabs.paint([tab_row([Tab("Runs", "")], "Runs", "", app.size.width)[0]])
        said = [Prose(run.cause.sentence, STRONG), Prose(run.cause.advice, mark="→ ")] if run.cause else []
        remarks = (run.error or "", *(notice.message for notice in run.notices[:2]), self._caveat)
        said += [Prose(remark, ALERT if run.error else FAINT, "! ") for remark in remarks]
        note = f"reading {len(self._runs) - len(self._unread)}/{len(self._runs)}" if self._unread else ""
        table = self._table(width)
        page = Page(view.title(list(self._runs.values())), [table, Gap(), *said], note)
        pane.show(for_pane(page, width), table.ordered()["path"].index_of(str(self._at)))

    def follow(self, pane: Pane) -> None:
        if isinstance(run := pane.target, Run):
            self._at = run.path

    def perform(self, key_id: str) -> None:
        if key_id in ("open", "unfold"):
            self._open()
        elif key_id == "baseline":
            self._base = None if self._base == self._at else self._at
        elif key_id == "sort":
            # The runs start in the order of their names, so sorting starts with the fastest.
            table = self._table(None)
            column = replace(table, columns=[c for c in table.columns[1:] if c.title]).next_sort().column
            self._sort = Sort(column, bool(self._sort and self._sort.descending))
        elif key_id == "reverse":
            sort = self._sort or Sort("_at", False)
            self._sort = replace(sort, descending=not sort.descending)
        elif key_id in ("pin", "find"):
            self._ask_for_pin()
        elif key_id == "export":
            self._export()

    def _open(self) -> None:
        if error := self._runs[self._at].error:
            raise InputError(error)
        self.app.slots["sweep"].cancel()
        inputs = self._request.inputs
        baseline = self._base if self._base not in (None, self._at) else inputs.baseline
        self._open_run(
            replace(self._request, inputs=replace(inputs, baseline=baseline)), self._candidates[self._at]
        )

    def _ask_for_pin(self) -> None:
        if not (catalogues := list(self._catalogues.values())):
            raise InputError("No run has been read yet.")

        def matches(query: str, width: int) -> Drawn:
            rows = (row for each in catalogues for row in search(query, each.rows(), each)[:MOST_MATCHES])
            found = list({row.metric.key: row.metric for row in rows}.values())
            found.sort(key=lambda metric: bool(query) or metric.key not in self._pins)
            cells = [(m.name, "pinned" if m.key in self._pins else "", m.key) for m in found]
            frame = pl.DataFrame(cells, ["name", "pinned", "key"], orient="row").with_row_index("_at")
            columns = [Col("name", "metric", kind="text"), Col("pinned"), Col("key", "key", kind="name")]
            table = Table(frame, columns, lambda row: found[row["_at"]])
            return for_pane(Page("Pin or unpin", [table if found else Prose("Nothing matches.")]), width)

        def accept(metric: Metric) -> None:
            others = [key for key in self._pins if key != metric.key]
            self._pins = others if metric.key in self._pins else [*others, metric.key]
            self._unread = set(self._runs)
            self.resume()

        self.app.ask(Prompt("pin", accept, hint="a metric's name", choices=matches))

    def _export(self) -> None:
        table, every = self._table(None), list(self._runs.values())
        runs, page = [every[at] for at in table.ordered()["_at"]], Page(view.title(every), [table])

        def data(form: str) -> list[str]:
            if form == "json":
                return [json.dumps(sweep_document(runs, self._base_run())) + "\n"]
            return [as_markdown(page) if form == "markdown" else flat.csv(table.data())]

        ask_for_export(
            self.app,
            Exportable("sweep", lambda: (line.plain.rstrip() for line in as_text(page, 400)), data),
            [*sweeps.places_of_runs(self._candidates.values()), *loading.other_inputs(self._request)],
        )
