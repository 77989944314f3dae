"""Decoding rocprofv3's JSON within the limits, and the parts that its readers share."""

import re
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.parsing import limits, streams
from wavescope.metrics.readers.parsing.tolerant import NULL, Int, Reading, salvaged, too_deep

KEY = "rocprofiler-sdk-tool"
_BOM = b"\xef\xbb\xbf"
_HEAD_BYTES = 2**16
# Past this, a compressed file is measured before more of it is kept.
_UNMEASURED_BYTES = 2**27


class Handle(msgspec.Struct, frozen=True, gc=False):
    handle: int


class _Size(msgspec.Struct, frozen=True, gc=False):
    x: Int | None = None
    y: Int | None = None
    z: Int | None = None


class _Info(msgspec.Struct, gc=False):
    dispatch_id: Int
    kernel_id: Int
    agent_id: Handle | int = -1
    queue_id: Handle | int | None = None
    private_segment_size: Int | None = None
    group_segment_size: Int | None = None
    workgroup_size: _Size = _Size()
    grid_size: _Size = _Size()


class _Correlation(msgspec.Struct, gc=False):
    internal: int | None = None


class Dispatch(msgspec.Struct, gc=False):
    dispatch_info: _Info
    start_timestamp: Int | None = None
    end_timestamp: Int | None = None
    stream_id: Handle | int | None = None
    correlation_id: _Correlation | int | None = None

    def submission(self) -> list[int | None]:
        """Its queue, stream and correlation id. Handles are unsigned, and may not fit a column."""
        call = self.correlation_id
        keys = (
            self.dispatch_info.queue_id,
            self.stream_id,
            call.internal if isinstance(call, _Correlation) else call,
        )
        return [None if key is None or not 0 <= (n := number_of(key)) < 2**63 else n for key in keys]


class Symbol(msgspec.Struct, gc=False):
    kernel_id: Int
    formatted_kernel_name: str = ""
    kernel_name: str = ""
    arch_vgpr_count: Int | None = None
    accum_vgpr_count: Int | None = None
    sgpr_count: Int | None = None


class Process(msgspec.Struct):
    """Each list of records stays undecoded until a reader asks for it."""

    metadata: msgspec.Raw = NULL
    agents: list[dict[str, Any]] = []
    counters: msgspec.Raw = NULL
    kernel_symbols: list[Symbol] = []
    strings: dict[str, msgspec.Raw] = {}
    callback_records: dict[str, msgspec.Raw] = {}
    buffer_records: dict[str, msgspec.Raw] = {}

    def gpus(self, reading: Reading) -> dict[int, dict[str, Any]]:
        """By their handles."""
        gpus = [agent for agent in self.agents if agent.get("type") in (2, "GPU")]
        handles = [reading.decode(msgspec.json.encode(gpu.get("id")), Handle | int) for gpu in gpus]
        reading.records += handles.count(None)
        return {number_of(key): gpu for key, gpu in zip(handles, gpus, strict=True) if key is not None}


class _Document(msgspec.Struct):
    processes: list[Process] | Process = msgspec.field(name=KEY)


def head(path: Path) -> bytes:
    with streams.open_bytes(path) as stream:
        return stream.read(_HEAD_BYTES).removeprefix(_BOM).lstrip()


def read_processes(reading: Reading) -> list[Process]:
    found = reading.document(_content(reading.path), _Document, depth=2)
    if found is None or (reading.records and not found.processes):
        raise InputError(
            f"{reading.path} is cut short, damaged or not rocprofv3's JSON. "
            "Copy it again, or record with --output-format csv."
        )
    return found.processes if isinstance(found.processes, list) else [found.processes]


def _content(path: Path) -> bytearray:
    brackets = re.sub(rb'"(?:[^"\\]|\\.)*+"?|[^\[\]{}"]+', b"", head(path))
    if max(accumulate(1 if mark in b"[{" else -1 for mark in brackets), default=0) > limits.JSON_NESTING:
        raise too_deep(path)
    content, most, size = bytearray(), streams.most_bytes(path), path.stat().st_size
    with streams.open_bytes(path) as stream:
        blocks = salvaged(stream)
        while max(size, len(content)) <= limits.JSON_BYTES:
            if not (block := next(blocks, b"")):
                return content
            content += block if content else block.removeprefix(_BOM)
            streams.check_size(path, len(content), most)
            if size < _UNMEASURED_BYTES <= len(content):
                size = streams.unpacked_size(path, limits.JSON_BYTES)
    raise InputError(
        f"{path} holds more than {limits.JSON_BYTES // 2**20:,} MiB of JSON, which is the limit. "
        "Record with --output-format csv or rocpd."
    )


def number_of(key: Handle | int) -> int:
    return key if isinstance(key, int) else key.handle
