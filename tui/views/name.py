"""A kernel's full name."""

from wavescope.tui.render.layout import Page, wrap
from wavescope.tui.views.subject import Subject


def page(subject: Subject, width: int, height: int) -> Page:
    name = subject.profile.kernels[subject.kernel].name
    return Page("Full name", wrap(name, width), unwrapped=name)
