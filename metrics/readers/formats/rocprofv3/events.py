"""The copies, calls and ranges of a rocprofv3 trace, in each of its three formats."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import TableData, as_table
from wavescope.metrics.readers.formats.rocprofv3 import rocpd
from wavescope.metrics.readers.formats.sdk import agents, document
from wavescope.metrics.readers.formats.sdk.calls import read_calls
from wavescope.metrics.readers.formats.sdk.document import Handle, number_of
from wavescope.metrics.readers.parsing import delimited
from wavescope.metrics.readers.parsing.header import Kind, bare_name, known_columns
from wavescope.metrics.readers.parsing.tolerant import Int, Reading
from wavescope.metrics.readers.recording import Recording

_COPY_COLUMNS: dict[str, tuple[str, Kind]] = {
    **{"direction": ("name", "text"), "streamid": ("stream", "text"), "guid": ("process", "text")},
    **{"sourceagentid": ("source", "text"), "destinationagentid": ("target", "text")},
    **{"starttimestamp": ("start", "digits"), "endtimestamp": ("end", "digits")},
    "correlationid": ("correlation", "text"),
}


def read_events(output: Recording, files: Sequence[Path]) -> TableData:
    if output.kinds[0] == "rocpd":
        found, notices = rocpd.read_events(output.lead, output.process)
        return TableData(as_table("events", *found), notices)
    if output.kinds[0] == "json":
        reading = Reading(output.lead)
        events = as_table("events", *_from_json(reading))
        return TableData(events, reading.notices())
    gpus = agents.read_gpus(output.files["agents"])[0] if "agents" in output.files else []
    frames, notices = [], []
    for path in (path for path in files if path != output.files.get("agents")):
        try:
            frame, damage = read_calls(path) if output.others[path] == "calls" else _copy_table(path, gpus)
        except InputError as error:
            notices.append(Notice("damaged-file", f"{path.name} is left out. {error}"))
            continue
        mine = output.process and "process" in frame.columns
        frames.append(frame.filter(process=output.process) if mine else frame)
        notices += damage
    return TableData(as_table("events", *frames), notices)


def _copies(frame: pl.DataFrame) -> pl.DataFrame:
    """A copy belongs to its GPU end, and between two GPUs to its source."""
    name = pl.col("name").str.replace("^MEMORY_COPY_", "")
    gpu = pl.when(name.str.starts_with("HOST")).then("target").otherwise("source")
    return frame.filter(name != "HOST_TO_HOST").with_columns(name=name, gpu=gpu, kind=pl.lit("copy"))


def _copy_table(path: Path, gpus: Sequence[agents.Agent]) -> delimited.Rows:
    table = delimited.sniff(
        path, lambda names: {"direction", "destinationagentid"} <= set(map(bare_name, names))
    )
    if table is None:
        raise InputError("It has no header with Direction and the two agents.")
    frame, damage = delimited.read(table, known_columns(table.names, _COPY_COLUMNS))
    frame = _copies(frame)
    ids = frame["gpu"].str.extract(r"(\d+)").cast(pl.Int64, strict=False)
    example = next(iter(frame["gpu"].drop_nulls().head(1)), "")
    return delimited.Rows(frame.with_columns(agents.renumber(ids, example, gpus)), damage)


class _Correlation(msgspec.Struct, frozen=True, gc=False):
    internal: Int | None = None


class _Record(msgspec.Struct, gc=False):
    start_timestamp: Int
    end_timestamp: Int
    kind: int = -1
    operation: int = -1
    thread_id: Int | None = None
    correlation_id: _Correlation = _Correlation()
    bytes: Int | None = None
    stream_id: Handle | int = 0
    src_agent_id: Handle | int = -1
    dst_agent_id: Handle | int = -1


class _Kind(msgspec.Struct):
    operations: list[str | None] = []


class _Text(msgspec.Struct):
    key: int
    value: str


def _from_json(reading: Reading) -> list[pl.DataFrame]:
    process = next(iter(document.read_processes(reading)), document.Process())
    gpus = {handle: agents.number(gpu) for handle, gpu in process.gpus(reading).items()}
    # What is lost so far was reported with the dispatches.
    reading.cut, reading.records, reading.values = False, 0, 0
    kinds = enumerate(reading.listed(process.strings.get("buffer_records"), _Kind | None))
    names = {(k, n): name for k, kind in kinds if kind for n, name in enumerate(kind.operations)}
    texts = {text.key: text.value for text in reading.listed(process.strings.get("marker_api"), _Text)}

    def frame(kind: str, *keys: str) -> pl.DataFrame:
        records = [each for key in keys for each in reading.listed(process.buffer_records.get(key), _Record)]
        rows = [
            (
                (texts.get(call) if kind == "range" else None)
                or names.get((r.kind, r.operation))
                or "(unnamed)",
            )
            + (r.start_timestamp, r.end_timestamp, call, r.thread_id, r.bytes, number_of(r.stream_id) % 2**63)
            + (gpus.get(number_of(r.src_agent_id)), gpus.get(number_of(r.dst_agent_id)))
            for r in records
            for call in [r.correlation_id.internal]
        ]
        numbers = dict.fromkeys(
            ("start", "end", "correlation", "thread", "bytes", "stream", "source", "target"), int
        )
        return pl.DataFrame(rows, {"name": str, **numbers}, orient="row").with_columns(kind=pl.lit(kind))

    sides = (
        pl.when(pl.col(end).is_null()).then(pl.lit("HOST")).otherwise(pl.lit("DEVICE"))
        for end in ("source", "target")
    )
    copies = _copies(frame("copy", "memory_copy").with_columns(name=pl.concat_str(sides, separator="_TO_")))
    return [
        frame("call", "hip_api"),
        frame("inner", "hsa_api", "rccl_api"),
        frame("range", "marker_api"),
        copies,
    ]
