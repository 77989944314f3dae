"""The catalogue as a reference: what can be said about metrics without a profile."""

import ast
from typing import Any

import msgspec

from wavescope.arch import formula
from wavescope.arch.catalogue.contents import derived_rows
from wavescope.arch.catalogue.metrics import Catalogue, Metric, Row, Table
from wavescope.arch.catalogue.search import search
from wavescope.arch.devices.device import Device


class Part(msgspec.Struct, frozen=True):
    """A name that a formula uses: a quantity, another metric or a fact of the device."""

    depth: int  # a quantity's own parts follow it, one deeper
    name: str
    definition: str


def unit_of(metric: Metric) -> str:
    """The unit under the default normalization."""
    return metric.unit.replace("per norm", "per kernel")


def ids_of(catalogue: Catalogue, key: str) -> list[str]:
    return [row.id for row in catalogue.rows() if row.id and row.metric.key == key]


def look_up(catalogue: Catalogue, query: str) -> list[Row]:
    """The metric with this key or id; else those that match it, best first."""
    word = query.casefold()
    if exact := [row for row in catalogue.rows() if word in (row.id, row.metric.key.casefold())]:
        return exact[:1]
    if word in catalogue.metrics:
        return [Row(None, catalogue.metrics[word])]
    if derived := [row for row in derived_rows(catalogue) if row.metric.name.casefold() == word]:
        return derived
    table_id, _, channel = word.rpartition(".")
    if channel.isdecimal():
        for table in catalogue.tables():
            if table.per_channel and table.id == table_id:
                return list(table.rows)
    return search(query, catalogue.rows(), catalogue)


def tables_under(catalogue: Catalogue, query: str) -> list[Table]:
    """The tables of the block or table with this id."""
    return [table for table in catalogue.tables() if f"{table.id}.".startswith(f"{query.rstrip('.')}.")]


def parts(catalogue: Catalogue, device: Device, metric: Metric) -> list[Part]:
    """Each name under the formula and the peak, once."""
    facts = {name: f"{value:.10g}" for name, value in device.facts().items()}
    found: dict[str, Part] = {}

    def walk(text: str, depth: int) -> None:
        for used in formula.names(formula.parse(text)):
            name = used.partition("[")[0]
            definition = catalogue.definition(name) if catalogue.defines(name) else facts.get(name)
            if definition and name not in found:
                found[name] = Part(depth, name, ast.unparse(formula.parse(definition)))
                walk(definition, depth + 1)

    for text in filter(None, (metric.formula, metric.peak)):
        walk(text, 0)
    return list(found.values())


def record(catalogue: Catalogue, device: Device, row: Row) -> dict[str, Any]:
    metric = row.metric
    return {
        "key": metric.key,
        "id": row.id,
        "ids": ids_of(catalogue, metric.key),
        "name": metric.name,
        "unit": unit_of(metric),
        "better": metric.better,
        "about": metric.about,
        "formula": metric.formula,
        "peak": metric.peak,
        "quantities": {part.name: part.definition for part in parts(catalogue, device, metric)},
        "counters": catalogue.counters(metric),
    }
