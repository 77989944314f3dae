"""The one table that --table names."""

from collections.abc import Sequence

from wavescope.arch.catalogue.metrics import Table
from wavescope.metrics.evaluate.result import doubts
from wavescope.metrics.export.frames import kernel_frame, metric_frame
from wavescope.metrics.export.report import Report
from wavescope.tui.views import EXPORTED_BY
from wavescope.tui.views.pages import export_view
from wavescope.tui.views.subject import Export, Subject


def export_table(name: str, report: Report, columns: Sequence[Table]) -> Export:
    """With a column for each metric of `columns`, and with the report's warnings among its notices."""
    evaluator, selection = report.evaluator, report.selection
    metrics = tuple(row.metric for table in columns for row in table.rows)
    if view := EXPORTED_BY.get(name):
        export = export_view(view.name, Subject(evaluator, selection, columns=metrics), name)
    else:
        export = Export(
            [kernel_frame(evaluator, selection, metrics) if name == "kernels" else metric_frame(report)]
        )
    notices = [*report.notices(), *doubts(evaluator.values(metrics, selection)), *export.notices]
    return export._replace(notices=notices)
