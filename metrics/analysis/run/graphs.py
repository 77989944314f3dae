"""What can be said of a graph's kernels that have no operator."""

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.arch.errors import Notice
from wavescope.metrics.analysis.run.operations import Launches, capture_table, launches
from wavescope.metrics.model.profile import Profile

# The least share of the work that graphs must have launched for their capture to be worth recording.
_WORTH_A_CAPTURE = 0.1


def kinds_of(profile: Profile, rank: Launches) -> pl.Expr:
    """The kind of each of the rank's operations."""
    # Template arguments name types and epilogues, so the name before them is asked first.
    names = profile.kernel_names()
    fits = (
        pl.when(text.str.contains(f"(?i){pattern}")).then(pl.lit(kind))
        for text in (names.str.replace(r"<.*", ""), names)
        for kind, pattern in trace_spec().kernel_kinds
    )
    kinds = pl.select(pl.coalesce(fits)).to_series().gather(rank.operations["kernel"]).fill_null("other")
    role = pl.lit(rank.operations["role"].cast(pl.String))
    return pl.when(role == "compute").then(kinds).otherwise(role)


def graph_advice(profile: Profile) -> str:
    """How to see inside the graphs, if that is unknown and matters."""
    inside = whole = 0
    for rank in launches(profile):
        if rank.captured.height:
            return ""
        inside += int(rank.operations["ns"].filter(rank.from_graphs).sum())
        whole += int(rank.operations["ns"].sum())
    if inside <= _WORTH_A_CAPTURE * whole:
        return ""
    return (
        "A graph's kernels are grouped by their names. For their operators and rates, run "
        "torch.profiler.profile(record_shapes=True) while the graphs are captured, and add it by --with."
    )


def _lies_beside(profile: Profile) -> bool:
    """Such a capture was not asked for, and may be another trace's."""
    source = next(rank.source for rank in profile.by_rank if "captures" in rank.source.tables)
    return all(source.files[0].parent in file.parents[:2] for file in source.tables["captures"].find() or ())


def capture_notices(profile: Profile) -> list[Notice]:
    if not profile.has_table("captures"):
        return []
    inside, owned, lacks_shapes = 0, 0, False
    for rank in launches(profile):
        inside += int(rank.from_graphs.sum())
        owned += rank.captured["operation"].n_unique()
        dims = rank.operators["dims"].gather(rank.captured["record"])
        lacks_shapes |= 2 * dims.null_count() > len(dims)
    if not owned and _lies_beside(profile) and not (inside and capture_table(profile).notices):
        return []
    table = capture_table(profile)
    # The run itself is whole, however its capture was damaged.
    notices = [notice._replace(code="unused-capture") for notice in table.notices]
    if notices and not table.frame.height:
        return notices
    if not inside:
        said = "The trace has no work that a graph launched, so the capture adds nothing."
    elif 2 * owned < inside:
        said = (
            f"The capture has operators for {owned:,} of the {inside:,} operations of graphs. Record the "
            "capture of the same model, settings and batch sizes."
        )
    elif lacks_shapes:
        said = (
            "Most of the graphs' operators have no shapes: the capture has none, or none that are surely of "
            "the batch size that ran. Record the capture of every size, with record_shapes=True."
        )
    else:
        return notices
    return [*notices, Notice("unused-capture", said)]
