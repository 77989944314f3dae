"""A kernel's full name."""

from wavescope.tui.render.page import Page, Prose
from wavescope.tui.views.subject import Subject


def page(subject: Subject, width: int, height: int) -> Page:
    name = subject.profile.kernels[subject.kernel].name
    return Page("Full name", [Prose(name)], unwrapped=name)
