"""What a kernel's code comes to: its findings, its classes of instruction and its loops."""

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
    Cell,
    PageBuilder,
    bar,
    clip,
    fit,
    grid,
    joined,
    wrap,
)
from wavescope.tui.views.code.choices import Shown, link_to
from wavescope.tui.views.code.table import address_of, awaited_text
from wavescope.tui.views.subject import Subject

POINTED, LOOPS = 3, 5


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


def verdict_line(profile: Profile, code: Code, width: int) -> Text:
    """With a `width` of 0, only its words."""
    found = judge(profile, code).findings
    if found and not width:
        return Text.assemble(verdicts.mark(found[0].finding), found[0].finding.title)
    return (
        verdicts.finding_line(found[0].finding, width) if found else Text(quiet_verdict(profile, code), GOOD)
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


def brief_lines(subject: Subject, width: int) -> list[Text]:
    """For the kernel's summary."""
    for code in selected_traces(subject.profile, subject.selection)[:1]:
        way = hint("{open} shows them") or "--view code"
        found = judge(subject.profile, code).findings
        lines = [
            verdict_line(subject.profile, code, min(width, 80)),
            *(pointer(code, r) for f in found[:1] for r in f.rows[:1]),
        ]
        if width < 60:
            return [fit(Text.assemble(("Traced: ", FAINT), verdict_line(subject.profile, code, 0)), width)]
        return clip([Text(f"By instruction, in a thread trace ({way}):", FAINT), *lines], width)
    return []


def add_overview(page: PageBuilder, subject: Subject, now: Shown, sources: Sources, width: int) -> None:
    code, text = now.code, min(width, 110)
    if code.kind == "trace":
        found = judge(subject.profile, code).findings
        page.add([] if found else wrap(quiet_verdict(subject.profile, code), text, GOOD))
        for finding, rows in found:
            page.gap().add(verdicts.finding_lines(finding, text), link_to(now, rows))
            for row in rows[: POINTED if finding.severity == "warn" else 1]:
                page.add([pointer(code, row)], link_to(now, [row, *code.rows["awaits"][row]]))
            source = rows and sources.line(code.rows.select(line_of()).item(rows[0], 0))
            page.add([Text.assemble(" " * 8, (printable(source), UNEXPORTED))] if source else [])
    if subject.printed:
        page.gap().add(joined(class_shares(code), text))
    elif code.cost:
        titles = instruction_spec().classes
        page.gap()
        for name, cost in code.by_class().items():
            rows = code.rows.filter(**{"class": name}).sort("cost", descending=True)["row"].to_list()
            pct = code.share(cost)
            line = Text.assemble(f"{numbers.percent(pct):>5} ", bar(pct, 20), f" {titles[name].title}")
            page.add([line], link_to(now, rows))
    loops = sorted(code.loops, key=lambda loop: (-code.total(loop), loop.first - loop.last))[:LOOPS]
    cells: list[list[Cell]] = [
        [
            f"{address_of(code, loop.first)} to {address_of(code, loop.last)}",
            numbers.percent(code.share(code.total(loop)) if code.cost else None),
            numbers.digits(loop.trips) if loop.trips else numbers.UNKNOWN,
            f"{loop.last - loop.first + 1:,}",
            f"{code.total(loop, 'spill'):,}",
        ]
        for loop in loops
    ]
    table = grid(["loop", ">share", ">trips", ">instructions", ">spills"], cells, width) if loops else []
    page.gap().add(table[:1])
    for loop, row_text in zip(loops, table[1:], strict=True):
        page.add([row_text], link_to(now, [loop.first]))
