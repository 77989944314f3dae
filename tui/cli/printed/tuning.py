"""Entries of CLBlast's database: one in full, or all side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from wavescope.metrics.analysis.gemm.clblast import Match
from wavescope.metrics.analysis.gemm.entries import DEFAULT, PRECISIONS, Entry
from wavescope.metrics.analysis.triage.occupancy import Occupancy
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import FAINT, STRONG, grid, joined, wrap
from wavescope.tui.views.summary.gemm import FALLBACKS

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


def entry_lines(choice: Choice, notes: Sequence[str], width: int) -> list[Text]:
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
    lines = [*wrap(f"Xgemm in {PRECISIONS[entry.precision].title} on {who}", width, STRONG), Text()]
    for label, text in facts.items():
        lines += wrap(text, width, indent=f"{label:11}")
    lines += [Text(), *joined((f"{key} {value}" for key, value in entry.params.items()), width)]
    remarks = [*notes, _UPPER_LIMIT] if choice.occupancy else notes
    below = [row for text in remarks for row in wrap(text, width, FAINT)]
    return [*lines, Text(), *below] if remarks else lines


def listing_lines(choices: Sequence[Choice], width: int) -> list[Text]:
    rows = [
        [
            (choice.arch or "any").partition(":")[0],
            choice.name if choice.name not in (None, DEFAULT) else f"({choice.match.matched} default)",
            _tile(choice.match.entry),
            str(choice.match.entry.workgroup_size),
            numbers.amount(choice.match.entry.lds_bytes, "bytes"),
            numbers.percent(choice.occupancy.pct if choice.occupancy else None),
        ]
        for choice in choices
    ]
    titles = ["arch", "device", ">tile", ">threads", ">LDS", ">occupancy"]
    note = f"{_UPPER_LIMIT} --name and --arch show all of an entry."
    return [
        *wrap(f"Xgemm in {PRECISIONS[choices[0].match.entry.precision].title} on AMD GPUs", width, STRONG),
        Text(),
        *grid(titles, [[str(cell) for cell in row] for row in rows], width, flexible=1),
        Text(),
        *wrap(note, width, FAINT),
    ]
