"""`wavescope metrics`. It opens no profile, and only its lists need polars."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

import wavescope.tui.cli.output as output
from wavescope.arch.catalogue import reference
from wavescope.arch.catalogue.contents import find_set
from wavescope.arch.catalogue.metrics import Catalogue, Row
from wavescope.arch.devices import counters
from wavescope.arch.devices.device import Device
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.families.family import lineage
from wavescope.metrics.custom import config_folders, customize
from wavescope.tui.cli.hardware import chosen_device, device_title
from wavescope.tui.cli.records import MetricsRequest
from wavescope.tui.render import catalogue as render
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.numbers import counted
from wavescope.tui.render.page import Block, Gap, Page, Prose

MAX_MATCHES = 20
HINT = "`wavescope metrics KEY` explains one."
# The fields for JSON, and the same for a page.
Answer = tuple[dict[str, Any], list[Block]]


def run(request: MetricsRequest) -> int:
    chip = (request.device or "").lower()
    # Panel files can describe a chip that we know nothing of.
    is_unknown = request.config_dir and re.fullmatch(r"gfx[\da-f]+", chip) and not lineage(chip)
    device = chosen_device(request, chip if is_unknown else None)
    query = " ".join(" ".join(request.query).split())
    known, notices = customize(device, config_folders(request.config_dir))
    output.warn(notices)
    answers = [
        answer(known, device, query)
        for answer, asked in ((_sets, request.sets), (_blocks, request.blocks))
        if asked
    ] or [_metrics(known, device, query)]
    if request.format == "json":
        content = {name: value for fields, _ in answers for name, value in fields.items()}
        output.print_json({"schema": 1, "device": {"model": device.model, "arch": device.arch}, **content})
        return 0
    blocks = [block for _, own in answers for block in own]
    output.write(Page(" · ".join(filter(None, device_title(request, device))), blocks))
    return 0


def _records(known: Catalogue, device: Device, rows: Sequence[Row]) -> list[dict[str, Any]]:
    return [reference.record(known, device, row) for row in rows]


def _metrics(known: Catalogue, device: Device, query: str) -> Answer:
    hint = HINT
    if tables := reference.tables_under(known, query) if query else list(known.tables()):
        rows = [row for table in tables for row in table.rows]
        blocks = render.table_list(tables)
    elif not (rows := reference.look_up(known, query)):
        raise InputError(
            f"No {known.arch} metric matches {query!r}.{suggest(query, known.metrics)} "
            f"`wavescope metrics --device {known.arch}` lists them all."
        )
    elif len(rows) == 1:
        blocks = render.explanation(known, device, rows[0].metric)
        return {"metrics": _records(known, device, rows)}, blocks
    else:
        blocks = [Gap(), render.row_list(rows[:MAX_MATCHES])]
        if len(rows) > MAX_MATCHES:
            hint = f"{counted(len(rows) - MAX_MATCHES, 'weaker match')} left out: add a word. {HINT}"
    return {"metrics": _records(known, device, rows)}, [*blocks, Gap(), Prose(hint, FAINT)]


def _sets(known: Catalogue, device: Device, query: str) -> Answer:
    sets = [table for name, table in known.sets.items() if query.casefold() in name.casefold()]
    sets = sets or [find_set(known, query)]
    records = [
        {"name": t.id, "title": t.title, "about": t.about, "metrics": _records(known, device, t.rows)}
        for t in sets
    ]
    return {"sets": records}, render.table_list(sets)


def _blocks(known: Catalogue, device: Device, query: str) -> Answer:
    every = counters.blocks(device.arch)
    exact = every.get(query.upper()) or every.get(counters.block_of(query.upper()) or "")
    matching = [block for block in every.values() if query.lower() in f"{block.name} {block.about}".lower()]
    if not (blocks := [exact] if exact else matching):
        raise InputError(
            f"No {device.arch} counter block matches {query!r}.{suggest(query, every)} "
            "`wavescope metrics --blocks` lists them all."
        )
    return {"blocks": msgspec.to_builtins(blocks)}, render.block_list(blocks)
