"""Entries of CLBlast's database: one in full, or all side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from wavescope.metrics.analysis.gemm.clblast import Match
from wavescope.metrics.analysis.gemm.entries import DEFAULT, PRECISIONS, Entry
from wavescope.metrics.analysis.gemm.tuning import FALLBACKS
from wavescope.metrics.analysis.occupancy import Occupancy
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Block, Facts, Gap, Page, Prose
from wavescope.tui.render.table import Col, Table

_UPPER_LIMIT = "Occupancy is the limit from LDS and workgroup size; registers are unknown and may lower it."


class Choice(NamedTuple):
    """A device, and what it gets."""

    name: str | None
    arch: str | None
    match: Match
    occupancy: Occupancy | None


def _tile(entry: Entry) -> str:
    return "×".join(str(entry.params[key]) for key in ("MWG", "NWG", "KWG"))


def _occupancy(choice: Choice) -> str:
    fit = choice.occupancy
    if fit is None:
        return f"unknown: no figures for {choice.arch}" if choice.arch else "unknown: give --arch"
    limiter = f", limited by {fit.limiter_title}" if fit.limiter_title else ""
    return (
        f"at most {numbers.percent(fit.pct)}, {fit.waves_per_cu:g} wave{'s' * (fit.waves_per_cu != 1)} "
        f"per CU{limiter}"
    )


def entry_page(choice: Choice, notes: Sequence[str]) -> Page:
    matched, entry = choice.match
    who = f"{choice.name} ({choice.arch})" if choice.name and choice.arch else choice.name or choice.arch
    how = (
        f"{FALLBACKS[matched]}, not tuned for this device"
        if matched in FALLBACKS
        else f"tuned for {entry.name}"
    )
    facts = {
        "Matched": f"{matched}: {how}",
        "Entry": f"{entry.vendor} / {entry.architecture} / {entry.name} ({entry.path.name}:{entry.line})",
        "Tile": f"{_tile(entry)}, {numbers.counted(entry.results_per_thread, 'result')} per thread",
        "Workgroup": f"{entry.workgroup_size} threads ({entry.params['MDIMC']}×{entry.params['NDIMC']})",
        "LDS": f"{entry.lds_bytes} bytes per workgroup",
        "Occupancy": _occupancy(choice),
    }
    remarks = [*notes, _UPPER_LIMIT] if choice.occupancy else notes
    blocks: list[Block] = [Prose(text, mark=f"{label:11}") for label, text in facts.items()]
    blocks += [Gap(), Facts([f"{key} {value}" for key, value in entry.params.items()]), Gap()]
    title = f"Xgemm in {PRECISIONS[entry.precision].title} on {who}"
    return Page(title, [Gap(), *blocks, *(Prose(text, FAINT) for text in remarks)])


def listing_page(choices: Sequence[Choice]) -> Page:
    frame = pl.DataFrame(
        {
            "arch": (arch or "any").partition(":")[0],
            "device": name if name not in (None, DEFAULT) else f"({matched} default)",
            "tile": _tile(entry),
            "threads": entry.workgroup_size,
            "lds_bytes": entry.lds_bytes,
            "occupancy_pct": occupancy.pct if occupancy else None,
        }
        for name, arch, (matched, entry), occupancy in choices
    )
    columns = [Col("arch", "arch", kind="text"), Col("device", "device", kind="name"), Col("tile", "tile")]
    columns += [Col("threads", "threads"), Col("lds_bytes", "LDS"), Col("occupancy_pct", "occupancy")]
    note = Prose(f"{_UPPER_LIMIT} --name and --arch show all of an entry.", FAINT)
    title = f"Xgemm in {PRECISIONS[choices[0].match.entry.precision].title} on AMD GPUs"
    return Page(title, [Gap(), Table(frame, columns, name="tuning"), Gap(), note])
