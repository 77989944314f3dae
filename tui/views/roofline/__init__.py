"""The kernels under the roofs of one memory level and one data type."""

from typing import Any

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.analysis import roofline
from wavescope.metrics.analysis.roofline import MEASURED, Ceiling, type_of
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import FAINT, STRONG, Drawn, clip, grid, squeeze, wrap
from wavescope.tui.views.roofline.plot import CURSOR, plot
from wavescope.tui.views.subject import Choices, Export, Subject

TITLE = "Roofline"
SMALLEST_PLOT = (36, 7)
TALLEST_PLOT = 32
TABLES_FROM, TABLES_WIDTH = 140, 58
Row = dict[str, Any]


class RooflineChoices(Choices, frozen=True):
    level: str | None = None  # at first the outermost
    data_type: str | None = None  # at first the kernel's own, which follows the cursor


def adjust(subject: Subject, action: str, target: object) -> RooflineChoices:
    now = subject.chosen(RooflineChoices)
    if action == "level":
        return replace(now, level=_next([*roofline.levels(subject.profile)], now.level))
    return replace(now, data_type=_next([None, *roofline.data_types(subject.profile)], now.data_type))


def _next(ring: list[str | None], now: str | None) -> str | None:
    return ring[((ring.index(now) if now in ring else 0) + 1) % len(ring)]


def export(subject: Subject, table: str) -> Export:
    from wavescope.metrics.export.frames import roofline_frame

    if table == "roofline":
        return Export([roofline_frame(subject.evaluator, subject.scope)], of_one_kernel=False)
    ceilings, remarks = roofline.roofs(subject.profile)
    doubts = [*remarks, *(ceiling.doubt for ceiling in ceilings.values() if ceiling.doubt)]
    return Export([roofline.ceilings(subject.profile)], False, [Notice("roofline", text) for text in doubts])


def page(subject: Subject, width: int, height: int) -> Drawn:
    choices = subject.chosen(RooflineChoices)
    profile, level, chosen = (
        subject.profile,
        choices.level or next(iter(roofline.levels(subject.profile))),
        choices.data_type,
    )
    if level not in roofline.levels(profile):
        raise InputError(f"This GPU has no level {level}. It has {', '.join(roofline.levels(profile))}.")
    if chosen is not None:
        roofline.check_type(profile, chosen)
    kernels = roofline.place_kernels(subject.evaluator, subject.scope).with_columns(
        intensity=f"{level}_intensity", reason=f"{level}_reason"
    )
    own = next(kernels.filter(kernel=subject.kernel).iter_rows(named=True), None)
    if own is None or not roofline.pipes(profile):
        reason = own["reason"] if own else "this kernel did not run within the scope"
        return Drawn(TITLE, clip(wrap(f"No roofline: {reason}.", width), width))
    ceilings, remarks = roofline.roofs(profile)
    points = kernels.filter(pl.col("reason").is_null())
    # Without work of its own, the kernel is shown the roofs of the hottest one that has some.
    typical = own if own["gflops"] or points.is_empty() else points.row(0, named=True)
    pipes = sorted(roofline.pipes(profile), key=lambda pipe: (-(typical[pipe] or 0), type_of(pipe) != "fp32"))
    data_type = chosen or type_of(pipes[0])
    flats = [ceilings[pipe] for pipe in pipes if type_of(pipe) == data_type and pipe in ceilings]
    note = f"{roofline.title_of(profile, level)} · {data_type}{'' if chosen else ' (auto)'}"
    absent = _not_plotted(kernels, subject.kernel, width)
    if level not in ceilings or not flats:
        unknown = wrap("The device's peaks are unknown: name it with --device.", width)
        rows = [*_caption(own, None, width), *unknown, *absent, *_faint_lines(remarks, width)]
        return Drawn(TITLE, clip(rows, width), note=note)

    slope = ceilings[level]
    head = _caption(own, (slope, flats[0]), width)
    if own["gflops"] and type_of(pipes[0]) != data_type:
        head += wrap(f"Most of its FLOPs are {pipes[0]}, so this is not its own roof.", width)
    flats += _over_the_fastest(points, ceilings, flats)
    doubts = [flat.doubt for flat in flats if flat.doubt]
    foot = [*_faint_lines([_sources([slope, *flats]), *remarks, *doubts], width), *absent]
    plot_width = width - TABLES_WIDTH - 3 if width >= TABLES_FROM else width
    plot_height = min(max(height - len(head) - len(foot), min(height - len(head) - 1, 9)), TALLEST_PLOT)
    drawn = []
    if plot_width >= SMALLEST_PLOT[0] and plot_height >= SMALLEST_PLOT[1]:
        drawn = plot(points, subject.kernel, slope, flats, plot_width, plot_height)
    if drawn and plot_width < width:
        tables = _by_level(own, ceilings, flats[0])
        tables += _by_kernel(points, subject.kernel, slope, ceilings, plot_height - len(tables) - 1)
        tables += [Text()] * plot_height
        drawn = [Text("   ").join(pair) for pair in zip(drawn, tables, strict=False)]
    return Drawn(TITLE, clip([*head, *drawn, *foot], width), note=note)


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


def _faint_lines(sentences: list[str], width: int) -> list[Text]:
    return [row for sentence in sentences for row in wrap(sentence, width, FAINT)]


def _roof(intensity: float, slope: Ceiling, flat: Ceiling) -> float:
    return min(flat.value, slope.value * intensity)


def _caption(own: Row, roofs: tuple[Ceiling, Ceiling] | None, width: int) -> list[Text]:
    name = Text.assemble((f"◆{own['kernel']}", CURSOR), " ")
    if own["reason"]:
        said = f" is not plotted: {own['reason']}."
    else:
        rate = numbers.amount(own["gflops"], "GFLOP/s")
        said = f": {rate} at {numbers.count(own['intensity'])} FLOP/byte"
    label = squeeze(own["label"], max(width - len(name) - len(said), 16))
    rows = wrap(label + said, width, STRONG, indent=" " * len(name), hang="")
    rows[0] = name + rows[0][len(name) :]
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
    return rows + wrap(said, width)


def _sources(shown: list[Ceiling]) -> str:
    peaks = [c.title for c in shown if c.source != MEASURED]
    if len(peaks) == len(shown):
        return "Roofs: the device's theoretical peaks, not measured."
    return "Roofs: measured (roofline.csv)" + (f"; device peak for {', '.join(peaks)}." if peaks else ".")


def _not_plotted(kernels: pl.DataFrame, cursor: int, width: int) -> list[Text]:
    """A line for each reason, with as many of its kernels as fit."""
    rows = []
    for (reason,), group in kernels.drop_nulls("reason").group_by("reason", maintain_order=True):
        if group["kernel"].to_list() == [cursor]:
            continue
        if group.height == kernels.height:
            return wrap(f"That holds for all {group.height:,} kernels.", width)
        names = [
            f"{number} {squeeze(label, 24)}" for number, label in group.select("kernel", "label")[:20].rows()
        ]
        sentences = [
            f"Not plotted ({reason}): {', '.join(names[:shown])}"
            + (f" and {group.height - shown:,} more" if shown < group.height else "")
            for shown in range(len(names), 0, -1)
        ]
        rows += wrap(next((text for text in sentences if len(text) <= width), sentences[-1]), width, FAINT)
    return rows


def _by_level(own: Row, ceilings: dict[str, Ceiling], flat: Ceiling) -> list[Text]:
    rows = []
    for level in ceilings:
        if ceilings[level].kind == "memory" and not own[f"{level}_reason"]:
            intensity = own[f"{level}_intensity"]
            roof = _roof(intensity, ceilings[level], flat)
            share = numbers.percent(100 * own["gflops"] / roof)
            rows.append(
                [ceilings[level].title, numbers.count(intensity), numbers.amount(roof, flat.unit), share]
            )
    titles = [f"kernel {own['kernel']} at", ">FLOP/byte", ">roof", ">of roof"]
    return [*grid(titles, rows, TABLES_WIDTH), Text()] if rows else []


def _by_kernel(
    points: pl.DataFrame, cursor: int, slope: Ceiling, ceilings: dict[str, Ceiling], most: int
) -> list[Text]:
    """The hottest kernels and the cursor's, each against the roof of the pipe that does most of its work."""
    shown = points.sort(pl.col("kernel") != cursor, "kernel").head(max(most, 1)).sort("kernel")
    rows: list[list[Text | str]] = []
    for row in shown.iter_rows(named=True):
        pipe = _main_pipe(row)
        roof = _roof(row["intensity"], slope, ceilings[pipe]) if pipe in ceilings else None
        number = Text(f"◆{cursor}", CURSOR) if row["kernel"] == cursor else str(row["kernel"])
        rate, share = numbers.amount(row["gflops"], "GFLOP/s"), roof and 100 * row["gflops"] / roof
        rows.append([number, row["label"], numbers.count(row["intensity"]), rate, numbers.percent(share)])
    titles = [">#", "kernel", ">FLOP/byte", ">rate", ">own roof"]
    return grid(titles, rows, TABLES_WIDTH, flexible=1) if rows else []
