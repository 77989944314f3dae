"""The account as a tree of metrics, and the way through it to a kernel's cause."""

from wavescope.arch.catalogue.causes import ACCOUNT
from wavescope.arch.catalogue.metrics import Catalogue, Table
from wavescope.metrics.analysis.triage.cause import Cause
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection


def account_table(catalogue: Catalogue) -> Table | None:
    first = f"account.{ACCOUNT[0]}"
    return next((table for table in catalogue.tables() if table.rows[0].metric.key == first), None)


def account_values(evaluator: Evaluator, selection: Selection) -> dict[str, float]:
    """The known nodes' percent of the time, parents before their parts."""
    table = account_table(evaluator.profile.catalogue)
    results = evaluator.values((row.metric for row in table.rows), selection) if table else []
    return {result.metric.key: result.value for result in results if result.value is not None}


def way_to(cause: Cause, evaluator: Evaluator, selection: Selection) -> tuple[str, ...]:
    """The keys from the top of the account down to where the cause lies, as far as they have values."""
    metrics, values = evaluator.profile.catalogue.metrics, account_values(evaluator, selection)

    def known_way(key: str) -> tuple[str, ...]:
        above = known_way(metrics[key].part_of) if metrics[key].part_of else ()
        return (*above, key) if key in values else above

    ways = list(filter(None, map(known_way, cause.steady.nodes)))
    return max(ways, key=lambda way: values[way[-1]], default=())
