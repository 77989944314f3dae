"""rocprofv3's JSON. Typed decoding passes over the API traces, which are most of a file."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import msgspec
import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.model.table import DIMENSIONS, SUBMISSION
from wavescope.metrics.readers.formats.rocprofv3 import records
from wavescope.metrics.readers.formats.rocprofv3.records import Activity, Recording
from wavescope.metrics.readers.formats.sdk import agents, document
from wavescope.metrics.readers.formats.sdk.document import Dispatch, Handle, Process, number_of
from wavescope.metrics.readers.parsing.tolerant import Reading

_BATCH_RECORDS = 1_000
# Lists of records that are read here, with the events or with the samples, or that hold no GPU work.
_KNOWN = re.compile(r"kernel_dispatch|\w+_api|memory_\w+|scratch_memory|pc_sample\w+|page_migration|kfd\w*")
_LAUNCH_FIELDS = (
    "id",
    "gpu",
    "kernel",
    "start",
    "end",
    "lds_bytes",
    "scratch_bytes",
    *DIMENSIONS,
    *SUBMISSION,
)


class _Value(msgspec.Struct, gc=False):
    counter_id: Handle | int
    value: float | None


class _Collection(msgspec.Struct, gc=False):
    dispatch_data: Dispatch
    stream_id: Handle | int | None = None
    # Decoded a batch at a time: there is one for each hardware instance.
    records: msgspec.Raw = msgspec.Raw(b"[]")


class _Counter(msgspec.Struct, gc=False):
    id: Handle | int
    name: str


class _Node(msgspec.Struct, frozen=True):
    hostname: str | None = None


class _Metadata(msgspec.Struct):
    node: _Node = _Node()
    command: list[str] | str | None = None


def activity(path: Path) -> Activity:
    head = document.head(path)
    start, end = (re.search(rb'"%b_time"\s*:\s*(\d{1,19})' % which, head) for which in (b"init", b"fini"))
    return Activity(int(start[1]), int(end[1])) if start and end else Activity()


def read(path: Path) -> list[Recording]:
    """One recording for each process that launched kernels."""
    reading = Reading(path)
    found = [each for process in document.read_processes(reading) if (each := _recording(process, reading))]
    if not found and reading.cut:
        raise InputError(f"{path} is cut short before its first dispatch. Copy it again, or record it again.")
    if not found:
        raise records.nothing_launched(path)
    found[0].notices.extend(reading.notices())
    return found


def _recording(process: Process, reading: Reading) -> Recording | None:
    collections = reading.listed(process.callback_records.get("counter_collection"), _Collection)
    traced = reading.listed(process.buffer_records.get("kernel_dispatch"), Dispatch)
    unknown = (raw for key, raw in process.buffer_records.items() if not _KNOWN.fullmatch(key))
    reading.unknown += sum(len(reading.decode(raw, list[msgspec.Raw]) or ()) for raw in unknown)
    for each in collections:
        each.dispatch_data.stream_id = each.dispatch_data.stream_id or each.stream_id
    dispatches = [*(each.dispatch_data for each in collections), *traced]
    if not dispatches:
        return None
    gpus = process.gpus(reading)
    numbers = {handle: agents.number(gpu) for handle, gpu in gpus.items()}
    rows = [
        (
            *(info.dispatch_id, numbers.get(number_of(info.agent_id)), info.kernel_id),
            *(each.start_timestamp, each.end_timestamp, info.group_segment_size, info.private_segment_size),
            *(grid.x, grid.y, grid.z, workgroup.x, workgroup.y, workgroup.z),
            *each.submission(),
        )
        for each in dispatches
        for info in [each.dispatch_info]
        for grid, workgroup in [(info.grid_size, info.workgroup_size)]
    ]
    launches = pl.DataFrame(rows, dict.fromkeys(_LAUNCH_FIELDS, pl.Int64), orient="row").with_columns(
        event=pl.int_range(pl.len())
    )
    launches = launches.join(_symbols(process), on="kernel", how="left", maintain_order="left")
    launches = launches.with_columns(pl.col("name").fill_null(pl.format("(unnamed kernel {})", "kernel")))
    counters = reading.listed(process.counters, _Counter)
    # Handles are unsigned 64-bit numbers; positions fit a column.
    positions = {number_of(counter.id): index for index, counter in enumerate(counters)}
    names = dict(enumerate(counter.name for counter in counters))
    found, notices = records.as_pass(reading.path, launches, _values(collections, positions, reading), names)
    return Recording(
        [found],
        list(gpus.values()),
        _about(reading.decode(process.metadata, _Metadata) or _Metadata()),
        notices,
    )


def _symbols(process: Process) -> pl.DataFrame:
    rows = [
        (s.kernel_id, s.arch_vgpr_count, s.accum_vgpr_count, s.sgpr_count, name)
        for s in process.kernel_symbols
        if (name := s.formatted_kernel_name or s.kernel_name)
    ]
    schema = dict.fromkeys(("kernel", "vgprs", "agprs", "sgprs"), pl.Int64) | {"name": pl.String}
    return pl.DataFrame(rows, schema, orient="row").unique("kernel")


def _values(
    collections: list[_Collection], positions: dict[int, int], reading: Reading
) -> Iterator[pl.DataFrame]:
    def whole(collection: _Collection) -> list[_Value]:
        # The sum of only some of a counter's instances would be a wrong number.
        before = reading.records
        values = reading.listed(collection.records, _Value)
        return values if reading.records == before else []

    for start in range(0, len(collections), _BATCH_RECORDS):
        batch = [whole(each) for each in collections[start : start + _BATCH_RECORDS]]
        events = [event for event, readings in enumerate(batch, start) for _ in readings]
        counters = [positions.get(number_of(each.counter_id), -1) for readings in batch for each in readings]
        values = [each.value for readings in batch for each in readings]
        yield pl.DataFrame([events, counters, values], records.READINGS, orient="col")


def _about(metadata: _Metadata) -> dict[str, str]:
    command = shlex.join(metadata.command) if isinstance(metadata.command, list) else metadata.command
    return {key: text for key, text in (("hostname", metadata.node.hostname), ("command", command)) if text}
