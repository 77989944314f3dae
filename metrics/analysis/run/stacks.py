"""A rank's Python frames, and the module on whose behalf each operation was launched."""

import polars as pl

from wavescope.metrics.analysis.run.intervals import innermost
from wavescope.metrics.analysis.run.operations import Launches, launches
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.table import OTHER_TABLES

_MODULE = "nn.Module: "
_BACKWARD = "autograd::engine::evaluate_function"


def has_stacks(profile: Profile) -> bool:
    """It does not read them."""
    return profile.has_table("stacks") and profile.results.get(
        "has stacks", None, lambda: any(rank.has_stacks for rank in launches(profile))
    )


def _frames(profile: Profile, rank: Launches, of_modules: bool) -> pl.DataFrame:
    if not rank.has_stacks:
        return OTHER_TABLES["stacks"].to_frame()
    frames = profile.table("stacks").frame
    names = frames["name"].unique()
    chosen = names.filter(names.cast(pl.String).str.starts_with(_MODULE) == of_modules)
    own = pl.col("rank").eq_missing(rank.rank) & pl.col("name").is_in(chosen.implode())
    return frames.filter(own).drop("rank")


def functions(profile: Profile, rank: Launches) -> pl.DataFrame:
    """Their calls, named `file(line): function`."""
    return _frames(profile, rank, of_modules=False)


def modules(profile: Profile, rank: Launches) -> pl.DataFrame:
    """Their calls, named by class."""
    name = pl.col("name").cast(pl.String).str.strip_prefix(_MODULE).str.replace(r"_\d+$", "")
    return _frames(profile, rank, of_modules=True).with_columns(name)


def module_of(rank: Launches, calls: pl.DataFrame) -> pl.Series:
    """For each operation, a row of the modules' calls: that around its launch, or around its forward."""
    name, numbered = pl.col("name"), rank.operators.drop_nulls("sequence").sort("start")
    backward = numbered.filter(name.str.starts_with(_BACKWARD))
    # An operator takes the next number without using it up, so the last that has it made the gradient's node.
    forward = numbered.filter(~name.str.starts_with(_BACKWARD), ~name.str.contains(r"Backward\d*$"))
    forward = forward.select("sequence", "start", "thread", at="start")
    origins = backward.select("sequence", "start").join_asof(
        forward, on="start", by="sequence", check_sortedness=False
    )
    linked = innermost(calls, origins).gather(innermost(backward, rank.operations))
    return innermost(calls, rank.operations).fill_null(linked)
