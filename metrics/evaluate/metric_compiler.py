"""Compiles a whole metric, which may be one of ours, a raw counter or a row of a panel file."""

from functools import cached_property

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.formula import RAW_PREFIX
from wavescope.metrics.evaluate.aggregates import OneDispatch
from wavescope.metrics.evaluate.compiler import Compiler, Gap, Term


class MetricCompiler(Compiler):
    @cached_property
    def _panels(self) -> Compiler:
        return self.alike(OneDispatch)

    def metric(self, metric: Metric) -> Term:
        if metric.formula is None:
            return Term(gaps=(Gap("row", metric.panel.problem) if metric.panel else Gap("chip", metric.key),))
        if metric.panel:
            return self._panels.text(metric.formula, metric.channel)
        if metric.key.startswith(RAW_PREFIX):
            return self.name(metric.key)
        return self.text(metric.formula, metric.channel)
