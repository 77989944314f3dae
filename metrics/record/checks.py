"""What a step left in its folder. rocprofv3 exits with 0 when it has recorded nothing."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from wavescope.arch.errors import InputError, first_few
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.plan.installation import Installation
from wavescope.metrics.plan.rocprofv3 import Launch

_DECODER = "librocprof-trace-decoder.so"
_SHARED_FOLDER = "On a cluster, the folder must be one that the GPU's node shares with this one."
# For each kind of step: the files that it must write, and what it means if there are none.
_EXPECTED = {
    "timeline": (
        "*kernel_trace.csv",
        "The trace has no kernels. Either the program launched none on an AMD GPU, or it did so in a worker "
        f"process that was killed, or with a ROCm of its own, as PyTorch's wheels can. {_SHARED_FOLDER}",
    ),
    "counters": (
        "*counter_collection.csv",
        "No counters were written. Likely the kernel filter matched nothing, because this run launched other "
        "kernels than the traced one, or rocprofv3 knows none of the counters.",
    ),
    "code": (
        "code.json",
        "No thread trace was written. Likely the kernel filter matched nothing, or the kernel's grid is so "
        "small that it missed the CUs that are traced. Leave out --code to do without.",
    ),
}


class Wanted(NamedTuple):
    """What the trace leads us to expect of a counter pass."""

    kernels: Sequence[str] = ()
    ranks: int = 1


def check(kind: str, launch: Launch, open_profile: Callable[[Path], Profile]) -> Profile:
    """The launch's files as a profile. An InputError says why they are of no use."""
    pattern, meaning = _EXPECTED[kind]
    if not any(launch.folder.rglob(pattern)):
        raise InputError(meaning)
    return open_profile(launch.folder)


def gaps(counted: Profile, launch: Launch, wanted: Wanted) -> list[str]:
    """What a usable counter pass lacks."""
    asked = launch.arguments[launch.arguments.index("--pmc") + 1 :]
    asked = asked[: next(at for at, word in enumerate(asked) if word.startswith("-"))]
    # A reader may add a counter up, under a name with _sum.
    found = {name.removesuffix("_sum") for name in counted.counters}
    lines = []
    if absent := [name for name in asked if name.removesuffix("_sum") not in found]:
        lines.append(f"rocprofv3 wrote no values for {first_few(absent)}.")
    if missed := len(set(wanted.kernels) - {kernel.name for kernel in counted.kernels}):
        lines.append(f"This pass has no counters for {missed} of the {len(wanted.kernels)} chosen kernels.")
    if len(counted.by_rank) < wanted.ranks:
        lines.append(f"This pass has counters of {len(counted.by_rank)} of the {wanted.ranks} ranks.")
    return lines


def missing_decoder(installation: Installation) -> str:
    """Why --att would stop before the program starts. It looks where rocprofv3 does."""
    libraries = installation.path.resolve().parent.parent / "lib"
    # Behind a wrapper script, the installation lies elsewhere, and only trying tells.
    if os.environ.get("ROCPROF_ATT_LIBRARY_PATH") or not (libraries / "rocprofiler-sdk").is_dir():
        return ""
    folders = [libraries, *map(Path, filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":")))]
    if any(any(folder.rglob(f"{_DECODER}*")) for folder in folders):
        return ""
    return f"{_DECODER} is not in {libraries}. Install it, or name its folder in ROCPROF_ATT_LIBRARY_PATH."
