"""A kernel's time on each rank and GPU, the slowest first."""

import msgspec
import polars as pl
from rich.text import Text

from wavescope.metrics.analysis.spread import STRAGGLER_RATIO, has_spread, spread
from wavescope.metrics.model.profile import Profile, finite
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ACCENT, ALERT, BAD, Drawn, OnDemand, Slot, bar, heading, line, wrap
from wavescope.tui.render.tables import abbreviate
from wavescope.tui.views.subject import Export, Subject

TITLE = "Spread over ranks and GPUs"


def place_name(profile: Profile, rank: int | None, gpu: int | None) -> str:
    parts = [
        f"rank {rank}" if rank is not None else "",
        f"GPU {gpu}" if gpu is not None and len(profile.gpus) > 1 else "",
    ]
    return ", ".join(filter(None, parts)) or "no GPU id"


def page(subject: Subject, width: int, height: int) -> Drawn:
    profile, metric = subject.profile, subject.metric
    if not has_spread(profile):
        return Drawn(TITLE, wrap("This profile has one rank and one GPU, so nothing is spread.", width))
    # A scope of one place would leave nothing to compare with.
    selection = msgspec.structs.replace(subject.selection, gpus=(), ranks=())
    places = spread(profile, selection)
    if metric:
        values = subject.evaluator.by_group([metric], selection, ["rank", "gpu"]).rename(
            {metric.key: "value"}
        )
        places = places.join(values, on=["rank", "gpu"], how="left", nulls_equal=True, maintain_order="left")
    rows = places.sort("total_ns", descending=True, nulls_last=True, maintain_order=True).to_dicts()
    names = [place_name(profile, row["rank"], row["gpu"]) for row in rows]
    columns = [
        Slot("where", max(map(len, ["where", *names]))),
        *(Slot(title, size, True) for title, size in (("calls", 6), ("total", 8), ("mean", 8))),
        Slot(abbreviate(metric.name, 14) if metric else "", 14 if metric else 0, True),
        Slot("/median", 7, True),
    ]
    meter = min(width - sum(column.width + 1 for column in columns) - 12, 60)
    columns += [Slot("", max(meter, 0)), Slot("", 11)]

    def draw(index: int) -> Text:
        row = rows[index]
        share = row["total_ns"] and 100 * row["total_ns"] / rows[0]["total_ns"]
        value = numbers.brief(finite(row["value"]), subject.evaluator.unit(metric)) if metric else ""
        times = (numbers.duration(row[name]) for name in ("total_ns", "mean_ns"))
        return line(
            columns,
            [
                *(names[index], str(row["dispatches"]), *times, value, numbers.factor(row["ratio"])),
                bar(share, meter, BAD if row["straggler"] else ACCENT),
                Text("◀ straggler" if row["straggler"] else "", ALERT),
            ],
        )

    targets = [_only(subject.scope, row["rank"], row["gpu"]) for row in rows]
    head = [*wrap(_verdict(places, names), width), heading(columns)]
    return Drawn(TITLE, OnDemand(len(rows), draw), head, subject.timed_kernel().label, targets)


def _only(scope: Selection, rank: int | None, gpu: int | None) -> Selection:
    return msgspec.structs.replace(
        scope, ranks=() if rank is None else (rank,), gpus=() if gpu is None else (gpu,)
    )


def _verdict(places: pl.DataFrame, slowest_first: list[str]) -> str:
    slow, worst = places.select(pl.sum("straggler"), pl.max("ratio")).row(0)
    if worst is None:
        return "These dispatches have no durations."
    if places.height == 1:
        return f"This kernel ran only on {slowest_first[0]}."
    if not slow:
        return f"Even: none of {places.height} takes {STRAGGLER_RATIO}× the median time."
    others = f"; {slow - 1} more of {places.height} lag too" if slow > 1 else ""
    return f"The slowest, {slowest_first[0]}, takes {numbers.factor(worst)} the median time{others}."


def export(subject: Subject, table: str) -> Export:
    return Export([subject.profile.timings(subject.selection, ["rank", "gpu"])])
