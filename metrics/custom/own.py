"""Adds users' files in our own format to a catalogue."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from msgspec.structs import replace

from wavescope.arch.catalogue.metrics import (
    BlockSpec,
    Catalogue,
    FileSpec,
    Metric,
    MetricSpec,
    RowSpec,
    TableSpec,
    all_definitions,
    extend,
)
from wavescope.arch.userfile import UserFile
from wavescope.metrics.custom.checks import Own, OwnSpec, check_files, listed

OWN_BLOCK = BlockSpec(99, "Your metrics", "From your own files.")


def read_own(file: UserFile) -> Own:
    version = file.content.get("version") if isinstance(file.content, dict) else None
    if version not in (None, 1, "1"):
        raise file.error(["version"], "this release of wavescope reads only version: 1.")
    return Own(file, file.convert(OwnSpec))


def with_own(base: Catalogue, files: Sequence[Own]) -> Catalogue:
    """A copy of the catalogue with the files added. A later file overrides by key."""
    per_channel = check_files(base, files) if files else set()
    entries = [entry for _, spec in files for entry in listed(spec)]
    # A listed metric that only another family has gets its row, and is unknown.
    absent = {
        key: replace(all_definitions().metrics[key], formula=None, peak=None)
        for _, key, _ in entries
        if not any(key in spec.metrics for _, spec in files) and base.of_another_chip(key)
    }
    specs: list[FileSpec] = []
    for file, spec in files:
        metrics = {
            key: _over(base.metrics.get(key), metric, file.content["metrics"][key])
            for key, metric in spec.metrics.items()
        }
        specs.append(replace(spec, block=spec.block or OWN_BLOCK, metrics=metrics))
    tabled = {key for place, key, _ in entries if place[0] == "tables"}
    specs += _tables_of_the_rest(files, tabled, per_channel, base)
    sets = {name: group for _, spec in files for name, group in spec.sets.items()}
    result = extend(replace(base, metrics=base.metrics | absent), specs, sets)
    result.sets = {name: table for name, table in result.sets.items() if table.rows}
    result.rules |= {name: rule for _, spec in files for name, rule in spec.rules.items()}
    return result


def _over(ours: Metric | None, spec: MetricSpec, written: dict[str, Any]) -> MetricSpec:
    """A metric that overrides one of ours keeps the fields that it leaves out."""
    if ours is None:
        return spec
    return replace(
        spec, **{name: getattr(ours, name) for name in spec.__struct_fields__ if name not in written}
    )


def _tables_of_the_rest(
    files: Sequence[Own], tabled: set[str], per_channel: set[str], base: Catalogue
) -> list[FileSpec]:
    """Each file's metrics that no table lists get one, in the file's block or else in ours."""
    taken = {table.id for table in base.tables()}
    taken |= {f"{(spec.block or OWN_BLOCK).id}.{number}" for _, spec in files for number in spec.tables}
    owners = {key: file for file, spec in files for key in spec.metrics}
    found = []
    for file, spec in files:
        block = spec.block or OWN_BLOCK
        keys = [key for key in spec.metrics if key not in tabled and owners[key] is file]
        for repeated in (False, True):
            if rows := [RowSpec(key, keep=True) for key in keys if (key in per_channel) == repeated]:
                number = next(n for n in count(1) if f"{block.id}.{n}" not in taken)
                taken.add(f"{block.id}.{number}")
                title = f"{file.path.stem}, per channel" if repeated else file.path.stem
                table = TableSpec(title, [*rows], f"From {file.path.name}.", repeated)
                found.append(FileSpec(block, tables={number: table}))
    return found
