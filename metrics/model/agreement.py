"""What the ranks of one run have in common: a device, and mostly their warnings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from wavescope.arch.device import Device, resolve_device
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.shard import Shard

MOST_NOTICES_OF_A_KIND = 3
# Columns of a machine's record that differ between nodes of one kind.
_PARTICULAR = ("hostname", "timestamp", "date", "command", "workload_name", "workload_path")


def named_ranks(ranks: Iterable[int | None]) -> str:
    listed = list(map(str, ranks))
    more = f" and {len(listed) - 4} more" if len(listed) > 4 else ""
    return f"rank{'s' * (len(listed) > 1)} {', '.join(listed[:4])}{more}"


def common_device(
    shards: Sequence[Shard], model: str | None, corrections: Mapping[str, str]
) -> tuple[Device, list[Notice]]:
    """The device that most ranks record. One set of formulas cannot serve two architectures."""
    records: dict[tuple[tuple[str, str], ...], list[int | None]] = {}
    for shard in [shard for shard in shards if shard.outline.system] or shards[:1]:
        record = tuple(item for item in shard.outline.system.items() if item[0] not in _PARTICULAR)
        records.setdefault(record, []).append(shard.rank)
    ranks: dict[Device, list[int | None]] = {}
    warned: dict[Device, list[Notice]] = {}
    for record, own in records.items():
        device, notices = resolve_device(dict(record), model, corrections)
        ranks.setdefault(device, []).extend(own)
        warned.setdefault(device, notices)
    usual = max(ranks, key=lambda device: len(ranks[device]))
    kinds = "; ".join(f"{_described(device)} on {named_ranks(own)}" for device, own in ranks.items())
    if len({device.arch for device in ranks} - {None}) > 1:
        raise InputError(f"The ranks ran on different architectures: {kinds}. Open each rank's own files.")
    if len(ranks) > 1:
        message = f"The ranks' GPUs differ: {kinds}. Peaks and utilizations assume {_described(usual)}."
        return usual, [*warned[usual], Notice("mixed-devices", message)]
    return usual, warned[usual]


def _described(device: Device) -> str:
    facts = [f"{device.cus} CUs" * bool(device.cus), f"{device.ghz} GHz" * bool(device.ghz)]
    name = device.model or device.arch or "an unknown GPU"
    return f"{name} ({', '.join(filter(None, facts))})" if any(facts) else name


def merged_notices(shards: Sequence[Shard]) -> list[Notice]:
    """Each warning once, with the ranks that it concerns unless that is all of them."""
    concerned: dict[Notice, list[int | None]] = {}
    for shard in shards:
        for notice in dict.fromkeys(shard.outline.notices):
            concerned.setdefault(notice, []).append(shard.rank)
    if len(shards) == 1:
        return list(concerned)
    seen: Counter[str] = Counter()
    merged = []
    for (code, message), ranks in concerned.items():
        seen[code] += 1
        if seen[code] <= MOST_NOTICES_OF_A_KIND:
            merged.append(
                Notice(code, message if len(ranks) == len(shards) else f"On {named_ranks(ranks)}: {message}")
            )
    extra = {code: count - MOST_NOTICES_OF_A_KIND for code, count in seen.items()}
    return merged + [
        Notice(code, f"{n} more of this kind, on other ranks.") for code, n in extra.items() if n > 0
    ]
