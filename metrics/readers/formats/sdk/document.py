"""Decoding rocprofv3's JSON within the limits, and the records that dispatches and samples share."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.parsing import limits, streams

KEY = "rocprofiler-sdk-tool"
_BOM = b"\xef\xbb\xbf"
_HEAD_BYTES = 2**16
_BLOCK_BYTES = 2**24
# Past this, a compressed file is measured before more of it is kept.
_UNMEASURED_BYTES = 2**27

T = TypeVar("T")
Int = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]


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


def head(path: Path) -> bytes:
    with streams.open_bytes(path) as stream:
        return stream.read(_HEAD_BYTES).removeprefix(_BOM).lstrip()


@contextmanager
def explaining_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise _too_deep(path) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} is cut short, damaged or not rocprofv3's JSON ({error}). "
            "Copy it again, or record with --output-format csv."
        ) from None


def decode(path: Path, shape: type[T]) -> T:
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
    brackets = re.sub(rb'"(?:[^"\\]|\\.)*+"?|[^\[\]{}"]+', b"", head(path))
    if max(accumulate(1 if mark in b"[{" else -1 for mark in brackets), default=0) > limits.JSON_NESTING:
        raise _too_deep(path)
    content, most, size = bytearray(), streams.most_bytes(path), path.stat().st_size
    with streams.open_bytes(path) as stream:
        while max(size, len(content)) <= limits.JSON_BYTES:
            if not (block := stream.read(_BLOCK_BYTES)):
                return content
            content += block if content else block.removeprefix(_BOM)
            streams.check_size(path, len(content), most)
            if size < _UNMEASURED_BYTES <= len(content):
                size = streams.unpacked_size(path, limits.JSON_BYTES)
    raise InputError(
        f"{path} holds more than {limits.JSON_BYTES // 2**20:,} MiB of JSON, which is the limit. "
        "Record with --output-format csv or rocpd."
    )


def _too_deep(path: Path) -> InputError:
    return InputError(
        f"{path} nests more than the limit of {limits.JSON_NESTING} levels deep. "
        "Check that it is rocprofv3's own JSON."
    )


def number_of(key: Handle | int) -> int:
    return key if isinstance(key, int) else key.handle


def gpus_by_handle(agents: Sequence[dict[str, Any]]) -> dict[int, dict[str, Any]]:
    """Raises msgspec.ValidationError if a GPU has no id."""
    gpus = (agent for agent in agents if agent.get("type") in (2, "GPU"))
    return {number_of(msgspec.convert(gpu.get("id"), Handle | int)): gpu for gpu in gpus}
