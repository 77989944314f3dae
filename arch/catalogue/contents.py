"""The tables that a profile offers, and the choice among them by id, key or set."""

from collections.abc import Iterable, Sequence

import msgspec

from wavescope.arch.catalogue.lint import Inspector
from wavescope.arch.catalogue.metrics import Block, Catalogue, Metric, Row, Table
from wavescope.arch.devices.counters import block_of, composites
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.families.family import possible_families
from wavescope.arch.formula import RAW_PREFIX

RAW_BLOCK = "counter"
UNLISTED = "other"


def raw_metric(counter: str) -> Metric:
    if composite := composites().get(counter):
        return Metric(RAW_PREFIX + counter, counter, counter, composite.unit, composite.about)
    about = "A raw counter: the profiler's total for one dispatch, never normalized."
    return Metric(RAW_PREFIX + counter, counter, counter, "", about)


def derived_rows(catalogue: Catalogue) -> list[Row]:
    """The file's own value comes first."""
    return [
        Row(
            None,
            msgspec.structs.replace(
                raw, formula=f"first({name}, {own.formula})", about=own.about or raw.about
            ),
        )
        for name, own in catalogue.derived.items()
        for raw in [raw_metric(name)]
    ]


def raw_block(catalogue: Catalogue, counters: Iterable[str], per_channel: bool) -> Block:
    """The profile's counters as metrics, a table per hardware block, and those that follow from them."""
    listed = [name for name in counters if per_channel or "[" not in name]
    groups = {"Derived": derived_rows(catalogue)} if listed and catalogue.derived else {}
    for counter in sorted((name for name in listed if name not in catalogue.derived), key=_channel_order):
        group = (
            "Per channel"
            if "[" in counter
            else (counter not in composites() and block_of(counter, catalogue.arch)) or "Other"
        )
        groups.setdefault(group, []).append(Row(None, raw_metric(counter)))
    about = "Counters as the profiler recorded them, as a mean per dispatch."
    tables = (Table(f"{RAW_BLOCK}.{g}", f"{g} counters", about, tuple(rows)) for g, rows in groups.items())
    return Block(RAW_BLOCK, "Raw counters", about, tuple(tables))


def _channel_order(counter: str) -> tuple[str, int, str]:
    event, _, channel = counter.partition("[")
    return event, len(channel), channel


def pick_tables(
    catalogue: Catalogue,
    counters: Sequence[str],
    channels: Iterable[int],
    words: Sequence[str] = (),
    sets: Sequence[str] = (),
    everything: bool = False,
) -> list[Table]:
    """The tables that `-b` and `--set` name, channels written out; without either, the default ones."""
    words = [part for word in words for part in word.replace(",", " ").split()]
    with_channels = everything or bool(words)
    channel_blocks = {str(family.channel_block) for family in possible_families(catalogue.arch)}
    blocks = [block for block in catalogue.blocks if with_channels or block.id not in channel_blocks]
    blocks.append(raw_block(catalogue, counters, everything or any("[" in word for word in words)))
    tables = [table for block in blocks for table in block.tables if with_channels or not table.per_channel]
    if everything or not (words or sets):
        return [_with_rows(table, table.expanded(channels)) for table in tables]

    chosen: dict[str, set[str]] = {}
    rows = {table.id: table.expanded(channels) for table in tables}
    named = _matches([word.lower() for word in words], rows)
    for word in words:
        found = named[word.lower()]
        if not found and (unlisted := _unlisted_row(catalogue, word.lower())):
            if UNLISTED not in chosen:
                tables.append(Table(UNLISTED, "Other metrics", "Metrics that no table lists.", ()))
            rows[UNLISTED] = (*rows.get(UNLISTED, ()), unlisted)
            found = named[word.lower()] = [(UNLISTED, unlisted)]
        if not found:
            raise _unknown(word, catalogue, rows)
        for table_id, row in found:
            chosen.setdefault(table_id, set()).add(row.metric.key)
    picked = [
        _with_rows(table, [row for row in rows[table.id] if row.metric.key in chosen[table.id]])
        for table in tables
        if table.id in chosen
    ]
    return [*(find_set(catalogue, name) for name in sets), *picked]


def _unlisted_row(catalogue: Catalogue, key: str) -> Row | None:
    """One of our metrics whose table a user's file has replaced."""

    metric = catalogue.metrics.get(key)
    if metric and metric.formula and not Inspector(catalogue).formula(metric.formula).per_channel:
        return Row(None, metric)
    return None


def _with_rows(table: Table, rows: Iterable[Row]) -> Table:
    return msgspec.structs.replace(table, rows=tuple(rows))


def _matches(words: Sequence[str], tables: dict[str, tuple[Row, ...]]) -> dict[str, list[tuple[str, Row]]]:
    """For each word: an id picks rows by place, and a key, or its first part, picks each metric once."""
    places = [(table_id, row) for table_id, rows in tables.items() for row in rows]
    found: dict[str, list[tuple[str, Row]]] = {word: [] for word in words}
    for word in (word for word in found if word[0].isdigit()):
        start = f"{word.rstrip('.')}."
        found[word] = [place for place in places if f"{place[1].id}.".startswith(start)]
    names, seen = {word for word in found if not word[0].isdigit()}, set()
    for place in places if names else ():
        if (key := place[1].metric.key.lower()) not in seen:
            seen.add(key)
            forms = key, key.partition("[")[0], key.partition(".")[0], key.removeprefix(RAW_PREFIX)
            for word in names.intersection(forms):
                found[word].append(place)
    return found


def _unknown(word: str, catalogue: Catalogue, tables: dict[str, tuple[Row, ...]]) -> InputError:
    keys = [row.metric.key for rows in tables.values() for row in rows]
    hint = "" if word[0].isdigit() else suggest(word, keys)
    if not catalogue.stock:
        chip = catalogue.arch or "an unknown device"
        return InputError(
            f"There is no metric {word!r} for {chip}, which has no catalogue.{hint} Try --device or --all."
        )
    return InputError(
        f"{catalogue.arch} has no block, table or metric {word!r}.{hint} "
        f"`wavescope metrics --device {catalogue.arch}` lists them."
    )


def find_set(catalogue: Catalogue, name: str) -> Table:
    by_lower = {key.lower(): table for key, table in catalogue.sets.items()}
    if name.lower() not in by_lower:
        known = f"The sets are {', '.join(catalogue.sets)}." if by_lower else "This device has no catalogue."
        raise InputError(f"There is no set {name!r}. {known}")
    return by_lower[name.lower()]
