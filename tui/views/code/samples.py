"""The instructions and source lines where a kernel's waves were found most often."""

from typing import Any

import polars as pl
from rich.cells import cell_len
from rich.text import Text

from wavescope.metrics.samples import (
    BY_INSTRUCTION,
    BY_LINE,
    Samples,
    has_samples,
    hottest,
    outcomes,
    samples,
)
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import (
    BAD,
    FAINT,
    STRONG,
    Column,
    OnDemand,
    Page,
    bar,
    fit,
    heading,
    joined,
    line,
    wrap,
)
from wavescope.tui.render.pictures import Subject

TITLE = "PC samples"
PRINTED_ROWS = 12
# For a column, and for a sentence.
REASONS = {
    "WAITCNT": ("memory, LDS", "waiting for memory or LDS"),
    "ALU_DEPENDENCY": ("ALU result", "waiting for an ALU result"),
    "BARRIER_WAIT": ("barrier", "waiting at a barrier"),
    "NO_INSTRUCTION_AVAILABLE": ("fetch", "waiting for an instruction fetch"),
    "ARBITER_NOT_WIN": ("other wave", "another wave went first"),
    "ARBITER_WIN_EX_STALL": ("unit busy", "the execution unit was busy"),
    "INTERNAL_INSTRUCTION": ("internal", "in an internal instruction, such as s_nop"),
    "SLEEP_WAIT": ("asleep", "asleep"),
    "OTHER_WAIT": ("other wait", "another kind of wait"),
    "NONE": ("not given", "no reason given"),
}
_RECORD = (
    "This profile has no PC samples. Record them with: rocprofv3 --kernel-trace --pc-sampling-beta-enabled "
    "--pc-sampling-method host_trap --pc-sampling-unit time --pc-sampling-interval 100 "
    "--output-format json -d out -- ./app"
)
_NO_LINES = "No source lines were recorded. Build with -g to get them."
_LEAST_NAME = 22


def adjusted(subject: Subject, what: str, target: object) -> dict[str, Any]:
    return {"source_lines": not subject.choices.get("source_lines")}


def page(subject: Subject, width: int, height: int) -> Page:
    if not has_samples(subject.profile):
        return _fitted(Page(TITLE, wrap(_RECORD, width)), width)
    found, label = samples(subject.profile), subject.profile.kernels[subject.kernel].label
    own, rest = (found.counts.filter(pl.col("kernel").eq_missing(k)) for k in (subject.kernel, None))
    if own.is_empty() and rest.is_empty():
        said = f"None of the run's {found.counts['samples'].sum():,} samples fell in this kernel."
        return _fitted(Page(TITLE, wrap(" ".join([said, *found.problems]), width), note=label), width)
    counts = own if len(own) else rest
    note = label if len(own) else "whole run" if len(rest) == len(found.counts) else "kernel unknown"
    head = _overview(counts, width, roomy=height >= 20)
    head += [row for remark in _remarks(subject, found, own, rest) for row in wrap(remark, width, FAINT)]
    if subject.choices.get("printed"):
        lists = (_listing(counts, by_line, width, PRINTED_ROWS).lines() for by_line in (False, True))
        return _fitted(Page(TITLE, [row for rows in lists for row in (Text(), *rows)], head, note), width)
    by_line = bool(subject.choices.get("source_lines"))
    listing = _listing(counts, by_line, width)
    head += [*[Text()] * (height >= 20), *listing.head]
    # Fixed lines must leave room for some rows.
    head = head if len(head) < height - 2 else head[-1:] * (height > 1)
    title = f"{TITLE} by {'source line' if by_line else 'instruction'}"
    return _fitted(Page(title, listing.rows, head, note), width)


def _fitted(whole: Page, width: int) -> Page:
    def cut(text: Text) -> Text:
        return fit(text, width) if text.cell_len > width else text

    rows = OnDemand(len(whole.rows), lambda index: cut(whole.rows[index]))
    return Page(whole.title, rows, list(map(cut, whole.head)), whole.note)


def _words(reason: str) -> tuple[str, str]:
    plain = reason.lower().replace("_", " ")
    return REASONS.get(reason, (plain, plain))


def _overview(counts: pl.DataFrame, width: int, roomy: bool) -> list[Text]:
    total, shares = int(counts["samples"].sum()), outcomes(counts)
    if not shares:
        said = numbers.counted(total, "host-trap sample")
        return wrap(f"{said}: they show where waves were, not why they waited.", width)
    issued = dict(shares).get(None, 0)
    split = f"{numbers.percent(issued)} issued, {numbers.percent(100 - issued)} stalled"
    lines = wrap(f"{numbers.counted(total, 'stochastic sample')}: {split}", width, STRONG)
    stalls = [(_words(reason)[1], pct) for reason, pct in shares if reason]
    if not roomy:
        return lines + joined((f"{numbers.percent(pct)} {words}" for words, pct in stalls[:4]), width)
    columns = [Column("", 6, True), Column("", _meter(width)), Column("", 44)]
    return lines + [line(columns, [numbers.percent(p), bar(p, _meter(width), BAD), w]) for w, p in stalls]


def _remarks(subject: Subject, found: Samples, own: pl.DataFrame, rest: pl.DataFrame) -> list[str]:
    remarks = list(found.problems)
    if len(rest) == len(found.counts):
        remarks.append(f"These are of the whole run: {found.unattributed}.")
    elif own.is_empty():
        remarks.append(f"This kernel has none. These are of unknown kernels: {found.unattributed}.")
    elif len(rest):
        remarks.append(f"{rest['samples'].sum():,} more have no kernel: {found.unattributed}.")
    if scope := subject.scope.describe():
        remarks.append(f"Samples are not narrowed to {scope}.")
    return remarks


def _meter(width: int) -> int:
    return 0 if width < 50 else 6 if width < 96 else min(width // 8, 30)


def _listing(counts: pl.DataFrame, by_line: bool, width: int, limit: int | None = None) -> Page:
    if by_line and not counts["source"].count():
        return Page(rows=wrap(_NO_LINES, width))
    sites = hottest(counts, BY_LINE if by_line else BY_INSTRUCTION)
    source = pl.col("source")
    if by_line:
        sites = sites.with_columns(name=source.fill_null("(no source line)"), address=None, source=None)
    else:
        name = pl.col("instruction").fill_null("(not disassembled)")
        sites = sites.with_columns(source.str.replace(r".*/", ""), name=name)
    shown = sites.head(limit) if limit else sites
    columns = _columns(shown, "source line" if by_line else "instruction", width)

    def draw(index: int) -> Text:
        site = shown.row(index, named=True)
        name, address = site["name"], site["address"]
        cells = [
            *(f"{site['pct']:.1f}%" if site["pct"] >= 0.05 else "<0.1%", bar(site["pct"], columns[1].width)),
            *(f"{site['samples']:,}", "" if address is None else Text(f"{address:#x}", FAINT)),
            _end(name, columns[4].width) if by_line else name,
            _end(site["source"] or "", columns[5].width),
            numbers.percent(site["stalled"]),
            f"{numbers.percent(site['reason_pct']):>4} {_words(site['reason'])[0]}" if site["reason"] else "",
        ]
        return line(columns, cells)

    head = [heading(columns)]
    if not by_line and not counts["address"].count():
        where = " on one source line" * bool(counts["source"].count())
        head[:0] = wrap(f"CSV has no addresses: equal instructions{where} count as one.", width, FAINT)
    rows = OnDemand(len(shown), draw)
    if len(rest := sites[len(shown) :]):
        more = f"… and {len(rest):,} more, with {numbers.percent(float(rest['pct'].sum()))} of the samples"
        return Page(rows=[*rows, *wrap(more, width, FAINT)], head=head)
    return Page(rows=rows, head=head)


def _end(place: str, width: int) -> str:
    """A path matters most at its end, where the file and the line are."""
    return place if cell_len(place) <= width else f"…{place[len(place) - width + 1 :]}"


def _columns(sites: pl.DataFrame, title: str, width: int) -> list[Column]:
    def longest(name: str) -> int:
        return int(max(sites[name].cast(pl.String).str.len_chars().fill_null(0)))

    stalls, wide = bool(sites["stalled"].count()), width >= 110
    source = longest("source") and min(max(longest("source"), 6), max(width // 5, 15))
    addressed = bool(sites["address"].count())
    before = [
        Column("share", 6, True),
        Column("", _meter(width)),
        Column("samples", 9 * (wide or (width >= 70 and not (stalls and source))), True),
        Column("address", 8 * (addressed and (wide or (width >= 70 and not source))), True),
    ]
    after = [
        Column("source", source * (width >= 70)),
        Column("stalled", 7 * (stalls and (40 <= width < 60 or width >= 90)), True),
        Column("     top reason", 16 * (stalls and width >= 60)),
    ]
    room = width - sum(column.width + 1 for column in (*before, *after) if column.width)
    return [*before, Column(title, max(min(room, max(longest("name") + 1, _LEAST_NAME)), 1)), *after]
