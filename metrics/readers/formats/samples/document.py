"""PC samples in rocprofv3's JSON, which has their addresses and their own kernel trace."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
import polars as pl

from wavescope.arch.errors import Notice
from wavescope.metrics.readers.formats.samples.files import LAUNCHES, SAMPLES
from wavescope.metrics.readers.formats.sdk import document
from wavescope.metrics.readers.formats.sdk.document import Dispatch, Process
from wavescope.metrics.readers.parsing.tolerant import Int, Reading

_BATCH_SAMPLES = 50_000


class _Address(msgspec.Struct, frozen=True, gc=False):
    code_object_offset: int = -1


class _Snapshot(msgspec.Struct, frozen=True, gc=False):
    stall_reason: str | None = None


class _Record(msgspec.Struct, gc=False):
    dispatch_id: Int | None = None
    pc: _Address = _Address()
    wave_issued: bool | Annotated[int, msgspec.Meta(ge=0, le=1)] | None = None
    snapshot: _Snapshot = _Snapshot()


class _Sample(msgspec.Struct, gc=False):
    record: _Record
    # -1 where the code could not be disassembled, as in the runtime's copy kernels.
    inst_index: int = -1


def processes(path: Path, notices: list[Notice]) -> Iterator[tuple[pl.DataFrame, Iterator[pl.DataFrame]]]:
    """Each process's launches and its batches of samples. At the end, `notices` says what was lost."""
    reading = Reading(path)
    for process in document.read_processes(reading):
        names = {s.kernel_id: s.formatted_kernel_name or s.kernel_name for s in process.kernel_symbols}
        launches = [
            (each.dispatch_info.dispatch_id, names.get(each.dispatch_info.kernel_id) or None, None, None)
            for each in reading.listed(process.buffer_records.get("kernel_dispatch"), Dispatch)
        ]
        yield pl.DataFrame(launches, LAUNCHES, orient="row"), _batches(process, reading)
    notices += reading.notices()


def _batches(process: Process, reading: Reading) -> Iterator[pl.DataFrame]:
    stochastic = reading.listed(process.buffer_records.get("pc_sample_stochastic"), _Sample)
    samples = stochastic or reading.listed(process.buffer_records.get("pc_sample_host_trap"), _Sample)
    instructions, comments = (
        dict(enumerate(reading.listed(process.strings.get(key), str | None)))
        for key in ("pc_sample_instructions", "pc_sample_comments")
    )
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
