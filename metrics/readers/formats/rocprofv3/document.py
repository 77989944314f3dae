"""rocprofv3's JSON. Typed decoding passes over the API traces, which are most of a file."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from wavescope.metrics.model.table import DIMENSIONS, SUBMISSION
from wavescope.metrics.readers.formats.rocprofv3 import records
from wavescope.metrics.readers.formats.rocprofv3.records import Extent, Recording
from wavescope.metrics.readers.formats.sdk import agents, document
from wavescope.metrics.readers.formats.sdk.document import KEY, Dispatch, Handle, Symbol, number_of

_BATCH_RECORDS = 1_000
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


class _Reading(msgspec.Struct, gc=False):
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


class _Callbacks(msgspec.Struct, frozen=True):
    counter_collection: list[_Collection] = []


class _Buffers(msgspec.Struct, frozen=True):
    kernel_dispatch: list[Dispatch] = []


class _Process(msgspec.Struct):
    metadata: dict[str, Any] = {}
    agents: list[dict[str, Any]] = []
    counters: list[_Counter] = []
    kernel_symbols: list[Symbol] = []
    callback_records: _Callbacks = _Callbacks()
    buffer_records: _Buffers = _Buffers()


class _Document(msgspec.Struct):
    processes: list[_Process] | _Process = msgspec.field(name=KEY)


def recognises(path: Path) -> bool:
    head = document.head(path)
    return head.startswith(b"{") and f'"{KEY}"'.encode() in head


def extent(path: Path) -> Extent:
    head = document.head(path)
    start, end = (re.search(rb'"%b_time"\s*:\s*(\d{1,19})' % which, head) for which in (b"init", b"fini"))
    return Extent(int(start[1]), int(end[1])) if start and end else Extent()


def read(path: Path) -> list[Recording]:
    """One recording for each process that launched kernels."""
    with document.explaining_faults(path):
        processes = document.decode(path, _Document).processes
        found = [
            _recording(path, each) for each in (processes if isinstance(processes, list) else [processes])
        ]
    if not any(found):
        raise records.nothing_launched(path)
    return [recording for recording in found if recording]


def _recording(path: Path, process: _Process) -> Recording | None:
    collections = process.callback_records.counter_collection
    for each in collections:
        each.dispatch_data.stream_id = each.dispatch_data.stream_id or each.stream_id
    dispatches = [*(each.dispatch_data for each in collections), *process.buffer_records.kernel_dispatch]
    if not dispatches:
        return None
    gpus = document.gpus_by_handle(process.agents)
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
    # Handles are unsigned 64-bit numbers; positions fit a column.
    positions = {number_of(counter.id): index for index, counter in enumerate(process.counters)}
    names = dict(enumerate(counter.name for counter in process.counters))
    found, notices = records.as_pass(path, launches, _readings(collections, positions), names)
    return Recording([found], list(gpus.values()), _about(process.metadata), notices)


def _symbols(process: _Process) -> pl.DataFrame:
    rows = [
        (s.kernel_id, s.arch_vgpr_count, s.accum_vgpr_count, s.sgpr_count, name)
        for s in process.kernel_symbols
        if (name := s.formatted_kernel_name or s.kernel_name)
    ]
    schema = dict.fromkeys(("kernel", "vgprs", "agprs", "sgprs"), pl.Int64) | {"name": pl.String}
    return pl.DataFrame(rows, schema, orient="row").unique("kernel")


def _readings(collections: list[_Collection], positions: dict[int, int]) -> Iterator[pl.DataFrame]:
    decoder = msgspec.json.Decoder(list[_Reading])
    for start in range(0, len(collections), _BATCH_RECORDS):
        batch = [decoder.decode(each.records) for each in collections[start : start + _BATCH_RECORDS]]
        events = [event for event, readings in enumerate(batch, start) for _ in readings]
        counters = [
            positions.get(number_of(reading.counter_id), -1) for readings in batch for reading in readings
        ]
        values = [reading.value for readings in batch for reading in readings]
        yield pl.DataFrame([events, counters, values], records.READINGS, orient="col")


def _about(metadata: dict[str, Any]) -> dict[str, str]:
    about = {}
    if isinstance(node := metadata.get("node"), dict) and node.get("hostname"):
        about["hostname"] = str(node["hostname"])
    if command := metadata.get("command"):
        about["command"] = shlex.join(map(str, command)) if isinstance(command, list) else str(command)
    return about
