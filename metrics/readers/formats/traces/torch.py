"""torch.profiler's JSON."""

import re
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.arch.devices import models
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import DIMENSIONS
from wavescope.metrics.readers.formats.traces.chrome import Trace
from wavescope.metrics.readers.formats.traces.parsed import Parsed, parsed
from wavescope.metrics.readers.parsing import streams

# By category, today's and older ones. Python's stacks, most of a file, are not among them.
_KINDS = {
    **dict.fromkeys(("kernel", "Kernel"), "kernel"),
    **dict.fromkeys(("gpu_memcpy", "Memcpy"), "copy"),
    **dict.fromkeys(("gpu_memset", "Memset"), "fill"),
    **dict.fromkeys(("cuda_runtime", "cuda_driver", "Runtime"), "call"),
    **dict.fromkeys(("cpu_op", "Operator"), "operator"),
    "user_annotation": "range",
}
_SIGNS = (b'ernel"', b"emcpy", b"emset", b'"cuda_', b'"Runtime"', b'"cpu_op"', b'"Operator"', b'_annotation"')
_SDK, _CUPTI = "rocprofiler-sdk_version", "cupti_version"
_RANK = re.compile(rb'"distributedInfo"\s*:\s*\{[^\[\]{}]*?"rank"\s*:\s*(\d{1,7})')
_NULL = msgspec.Raw(b"null")
LARGEST_WORKGROUP = 1024


class _Event(msgspec.Struct, gc=False):
    cat: str | None = None
    ph: str | None = None
    name: msgspec.Raw = _NULL
    ts: float | None = None
    dur: float | None = None
    tid: int | str | None = None
    args: msgspec.Raw = _NULL


class _Args(msgspec.Struct, gc=False):
    """The only arguments that are kept. Others are the user's own."""

    device: int | None = None
    stream: int | None = None
    correlation: int | None = None
    bytes: int | None = None
    grid: tuple[int, int, int] | None = None
    block: tuple[int, int, int] | None = None
    dims: Any = msgspec.field(name="Input Dims", default=None)
    types: Any = msgspec.field(name="Input type", default=None)
    inputs: list[Any] | None = msgspec.field(name="Concrete Inputs", default=None)


_SCHEMA: dict[str, Any] = {"kind": str, "name": str, "ts": float, "dur": float, "thread": str}
_SCHEMA |= dict.fromkeys(("gpu", "stream", "correlation", "bytes"), int) | dict.fromkeys(
    ("dims", "types", "flags"), str
)


def stated_rank(path: Path, thorough: bool) -> int | None:
    """It usually stands before the events. To be `thorough` is to look through the whole file."""
    tail = b""
    try:
        with streams.open_bytes(path) as stream:
            while block := stream.read(2**22 if tail else 2**16):
                if b"distributedInfo" in (text := tail + block) and (found := _RANK.search(text)):
                    return int(found[1])
                if not thorough:
                    break
                tail = block[-4096:]
    except InputError:
        pass
    return None


def read(path: Path) -> Parsed:
    trace = Trace(path, _Event, ("deviceProperties", _SDK, _CUPTI))
    pieces = ([e for e in piece if e.cat in _KINDS and e.ph == "X"] for piece in trace.pieces(_SIGNS))
    try:
        frame = pl.concat([_frame(events) for events in pieces], rechunk=True)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise InputError(f"{path} has events that torch.profiler does not write. Use its own file.") from None
    # Each time is rounded to nanoseconds by itself. A float cannot hold a whole timestamp in those.
    ts, whole = pl.col("ts"), pl.col("ts").floor()
    start = whole.cast(pl.Int64, strict=False) * 1000 + ((ts - whole) * 1000).round().cast(
        pl.Int64, strict=False
    )
    end = start + (pl.col("dur") * 1000).round().cast(pl.Int64, strict=False)
    thread = (
        pl.col("thread")
        .cast(pl.Int64, strict=False)
        .fill_null(-pl.col("thread").rank("dense").cast(pl.Int64))
    )
    frame = frame.with_columns(start=start, end=end, thread=thread).drop_nulls(["start", "end"])
    is_kernel = pl.col("kind") == "kernel"
    events = frame.filter(~is_kernel)
    system, notices = _device(trace.about)
    kernels = _with_sizes(frame.filter(is_kernel), events, _SDK in trace.about)
    return parsed(path, kernels, [events], system, trace.notices + notices)


def _frame(events: list[_Event]) -> pl.DataFrame:
    def decode(raws: list[msgspec.Raw], kind: Any) -> list[Any]:
        text = (b"[" + b",".join(raws) + b"]").decode(errors="replace")
        return msgspec.json.decode(text, type=list[kind | None], strict=False)

    def as_json(value: object) -> str | None:
        return msgspec.json.encode(value).decode() if value else None

    names, nothing, attention = decode([e.name for e in events], str), _Args(), trace_spec().attention
    # A range's arguments are whatever its author chose.
    arguments = decode([_NULL if e.cat == "user_annotation" else e.args for e in events], _Args)
    rows = [
        (_KINDS[e.cat or ""], name, e.ts, e.dur, str(e.tid), a.device, a.stream, a.correlation, a.bytes)
        + (as_json(a.dims), as_json(a.types))
        + (as_json([each == "True" for each in a.inputs or ()]) if name in attention else None,)
        + (a.grid + a.block if a.grid and a.block else (None,) * 6)
        for e, name, given in zip(events, names, arguments, strict=True)
        for a in [given or nothing]
    ]
    return pl.DataFrame(rows, _SCHEMA | dict.fromkeys(DIMENSIONS, int), orient="row", strict=False)


def _with_sizes(kernels: pl.DataFrame, events: pl.DataFrame, by_sdk: bool) -> pl.DataFrame:
    """`grid` counts work-items or workgroups, by the call. Where nothing tells which, it is unknown."""
    grid, block = ([pl.col(name) for name in DIMENSIONS[at : at + 3]] for at in (0, 3))
    if by_sdk:
        # One release of this back end swaps the two, and then counts work-items.
        swapped = kernels.select((block[0] * block[1] * block[2] > LARGEST_WORKGROUP).any()).item()
        sizes = [*block, *grid] if swapped else [pl.lit(None, pl.Int64)] * 6
        return kernels.with_columns(size.alias(name) for size, name in zip(sizes, DIMENSIONS, strict=True))
    calls = events.filter(kind="call").select("correlation", call="name").unique("correlation")
    kernels = kernels.join(calls, "correlation", "left", maintain_order="left")
    in_items = pl.col("call").str.contains("ExtModuleLaunch|HccModuleLaunch")
    return kernels.with_columns(
        pl.when(in_items).then(count).when(~in_items).then(count * size)
        for count, size in zip(grid, block, strict=True)
    )


def _device(about: dict[str, Any]) -> tuple[dict[str, str], list[Notice]]:
    listed = about.get("deviceProperties")
    gpu = listed[0] if isinstance(listed, list) and listed and isinstance(listed[0], dict) else {}
    name = str(gpu.get("name") or "")
    if _CUPTI in about or "nvidia" in name.lower():
        message = (
            f"This trace is from {name[:60] or 'an NVIDIA GPU'}. Its times are shown, but no peaks or causes."
        )
        return {"gpu_model": name}, [Notice("other-vendor", message)]
    version = f"{gpu.get('computeMajor')}.{gpu.get('computeMinor')}"
    arch = (
        str(gpu.get("gcnArchName") or "")
        or models.read_name(name)[0]
        or trace_spec().compute_versions.get(version)
    )
    record = {
        "gpu_model": name,
        "gpu_arch": arch,
        "cu_per_gpu": gpu.get("numSms") if gpu.get("warpSize") != 32 else None,
    }
    return {column: str(value) for column, value in record.items() if value}, []
