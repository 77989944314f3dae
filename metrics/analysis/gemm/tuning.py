"""Whether a profile's CLBlast kernels were launched with tuned parameters."""

import re

from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.gemm.clblast import Database, Launch, judge_launch
from wavescope.metrics.analysis.gemm.entries import PRECISIONS
from wavescope.metrics.model.profile import Kernel, Profile
from wavescope.metrics.model.selection import Selection

# The kernels built from Xgemm's parameters. XgemmDirect has a table of its own.
XGEMM = re.compile(r"Xgemm(?:Upper|Lower|Batched|StridedBatched)?\b")
FALLBACKS = {
    "architecture": "the architecture's default",
    "vendor": "AMD's default",
    "generic": "the default for any vendor",
}


def main_launch(profile: Profile, database: Database, selection: Selection) -> Launch:
    shape = profile.shapes(selection).row(0, named=True)
    return judge_launch(database, profile.device, shape["workgroup_size"], shape["lds_bytes"])


def precision_titles(launch: Launch) -> str:
    """Of the entries that fit as the first one does."""
    alike = (match.entry.precision for match in launch.fits if match.matched == launch.fits[0].matched)
    return " or ".join(PRECISIONS[precision].title for precision in dict.fromkeys(alike))


def tuning_findings(profile: Profile, scope: Selection, kernel: Kernel) -> list[Finding]:
    if not XGEMM.match(kernel.name):
        return []
    launch = main_launch(profile, profile.tuning, scope.of_kernels(kernel.number))
    if launch.verdict in ("unknown", "neither", "tuned"):
        return []
    fallback = f"{FALLBACKS[launch.fits[0].matched]} for {precision_titles(launch)}"
    advice = f"The launch fits a fallback, {fallback}. Run clblast_tuner_xgemm on this GPU."
    return [
        Finding(kernel, "untuned-gemm", "Probably untuned", "warn", None, (), advice, kernel=kernel.number)
    ]
