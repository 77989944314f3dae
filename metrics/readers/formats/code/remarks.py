"""The resources of kernels, from a build log with the remarks of -Rpass-analysis=kernel-resource-usage."""

import re
from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.arch.families.family import architecture
from wavescope.metrics.model.table import TableData, as_table
from wavescope.metrics.readers.parsing import heads, limits

_NAME = "Function Name"
# By the label, without its unit. Newer compilers say TotalSGPRs.
_FIGURES = {
    **{"SGPRs": "sgprs", "VGPRs": "vgprs", "AGPRs": "agprs", "ScratchSize": "scratch_bytes"},
    **{"Occupancy": "waves_per_simd", "SGPRs Spill": "sgpr_spills", "VGPRs Spill": "vgpr_spills"},
    "LDS Size": "lds_bytes",
}
# Clang puts the source location before "remark:". With -save-temps, and from the linker, it follows.
_REMARK = (
    r"(?:(?<place>\S+[\d)]):\s+)?(?:remark:\s+)?\b(?:Total)?"
    rf"(?<label>{'|'.join([_NAME, *_FIGURES])})(?: \[\w+/\w+\])?:\s+(?<value>\S+)"
)
_COLOUR = r"\x1b\[[\d;]*[A-Za-z]"
_CHIP = r"(?:-offload-arch|-amdgpu-target|-mcpu|compiling for)[= ]['\"]?gfx\S*"


def has_remarks(path: Path) -> bool:
    text = heads.head(path, limits.CODE_BYTES)
    return f"{_NAME}: ".encode() in text and b"GPRs: " in text


def read_remarks(path: Path) -> TableData:
    text = heads.head(path, limits.CODE_BYTES + 1)
    if len(text) > limits.CODE_BYTES:
        raise InputError(
            f"{path} is longer than the limit of {limits.CODE_BYTES // 2**20} MiB. "
            "Keep only its remarks, with `grep remark:`."
        )
    lines = pl.Series("line", text.decode(errors="replace").splitlines()).str.replace_all(_COLOUR, "")
    functions = _functions(lines)
    # Only kernels state their LDS. Older compilers also list other functions, with an occupancy of 0.
    has_last = pl.col("labels").list.contains("LDS Size")
    is_other = ~has_last & (pl.col("waves_per_simd").fill_null(0) == 0) & pl.col("vgpr_spills").is_not_null()
    functions = functions.filter(~is_other)
    is_once = pl.col("labels").list.n_unique() == pl.col("labels").list.len()
    kernels = functions.filter(has_last, is_once, ~pl.col("overlaps"))
    why = "cut short, or mixed up by jobs that ran side by side. Build with ninja or `make -O`"
    if kernels.is_empty():
        raise InputError(f"{path} has no kernel whose remarks are whole: they may be {why}.")
    lost = len(set(functions["symbol"]) - set(kernels["symbol"]))
    message = f"Left out {lost:,} of the kernels in {path}, whose remarks are {why}."
    arch = _only_chip(lines)
    kernels = kernels.with_columns(arch=pl.lit(arch), vgprs=_all_vgprs(arch))
    return TableData(as_table("compiled", kernels), [Notice("damaged-file", message)] if lost else [])


def _functions(lines: pl.Series) -> pl.DataFrame:
    """Jobs that run side by side mix their lines, so each joins the last name at its source location."""
    label, value = pl.col("label"), pl.col("value")
    remarks = lines.filter(lines.str.contains_any([_NAME, *_FIGURES])).str.extract_groups(_REMARK)
    rows = remarks.struct.unnest().drop_nulls("label").with_row_index()
    start = pl.when(label == _NAME).then("index").forward_fill().over("place")
    # A figure that depends on a function of another file is a formula, and so is unknown.
    figures = {
        name: value.filter(label == key).first().cast(pl.UInt32, strict=False)
        for key, name in _FIGURES.items()
    }
    # A function that starts while another of its location is still to end may get that one's figures.
    unended = ((label == _NAME).cast(pl.Int32) - (label == "VGPRs Spill").cast(pl.Int32)).cum_sum()
    overlaps = (unended - unended.cum_min(reverse=True) > 1).over("place")
    rows = rows.with_columns(start=start, overlaps=overlaps).drop_nulls("start")
    by_function = rows.group_by("start", maintain_order=True)
    return by_function.agg(pl.first("overlaps"), symbol=value.first(), labels=label, **figures)


def _only_chip(lines: pl.Series) -> str | None:
    """Remarks name no chip, but the commands and warnings between them may."""
    flags = " ".join(lines.str.extract_all(_CHIP).explode().drop_nulls().unique())
    chips = set(re.findall(r"gfx\w+(?:(?:-\d+)?-generic)?", flags))
    return chips.pop() if len(chips) == 1 else None


def _all_vgprs(arch: str | None) -> pl.Expr:
    """Remarks count the AGPRs apart. In one register file they follow the VGPRs, at a multiple of 4."""
    vgprs, agprs = pl.col("vgprs"), pl.col("agprs")
    is_shared = arch is None or architecture(arch).facts.get("agprs_among_vgprs")
    both = (vgprs + 3) // 4 * 4 + agprs if is_shared else pl.max_horizontal(vgprs, agprs)
    return pl.when(agprs > 0).then(both).otherwise(vgprs)
