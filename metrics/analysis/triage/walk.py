"""Walks the decisions in three values: a step holds, does not hold, or is open for want of counters.

The graph finds every kernel's way, which takes the first step that holds on what was recorded. For one
kernel, `rivals` then follows the open steps both ways, to see where else more counters could lead.
"""

import ast
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import polars as pl

from wavescope.arch import formula
from wavescope.arch.catalogue.decisions import START, Decision, decisionbook
from wavescope.metrics.analysis.rule_query import Row
from wavescope.metrics.evaluate import graph
from wavescope.metrics.evaluate.graph import Node
from wavescope.metrics.evaluate.sheet import Sheet


class Joined(NamedTuple):
    """Tests joined by `and` or by `or`. A single test is its formula."""

    every: bool
    parts: tuple["Joined | str", ...]


class Truth(NamedTuple):
    holds: bool  # on what was recorded
    open: bool = False
    needs: tuple[str, ...] = ()  # the counters that would close it


class Ending(NamedTuple):
    cause: str
    leaps: int  # the open steps on its way that do not hold on what was recorded
    needs: tuple[str, ...]


class Rivals(NamedTuple):
    causes: tuple[str, ...] = ()  # the nearest first
    needs: tuple[str, ...] = ()


class Walk:
    """Its `outputs` must be in the rows that it is given. `way` lists the steps, as "start:3 unit:0"."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._book = sheet, decisionbook(sheet.catalogue.arch)
        self._answers: dict[str, Node] = {}
        self._conditions: dict[str, Joined | str] = {}
        self._columns: set[str] = set()
        self._inputs, self._absent = cache(self._inputs_of), cache(self._absent_inputs)
        self.outputs: dict[str, Node] = {}
        self.steps: dict[str, Decision] = {}  # those that a way can take, by place
        self.outputs["way"] = self._answer(START)
        self.outputs |= {f"spare:{text}": sheet.text(when).node for text, when in self._book.spare.items()}
        columns = map(graph.Column, sorted(self._columns))
        self.outputs["uncounted"] = Node(_without_values, graph.NULL_TEXT, *columns)
        # Thousands of kernels differ in only a few ways.
        self._tests, self._known = tuple(self.outputs), dict[tuple[object, ...], Rivals]()

    def _answer(self, name: str) -> Node:
        if name not in self._answers:
            options = []
            for number, step in enumerate(self._book.decisions[name]):
                place = f"{name}:{number}"
                self._conditions[place] = self._split(formula.parse(step.when))
                holds = self._holds(self._conditions[place])
                way = f"{place} " + self._answer(step.ask) if step.ask else place
                options.append(graph.when(holds, way))
                self.steps[place] = step
            self._answers[name] = graph.coalesce([*options, graph.NULL_TEXT])
        return self._answers[name]

    def _split(self, node: ast.expr) -> Joined | str:
        """One part that fails settles an `and`, whatever the others lack."""
        if isinstance(node, ast.Name) and (text := self._sheet.catalogue.quantities.get(node.id)):
            named = formula.parse(text)
            node = named if isinstance(named, ast.BoolOp) else node
        if isinstance(node, ast.BoolOp):
            return Joined(isinstance(node.op, ast.And), tuple(map(self._split, node.values)))
        return ast.unparse(node)

    def _holds(self, condition: Joined | str) -> Node:
        if isinstance(condition, Joined):
            return (graph.all_of if condition.every else graph.any_of)(map(self._holds, condition.parts))
        if (key := f"test:{condition}") not in self.outputs:
            term = self._sheet.text(condition)
            # No recording could bring what the chip cannot count.
            never = any(gap.kind == "chip" for gap in term.gaps)
            self.outputs[key] = graph.as_node(False) if never else graph.holds(term.node)
            self._columns |= term.columns
        return self.outputs[key]

    def way(self, row: Row) -> list[Decision]:
        return [self.steps[place] for place in row["way"].split()]

    def rivals(self, row: Row) -> Rivals:
        """The other causes that the row's counters do not rule out."""
        alike = tuple(map(row.__getitem__, self._tests))
        if alike not in self._known:
            self._known[alike] = self._rivals(row)
        return self._known[alike]

    def _rivals(self, row: Row) -> Rivals:
        spared = {name for text in self._book.spare if row[f"spare:{text}"] for name in self._inputs(text)}
        endings = sorted(self._endings(START, row, spared, 0, ()), key=lambda ending: ending.leaps)
        chosen = self.way(row)[-1].cause
        if not (others := [ending for ending in endings if ending.cause not in ("", chosen)]):
            return Rivals()
        needs = (name for ending in (*others, *endings) for name in ending.needs if formula.is_counter(name))
        return Rivals(tuple(dict.fromkeys(ending.cause for ending in others)), tuple(dict.fromkeys(needs)))

    def _endings(
        self, name: str, row: Row, spared: set[str], leaps: int, needs: tuple[str, ...]
    ) -> Iterator[Ending]:
        """An ending without a cause says that the list may have no answer."""
        for number, step in enumerate(self._book.decisions[name]):
            truth = self._judge(self._conditions[f"{name}:{number}"], row, spared)
            if not (truth.holds or truth.open):
                continue
            there = leaps + (not truth.holds), truth.needs + needs
            found = (
                list(self._endings(step.ask, row, spared, *there))
                if step.ask
                else [Ending(step.cause, *there)]
            )
            yield from (ending for ending in found if ending.cause)
            if all(ending.cause for ending in found):
                if not truth.open:
                    return
                if truth.holds:
                    leaps, needs = leaps + 1, truth.needs + needs
        yield Ending("", leaps, needs)

    def _judge(self, condition: Joined | str, row: Row, spared: set[str]) -> Truth:
        if isinstance(condition, str):
            value, lacking = row[f"test:{condition}"], self._absent(condition, row["uncounted"])
            needs = tuple(name for name in lacking if name not in spared)
            return Truth(bool(value), bool(needs) or (value is None and not lacking), needs)
        parts = []
        for part in condition.parts:
            parts.append(truth := self._judge(part, row, spared))
            if not truth.open and truth.holds != condition.every:
                return truth
        holds = (all if condition.every else any)(part.holds for part in parts)
        return Truth(holds, any(part.open for part in parts), tuple(n for part in parts for n in part.needs))

    def _absent_inputs(self, test: str, uncounted: str | None) -> tuple[str, ...]:
        """A formula that skips these, or falls back on others, gives only a limit or a guess."""
        if any(gap.kind == "chip" for gap in self._sheet.text(test).gaps):
            return ()
        empty, terms = set((uncounted or "").split()), ((n, self._sheet.name(n)) for n in self._inputs(test))
        return tuple(
            name
            for name, term in terms
            if any(gap.kind in ("counter", "fact") for gap in term.gaps)
            or (formula.is_counter(name) and not empty.isdisjoint(term.columns))
        )

    def _inputs_of(self, text: str) -> tuple[str, ...]:
        """The counters, facts and columns that it would use if the profile had everything."""
        catalogue, found = self._sheet.catalogue, list[str]()
        for name in formula.names(formula.parse(text), fallbacks=False):
            if name == "busiest" or name.startswith("bound."):
                shares = (unit.share for unit in catalogue.rulebook.units.values())
                found += (leaf for share in shares for leaf in self._inputs(share))
            elif not catalogue.defines(name):
                found.append(name)
            elif definition := catalogue.definition(name):
                found += self._inputs(definition)
        return tuple(dict.fromkeys(found))


def _without_values(nothing: pl.Series, *columns: pl.Series) -> pl.Series:
    """For each row, the names of the columns that are null in it."""
    names = [pl.when(column.is_null()).then(pl.lit(column.name)) for column in columns if column.has_nulls()]
    return pl.select(pl.concat_str(names, separator=" ", ignore_nulls=True)).to_series() if names else nothing
