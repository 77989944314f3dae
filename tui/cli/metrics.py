"""`wavescope metrics`. It opens no profile, so it does without polars."""

import re
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import msgspec
from rich.text import Text

from wavescope.arch import counters
from wavescope.arch.architecture import lineage
from wavescope.arch.catalogue import Catalogue, Row
from wavescope.arch.device import Device, parse_corrections, resolve_device
from wavescope.arch.errors import InputError, suggest
from wavescope.metrics import reference
from wavescope.metrics.contents import find_set
from wavescope.metrics.custom import config_folders, customized
from wavescope.tui.cli import output
from wavescope.tui.render import catalogue as render
from wavescope.tui.render.layout import FAINT, STRONG, joined, wrap
from wavescope.tui.render.numbers import counted

DEFAULT_DEVICE = "mi300x"
MAX_MATCHES = 20
HINT = "`wavescope metrics KEY` explains one."
# The fields for JSON, and the same as text.
Answer = tuple[dict[str, Any], list[Text]]


def run(options: Namespace) -> int:
    corrections = parse_corrections(options.specs_correction) if options.specs_correction else {}
    chip = (options.device or DEFAULT_DEVICE).lower()
    # Panel files can describe a chip that we know nothing of.
    stranger = options.config_dir and re.fullmatch(r"gfx[\da-f]+", chip) and not lineage(chip)
    record, model = ({"gpu_arch": chip}, None) if stranger else ({}, options.device or DEFAULT_DEVICE)
    device, _ = resolve_device(record, model, corrections)
    query, width = " ".join(" ".join(options.query).split()), output.width()
    known, notices = customized(device, config_folders(options.config_dir))
    output.warn(notices)
    answers = [
        answer(known, device, query, width)
        for answer, asked in ((_sets, options.sets), (_blocks, options.blocks))
        if asked
    ] or [_metrics(known, device, query, width)]
    if options.format == "json":
        content = {name: value for fields, _ in answers for name, value in fields.items()}
        output.print_json({"schema": 1, "device": {"model": device.model, "arch": device.arch}, **content})
        return 0
    named = options.device or corrections.keys() & {"gpu_model", "gpu_arch"}
    title = [
        f"{device.model or ''} {device.arch}".strip(),
        "" if named else "the default; --device picks another",
    ]
    output.print_lines([*joined(title, width, STRONG), *(line for _, lines in answers for line in lines)])
    return 0


def _records(known: Catalogue, device: Device, rows: Sequence[Row]) -> list[dict[str, Any]]:
    return [reference.record(known, device, row) for row in rows]


def _metrics(known: Catalogue, device: Device, query: str, width: int) -> Answer:
    hint = HINT
    if tables := reference.tables_under(known, query) if query else list(known.tables()):
        rows = [row for table in tables for row in table.rows]
        lines = render.table_list(tables, width)
    elif not (rows := reference.look_up(known, query)):
        raise InputError(
            f"No {known.arch} metric matches {query!r}.{suggest(query, known.metrics)} "
            f"`wavescope metrics --device {known.arch}` lists them all."
        )
    elif len(rows) == 1:
        lines = render.explanation(known, device, rows[0].metric, width)
        return {"metrics": _records(known, device, rows)}, lines
    else:
        lines = [Text(), *render.row_list(rows[:MAX_MATCHES], width)]
        if len(rows) > MAX_MATCHES:
            hint = f"{counted(len(rows) - MAX_MATCHES, 'weaker match')} left out: add a word. {HINT}"
    return {"metrics": _records(known, device, rows)}, [*lines, Text(), *wrap(hint, width, FAINT)]


def _sets(known: Catalogue, device: Device, query: str, width: int) -> Answer:
    sets = [table for name, table in known.sets.items() if query.casefold() in name.casefold()]
    sets = sets or [find_set(known, query)]
    records = [
        {"name": t.id, "title": t.title, "about": t.about, "metrics": _records(known, device, t.rows)}
        for t in sets
    ]
    return {"sets": records}, render.table_list(sets, width)


def _blocks(known: Catalogue, device: Device, query: str, width: int) -> Answer:
    every = counters.blocks(device.arch)
    exact = every.get(query.upper()) or every.get(counters.block_of(query.upper()) or "")
    matching = [block for block in every.values() if query.lower() in f"{block.name} {block.about}".lower()]
    if not (blocks := [exact] if exact else matching):
        raise InputError(
            f"No {device.arch} counter block matches {query!r}.{suggest(query, every)} "
            "`wavescope metrics --blocks` lists them all."
        )
    return {"blocks": msgspec.to_builtins(blocks)}, render.block_list(blocks, width)
