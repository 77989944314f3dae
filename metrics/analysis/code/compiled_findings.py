"""What the compiler's own figures say of a kernel."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from wavescope.arch.families.family import architecture
from wavescope.arch.families.targets import chips_of
from wavescope.metrics.analysis.code.resources import Compiled, compiled_kernels
from wavescope.metrics.analysis.findings import Finding, Timed
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.names.demangling import demangle
from wavescope.metrics.names.labels import labels

RULES = SPILLS, SCRATCH, OCCUPANCY = "compiled-spills", "compiled-scratch", "compiled-occupancy"


class Unlaunched(NamedTuple):
    """A compiled kernel that the profile's run did not launch."""

    label: str
    number: int = -1
    total_ns: float | None = 0
    pct: float | None = 0


def compiled_subject(profile: Profile, compiled: Compiled) -> Timed:
    if compiled.kernel is None:
        return Unlaunched(labels([demangle(compiled.facts["symbol"])])[0])
    return profile.kernels[compiled.kernel]


def compiled_findings(profile: Profile) -> dict[int | None, list[Finding]]:
    """For each compiled kernel, by its number. Those that were not launched are under None."""

    def work_out() -> dict[int | None, list[Finding]]:
        kernels = compiled_kernels(profile)
        found: dict[int | None, list[Finding]] = defaultdict(list)
        several_chips = len({each.facts["arch"] for each in kernels}) > 1
        for each in kernels:
            subject, arch = compiled_subject(profile, each), each.facts["arch"]
            chip = f" on {arch}" if several_chips else ""
            applies = each.kernel is not None and (
                not profile.ran or profile.device.arch in (None, *chips_of(arch))
            )
            own = found[each.kernel]
            for rule, title, advice in _faults(each):
                severity = "warn" if rule == SPILLS and applies else "info"
                own.append(
                    Finding(subject, rule, title + chip, severity, None, (), advice, kernel=each.kernel)
                )
        return dict(found)

    return profile.results.get("compiled findings", None, work_out)


def _has_all_vgprs(compiled: Compiled) -> bool:
    """Whether no launch bounds could give it more."""
    chips = [architecture(chip).facts for chip in chips_of(compiled.facts["arch"])]
    limits = [facts.get("most_vgprs") or facts.get("vgpr_file") for facts in chips]
    return any(most and (compiled.facts["vgprs"] or 0) >= most for most in limits)


def _faults(compiled: Compiled) -> Iterator[tuple[str, str, str]]:
    facts, fit = compiled.facts, compiled.occupancy
    if facts["vgpr_spills"]:
        bounds = "" if _has_all_vgprs(compiled) else ", or loosen its launch bounds"
        title = f"It spills at {facts['vgprs']} VGPRs" if facts["vgprs"] else "It spills VGPRs"
        yield SPILLS, title, f"Keep fewer values alive{bounds}."
        # With fewer VGPRs it would spill more.
        if fit and fit.spills:
            return
    elif facts["scratch_bytes"]:
        advice = "Index local arrays only with constants, and inline the functions that it calls."
        yield SCRATCH, "It keeps an array or a call stack in scratch memory", advice
    if fit and fit.next_step:
        yield OCCUPANCY, f"Occupancy is limited by {fit.limiter_title}", f"{fit.next_step}."
    elif fit and fit.doubts:
        yield OCCUPANCY, f"Occupancy is at most {fit.pct:.0f}%", f"There is no advice, since {fit.doubts[0]}."
