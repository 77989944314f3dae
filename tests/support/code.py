"""Synthetic thread traces and compiled kernels."""

import json
import struct
import zlib

import msgspec
import zstandard

from support.runs import write_csv

WAVES = 4
# Text, runs per wave, cycles of each, and the source line. A loop of ten trips waits for one load.
CHASE = [
    ("s_load_dword s2, s[0:1], 0x0", 1, 4, 5),
    ("s_waitcnt lgkmcnt(0)", 1, 96, 5),
    ("global_load_dwordx4 v[2:5], v[0:1], off", 10, 4, 7),
    ("v_add_u32_e32 v6, 1, v6", 10, 4, 8),
    ("s_waitcnt vmcnt(0)", 10, 78, 7),
    ("s_cbranch_scc1 65532", 10, 4, 6),
    ("s_endpgm", 1, 0, 9),
]


def table(code, name="chase", file="/src/k.hip"):
    """As code.json has it. Every instruction has four bytes, and all but four of its cycles are a stall."""
    rows = [[f"; {name}", 0, 0, "", 1, 256, 0, 0, 0, 0]] if name else []
    for index, (text, runs, cycles, *line) in enumerate(code):
        hits, source = WAVES * runs, f"/rocm/hip.h:1 -> {file}:{line[0]}" if line else ""
        source = source if "add" in text else source.rpartition(" ")[2]
        rows.append(
            [
                text,
                0,
                index + 1,
                source,
                1,
                256 + 4 * index,
                hits,
                hits * cycles,
                hits * max(cycles - 4, 0),
                0,
            ]
        )
    return rows


def write_stats(path, code=CHASE, **options):
    names = ("Instruction", "", "", "Source", "CodeObj", "Vaddr", "Hitcount", "Latency", "Stall", "Idle")
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_csv(
        path, [{n: v for n, v in zip(names, row, strict=True) if n} for row in table(code, **options)]
    )


def write_folder(folder, code=CHASE, waves=(), together=1, **options):
    """`waves` has each wave's cycles by row, and `together` is how many share a SIMD."""
    folder.mkdir(parents=True)
    (folder / "code.json").write_text(json.dumps({"code": table(code, **options) if code else None}))
    events = [
        [time, 1, 0, slot, starts, 1] for time, starts in ((0, 1), (900, 0)) for slot in range(together)
    ]
    (folder / "occupancy.json").write_text(json.dumps({"0": events, "version": "3.0.0"}))
    files = {str(n): {"0": [f"se0_sm0_sl{n}_wv0.json", 0, 9]} for n in range(len(waves))}
    (folder / "filenames.json").write_text(json.dumps({"wave_filenames": {"0": {"0": files}}}))
    for n, own in enumerate(waves):
        steps = [[0, 9, 0, cycles, row + 1] for row, cycles in own.items()]
        (folder / f"se0_sm0_sl{n}_wv0.json").write_text(json.dumps({"wave": {"instructions": steps}}))
    return folder


def metadata(arch="gfx942", name="chase", vgprs=136, agprs=8, spills=3):
    counts = {".vgpr_count": vgprs, ".agpr_count": agprs, ".sgpr_count": 20, ".vgpr_spill_count": spills}
    sizes = {".group_segment_fixed_size": 512, ".private_segment_fixed_size": 4 * spills}
    kernel = {".name": name, **counts, **sizes, ".wavefront_size": 64, ".max_flat_workgroup_size": 256}
    return {"amdhsa.target": f"amdgcn-amd-amdhsa--{arch}:xnack-", "amdhsa.kernels": [kernel]}


def listing(**facts):
    return f"""\t.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
chase:   ; @chase
\t.file 1 "/src" "k.hip"
\t.loc 1 5 0
\tscratch_store_dword off, v1, off ; 4-byte Folded Spill
.LBB0_1:
\t.loc 1 7 0
\tglobal_load_dword v2, v[2:3], off
\ts_waitcnt vmcnt(0)
\ts_cbranch_scc1 .LBB0_1
\ts_endpgm
\t.amdgpu_metadata
{json.dumps(metadata(**facts))}
\t.end_amdgpu_metadata
""".encode()


def _elf(machine, name, kind, content):
    names = b"\0.shstrtab\0" + name + b"\0"
    body = (content + names).ljust(-(-(len(content) + len(names)) // 8) * 8, b"\0")
    sections = [(0, 0, 0, 0), (1, 3, 64 + len(content), len(names)), (11, kind, 64, len(content))]
    head = struct.pack("<HHIQQQIHHHHHH", 3, machine, 1, 0, 0, 64 + len(body), 0, 64, 56, 0, 64, 3, 1)
    rows = (
        struct.pack("<IIQQQQIIQQ", at, kind, 0, 0, offset, size, 0, 0, 4, 0)
        for at, kind, offset, size in sections
    )
    return b"\x7fELF\2\1\1".ljust(16, b"\0") + head + body + b"".join(rows)


def code_object(**facts):
    return object_of(metadata(**facts))


def object_of(whole):
    packed = msgspec.msgpack.encode(whole)
    note = struct.pack("<III", 7, len(packed), 32) + b"AMDGPU\0\0" + packed + b"\0" * (-len(packed) % 4)
    return _elf(224, b".note", 7, note)


def bundle(*objects):
    at, entries = 32 + 25 * (len(objects) + 1), b""
    for each in (b"", *objects):
        entries, at = entries + struct.pack("<QQQ", at, len(each), 1) + b"x", at + len(each)
    return b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(objects) + 1) + entries + b"".join(objects)


def compressed(data, version=2, method=1, stated=None):
    packed, sizes = (zstandard.compress if method else zlib.compress)(data), "<II" if version == 2 else "<QQ"
    stated = struct.pack(sizes, 16 + struct.calcsize(sizes) + len(packed), stated or len(data))
    return b"CCOB" + struct.pack("<HH", version, method) + stated + bytes(8) + packed


def program(*bundles):
    return _elf(62, b".hip_fatbin", 1, bytes(5000).join(bundles))


COMPILED = {
    "listing": listing,
    "object": code_object,
    "bundle": lambda: bundle(code_object()),
    "zstd": lambda: compressed(bundle(code_object())),
    "zlib": lambda: compressed(bundle(code_object()), 3, 0),
    "program": lambda: program(bundle(), compressed(bundle()), bundle(code_object())),
}
