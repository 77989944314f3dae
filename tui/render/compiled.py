"""The figures of compiled kernels, as a table or a line."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.metrics.analysis.code.compiled_findings import compiled_findings, compiled_subject
from wavescope.metrics.analysis.code.resources import Compiled, compiled_of
from wavescope.metrics.export.code import compiled_rows
from wavescope.metrics.model.profile import Profile
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.layout import ALERT, FAINT, joined
from wavescope.tui.render.page import Block, Gap, Picture, Prose
from wavescope.tui.render.table import Col, Row, Table

if TYPE_CHECKING:
    from wavescope.metrics.analysis.code.codes import Code


def _spills(row: Row) -> Text:
    vector, scalar = row["vgpr_spills"], row["sgpr_spills"]
    if vector is None and not scalar:
        return Text(numbers.UNKNOWN, FAINT)
    return Text.assemble((str(vector or 0), ALERT if vector else ""), f"+{scalar}s" if scalar else "")


COLUMNS = (
    Col("_label", "kernel", kind="name"),
    Col("arch", "chip", kind="word"),
    Col("vgprs", "VGPR"),
    Col("agprs", "AGPR", keep=2),
    Col("sgprs", "SGPR", keep=1),
    Col("vgpr_spills", "spills", draw=_spills),
    Col("scratch_bytes", "scratch", str),
    Col("lds_bytes", "LDS", str),
    Col("occupancy_pct", "occ."),
    Col("waves_per_simd", "waves/SIMD"),
    Col("limiter", "limit", lambda limiter: "" if limiter == "none" else limiter, kind="text"),
)


def resource_table(profile: Profile, found: Sequence[Compiled]) -> Table:
    frame = compiled_rows(found).with_columns(
        _label=pl.Series([compiled_subject(profile, each).label for each in found], dtype=pl.String),
        _at=pl.int_range(pl.len()),
    )
    return Table(frame, COLUMNS, name="compiled")


def kernel_blocks(profile: Profile, kernel: int) -> list[Block]:
    """A kernel's findings, its figures on each chip, and a file that holds it."""
    own = compiled_of(profile, kernel)
    found = compiled_findings(profile).get(kernel, [])
    blocks: list[Block] = [
        Prose(f"{each.title}. {each.advice}", mark=verdicts.mark(each).plain, keep=3 if place else 9)
        for place, each in enumerate(found)
    ]
    figures = replace(resource_table(profile, own), columns=COLUMNS[1:], name="", least=1)
    return [*blocks, Gap(keep=1), figures, Gap(keep=1), Prose(f"In {own[0].facts['file']}", FAINT, keep=5)]


def _resource_line(compiled: Compiled, width: int) -> Text:
    facts, fit = compiled.facts, compiled.occupancy
    parts = [
        facts["arch"],
        fit and f"occupancy {numbers.percent(fit.pct)}",
        fit and fit.limiter_title and f"limited by {fit.limiter_title}",
        facts["waves_per_simd"] and f"{numbers.counted(facts['waves_per_simd'], 'wave')} per SIMD",
        facts["vgprs"] and numbers.counted(facts["vgprs"], "VGPR"),
        facts["vgpr_spills"] and numbers.counted(facts["vgpr_spills"], "spill"),
        facts["lds_bytes"] and f"LDS {numbers.amount(facts['lds_bytes'], 'bytes')}",
    ]
    return next(iter(joined([part for part in parts if part], width)), Text())


def listing_head(profile: Profile, kernel: int, code: "Code", width: int) -> list[Block]:
    """The figures of the code that is shown, and why another chip's is not."""
    from wavescope.metrics.analysis.code.listings import listing_notices, listings

    listed = listings(profile, kernel)
    lines = [
        _resource_line(each, width)
        for each, own in listed
        if (own.origin, own.arch) == (code.origin, code.arch)
    ]
    is_partial = len(listed) < len(compiled_of(profile, kernel))
    notices = listing_notices(profile, kernel) if is_partial else []
    return [Picture(lines[:1]), *(Prose(notice.message, ALERT) for notice in notices)]
