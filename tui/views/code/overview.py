"""What a kernel's code comes to: its findings, its classes of instruction and its loops."""

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue.instructions import instruction_spec
from wavescope.metrics.analysis.code.codes import Code, line_of
from wavescope.metrics.analysis.code.judge import judge
from wavescope.metrics.analysis.code.sources import Sources
from wavescope.metrics.export.code import selected_traces
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import (
    ACCENT,
    FAINT,
    GOOD,
    UNEXPORTED,
)
from wavescope.tui.render.page import Block, Facts, Figure, Gap, Prose
from wavescope.tui.render.table import Col, Row, Table
from wavescope.tui.views.code.choices import Shown, link_to
from wavescope.tui.views.code.table import address_of, awaited_text
from wavescope.tui.views.subject import Subject

POINTED, LOOPS = 3, 5
# On a short screen, a trace that finds nothing goes before the first advice.
QUIET_KEEP = 8


def sample_size(code: Code) -> str:
    if code.kind == "listing":
        spills = int(code.rows["spill"].sum())
        counts = {"instruction": code.rows.height, "loop": len(code.loops), "spill instruction": spills}
        return " · ".join(numbers.counted(count, noun) for noun, count in counts.items())
    return f"{numbers.counted(code.waves or 0, 'wave')} of {code.cost / (code.waves or 1):,.0f} cycles"


def class_shares(code: Code) -> list[str]:
    titles = instruction_spec().classes
    shares = ((titles[name].title, code.share(cost)) for name, cost in code.by_class().items())
    return [f"{title} {numbers.percent(pct)}" for title, pct in shares if pct >= 1]


def quiet_verdict(profile: Profile, code: Code) -> str:
    """For a trace without findings."""
    judged = judge(profile, code)
    if not judged.saturated:
        return "No instruction stands out."
    pipes = {
        "matrix pipe": judged.figures["code.matrix_pipe"],
        "vector ALU": judged.figures["code.valu_pipe"],
    }
    name = max(pipes, key=lambda pipe: pipes[pipe] or 0)
    if (pipes[name] or 0) < 50:
        return "The waves mostly compute, so their stalls are no fault."
    return f"The {name} is {numbers.percent(pipes[name])} busy, so the stalls are no fault."


def verdict(profile: Profile, code: Code) -> Block:
    found = judge(profile, code).findings
    return (
        verdicts.finding_blocks(found[0].finding)[0] if found else Prose(quiet_verdict(profile, code), GOOD)
    )


def pointer(code: Code, row: int) -> Text:
    own, place = code.rows.row(row, named=True), code.rows.select(line_of()).item(row, 0) or ""
    said = f"◀ {awaited_text(code, own['awaits'], placed=not place)}" if own["awaits"] else ""
    said = said.replace("buffer_", "").replace("global_", "") if place else said
    text = own["text"] if said or len(own["text"]) < 40 else own["text"].partition(" ")[0]
    parts = (
        (address_of(code, row), FAINT),
        (printable(text), ""),
        (said, ACCENT),
        (printable(place.rpartition("/")[2]), FAINT),
    )
    return Text(" ").join(
        [Text(f"{code.share(own['cost']):6.1f}%"), *(Text(*part) for part in parts if part[0])]
    )


def brief_blocks(subject: Subject, width: int) -> list[Block]:
    """For the kernel's summary."""
    for code in selected_traces(subject.profile, subject.selection)[:1]:
        if width < 60:
            return [verdict(subject.profile, code)]
        way, found = hint("{open} shows them") or "--view code", judge(subject.profile, code).findings
        lead = f"By instruction, in a thread trace ({way}):"
        if not found:
            return [Prose(f"{lead} {quiet_verdict(subject.profile, code)}", GOOD, keep=QUIET_KEEP)]
        return [
            Prose(lead, FAINT),
            verdict(subject.profile, code),
            *(Figure(pointer(code, row)) for first in found[:1] for row in first.rows[:1]),
        ]
    return []


def overview_blocks(subject: Subject, now: Shown, sources: Sources) -> list[Block]:
    code = now.code
    blocks = [*(_findings(subject, now, sources) if code.kind == "trace" else []), Gap(keep=1)]
    if subject.printed:
        blocks.append(Facts(class_shares(code)))
    elif code.cost:
        blocks.append(_classes(now))
    return [*blocks, Gap(keep=1), *([_loops(now)] if code.loops else [])]


def _findings(subject: Subject, now: Shown, sources: Sources) -> list[Block]:
    code, found = now.code, judge(subject.profile, now.code).findings
    blocks: list[Block] = [] if found else [Prose(quiet_verdict(subject.profile, code), GOOD)]
    for finding, rows in found:
        blocks += [Gap(keep=1), *verdicts.finding_blocks(finding, link_to(now, rows))]
        for row in rows[: POINTED if finding.severity == "warn" else 1]:
            blocks.append(Figure(pointer(code, row), target=link_to(now, [row, *code.rows["awaits"][row]])))
        source = sources.line(code.rows.select(line_of()).item(rows[0], 0)) if rows else None
        blocks.append(Prose(source or "", UNEXPORTED, " " * 8))
    return blocks


def _classes(now: Shown) -> Table:
    code, titles = now.code, instruction_spec().classes
    frame = pl.DataFrame({"class": name, "pct": code.share(cost)} for name, cost in code.by_class().items())
    columns = [
        Col("pct", "share"),
        Col("pct", kind="bar"),
        Col("class", "class", lambda name: titles[name].title, kind="text"),
    ]

    def target(row: Row) -> object:
        own = code.rows.filter(pl.col("class") == row["class"]).sort("cost", descending=True)
        return link_to(now, own["row"].to_list())

    return Table(frame, columns, target, "classes", titled=False)


def _loops(now: Shown) -> Table:
    code = now.code
    frame = pl.DataFrame(
        {
            "_first": loop.first,
            "loop": f"{address_of(code, loop.first)} to {address_of(code, loop.last)}",
            "pct": code.share(code.total(loop)) if code.cost else None,
            "trips": loop.trips or None,
            "instructions": loop.last - loop.first + 1,
            "spills": code.total(loop, "spill"),
        }
        for loop in sorted(code.loops, key=lambda loop: (-code.total(loop), loop.first - loop.last))
    )
    columns = [
        Col("loop", "loop", kind="text"),
        Col("pct", "share"),
        Col("trips", "trips", numbers.digits),
        *(Col(name, name, "{:,}".format) for name in ("instructions", "spills")),
    ]
    return Table(frame, columns, lambda row: link_to(now, [row["_first"]]), "loops", most=LOOPS)
