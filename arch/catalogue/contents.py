"""The tables that a profile offers, and the choice among them by id, key or set."""

from collections.abc import Iterable, Sequence

import msgspec

from wavescope.arch.catalogue import Block, Catalogue, Metric, Row, Table
from wavescope.arch.counters import block_of, composites
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.formula import RAW_PREFIX

RAW_BLOCK = "counter"
CHANNEL_BLOCK = "18"
UNLISTED = "other"


def raw_metric(counter: str) -> Metric:
    if composite := composites().get(counter):
        return Metric(RAW_PREFIX + counter, counter, counter, composite.unit, composite.about)
    about = "A raw counter: the profiler's total for one dispatch, never normalized."
    return Metric(RAW_PREFIX + counter, counter, counter, "", about)


def raw_block(counters: Iterable[str], per_channel: bool) -> Block:
    """The profile's counters as metrics, a table per hardware block."""
    groups: dict[str, list[Row]] = {}
    for counter in sorted((name for name in counters if per_channel or "[" not in name), key=_channel_order):
        group = (
            "Per channel"
            if "[" in counter
            else (counter not in composites() and block_of(counter)) or "Other"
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
    blocks = [block for block in catalogue.blocks if with_channels or block.id != CHANNEL_BLOCK]
    blocks.append(raw_block(counters, everything or any("[" in word for word in words)))
    tables = [table for block in blocks for table in block.tables if with_channels or not table.per_channel]
    if everything or not (words or sets):
        return [_with_rows(table, table.expanded(channels)) for table in tables]

    chosen: dict[str, set[str]] = {}
    rows = {table.id: table.expanded(channels) for table in tables}
    for word in words:
        found = _matches(word.lower(), rows)
        if not found and (displaced := _displaced(catalogue, word.lower())):
            if UNLISTED not in chosen:
                tables.append(Table(UNLISTED, "Other metrics", "Metrics that no table lists.", ()))
            rows[UNLISTED] = (*rows.get(UNLISTED, ()), displaced)
            found = [(UNLISTED, displaced)]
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


def _displaced(catalogue: Catalogue, key: str) -> Row | None:
    """One of our metrics whose table a user's file has replaced."""
    metric = catalogue.metrics.get(key)
    return Row(None, metric) if metric and metric.formula and not _per_channel(catalogue, metric) else None


def _per_channel(catalogue: Catalogue, metric: Metric) -> bool:
    from wavescope.arch.lint import Inspector

    return Inspector(catalogue).formula(metric.formula or "0").per_channel


def _with_rows(table: Table, rows: Iterable[Row]) -> Table:
    return msgspec.structs.replace(table, rows=tuple(rows))


def _matches(word: str, tables: dict[str, tuple[Row, ...]]) -> list[tuple[str, Row]]:
    """An id picks rows by place. A key, or its first part, picks each metric once."""
    places = [(table_id, row) for table_id, rows in tables.items() for row in rows]
    if word[0].isdigit():
        return [
            (table_id, row) for table_id, row in places if f"{row.id}.".startswith(f"{word.rstrip('.')}.")
        ]
    found: dict[str, tuple[str, Row]] = {}
    for table_id, row in places:
        key = row.metric.key.lower()
        if word in (key, key.partition("[")[0], key.partition(".")[0], key.removeprefix(RAW_PREFIX)):
            found.setdefault(key, (table_id, row))
    return list(found.values())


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
