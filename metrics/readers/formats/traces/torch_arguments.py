"""The arguments of torch.profiler's records that are used. No others are ever decoded."""

from typing import Any

import msgspec
import polars as pl

from wavescope.arch.catalogue.traces import rated_operators
from wavescope.metrics.model.table import DIMENSIONS
from wavescope.metrics.readers.parsing.tolerant import Int

WORK = dict.fromkeys(("correlation", "bytes", "gpu", "stream", *DIMENSIONS), int) | {"launched": str}
OPERATOR = dict.fromkeys(("dims", "types", "inputs"), str) | {"sequence": int}
COLLECTIVE = dict.fromkeys(("collective", "types", "group", "members"), str) | dict.fromkeys(
    ("message_bytes", "group_size", "sequence"), int
)
# By the names of c10's scalar types. Those of one byte with a fraction all start with Float8.
_ELEMENT_BYTES = {
    **dict.fromkeys(("Byte", "Char", "Bool", "Float8"), 1),
    **dict.fromkeys(("Half", "BFloat16", "Short", "UInt16"), 2),
    **dict.fromkeys(("Float", "Int", "UInt32", "ComplexHalf"), 4),
    **dict.fromkeys(("Double", "Long", "UInt64", "ComplexFloat"), 8),
    "ComplexDouble": 16,
}
_Size = tuple[Int, Int, Int] | str | None


class Work(msgspec.Struct, gc=False):
    """Of a call or a GPU operation. Older releases on ROCm write addresses for streams, and other keys."""

    correlation: Int | None = None
    bytes: Int | None = None
    device: Int | None = None
    stream: Int | str | None = None
    grid: _Size = None
    block: _Size = None
    old_grid: _Size = msgspec.field(name="grid dim", default=None)
    old_block: _Size = msgspec.field(name="block dim", default=None)
    kernel: str | None = None
    collective: str | None = msgspec.field(name="Collective name", default=None)
    dtype: str | None = None
    sent: Int | None = msgspec.field(name="In msg nelems", default=None)
    received: Int | None = msgspec.field(name="Out msg nelems", default=None)
    group: str | Int | None = msgspec.field(name="Process Group Name", default=None)
    group_size: Int | None = msgspec.field(name="Group size", default=None)
    members: str | list[Int] | None = msgspec.field(name="Process Group Ranks", default=None)
    sequence: Int | None = msgspec.field(name="Seq", default=None)

    def row(self) -> tuple[int | str | None, ...]:
        grid, block = self.grid or self.old_grid, self.block or self.old_block
        sizes = grid + block if isinstance(grid, tuple) and isinstance(block, tuple) else (None,) * 6
        stream = None if isinstance(self.stream, str) else self.stream
        return self.correlation, self.bytes, self.device, stream, *sizes, self.kernel

    def collective_row(self) -> tuple[int | str | None, ...]:
        element = _ELEMENT_BYTES.get((self.dtype or "").partition("_")[0], 0)
        size = element * max(self.sent or 0, self.received or 0)
        group, members = (None if each is None else str(each) for each in (self.group, self.members))
        known = size if 0 < size < 2**63 else None
        return self.collective, self.dtype, group, members, known, self.group_size, self.sequence


class Operator(msgspec.Struct, gc=False):
    dims: Any = msgspec.field(name="Input Dims", default=None)
    types: Any = msgspec.field(name="Input type", default=None)
    inputs: Any = msgspec.field(name="Concrete Inputs", default=None)
    sequence: Int | None = msgspec.field(name="Sequence number", default=None)

    def row(self, name: str | None) -> tuple[int | str | None, ...]:
        inputs = None
        if (form := rated_operators().get(name or "")) and isinstance(self.inputs, list):
            needed = (each if "=" in form.inputs.get(at, "") else "" for at, each in enumerate(self.inputs))
            inputs = _as_json(list(needed))
        return _as_json(self.dims), _as_json(self.types), inputs, self.sequence


def _as_json(value: object) -> str | None:
    return msgspec.json.encode(value).decode() if value and isinstance(value, list) else None


def collectives(kernels: pl.DataFrame) -> pl.DataFrame:
    """An event for each kernel that says which collective it is."""
    own = kernels.drop_nulls("collective")
    return own.with_columns(kind=pl.lit("collective"), name="collective", bytes="message_bytes")
