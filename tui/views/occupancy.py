"""What limits a launch's occupancy, and what another amount of each resource would give."""

from collections.abc import Sequence

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.families.targets import chips_of
from wavescope.metrics.analysis.code.resources import may_spill
from wavescope.metrics.analysis.occupancy import Occupancy, as_recorded
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.analysis.triage.what_if import Chip, Launch
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import LAUNCH
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import (
    ACCENT,
    ALERT,
    FAINT,
    STRONG,
    bar,
    clip,
    fit,
)
from wavescope.tui.render.page import Block, Gap, Page, Picture, Prose
from wavescope.tui.render.table import Col, Table
from wavescope.tui.render.uprights import labels_at, uprights, with_scale
from wavescope.tui.views.subject import Choices, Subject

TITLE = "Occupancy"
MISSING = "Occupancy needs the GPU (--device) and this kernel's registers, LDS and workgroup size."
TRIED = "bold yellow"
TEXT_WIDTH, LEAST_CURVE, SCALE_WIDTH = 140, 24, 5
_REQUIRED = ("vgprs", "lds_bytes", "workgroup_size")


class OccupancyChoices(Choices, frozen=True):
    resource: str | None = None  # the one to vary; at first the one that limits
    kernel: int | None = None  # the amounts are tried on this kernel only
    amounts: dict[str, int] = {}


def has_data(subject: Subject) -> bool:
    chip = Chip(subject.profile.catalogue, subject.profile.device)
    return bool(chip.modelled and chip.fit(_launch(subject)[0]))


def usable_keys(subject: Subject) -> tuple[str, ...]:
    if not has_data(subject):
        return ()
    varying = ("resource", "less", "more")
    return (*varying, "reset") if _changes(subject, _launch(subject)[0]) else varying


def page(subject: Subject, width: int, height: int) -> Page:
    chip, label = Chip(subject.profile.catalogue, subject.profile.device), subject.timed_kernel().label
    real, shapes = _launch(subject)
    actual = chip.fit(real) if chip.modelled else None
    if actual is None:
        return Page(TITLE, [Prose(_why_unknown(chip, real, subject.profile.ran))], label)
    doubts = subject.profile.notes_about(LAUNCH, subject.kernel)
    actual = as_recorded(actual, subject.profile, subject.kernel, doubts)
    spills = may_spill(subject.profile, subject.kernel, real["scratch_bytes"])
    actual = actual.given_spills(spills)
    changes = _changes(subject, real)
    launch = {**real, **changes}
    shown = (changes and chip.fit(launch)) or actual
    if changes and "lds_bytes" not in changes:
        shown = as_recorded(shown, subject.profile, subject.kernel, actual.doubts)
    shown = shown.given_spills(spills)
    gauges = ([("what if", shown.pct)] if changes else []) + [("theoretical", actual.pct)]
    before = subject.baseline()
    was = _launch(before)[0] if before else None
    if before and (old := triage(before.evaluator, before.scope)[before.kernel].occupancy):
        gauges.append(("baseline", old.pct))
    metrics = [subject.profile.catalogue.metrics[key] for key in ("occupancy.achieved", "kernel.overhead")]
    achieved, overhead = subject.evaluator.values(metrics, subject.selection)
    diluted = (
        achieved.value is not None
        and (overhead.value or 0) > subject.profile.catalogue.rulebook.thresholds.overhead
    )
    stretched = f"the counters ran {numbers.factor(overhead.value)} as long as the kernel"
    notes = [
        f"Achieved reads low: {stretched}." if diluted else "",
        _consequence(subject, actual, achieved.value),
        f"Achieved is unknown: {achieved.unavailable}." if achieved.value is None else "",
        *(f"Achieved is in doubt: {note}." for note in achieved.notes),
        f"The costliest of {shapes} launch shapes; achieved is over all of them." if shapes > 1 else "",
    ]
    resource = subject.chosen(OccupancyChoices).resource or limiting_resource(chip, actual)
    tried = ", ".join(
        f"{chip.resources[r].title} {_amount(r, real[r])} → {_amount(r, launch[r])}" for r in changes
    )
    gauges_shown = [*gauges, ("achieved", achieved.value)]
    blocks = launch_blocks(chip, launch, shown, (width, height), gauges_shown, resource, notes, tried, was)
    # A build may hold a kernel for several chips.
    title = TITLE if subject.profile.ran else f"{TITLE} on {chip.device.arch}"
    return Page(f"{title}: what if" if changes else title, blocks, label)


def adjust(subject: Subject, action: str, target: object) -> OccupancyChoices:
    chosen = subject.chosen(OccupancyChoices)
    chip, real = Chip(subject.profile.catalogue, subject.profile.device), _launch(subject)[0]
    if action == "reset" or not (actual := chip.modelled and chip.fit(real)):
        return replace(chosen, amounts={})
    resource = chosen.resource or limiting_resource(chip, actual)
    if action == "resource":
        names = list(chip.resources)
        return replace(chosen, resource=names[(names.index(resource) + 1) % len(names)])
    changes = _changes(subject, real)
    launch = {**real, **changes}
    now, own = launch[resource] or 0, real[resource] or 0
    stops = {*chip.stops(launch, resource), own}
    if action == "more":
        changes[resource] = min((stop for stop in stops if stop > now), default=now)
    else:
        changes[resource] = max((stop for stop in stops if stop < now), default=now)
    return replace(chosen, kernel=subject.kernel, amounts=changes)


def _launch(subject: Subject) -> tuple[Launch, int]:
    """The shape with the most time, and how many shapes there are."""
    shapes = subject.profile.shapes(subject.selection)
    if shapes.is_empty():  # the kernel list has yet to follow a new scope
        shapes = subject.profile.shapes(Selection(kernels=(subject.kernel,)))
    return shapes.row(0, named=True), shapes.height


def _changes(subject: Subject, real: Launch) -> dict[str, int]:
    chosen = subject.chosen(OccupancyChoices)
    return {
        r: n for r, n in chosen.amounts.items() if chosen.kernel == subject.kernel and n != (real[r] or 0)
    }


def _why_unknown(chip: Chip, launch: Launch, ran: bool) -> str:
    if not chip.modelled:
        arch = chip.device.arch
        if arch and arch not in (chips := chips_of(arch)):
            return f"Code for {arch} runs on {', '.join(chips)}: name one with --device."
        return (
            f"There is no occupancy model for {arch}."
            if arch
            else "The GPU is unknown: name it with --device."
        )
    missing = [r for r in _REQUIRED if launch[r] is None or (launch[r] == 0 and r != "lds_bytes")]
    titles = ", ".join(chip.resources[r].title for r in missing) or "resources"
    if not ran:
        return f"What limits occupancy is unknown without this kernel's {titles}. Try `wavescope occupancy`."
    return (
        f"Occupancy is unknown: the profile does not record this kernel's {titles}. Collect a counter with "
        "`wavescope record`, or give the compiler's figures to `wavescope occupancy`."
    )


def _consequence(subject: Subject, actual: Occupancy, achieved: float | None) -> str:
    """Whether more waves would help."""
    verdicts, book = triage(subject.evaluator, subject.scope), subject.profile.catalogue.rulebook
    if subject.kernel not in verdicts or min(actual.pct, achieved or 100) >= 75:
        return ""
    verdict = verdicts[subject.kernel]
    bound, rules = verdict.bound, {finding.rule for finding in verdict.findings}
    if "low-occupancy" in rules:
        return "Too few waves are this kernel's cause, so more should help."
    if bound.pct is not None and bound.unit in book.units:
        busy = f"{book.units[bound.unit].title} is {numbers.percent(bound.pct)} busy"
        if bound.pct >= book.thresholds.high_pct:
            return f"Low occupancy is no problem while a unit is saturated: {busy}."
        return f"{busy} already, so more waves could gain {numbers.factor(100 / bound.pct)} at most."
    if "small-grid" in rules:
        return "The grid is too small to fill the GPU, so freeing resources adds no waves."
    if verdict.cause.steady.id == "unknown":
        return "The cause is unknown, and so is whether more waves would help."
    return "The number of waves is not this kernel's cause."


def limiting_resource(chip: Chip, occupancy: Occupancy) -> str:
    return next((name for name, each in chip.resources.items() if each.limiter == occupancy.limiter), "vgprs")


def launch_blocks(
    chip: Chip,
    launch: Launch,
    occupancy: Occupancy,
    size: tuple[int, int],
    gauges: Sequence[tuple[str, float | None]],
    resource: str,
    notes: Sequence[str] = (),
    tried: str = "",
    baseline: Launch | None = None,
) -> list[Block]:
    """`gauges` are titled shares of the wave slots, and `tried` says how a what-if differs."""
    width, height = min(size[0], TEXT_WIDTH), size[1]
    remarks = [Prose(remark, FAINT) for remark in (*chip.caveats(launch, occupancy), *notes) if remark]
    table = _table(chip, launch, occupancy, resource, baseline)
    # The curve gets the rows that the gauges, the table and two lines for each sentence leave.
    tall = min(max(height - len(gauges) - table.frame.height - 2 * len(remarks) - 8, 3), 16)
    return [
        Prose(f"What if (not measured): {tried}" if tried else "", TRIED),
        Prose(_headline(chip, launch, occupancy), STRONG),
        Picture(clip((_gauge(chip, title, pct, width) for title, pct in gauges), width)),
        Gap(keep=2),
        table,
        Gap(keep=1),
        *remarks,
        Gap(keep=1),
        Picture(
            clip(_curve(chip, launch, occupancy, resource, (width, tall)), width)
            if width >= LEAST_CURVE
            else []
        ),
    ]


def _headline(chip: Chip, launch: Launch, occupancy: Occupancy) -> str:
    if reason := chip.misfit(launch, occupancy):
        return f"This launch does not fit {chip.device.model or chip.device.arch}: {reason}."
    if occupancy.limiter == "workgroups" and (better := chip.better_workgroup(launch, occupancy)):
        waves = better[1].waves_per_cu / chip.figure("simds")
        return f"Occupancy is limited by the workgroup size: {better[0]} gives {waves:g} waves per SIMD."
    return occupancy.describe()


def _gauge(chip: Chip, title: str, pct: float | None, width: int) -> Text:
    if pct is None:
        return Text.assemble(fit(title, 12), fit(numbers.UNKNOWN, 5, right=True))
    slots = chip.figure("cu_wave_slots")
    waves = pct * slots / 100
    counts = (
        f" {round(waves, 1):>4g} of {slots} waves per CU, {round(waves / chip.figure('simds'), 2):g} per SIMD"
    )
    meter = bar(pct, min(width - 58, 60), TRIED if title == "what if" else ACCENT)
    return Text.assemble(fit(title, 12), fit(_share(pct), 5, right=True), " ", meter, (counts, FAINT))


def _share(pct: float) -> str:
    return f"{round(pct, 1):g}%"


def _amount(resource: str, amount: int | None) -> str:
    if amount is None:
        return numbers.UNKNOWN
    if resource != "lds_bytes":
        return str(amount)
    # Exact, since a byte more can cost a workgroup.
    return f"{amount / 1024:g} KiB" if amount and amount % 256 == 0 else f"{amount} B"


def _table(chip: Chip, launch: Launch, occupancy: Occupancy, chosen: str, baseline: Launch | None) -> Table:
    frame = pl.DataFrame(
        {
            "resource": name,
            "base": baseline and baseline[name],
            "uses": launch[name],
            "allows_pct": 100 * waves / chip.figure("cu_wave_slots") if launch[name] else None,
            "limits": bool(launch[name]) and occupancy.limiter != "none" and waves == occupancy.waves_per_cu,
        }
        for name, resource in chip.resources.items()
        for waves in [chip.waves_allowed(launch, occupancy, resource.limiter)]
    )

    def title(name: str) -> Text:
        word = chip.resources[name].title.split()[0]
        return Text(f"▸{word}", STRONG) if name == chosen else Text(f" {word}")

    def amount(name: str) -> Col:
        return Col(name, name, draw=lambda row: _amount(row["resource"], row[name]))

    columns = [
        Col("resource", " resource", title, kind="text"),
        *map(amount, ("base", "uses") if baseline else ("uses",)),
        Col("allows_pct", "allows", _share),
        Col("limits", show=lambda limits: Text("◀ limit" * limits, ALERT), kind="text"),
    ]
    return Table(frame, columns, name="occupancy")


def _curve(
    chip: Chip, launch: Launch, occupancy: Occupancy, resource: str, size: tuple[int, int]
) -> list[Text]:
    # While another resource limits it as much, the curve would be flat.
    (launch, lowered), (width, height) = chip.without_other_limits(launch, occupancy, resource), size
    points = chip.curve(launch, resource)
    amounts, cells = list(points), width - SCALE_WIDTH
    own = launch[resource] or amounts[0]

    def cell_of(amount: int) -> int:
        return max(-(-amount * cells // amounts[-1]) - 1, 0)

    # A cell shows the first amount that reaches it, and the launch's cell the launch itself.
    shown = [next(n for n in amounts if cell_of(n) >= cell) for cell in range(cells)]
    shown[here := cell_of(own)] = own
    styles = [TRIED if cell == here else ACCENT for cell in range(cells)]
    foot = Text.assemble(("─" * here, FAINT), ("▲", TRIED), ("─" * (cells - here - 1), FAINT))
    marks = [own, amounts[-1], *reversed(chip.stops(launch, resource))]
    labels = labels_at([(cell_of(n), _amount(resource, n).replace(" KiB", "K")) for n in marks], cells)
    bars = uprights([points[amount].pct / 100 for amount in shown], styles, height)
    by = f"by {chip.resources[resource].title}"
    title = Text(
        f"{by}, with less {' and '.join(lowered)} too" if lowered else f"{' ' * SCALE_WIDTH}occupancy {by}",
        FAINT,
    )
    return [title, *with_scale(bars, [foot, Text(labels, FAINT)], "100%", SCALE_WIDTH)]
