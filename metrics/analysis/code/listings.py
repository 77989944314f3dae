"""A kernel's compiled instructions. A build may have thousands of files, so only the kernel's are read."""

from functools import partial

from wavescope.arch.errors import Notice
from wavescope.metrics.analysis.code.codes import Code
from wavescope.metrics.analysis.code.resources import Compiled, compiled_of
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.names.demangling import demangle


def listing_of(profile: Profile, compiled: Compiled) -> Code | None:
    facts = compiled.facts
    rows = profile.table_in("listing", facts["file"]).frame
    rows = rows.filter(name=facts["symbol"], object=facts["object"] or 0).with_columns(cost=0)
    return Code("listing", rows, demangle(facts["symbol"]), compiled.kernel) if rows.height else None


def listings(profile: Profile, kernel: int) -> list[tuple[Compiled, Code]]:
    """In the order of `compiled_of`, without those whose instructions cannot be had."""

    def read() -> list[tuple[Compiled, Code]]:
        own = compiled_of(profile, kernel)
        codes = map(partial(listing_of, profile), own)
        return [(each, code) for each, code in zip(own, codes, strict=True) if code]

    return profile.results.get("listings", kernel, read, 8)


def listing_notices(profile: Profile, kernel: int) -> list[Notice]:
    files = dict.fromkeys(each.facts["file"] for each in compiled_of(profile, kernel))
    return list(dict.fromkeys(n for file in files for n in profile.table_in("listing", file).notices))
