"""A formula that the user has typed, shown like any metric."""

from wavescope.arch.catalogue.metrics import Metric, Row
from wavescope.arch.errors import InputError
from wavescope.metrics.evaluate.adhoc import formula_metric
from wavescope.tui.render.layout import Drawn, wrap
from wavescope.tui.views.metric import export_values, metric_page
from wavescope.tui.views.subject import Choices, Export, Subject


class Formula(Choices, frozen=True):
    text: str = ""


def typed_metric(subject: Subject) -> Metric:
    return formula_metric(subject.evaluator, subject.chosen(Formula).text)


def page(subject: Subject, width: int, height: int) -> Drawn:
    try:
        rows = metric_page(subject, typed_metric(subject), width).rows
    except InputError as error:
        return Drawn("Formula", wrap(str(error), width))
    return Drawn("Formula", rows, note=subject.timed_kernel().label)


def export(subject: Subject, table: str) -> Export:
    return export_values(subject, [Row(None, typed_metric(subject))])
