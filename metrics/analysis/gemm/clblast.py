"""CLBlast's tuning database: the entry that an AMD GPU gets, and the entries that a launch fits."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from wavescope.arch.catalogue.metrics import catalogue
from wavescope.arch.devices import models
from wavescope.arch.devices.device import Device, named_device
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.gemm.entries import DEFAULT, NAME_LENGTH, PRECISIONS, Entry, read_entries
from wavescope.metrics.analysis.occupancy import Occupancy, occupancies

Database = dict[str, list[Entry]]  # by precision

_IN_CHECKOUT = ("src", "database", "kernels", "xgemm")
_FILE = re.compile(rf"xgemm_({'|'.join(PRECISIONS)})\.hpp", re.IGNORECASE)
# CLBlast renames these before it searches.
_RENAMED = {"gfx803": "fiji", "gfx900": "vega"}


class Match(NamedTuple):
    matched: str  # device, architecture, vendor or generic
    entry: Entry


class Launch(NamedTuple):
    """What a profiled launch says about its parameters."""

    verdict: str  # tuned, fallback, neither or unknown
    fits: tuple[Match, ...] = ()
    reason: str = ""  # why it is unknown


def read_database(path: Path) -> Database:
    """From one file, the folder of files, or any folder above it in a checkout."""
    database: Database = {}
    try:
        for file in _files(path):
            for entry in read_entries(file):
                known = database.setdefault(entry.precision, [])
                if known and known[0].path != file:
                    title = PRECISIONS[entry.precision].title
                    raise InputError(f"{known[0].path} and {file} both hold {title}. Give one of them.")
                known.append(entry)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    return {precision: database[precision] for precision in PRECISIONS if precision in database}


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(
            f"{path} is not a file or a folder. Give a CLBlast checkout or its xgemm_*.hpp files."
        )
    for start in range(len(_IN_CHECKOUT), -1, -1):
        folder = path.joinpath(*_IN_CHECKOUT[start:])
        inside = folder.iterdir() if folder.is_dir() else ()
        if files := sorted(file for file in inside if _FILE.fullmatch(file.name) and file.is_file()):
            return files
    raise InputError(
        f"{path} holds no file such as xgemm_32.hpp. Give a CLBlast checkout or {'/'.join(_IN_CHECKOUT)}."
    )


def is_amd(entry: Entry) -> bool:
    return (entry.vendor, entry.device_type) == ("AMD", "GPU")


def is_generic(entry: Entry) -> bool:
    return (entry.vendor, entry.device_type, entry.architecture, entry.name) == (
        DEFAULT,
        "All",
        DEFAULT,
        DEFAULT,
    )


def name_key(name: str) -> str:
    return " ".join(name.strip()[:NAME_LENGTH].casefold().split())


def bare(architecture: str) -> str:
    """Without features such as :xnack-."""
    word = architecture.partition(":")[0].strip().casefold()
    return _RENAMED.get(word, word)


def level(entry: Entry) -> str:
    if entry.name != DEFAULT:
        return "device"
    return "architecture" if entry.architecture != DEFAULT else "vendor" if is_amd(entry) else "generic"


def _chain(entries: list[Entry], arch: str | None, is_own: Callable[[str], bool]) -> list[Match]:
    """Every entry that can apply, in the order in which CLBlast tries them."""
    amd = list(filter(is_amd, entries))
    of_arch = [entry for entry in amd if arch and bare(entry.architecture) == bare(arch)]
    of_arch = [entry for entry in of_arch if entry.architecture.casefold() == str(arch).casefold()] or of_arch
    found: list[Entry] = []
    for group in (of_arch, [entry for entry in amd if entry.architecture == DEFAULT]):
        found += [entry for entry in group if entry.name != DEFAULT and is_own(entry.name)]
        found += [entry for entry in group if entry.name == DEFAULT]
    return [Match(level(entry), entry) for entry in (*found, *filter(is_generic, entries))]


def look_up(entries: list[Entry], name: str | None, arch: str | None) -> Match | None:
    chain = _chain(entries, arch, lambda listed: name_key(listed) == name_key(name or ""))
    # Names that differ only in letter case are separate devices to CLBlast.
    spelt = (name or "").strip()[:NAME_LENGTH].strip()
    exact = (
        m for m in chain if m.entry.name == spelt and m.entry.architecture == chain[0].entry.architecture
    )
    return next(exact, chain[0]) if chain else None


def architecture_of(database: Database, name: str) -> str | None:
    """For a name given alone: where the database lists it, else what the table of models says."""
    listed = {
        entry.architecture: None
        for entries in database.values()
        for entry in entries
        if is_amd(entry)
        and name_key(entry.name) == name_key(name)
        and DEFAULT not in (entry.architecture, entry.name)
    }
    if len(listed) > 1:
        raise InputError(f"{name!r} is listed under {', '.join(listed)}. Choose one with --arch.")
    return next(iter(listed), None) or models.read_name(name)[0]


def occupancy_limits(entries: list[Entry], arch: str | None) -> list[Occupancy | None]:
    """What LDS and workgroup size allow. Only the compiler knows the registers, so they limit nothing."""
    arch = bare(arch or "")
    if arch not in models.table().designs:
        return [None] * len(entries)
    shapes = [{"workgroup_size": e.workgroup_size, "lds_bytes": e.lds_bytes, "vgprs": 1} for e in entries]
    return occupancies(catalogue(arch), named_device(arch), shapes)


def _is_model(listed: str, model: str | None) -> bool:
    """A profile says MI250X where OpenCL says "AMD Instinct MI250X/MI250"."""
    if not model:
        return False
    named = {models.read_name(part)[1] for part in listed.split("/")}
    return name_key(listed) == name_key(model) or not named.isdisjoint(model.split("/"))


def judge_launch(database: Database, device: Device, workgroup: int | None, lds: int | None) -> Launch:
    """The kernel's name does not give its precision, so every precision is tried."""
    if not workgroup or lds is None:
        return Launch("unknown", reason=f"the profile lacks its {'LDS' if workgroup else 'workgroup'} size")
    if not device.arch:
        return Launch("unknown", reason="the GPU is not known (give --device)")
    granule = int(device.facts().get("lds_granule", 512))

    def fitting(is_own: Callable[[str], bool]) -> list[Match]:
        # Profilers record either the LDS asked for or the whole granules allotted.
        return [
            match
            for entries in database.values()
            for match in _chain(entries, device.arch, is_own)
            if match.entry.workgroup_size == workgroup
            and lds in (match.entry.lds_bytes, -(-match.entry.lds_bytes // granule) * granule)
        ]

    fits = fitting(lambda listed: _is_model(listed, device.model))
    tuned = [match for match in fits if match.matched == "device"]
    if not tuned and not models.read_name(device.model or "")[1]:
        others = (m.entry for m in fitting(lambda _: True) if m.matched == "device")
        if other := next((entry for entry in others if entry.architecture != DEFAULT), None):
            return Launch("unknown", reason=f"it fits the entry for {other.name}, which may not be this GPU")
    # An architecture with one tuned device has that device's parameters as its default.
    own = [(match.entry.precision, match.entry.params) for match in tuned]
    fallbacks = [match for match in fits if (match.entry.precision, match.entry.params) not in own]
    if tuned and fallbacks:
        return Launch("unknown", tuple(fits), "a tuned and a fallback entry launch alike")
    return Launch("tuned" if tuned else "fallback" if fallbacks else "neither", tuple(tuned or fallbacks))
