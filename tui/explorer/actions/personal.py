"""What the settings remember: pins, nicknames and the theme. Also trying out a formula."""

from collections.abc import Callable
from typing import Any

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.evaluate.adhoc import formula_metric, pinned_metrics
from wavescope.tui.explorer.prompt import Prompt, menu
from wavescope.tui.explorer.session import Session
from wavescope.tui.render.hints import hint
from wavescope.tui.settings import THEMES, change_settings
from wavescope.tui.views.formula import Formula, typed_metric

MOST_PINS = 8
LONGEST_NICKNAME = 60


def _remember(session: Session, edit: Callable[[dict[str, Any]], object]) -> None:
    """The change holds until the explorer ends, even if it cannot be saved."""
    try:
        change_settings(edit)
    except InputError as error:
        session.app.complain(InputError(f"Not saved. {error}"))


def pin(session: Session) -> None:
    app, state = session.app, session.state
    target = session.target if app.pane is app.detail else None
    metric = target if isinstance(target, Metric) else state.metric
    if state.view == "formula":
        metric = typed_metric(state.subject)
    if metric:
        _toggle_pin(session, metric)
    elif state.pins:
        choices = menu("Unpin", [(each.name, each.key, each) for each in state.pins])
        app.ask(Prompt("unpin", lambda chosen: _toggle_pin(session, chosen), choices=choices))
    else:
        raise InputError("Move to a metric first" + hint(": {pin} pins it as a column of the kernels") + ".")


def _toggle_pin(session: Session, metric: Metric) -> None:
    pins = session.state.pins
    others = tuple(each for each in pins if each.key != metric.key)
    adding = len(others) == len(pins)
    if adding and len(pins) >= MOST_PINS:
        raise InputError(
            f"{MOST_PINS} metrics are pinned already." + hint(" {pin} on the summary unpins one.")
        )
    session.update(pins=(*others, metric) if adding else others)
    name = metric.name[:40]
    session.app.say(f"Pinned {name}." + hint(" {sort} sorts by it.") if adding else f"Unpinned {name}.")

    def is_spelling(key: str) -> bool:
        found = pinned_metrics(session.state.evaluator, [key])
        return key == metric.key or [each.key for each in found] == [metric.key]

    def edit(settings: dict[str, Any]) -> None:
        # Pins that this profile's chip lacks are kept for those that have them.
        kept = [key for key in settings.get("pins") or [] if not is_spelling(key)]
        settings["pins"] = [*kept, metric.key] if adding else kept

    _remember(session, edit)


def try_formula(session: Session) -> None:
    app, before = session.app, session.state

    def changed(text: str) -> None:
        session.update(choices=session.state.subject.choices_with(Formula(text)))

    def accept(text: str) -> None:
        formula_metric(before.evaluator, text)
        app.say(hint("{pin} pins it as a column, {formula} edits it, {back} closes it."))

    is_open = before.view == "formula"
    if not is_open:
        session.go(level="kernel", view="formula")
    text = before.subject.chosen(Formula).text
    example = "counters, metric keys, numbers and + - * /"
    app.ask(Prompt("=", accept, text, example, changed, lambda: None if is_open else session.go_back()))


def ask_for_nickname(session: Session) -> None:
    profile = session.profile
    kernel = profile.kernels[session.state.kernel]

    def accept(text: str) -> None:
        name = text.strip()
        if len(name) > LONGEST_NICKNAME:
            raise InputError(f"A nickname has at most {LONGEST_NICKNAME} characters.")
        if any(other.label == name and other.number != kernel.number for other in profile.kernels):
            raise InputError("Another kernel has that label.")
        profile.rename(profile.nicknames | {kernel.name: name})
        session.forget()

        def edit(settings: dict[str, Any]) -> None:
            names = settings["nicknames"] = settings.get("nicknames") or {}
            names.pop(kernel.name, None)
            names.update({kernel.name: name} if name else {})

        _remember(session, edit)

    current = profile.nicknames.get(kernel.name, "")
    session.app.ask(Prompt("nickname", accept, current, "empty for the usual label"))


def ask_for_theme(session: Session) -> None:
    def accept(name: str) -> None:
        session.app.theme = THEMES[name]
        _remember(session, lambda settings: settings.update(theme=name))

    entries = [(name, "the terminal's own colours" if name == "terminal" else "", name) for name in THEMES]
    session.app.ask(Prompt("theme", accept, choices=menu("Themes", entries)))
