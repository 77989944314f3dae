"""A few waves of each thread trace. There can be thousands of files, so only the first to start are read."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.model.table import TableData, as_table
from wavescope.metrics.readers.formats.code.reader import TABLE
from wavescope.metrics.readers.formats.code.traces import decode, fullest, numbered_rows
from wavescope.metrics.readers.parsing import limits


class _Names(msgspec.Struct):
    # By shader engine, SIMD, slot and turn: the file, its start and its end.
    wave_filenames: dict[str, dict[str, dict[str, dict[str, tuple[str, int, int]]]]] | None = None


class _Wave(msgspec.Struct):
    instructions: list[tuple[int, int, int, int, int]] | None = None


class _File(msgspec.Struct):
    wave: _Wave


def read_waves(files: Sequence[Path]) -> TableData:
    tables = [path for path in dict.fromkeys(map(fullest, files)) if path.name == TABLE]
    return TableData(as_table("waves", *(frame for table in tables for frame in _waves_of(table))))


def _waves_of(table: Path) -> Iterator[pl.DataFrame]:
    with suppress(InputError):
        engines = decode(table.with_name("filenames.json"), _Names, limits.WAVE_BYTES).wave_filenames or {}
        simds = next(iter(engines.values()), {}).values()
        named = (wave for slots in simds for turns in slots.values() for wave in turns.values())
        addresses = numbered_rows(table).select("index", "address").unique("index")
        for number, (name, *_) in enumerate(sorted(named, key=lambda wave: wave[1])[: limits.WAVES_READ]):
            if Path(name).name == name and (path := table.parent / name).is_file():
                steps = decode(path, _File, limits.WAVE_BYTES).wave.instructions or []
                rows = pl.DataFrame([step[3:] for step in steps], {"cycles": int, "index": int}, orient="row")
                rows = rows.group_by("index").sum().join(addresses, "index")
                yield rows.with_columns(origin=pl.lit(str(table)), wave=number)
