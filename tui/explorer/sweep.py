"""A folder of runs in the explorer: their table, which fills in as they load."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.metrics import Catalogue, Metric
from wavescope.arch.catalogue.search import search
from wavescope.arch.errors import InputError
from wavescope.metrics import sweeps
from wavescope.metrics.compare.sweep import Run, first_timed, sweep_document, sweep_frame
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.table import Candidate
from wavescope.metrics.names.symbols import printable
from wavescope.tui import loading
from wavescope.tui.explorer.actions.export import Exportable, ask_for_export
from wavescope.tui.explorer.prompt import Prompt
from wavescope.tui.explorer.window import Window
from wavescope.tui.render import tabular
from wavescope.tui.render.layout import ALERT, FAINT, STRONG, Drawn, grid, sides, wrap
from wavescope.tui.render.sweep import run_columns, sweep_table
from wavescope.tui.request import Request

MOST_MATCHES = 100


class Sweep:
    # The footer's labels, by key id. Other keys do nothing here.
    labels = {
        "open": "open",
        "sort": "sort",
        "pin": "pin a metric",
        "baseline": "baseline",
        "export": "export",
    }

    def __init__(
        self,
        app: Window,
        request: Request,
        candidates: Sequence[Candidate],
        caveat: str,
        open_run: Callable[[Request, Candidate], None],
    ) -> None:
        self.app, self._request, self._caveat, self._open_run = app, request, caveat, open_run
        self._candidates = {each.path: each for each in candidates}
        self._runs = {path: Run(path) for path in self._candidates}
        self._unread, self._pins = set(self._runs), list(app.settings.pins)
        self._base: Path | None = None
        self._at: Path = candidates[0].path
        self._sort, self._descending = "", False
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

    def _table(self, width: int) -> Drawn:
        return sweep_table(list(self._runs.values()), self._base_run(), width, self._sort, self._descending)

    def refresh(self) -> None:
        pane, run = self.app.kernels, self._runs[self._at]
        page, done = self._table(pane.room[0]), len(self._runs) - len(self._unread)
        title = Text.assemble((" wavescope  ", STRONG), printable(str(self._request.inputs.path)))
        self.app.header.paint([sides(title, Text(""), self.app.size.width)])
        said = [run.cause.sentence] if run.cause else []
        below = [Text(), *wrap(" ".join(said), pane.room[0], STRONG)]
        below += wrap(run.cause.advice, pane.room[0], indent="→ ") if run.cause else []
        for remark in (run.error or "", *(notice.message for notice in run.notices[:2]), self._caveat):
            below += wrap(remark, pane.room[0], ALERT if run.error else FAINT, "! ") if remark else []
        page = replace(
            page, rows=[*page.rows, *below], note=f"reading {done}/{len(self._runs)}" if self._unread else ""
        )
        pane.show(page, [each.path for each in page.targets].index(self._at))

    def follow(self) -> None:
        if isinstance(run := self.app.kernels.target, Run):
            self._at = run.path

    def perform(self, key_id: str) -> None:
        if key_id in ("open", "unfold"):
            self._open()
        elif key_id == "baseline":
            self._base = None if self._base == self._at else self._at
        elif key_id == "sort":
            titles = ["", *(column.title for column in run_columns(list(self._runs.values()), None))]
            self._sort = titles[(titles.index(self._sort) + 1) % len(titles)] if self._sort in titles else ""
        elif key_id == "reverse":
            self._descending = not self._descending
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
            cells = [[m.name, "pinned" if m.key in self._pins else "", m.key] for m in found]
            head, *lines = grid(["metric", "", "key"], cells, width, 2)
            return Drawn("Pin or unpin", lines or [Text("Nothing matches.")], [head], targets=found)

        def accept(metric: Metric) -> None:
            others = [key for key in self._pins if key != metric.key]
            self._pins = others if metric.key in self._pins else [*others, metric.key]
            self._unread = set(self._runs)
            self.resume()

        self.app.ask(Prompt("pin", accept, hint="a metric's name", choices=matches))

    def _export(self) -> None:
        page, base = self._table(400), self._base_run()

        def data(form: str) -> list[str]:
            if form == "json":
                return [json.dumps(sweep_document(page.targets, base)) + "\n"]
            return list(tabular.pieces(form, [sweep_frame(page.targets, base)]))

        ask_for_export(
            self.app,
            Exportable("sweep", lambda: (line.plain.rstrip() for line in page.lines()), data),
            [*sweeps.places_of_runs(self._candidates.values()), *loading.other_inputs(self._request)],
        )
