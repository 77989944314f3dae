"""What the ranks of one run have in common: a device, and mostly their warnings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from wavescope.arch.devices.device import Device, resolve_device
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.rank import Rank

MOST_NOTICES_OF_A_KIND = 3
# Columns of a machine's record that differ between nodes of one kind.
_PARTICULAR = ("hostname", "timestamp", "date", "command", "workload_name", "workload_path")


def named_ranks(ranks: Iterable[int | None]) -> str:
    listed = list(map(str, ranks))
    more = f" and {len(listed) - 4} more" if len(listed) > 4 else ""
    return f"{'ranks' if listed[1:] else 'rank'} {', '.join(listed[:4])}{more}"


def common_device(
    ranks: Sequence[Rank], model: str | None, corrections: Mapping[str, str]
) -> tuple[Device, list[Notice]]:
    """The device that most ranks record. One set of formulas cannot serve two architectures."""
    records: dict[tuple[tuple[str, str], ...], list[int | None]] = {}
    for rank in [rank for rank in ranks if rank.outline.system] or ranks[:1]:
        record = tuple(item for item in rank.outline.system.items() if item[0] not in _PARTICULAR)
        records.setdefault(record, []).append(rank.number)
    by_device: dict[Device, list[int | None]] = {}
    warned: dict[Device, list[Notice]] = {}
    for record, own in records.items():
        device, notices = resolve_device(dict(record), model, corrections)
        by_device.setdefault(device, []).extend(own)
        warned.setdefault(device, notices)
    usual = max(by_device, key=lambda device: len(by_device[device]))
    kinds = "; ".join(f"{_describe(device)} on {named_ranks(own)}" for device, own in by_device.items())
    if len({device.arch for device in by_device} - {None}) > 1:
        raise InputError(f"The ranks ran on different architectures: {kinds}. Open each rank's own files.")
    if len(by_device) > 1:
        message = f"The ranks' GPUs differ: {kinds}. Peaks and utilizations assume {_describe(usual)}."
        return usual, [*warned[usual], Notice("mixed-devices", message)]
    return usual, warned[usual]


def _describe(device: Device) -> str:
    facts = [f"{value} {unit}" for value, unit in ((device.cus, "CUs"), (device.ghz, "GHz")) if value]
    name = device.model or device.arch or "an unknown GPU"
    return f"{name} ({', '.join(facts)})" if facts else name


def merged_notices(ranks: Sequence[Rank]) -> list[Notice]:
    """Each warning once, with the ranks that it concerns unless that is all of them."""
    concerned: dict[Notice, list[int | None]] = {}
    for rank in ranks:
        for notice in dict.fromkeys(rank.outline.notices):
            concerned.setdefault(notice, []).append(rank.number)
    if len(ranks) == 1:
        return list(concerned)
    seen: Counter[str] = Counter()
    merged = []
    for notice, own in concerned.items():
        seen[notice.code] += 1
        if seen[notice.code] <= MOST_NOTICES_OF_A_KIND:
            where = "" if len(own) == len(ranks) else f"On {named_ranks(own)}: "
            merged.append(notice._replace(message=where + notice.message))
    extra = {code: count - MOST_NOTICES_OF_A_KIND for code, count in seen.items()}
    return merged + [
        Notice(code, f"{n} more of this kind, on other ranks.") for code, n in extra.items() if n > 0
    ]
