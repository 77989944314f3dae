"""A thread trace's instructions, from its statistics or its ui_output folder."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any

import msgspec
import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import INSTRUCTION_COUNTS, TableData, as_table
from wavescope.metrics.readers.names import CODE_TABLE, RAW_CODE
from wavescope.metrics.readers.parsing import delimited, heads, limits, streams
from wavescope.metrics.readers.parsing.header import Kind, known_columns
from wavescope.metrics.readers.parsing.losses import lost_records
from wavescope.metrics.readers.parsing.tolerant import Int, Reading, salvaged

_COLUMNS: dict[str, tuple[str, Kind]] = {
    **{"codeobj": ("object", "int"), "vaddr": ("address", "text"), "addr": ("address", "text")},
    **{"instruction": ("text", "text"), "source": ("source", "text"), "creference": ("source", "text")},
    **{"hitcount": ("hits", "int"), "latency": ("latency", "int"), "cycles": ("latency", "int")},
    **{"stall": ("stall", "int"), "idle": ("idle", "int")},
}
_Count = Annotated[int, msgspec.Meta(ge=0, le=2**48)]
_WIDER = (
    "no wave ran on the CU that was traced. Record with a wider --att-shader-engine-mask, such as 0xF, "
    "or another --att-target-cu"
)


class _Row(msgspec.Struct, array_like=True, gc=False):
    text: str
    unused: Any
    index: Int
    source: str | None
    object: Int
    address: Int
    hits: _Count
    latency: _Count
    # Earlier releases end the row before these.
    stall: _Count = 0
    idle: _Count = 0


class _Table(msgspec.Struct):
    code: list[_Row] | None


def decode(reading: Reading, shape: Any, most: int) -> Any:
    data = bytearray()
    with streams.open_bytes(reading.path) as stream:
        for block in salvaged(stream):
            data += block
            if len(data) > most:
                raise InputError(f"{reading.path} is larger than the limit of {most // 2**20} MiB.")
    if (found := reading.document(data.removeprefix(b"\xef\xbb\xbf"), shape)) is None:
        raise InputError(f"{reading.path} is cut short, or is not a thread trace's.")
    return found


def _is_json(path: Path) -> bool:
    return path.suffix == ".json" or bool(re.match(rb"\W*\{", heads.head(path)))


def fullest(path: Path) -> Path:
    """Statistics give way to the folder beside them, which has the same numbers and more."""
    table = path.with_name(streams.stem(path).removeprefix("stats_")) / CODE_TABLE
    return (table if path.name != CODE_TABLE and table.is_file() else path).absolute()


def _statistics_beside(path: Path) -> list[Path]:
    names = (path.parent.parent / f"stats_{path.parent.name}.csv", path.with_name("att_output.csv"))
    return [name for name in names if path.name == CODE_TABLE and name.is_file()][:1]


def read_instructions(files: Sequence[Path]) -> TableData:
    frames: dict[object, pl.DataFrame] = {}
    errors, notices = [], []
    paths = sorted(dict.fromkeys(map(fullest, files)), key=lambda path: not _is_json(path))
    for path in paths:
        try:
            rows, damage = _read_one(path)
        except InputError as error:
            errors.append(error)
            paths += _statistics_beside(path)
            continue
        if damage and path.name == CODE_TABLE:
            with suppress(InputError, IndexError):
                whole = _statistics_beside(path)[0]
                rows = _read_one(whole)[0]
                message = f"{path} is cut short or damaged, so {whole.name} is read in its place."
                damage = [Notice("damaged-file", message)]
        notices += damage
        # After a renaming, only their numbers tell that a folder and statistics are one trace.
        first = frames.setdefault(key := (rows.height, *rows.select(INSTRUCTION_COUNTS).sum().row(0)), rows)
        if first is not rows and not _is_json(path) and _is_json(Path(first["origin"][0])):
            frames[key] = first.with_columns(pl.col("dispatch").fill_null(rows["dispatch"]))
        elif first is not rows:
            frames[path] = rows
    if not frames:
        raise errors[0]
    unread = [Notice("damaged-file", str(error)) for error in errors]
    return TableData(pl.concat(frames.values()), unread + notices)


def _read_one(path: Path) -> tuple[pl.DataFrame, list[Notice]]:
    if path.suffix == RAW_CODE:
        raise InputError(
            f"{path} is a raw thread trace, which needs decoding. Install rocprof-trace-decoder (part of "
            "ROCm from 7.13), name its folder with --att-library-path, and run rocprofv3 --att again. "
            "Then open the ui_output folder or the stats file that it writes."
        )
    rows, damage = numbered_rows(path) if _is_json(path) else _statistics(path)
    rows = as_table("instructions", rows).with_columns(pl.col("object", *INSTRUCTION_COUNTS).fill_null(0))
    text, is_name = pl.col("text").str.strip_chars(), pl.col("text").str.starts_with(";")
    symbol = pl.when(is_name).then(text.str.strip_prefix(";").str.strip_chars()).forward_fill()
    rows = rows.with_columns(text, name=symbol).filter(~is_name, text != "", pl.col("address").is_not_null())
    if not rows["hits"].sum():
        raise InputError(f"{path} is an empty thread trace: {_WIDER}.")
    if not rows["text"].str.starts_with("s_endpgm").any():
        message = f"{path} has no s_endpgm, so it may be cut short. Its shares are of what is there."
        damage.append(Notice("damaged-file", message))
    if (rows["name"].str.len_chars() > limits.NAME_CHARACTERS).any():
        raise InputError(f"{path} has a kernel name of over {limits.NAME_CHARACTERS:,} characters.")
    rows = _by_kernel(path, rows).with_columns(pl.col("source").replace("", None), origin=pl.lit(str(path)))
    return as_table("instructions", rows.sort("object", "address", maintain_order=True)), damage


def _by_kernel(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    """A kernel is a function in which waves end. The other functions are those that it calls."""
    place = path.parent.name if streams.stem(path) == "code" else streams.stem(path)
    dispatch = int(found[1]) if (found := re.search(r"dispatch_(\d{1,15})", place)) else None
    unnamed = f"unnamed kernel of {f'dispatch {dispatch}' if found else place}"
    rows = rows.with_columns(pl.col("name").replace("", None).fill_null(unnamed))
    ends = (pl.col("hits") * pl.col("text").str.starts_with("s_endpgm")).sum()
    functions = rows.group_by("name").agg(pl.sum("latency"), ends=ends).sort("ends", "latency")
    if (functions["ends"] > 0).sum() > 1:
        # As with --att-consecutive-kernels. Nothing tells which called what, or which dispatch is whose.
        return rows.filter(pl.col("hits").sum().over("name") > 0)
    concurrency = _concurrency(path.with_name("occupancy.json")) if path.name == CODE_TABLE else None
    return rows.with_columns(
        name=pl.lit(functions["name"][-1]), dispatch=pl.lit(dispatch), concurrency=pl.lit(concurrency)
    )


def numbered_rows(path: Path) -> tuple[pl.DataFrame, list[Notice]]:
    """With the `index` by which wave files name them."""
    with suppress(OSError):
        if re.search(rb'"thread_trace"\s*:\s*false', path.with_name("filenames.json").read_bytes()):
            raise InputError(f"{path} holds PC samples for AMD's viewer. Open the run's own results file.")
    reading = Reading(path)
    rows = [msgspec.structs.astuple(row) for row in decode(reading, _Table, limits.CODE_BYTES).code or ()]
    if not rows and (reading.cut or reading.records):
        raise InputError(f"{path} is cut short, or is not a thread trace's.")
    schema = dict.fromkeys(_Row.__struct_fields__[2:], int) | {"source": str, "text": str}
    frame = pl.DataFrame([(*row[2:], row[0]) for row in rows], schema, orient="row")
    return frame, reading.notices()


def _statistics(path: Path) -> tuple[pl.DataFrame, list[Notice]]:
    fields = partial(known_columns, known=_COLUMNS)
    streams.check_size(path, path.stat().st_size, limits.CODE_BYTES)
    table = delimited.sniff(
        path, lambda names: {"address", "text", "hits", "latency"} <= fields(names).keys()
    )
    if table is None:
        raise InputError(f"{path} has no header with Vaddr, Instruction, Hitcount and Latency.")
    rows, damage = delimited.read(table, fields(table.names))
    address = pl.col("address").str.to_lowercase().str.strip_suffix(".0")
    in_hex = address.str.extract("^0x(.+)").str.to_integer(base=16, strict=False)
    rows = rows.with_columns(address=pl.coalesce(in_hex, address.str.to_integer(strict=False)))
    counts = pl.col(name for name in INSTRUCTION_COUNTS if name in rows.columns)
    unplaced = pl.col("address").is_null() & (pl.col("hits") > 0)
    odd = rows.select(pl.any_horizontal(unplaced, ~counts.is_between(0, 2**48)).fill_null(False)).to_series()
    why = "have an address that is no whole number, or a count that no trace could reach"
    if odd.sum() > rows.height / 2:
        raise InputError(f"{path}: most rows {why}. Save the numbers without separators.")
    return rows.filter(~odd), damage + lost_records(path, int(odd.sum()), why)


def _concurrency(path: Path) -> float | None:
    """The waves' time over the time in which their SIMDs had any."""
    try:
        engines = decode(reading := Reading(path), dict[str, msgspec.Raw], 4 * limits.WAVE_BYTES)
        raw = next(events for name, events in engines.items() if name.isdigit() and len(events) > 4)
        events = msgspec.json.decode(raw, type=list[list[int]])
        # Polars would make a series of each event's list, which takes ten times as long.
        places = {"time": 0, "cu": 1, "simd": 2, "starts": 4}
        frame = pl.DataFrame(
            [pl.Series(n, map(itemgetter(at), events), pl.Int64) for n, at in places.items()]
        )
    except (InputError, StopIteration, msgspec.DecodeError, TypeError, IndexError, OverflowError):
        return None
    waves = (2 * pl.col("starts") - 1).cum_sum().over("cu", "simd")
    lasts = -pl.col("time").diff(-1).over("cu", "simd")
    whole, busy = (
        frame.sort("time", "starts")
        .select((waves * lasts).sum().alias("whole"), ((waves > 0) * lasts).sum().alias("busy"))
        .row(0)
    )
    return whole / busy if busy and whole >= busy and not reading.cut else None
