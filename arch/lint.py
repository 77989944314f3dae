"""Finds the mistakes in a catalogue that its file format cannot rule out."""

from collections import Counter
from collections.abc import Iterator, Mapping

from wavescope.arch import formula
from wavescope.arch.architecture import architectures
from wavescope.arch.catalogue import Block, Catalogue, Table
from wavescope.arch.device import named_device
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.rules import Rule, rulebook


def built_in_names() -> set[str]:
    return {*named_device(max(architectures())).facts(), *formula.DISPATCH_COLUMNS, "norm"}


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
