"""The resources and the instructions of compiled kernels, from a listing or a binary."""

import mmap
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import polars as pl
import yaml

from wavescope.arch import yaml_text
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import OTHER_TABLES, TableData, as_table
from wavescope.metrics.readers.formats.code.bundles import MAGICS, code_objects
from wavescope.metrics.readers.parsing import heads, limits, streams

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**40)] | None
_KEYS = {
    **{"symbol": ".name", "vgprs": ".vgpr_count", "agprs": ".agpr_count", "sgprs": ".sgpr_count"},
    **{"vgpr_spills": ".vgpr_spill_count", "sgpr_spills": ".sgpr_spill_count"},
    **{"lds_bytes": ".group_segment_fixed_size", "scratch_bytes": ".private_segment_fixed_size"},
    **{"wave_lanes": ".wavefront_size", "workgroup_size": ".max_flat_workgroup_size"},
}
_METADATA = re.compile(r"(?ms)^\s*\.amdgpu_metadata\s*$(.*?)^\s*\.end_amdgpu_metadata")
_LINE = pl.col("line")


def _is_binary(path: Path) -> bool:
    return heads.head(path).startswith(MAGICS)


def _text(path: Path) -> str:
    with streams.open_bytes(path) as stream:
        text = stream.read(limits.CODE_BYTES + 1)
    streams.check_size(path, len(text), limits.CODE_BYTES)
    return text.decode(errors="replace")


def _arch(target: object) -> str | None:
    return found[0] if (found := re.search(r"gfx[\w-]+", str(target))) else None


def _resources(path: Path, metadata: Any, target: str | None = None) -> pl.DataFrame:
    try:
        whole = msgspec.convert(metadata or {}, dict[str, Any])
        rows = [
            {
                name: msgspec.convert(kernel.get(key), str if name == "symbol" else Count)
                for name, key in _KEYS.items()
            }
            | {"arch": _arch(whole.get("amdhsa.target")) or _arch(target)}
            for kernel in msgspec.convert(whole.get("amdhsa.kernels") or [], list[dict[str, Any]])
        ]
    except msgspec.ValidationError as error:
        raise InputError(f"{path} has damaged kernel metadata ({error}). Build it again.") from None
    return pl.DataFrame(rows, OTHER_TABLES["compiled"])


def read_compiled(files: Sequence[Path]) -> TableData:
    (path,) = files
    if _is_binary(path):
        frames = [_resources(path, metadata) for _, metadata in code_objects(path)]
    else:
        text = _text(path)
        target = text.partition(".amdgcn_target")[2][:100]
        try:
            blocks = (yaml_text.parse(block.encode(), loose=True) for block in _METADATA.findall(text))
            frames = [_resources(path, block, target) for block in blocks]
        except (yaml.YAMLError, ValueError, TypeError):
            raise InputError(f"{path} has an .amdgpu_metadata block that is not valid YAML.") from None
    if (
        table := as_table("compiled", *frames).unique(["arch", "symbol"], keep="first", maintain_order=True)
    ).is_empty():
        if _has_kernels_elsewhere(path):
            raise InputError(
                f"{path} keeps its kernels in a .kpack archive, which its section .rocm_kpack_ref names. "
                "Give a code object (.hsaco), or a listing from `hipcc --save-temps`."
            )
        raise InputError(
            f"{path} has no kernels' metadata: it is cut short, or holds only functions or bitcode."
        )
    return TableData(table)


def read_listing(files: Sequence[Path]) -> TableData:
    (path,) = files
    if not _is_binary(path):
        text = _text(path)
        return TableData(_placed(_assembly(text), path, _arch(text.partition(".amdgcn_target")[2][:100])))
    rocm = Path(os.environ.get("ROCM_PATH", "/opt/rocm"), "llvm/bin")
    if not (program := shutil.which("llvm-objdump", path=rocm) or shutil.which("llvm-objdump")):
        raise InputError(
            f"The instructions of {path.name} need llvm-objdump, on PATH or in $ROCM_PATH/llvm/bin. "
            "A listing needs none: build with -save-temps, and open the .s file."
        )
    frames, notices, room = [], [], limits.DISASSEMBLED_BYTES
    for code, metadata in code_objects(path):
        if (resources := _resources(path, metadata)).is_empty():
            continue
        arch = resources["arch"][0]
        if (room := room - len(code)) < 0:
            message = f"Only {limits.DISASSEMBLED_BYTES // 2**20} MiB of {path.name} are disassembled."
            notices.append(Notice("partial-listing", message))
        elif (rows := _disassembly(_objdump(program, code))).height:
            frames.append(_placed(rows, path, arch))
        else:
            message = f"This llvm-objdump cannot read {arch}. ROCm's own can, as does LLVM 20."
            notices.append(Notice("partial-listing", message))
    return TableData(as_table("listing", *frames), list(dict.fromkeys(notices)))


def _placed(rows: pl.DataFrame, path: Path, arch: str | None) -> pl.DataFrame:
    origin = pl.lit(f"{path.absolute()} {arch}")
    return as_table("listing", rows.with_columns(origin=origin, arch=pl.lit(arch), object=0))


def _objdump(program: str, code: bytes) -> str:
    with tempfile.NamedTemporaryFile() as file:
        file.write(code)
        file.flush()
        try:
            run = subprocess.run(
                [program, "-d", "-l", file.name],
                capture_output=True,
                stdin=subprocess.DEVNULL,
                timeout=limits.DISASSEMBLY_SECONDS,
                check=True,
                env=os.environ | {"DEBUGINFOD_URLS": ""},
            )
        except (OSError, subprocess.SubprocessError):
            return ""
    return run.stdout.decode(errors="replace")


def _disassembly(text: str) -> pl.DataFrame:
    name = _LINE.str.extract(r"^[0-9a-f]+ <(.+)>:$").forward_fill()
    rows = pl.DataFrame({"line": text.splitlines()}, {"line": pl.String}).select(
        name=name,
        text=_LINE.str.extract(r"^\s+([a-z].*?)\s*//"),
        address=_LINE.str.extract(r"// ([0-9A-F]+):").str.to_integer(base=16, strict=False),
        source=_LINE.str.extract(r"^; (.+:\d+)$"),
    )
    rows = rows.with_columns(pl.col("source").forward_fill().over("name")).drop_nulls(
        ["name", "text", "address"]
    )
    # Padding follows a function's last instruction.
    is_padding = pl.col("text").str.contains("^s_(nop|code_end)").cum_min(reverse=True).over("name")
    return rows.filter(~is_padding)


def _assembly(text: str) -> pl.DataFrame:
    files = {
        n: name if name.startswith("/") or not folder else f"{folder}/{name}"
        for n, folder, name in re.findall(r'(?m)^\s*\.file\s+(\d+)\s+(?:"([^"]*)"\s+)?"([^"]*)"', text)
    }
    lines = pl.DataFrame({"line": text.partition(".amdgpu_metadata")[0].splitlines()}, {"line": pl.String})
    place = _LINE.str.extract_groups(r"^\s*\.loc\s+(?<file>\d+)\s+(?<number>[1-9]\d*)")
    callers = (
        _LINE.str.extract_all(r"@\[ \S+?:\d+").list.join("").str.replace_all("@[ ", " -> ", literal=True)
    )
    file = place.struct["file"].replace_strict(files, default=None, return_dtype=pl.String)
    instruction = _LINE.str.extract(r"^\s+([a-z]\w*_[^;]*)").str.strip_chars()
    spill = (pl.lit(" ; ") + _LINE.str.extract(r"(Folded (?:Spill|Reload))")).fill_null("")
    rows = lines.select(
        name=_LINE.str.extract(r"^([A-Za-z_][\w$.]*):\s*; *@").forward_fill(),
        label=_LINE.str.extract(r"^([\w$.]+):"),
        text=instruction + spill,
        address=pl.int_range(1, pl.len() + 1),
        source=file + ":" + place.struct["number"] + callers,
    )
    if not rows["name"].count():  # written by hand, without the compiler's comments
        functions = re.findall(r"\.amdhsa_kernel\s+(\S+)", text)
        rows = rows.with_columns(name=pl.when(pl.col("label").is_in(functions)).then("label").forward_fill())
    following = pl.when(pl.col("text").is_not_null()).then("address").backward_fill()
    labels = rows.select("label", target=following).drop_nulls().unique("label")
    rows = rows.with_columns(pl.col("source").forward_fill().over("name")).drop_nulls(["name", "text"])
    goal = pl.col("text").str.extract(r"^s_c?branch\w* ([\w$.]+)")
    return rows.with_columns(label=goal).join(labels, "label", "left", maintain_order="left")


def _has_kernels_elsewhere(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(b".rocm_kpack_ref") >= 0
