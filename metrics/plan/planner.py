"""From metrics to the counters that they need, and from those to passes."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import msgspec

from wavescope.arch import formula
from wavescope.arch.catalogue.causes import CAUSE_SET, WHOLE_CAUSE_SET
from wavescope.arch.catalogue.contents import RAW_BLOCK, find_set, pick_tables
from wavescope.arch.catalogue.metrics import Catalogue, Metric
from wavescope.arch.catalogue.metrics import catalogue as stock_catalogue
from wavescope.arch.devices.counters import (
    blocks,
    composites,
    gating_remedy,
    register_limits,
    registers_of,
    stock_name,
)
from wavescope.arch.devices.device import Device
from wavescope.arch.errors import InputError
from wavescope.arch.families.family import architectures, family_of
from wavescope.metrics.plan.installation import Installation
from wavescope.metrics.plan.packing import Group, fits, pack, passes_by_block

if TYPE_CHECKING:
    from wavescope.metrics.evaluate.evaluation import Evaluator

EVERY_CHANNEL = f"[{formula.CHANNEL}]"
# rocprofv3 hands the extra definitions over in one environment variable, which Linux limits to 128 KiB.
# A channel's takes under 180 bytes, and this many stay under 100 kB.
MOST_CHANNEL_DEFINITIONS = 512


class Plan(msgspec.Struct, frozen=True):
    device: Device
    passes: tuple[tuple[str, ...], ...]  # counters; X[ch] stands for all channels of X
    bound: int  # the passes that the registers alone need
    metrics: tuple[Metric, ...]  # those that it collects for
    split: tuple[Metric, ...]  # those of them whose counters fit no single pass
    impossible: tuple[Metric, ...]  # asked for, but the chip has no counters for them
    unlisted: tuple[Metric, ...] = ()  # left out, as the installation lacks their counters
    crowded_out: tuple[Metric, ...] = ()  # left out, as the definitions of their channels would not fit
    lacking: tuple[str, ...] = ()  # the counters that were asked for, and that the installation lacks
    installation: Installation | None = None  # if its definitions were used, and not the stock list

    @property
    def counters(self) -> list[str]:
        return sorted({counter for counters in self.passes for counter in counters})


def requested(
    catalogue: Catalogue,
    device: Device,
    words: Sequence[str] = (),
    sets: Sequence[str] = (),
    channels: bool = False,
    completing: bool = False,
) -> list[Metric]:
    """The metrics or counters that -b and --set name; without either, the catalogue, `channels` or not.

    A set may ask for more when it is `completing` a profile that has counters.
    """
    if not blocks(device.arch) or not any(catalogue.counters(row.metric) for row in catalogue.rows()):
        cause = f"There are no metrics for {device.arch}" if device.arch else "The GPU is unknown"
        raise InputError(f"{cause}, so nothing can be planned. --device takes {', '.join(architectures())}.")
    if not (words or sets):
        tables = [t for block in catalogue.blocks if channels or not block.per_channel for t in block.tables]
        return [row.metric for table in tables for row in table.expanded([0])]
    if WHOLE_CAUSE_SET in sets:
        sets, completing = [CAUSE_SET if name == WHOLE_CAUSE_SET else name for name in sets], True
    raw = {name for row in catalogue.rows() for name in catalogue.counters(row.metric) if "[" not in name}
    raw |= {name.removesuffix("_sum") for name in raw} | composites().keys()
    if any(word.lower() == RAW_BLOCK for word in words):
        raw = {name for name in raw - composites().keys() if stock_name(name, device.arch)}
    tables = pick_tables(catalogue, sorted(raw), range(device.l2_channels or 1), words, sets)
    metrics = [row.metric for table in tables if not table.collect for row in table.rows]
    parts = [pair for table in tables for pair in table.collect]
    parts += [(table.title, text) for table in tables for text in table.then if completing]
    metrics += [Metric(text, title, text) for title, text in parts if catalogue.leaves(text) is not None]
    asked = {f"the set {name}": [row.metric for row in find_set(catalogue, name).rows] for name in sets}
    for what, own in (asked | {" ".join(words): metrics}).items():
        if not any(metric.formula for metric in own):
            raise InputError(
                f"{device.arch} cannot count {what}: the chip has no counters for {named(own)}. "
                f"`wavescope metrics --device {device.arch}` lists what it can."
            )
    return metrics


def named(metrics: Sequence[Metric], most: int = 5) -> str:
    more = f" and {len(metrics) - most} more" if metrics[most:] else ""
    return ", ".join(metric.name.partition(" [")[0] for metric in metrics[:most]) + more


def plan_all(
    catalogue: Catalogue, device: Device, metrics: Iterable[Metric], installation: Installation | None = None
) -> Plan:
    """A run that stands alone."""
    plan = _make_plan(catalogue, device, metrics, catalogue.counters, installation)
    fallback = family_of(device.arch).any_counter
    return plan if plan.passes else msgspec.structs.replace(plan, passes=((fallback,),), bound=1)


def plan_missing(
    evaluator: "Evaluator", metrics: Iterable[Metric], installation: Installation | None = None
) -> Plan:
    """A run that completes the profile. Counters that read 0 count as missing, if there is a remedy."""
    profile = evaluator.profile
    silent = profile.silent if gating_remedy(profile.device.arch) else frozenset()

    def lacking(metric: Metric) -> list[str]:
        term = evaluator.compiler.metric(metric)
        zeros = silent & {*term.columns, *profile.catalogue.counters(metric)}
        return [*(gap.name for gap in term.gaps if gap.kind == "counter"), *sorted(zeros)]

    return _make_plan(profile.catalogue, profile.device, metrics, lacking, installation)


def _make_plan(
    catalogue: Catalogue,
    device: Device,
    metrics: Iterable[Metric],
    needed: Callable[[Metric], list[str]],
    installation: Installation | None,
) -> Plan:
    # One channel stands for all: they share a register.
    metrics = list({metric.key.partition("[")[0]: metric for metric in metrics}.values())
    needs = {
        metric: {re.sub(r"\[\w+\]$", EVERY_CHANNEL, name) for name in wanted}
        for metric in metrics
        if metric.formula and (wanted := needed(metric))
    }
    # One that does not know the chip is hardly the one on the GPU's node.
    installed = (installation and installation.counters(device.arch)) or None
    definable = installation is None or installation.takes_definitions

    def spelt(name: str) -> str | None:
        if not definable and (name.endswith(EVERY_CHANNEL) or "_ACCUM" in name):
            return None
        found = stock_name(name.replace(EVERY_CHANNEL, "[0]"), device.arch, installed)
        return found and found.replace("[0]", EVERY_CHANNEL)

    names = {name: spelt(name) for wanted in needs.values() for name in wanted}
    lacking = tuple(sorted(name for name, found in names.items() if not found))
    needs, unlisted, crowded_out = _recordable(needs, names, device)
    costs = {name: _cost(name, metric, device) for metric, own in needs.items() for name in own}
    limits = register_limits(device.arch)
    groups: set[Group] = set()
    split = []
    for metric, own in needs.items():
        parts = [costs[name] for name in own]
        if not parts[1:] or (all(parts) and fits(frozenset().union(*parts), limits)):
            groups.add(frozenset().union(*parts))
        else:
            groups.update(parts)
            split.append(metric)
    packed = pack(filter(None, groups), limits)
    bound = max(passes_by_block(frozenset().union(*packed), limits).values(), default=0)
    if any("norm" in (catalogue.leaves(metric.formula) or ()) for metric in needs):
        for text in catalogue.normalizations.values():
            for name in filter(None, map(spelt, needed(Metric(text, text, text)))):
                costs[name] = registers_of(name, device.arch)
                _squeeze_in(costs[name], packed, limits)
    passes = sorted(tuple(n for n in sorted(costs) if costs[n] and costs[n] <= held) for held in packed)
    alone = [(name,) for name in sorted(costs) if not costs[name]]
    impossible = tuple(metric for metric in metrics if not metric.formula)
    left_out = impossible, tuple(unlisted), tuple(crowded_out), lacking
    used = installation if installed or not definable else None
    return Plan(
        device, (*passes, *alone), bound or len(alone[:1]), tuple(needs), tuple(split), *left_out, used
    )


def _recordable(
    needs: dict[Metric, set[str]], spelt: dict[str, str | None], device: Device
) -> tuple[dict[Metric, set[str]], list[Metric], list[Metric]]:
    """What rocprofv3 can record in one run, in its spelling; then the two kinds that it cannot."""
    kept: dict[Metric, set[str]] = {}
    unlisted, crowded_out, channels = [], [], set[str]()
    ours = stock_catalogue(device.arch)
    for metric, names in needs.items():
        own = {spelt[name] or name for name in names}
        more = channels | {name for name in own if name.endswith(EVERY_CHANNEL)}
        # Users who name a counter themselves may have a newer profiler.
        if not all(map(spelt.get, names)) and metric.key.partition("[")[0] in ours.metrics:
            unlisted.append(metric)
        elif len(more) * (device.l2_channels or 0) > MOST_CHANNEL_DEFINITIONS:
            crowded_out.append(metric)
        else:
            kept[metric], channels = own, more
    return kept, unlisted, crowded_out


def _cost(counter: str, metric: Metric, device: Device) -> Group:
    """Empty for a composite whose events are not known."""
    per_channel = counter.endswith(EVERY_CHANNEL)
    registers = registers_of(counter.replace(EVERY_CHANNEL, "[0]"), device.arch)
    if not registers and counter not in composites():
        raise InputError(
            f"{metric.key} needs {counter}, which belongs to no counter block of {device.arch}. "
            f"`wavescope metrics --blocks --device {device.arch}` lists the blocks."
        )
    if per_channel and not device.l2_channels:
        raise InputError(f"{metric.key} needs the number of L2 channels. Name the GPU with --device.")
    return registers


def _squeeze_in(extra: Group, passes: list[Group], limits: dict[str, int]) -> None:
    """Add what is useful but not worth a pass."""
    roomy = [index for index, held in enumerate(passes) if fits(held | extra, limits)]
    if roomy and not any(extra <= held for held in passes):
        passes[roomy[0]] |= extra
