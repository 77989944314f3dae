"""Holds a profile's code against its records, as it is opened."""

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.instructions import instruction_spec
from wavescope.arch.errors import InputError, Notice, first_few
from wavescope.arch.families.targets import chips_of
from wavescope.metrics.analysis.code.codes import Code, thread_traces
from wavescope.metrics.model.means import means_of
from wavescope.metrics.model.other_ranks import launch_changes
from wavescope.metrics.model.profile import EVERYTHING, Profile
from wavescope.metrics.model.table import DYNAMIC_LDS, LAUNCH, UNSIZED_LDS, Doubt

REGISTERS = ("vgprs", "agprs", "sgprs", "wave_lanes", "cu_mode")


def fit_code(profile: Profile) -> None:
    if profile.has_table("compiled"):
        from wavescope.metrics.analysis.code.resources import compiled_kernels

        profile.noted += profile.table("compiled").notices
        if not profile.ran:
            profile.reorder([each.kernel for each in compiled_kernels(profile) if each.kernel is not None])
        _correct_launches(profile)
    if not profile.has_table("instructions"):
        return
    try:
        traces = thread_traces(profile)
    except InputError as error:
        profile.noted.append(Notice("damaged-file", f"The thread trace is left out. {error}"))
        profile.drop_table("instructions")
        return
    profile.noted += profile.table("instructions").notices
    if strangers := [code.label for code in traces if code.kernel is None]:
        message = (
            f"No kernel of the profile is named as {first_few(strangers)}. Open that thread trace alone."
        )
        profile.noted.append(Notice("unmatched-code", message))
    profile.noted += dict.fromkeys(notice for code in traces for notice in _other_build(profile, code))


def _correct_launches(profile: Profile) -> None:
    """The compiler knows the registers. A launch knows its own size and LDS better, if there was one."""
    from wavescope.metrics.analysis.code.resources import as_launches, with_kernels

    arch = profile.device.arch
    table = as_launches(profile.table("compiled").frame, arch)
    own = _for_chip(table, arch)
    own = with_kernels(profile, own).drop_nulls("kernel")
    # The chip's own code comes before the generic.
    is_exact = pl.col("arch").eq_missing(arch)
    own = own.filter(is_exact | ~is_exact.any().over("kernel"))
    if own.is_empty():
        message = f"The compiled code has none of the profile's kernels for {arch or 'one chip'}."
        profile.noted.append(Notice("unmatched-code", message))
        return
    # Of several variants, nothing says which one ran.
    own = own.unique("kernel", keep="none")
    if (own := own if profile.only_code else _same_build(profile, own)).is_empty():
        return
    columns = [name for name in (LAUNCH if profile.only_code else REGISTERS) if name in own.columns]
    profile.amend(*launch_changes(own, columns))
    if profile.only_code:
        if unsized := own.filter(pl.col(DYNAMIC_LDS).is_null())["kernel"].to_list():
            names = frozenset(profile.kernels[kernel].name for kernel in unsized)
            profile.doubts.append(Doubt(frozenset([DYNAMIC_LDS]), UNSIZED_LDS, names))
        return
    _settle(profile, REGISTERS, own)
    if (sized := own.drop_nulls(DYNAMIC_LDS)).height:
        (stated,) = launch_changes(sized, ["lds_bytes"])
        profile.amend(pl.when(pl.col("lds_bytes") > 0).then("lds_bytes").otherwise(stated))
        _settle(profile, ("lds_bytes", DYNAMIC_LDS), sized)
    message = (
        f"The register counts of {own.height:,} of {len(profile.kernels):,} kernels are the compiled code's."
    )
    profile.noted.append(Notice("registers-corrected", message))


def _for_chip(table: pl.DataFrame, arch: str | None) -> pl.DataFrame:
    """The code that runs on it. Code without a target is taken to."""
    if arch is None:
        return table.filter(pl.col("arch").n_unique() == 1)
    targets = [each for each in table["arch"].drop_nulls().unique() if arch in (each, *chips_of(each))]
    return table.filter(pl.col("arch").is_in(targets) | pl.col("arch").is_null())


def _settle(profile: Profile, columns: tuple[str, ...], compiled: pl.DataFrame) -> None:
    """Lifts the doubts about these columns from the compiled kernels."""
    others = frozenset(k.name for k in profile.kernels if k.number not in compiled["kernel"])
    doubts = [
        (each, each.columns <= set(columns), others & (each.names or others)) for each in profile.doubts
    ]
    profile.doubts = [
        replace(d, names=left) if settled else d for d, settled, left in doubts if left or not settled
    ]


def _same_build(profile: Profile, compiled: pl.DataFrame) -> pl.DataFrame:
    """A launch has at least the scratch and the LDS that its code declares."""
    launched = profile.shapes(EVERYTHING).group_by("kernel").agg(pl.max("scratch_bytes", "lds_bytes"))
    short = pl.any_horizontal(pl.col(f"{n}_right") < pl.col(n) for n in ("scratch_bytes", "lds_bytes"))
    declared = compiled.with_columns(pl.col("lds_bytes") - pl.col(DYNAMIC_LDS).fill_null(0))
    others = declared.join(launched, "kernel").filter(short)["kernel"].sort()
    if len(others):
        message = (
            f"The compiled code of {first_few([profile.kernels[n].label for n in others])} seems to be of "
            "another build: it needs more scratch or LDS than the launches had. The profile's registers stay."
        )
        profile.noted.append(Notice("other-build", message))
    return compiled.filter(~pl.col("kernel").is_in(others.implode()))


def _other_build(profile: Profile, code: Code) -> list[Notice]:
    spec = instruction_spec()
    counters = [name for name in spec.counted if name in profile.counters]
    if code.kernel is None or not counters or "SQ_WAVES" not in profile.counters or not code.waves:
        return []
    means = means_of(profile, EVERYTHING.of_kernels(code.kernel), ["SQ_WAVES", *counters]).row(0, named=True)
    hits, differing = code.by_class("hits"), []
    for name in (name for name in counters if means[name] is not None and means["SQ_WAVES"]):
        traced = sum(hits.get(kind, 0) for kind in spec.counted[name]) / code.waves
        counted = means[name] / means["SQ_WAVES"]
        if max(traced, counted) > spec.other_build_ratio * min(traced, counted) + 2:
            differing.append(f"{traced:,.0f} against {counted:,.0f} for {name}")
    message = (
        f"The thread trace of {code.label} seems to be of another build or input than the counters. "
        f"Its instructions per wave are {', '.join(differing)}."
    )
    return [Notice("other-build", message)] if differing else []
