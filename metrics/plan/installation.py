"""The rocprofv3 on the path: which flags it takes, and which counters it defines."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import msgspec
import yaml

from wavescope.arch.errors import InputError

PROFILER = "rocprofv3"
_DEFINITIONS = ("share/rocprofiler-sdk/config.yaml", "share/rocprofiler-sdk/counter_defs.yaml")
_HELP_SECONDS = 60


class Installation(msgspec.Struct, frozen=True):
    path: Path  # of rocprofv3
    flags: frozenset[str] | None = None  # None until they are read, and then every flag is taken to be there

    def takes(self, flag: str) -> bool:
        return self.flags is None or flag in self.flags

    @property
    def takes_definitions(self) -> bool:
        """Whether it reads ours with -E. Their format came with ROCm 7.0, as --rocm-root did."""
        return self.takes("--rocm-root")

    def counters(self, arch: str | None) -> frozenset[str] | None:
        """Those that it defines for the chip. None if it has no definitions that we can read."""
        root = self.path.resolve().parent.parent
        by_chip = next(filter(None, (_defined(root / name) for name in _DEFINITIONS)), None)
        return by_chip.get(arch or "", frozenset()) if by_chip else None

    def with_flags(self) -> "Installation":
        """This starts `rocprofv3 --help`, which needs no GPU."""
        try:
            asked = subprocess.run(
                [self.path, "--help"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_HELP_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError(f"{self.path} does not start: {error}") from error
        if not (flags := frozenset(re.findall(r"(?<![\w-])--[a-z][\w-]*", asked.stdout))):
            said = (asked.stderr.strip().splitlines() or ["It lists no flags."])[-1]
            raise InputError(f"`{self.path} --help` failed: {said}")
        return Installation(self.path, flags)


def find_installation() -> Installation | None:
    """It starts nothing."""
    found = shutil.which(PROFILER)
    return Installation(Path(found)) if found else None


def installation_to_plan_for(arch: str | None) -> Installation | None:
    """Readable definitions prove that it takes ours, so only one without them is asked for its flags."""
    found = find_installation()
    return _asked_once(found) if found and found.counters(arch) is None else found


@cache
def _asked_once(installation: Installation) -> Installation | None:
    """The explorer plans anew whenever the cursor moves."""
    try:
        return installation.with_flags()
    except InputError:
        return None


class _Definition(msgspec.Struct):
    architectures: list[str] = []


class _Counter(msgspec.Struct):
    name: str
    definitions: list[_Definition] = []


@cache
def _defined(file: Path) -> dict[str, frozenset[str]]:
    """The names by chip. Empty for a file that is missing, or in a format from before ROCm 7.0."""
    try:
        listed = yaml.load(file.read_bytes(), yaml.CBaseLoader)["rocprofiler-sdk"]["counters"]
        counters = msgspec.convert(listed, list[_Counter])
    except (OSError, yaml.YAMLError, KeyError, TypeError, msgspec.ValidationError):
        return {}
    by_chip: dict[str, set[str]] = {}
    for counter in counters:
        for definition in counter.definitions:
            for chip in definition.architectures:
                by_chip.setdefault(chip, set()).add(counter.name)
    return {chip: frozenset(names) for chip, names in by_chip.items()}
