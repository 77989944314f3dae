"""`wavescope tuning`: the GEMM parameters that CLBlast picks for a device."""

from typing import Any

import wavescope.tui.cli.output as output
from wavescope.arch.devices import models
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.gemm import clblast
from wavescope.metrics.analysis.gemm.entries import DEFAULT, PRECISIONS, Entry
from wavescope.tui.cli.records import TuningRequest
from wavescope.tui.views.tuning import Choice, entry_page, listing_page


def run(request: TuningRequest) -> int:
    database = clblast.read_database(request.database)
    if request.precision not in database:
        raise InputError(
            f"{request.database} has no entries for precision {request.precision} "
            f"(xgemm_{request.precision}.hpp). Give --precision {' or '.join(database)}."
        )
    entries = database[request.precision]
    name, arch = (request.name or "").strip() or None, (request.arch or "").strip() or None
    if name or arch:
        arch = _architecture(arch) if arch else clblast.architecture_of(database, name or "")
        choices = _choice(entries, name, arch)
    else:
        choices = _listing(entries)
    if not choices:
        raise InputError(
            f"{entries[0].path} has no {PRECISIONS[request.precision].title} entry for "
            f"{name or arch or 'an AMD GPU'} and no default. Give CLBlast's whole file."
        )
    if name or arch:
        notes = _notes(entries, choices[0])
        document = _record(choices[0]) | {"notes": notes}
        page = entry_page(choices[0], notes)
    else:
        # The keys at the top are what a device that is not listed gets.
        unlisted = _choice(entries, None, None)
        document = (_record(unlisted[0]) if unlisted else {}) | {"devices": list(map(_record, choices))}
        page = listing_page(choices)
    if request.format == "json":
        output.print_json(document)
    else:
        output.write(page)
    return 0


def _architecture(word: str) -> str:
    """A model such as mi300x stands for its architecture."""
    return word if "gfx" in word.lower() else models.read_name(word)[0] or word


def _choice(entries: list[Entry], name: str | None, arch: str | None) -> list[Choice]:
    match = clblast.look_up(entries, name, arch)
    return [Choice(name, arch, match, *clblast.occupancy_limits([match.entry], arch))] if match else []


def _listing(entries: list[Entry]) -> list[Choice]:
    """The entries that an AMD GPU can get, then the Instinct chips that have none of their own."""
    groups: dict[str, list[Entry]] = {}
    for entry in (*filter(clblast.is_amd, entries), *filter(clblast.is_generic, entries)):
        groups.setdefault(entry.architecture, []).append(entry)
    choices = [
        Choice(
            None if entry.name == DEFAULT else entry.name,
            None if arch == DEFAULT else arch,
            clblast.Match(clblast.level(entry), entry),
            fit,
        )
        for arch, group in sorted(groups.items(), key=lambda item: item[0] == DEFAULT)
        for entry, fit in zip(group, clblast.occupancy_limits(group, arch), strict=True)
    ]
    listed = set(map(clblast.bare, groups))
    chips = dict.fromkeys(model.arch for model in models.table().models.values() if model.arch not in listed)
    return [*choices, *(choice for arch in chips for choice in _choice(entries, None, arch))]


def _notes(entries: list[Entry], choice: Choice) -> list[str]:
    """Why the result may not be the one that the user expects."""
    name, arch, (matched, entry), _ = choice
    notes = []
    if arch and entry.architecture != DEFAULT and ":" in arch and arch.lower() != entry.architecture.lower():
        notes.append(f"CLBlast compares suffixes too: it skips this entry if OpenCL reports exactly {arch}.")
    amd = list(filter(clblast.is_amd, entries))
    known = {clblast.bare(each.architecture) for each in amd} | set(models.table().designs)
    if arch and clblast.bare(arch) not in known:
        notes.append(f"The file lists no AMD architecture {arch}.")
    if name and matched != "device":
        same = (each for each in entries if clblast.name_key(each.name) == clblast.name_key(name))
        if other := next(same, None):
            place = f"{other.vendor} / {other.architecture}"
            notes.append(
                f"The name is listed under {place}, which this lookup for an AMD GPU does not reach."
            )
        else:
            near = [each.name for each in amd if clblast.name_key(name) in clblast.name_key(each.name)]
            notes.append(f"No entry has this name.{f' Did you mean {near[0]}?' if near else ''}")
    return notes


def _record(choice: Choice) -> dict[str, Any]:
    matched, entry = choice.match
    return {
        "matched": matched,
        "params": entry.params,
        "workgroup_size": entry.workgroup_size,
        "lds_bytes": entry.lds_bytes,
        "name": choice.name,
        "arch": choice.arch,
        "precision": entry.precision,
        "occupancy": choice.occupancy.record() if choice.occupancy else None,
    }
