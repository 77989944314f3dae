"""The resources and the instructions of compiled kernels, from a listing or a binary."""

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
from wavescope.arch.families.targets import target_of
from wavescope.metrics.model.table import DYNAMIC_LDS, OTHER_TABLES, TableData, as_table
from wavescope.metrics.readers.formats.code import triton
from wavescope.metrics.readers.formats.code.bundles import MAGICS, code_objects
from wavescope.metrics.readers.parsing import heads, limits, streams

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**40)] | None
Row = dict[str, Any]
_KEYS = {
    **{"symbol": ".name", "vgprs": ".vgpr_count", "agprs": ".agpr_count", "sgprs": ".sgpr_count"},
    **{"vgpr_spills": ".vgpr_spill_count", "sgpr_spills": ".sgpr_spill_count"},
    **{"lds_bytes": ".group_segment_fixed_size", "scratch_bytes": ".private_segment_fixed_size"},
    **{"wave_lanes": ".wavefront_size", "workgroup_size": ".max_flat_workgroup_size"},
}
_METADATA = re.compile(r"(?ms)^\s*\.amdgpu_metadata\s*$(.*?)^\s*\.end_amdgpu_metadata")
_MODE = re.compile(r"(?s)\.amdhsa_kernel\s+(\S+)(?:(?!amdhsa_kernel).)*?_workgroup_processor_mode\s+([01])\b")
_LDS_ACCESS = re.compile(r"\bds_(?!b?permute|swizzle)|\bsrc_shared_base|_lds_| lds\b|\.include\b")
_MACHINE_AT = 48  # the low byte of the ELF header's flags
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


def _listed_target(text: str) -> str | None:
    return _arch(text.partition(".amdgcn_target")[2][:100])


def _flagged_target(code: bytes) -> str | None:
    return target_of(code[_MACHINE_AT])


def _kernels(path: Path, metadata: Any, target: str | None) -> list[Row]:
    try:
        whole = msgspec.convert(metadata or {}, dict[str, Any])
        arch = _arch(whole.get("amdhsa.target")) or target
        kernels = msgspec.convert(whole.get("amdhsa.kernels") or [], list[dict[str, Any]])
        return [_row(kernel) | {"arch": arch} for kernel in kernels]
    except msgspec.ValidationError as error:
        raise InputError(f"{path} has damaged kernel metadata ({error}). Build it again.") from None


def _row(kernel: dict[str, Any]) -> Row:
    row: Row = {
        name: msgspec.convert(kernel.get(key), str if name == "symbol" else Count)
        for name, key in _KEYS.items()
    }
    mode = kernel.get(".workgroup_processor_mode")
    arguments = msgspec.convert(kernel.get(".args") or [], list[dict[str, Any]])
    kinds = [argument.get(".value_kind") for argument in arguments]
    # A kernel that has the hidden arguments has one more if it sizes LDS at launch. Of one that lacks
    # them, nothing tells, but one that declares its LDS seldom has more.
    is_dynamic = "hidden_dynamic_lds_size" in kinds or "dynamic_shared_pointer" in kinds
    is_static = not is_dynamic and ("hidden_block_count_x" in kinds or row["lds_bytes"])
    return row | {"cu_mode": None if mode is None else int(not mode), DYNAMIC_LDS: 0 if is_static else None}


def _listed_kernels(path: Path) -> list[Row]:
    """The directives and the instructions tell what the metadata leaves out."""
    text = _text(path)
    try:
        blocks = [yaml_text.parse(block.encode(), loose=True) for block in _METADATA.findall(text)]
    except (yaml.YAMLError, ValueError, TypeError):
        raise InputError(f"{path} has an .amdgpu_metadata block that is not valid YAML.") from None
    target = _listed_target(text)
    rows = [row for block in blocks for row in _kernels(path, block, target)]
    modes = dict(_MODE.findall(text)) if ".amdhsa_workgroup_processor_mode" in text else {}
    # Triton's listings are named so, and all of their LDS is sized at launch.
    may_have_lds = path.suffix == ".amdgcn" or _LDS_ACCESS.search(text)
    for row in rows:
        if row["symbol"] in modes:
            row["cu_mode"] = int(modes[row["symbol"]] == "0")
        if not may_have_lds:
            row[DYNAMIC_LDS] = 0
    return rows


def read_compiled(files: Sequence[Path]) -> TableData:
    (path,) = files
    if _is_binary(path):
        rows = [
            row | {"object": number}
            for number, (code, metadata) in enumerate(code_objects(path))
            for row in _kernels(path, metadata, _flagged_target(code))
        ]
    else:
        rows = _listed_kernels(path)
    if not rows:
        raise InputError(
            f"{path} has no kernels' metadata: it is cut short, or holds only functions or bitcode."
        )
    launch = triton.launch_of(path)
    for row in rows:
        if launch and (launch.name == row["symbol"] if launch.name else len(rows) == 1):
            row |= {"lds_bytes": (row["lds_bytes"] or 0) + launch.shared, DYNAMIC_LDS: launch.shared}
            row["triton_hash"] = launch.hash
    return TableData(pl.DataFrame(rows, OTHER_TABLES["compiled"]))


def read_listing(files: Sequence[Path]) -> TableData:
    (path,) = files
    if not _is_binary(path):
        text = _text(path)
        return TableData(_placed(_assembly(text), path, _listed_target(text)))
    rocm = Path(os.environ.get("ROCM_PATH", "/opt/rocm"), "llvm/bin")
    if not (program := shutil.which("llvm-objdump", path=rocm) or shutil.which("llvm-objdump")):
        raise InputError(
            f"The instructions of {path.name} need llvm-objdump, on PATH or in $ROCM_PATH/llvm/bin. "
            "A listing needs none: build with -save-temps, and open the .s file."
        )
    frames, notices, room = [], [], limits.DISASSEMBLED_BYTES
    for number, (code, metadata) in enumerate(code_objects(path)):
        if not (kernels := _kernels(path, metadata, _flagged_target(code))):
            continue
        arch = kernels[0]["arch"]
        if (room := room - len(code)) < 0:
            message = f"Only {limits.DISASSEMBLED_BYTES // 2**20} MiB of {path.name} are disassembled."
            notices.append(Notice("partial-listing", message))
        elif (rows := _disassembly(_objdump(program, code))).height:
            frames.append(_placed(rows, path, arch, number))
        else:
            message = f"This llvm-objdump cannot read {arch}. ROCm's own can, as does LLVM 20."
            notices.append(Notice("partial-listing", message))
    return TableData(as_table("listing", *frames), list(dict.fromkeys(notices)))


def _placed(rows: pl.DataFrame, path: Path, arch: str | None, number: int = 0) -> pl.DataFrame:
    origin = pl.lit(f"{path.absolute()} {arch}")
    return as_table("listing", rows.with_columns(origin=origin, arch=pl.lit(arch), object=number))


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
    # Written by hand, the metadata may come before the instructions.
    code = _METADATA.sub(lambda block: "\n" * block[0].count("\n"), text)
    lines = pl.DataFrame({"line": code.splitlines()}, {"line": pl.String})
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
