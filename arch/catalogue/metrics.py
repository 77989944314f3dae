"""The metric catalogue of one architecture, from the common files and those of its family."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, Literal

import msgspec

from wavescope.arch import data, formula
from wavescope.arch.catalogue.rules import Rule, Rulebook, rulebook
from wavescope.arch.data import Spec
from wavescope.arch.devices.counters import is_countable
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.families import family
from wavescope.arch.families.family import architecture, families, family_of, inherited, lineage, respell

Direction = Literal["higher", "lower", "neither"]
# A formula, or one per architecture. Null means that the chip cannot measure it.
Varying = str | float | dict[str, str | float | None] | None


class MetricSpec(Spec, frozen=True):
    formula: Varying
    name: str = ""
    unit: str = ""
    about: str = ""
    better: Direction = "neither"
    peak: Varying = None
    idle: str = ""
    may_exceed: bool = False
    by_shape: bool = False
    steady: bool = False
    estimate: bool = False
    part_of: str = ""
    doubts: tuple[tuple[str, str], ...] = ()


class RowSpec(Spec, frozen=True):
    metric: str
    keep: bool = False
    archs: list[str] | None = None


class TableSpec(Spec, frozen=True):
    title: str
    rows: list[str | RowSpec]
    about: str = ""
    per_channel: bool = False


class BlockSpec(Spec, frozen=True):
    id: int
    title: str = ""  # left out by a file that only adds tables to a block
    about: str = ""
    busy: str = ""
    leads: bool = False
    archs: list[str] | None = None  # only these and their descendants have the file's tables


class FileSpec(Spec, frozen=True):
    block: BlockSpec | None = None
    quantities: dict[str, Varying] = {}
    metrics: dict[str, MetricSpec] = {}
    tables: dict[int, TableSpec] = {}
    derived: dict[str, MetricSpec] = {}
    nominal: list[str] = []


class SetSpec(Spec, frozen=True):
    metrics: list[str] | dict[str, list[str]]
    title: str = ""
    about: str = ""
    collect: dict[str, list[str]] = {}
    then: list[str] = []


class PanelRow(msgspec.Struct, frozen=True):
    """What a row of a rocprof-compute panel file has besides its value, whose formula aggregates."""

    formulas: tuple[tuple[str, str | None], ...] = ()  # of min, max, std, peak and pop
    problem: str = ""  # why it has no formula

    @property
    def cells(self) -> dict[str, str | None]:
        return dict(self.formulas)


class Metric(msgspec.Struct, frozen=True):
    key: str
    name: str
    formula: str | None  # None where the chip cannot measure it
    unit: str = ""
    about: str = ""
    better: Direction = "neither"
    peak: str | None = None
    idle: str = ""  # the reason for a zero denominator
    may_exceed: bool = False  # whether passing the peak is legitimate
    by_shape: bool = False  # whether its value is that of the launch shape with the most time
    steady: bool = False  # whether it leaves out outlier calls
    estimate: bool = False
    part_of: str = ""  # the key of the metric that it and its siblings add up to
    doubts: tuple[tuple[str, str], ...] = ()  # each a formula, and the note that the value gets if that holds
    channel: int | None = None
    panel: PanelRow | None = None

    def on_channel(self, channel: int) -> "Metric":
        return msgspec.structs.replace(
            self, key=f"{self.key}[{channel}]", name=f"{self.name} [{channel}]", channel=channel
        )


class Row(msgspec.Struct, frozen=True):
    id: str | None
    metric: Metric


class Table(msgspec.Struct, frozen=True):
    id: str
    title: str
    about: str
    rows: tuple[Row, ...]
    per_channel: bool = False  # each row stands for one per L2 channel
    # For a set: what a plan collects in place of all that the rows could use. Each is a title and a formula.
    collect: tuple[tuple[str, str], ...] = ()
    then: tuple[str, ...] = ()  # formulas that it collects besides, for a profile that has counters already

    def expanded(self, channels: Iterable[int]) -> tuple[Row, ...]:
        if not self.per_channel:
            return self.rows
        return tuple(
            Row(f"{self.id}.{channel}", row.metric.on_channel(channel))
            for channel in channels
            for row in self.rows
        )


class Block(msgspec.Struct, frozen=True):
    id: str
    title: str
    about: str
    tables: tuple[Table, ...]
    busy: str = ""  # a formula for the percent that stands for the block in the tree
    leads: bool = False  # whether the tree lists it before the others

    @property
    def per_channel(self) -> bool:
        return any(table.per_channel for table in self.tables)


class Catalogue(msgspec.Struct):
    arch: str | None
    quantities: dict[str, str | None]
    metrics: dict[str, Metric]
    blocks: list[Block] = []
    sets: dict[str, Table] = {}
    rules: dict[str, Rule] = {}
    # How the profiler's composite counters follow from raw ones, for a profile that lacks them.
    derived: dict[str, Metric] = {}
    # Quantities that stand in for a counter. Whatever uses one is an estimate.
    nominal: frozenset[str] = frozenset()

    @property
    def stock(self) -> bool:
        """Whether wavescope has metrics for the chip. Users can add theirs to any."""
        return bool(lineage(self.arch))

    @property
    def rulebook(self) -> Rulebook:
        """The family's units and thresholds. Its rules, with the user's added, are in `rules`."""
        return rulebook(self.arch)

    @property
    def normalizations(self) -> dict[str, str]:
        return family_of(self.arch).normalizations

    def of_another_chip(self, name: str) -> bool:
        """Whether only other families define the name. Asking about a name that is missing reads them all."""
        return not self.defines(name) and all_definitions().defines(name)

    def tables(self) -> Iterator[Table]:
        return (table for block in self.blocks for table in block.tables)

    def rows(self) -> Iterator[Row]:
        return (row for table in self.tables() for row in table.rows)

    def defines(self, name: str) -> bool:
        return name in self.quantities or name in self.metrics

    def definition(self, name: str) -> str | None:
        return self.quantities[name] if name in self.quantities else self.metrics[name].formula

    def leaves(self, text: str | None, fallbacks: bool = False) -> list[str] | None:
        """The counters, facts and columns under a formula. None if the chip cannot measure it."""
        found: dict[str, None] = {}

        def walk(text: str | None) -> bool:
            if text is None:
                return False
            for name in _names_in(text, fallbacks):
                base = name.partition("[")[0]
                if name not in found:
                    found[name] = None
                    if self.defines(base) and not walk(self.definition(base)):
                        return False
            return True

        return [name for name in found if not self.defines(name.partition("[")[0])] if walk(text) else None

    def counters(self, metric: Metric, fallbacks: bool = False) -> list[str]:
        leaves = self.leaves(metric.formula, fallbacks) or []
        return [name.removeprefix(formula.RAW_PREFIX) for name in leaves if formula.is_counter(name)]


@lru_cache(maxsize=4096)
def _names_in(text: str, fallbacks: bool) -> tuple[str, ...]:
    return tuple(formula.names(formula.parse(text), fallbacks))


@cache
def _files(family_name: str) -> list[FileSpec]:
    return [
        data.load(path, FileSpec) for path in sorted(family.FOLDER.glob(f"{family_name}/catalogue/*.yaml"))
    ]


@cache
def catalogue(arch: str | None) -> Catalogue:
    """A chip that no family declares gets what needs no counter: times and launch shapes."""
    own, empty = family_of(arch), Catalogue(arch, {}, {}, rules=rulebook(arch).rules)
    files = [file for name in dict.fromkeys([family.COMMON, own.name]) for file in _files(name)]
    result = extend(empty, files, own.load("sets.yaml", dict[str, SetSpec]))
    if not result.stock:
        blocks = data.load(family.FOLDER / family.COMMON / "tables.yaml", list[Any])
        for row in (row for block in blocks for table in block["tables"] for row in table["rows"]):
            row["metric"] = result.metrics[row["metric"]]
        result.blocks = msgspec.convert(blocks, list[Block])
    return result


@cache
def all_definitions() -> Catalogue:
    """The quantities and metrics of every family, any of which a user's file may name."""
    result = Catalogue(None, {}, {})
    # Where families share a key, the first one's wording counts.
    for own in [catalogue(max(each.architectures)) for each in families() if each.architectures][::-1]:
        result.quantities |= own.quantities
        result.metrics |= own.metrics
    return result


def extend(base: Catalogue, files: Sequence[FileSpec], sets: Mapping[str, SetSpec]) -> Catalogue:
    """A copy of the catalogue with the files' definitions and tables added."""
    arch = base.arch
    result = Catalogue(
        arch, dict(base.quantities), dict(base.metrics), list(base.blocks), dict(base.sets), dict(base.rules)
    )
    result.derived = base.derived
    result.nominal = base.nominal.union(*(file.nominal for file in files))
    for file in files:
        result.quantities.update({name: text_for(text, arch) for name, text in file.quantities.items()})
        result.metrics.update({key: _metric(key, spec, arch) for key, spec in file.metrics.items()})
        derived = (_metric(name, spec, arch) for name, spec in file.derived.items())
        result.derived = result.derived | {each.key: each for each in derived if each.formula}
    if not base.metrics and family_of(arch).only_stock:
        _drop_unlisted(result)
    _drop_unmeasurable(result)
    for file in files:
        if file.block and not (file.block.archs and set(lineage(arch)).isdisjoint(file.block.archs)):
            tables = (_table(result, f"{file.block.id}.{n}", spec) for n, spec in file.tables.items())
            own = file.block
            add_block(result, Block(str(own.id), own.title, own.about, tuple(tables), own.busy, own.leads))
    result.sets.update({name: _set(result, name, spec) for name, spec in sets.items()})
    return result


def add_block(target: Catalogue, block: Block) -> None:
    """Its tables replace those of the same id."""
    old = next((other for other in target.blocks if other.id == block.id), block)
    tables = {table.id: table for table in (*old.tables, *block.tables) if table.rows}
    merged = msgspec.structs.replace(
        old if old.title else block, tables=tuple(sorted(tables.values(), key=_position))
    )
    others = [other for other in target.blocks if other.id != block.id]
    target.blocks = sorted([*others, merged] if tables else others, key=_position)


def _position(item: Block | Table) -> list[int]:
    return [int(part) for part in item.id.split(".")]


def text_for(value: Varying, arch: str | None) -> str | None:
    """The architecture's formula, with counters spelt as its profiler spells them."""
    if isinstance(value, dict):
        value = value[arch] if arch in value else inherited(value, arch)
    return None if value is None else respell(value if isinstance(value, str) else f"{value:.15g}", arch)


def _metric(key: str, spec: MetricSpec, arch: str | None) -> Metric:
    text, peak = text_for(spec.formula, arch), text_for(spec.peak, arch)
    remarks = spec.idle, spec.may_exceed, spec.by_shape, spec.steady, spec.estimate, spec.part_of, spec.doubts
    return Metric(key, spec.name or key, text, spec.unit, spec.about, spec.better, peak, *remarks)


def _drop_unlisted(target: Catalogue) -> None:
    for key, metric in target.metrics.items():
        if not all(is_countable(counter, target.arch) for counter in target.counters(metric)):
            target.metrics[key] = msgspec.structs.replace(metric, formula=None, peak=None)


def _drop_unmeasurable(target: Catalogue) -> None:
    """What rests on something that the chip cannot measure cannot be measured either."""
    texts = {name: target.definition(name) for name in (*target.quantities, *target.metrics)}
    lacking = {name for name, text in texts.items() if text is None}
    # Parsing is the slow part, so only the formulas that mention a lacking name are parsed.
    words = {name: (text, re.findall(r"[\w.]+", text)) for name, text in texts.items() if text}
    new = lacking
    while new := {
        name
        for name, (text, mentioned) in words.items()
        if not new.isdisjoint(mentioned) and name not in lacking and target.leaves(text) is None
    }:
        lacking |= new
    for key in lacking & target.metrics.keys() & words.keys():
        target.metrics[key] = msgspec.structs.replace(target.metrics[key], formula=None, peak=None)


def _find_metric(target: Catalogue, key: str, user: str) -> Metric:
    if key not in target.metrics:
        raise InputError(f"{user} lists {key}, which is not a metric.{suggest(key, target.metrics)}")
    return target.metrics[key]


def _table(target: Catalogue, table_id: str, spec: TableSpec) -> Table:
    def present(row: RowSpec) -> bool:
        metric = _find_metric(target, row.metric, f"table {table_id}")
        if row.archs is None:
            return row.keep or metric.formula is not None
        return any(name in row.archs for name in _same_tables(target.arch))

    listed = [RowSpec(row) if isinstance(row, str) else row for row in spec.rows]
    rows = listed if family_of(target.arch).fixed_ids else filter(present, listed)
    numbered = (
        Row(f"{table_id}.{formula.CHANNEL if spec.per_channel else n}", target.metrics[row.metric])
        for n, row in enumerate(rows)
        if present(row)
    )
    return Table(table_id, spec.title, spec.about, tuple(numbered), spec.per_channel)


def _same_tables(arch: str | None) -> tuple[str, ...]:
    chain = lineage(arch)
    return chain[:2] if chain and architecture(chain[0]).variant else chain[:1]


def _set(target: Catalogue, name: str, spec: SetSpec) -> Table:
    """Entries are keys, or `table/key` to choose among a metric's ids."""
    entries = spec.metrics if isinstance(spec.metrics, list) else inherited(spec.metrics, target.arch) or []
    rows = []
    for entry in entries:
        table_id, _, key = entry.rpartition("/")
        places = (r for t in target.tables() if table_id in ("", t.id) for r in t.rows if r.metric.key == key)
        rows.append(next(places, Row(None, _find_metric(target, key, f"set {name}"))))
    collect = [(title, respell(text, target.arch)) for title, texts in spec.collect.items() for text in texts]
    if family_of(target.arch).only_stock:
        collect = [(title, text) for title, text in collect if target.leaves(text) is not None]
    then = tuple(respell(text, target.arch) for text in spec.then)
    return Table(name, spec.title or name, spec.about, tuple(rows), collect=tuple(collect), then=then)
