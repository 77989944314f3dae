"""Builds a catalogue from ours and the user's files."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from pathlib import Path

from msgspec.structs import replace

from wavescope.arch.catalogue.metrics import Catalogue, Row, Table, catalogue
from wavescope.arch.devices.device import Device
from wavescope.arch.errors import InputError, Notice
from wavescope.arch.userfile import FileError, UserFile
from wavescope.metrics.custom import panels
from wavescope.metrics.custom.own import read_own, with_own

SECTIONS = ("quantities", "metrics", "block", "tables", "sets", "rules", panels.SECTION.lower())


def load(device: Device, paths: Sequence[Path], optional: Collection[Path]) -> tuple[Catalogue, list[Notice]]:
    """A broken file among the optional ones is left out with a warning."""
    files: dict[Path, UserFile] = {}
    notices: list[Notice] = []

    def leave_out(path: Path, error: InputError) -> None:
        if path not in optional:
            raise error
        files.pop(path, None)
        notices.append(Notice("config", f"{error} The file is left out."))

    for path in paths:
        try:
            files[path] = UserFile(path, panels.MARK)
        except InputError as error:
            leave_out(path, error)
    while True:
        try:
            result, remarks = _build(device, list(files.values()))
        except FileError as error:
            leave_out(error.path, error)
        else:
            return result, notices + remarks


def _build(device: Device, files: list[UserFile]) -> tuple[Catalogue, list[Notice]]:
    theirs = list(filter(panels.is_panel, files))
    homes = {folder for file in theirs for folder in file.path.parents[:2]}
    others = [file for file in files if not panels.is_panel(file)]
    own = [read_own(file) for file in others if not (file.path.parent in homes and _is_foreign(file))]
    result = with_own(catalogue(device.arch), own)
    notices = panels.add_panels(result, theirs, device.l2_channels) if theirs else []
    _refresh(result)
    return result, notices


def _is_foreign(file: UserFile) -> bool:
    """rocprof-compute keeps templates and the like beside its panels."""
    keys = list(file.content) if isinstance(file.content, dict) else []
    return not any(get_close_matches(str(key).lower(), SECTIONS, cutoff=0.8) for key in keys)


def _refresh(target: Catalogue) -> None:
    """Rows show the metrics that override them, and a set's rows lose ids that now mean another."""

    def current(table: Table, ids: dict[str | None, str] | None = None) -> Table:
        rows = (
            Row(row.id if ids is None or ids.get(row.id) == key else None, target.metrics[key])
            for row in table.rows
            for key in [row.metric.key]
        )
        return replace(table, rows=tuple(rows))

    target.blocks = [replace(block, tables=tuple(map(current, block.tables))) for block in target.blocks]
    ids = {row.id: row.metric.key for row in target.rows()}
    target.sets = {name: current(table, ids) for name, table in target.sets.items()}
