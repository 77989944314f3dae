"""What the readers make of a path, in forms that compare with a synthetic run of any layout."""

from support.cli import cli
from wavescope.metrics.model.table import LAUNCH, summary_counters
from wavescope.metrics.opening import locate


def read(path):
    (source,) = locate(path).sources
    return source.read(summary_counters)


def codes(loaded):
    return [notice.code for notice in loaded.notices]


def column(loaded, counter):
    return loaded.counters.fetch([counter]).to_series().to_list()


def assert_holds(loaded, run):
    """Every id, name, duration, launch shape and counter is the run's own."""
    assert loaded.dispatches.select("id", "gpu", "name", "ns", *LAUNCH[:-2]).rows() == [
        (d.id, d.gpu, k.name, d.end - d.start, k.grid_size, k.workgroup_size)
        + (k.lds, k.scratch, k.vgprs, k.agprs, k.sgprs)
        for d in run.dispatches
        for k in [d.kernel]
    ]
    assert loaded.counters.fetch(run.counter_names).to_dicts() == [d.counters for d in run.dispatches]


def report(path, *arguments):
    """The JSON report, with its metrics by key and its warnings' codes."""
    document = cli("report", path, "--format", "json", *arguments).json
    metrics = {metric["key"]: metric for metric in document["metrics"]}
    return document | {"metrics": metrics, "codes": [warning["code"] for warning in document["warnings"]]}


def refusal(path, *arguments):
    """The one message with which a report is refused."""
    status, out, err = cli("report", path, *arguments)
    assert (status, out) == (2, "")
    return err
