"""rocprofv3's JSON. Typed decoding passes over the API traces, which are most of a file."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.readers import limits, streams
from wavescope.metrics.readers.rocprofv3 import agents, records
from wavescope.metrics.readers.rocprofv3.records import Extent, Recording
from wavescope.metrics.table import DIMENSIONS

KEY = "rocprofiler-sdk-tool"
_BOM = b"\xef\xbb\xbf"
_HEAD_BYTES = 2**16
_BLOCK_BYTES = 2**24
_BATCH_RECORDS = 1_000
_LAUNCH_FIELDS = ("id", "gpu", "kernel", "start", "end", "lds_bytes", "scratch_bytes", *DIMENSIONS)

T = TypeVar("T")
Int = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]


class _Handle(msgspec.Struct, frozen=True, gc=False):
    handle: int


class _Size(msgspec.Struct, frozen=True, gc=False):
    x: Int | None = None
    y: Int | None = None
    z: Int | None = None


class _Info(msgspec.Struct, gc=False):
    dispatch_id: Int
    kernel_id: Int
    agent_id: _Handle | int = -1
    private_segment_size: Int | None = None
    group_segment_size: Int | None = None
    workgroup_size: _Size = _Size()
    grid_size: _Size = _Size()


class Dispatch(msgspec.Struct, gc=False):
    dispatch_info: _Info
    start_timestamp: Int | None = None
    end_timestamp: Int | None = None


class _Reading(msgspec.Struct, gc=False):
    counter_id: _Handle | int
    value: float | None


class _Collection(msgspec.Struct, gc=False):
    dispatch_data: Dispatch
    # Decoded a batch at a time: there is one for each hardware instance.
    records: msgspec.Raw = msgspec.Raw(b"[]")


class Symbol(msgspec.Struct, gc=False):
    kernel_id: Int
    formatted_kernel_name: str = ""
    kernel_name: str = ""
    arch_vgpr_count: Int | None = None
    accum_vgpr_count: Int | None = None
    sgpr_count: Int | None = None


class _Counter(msgspec.Struct, gc=False):
    id: _Handle | int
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


def _head(path: Path) -> bytes:
    with streams.opened(path) as stream:
        return stream.read(_HEAD_BYTES).removeprefix(_BOM).lstrip()


def recognises(path: Path) -> bool:
    head = _head(path)
    return head.startswith(b"{") and f'"{KEY}"'.encode() in head


def extent(path: Path) -> Extent:
    head = _head(path)
    start, end = (re.search(rb'"%b_time"\s*:\s*(\d{1,19})' % which, head) for which in (b"init", b"fini"))
    return Extent(int(start[1]), int(end[1])) if start and end else Extent()


def read(path: Path) -> list[Recording]:
    """One recording for each process that launched kernels."""
    with faults_explained(path):
        processes = decoded(path, _Document).processes
        found = [
            _recording(path, each) for each in (processes if isinstance(processes, list) else [processes])
        ]
    if not any(found):
        raise records.nothing_launched(path)
    return [recording for recording in found if recording]


@contextmanager
def faults_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise _too_deep(path) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} is cut short, damaged or not rocprofv3's JSON ({error}). "
            "Copy it again, or record with --output-format csv."
        ) from None


def decoded(path: Path, shape: type[T]) -> T:
    content = _content(path)
    try:
        return msgspec.json.decode(content, type=shape)
    except msgspec.DecodeError:
        # A derived counter that divides by zero can be written as NaN, which is not JSON.
        mended, count = re.subn(rb'"value"\s*:\s*-?(?:NaN|Infinity)', b'"value":null', content)
        if not count:
            raise
        return msgspec.json.decode(mended, type=shape)


def _content(path: Path) -> bytearray:
    brackets = re.sub(rb'"(?:[^"\\]|\\.)*+"?|[^\[\]{}"]+', b"", _head(path))
    if max(accumulate(1 if mark in b"[{" else -1 for mark in brackets), default=0) > limits.JSON_NESTING:
        raise _too_deep(path)
    content, most, size = bytearray(), streams.most_bytes(path), path.stat().st_size
    with streams.opened(path) as stream:
        while max(size, len(content)) <= limits.JSON_BYTES:
            if not (block := stream.read(_BLOCK_BYTES)):
                return content
            content += block if content else block.removeprefix(_BOM)
            streams.check_size(path, len(content), most)
    raise InputError(
        f"{path} holds more than {limits.JSON_BYTES // 2**20:,} MiB of JSON, which is the limit. "
        "Record with --output-format csv or rocpd."
    )


def _too_deep(path: Path) -> InputError:
    return InputError(
        f"{path} nests more than the limit of {limits.JSON_NESTING} levels deep. "
        "Check that it is rocprofv3's own JSON."
    )


def _bare(key: _Handle | int) -> int:
    return key if isinstance(key, int) else key.handle


def _recording(path: Path, process: _Process) -> Recording | None:
    collections = process.callback_records.counter_collection
    dispatches = [*(each.dispatch_data for each in collections), *process.buffer_records.kernel_dispatch]
    if not dispatches:
        return None
    gpus = [agent for agent in process.agents if agent.get("type") in (2, "GPU")]
    numbers = {_bare(msgspec.convert(gpu.get("id"), _Handle | int)): agents.number(gpu) for gpu in gpus}
    rows = [
        (
            *(info.dispatch_id, numbers.get(_bare(info.agent_id)), info.kernel_id),
            *(each.start_timestamp, each.end_timestamp, info.group_segment_size, info.private_segment_size),
            *(grid.x, grid.y, grid.z, workgroup.x, workgroup.y, workgroup.z),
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
    positions = {_bare(counter.id): index for index, counter in enumerate(process.counters)}
    names = dict(enumerate(counter.name for counter in process.counters))
    found, notices = records.as_pass(path, launches, _readings(collections, positions), names)
    return Recording([found], gpus, _about(process.metadata), notices)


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
            positions.get(_bare(reading.counter_id), -1) for readings in batch for reading in readings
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
