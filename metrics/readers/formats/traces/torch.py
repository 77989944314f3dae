"""torch.profiler's JSON."""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import DIMENSIONS, TableData
from wavescope.metrics.readers.formats.traces import torch_arguments as used
from wavescope.metrics.readers.formats.traces.chrome import Trace, search
from wavescope.metrics.readers.formats.traces.parsed import Parsed, in_work_items, parsed
from wavescope.metrics.readers.parsing import heads, streams
from wavescope.metrics.readers.parsing.tolerant import NULL, Int, Reading

# By category, today's and older ones. Python's stacks, most of a file, are not among them.
_KINDS = {
    **dict.fromkeys(("kernel", "Kernel"), "kernel"),
    **dict.fromkeys(("gpu_memcpy", "Memcpy"), "copy"),
    **dict.fromkeys(("gpu_memset", "Memset"), "fill"),
    **dict.fromkeys(("cuda_runtime", "cuda_driver", "Runtime"), "call"),
    **dict.fromkeys(("cpu_op", "Operator"), "operator"),
    "user_annotation": "range",
}
STACK, STACK_SIGN = "python_function", b'"python_function"'
_UNUSED = {STACK, "ac2g", "fwdbwd", "gpu_user_annotation", "cpu_instant_event", "Trace"}
_UNUSED |= {"overhead", "cuda_sync", "cuda_event", "external_correlation", "cuda_profiler_range"}
_SIGNS = (b'ernel"', b"emcpy", b"emset", b'"cuda_', b'"Runtime"', b'"cpu_op"', b'"Operator"', b'_annotation"')
_SDK, _CUPTI = "rocprofiler-sdk_version", "cupti_version"
_STATED = re.compile(rb'"distributedInfo"\s*:\s*\{((?:[^{}]|\{[^{}]*\})*)')
Microseconds = Annotated[float, msgspec.Meta(ge=-4e15, le=4e15)]
# Each time is rounded to nanoseconds by itself. A float cannot hold a whole timestamp in those.
_WHOLE = pl.col("ts").floor()
_START = _WHOLE.cast(pl.Int64) * 1000 + ((pl.col("ts") - _WHOLE) * 1000).round().cast(pl.Int64)
TIMES = {"start": _START, "end": _START + (pl.col("dur") * 1000).round().cast(pl.Int64)}
_ON_GPU = ("kernel", "copy", "fill")
# SGLang's merger puts a label such as [TP01-DP00] before each pid.
_LABEL = r"^(\[[^\]]*\]) "
LARGEST_WORKGROUP = 1024
# Decoding a file of this size on disk takes no time that a user would notice.
_SMALL_BYTES = 2**18
# The profiler breaks its lines so. A merger writes the events anew.
_OWN_LAYOUT = re.compile(rb'\{\n +"ph": "X", "cat"')
_HOST_PID = re.compile(rb'"cat":\s*"(?:cpu_op|cuda_runtime|python_function)"[^{}]*?"pid":\s*([^,}]+)[,}]')


class _Event(msgspec.Struct, gc=False):
    cat: str | None = None
    ph: str | None = None
    name: msgspec.Raw = NULL
    ts: Microseconds | None = None
    dur: Microseconds | None = None
    pid: int | str | None = None
    tid: int | str | None = None
    id: Int | str | None = None
    args: msgspec.Raw = NULL


class Stated(NamedTuple):
    rank: int | None = None
    world_size: int | None = None


class Survey(NamedTuple):
    stated: Stated
    # One for each process that ran kernels: its rank, if a merged file labels it.
    ranks: tuple[int | None, ...] = ()
    # From the first kernel to the last, in nanoseconds on the wall clock.
    span: tuple[int, int] | None = None
    has_kernels: bool = False


class _Decoded(NamedTuple):
    # `part` is the place of a row's process in `ranks`.
    frame: pl.DataFrame
    ranks: tuple[int | None, ...]
    about: dict[str, Any]
    notices: list[Notice]


def stated(path: Path, thorough: bool) -> Stated:
    """It usually stands before the events. To be `thorough` is to look through the whole file."""
    found = search(path, _STATED, thorough)
    own = re.sub(rb"\{[^{}]*\}", b"", found[1]) if found else b""
    numbers = (re.search(rb'"%b"\s*:\s*"?(\d{1,7})' % key.encode(), own) for key in Stated._fields)
    return Stated(*(int(number[1]) if number else None for number in numbers))


def has_kernels(path: Path) -> bool:
    return bool(search(path, re.compile(rb'"cat"\s*:\s*"[Kk]ernel"'), thorough=True))


def may_be_merged(path: Path) -> bool:
    """Finding out takes a whole decoding. A large file is spared it if samples of it show one process."""
    if path.stat().st_size < _SMALL_BYTES:
        return True
    if _OWN_LAYOUT.search(heads.head(path)):
        return False
    pids: set[bytes] = set()
    with suppress(InputError), streams.open_bytes(path) as stream:
        while len(pids) < 2 and stream.tell() < streams.most_bytes(path) and (block := stream.read(2**17)):
            pids.update(_HOST_PID.findall(block, 0, 2**13))
    return len(pids) != 1


def survey(path: Path) -> Survey:
    """This decodes the whole file, which a `read` straight after it does not do again."""
    with suppress(InputError, OSError):
        frame, ranks, about, _ = _decoded(path)
        first, last = frame.filter(kind="kernel").select(pl.min("start"), pl.max("end")).row(0)
        if first is not None:
            base = base if isinstance(base := about.get("baseTimeNanoseconds"), int) else 0
            return Survey(stated(path, "distributedInfo" in about), ranks, (base + first, base + last), True)
    return Survey(stated(path, thorough=False))


def read(path: Path, part: int | None = None) -> Parsed:
    """`part` is the place of one process in `Survey.ranks`."""
    frame, ranks, about, notices = _decoded(path)
    if part in (None, len(ranks) - 1):
        _decode.cache_clear()
    if part is not None:
        frame = frame.filter(part=part)
    elif len(ranks) > 1:
        # Correlation ids count within a process.
        frame = frame.with_columns(pl.col("correlation") + pl.col("part") * 2**40)
    kernels, events = frame.filter(kind="kernel"), frame.filter(pl.col("kind") != "kernel")
    if kernels.is_empty() and events["launched"].count():
        raise only_a_capture(path)
    gpus = kernels["gpu"].drop_nulls().value_counts().sort("count", "gpu", descending=[True, False])["gpu"]
    if _SDK in about and len(gpus):
        events = _with_copies_at_their_source(events, kernels, gpus)
    # Older releases do not name their back end, and many of NVIDIA's names lack the maker's.
    by_cuda = _CUPTI in about or (events["name"] == "cudaLaunchKernel").any()
    system, more = _device(about, gpus.to_list(), by_cuda)
    others = [events, used.collectives(kernels)]
    if isinstance(base := about.get("baseTimeNanoseconds"), int) and 0 <= base < 2**63:
        others.append(pl.DataFrame({"kind": "clock", "start": base}))
    if about[STACK]:
        others.append(pl.DataFrame({"kind": "stacks"}))
    return parsed(path, _with_sizes(kernels, events, _SDK in about), others, system, notices + more)


def only_a_capture(path: Path) -> InputError:
    return InputError(
        f"{path} only shows graphs being captured. Open the trace that replays them, and add this by --with."
    )


def host_events(path: Path) -> TableData:
    """Of a trace that need not hold kernels, such as that of a graph's capture."""
    frame, _, _, notices = _decoded(path)
    _decode.cache_clear()
    return TableData(frame.filter(pl.col("kind").is_in(["call", "operator", "range"])), notices)


def host_pids(path: Path, part: int) -> set[str]:
    return set(_decoded(path).frame.filter(part=part, kind="call")["pid"])


def _decoded(path: Path) -> _Decoded:
    with streams.open_bytes(path):
        status = path.stat()
    return _decode(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=1)
def _decode(path: Path, version: object) -> _Decoded:
    trace = Trace(path, _Event, ("deviceProperties", "distributedInfo", "baseTimeNanoseconds", _SDK, _CUPTI))
    reading = trace.reading
    frame = pl.concat([_frame(piece, reading) for piece in trace.pieces(_SIGNS, STACK_SIGN)], rechunk=True)
    kind, thread = pl.col("kind"), pl.col("thread")
    usable = frame.drop_nulls(["name", "ts", "dur"]).filter((pl.col("name") != "") | (kind != "kernel"))
    reading.records += frame.height - usable.height
    # An operation's pid and tid are its GPU and its stream, too.
    gpu, stream = (
        pl.when(kind.is_in(_ON_GPU)).then(x.cast(int, strict=False)) for x in (pl.col("pid"), thread)
    )
    # Before PyTorch 1.12, ranges were filed as operators.
    is_step = (kind == "operator") & pl.col("name").str.starts_with("ProfilerStep#")
    # Every launch repeats its kernel's long name, which only a capture has no other record of.
    captures = usable.filter(kind="call")["name"].str.contains("BeginCapture", literal=True).any()
    frame = usable.with_columns(
        launched=pl.col("launched") if captures else pl.lit(None, pl.String),
        kind=pl.when(is_step).then(pl.lit("range")).otherwise(kind),
        **TIMES,
        thread=thread.cast(pl.Int64, strict=False).fill_null(-thread.rank("dense").cast(pl.Int64)),
        gpu=pl.when(kind != "call").then(pl.coalesce("gpu", gpu)),
        stream=pl.when(kind != "call").then(pl.coalesce("stream", stream)),
    )
    frame, ranks, notices = _by_process(frame, path)
    return _Decoded(frame, ranks, trace.about | {STACK: trace.saw_sought}, reading.notices() + notices)


def _frame(piece: list[_Event], reading: Reading) -> pl.DataFrame:
    """Only the arguments that we use are decoded. The others, and all of a range's, are the user's own."""

    def decode(raws: list[msgspec.Raw], shape: Any) -> list[Any]:
        text = (b"[" + b",".join(raws) + b"]").decode(errors="replace").encode()
        return reading.decode(text, list[shape | None]) or [None] * len(raws)

    def arguments(shape: Any, *wanted: str) -> list[Any]:
        raws = [e.args for e, kind in zip(events, kinds, strict=True) if kind in wanted]
        return [each or shape() for each in decode(raws, shape)]

    def spread(rows: list[Any], schema: dict[str, Any], *wanted: str) -> pl.DataFrame:
        found = pl.DataFrame(rows, schema, orient="row")
        return found.with_columns(frame.filter(pl.col("kind").is_in(wanted))["row"])

    others = [e for e in piece if e.cat not in _UNUSED]
    events = [e for e in others if e.cat in _KINDS]
    reading.unknown += sum(e.ph == "X" and e.cat not in _KINDS for e in others)
    kinds = [_KINDS[e.cat or ""] for e in events]
    columns = {
        "kind": kinds,
        "name": decode([e.name for e in events], str),
        "ts": [e.ts for e in events],
        "dur": [e.dur for e in events],
        "pid": [None if e.pid is None else str(e.pid) for e in events],
        "thread": [str(e.tid) for e in events],
    }
    schema = dict.fromkeys(columns, pl.String) | dict.fromkeys(("ts", "dur"), pl.Float64)
    frame = pl.DataFrame(columns, schema).with_row_index("row")
    named, work = frame.filter(kind="operator")["name"], arguments(used.Work, "call", *_ON_GPU)
    operators = [a.row(name) for a, name in zip(arguments(used.Operator, "operator"), named, strict=True)]
    talks = [(*each.collective_row(), at) for at, each in enumerate(work) if each.collective]
    parts = [
        spread([each.row() for each in work], used.WORK, "call", *_ON_GPU)
        .with_columns(pl.col("launched").cast(pl.Categorical), at=pl.int_range(pl.len()))
        .join(pl.DataFrame(talks, used.COLLECTIVE | {"at": int}, orient="row"), "at", "left")
        .drop("at"),
        spread(operators, used.OPERATOR, "operator"),
    ]
    frame = frame.join(pl.concat(parts, how="diagonal"), "row", "left", maintain_order="left").drop("row")
    if parts[0]["correlation"].has_nulls():
        # Until 2024, the id of a ROCm record was only on the arrow that is written straight after it.
        arrows = {id(e): a.id for e, a in pairwise(piece) if a.ph in ("s", "f") and a.ts == e.ts}
        ids = pl.Series([arrows.get(id(e)) for e in events], dtype=pl.Int64, strict=False)
        linked = pl.when(pl.col("kind").is_in(["call", *_ON_GPU])).then(ids)
        frame = frame.with_columns(pl.col("correlation").fill_null(linked))
    return frame


def _by_process(frame: pl.DataFrame, path: Path) -> tuple[pl.DataFrame, tuple[int | None, ...], list[Notice]]:
    """Adds `part`. An operation's pid is its GPU, so its process has to be found from the calls."""
    pid, owner, is_call = pl.col("pid"), pl.col("owner"), pl.col("kind") == "call"
    labels = frame.select(pid.unique().str.extract(_LABEL).drop_nulls().unique())["pid"]
    hosts = frame.filter(is_call).select("correlation", "pid").drop_nulls().unique()
    # One call with an odd pid is no process.
    hosts = hosts.filter(pl.len().over("pid") > 1)
    if len(labels) > 1:
        frame = frame.with_columns(owner=pid.str.extract(_LABEL).forward_fill().backward_fill())
    elif hosts["pid"].n_unique() > 1:
        # Where two processes use an id, only the order tells: mergers write one process after another.
        sure = hosts.unique("correlation", keep="none").rename({"pid": "owner"})
        own = pl.when(~pl.col("kind").is_in(_ON_GPU) & pid.is_in(hosts["pid"].implode())).then(pid)
        frame = frame.join(sure, "correlation", "left", maintain_order="left")
        frame = frame.with_columns(owner=pl.coalesce(own, owner).forward_fill().backward_fill())
        in_blocks = frame["owner"].rle().len() == frame["owner"].n_unique()
        lanes = frame.filter(kind="kernel").select("pid", "owner").unique()
        one_each = lanes["pid"].is_unique().all() and lanes["owner"].n_unique() == hosts["pid"].n_unique()
        if sure.height < hosts.height and not in_blocks and not one_each:
            message = (
                f"{path.name} mixes processes that use the same correlation ids, so their kernels have no "
                "operators. Open the processes' own files."
            )
            known = pl.when(pl.col("correlation").is_in(sure["correlation"].implode())).then("correlation")
            return frame.with_columns(known, part=0), (None,), [Notice("mixed-processes", message)]
    else:
        return frame.with_columns(part=0), (None,), []
    owners = sorted(frame.filter(kind="kernel")["owner"].unique(), key=lambda name: (len(name), name))
    ranks = [int(found[1]) if (found := re.match(r"\[TP(\d{1,7})", name)) else None for name in owners]
    part = owner.replace_strict(owners, range(len(owners)), default=None, return_dtype=pl.Int64)
    distinct = len(set(ranks)) == len(ranks)
    return frame.with_columns(part=part), tuple(rank if distinct else None for rank in ranks), []


def _with_copies_at_their_source(
    events: pl.DataFrame, kernels: pl.DataFrame, gpus: pl.Series
) -> pl.DataFrame:
    """This back end gives a copy the index of its destination, which may be a CPU's."""
    homes = kernels.select("stream", home="gpu").drop_nulls().unique().unique("stream", keep="none")
    name, idle = pl.col("name"), ~pl.col("gpu").is_in(gpus.implode())
    away = (pl.col("kind") == "copy") & (name.str.contains("[DH]toH") | (name.str.contains("DtoD") & idle))
    events = events.join(homes, "stream", "left", maintain_order="left")
    return events.with_columns(gpu=pl.when(away).then(pl.col("home").fill_null(gpus[0])).otherwise("gpu"))


def _with_sizes(kernels: pl.DataFrame, events: pl.DataFrame, by_sdk: bool) -> pl.DataFrame:
    """`grid` counts work-items or workgroups, by the call. Where nothing tells which, it is unknown."""
    grid, block = ([pl.col(name) for name in DIMENSIONS[at : at + 3]] for at in (0, 3))
    if by_sdk:
        # One release of this back end swaps the two, and then counts work-items.
        swapped = kernels.select((block[0] * block[1] * block[2] > LARGEST_WORKGROUP).any()).item()
        could_be = (grid[0] * grid[1] * grid[2] % 32 == 0) & (block[0] >= grid[0])
        if swapped or kernels.select(could_be.all()).item():
            sizes = [*block, *grid] if swapped else [pl.lit(None, pl.Int64)] * 6
            return kernels.with_columns(s.alias(name) for s, name in zip(sizes, DIMENSIONS, strict=True))
    calls = events.filter(kind="call").select("correlation", *DIMENSIONS, call="name").unique("correlation")
    kernels = kernels.join(calls, "correlation", "left", maintain_order="left")
    # Older releases on ROCm give the sizes only on the call.
    return in_work_items(kernels.with_columns(pl.coalesce(name, f"{name}_right") for name in DIMENSIONS))


def _device(about: dict[str, Any], used: list[int], by_cuda: bool) -> tuple[dict[str, str], list[Notice]]:
    """`used` has the GPUs that ran kernels, the busiest first."""
    listed = about.get("deviceProperties")
    listed = [gpu for gpu in listed if isinstance(gpu, dict)] if isinstance(listed, list) else []
    # With roctracer the kernels' ids may count CPUs too, and then any of the GPUs may be meant.
    listed = [gpu for number in used for gpu in listed if gpu.get("id") == number] or listed
    gpu = listed[0] if listed else {}
    kinds = list(
        dict.fromkeys(
            f"{each.get('name')!s:.60} ({each.get('numSms')!s:.6} multiprocessors)" for each in listed
        )
    )
    mixed = (
        f"The kernels may have run on different GPUs: {'; '.join(kinds)}. Peaks and utilizations assume "
        "the first. Choose another with --gpu-id and --device."
    )
    name = str(gpu.get("name") or "")
    if by_cuda or "nvidia" in name.lower():
        message = (
            f"This trace is from {name[:60] or 'an NVIDIA GPU'}. Its times are shown, but no peaks or causes."
        )
        return {"gpu_model": name}, [Notice("other-vendor", message)]
    # With 32 lanes to a wave, HIP counts pairs of CUs.
    cus = gpu.get("numSms")
    cus = cus * (2 if gpu.get("warpSize") == 32 else 1) if isinstance(cus, int) else None
    notices = [Notice("mixed-devices", mixed)] if kinds[1:] else []
    record = {
        "gpu_model": name,
        "gpu_arch": gpu.get("gcnArchName"),
        "compute_version": "computeMajor" in gpu and f"{gpu['computeMajor']}.{gpu.get('computeMinor')}",
        "cu_per_gpu": cus,
    }
    return {column: str(value) for column, value in record.items() if value}, notices
