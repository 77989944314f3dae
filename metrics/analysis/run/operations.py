"""A rank's kernels, copies and fills as one table, each with what launched it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.analysis.run.captures import replayed
from wavescope.metrics.analysis.run.intervals import END, START, Nest, enclosed, innermost
from wavescope.metrics.analysis.run.serving import served
from wavescope.metrics.model.profile import EVERYTHING, Profile
from wavescope.metrics.model.results import Results
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import TableData, as_table
from wavescope.metrics.names.demangling import demangle
from wavescope.metrics.names.symbols import KD_SUFFIX

ROLES = pl.Enum(["compute", "communication", "copy"])
# Linked ranks are kept up to this many calls, ranges and operations, which take about 300 MB.
MOST_KEPT_RECORDS = 1_000_000
_OF_A_KERNEL = ("row", "kernel", "gpu", "start", "end", "stream", "queue", "correlation")


class Launches:
    """`operations` is in the order of starting. Its `call` and `operator` are rows of those tables here."""

    def __init__(
        self, profile: Profile, rank: int | None, kernels: pl.DataFrame, events: pl.DataFrame
    ) -> None:
        self.rank, names, kind = rank, trace_spec().names, pl.col("kind")
        host = events.filter(kind.is_in(["call", "inner", "range", "operator"]), END >= START)
        self.host = host.with_columns(pl.col("thread").fill_null(0), pl.col("name").fill_null("(unnamed)"))
        self.calls, self.operators = self.host.filter(kind="call"), self.host.filter(kind="operator")
        is_step = pl.col("name").str.contains(names["step"])
        marked = self.host.filter(kind.is_in(["range", "operator"]), END > START)
        self.steps, self.ranges = _steps_and_ranges(marked.filter(is_step | (kind == "range")), is_step)
        self.operators = self.operators.filter(~is_step)
        self.operations = self._attributed(_operations(profile, kernels, events))
        self.results = Results()  # for what is as large as its tables, and so must go when they do
        # Pairs of an operator's `record` and an `operation` that it launched while a graph was captured.
        self.captured = pl.DataFrame(schema={"record": pl.UInt32, "operation": pl.UInt32})
        if self.from_graphs.any() and (capture := self._capture(profile)).height:
            self._join_capture(profile, capture)
        self.has_stacks = (events["kind"] == "stacks").any()
        self._collectives = events.filter(kind="collective")
        # Added to a time, it gives nanoseconds on the host's wall clock.
        self.clock_base: int | None = next(iter(events.filter(kind="clock")["start"]), None)

    @cached_property
    def collectives(self) -> pl.DataFrame:
        """What the trace says of each `operation` that it names as a collective."""
        same = ["gpu", "stream", "correlation", "start"]
        fields = ("name", "bytes", "group", "group_size", "members", "sequence")
        stated = self._collectives.select(*same, *fields, dtype="types").unique(same, keep="first")
        kernels = self.operations.with_row_index("operation").drop_nulls("kernel").select("operation", *same)
        return kernels.join(stated, same, nulls_equal=True, maintain_order="left").drop(same)

    def _attributed(self, operations: pl.DataFrame) -> pl.DataFrame:
        if self.host.is_empty():
            nothing = pl.lit(None, pl.Int64)
            return operations.with_columns(thread=nothing, at=nothing, call=nothing, operator=nothing)
        # Where two records share an id, the launch is the one that is a call, and the later.
        anchors = self.host.drop_nulls("correlation").sort(pl.col("kind") == "call", "start")
        anchors = anchors.unique("correlation", keep="last").select("correlation", "thread", at="start")
        linked = operations.join(anchors, "correlation", "left", maintain_order="left")
        lasting = self.calls.with_columns(end=pl.max_horizontal(END, START + 1))
        return linked.with_columns(
            call=innermost(lasting, linked), operator=innermost(self.operators, linked)
        )

    def _capture(self, profile: Profile) -> pl.DataFrame:
        """Ranks that share a capture find it under the first of them. A trace may also hold its own."""
        if (given := capture_table(profile).frame).height:
            own = given.filter(pl.col("rank").eq_missing(self.rank))
            return own if own.height else given.filter(pl.col("rank").eq_missing(given["rank"][0]))
        return self.host.with_columns(file=0) if self.calls["launched"].count() else given

    def _join_capture(self, profile: Profile, capture: pl.DataFrame) -> None:
        """The capture's operators join this rank's, once for each replay. They take no time on the host."""
        own = self.operations.with_row_index("operation").filter(self.from_graphs)
        steps = self.steps.with_columns(**served(), thread=pl.lit(0, pl.Int64))
        step = innermost(steps, own.with_columns(thread=pl.lit(0, pl.Int64)))
        name = profile.kernel_names().gather(own["kernel"])
        tokens = steps["tokens"].gather(step)
        found = replayed(capture, own.select("operation", "call", name=name, step=step, tokens=tokens))
        if not found:
            return
        self.captured = found.pairs.with_columns(pl.col("record") + self.operators.height)
        added = as_table("events", found.operators.with_columns(start=0, end=0, thread=-1))
        self.operators = pl.concat([self.operators, added], how="diagonal")
        inner = self.captured.unique("operation", keep="last").sort("operation")
        operator = self.operations["operator"].clone().scatter(inner["operation"], inner["record"])
        self.operations = self.operations.with_columns(operator)

    def launched_in(self, records: pl.DataFrame) -> pl.DataFrame:
        """Every pair of a `record` and an `operation` that was launched while it was open, by their rows."""
        pairs = [enclosed(records, self.operations)] if records.height else []
        if (records["thread"] == 0).any():
            pairs.append(enclosed(records, self.operations.select("at", thread=pl.col("at") * 0)))
        empty = pl.DataFrame(schema={"record": pl.UInt32, "point": pl.UInt32})
        found = pl.concat([empty, *pairs]).rename({"point": "operation"})
        return found.unique() if pairs[1:] else found

    def launched_by(self, chosen: pl.Expr) -> pl.DataFrame:
        """Every pair of a `record`, which is one of the chosen operators, and an `operation` within it."""
        own = self.operators.with_row_index("record").filter(chosen)
        pairs = self.launched_in(own.drop("record"))
        timed = pairs.with_columns(own["record"].gather(pairs["record"]))
        return pl.concat([timed, self.captured.join(own, "record", "semi")])

    @cached_property
    def from_graphs(self) -> pl.Series:
        is_graph = self.calls["name"].str.contains(trace_spec().names["graph"])
        return is_graph.gather(self.operations["call"]).fill_null(False)

    def names_open(self, thread: int | None, at: int) -> list[str]:
        """The step, ranges and operators that are open at one moment, from the outside in."""
        found = [nest.around(at) for own in (0, thread) if (nest := self._nests.get(own))]
        return list(dict.fromkeys(name for names in found for name in names))

    @cached_property
    def _nests(self) -> dict[int | None, Nest]:
        records = pl.concat(
            [self.steps.with_columns(thread=pl.lit(0, pl.Int64)), self.ranges, self.operators]
        )
        return {thread: Nest(own) for (thread,), own in records.partition_by("thread", as_dict=True).items()}

    def open_at(self, thread: pl.Series, at: pl.Series) -> pl.Series:
        """The names of the innermost operators or ranges. Failing those, of what any thread has open."""
        records, points = (
            pl.concat([self.steps, self.ranges, self.operators]),
            pl.DataFrame({"thread": thread, "at": at}),
        )
        everywhere = (frame.with_columns(thread=pl.lit(0, pl.Int64)) for frame in (records, points))
        return records["name"].gather(innermost(records, points).fill_null(innermost(*everywhere)))


def _steps_and_ranges(marked: pl.DataFrame, is_step: pl.Expr) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A server's own steps win over the profiler's. They are in order. Of nested ones, the outer counts."""
    serves = pl.col("name").str.contains("|".join(each.range for each in trace_spec().servers.values()))
    chosen = serves if marked.select(serves.any()).item() else is_step
    steps = marked.filter(chosen).sort("start", "end", descending=[False, True])
    # A server's steps stay ranges too, so that those of one size can be chosen by their name.
    return steps.filter((END.cum_max().shift() < END).fill_null(True)), marked.filter(~chosen | serves)


def capture_table(profile: Profile) -> TableData:
    """If it cannot be read, it is empty and says why."""
    try:
        return profile.table("captures")
    except InputError as error:
        return TableData(
            pl.DataFrame(), [Notice("unused-capture", f"The graphs' capture is left out. {error}")]
        )


def kernel_roles(profile: Profile) -> pl.Series:
    patterns, name = trace_spec().names, pl.col("name")
    talks = pl.when(name.str.contains(patterns["communication"])).then(pl.lit("communication"))
    role = talks.when(name.str.contains(patterns["copy"])).then(pl.lit("copy")).otherwise(pl.lit("compute"))
    return profile.kernel_names().to_frame().select(role.cast(ROLES)).to_series()


def _operations(profile: Profile, kernels: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    roles = kernel_roles(profile)
    kernels = _with_links(profile, kernels, events.filter(kind="link"))
    own = kernels.select(*_OF_A_KERNEL, ns=pl.col("ns").cast(pl.Int64), role=roles.gather(kernels["kernel"]))
    transfers = events.filter(pl.col("kind").is_in(["copy", "fill"]), END >= START, START > 0)
    transfers = transfers.select(
        *(column for column in _OF_A_KERNEL if column in transfers.columns),
        pl.col("name").cast(pl.Categorical),
        "bytes",
        ns=END - START,
        role=pl.col("kind").replace_strict(
            {"copy": "copy", "fill": "compute"}, default=None, return_dtype=ROLES
        ),
    )
    both = pl.concat([own, transfers], how="diagonal")
    # A record without a time stays for its counts, and takes no room on the timeline.
    if not (both["end"] >= both["start"]).all(ignore_nulls=False):
        both = both.with_columns(pl.when(END >= START).then(pl.col("start", "end")).name.keep())
    ordered = not both["start"].has_nulls() and both["start"].is_sorted()
    return (both if ordered else both.sort("start", nulls_last=True, maintain_order=True)).rechunk()


def _with_links(profile: Profile, kernels: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """The nth launch of a kernel takes its nth link, if it has as many of both."""
    if links.is_empty():
        return kernels
    numbers = {kernel.name: kernel.number for kernel in profile.kernels}
    names = links["name"].str.replace(KD_SUFFIX, "")
    known = {name: numbers.get(demangle(name)) for name in names.drop_nulls().unique()}
    turns = {"turn": pl.int_range(pl.len()).over("kernel"), "turns": pl.len().over("kernel")}
    links = links.select(
        "correlation", kernel=names.replace_strict(known, default=None, return_dtype=pl.Int64)
    )
    ours = kernels.drop("correlation").with_columns(**turns)
    return ours.join(links.with_columns(**turns), ["kernel", *turns], "left", maintain_order="left")


class _Ranks(Sequence[Launches]):
    """Each is linked when it is reached, so that a loop over many ranks holds one at a time."""

    def __init__(self, profile: Profile, numbers: Sequence[int | None]) -> None:
        self._profile, self._numbers = profile, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, place: int) -> Launches:  # type: ignore[override]
        return launches_of(self._profile, self._numbers[place])

    def __iter__(self) -> Iterator[Launches]:
        return (launches_of(self._profile, number) for number in self._numbers)


def launches(profile: Profile, selection: Selection = EVERYTHING) -> Sequence[Launches]:
    """Of each selected rank. Keep only small results of each, or put them in its own `results`.

    Every loop links anew the ranks that do not stay in memory, so gather all that is needed in one.
    """
    numbers = profile.groups["rank"].unique(maintain_order=True)
    return _Ranks(profile, [n for n in numbers if not selection.ranks or n in selection.ranks])


def launches_of(profile: Profile, number: int | None) -> Launches:
    """The first ranks stay in memory, and the latest. Any other is read from the cache again."""
    kept: dict[int | None, Launches] = profile.results.get("kept launches", None, dict)

    def link() -> Launches:
        if number in kept:
            return kept[number]
        # From here on, a screen can show the notices without waiting.
        profile.event_notices()
        events = profile.events(number)
        _, kernels = next(profile.rows.by_rank(Selection(ranks=() if number is None else (number,))))
        rank = Launches(profile, number, kernels, events.frame.drop("rank"))
        records = sum(each.host.height + each.operations.height for each in (*kept.values(), rank))
        if not events.cached or not kept or records <= MOST_KEPT_RECORDS:
            kept[number] = rank
        return rank

    return profile.results.get("launches", number, link)
