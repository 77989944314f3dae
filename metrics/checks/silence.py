"""Counters that are 0 throughout the run, though other counters show work that must move them."""

from typing import TYPE_CHECKING

from wavescope.arch.devices.counters import block_of, composites, expectations, gating_remedy
from wavescope.arch.errors import Notice, first_few
from wavescope.arch.families.family import spellings
from wavescope.metrics.model.means import means_of
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import EXPECTED_TO_MOVE

if TYPE_CHECKING:
    from wavescope.metrics.model.profile import Profile


def silent_counters(profile: "Profile", _: object) -> None:
    """Fills `profile.silent`. Without a remedy, the warning comes with the other doubts about metrics."""
    arch, names = profile.device.arch, [name for name in profile.counters if "[" not in name]
    if not names:
        return
    columns = {event: name for name in names for event in spellings(name.removesuffix("_sum"), arch)}
    rules = [rule for rule in expectations(arch) if not columns.keys().isdisjoint(rule.when or rule.moves)]
    remedy = gating_remedy(arch)
    needed = {columns[e] for rule in rules for e in (*rule.when, *rule.moves) if e in columns}
    means = (
        means_of(profile, Selection(), names if remedy else sorted(needed)).row(0, named=True)
        if rules
        else {}
    )
    silent: set[str] = set()
    for rule in rules:
        zeros = [columns[event] for event in rule.moves if event in columns and means[columns[event]] == 0]
        busy = not rule.when or any(means[columns[event]] for event in rule.when if event in columns)
        if busy and (not rule.together or len(zeros) == len(rule.moves)):
            silent.update(zeros)
    if silent and remedy:
        blocks, proved = {block_of(name, arch) for name in silent}, sorted(silent)
        silent.update(
            n for n in names if means[n] == 0 and (n in composites() or block_of(n, arch) in blocks)
        )
        more = (
            f", so {len(silent) - len(proved)} more zeros are in doubt" if len(silent) > len(proved) else ""
        )
        message = f"{first_few(proved)}: 0 in all {profile.dispatch_count:,} dispatches of a busy run{more}."
        profile.noted.append(Notice("silent-counters", f"{message} {remedy}", EXPECTED_TO_MOVE))
    profile.silent = frozenset(silent)
