"""A formula that the user has typed, shown like any metric."""

from msgspec.structs import replace

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.evaluate.adhoc import formula_metric
from wavescope.tui.render.page import Page, Prose
from wavescope.tui.views.metric import metric_page
from wavescope.tui.views.subject import Choices, Subject


class Formula(Choices, frozen=True):
    text: str = ""


def typed_metric(subject: Subject) -> Metric:
    return formula_metric(subject.evaluator, subject.chosen(Formula).text)


def page(subject: Subject, width: int, height: int) -> Page:
    try:
        shown = metric_page(subject, typed_metric(subject), width, subject.timed_kernel().label)
    except InputError as error:
        return Page("Formula", [Prose(str(error))])
    return replace(shown, title="Formula")
