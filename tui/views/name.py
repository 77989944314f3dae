"""A kernel's full name."""

from wavescope.tui.render.layout import Drawn, wrap
from wavescope.tui.views.subject import Subject


def page(subject: Subject, width: int, height: int) -> Drawn:
    name = subject.profile.kernels[subject.kernel].name
    return Drawn("Full name", wrap(name, width), unwrapped=name)
