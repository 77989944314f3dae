"""Reads rocprof-compute's panel files into tables."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from wavescope.arch import formula
from wavescope.arch.catalogue.lint import Inspector
from wavescope.arch.catalogue.metrics import Block, Catalogue, Metric, PanelRow, Row, Table, add_block
from wavescope.arch.errors import InputError, Notice, suggest
from wavescope.arch.userfile import UserFile
from wavescope.metrics.custom.dialect import translate

SECTION = "Panel Config"
MARK = re.compile(rb"(?m)^\W*Panel Config\W*:")
MAX_ROWS = 20_000
MAX_ID = 999_999
MAIN = ("avg", "value", "expr", "mean", "average")
# Their columns beside the main one, and our names for them.
BESIDE = {"min": "min", "max": "max", "std dev": "std", "peak": "peak", "pop": "pop", "pct_of_peak": "pop"}
NOT_FORMULAS = ("metric", "unit", "units", "tips", "coll_level", "alias", "description")
RANGE = "placeholder_range"
NO_FORMULA = "its panel file gives no formula for this chip"
_LIKE_FORMULA = re.compile(r"\b[A-Z_]{3,}\(|[$\[]|\b[A-Z][A-Z\d]+_[A-Z]|^None$")
Place = list[object]


def is_panel(file: UserFile) -> bool:
    return isinstance(file.content, dict) and SECTION in file.content


def add_panels(target: Catalogue, files: Sequence[UserFile], channels: int | None) -> list[Notice]:
    """Their tables replace those of the same id. A row that cannot be translated is unknown."""
    reader = _Reader(target, channels)
    for file in files:
        for block in reader.blocks(file):
            add_block(target, block)
    if not reader.faults:
        return []
    file, place, problem = reader.faults[0]
    others = f" So are {len(reader.faults) - 1} more cells." if reader.faults[1:] else ""
    return [Notice("config", f"{file.error(place, problem.rstrip('.'))}. It is shown as unknown.{others}")]


class _Reader:
    def __init__(self, target: Catalogue, channels: int | None) -> None:
        self.target, self.channels = target, channels
        self.inspector = Inspector(Catalogue(target.arch, {}, {}), panels=True)
        self.faults: list[tuple[UserFile, Place, str]] = []
        self.rows = 0

    def blocks(self, file: UserFile) -> Iterator[Block]:
        panel = _mapping(file, [SECTION], file.content[SECTION])
        described = panel.get("metrics_description")
        sources = _entry(file, [SECTION], panel, "data source") or []
        if not isinstance(sources, list):
            raise file.error([SECTION, "data source"], "data source: expected a list of tables.")
        for index, source in enumerate(sources):
            place: Place = [SECTION, "data source", index]
            if source in (None, "None"):
                continue
            for kind, spec in _mapping(file, place, source).items():
                if kind == "metric_table":
                    table = self._table(file, [*place, kind], spec, described)
                    block = table.id.partition(".")[0]
                    title = _text(panel.get("title")) or f"Panel {block}"
                    yield Block(block, title, f"From {file.path.name}.", (table,))
                elif suggest(str(kind), ["metric_table"]) and str(kind).lower().startswith("me"):
                    raise file.error([*place, kind], f"there is no {kind}. Did you mean metric_table?")

    def _table(self, file: UserFile, place: Place, spec: Any, described: Any) -> Table:
        spec = _mapping(file, place, spec)
        number = _entry(file, place, spec, "id")
        if not (_text(number).isdecimal() and len(_text(number)) <= len(str(MAX_ID))):
            raise file.error([*place, "id"], "id: expected a whole number such as 4201, for table 42.1.")
        table_id = "{}.{}".format(*divmod(int(number), 100))
        title = _text(spec.get("title")) or f"Table {table_id}"
        header = _mapping(file, [*place, "header"], spec.get("header"))
        entries = dict(_mapping(file, [*place, "metric"], _entry(file, place, spec, "metric")))
        ranges = _mapping(file, [*place, "metric", RANGE], entries.pop(RANGE, None))
        mark, extent = next(((str(mark), extent) for mark, extent in ranges.items()), ("", None))
        per_channel = extent == "$total_l2_chan" and len(entries) == 1 and mark in str(next(iter(entries)))
        rows: list[Row] = []
        keys: set[str] = set()
        position = 0
        for name, cells in entries.items():
            here = [*place, "metric", name]
            cells = {str(column).lower(): cell for column, cell in _mapping(file, here, cells).items()}
            repeats = [formula.CHANNEL] if per_channel else [""]
            if mark and mark in str(name) and not per_channel:
                repeats = list(map(str, range(self._count(file, [*place, "metric", RANGE], extent))))
            about = _about(described, name) or _text(cells.get("tips"))
            for repeat in repeats:
                own = _fill_in(cells, mark, repeat) if repeat else cells
                label = title if per_channel else str(name).replace(mark, repeat) if repeat else str(name)
                columns = _value_columns(own)
                for column in columns:
                    heading = _text(header.get(column)) or column
                    full = label if len(columns) == 1 else heading if per_channel else f"{label}: {heading}"
                    key = _key(int(number), full, keys)
                    metric = self._metric(
                        file, here, Metric(key, _text(full), None, about=about), own, column
                    )
                    self.target.metrics[key] = metric
                    rows.append(Row(f"{table_id}.{formula.CHANNEL if per_channel else position}", metric))
                position += 1
        return Table(table_id, title, f"From {file.path.name}.", tuple(rows), per_channel)

    def _count(self, file: UserFile, place: Place, extent: Any) -> int:
        if extent == "$total_l2_chan":
            return self.channels or 0
        if not (isinstance(extent, int) and 0 <= extent <= MAX_ROWS):
            raise file.error(place, f"{RANGE}: expected $total_l2_chan, or a whole number up to {MAX_ROWS}.")
        return extent

    def _metric(self, file: UserFile, place: Place, base: Metric, cells: dict[str, Any], main: str) -> Metric:
        self.rows += 1
        if self.rows > MAX_ROWS:
            raise file.error(place, f"the panel files have more than {MAX_ROWS} rows.")
        level = _text(cells.get("coll_level"))
        level = level if level.isidentifier() and level != "None" else ""

        def read(column: str) -> tuple[str | None, str]:
            try:
                return self._formula(cells.get(column), level, bool(cells.get(RANGE))), ""
            except InputError as error:
                self.faults.append((file, [*place, column], f"{place[-1]}: {error}"))
                return None, f"its formula in {file.path.name} cannot be used: {error}"

        text, problem = read(main)
        # A `pop` of true asks for the usual percent of peak.
        beside = [c for c in cells if c in BESIDE and c != main and cells[c] is not True and not problem]
        row = PanelRow(
            tuple((BESIDE[c], read(c)[0]) for c in beside), problem or (NO_FORMULA if text is None else "")
        )
        about = f"{base.about} Unknown: {problem}".strip() if problem else base.about
        unit = _unit(cells.get("unit", cells.get("units")))
        return msgspec.structs.replace(
            base, formula=text, unit=unit, about=about, peak=row.cells.get("peak"), panel=row
        )

    def _formula(self, cell: Any, level: str, in_range: bool) -> str | None:
        if isinstance(cell, dict | list):
            raise InputError("expected a formula, not a list or a mapping")
        if cell is False or _text(cell).lower() in ("", "none", "n/a"):
            return None
        text = translate(str(cell), level)
        if self.inspector.formula(text).per_channel and not in_range:
            raise InputError(f"a channel needs a {RANGE}")
        return text


def _fill_in(cells: dict[str, Any], mark: str, repeat: str) -> dict[str, Any]:
    filled = {column: c.replace(mark, repeat) if isinstance(c, str) else c for column, c in cells.items()}
    return filled | {RANGE: repeat == formula.CHANNEL}


def _value_columns(cells: dict[str, Any]) -> list[str]:
    """The main column; or, in a table without one, each column of formulas."""
    if main := [column for column in MAIN if column in cells]:
        return main[:1]
    found = [c for c, cell in cells.items() if c not in NOT_FORMULAS and _LIKE_FORMULA.search(_text(cell))]
    return [column for column in found if column not in BESIDE] or found[:1] or ["value"]


def _key(table: int, name: str, taken: set[str]) -> str:
    """From the name, which unlike the position is the same on every chip."""
    key = stem = f"panel{table}.{re.sub(r'[^a-z0-9]+', '_', name.lower()).strip('_') or 'row'}"
    if key in taken:
        key = f"{stem}__{len(taken)}"
    taken.add(key)
    return key


def _unit(cell: Any) -> str:
    text = _text(cell)
    if "$normUnit" in text:
        words = re.sub(r"^\(|\)$|[+\"']", " ", text).replace("$normUnit", " per norm")
        return " ".join(words.split())
    return "" if text == "None" else text


def _about(described: Any, name: Any) -> str:
    entry = described.get(name) if isinstance(described, dict) else None
    return _text(entry.get("plain") if isinstance(entry, dict) else entry)


def _text(cell: Any) -> str:
    """On one line, and without control characters."""
    text = "" if cell is None or isinstance(cell, dict | list) else " ".join(str(cell).split())
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def _mapping(file: UserFile, place: Place, value: Any) -> dict[Any, Any]:
    if value not in (None, "None") and not isinstance(value, dict):
        raise file.error(place, f"{place[-1]}: expected a mapping.")
    return value if isinstance(value, dict) else {}


def _entry(file: UserFile, place: Place, mapping: dict[Any, Any], key: str) -> Any:
    if key not in mapping:
        near = [other for other in mapping if suggest(str(other), [key])]
        hint = f" Did you mean it by {near[0]}?" if near else ""
        raise file.error([*place, *near[:1]], f"{place[-1]} has no {key}.{hint}")
    return mapping[key]
