"""Draws and adjusts any view. A view's module is imported when it is first used."""

from collections.abc import Collection, Mapping, Sequence
from importlib import import_module
from typing import Protocol, cast

from msgspec.structs import replace

from wavescope.metrics.model.profile import Profile
from wavescope.tui.render.layout import Drawn
from wavescope.tui.render.page import Gap, Page, Prose, for_pane
from wavescope.tui.render.table import Sort
from wavescope.tui.views import VIEWS
from wavescope.tui.views.subject import Choices, Subject


class ViewModule(Protocol):
    """A module may also define `has_data(subject)` and `usable_keys(subject)`. Both must be quick."""

    TITLE: str
    MISSING: str  # one line that says why it has no data

    def page(self, subject: Subject, width: int, height: int) -> Page: ...

    def adjust(self, subject: Subject, action: str, target: object) -> Choices:
        """For a view with `own_keys`: its choices after one is pressed. `target` is the cursor row's."""


def _module(name: str) -> ViewModule:
    return cast(ViewModule, import_module(f"{__package__}.{name}"))


def has_data(name: str, subject: Subject) -> bool:
    if (needs := VIEWS[name].needs) and not subject.profile.has_table(needs):
        return False
    check = getattr(_module(name), "has_data", None)
    return check is None or bool(check(subject))


def why_missing(name: str) -> str:
    return _module(name).MISSING


def usable_keys(name: str, subject: Subject) -> Collection[str]:
    """The actions of the view's own keys that would do something now."""
    usable = getattr(_module(name), "usable_keys", None)
    return usable(subject) if usable else [key.action for key in VIEWS[name].own_keys]


def opening_view(profile: Profile) -> str:
    """Without counters a kernel's summary says little, so what the profile does have takes its place."""
    if profile.counters:
        return ""
    if profile.has_table("instructions"):
        return "code"
    if profile.groups["timed"].sum():
        return "run" if profile.is_trace else ""
    return "compiled" if profile.has_table("compiled") else "code" if profile.has_table("samples") else ""


def first_kernels(profile: Profile, view: str, kernels: Sequence[int]) -> Sequence[int]:
    """Those of the kernels that the view has something to say about, if there are any."""
    if view != "code" or not profile.has_table("instructions"):
        return kernels
    from wavescope.metrics.analysis.code.codes import thread_traces

    traced = {code.kernel for code in thread_traces(profile)}
    return [number for number in kernels if number in traced] or kernels


def view_page(name: str, subject: Subject, width: int, height: int) -> Page:
    """With a baseline, the kernel's change heads every printable view of a kernel."""
    view, module, head = VIEWS[name], _module(name), []
    of_kernel = view.subject == "kernel" and subject.number is not None
    if subject.comparison and of_kernel and view.printable and height > 8:
        from wavescope.tui.render.changes import time_change

        head = time_change(subject.comparison, subject.kernel)
    if view.needs and not subject.profile.has_table(view.needs):
        return Page(module.TITLE, [Prose(module.MISSING)], head=head)
    page = module.page(subject, width, height - len(for_pane(Page("", head), width).rows))
    return replace(page, head=[*head, *page.head])


def _about_page(first: str, subject: Subject, width: int, height: int) -> Page:
    """The full name, the warnings and the system, starting with the one that was asked for."""
    page = view_page(first, subject, width, height)
    others = [view.name for view in VIEWS.values() if view.overlay and view.name != first]
    sections = (view_page(name, subject, width, height).as_section() for name in others)
    return replace(page, blocks=[*page.blocks, *(block for each in sections for block in (Gap(), *each))])


def draw_view(name: str, subject: Subject, width: int, height: int, sorts: Mapping[str, Sort] = {}) -> Drawn:
    is_overlay = VIEWS[name].overlay and subject.number is not None
    page = (_about_page if is_overlay else view_page)(name, subject, width, height)
    return replace(for_pane(page.sorted(sorts), width, height), below=page.below)


def adjust_view(name: str, subject: Subject, action: str, target: object) -> tuple[Choices, ...]:
    return subject.choices_with(_module(name).adjust(subject, action, target))


def exported_tables(name: str, subject: Subject) -> tuple[str, ...]:
    """Those that are on screen. A module with `shown_table` shows one at a time."""
    shown = getattr(_module(name), "shown_table", None)
    return (shown(subject),) if shown else VIEWS[name].exports
