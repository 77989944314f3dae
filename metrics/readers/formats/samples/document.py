"""PC samples in rocprofv3's JSON, which has their addresses and their own kernel trace."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import polars as pl

from wavescope.metrics.readers.formats.samples.files import LAUNCHES, SAMPLES
from wavescope.metrics.readers.formats.sdk import document
from wavescope.metrics.readers.formats.sdk.document import Dispatch, Int, Symbol

_BATCH_SAMPLES = 50_000


class _Address(msgspec.Struct, frozen=True, gc=False):
    code_object_offset: int = -1


class _Snapshot(msgspec.Struct, frozen=True, gc=False):
    stall_reason: str | None = None


class _Record(msgspec.Struct, gc=False):
    dispatch_id: Int | None = None
    pc: _Address = _Address()
    wave_issued: bool | int | None = None
    snapshot: _Snapshot = _Snapshot()


class _Sample(msgspec.Struct, gc=False):
    record: _Record
    # -1 where the code could not be disassembled, as in the runtime's copy kernels.
    inst_index: int = -1


class _Buffers(msgspec.Struct, frozen=True):
    kernel_dispatch: list[Dispatch] = []
    pc_sample_host_trap: list[_Sample] = []
    pc_sample_stochastic: list[_Sample] = []


class _Strings(msgspec.Struct, frozen=True):
    pc_sample_instructions: list[str] = []
    pc_sample_comments: list[str] = []


class _Process(msgspec.Struct):
    kernel_symbols: list[Symbol] = []
    buffer_records: _Buffers = _Buffers()
    strings: _Strings = _Strings()


class _Document(msgspec.Struct):
    processes: list[_Process] | _Process = msgspec.field(name=document.KEY)


def processes(path: Path) -> Iterator[tuple[pl.DataFrame, Iterator[pl.DataFrame]]]:
    """Each process's launches and its batches of samples."""
    with document.explaining_faults(path):
        found = document.decode(path, _Document).processes
    for process in found if isinstance(found, list) else [found]:
        names = {s.kernel_id: s.formatted_kernel_name or s.kernel_name for s in process.kernel_symbols}
        launches = [
            (each.dispatch_info.dispatch_id, names.get(each.dispatch_info.kernel_id) or None, None, None)
            for each in process.buffer_records.kernel_dispatch
        ]
        yield pl.DataFrame(launches, LAUNCHES, orient="row"), _batches(process)


def _batches(process: _Process) -> Iterator[pl.DataFrame]:
    samples = process.buffer_records.pc_sample_stochastic or process.buffer_records.pc_sample_host_trap
    instructions = dict(enumerate(process.strings.pc_sample_instructions))
    comments = dict(enumerate(process.strings.pc_sample_comments))
    for start in range(0, len(samples), _BATCH_SAMPLES):
        rows = [
            (
                *(record.dispatch_id, None, offset if text and 0 <= offset < 2**63 else None),
                *(text, comments.get(sample.inst_index) or None),
                None if record.wave_issued is None else str(record.wave_issued),
                record.snapshot.stall_reason,
            )
            for sample in samples[start : start + _BATCH_SAMPLES]
            for record in [sample.record]
            for offset, text in [(record.pc.code_object_offset, instructions.get(sample.inst_index) or None)]
        ]
        yield pl.DataFrame(rows, SAMPLES, orient="row")
