"""The kernels under the roofs of one memory level and one data type."""

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis import roofline
from wavescope.metrics.analysis.roofline import MEASURED, Ceiling, type_of
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import FAINT, STRONG, squeeze, wrap
from wavescope.tui.render.page import Block, Gap, Page, Picture, Prose
from wavescope.tui.render.table import Col, Row, Table
from wavescope.tui.views.roofline.plot import CURSOR, plot
from wavescope.tui.views.subject import Choices, Link, Subject

TITLE = "Roofline"
MISSING = "A roofline needs counted FLOPs, and there are none here."
# A terminal of 30 rows leaves a tab this many. In fewer, a plot is too coarse to read.
PLOT_FROM_HEIGHT = 26
NARROWEST_PLOT, LEAST_PLOT_ROWS = 36, 15
TALLEST_PLOT = 32
WIDEST_PLOT, LISTED_KERNELS = 140, 10
_ROOF_SCHEMA = {"roof": str, "pct": float, "rate": float, "peak": float, "unit": str, "intensity": float}


class RooflineChoices(Choices, frozen=True):
    level: str | None = None  # at first the outermost
    data_type: str | None = None  # at first the kernel's own, which follows the cursor


def has_data(subject: Subject) -> bool:
    if not (subject.profile.counters and roofline.pipes(subject.profile)):
        return False
    flops = Metric(roofline.FLOPS, roofline.FLOPS, roofline.FLOPS)
    return bool(subject.evaluator.values([flops], subject.selection)[0].value)


def usable_keys(subject: Subject) -> list[str]:
    return ["level", "type"] if _counted_levels(subject)[1:] else ["type"]


def _counted_levels(subject: Subject) -> list[str | None]:
    """The levels at which some kernel can be placed."""
    kernels = roofline.place_kernels(subject.evaluator, subject.scope)
    return [level for level in roofline.levels(subject.profile) if kernels[f"{level}_reason"].has_nulls()]


def adjust(subject: Subject, action: str, target: object) -> RooflineChoices:
    now = subject.chosen(RooflineChoices)
    if action == "level":
        return replace(now, level=_next(_counted_levels(subject) or [None], now.level))
    return replace(now, data_type=_next([None, *roofline.data_types(subject.profile)], now.data_type))


def _next(ring: list[str | None], now: str | None) -> str | None:
    return ring[((ring.index(now) if now in ring else 0) + 1) % len(ring)]


def _rate_doubts(subject: Subject, kernel: int) -> list[str]:
    rate = triage(subject.evaluator, subject.scope)[kernel].roofline
    return [f"This kernel's rate: {note}." for note in rate.notes] if rate else []


def page(subject: Subject, width: int, height: int) -> Page:
    choices = subject.chosen(RooflineChoices)
    profile, chosen = subject.profile, choices.data_type
    level = choices.level or next(iter(roofline.levels(profile)))
    if level not in roofline.levels(profile):
        raise InputError(f"This GPU has no level {level}. It has {', '.join(roofline.levels(profile))}.")
    if chosen is not None:
        roofline.check_type(profile, chosen)
    kernels = roofline.place_kernels(subject.evaluator, subject.scope).with_columns(
        intensity=f"{level}_intensity", reason=f"{level}_reason"
    )
    number = subject.number
    if number is None:
        number = kernels["kernel"][kernels["reason"].is_null().arg_max() or 0]
    own = next(kernels.filter(kernel=number).iter_rows(named=True), None)
    if own is None or not roofline.pipes(profile):
        reason = own["reason"] if own else "this kernel did not run within the scope"
        return Page(TITLE, [Prose(f"No roofline: {reason}.")])
    ceilings, remarks = roofline.roofs(profile)
    points = kernels.filter(pl.col("reason").is_null())
    # Without work of its own, the kernel is shown the roofs of the hottest one that has some.
    typical = own if own["gflops"] or points.is_empty() else points.row(0, named=True)
    pipes = sorted(roofline.pipes(profile), key=lambda pipe: (-(typical[pipe] or 0), type_of(pipe) != "fp32"))
    data_type = chosen or type_of(pipes[0])
    flats = [ceilings[pipe] for pipe in pipes if type_of(pipe) == data_type and pipe in ceilings]
    note = f"{roofline.title_of(profile, level)} · {data_type}{'' if chosen else ' (auto)'}"
    absent = _not_plotted(kernels, number, width)
    if level not in ceilings or not flats:
        lacking = f"No peak is known for {roofline.title_of(profile, level) if flats else data_type}."
        unknown = Prose(lacking if ceilings else "The device's peaks are unknown: name it with --device.")
        return Page(TITLE, [*_caption(own, None, width), unknown, *_faint([*absent, *remarks])], note)

    slope = ceilings[level]
    head = _caption(own, (slope, flats[0]), width)
    if own["gflops"] and type_of(pipes[0]) != data_type:
        head.append(Prose(f"Most of its FLOPs are {pipes[0]}, so this is not its own roof."))
    flats += _over_the_fastest(points, ceilings, flats)
    remarks = [*remarks, *_rate_doubts(subject, number)]
    foot = _faint([_sources([slope, *flats]), *remarks, *(flat.doubt or "" for flat in flats), *absent])
    blocks: list[Block] = [*head, Gap()]
    for table in (_by_roof(own, ceilings), _by_kernel(points, number, slope, ceilings)):
        blocks += [table, Gap()] if table.frame.height else []
    if subject.printed or height >= PLOT_FROM_HEIGHT:
        # The plot leaves room for the rows of the roofs, and the other kernels' rows may scroll.
        taken = sum(len(wrap(each.text, width)) for each in head) + len(roofline.levels(profile)) + 6
        size = min(width, WIDEST_PLOT), min(max(height - taken, LEAST_PLOT_ROWS), TALLEST_PLOT)
        if width >= NARROWEST_PLOT:
            blocks.insert(len(head), Picture(plot(points, number, slope, flats, *size)))
    return Page(TITLE, [*blocks, *foot], note)


def _main_pipe(row: Row) -> str:
    """Only the columns of pipes have names of two words."""
    return max((name for name in row if " " in name), key=lambda name: row[name] or 0)


def _over_the_fastest(
    points: pl.DataFrame, ceilings: dict[str, Ceiling], flats: list[Ceiling]
) -> list[Ceiling]:
    """The roof of a kernel that another data type lifts above those drawn."""
    above = points.filter(pl.col("gflops") > max(flat.value for flat in flats)).top_k(1, by="gflops")
    pipes = map(_main_pipe, above.iter_rows(named=True))
    return [ceilings[pipe] for pipe in pipes if pipe in ceilings and ceilings[pipe] not in flats]


def _faint(sentences: list[str]) -> list[Prose]:
    return [Prose(sentence, FAINT) for sentence in sentences]


def _roof(intensity: float, slope: Ceiling, flat: Ceiling) -> float:
    return min(flat.value, slope.value * intensity)


def _caption(own: Row, roofs: tuple[Ceiling, Ceiling] | None, width: int) -> list[Prose]:
    name = f"◆{own['kernel']} "
    if own["reason"]:
        said = f" is not plotted: {own['reason']}."
    else:
        rate = numbers.amount(own["gflops"], "GFLOP/s")
        said = f": {rate} at {numbers.count(own['intensity'])} FLOP/byte"
    label = squeeze(own["label"], max(width - len(name) - len(said), 16))
    rows = [Prose(name + label + said, STRONG)]
    if own["reason"] or roofs is None:
        return rows
    slope, flat = roofs
    roof = _roof(own["intensity"], slope, flat)
    cause = f"{slope.title} bandwidth" if roof < flat.value else f"the {flat.name} rate"
    share = 100 * own["gflops"] / roof
    said = f"{numbers.percent(share)} of its roof, {numbers.amount(roof, flat.unit)}, which {cause} sets."
    if flat.packed and roof == flat.value and share <= 55:
        said += " A packed instruction counts as one, so with those the true rate is up to twice this."
    if share > 105:
        said += " Counted bytes or FLOPs can exceed real ones, and a benchmark can fall short."
    return [*rows, Prose(said)]


def _sources(shown: list[Ceiling]) -> str:
    peaks = [c.title for c in shown if c.source != MEASURED]
    if len(peaks) == len(shown):
        return "Roofs: the device's theoretical peaks, not measured."
    return "Roofs: measured (roofline.csv)" + (f"; device peak for {', '.join(peaks)}." if peaks else ".")


def _not_plotted(kernels: pl.DataFrame, cursor: int, width: int) -> list[str]:
    """A line for each reason, with as many of its kernels as fit."""
    rows = []
    for (reason,), group in kernels.drop_nulls("reason").group_by("reason", maintain_order=True):
        if group["kernel"].to_list() == [cursor]:
            continue
        if group.height == kernels.height:
            return [f"That holds for all {group.height:,} kernels."]
        names = [
            f"{number} {squeeze(label, 24)}" for number, label in group.select("kernel", "label")[:20].rows()
        ]
        sentences = [
            f"Not plotted ({reason}): {', '.join(names[:shown])}"
            + (f" and {group.height - shown:,} more" if shown < group.height else "")
            for shown in range(len(names), 0, -1)
        ]
        rows.append(next((text for text in sentences if len(text) <= width), sentences[-1]))
    return rows


def _by_roof(own: Row, ceilings: dict[str, Ceiling]) -> Table:
    """The share of each roof that the kernel reaches: of a pipe's rate, or of a level's bandwidth."""
    work = {name: own[name] for name in own if " " in name and own[name]} if own["gflops"] else {}
    rows = []
    for name, ceiling in ceilings.items():
        if ceiling.kind == "memory" and not own[f"{name}_reason"]:
            intensity = own[f"{name}_intensity"]
            rate = own["gflops"] / intensity
        elif name in work:
            intensity, rate = None, own["gflops"] * work[name] / sum(work.values())
        else:
            continue
        rows.append(
            (ceiling.title or name, 100 * rate / ceiling.value, rate, ceiling.value, ceiling.unit, intensity)
        )
    frame = pl.DataFrame(rows, _ROOF_SCHEMA, orient="row").sort("pct", descending=True)
    columns = [
        Col("roof", "roof", kind="text"),
        Col("pct", "reached"),
        Col("pct", kind="bar", keep=1),
        Col("rate", "rate", draw=lambda row: numbers.amount(row["rate"], row["unit"])),
        Col("peak", "peak", draw=lambda row: numbers.amount(row["peak"], row["unit"])),
        Col("intensity", "FLOP/byte", keep=2),
    ]
    # It has no name, so that sorting and exporting take the kernels' table.
    return Table(frame, columns)


def _by_kernel(points: pl.DataFrame, cursor: int, slope: Ceiling, ceilings: dict[str, Ceiling]) -> Table:
    """Each kernel against the roof of the pipe that does most of its work."""
    pipes = [name for name in points.columns if " " in name]
    most = pl.max_horizontal(pipes)
    flat = pl.coalesce(
        pl.when(pl.col(pipe) == most).then(
            pl.lit(ceilings[pipe].value if pipe in ceilings else None, pl.Float64)
        )
        for pipe in pipes
    )
    roof = pl.min_horizontal(flat, slope.value * pl.col("intensity"))
    frame = points.with_columns(_roof_pct=pl.when(flat.is_not_null()).then(100 * pl.col("gflops") / roof))
    columns = [
        Col("kernel", "#", lambda number: Text(f"◆{number}", CURSOR) if number == cursor else str(number)),
        Col("label", "kernel", kind="name"),
        Col("intensity", "FLOP/byte"),
        Col("gflops", "rate", lambda rate: numbers.amount(rate, "GFLOP/s")),
        Col("_roof_pct", "own roof"),
    ]
    return Table(
        frame,
        columns,
        lambda row: Link(kernel=row["kernel"], label="kernel"),
        "roofline",
        most=LISTED_KERNELS,
    )
