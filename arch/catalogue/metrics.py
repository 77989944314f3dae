"""The metric catalogue of one architecture, resolved from the files in `catalogue/`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Literal

import msgspec

from wavescope.arch import data, formula
from wavescope.arch.architecture import architectures, inherited, lineage
from wavescope.arch.data import Spec
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.rules import Rule, rulebook

# Every catalogue has the same names, so this one stands for all.
TYPICAL = "gfx942"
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
    title: str
    about: str = ""


class FileSpec(Spec, frozen=True):
    block: BlockSpec | None = None
    quantities: dict[str, Varying] = {}
    metrics: dict[str, MetricSpec] = {}
    tables: dict[int, TableSpec] = {}


class SetSpec(Spec, frozen=True):
    metrics: list[str] | dict[str, list[str]]
    title: str = ""
    about: str = ""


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

    @property
    def stock(self) -> bool:
        """Whether wavescope has metrics for the chip. Users can add theirs to any."""
        return bool(lineage(self.arch))

    def of_another_chip(self, name: str) -> bool:
        """Whether the name is one of ours that a chip without a catalogue lacks."""
        return not (self.stock or self.defines(name)) and catalogue(TYPICAL).defines(name)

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
            for name in formula.names(formula.parse(text), fallbacks):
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


@cache
def stock_files() -> tuple[FileSpec, ...]:
    paths = sorted((data.FOLDER / "catalogue").glob("*.yaml"))
    return tuple(data.load(f"catalogue/{path.name}", FileSpec, anchors=False) for path in paths)


@cache
def catalogue(arch: str | None) -> Catalogue:
    """A chip without a catalogue keeps the rows that need no counter: times and launch shapes."""
    result = Catalogue(arch, {}, {}, rules=rulebook().rules)
    if lineage(arch):
        return extended(result, stock_files(), data.load("sets.yaml", dict[str, SetSpec]))
    known, generic = catalogue(TYPICAL), {*formula.DISPATCH_COLUMNS, "cus", "wave_size"}
    for key, metric in known.metrics.items():
        text = metric.formula or ""
        if text in formula.DISPATCH_COLUMNS or (
            metric.by_shape and generic.issuperset(formula.names(formula.parse(text)))
        ):
            result.metrics[key] = metric
    for block in known.blocks:
        if any(r.metric.formula == "ns" or r.metric.by_shape for t in block.tables for r in t.rows):
            tables = (
                msgspec.structs.replace(t, rows=tuple(r for r in t.rows if r.metric.key in result.metrics))
                for t in block.tables
            )
            add_block(result, msgspec.structs.replace(block, tables=tuple(tables)))
    return result


def extended(base: Catalogue, files: Sequence[FileSpec], sets: Mapping[str, SetSpec]) -> Catalogue:
    """A copy of the catalogue with the files' definitions and tables added."""
    arch = base.arch
    result = Catalogue(
        arch, dict(base.quantities), dict(base.metrics), list(base.blocks), dict(base.sets), dict(base.rules)
    )
    for file in files:
        result.quantities.update({name: text_for(text, arch) for name, text in file.quantities.items()})
        result.metrics.update({key: _metric(key, spec, arch) for key, spec in file.metrics.items()})
    _drop_unmeasurable(result)
    for file in files:
        if file.block:
            tables = (_table(result, f"{file.block.id}.{n}", spec) for n, spec in file.tables.items())
            block = Block(str(file.block.id), file.block.title, file.block.about, tuple(tables))
            add_block(result, block)
    result.sets.update({name: _set(result, name, spec) for name, spec in sets.items()})
    return result


def add_block(target: Catalogue, block: Block) -> None:
    """Its tables replace those of the same id."""
    old = next((other for other in target.blocks if other.id == block.id), block)
    tables = {table.id: table for table in (*old.tables, *block.tables) if table.rows}
    merged = msgspec.structs.replace(old, tables=tuple(sorted(tables.values(), key=_position)))
    others = [other for other in target.blocks if other.id != block.id]
    target.blocks = sorted([*others, merged] if tables else others, key=_position)


def _position(item: Block | Table) -> list[int]:
    return [int(part) for part in item.id.split(".")]


def text_for(value: Varying, arch: str | None) -> str | None:
    """The architecture's formula, with counters spelt as its profiler spells them."""
    if isinstance(value, dict):
        value = value[arch] if arch in value else inherited(value, arch)
    if value is None:
        return None
    text = value if isinstance(value, str) else f"{value:.15g}"
    for ours, theirs in architectures()[arch].spelling.items() if arch and lineage(arch) else ():
        text = text.replace(ours, theirs)
    return text


def _metric(key: str, spec: MetricSpec, arch: str | None) -> Metric:
    text, peak = text_for(spec.formula, arch), text_for(spec.peak, arch)
    remarks = spec.idle, spec.may_exceed, spec.by_shape
    return Metric(key, spec.name or key, text, spec.unit, spec.about, spec.better, peak, *remarks)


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


def _named(target: Catalogue, key: str, user: str) -> Metric:
    if key not in target.metrics:
        raise InputError(f"{user} lists {key}, which is not a metric.{suggest(key, target.metrics)}")
    return target.metrics[key]


def _table(target: Catalogue, table_id: str, spec: TableSpec) -> Table:
    def present(row: RowSpec) -> bool:
        metric = _named(target, row.metric, f"table {table_id}")
        if row.archs is None:
            return row.keep or metric.formula is not None
        return any(name in row.archs for name in _same_tables(target.arch))

    rows = filter(present, (RowSpec(row) if isinstance(row, str) else row for row in spec.rows))
    numbered = (
        Row(f"{table_id}.{formula.CHANNEL if spec.per_channel else n}", target.metrics[row.metric])
        for n, row in enumerate(rows)
    )
    return Table(table_id, spec.title, spec.about, tuple(numbered), spec.per_channel)


def _same_tables(arch: str | None) -> tuple[str, ...]:
    chain = lineage(arch)
    return chain[:2] if chain and architectures()[chain[0]].variant else chain[:1]


def _set(target: Catalogue, name: str, spec: SetSpec) -> Table:
    """Entries are keys, or `table/key` to choose among a metric's ids."""
    entries = spec.metrics if isinstance(spec.metrics, list) else inherited(spec.metrics, target.arch) or []
    rows = []
    for entry in entries:
        table_id, _, key = entry.rpartition("/")
        places = (r for t in target.tables() if table_id in ("", t.id) for r in t.rows if r.metric.key == key)
        rows.append(next(places, Row(None, _named(target, key, f"set {name}"))))
    return Table(name, spec.title or name, spec.about, tuple(rows))
