"""sysinfo.csv: one header and one row that describe the machine."""

import csv
import re
from itertools import islice
from pathlib import Path

from wavescope.arch.devices.sysinfo import canonical_record, unreadable_values
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.readers.parsing import delimited, limits, numbers, streams
from wavescope.metrics.readers.parsing.header import bare_name

_TELLING_NAMES = {"gpuarch", "gpusoc", "gpumodel", "gpuchipid", "cupergpu", "numcu", "numxcd"}
_ARCH_NAMES = ("gpu_arch", "gpu_soc")
_MOST_LINES = 1_000
# Sizes, counts and clocks. The other columns are free text, where "6.1" or "1,2" must stay as it is.
_NUMERIC = re.compile(r".*(clk|bw|_per_|_id|size|banks|chan|l1|l2|memory$)|num|max")


def read(path: Path | None) -> tuple[dict[str, str], list[Notice]]:
    """The record under the current column names. A damaged file gives a notice, never an error."""
    if path is None:
        return {}, []
    try:
        record = _record(path)
        return canonical_record(record), unreadable_values(record)
    except InputError as error:
        return {}, [Notice("damaged-file", f"{error} Without it, name the GPU with --device.")]


def _record(path: Path) -> dict[str, str]:
    table = delimited.sniff(path, lambda names: not _TELLING_NAMES.isdisjoint(map(bare_name, names)))
    if table is None or not table.first_row:
        raise InputError(f"{path} has no row that describes a GPU.")
    names = [_name(name) for name in table.names]
    row = list(table.first_row)
    with streams.open_bytes(path) as stream:
        text = "".join(islice(streams.lines(path, stream), table.header_line, _MOST_LINES))
    if not _fits(names, row) and "command" in names and len(text) < limits.LINE_BYTES:
        row = _around_command(names, text.strip("\r\n"), table.separator)
    if not _fits(names, row):
        raise InputError(f"{path} is damaged: its values do not line up with its {len(names)} column names.")
    record = {name: cell.strip() for name, cell in zip(names, row, strict=False) if name}
    return {name: _plain(cell) if _NUMERIC.match(name) else cell for name, cell in record.items()}


def _name(written: str) -> str:
    return re.sub(r"[ -]", "_", written.lower())


def _fits(names: list[str], row: list[str]) -> bool:
    """Whether there is a value for each name, and the architecture stands under its own."""
    if len(row) < len(names) or "".join(row[len(names) :]).strip():
        return False
    archs = {index for index, cell in enumerate(row) if re.fullmatch(r"(?i)gfx\w+", cell.strip())}
    expected = {index for index, name in enumerate(names) if name in _ARCH_NAMES}
    return not archs or not expected or bool(archs & expected)


def _around_command(names: list[str], text: str, separator: str) -> list[str]:
    """Split a row whose command was written without escaping: count cells from both ends."""
    before = names.index("command")
    *head, rest = text.split(separator, before)
    for boundary in reversed([match.start() for match in re.finditer(re.escape(separator), rest)][-500:]):
        tail = rest[boundary + 1 :]
        if "\n" in tail or "\r" in tail:
            break
        if tail.count('"') % 2 == 0:
            row = [*head, rest[:boundary], *next(csv.reader([tail], delimiter=separator), [""])]
            # Only the architecture, found in its place, shows that the surplus was the command's.
            anchored = any(n in _ARCH_NAMES and "gfx" in c.lower() for n, c in zip(names, row, strict=False))
            if len(row) == len(names) and anchored:
                command = row[before]
                row[before] = command[1:-1] if command[:1] == command[-1:] == '"' else command
                return row
    return []


def _plain(cell: str) -> str:
    """Undo a spreadsheet's number format. No value here has three decimals, so 2.100 is 2100."""
    if re.match(numbers.AMBIGUOUS, cell):
        return re.sub("[.,]", "", cell)
    return numbers.plain_text(cell)
