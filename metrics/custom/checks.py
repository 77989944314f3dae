"""Refuses, with the file and the line, whatever in a user's own files could fail later."""

import keyword
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from wavescope.arch.catalogue.lint import (
    DefinitionError,
    FormulaSize,
    Inspector,
    built_in_names,
    rule_problems,
)
from wavescope.arch.catalogue.metrics import (
    Catalogue,
    FileSpec,
    Metric,
    RowSpec,
    SetSpec,
    Varying,
    all_definitions,
    text_for,
)
from wavescope.arch.catalogue.rules import Rule, rule_variables
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.userfile import UserFile

MAX_ID = 9999
KEY = re.compile(r"(?!(?:counter|sysinfo|bound|name|panel\d+)\.)[a-z][a-z\d_]*(\.[a-z_]\w*)?", re.ASCII)
WORD = re.compile(r"\w[\w.-]*")
ARCH = re.compile(r"gfx[\da-f]{3,4}")
# The columns that stand beside metrics in lists of kernels and dispatches.
COLUMNS = re.compile(
    r"kernel|rank|gpu|id|name|label|row|dispatch(es)?|pct|(total|mean|std|min|max)_ns|ch|value"
    r"|bound|busiest|diluted|overhead|findings?|(grid|workgroup)_[xyz]"
)
NO_CHANNEL = "uses [ch], which needs channel_sum(), channel_max() or a table with per_channel: true."
Place = list[object]


class OwnSpec(FileSpec, frozen=True):
    version: Literal[1, "1"] = 1
    sets: dict[str, SetSpec] = {}
    rules: dict[str, Rule] = {}


class Own(NamedTuple):
    file: UserFile
    spec: OwnSpec


def check_files(base: Catalogue, files: Sequence[Own]) -> set[str]:
    """Returns the keys of the files' metrics that have a value per channel."""
    ours = base if base.stock else all_definitions()
    draft = Catalogue(base.arch, dict(ours.quantities), dict(ours.metrics))
    places: dict[str, tuple[UserFile, Place]] = {}
    for file, spec in files:
        _check_names(file, spec, draft)
        for name, value in spec.quantities.items():
            draft.quantities[name], places[name] = text_for(value, base.arch), (file, ["quantities", name])
        for key, metric in spec.metrics.items():
            draft.metrics[key] = Metric(key, key, text_for(metric.formula, base.arch))
            places[key] = file, ["metrics", key, "formula"]
    inspector, original = Inspector(draft), Inspector(ours)
    overridden = [name for name in places if ours.defines(name)]
    # What is built on an overridden name changes with it.
    for name in (*places, *((*ours.quantities, *ours.metrics) if overridden else ())):
        try:
            if (
                inspector.name(name).per_channel
                and name in overridden
                and not original.name(name).per_channel
            ):
                raise places[name][0].error(places[name][1], f"{name} {NO_CHANNEL}")
        except DefinitionError as error:
            blamed = next(n for n in (*error.names[::-1], name, *overridden) if n in places)
            raise places[blamed][0].error(places[blamed][1], f"{blamed}: {_sentence(error)}") from None
    for own in files:
        _check_formulas(own, inspector)
        _check_lists(own, draft, inspector)
        _check_rules(own, draft)
    return {key for key in places if key in draft.metrics and inspector.name(key).per_channel}


def _sentence(problem: object) -> str:
    return str(problem) if str(problem).endswith((".", "?")) else f"{problem}."


def _check_names(file: UserFile, spec: OwnSpec, draft: Catalogue) -> None:
    built_in = built_in_names()
    for section, names, others in (
        ("quantities", spec.quantities, {*draft.metrics, *spec.metrics}),
        ("metrics", spec.metrics, set(draft.quantities)),
    ):
        for name in names:
            if name in built_in:
                problem = "is built in. Choose another name; --specs-correction changes a device's figures."
            elif name in others:
                problem = "cannot be both a quantity and a metric. Choose another name."
            elif not KEY.fullmatch(name) or any(map(keyword.iskeyword, name.split("."))):
                problem = "is not a usable name. Write it in lower case, like miss_share or my.miss_share."
            elif section == "metrics" and COLUMNS.fullmatch(name):
                problem = f"is the name of a column. Call it my.{name}."
            else:
                continue
            raise file.error([section, name], f"{name} {problem}")
    for section, words in (("sets", spec.sets), ("rules", spec.rules)):
        for word in words:
            if not WORD.fullmatch(word):
                raise file.error([section, word], f"{word!r} must be one word of letters, digits, _ and -.")
    numbers: list[tuple[Place, int]] = [(["tables", number], number) for number in spec.tables]
    numbers.append((["block", "id"], spec.block.id if spec.block else 0))
    for place, number in numbers:
        if not 0 <= number <= MAX_ID:
            raise file.error(place, f"{number} is not an id. Ids are whole numbers from 0 to {MAX_ID}.")


def _check_archs(file: UserFile, place: Place, archs: Sequence[str]) -> None:
    for arch in archs:
        if not ARCH.fullmatch(arch):
            raise file.error([*place, arch], f"{arch} is not an architecture such as gfx942.")


def _formula_size(file: UserFile, place: Place, text: object, inspector: Inspector) -> FormulaSize:
    try:
        return inspector.formula(str(text))
    except InputError as error:
        raise file.error(place, f"{place[1]}: {_sentence(error)}") from None


def _check_formulas(own: Own, inspector: Inspector) -> None:
    """Also those for other architectures, so that a mistake shows on the day that it is made."""
    file, spec = own
    found: list[tuple[Place, Varying]] = [(["quantities", name], v) for name, v in spec.quantities.items()]
    for key, metric in spec.metrics.items():
        found += [(["metrics", key, "formula"], metric.formula), (["metrics", key, "peak"], metric.peak)]
        found += [(["metrics", key, "doubts"], when) for when, _ in metric.doubts]
    found += [(["block", "busy"], spec.block.busy)] if spec.block and spec.block.busy else []
    for place, value in found:
        texts = value if isinstance(value, dict) else {"": value}
        _check_archs(file, place, list(value) if isinstance(value, dict) else [])
        for arch, text in texts.items():
            measured = FormulaSize() if text is None else _formula_size(file, [*place, arch], text, inspector)
            if place[2:] == ["peak"] and (measured.varies or measured.per_channel):
                raise file.error(place, f"{place[1]}: a peak may name the device's figures, but no counter.")


def listed(spec: OwnSpec) -> Iterator[tuple[Place, str, bool]]:
    """Each entry of a table or a set: its place, its key, and whether it is shown per channel."""
    for number, table in spec.tables.items():
        for index, row in enumerate(table.rows):
            key = row if isinstance(row, str) else row.metric
            yield ["tables", number, "rows", index], key, table.per_channel
    for name, group in spec.sets.items():
        by_arch = group.metrics if isinstance(group.metrics, dict) else {"": group.metrics}
        for arch, entries in by_arch.items():
            for index, entry in enumerate(entries):
                yield ["sets", name, "metrics", *filter(None, [arch]), index], entry.rpartition("/")[2], False


def _check_lists(own: Own, draft: Catalogue, inspector: Inspector) -> None:
    file, spec = own
    for place, key, per_channel in listed(spec):
        if key not in draft.metrics and key not in all_definitions().metrics:
            hint = suggest(key, draft.metrics) or " Entries are keys, such as l2.hit_rate."
            raise file.error(place, f"{key} is not a metric.{hint}")
        if inspector.name(key).per_channel and not per_channel:
            raise file.error(place, f"{key} {NO_CHANNEL}")
    for name, group in spec.sets.items():
        if not group.metrics:
            raise file.error(["sets", name], f"the set {name} lists no metrics.")
        if isinstance(group.metrics, dict):
            _check_archs(file, ["sets", name, "metrics"], list(group.metrics))
    for number, table in spec.tables.items():
        if not table.rows:
            raise file.error(["tables", number], f"table {number} lists no metrics.")
        for index, row in enumerate(table.rows):
            if isinstance(row, RowSpec):
                _check_archs(file, ["tables", number, "rows", index], row.archs or [])


def _check_rules(own: Own, draft: Catalogue) -> None:
    file, spec = own
    inspector = Inspector(draft, rule_variables())
    for name, rule in spec.rules.items():
        for field, text in rule.formulas().items():
            place: Place = ["rules", name, field]
            if _formula_size(file, place, text, inspector).per_channel:
                raise file.error(place, f"{name} uses [ch], which needs channel_sum() or channel_max().")
        for field, problem in rule_problems(draft, rule):
            raise file.error(["rules", name, field], f"{name}: {_sentence(problem)}")
        for key in rule.evidence:
            place = ["rules", name, "evidence"]
            if _formula_size(file, place, key, inspector).per_channel:
                raise file.error(place, f"{name}: its evidence {key} has a value per channel.")
