"""What --with adds to a profile: more passes of its run, a trace's counters or captures, or code."""

from collections.abc import Callable, Sequence

import polars as pl
from msgspec.structs import replace

from wavescope.arch.devices.counters import composites
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.means import on_one_time_base
from wavescope.metrics.model.other_ranks import launch_changes
from wavescope.metrics.model.profile import EVERYTHING, Profile, files_of
from wavescope.metrics.model.rank import weighted_columns
from wavescope.metrics.model.table import LAUNCH, Candidate, summary_counters
from wavescope.metrics.names.matching import common_names
from wavescope.metrics.readers.formats.code.reader import with_code
from wavescope.metrics.readers.group.more_passes import with_passes

Opener = Callable[[Candidate], Profile]


def open_together(candidates: Sequence[Candidate], open_one: Opener) -> Profile:
    """The first is the profile, unless a later one is the trace of the same program."""
    candidates = [part for each in candidates for part in _parts(each)]
    candidates = _with_their_captures(candidates)
    profiles, code = ([each for each in candidates if each.is_code is kind] for kind in (False, True))
    if not profiles:
        first, *others = sorted(code, key=lambda each: "instructions" not in each.sources[0].tables)
        return open_one(with_code(first, others))
    return _join([with_code(each, code) for each in profiles], open_one)


def _parts(candidate: Candidate) -> list[Candidate]:
    return [replace(candidate, joined=()), *(part for each in candidate.joined for part in _parts(each))]


def _with_their_captures(candidates: list[Candidate]) -> list[Candidate]:
    """A later trace in which graphs are captured says what an earlier one's graphs hold."""
    at = next((n for n, each in enumerate(candidates) if each.sources[0].may_be_trace), None)
    if at is None or not (later := candidates[at + 1 :]):
        return candidates
    from wavescope.metrics.readers.group.captures import is_capture, with_captures

    captures = [each for each in later if is_capture(each)]
    trace = with_captures(candidates[at], [file for each in captures for file in each.files])
    return [*candidates[:at], trace, *(each for each in later if each not in captures)]


def _join(candidates: Sequence[Candidate], open_one: Opener) -> Profile:
    if len(candidates) == 1:
        return open_one(candidates[0])
    opened = (open_one(each) if each.sources[0].may_be_trace else None for each in candidates)
    at, trace = next(((n, each) for n, each in enumerate(opened) if each and each.is_trace), (0, None))
    first, *others = [each for n, each in enumerate(candidates) if n != at] if trace else candidates
    counted = open_one(with_passes(first, others))
    if trace is None:
        return counted
    if not counted.counters and not counted.is_trace:
        return open_one(with_passes(candidates[0], list(candidates[1:])))
    if not counted.counters:
        raise InputError(
            f"{counted.path} has no counters to add to {trace.path}. --baseline compares two traces."
        )
    if trace.device.arch and counted.device.arch and trace.device.arch != counted.device.arch:
        raise InputError(
            f"{counted.path} ran on {counted.device.arch}, and {trace.path} on {trace.device.arch}."
        )
    spelling = common_names(*([kernel.name for kernel in each.kernels] for each in (trace, counted)))
    calls = [{spelling[k.name]: k.dispatches for k in each.kernels} for each in (trace, counted)]
    # Where a profiler's two runs made the same launches, each can have its own counters.
    if (
        calls[0] == calls[1]
        and trace.ranks == counted.ranks
        and "grid_size" in trace.columns
        and "vgprs" in trace.columns
    ):
        return open_one(with_passes(candidates[at], [first, *others]))
    return _by_name(trace, counted, spelling)


def _by_name(trace: Profile, counted: Profile, spelling: dict[str, str]) -> Profile:
    """The trace keeps its times. Its kernels get the counters, launch and duration that formulas read."""
    numbers = {spelling[kernel.name]: kernel.number for kernel in trace.kernels}
    partners = {k.number: numbers[spelling[k.name]] for k in counted.kernels if spelling[k.name] in numbers}
    if not partners:
        raise InputError(f"{counted.path} has no kernel in common with {trace.path}.")

    def renumbered(frame: pl.DataFrame) -> pl.DataFrame:
        kernel = pl.col("kernel").replace_strict(partners, default=None, return_dtype=pl.Int64)
        return frame.with_columns(kernel).drop_nulls("kernel").unique("kernel", keep="first")

    steady, counters = counted.without_outliers(EVERYTHING), list(filter(summary_counters, counted.counters))
    weighted = [c for name in counters if name in composites() for c in weighted_columns(name)]
    means = renumbered(on_one_time_base(counted, steady, ["ns", *counters, *weighted], ["kernel"]))
    shapes = renumbered(counted.shapes(steady))
    launch = launch_changes(shapes, (name for name in LAUNCH if shapes[name].count()))
    trace.amend(*launch, means=means)
    share = sum(trace.kernels[number].pct or 0 for number in set(partners.values()))
    message = (
        f"{counted.path} has counters for {means.height:,} of the trace's {len(trace.kernels):,} kernels, "
        f"with {share:.0f}% of their time. Metrics and causes are of that run's mean call; the shares are "
        "the trace's."
    )
    kept = [notice for notice in trace.noted if notice.code != "unknown-device" or not counted.device.arch]
    trace.noted = list(dict.fromkeys([*kept, *counted.noted, Notice("joined-by-name", message)]))
    if counted.device.arch:
        trace.device, trace.catalogue = counted.device, counted.catalogue
    trace.silent, trace.doubts = counted.silent, counted.doubts
    trace.files = [*trace.files, *counted.files]
    trace.other_inputs += [counted.path, *files_of(rank.source for rank in counted.by_rank)]
    return trace
