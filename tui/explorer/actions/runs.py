"""The action of each key in the list of a sweep's runs, by the key's id."""

from collections.abc import Callable

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.catalogue.search import search
from wavescope.arch.errors import InputError
from wavescope.tui.explorer.actions import choose, export
from wavescope.tui.explorer.contents import RunsFocus
from wavescope.tui.explorer.prompt import Prompt, menu
from wavescope.tui.explorer.sweep import RECORD, RUNS, Sweep
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import Drawn


def turn_tab(sweep: Sweep) -> None:
    sweep.show(RUNS if sweep.view else RECORD)


def open_run(sweep: Sweep) -> None:
    if not sweep.view:
        sweep.open()


def go_back(sweep: Sweep) -> None:
    if not sweep.view:
        sweep.filter = ""
    sweep.show(RUNS)


def find(sweep: Sweep) -> None:
    before = sweep.filter

    def narrow(words: str) -> None:
        sweep.filter = words.strip()

    sweep.show(RUNS)
    about = "part of a run's name, or of its limit"
    sweep.app.ask(Prompt("filter", narrow, before, about, changed=narrow, cancelled=lambda: narrow(before)))


def choose_base(sweep: Sweep) -> None:
    """On the chosen base, it gives the place back to the first run."""
    run = sweep.run
    if not run.mean_ns:
        raise InputError("This run has no time to compare with.")
    sweep.chosen_base = None if sweep.chosen_base == run.path else run.path


def ask_for_pin(sweep: Sweep) -> None:
    if not (catalogues := list(sweep.catalogues.values())):
        raise InputError("No run that names its GPU has been read.")

    def matches(query: str, width: int) -> Drawn:
        rows = (row for each in catalogues for row in search(query, each.rows(), each)[: choose.MOST_MATCHES])
        found = list({row.metric.key: row.metric for row in rows}.values())
        found.sort(key=lambda metric: bool(query) or metric.key not in sweep.pins)
        entries = [(each.name, each.key + " (pinned)" * (each.key in sweep.pins), each) for each in found]
        return menu("Add or remove a column", entries)("", width)

    def accept(metric: Metric) -> None:
        others = [key for key in sweep.pins if key != metric.key]
        sweep.pins = others if metric.key in sweep.pins else [*others, metric.key]
        sweep.read_again()

    sweep.show(RUNS)
    sweep.app.ask(Prompt("pin", accept, hint="a metric's name", choices=matches))


def needs_a_run(sweep: Sweep) -> None:
    sweep.app.say("That works within a run." + hint(" {open} opens one."))


ACTIONS: dict[str, Callable[[Sweep], None]] = {
    "open": open_run,
    "unfold": open_run,
    "back": go_back,
    "next-tab": turn_tab,
    "previous-tab": turn_tab,
    "plan": turn_tab,
    "next-kernel": lambda sweep: sweep.turn_kernel(1),
    "previous-kernel": lambda sweep: sweep.turn_kernel(-1),
    "find": find,
    "sort": choose.sort,
    "reverse": choose.reverse,
    "baseline": choose_base,
    "pair": choose_base,
    "reread": Sweep.reread,
    "pin": ask_for_pin,
    "export": lambda sweep: export.ask_for_export(sweep.app, RunsFocus.of(sweep), sweep.places),
    "copy": lambda sweep: export.copy_page(sweep.app, RunsFocus.of(sweep)),
}
