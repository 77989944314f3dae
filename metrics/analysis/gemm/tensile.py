"""The tile in the name of a rocBLAS or hipBLASLt kernel."""

import re
from typing import NamedTuple

from wavescope.metrics.names.conventions import TENSILE

# rocBLAS writes M x N x K x blocks. hipBLASLt leaves K out: its third number is the blocks.
_INSTRUCTION = re.compile(r"_MI(\d{1,3})x(\d{1,3})(?:x(\d{1,3}))?x\d+(?=_|$)")
_WORKGROUP = re.compile(r"_WG\d+_\d+_\d+")
_RDNA = re.compile(r"_ISA1\d{3}")


class Tile(NamedTuple):
    m: int
    n: int
    depth: int
    unit: str | None  # MFMA, WMMA or VALU; None if the name does not tell
    instruction: tuple[int, ...] = ()  # M, N and, where the name has it, K

    @property
    def flops_per_element(self) -> float:
        """A step along K loads M + N elements for M x N multiply-adds."""
        return 2 * self.m * self.n / (self.m + self.n)


def decode(name: str) -> Tile | None:
    found = TENSILE.match(name)
    sizes = found[2].removeprefix("MT").split("x") if found else []
    if not found or not all(len(size) < 6 and int(size) for size in sizes):
        return None
    m, n, depth = map(int, sizes)
    rest = name[found.end() :]
    if instruction := _INSTRUCTION.search(rest):
        shape = tuple(int(size) for size in instruction.groups() if size)
        return Tile(m, n, depth, "WMMA" if _RDNA.search(rest) else "MFMA", shape)
    # The instruction comes straight after the tile, so its absence counts only if more follows.
    # A hand-written kernel's name may leave out anything.
    whole = _WORKGROUP.search(rest) or re.match(r"_S[NE]_", rest)
    return Tile(m, n, depth, "VALU" if whole and not name.startswith("Custom_") else None)
