"""Finds the mistakes in a catalogue that its file format cannot rule out."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wavescope.arch import formula
from wavescope.arch.catalogue.causes import causebook
from wavescope.arch.catalogue.decisions import decisionbook
from wavescope.arch.catalogue.factors import factorbook
from wavescope.arch.catalogue.metrics import Block, Catalogue, Table, all_definitions
from wavescope.arch.catalogue.rules import Rule, rulebook, variables_of
from wavescope.arch.catalogue.wording import wordbook
from wavescope.arch.devices.sysinfo import NUMERIC_FACTS
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.families.family import architectures

# As many as any chip has. It is how often channel_sum() and its like repeat their operand.
MOST_CHANNELS = 128


def built_in_names() -> set[str]:
    facts = (fact for design in architectures().values() for fact in design.facts)
    return {*NUMERIC_FACTS, *facts, *formula.DISPATCH_COLUMNS, "norm"}


class FormulaSize(NamedTuple):
    """A formula with its names written out. The size is the most that any profile can give it."""

    size: int = 1
    depth: int = 1
    chain: int = 0
    per_channel: bool = False  # it has no value without a current channel
    varies: bool = False  # it depends on the dispatch


class DefinitionError(InputError):
    def __init__(self, names: list[str], problem: str) -> None:
        super().__init__(problem)
        self.names = names  # the definitions that lead to the mistake, which lies in the last


class Inspector:
    """Finds, without a profile, all that would make the compiler refuse a formula."""

    def __init__(self, catalogue: Catalogue, variables: Iterable[str] = (), panels: bool = False) -> None:
        self._catalogue, self._panels = catalogue, panels
        self._known = {*built_in_names(), *variables, "unknown"}
        self._sizes: dict[str, FormulaSize] = {}
        self._open: list[str] = []

    def formula(self, text: str, depth: int = 0) -> FormulaSize:
        try:
            measured = self._node(formula.parse(text), depth)
            if measured.size > formula.MAX_SIZE:
                raise InputError(
                    f"the formula has more than {formula.MAX_SIZE} operations once its names are written out"
                )
        except DefinitionError:
            raise
        except InputError as error:
            raise DefinitionError(list(self._open), str(error)) from None
        return measured

    def name(self, name: str, depth: int = 0) -> FormulaSize:
        if not self._catalogue.defines(name):
            return self._leaf(name)
        if name in self._open:
            cycle = [*self._open[self._open.index(name) :], name]
            raise DefinitionError(cycle, "defined in terms of itself: " + " -> ".join(cycle))
        if name not in self._sizes:
            self._limit(FormulaSize(), depth)
            self._open.append(name)
            try:
                text = self._catalogue.definition(name)
                measured = FormulaSize() if text is None else self.formula(text, depth)
            finally:
                self._open.pop()
            if (
                measured.size >= formula.LEAST_SHARED
                and measured.varies
                and not (measured.per_channel or self._panels)
            ):
                measured = measured._replace(size=formula.LEAST_SHARED)
            self._sizes[name] = measured._replace(chain=measured.chain + 1)
        return self._limit(self._sizes[name], depth)

    def _limit(self, measured: FormulaSize, depth: int) -> FormulaSize:
        if len(self._open) + measured.chain >= formula.MAX_CHAIN:
            problem = f"it is defined through {formula.MAX_CHAIN} or more names, each within the last"
        elif depth + measured.depth > formula.MAX_FULL_DEPTH:
            problem = f"it is nested more than {formula.MAX_FULL_DEPTH} deep once its names are written out"
        else:
            return measured
        raise DefinitionError(self._open[::-1], problem)

    def _leaf(self, name: str) -> FormulaSize:
        if formula.is_counter(name) or name in formula.DISPATCH_COLUMNS:
            return FormulaSize(varies=True)
        if name == "norm":
            return FormulaSize(size=5, varies=True)
        recorded = self._panels and name.startswith(formula.SYSINFO_PREFIX)
        if recorded or name in self._known or self._of_another_chip(name):
            return FormulaSize()
        choices = [*self._known, *self._catalogue.quantities, *self._catalogue.metrics]
        hint = suggest(name, choices) or " Counters start with a capital."
        raise InputError(f"unknown name {name}.{hint}")

    def _of_another_chip(self, name: str) -> bool:
        return self._catalogue.of_another_chip(name)

    def _node(self, node: ast.expr, depth: int) -> FormulaSize:
        match node:
            case ast.Name():
                return self.name(node.id, depth)
            case ast.Constant():
                return FormulaSize()
            case ast.Subscript(value=ast.Name(id=name)):
                return self.name(name, depth)._replace(per_channel=isinstance(node.slice, ast.Name))
        self._limit(FormulaSize(), depth)
        sizes, depths, chains, channels, varies = zip(
            *[self._node(operand, depth + 1) for operand in formula.operands(node)], strict=True
        )
        size, per_channel = sum(sizes), any(channels)
        match node:
            case ast.Call(func=ast.Name(id=function)):
                self._check_call(function, node.args)
                if function.startswith("channel_"):
                    size, per_channel = size * MOST_CHANNELS, False
                elif function == "first":
                    size = max(sizes)
        return FormulaSize(size + 1, max(depths) + 1, max(chains), per_channel, any(varies))

    def _check_call(self, function: str, arguments: list[ast.expr]) -> None:
        if function in formula.PANEL_FUNCTIONS and not self._panels:
            raise formula.only_in_panels(function)
        last = arguments[-1]
        if function == "over_time" and not (isinstance(last, ast.Name) and formula.is_counter(last.id)):
            raise InputError("over_time() takes one counter")
        if function in ("QUANTILE", "ROUND") and len(arguments) == 2:
            least, most = (0, 1) if function == "QUANTILE" else (-15, 15)
            try:
                fits = least <= ast.literal_eval(last) <= most
            except ValueError:
                fits = False
            if not fits:
                raise InputError(f"the second argument of {function}() is a number from {least} to {most}")


class _StockInspector(Inspector):
    def _of_another_chip(self, name: str) -> bool:
        """A user's file may name what another family defines, but a family may not."""
        return False


def problems(catalogue: Catalogue) -> Iterator[tuple[str, str]]:
    """Yield (name, problem) for each mistake in a shipped catalogue, but only the first in a formula."""
    inspector = _StockInspector(catalogue, variables_of(catalogue.arch))
    formulas: list[tuple[str, object]] = [
        (name, name) for name in (*catalogue.quantities, *catalogue.metrics)
    ]
    formulas += [(key, metric.peak) for key, metric in catalogue.metrics.items()]
    formulas += [(key, when) for key, metric in catalogue.metrics.items() for when, _ in metric.doubts]
    formulas += [(block.id, block.busy) for block in catalogue.blocks]
    for book in (causebook, decisionbook, factorbook, wordbook) if catalogue.rules else ():
        formulas += book(catalogue.arch).formulas()
    for name, rule in catalogue.rules.items():
        formulas += [(name, text) for text in (*rule.formulas().values(), *rule.evidence)]
        yield from ((name, problem) for _, problem in rule_problems(catalogue, rule))
    for name, text in formulas:
        try:
            inspector.formula(str(text or 0))
        except DefinitionError as error:
            yield (name, *error.names)[-1], str(error)
            break
    ids = Counter(row.id for table in catalogue.tables() if not table.per_channel for row in table.rows)
    yield from ((str(row_id), "duplicate id") for row_id, count in ids.items() if count > 1)
    titles = Counter(metric.name for metric in catalogue.metrics.values())
    yield from ((title, "duplicate name") for title, count in titles.items() if count > 1)
    yield from ((key, "no description") for key, metric in catalogue.metrics.items() if not metric.about)
    groups: list[Block | Table] = [*catalogue.blocks, *catalogue.tables(), *catalogue.sets.values()]
    yield from ((group.id, "no description") for group in groups if not group.about)
    for name, table in catalogue.sets.items():
        yield from ((name, f"{row.metric.key} is in no table") for row in table.rows if row.id is None)
        if not table.rows:
            yield name, "empty set"


def rule_problems(catalogue: Catalogue, rule: Rule) -> Iterator[tuple[str, str]]:
    """Yield (field, problem) for the mistakes that lie outside a rule's formulas."""
    if rule.share is not None and rule.speedup is not None:
        yield "speedup", "give either share or speedup, not both"
    for key in rule.evidence:
        if not (
            key in catalogue.metrics or key.startswith(formula.RAW_PREFIX) or key in all_definitions().metrics
        ):
            yield "evidence", f"its evidence {key} is not a metric.{suggest(key, catalogue.metrics)}"
    causes = dict.fromkeys(cause for arch in architectures() for cause in causebook(arch).causes)
    for cause in set(rule.explains) - set(causes):
        yield "explains", f"{cause} is not a cause.{suggest(cause, causes)}"
    units = dict.fromkeys(unit for arch in architectures() for unit in rulebook(arch).units)
    for unit in set(rule.relieves) - set(units):
        yield "relieves", f"{unit} is not a unit. The units are {', '.join(units)}."
