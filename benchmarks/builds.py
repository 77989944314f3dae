"""A synthetic build: a tree of code objects, with host objects among them."""

import struct
from pathlib import Path

import msgspec

_CODE_BYTES, _ARGUMENTS = 32 * 2**10, 20


def _elf(machine: int, sections: dict[bytes, tuple[int, bytes]]) -> bytes:
    """`sections` has each one's kind and content, by its name."""
    names = b"\0".join([b"", *sections, b".shstrtab", b""])
    body, headers = b"", [bytes(64)]
    for name, (kind, content) in (sections | {b".shstrtab": (3, names)}).items():
        place = names.index(name + b"\0")
        headers.append(struct.pack("<II16xQQ8xQ8x", place, kind, 64 + len(body), len(content), 4))
        body += content + bytes(-len(content) % 8)
    count = len(headers)
    head = struct.pack("<HHI16xQIHHHHHH", 3, machine, 1, 64 + len(body), 0, 64, 56, 0, 64, count, count - 1)
    return b"\x7fELF\2\1\1".ljust(16, b"\0") + head + body + b"".join(headers)


def _kernel(number: int) -> dict[str, object]:
    spills = number % 40 * (number % 17 == 0)
    argument = {".offset": 0, ".size": 8, ".value_kind": "global_buffer", ".address_space": "global"}
    return {
        ".name": f"_Z9tile_gemmILi{number}EEvPKfS1_Pf",
        ".args": [argument] * _ARGUMENTS,
        **{".vgpr_count": 16 + number * 7 % 240, ".agpr_count": 0, ".sgpr_count": 20 + number % 80},
        **{".vgpr_spill_count": spills, ".sgpr_spill_count": 0, ".private_segment_fixed_size": 4 * spills},
        **{".group_segment_fixed_size": 4096 * (number % 9), ".wavefront_size": 64},
        ".max_flat_workgroup_size": 256,
    }


def build(folder: Path, objects: int, kernels: int) -> None:
    each = kernels // objects
    for number in range(objects):
        own = [_kernel(number * each + place) for place in range(each)]
        packed = msgspec.msgpack.encode({"amdhsa.target": "amdgcn-amd-amdhsa--gfx942", "amdhsa.kernels": own})
        note = struct.pack("<III", 7, len(packed), 32) + b"AMDGPU\0\0" + packed + bytes(-len(packed) % 4)
        text = {b".text": (1, bytes(_CODE_BYTES))}
        (home := folder / f"part_{number // 20}").mkdir(parents=True, exist_ok=True)
        (home / f"tile_{number}.hsaco").write_bytes(_elf(224, {b".note": (7, note)} | text))
        (home / f"host_{number}.o").write_bytes(_elf(62, text))
