"""A trace over time: lanes for steps, ranges, the host and each stream."""

import math
from itertools import groupby
from typing import Any

import polars as pl
from msgspec.structs import replace
from rich.cells import cell_len
from rich.text import Text

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.collectives import collective_calls
from wavescope.metrics.analysis.run.timeline import Lane, Timeline, timeline
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render import numbers
from wavescope.tui.render.canvas import Canvas
from wavescope.tui.render.layout import ACCENT, FAINT, GOOD, STRONG, first_cells, fit, sides, squeeze, wrap
from wavescope.tui.render.page import Gap, Page, Picture, Prose
from wavescope.tui.views.own_keys import OWN_KEYS
from wavescope.tui.views.subject import Choices, Link, Subject

TITLE = "Timeline"
MISSING = "This profile has no timeline. Record has the command for a trace."
GUTTER, TICK_CELLS, LEAST_LABEL = 10, 9, 5
STEPS_ACROSS, ZOOM, NARROWEST_NS = 64, 2, 400
DENSITY = "░▒▓█"
# A cell that is busy for less than this share gets only a thin mark, so that idle time looks empty.
NEARLY_IDLE = 0.1
STYLES = {"compute": GOOD, "communication": "yellow", "copy": ACCENT, None: "blue"}
CHOSEN = "magenta"


class Window(Choices, frozen=True):
    """The stretch on screen, and the cursor. A new scope starts over."""

    scope: object = None
    start: int = 0
    span: int = 0
    at: int = 0
    lane: int = 0


def has_data(subject: Subject) -> bool:
    return subject.profile.is_trace


def usable_keys(subject: Subject) -> set[str]:
    actions = {key.action for key in OWN_KEYS["timeline"]}
    if len(timeline(subject.profile, subject.scope).lanes) < 2:
        actions -= {"lane-down", "lane-up"}
    return actions - {"call-next", "call-back"} if subject.number is None else actions


def _scope_key(subject: Subject) -> object:
    return subject.scope.ranks, subject.scope.gpus, subject.scope.within


def _whole(subject: Subject, lanes: Timeline) -> Window:
    start, end = lanes.extent_of(subject.scope)
    busiest = max(
        range(len(lanes.lanes)),
        key=lambda n: lanes.lanes[n].on_gpu * lanes.lanes[n].records.height,
        default=0,
    )
    return Window(_scope_key(subject), start, end - start, (start + end) // 2, busiest)


def _window(subject: Subject, lanes: Timeline) -> Window:
    chosen = subject.chosen(Window)
    return chosen if chosen.scope == _scope_key(subject) else _whole(subject, lanes)


def moment_of(subject: Subject, gpu: int | None, start: int, length: int) -> Link:
    """Leads to the timeline, around a gap."""

    def choices() -> Window:
        lanes = timeline(subject.profile, subject.scope).lanes
        lane = next(n for n, each in enumerate(lanes) if each.on_gpu and each.gpu == gpu)
        return Window(
            _scope_key(subject), start - length, max(3 * length, NARROWEST_NS), start + length // 2, lane
        )

    return Link(view="timeline", choices=choices, label="timeline")


def adjust(subject: Subject, action: str, target: object) -> Window:
    if not subject.profile.is_trace or not (lanes := timeline(subject.profile, subject.scope)).lanes:
        return Window()
    now, direction = _window(subject, lanes), -1 if action.endswith(("left", "up", "out", "back")) else 1
    low, high = lanes.extent
    at, lane, span, start = now.at, now.lane, now.span, now.start
    match action.partition("-")[0]:
        case "reset":
            return _whole(subject, lanes)
        case "lane":
            lane = min(max(lane + direction, 0), len(lanes.lanes) - 1)
        case "cursor":
            at += direction * max(span // STEPS_ACROSS, 1)
        case "pan":
            at, start = (time + direction * span // 2 for time in (at, start))
        case "zoom":
            span = min(max(int(span / ZOOM**direction), NARROWEST_NS), max(high - low, span))
            start = max(min(at - (at - start) * span // now.span, high - span), min(low, start))
        case "record":
            at = lanes.lanes[lane].neighbour(at, direction) or at
        case "gap":
            lane = lane if lanes.lanes[lane].on_gpu else _whole(subject, lanes).lane
            at = lanes.next_gap(lanes.lanes[lane].gpu, at, direction, span / STEPS_ACROSS) or at
        case "call" if subject.number is not None:
            at, lane = lanes.next_call(subject.kernel, at, direction) or (at, lane)
    # The host starts before the GPU does, so there is room on both sides.
    at = min(max(at, 2 * low - high), 2 * high - low)
    return replace(
        now, start=start if start <= at < start + span else at - span // 2, span=span, at=at, lane=lane
    )


def page(subject: Subject, width: int, height: int) -> Page:
    if not subject.profile.is_trace or not (lanes := timeline(subject.profile, subject.scope)).lanes:
        return Page(TITLE, [Prose(MISSING)])
    now, gutter = (
        _window(subject, lanes),
        min(max(len(lane.title) for lane in lanes.lanes) + 2, max(GUTTER, width // 8)),
    )
    count = max(width - gutter, 4)
    edges = pl.Series([now.start + max(now.span, count) * n // count for n in range(count + 1)])
    cursor = min(max(edges.search_sorted(now.at, "right") - 1, 0), count - 1)
    room = len(lanes.lanes) if subject.printed else max(height - 5, 1)
    # The lane below the cursor's is shown too, if there is room for both.
    first = min(max(now.lane - room + 2, 0), now.lane, max(len(lanes.lanes) - room, 0))
    rows = [_axis(edges, lanes.extent[0], gutter, None if subject.printed else cursor)]
    under: dict[str, Any] = {}
    for number, lane in list(enumerate(lanes.lanes))[first : first + room]:
        cells, here = (
            lane.cells(edges).with_columns(unrecorded=lanes.unrecorded(lane, edges)).to_dicts(),
            number == now.lane and not subject.printed,
        )
        under = cells[cursor] if here else under
        title = fit(Text(f"{'›' if here else ' '}{lane.title}", STRONG if here else FAINT), gutter)
        rows.append(Text.assemble(title, _strip(subject, lanes, cells, cursor if here else None)))
    peers = f" and {len({lane.peer for lane in lanes.peers})} more, on its clock" if lanes.peers else ""
    rank = f"rank {lanes.rank.rank}{peers} · " if len(subject.profile.ranks) > 1 else ""
    hidden = f" · {len(lanes.lanes) - room} more lanes" if len(lanes.lanes) > room else ""
    note = f"{rank}{numbers.duration(now.span)} across{hidden}"
    if subject.printed:
        return Page(TITLE, [Picture(rows)], note)
    lane = lanes.lanes[now.lane]
    # After a jump, the cursor means the record that starts there, and not the largest in its cell.
    exact = lane.cells(pl.Series([now.at, now.at + 1])).row(0, named=True)
    idle = (
        lane.on_gpu and (gap := lanes.gap_at(lane.gpu, now.at)) and (gap["start"] + gap["end"]) // 2 == now.at
    )
    said, target = _describe(
        subject, lanes, lane, exact if idle or exact["record"] is not None else under, now.at, width
    )
    legend = Picture([Text(), _legend(subject, width)], keep=1)
    return Page(TITLE, [Picture(rows), Gap(keep=2), Picture(said, target=target), legend], note)


def _legend(subject: Subject, width: int) -> Text:
    """The kernel's name gets the room that the rest leaves."""
    roles = (Text.assemble(("█", style), (f" {role}", FAINT)) for role, style in STYLES.items() if role)
    legend = Text("  ").join([*roles, Text("░▒▓ partly  blank idle", FAINT)])
    room = width - legend.cell_len - len("█   ")
    if subject.number is not None and room >= LEAST_LABEL:
        name = printable(squeeze(subject.profile.kernels[subject.number].label, room))
        legend = Text.assemble(("█", CHOSEN), (f" {name}  ", FAINT), legend)
    return fit(legend, width)


def _round_step(least_ns: float) -> int:
    """The next of 1, 2, 5, 10, 20 and so on."""
    power: int = 10 ** max(math.floor(math.log10(least_ns)), 0)
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least_ns)


def _shade(busy: float) -> str:
    return "▏" if busy < NEARLY_IDLE else DENSITY[min(int(busy * 3.2), 3)]


def _axis(edges: pl.Series, origin: int, gutter: int, cursor: int | None) -> Text:
    canvas = Canvas(len(edges) - 1, 1)
    scale, unit = next(
        (s, u)
        for s, u in ((1e9, "s"), (1e6, "ms"), (1e3, "µs"))
        if max(abs(edges[0] - origin), abs(edges[-1] - origin)) >= s or u == "µs"
    )
    start, span, cells = edges[0] - origin, edges[-1] - edges[0], len(edges) - 1
    step = _round_step(span * TICK_CELLS / cells)
    places = max(0, -math.floor(math.log10(step / scale) + 1e-9))
    if cursor is not None:
        canvas.claim(cursor, 0, "▼", f"{STRONG} {ACCENT}")
    for tick in range(-(-start // step) * step, start + span, step):
        canvas.claim((tick - start) * cells // span, 0, f"│{tick / scale:.{places}f}", FAINT)
    return Text.assemble(fit(Text(f" {unit}", FAINT), gutter), canvas.lines()[0])


def _name(subject: Subject, lanes: Timeline, cell: dict[str, Any]) -> str:
    if "operation" not in cell:
        return str(cell["name"])
    if cell["kernel"] is not None:
        return str(subject.profile.kernels[cell["kernel"]].label)
    return str(
        (cell["name"] if "name" in cell else lanes.rank.operations["name"][cell["operation"]]) or "copy"
    )


def _strip(subject: Subject, lanes: Timeline, cells: list[dict[str, Any]], cursor: int | None) -> Text:
    """A record that is wide enough carries its name. Elsewhere the shade says how busy the lane is."""
    strip = Text()
    for record, same in groupby(cells, key=lambda cell: cell["record"]):
        run = list(same)
        chosen = subject.number is not None and run[0].get("kernel") == subject.number
        style = CHOSEN if chosen else STYLES[run[0].get("role")]
        if record is None:
            strip.append("".join("?" if cell["unrecorded"] else " " for cell in run), FAINT)
        elif len(run) >= LEAST_LABEL:
            name = printable(_name(subject, lanes, run[0]).replace("ProfilerStep#", "step "))
            label = first_cells(f"▏{name}", len(run))
            strip.append(label, f"reverse {style}").append("█" * (len(run) - cell_len(label)), style)
        else:
            strip.append("".join(_shade(cell["busy"]) for cell in run), style)
    if cursor is None:
        return strip
    return Text.assemble(fit(strip[:cursor], cursor), ("┃", STRONG), strip[cursor + 1 :])


def _waiting(subject: Subject, rank: int, cell: dict[str, Any]) -> str:
    """For a collective that is matched across ranks."""
    if cell["role"] != "communication":
        return ""
    calls = collective_calls(subject.profile).drop_nulls("match")
    if (own := calls.filter(rank=rank, operation=cell["operation"])).is_empty():
        return ""
    call = own.row(0, named=True)
    last = calls.filter(match=call["match"]).drop_nulls("lead_ns")["rank"]
    wait, transfer = (numbers.duration(call[name]) for name in ("wait_ns", "transfer_ns"))
    if call["lead_ns"]:
        return f"This rank came last, by {numbers.duration(call['lead_ns'])}. The transfer took {transfer}."
    return f"It waited {wait}{f' for rank {last[0]}' if len(last) else ''}, and the transfer took {transfer}."


def _describe(
    subject: Subject, lanes: Timeline, lane: Lane, cell: dict[str, Any], at: int, width: int
) -> tuple[list[Text], Any]:
    """What is under the cursor and who launched it, and where Enter leads."""
    rank = lanes.rank

    def headline(name: str, start: int, end: int) -> Text:
        when = f"{numbers.duration(end - start)}, at {numbers.duration(start - lanes.extent[0])}"
        return sides(
            Text(printable(squeeze(name, width - len(when) - 1)), STRONG), Text(when), min(width, 120)
        )

    if lane.peer is not None:
        opens = replace(subject.scope, ranks=(lane.peer,))
        if cell["record"] is None:
            return [fit(Text(f"Nothing here. Open rank {lane.peer} for its gaps.", FAINT), width)], opens
        waited = wrap(_waiting(subject, lane.peer, cell), width)
        return [headline(_name(subject, lanes, cell), cell["start"], cell["end"]), *waited[:2]], opens
    if cell["record"] is None:
        if not (lane.on_gpu and (gap := lanes.gap_at(lane.gpu, at))):
            return [
                Text(
                    "Another lane of this GPU is busy."
                    if lane.on_gpu and lanes.extent[0] <= at < lanes.extent[1]
                    else "Nothing here.",
                    FAINT,
                )
            ], None
        if gap["cause"] is None:
            said = Text("The recording was paused, or lacks the work that was launched.", FAINT)
            return [headline("Unrecorded", gap["start"], gap["end"]), fit(said, width)], None
        ending = rank.operations["thread"].slice(
            rank.operations["start"].search_sorted(gap["end"], "left"), 1
        )
        inside = rank.names_open(ending[0], at)
        lines = wrap(f"The host was in {' › '.join(inside)}" if inside else "", width)[:2]
        return [headline(f"Idle: {trace_spec().gaps[gap['cause']]}", gap["start"], gap["end"]), *lines], None
    lines = [headline(_name(subject, lanes, cell), cell["start"], cell["end"])]
    if not lane.on_gpu:
        inside = [name for name in rank.names_open(cell["thread"], at) if name != cell["name"]]
        return lines + wrap(" › ".join(inside), width, FAINT)[:2], None
    operation = rank.operations.row(cell["operation"], named=True)
    if split := _waiting(subject, rank.rank or 0, cell):
        lines += wrap(split, width)[:2]
    elif operation["at"] is None:
        lines += wrap("Its launch is not in the trace.", width, FAINT)
    else:
        call = [rank.calls["name"][operation["call"]]] if operation["call"] is not None else []
        chain = " › ".join([*rank.names_open(operation["thread"], operation["at"]), *call])
        earlier = numbers.duration(max(cell["start"] - operation["at"], 0))
        lines += wrap(squeeze(f"Launched {earlier} earlier by {chain}", 2 * width - 20), width)[:2]
    return lines, None if cell["kernel"] is None else subject.profile.kernels[cell["kernel"]]
