"""Finds the mistakes in a catalogue that its file format cannot rule out."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from wavescope.arch import formula
from wavescope.arch.architecture import architectures
from wavescope.arch.catalogue import Block, Catalogue, Table
from wavescope.arch.device import named_device
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.rules import Rule, rulebook

# As many as any chip has. It is how often channel_sum() and its like repeat their operand.
MOST_CHANNELS = 128
# The functions whose operands the compiler writes out twice.
TWICE_OF_ONE, TWICE_OF_SEVERAL = ("SUM", "TO_INT"), ("min", "max", "MIN", "MAX", "round_up")


def built_in_names() -> set[str]:
    return {*named_device(max(architectures())).facts(), *formula.DISPATCH_COLUMNS, "norm"}


class Extent(NamedTuple):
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
        self._known = {*built_in_names(), *variables}
        self._extents: dict[str, Extent] = {}
        self._open: list[str] = []

    def formula(self, text: str, depth: int = 0) -> Extent:
        try:
            extent = self._node(formula.parse(text), depth)
            if extent.size > formula.MAX_SIZE:
                raise InputError(
                    f"the formula has more than {formula.MAX_SIZE} operations once its names are written out"
                )
        except DefinitionError:
            raise
        except InputError as error:
            raise DefinitionError(list(self._open), str(error)) from None
        return extent

    def name(self, name: str, depth: int = 0) -> Extent:
        if not self._catalogue.defines(name):
            return self._leaf(name)
        if name in self._open:
            cycle = [*self._open[self._open.index(name) :], name]
            raise DefinitionError(cycle, "defined in terms of itself: " + " -> ".join(cycle))
        if name not in self._extents:
            self._limit(Extent(), depth)
            self._open.append(name)
            try:
                text = self._catalogue.definition(name)
                extent = Extent() if text is None else self.formula(text, depth)
            finally:
                self._open.pop()
            self._extents[name] = extent._replace(chain=extent.chain + 1)
        return self._limit(self._extents[name], depth)

    def _limit(self, extent: Extent, depth: int) -> Extent:
        if len(self._open) + extent.chain >= formula.MAX_CHAIN:
            problem = f"it is defined through {formula.MAX_CHAIN} or more names, each within the last"
        elif depth + extent.depth > formula.MAX_FULL_DEPTH:
            problem = f"it is nested more than {formula.MAX_FULL_DEPTH} deep once its names are written out"
        else:
            return extent
        raise DefinitionError(self._open[::-1], problem)

    def _leaf(self, name: str) -> Extent:
        if formula.is_counter(name) or name in formula.DISPATCH_COLUMNS:
            return Extent(varies=True)
        if name == "norm":
            return Extent(size=5, varies=True)
        recorded = self._panels and name.startswith(formula.SYSINFO_PREFIX)
        if recorded or name in self._known or self._catalogue.of_another_chip(name):
            return Extent()
        choices = [*self._known, *self._catalogue.quantities, *self._catalogue.metrics]
        hint = suggest(name, choices) or " Counters start with a capital."
        raise InputError(f"unknown name {name}.{hint}")

    def _node(self, node: ast.expr, depth: int) -> Extent:
        match node:
            case ast.Name():
                return self.name(node.id, depth)
            case ast.Constant():
                return Extent()
            case ast.Subscript(value=ast.Name(id=name)):
                return self.name(name, depth)._replace(per_channel=isinstance(node.slice, ast.Name))
        self._limit(Extent(), depth)
        sizes, depths, chains, channels, varies = zip(
            *[self._node(operand, depth + 1) for operand in formula.operands(node)], strict=True
        )
        size, per_channel = sum(sizes), any(channels)
        # The compiler repeats some operands.
        match node:
            case ast.BinOp(op=ast.Div()):
                size += sizes[1]
            case ast.Call(func=ast.Name(id=function)):
                self._check_call(function, node.args)
                if function.startswith("channel_"):
                    size, per_channel = size * MOST_CHANNELS, False
                elif function == "first":
                    size = max(sizes)
                elif function in (TWICE_OF_SEVERAL if sizes[1:] else TWICE_OF_ONE):
                    size *= 2
        return Extent(size + 1, max(depths) + 1, max(chains), per_channel, any(varies))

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


def formula_problem(text: str, catalogue: Catalogue, known: set[str]) -> str | None:
    """Why this formula cannot be evaluated, whatever the profile."""
    try:
        used = list(formula.names(formula.parse(text)))
    except InputError as error:
        return str(error)
    for name in (name.partition("[")[0] for name in used):
        if not (formula.is_counter(name) or name in known or catalogue.defines(name)):
            return f"unknown name {name}.{suggest(name, [*known, *catalogue.quantities, *catalogue.metrics])}"
    return None


def definition_problems(catalogue: Catalogue) -> Iterator[tuple[str, str]]:
    """Yield (name, problem) for unknown names and for cycles."""
    import graphlib

    known = built_in_names()
    uses: dict[str, list[str]] = {}
    for name in (*catalogue.quantities, *catalogue.metrics):
        text = catalogue.definition(name)
        peak = catalogue.metrics[name].peak if name in catalogue.metrics else None
        problem = next(filter(None, (formula_problem(t, catalogue, known) for t in (text, peak) if t)), None)
        if problem:
            yield name, problem
        elif text:
            uses[name] = [used.partition("[")[0] for used in formula.names(formula.parse(text))]
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield error.args[1][0], "defined in terms of itself: " + " <- ".join(error.args[1])


def problems(catalogue: Catalogue) -> Iterator[tuple[str, str]]:
    """Yield (name, problem) for everything that the shipped catalogue must get right."""
    yield from definition_problems(catalogue)
    yield from rule_problems(catalogue, catalogue.rules)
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


def rule_problems(catalogue: Catalogue, rules: Mapping[str, Rule]) -> Iterator[tuple[str, str]]:
    book = rulebook()
    known = {*built_in_names(), *book.variables()}
    for name, rule in rules.items():
        texts = (str(text) for text in (rule.when, rule.share, rule.speedup) if text is not None)
        yield from ((name, p) for text in texts if (p := formula_problem(text, catalogue, known)))
        if rule.share is not None and rule.speedup is not None:
            yield name, "give either share or speedup, not both"
        for key in rule.evidence:
            if key not in catalogue.metrics and not key.startswith(formula.RAW_PREFIX):
                yield name, f"its evidence {key} is not a metric.{suggest(key, catalogue.metrics)}"
        for unit in set(rule.relieves) - set(book.units):
            yield name, f"{unit} is not a unit. The units are {', '.join(book.units)}."
