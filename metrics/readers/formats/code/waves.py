"""A few waves of each thread trace. There can be thousands of files, so only the first to start are read."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.model.table import TableData, as_table
from wavescope.metrics.readers.formats.code.traces import decode, fullest, numbered_rows
from wavescope.metrics.readers.names import CODE_TABLE
from wavescope.metrics.readers.parsing import limits
from wavescope.metrics.readers.parsing.tolerant import Int, Reading


class _Names(msgspec.Struct):
    # By shader engine, SIMD, slot and turn: the file, its start and its end.
    wave_filenames: dict[str, dict[str, dict[str, dict[str, msgspec.Raw]]]] | None = None


class _Name(msgspec.Struct, array_like=True):
    file: str
    start: int


class _Step(msgspec.Struct, array_like=True, gc=False):
    time: Any
    kind: Any
    stall: Any
    cycles: Int
    index: Int


class _Wave(msgspec.Struct):
    instructions: list[_Step] | None = None


class _File(msgspec.Struct):
    wave: _Wave


def read_waves(files: Sequence[Path]) -> TableData:
    tables = [path for path in dict.fromkeys(map(fullest, files)) if path.name == CODE_TABLE]
    readings: list[Reading] = []
    waves = as_table("waves", *(frame for table in tables for frame in _waves_of(table, readings)))
    return TableData(waves, [notice for reading in readings for notice in reading.notices()])


def _waves_of(table: Path, readings: list[Reading]) -> Iterator[pl.DataFrame]:
    with suppress(InputError):
        readings.append(listing := Reading(table.with_name("filenames.json")))
        engines = decode(listing, _Names, limits.WAVE_BYTES).wave_filenames or {}
        simds = [simd for engine in list(engines.values())[:1] for simd in engine.values()]
        raws = (wave for slots in simds for turns in slots.values() for wave in turns.values())
        named = sorted(listing.listed(b"[%b]" % b",".join(raws), _Name), key=lambda wave: wave.start)
        addresses = numbered_rows(table)[0].select("index", "address").unique("index")
        for number, name in enumerate(wave.file for wave in named[: limits.WAVES_READ]):
            if Path(name).name != name or not (path := table.parent / name).is_file():
                continue
            readings.append(reading := Reading(path))
            with suppress(InputError):
                steps = decode(reading, _File, limits.WAVE_BYTES).wave.instructions or []
                # A part of a wave would pass for a quick one.
                if not reading.cut:
                    columns = {"cycles": [s.cycles for s in steps], "index": [s.index for s in steps]}
                    rows = pl.DataFrame(columns, dict.fromkeys(columns, int)).group_by("index").sum()
                    yield rows.join(addresses, "index").with_columns(origin=pl.lit(str(table)), wave=number)
