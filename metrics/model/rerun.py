"""The words of commands that run a profile's program again, and that open the results."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from wavescope.arch.catalogue.causes import WHOLE_CAUSE_SET
from wavescope.arch.devices.device import resolve_device

if TYPE_CHECKING:
    from wavescope.metrics.model.profile import Kernel, Profile

# How many kernels are counted unless some are named.
HOT_KERNELS = 3
SOME_PROGRAM = "./your_app"
OWN_LAUNCHER = "Replace mpirun with the launcher and options of the first run."
_LONGEST_LABEL = 40
_LAUNCHERS = ("mpirun", "mpiexec", "srun")


def _numbered(stem: str, ending: str = "") -> Iterator[Path]:
    return (Path(f"{stem}{f'-{n}' if n > 1 else ''}{ending}") for n in count(1))


def usual_plan_file(profile: "Profile | None") -> Path:
    """In the working folder, and none of the profile's files."""
    taken = {file.resolve() for file in profile.files} if profile else set()
    return next(path for path in _numbered("plan", ".json") if path.resolve() not in taken)


def new_folder(name: str, profile: "Profile | None") -> Path:
    """For a recording, in the working folder. Two recordings in one folder would be taken for one run.

    Within the profile's own folder it is hidden, so that a search of that folder does not find it.
    """
    if profile and profile.files:
        home = profile.path if profile.path.is_dir() else profile.path.parent
        if Path.cwd().is_relative_to(home.resolve()):
            name = f".{name}"
    return next(path for path in _numbered(name) if not os.path.lexists(path))


def results_folder(plan_file: Path, profile: "Profile | None") -> Path:
    return new_folder(f"{plan_file.stem}-passes", profile)


def path_argument(path: Path) -> str:
    """A path must pass neither for a flag nor for a subcommand."""
    return f"./{path}" if re.fullmatch(r"-.*|[a-z]+", str(path)) else str(path)


def command(*words: str | Path) -> str:
    """For a shell."""
    return shlex.join(path_argument(word) if isinstance(word, Path) else word for word in words)


def flag_words(given: Mapping[str, object]) -> list[str]:
    """A flag without a value is left out, and one whose value is True stands alone."""
    words = []
    for flag, value in given.items():
        if isinstance(value, tuple | list):
            words += [flag, *map(str, value)] if value else []
        elif value:
            words += [flag] if value is True else [flag, str(value)]
    return words


def record_command(profile: "Profile | None", *flags: str) -> str:
    """The one command that records the program anew, with a trace and the counters that `flags` choose.

    Advice is shared and followed unread, so the program is a placeholder: see `program`.
    """
    return record_commands(profile)(*flags)


def record_commands(profile: "Profile | None", words: Sequence[str] = (SOME_PROGRAM,)) -> Callable[..., str]:
    """record_command for many sets of flags. It looks for a free folder only once."""
    ranks = ("--launcher", shlex.join(launcher(profile))) if launcher(profile) else ()
    folder = new_folder("run1", profile)
    return lambda *flags: command("wavescope", "record", "-o", folder, *ranks, *flags, "--", *words)


def cause_flags(profile: "Profile") -> list[str]:
    """Where counters have left a cause open, the usual pass might do so again."""
    return ["--set", WHOLE_CAUSE_SET] if profile.counters else []


def kernel_flags(kernel: "Kernel") -> list[str]:
    """By name where that is handy, as a kernel's number may be another in a new recording."""
    handy = len(kernel.label) <= _LONGEST_LABEL and re.fullmatch(r"[A-Za-z_][\w:<>, ]*", kernel.label)
    # A label may hold more than the name, to tell it from this profile's other kernels.
    return ["-k", kernel.label if handy and kernel.label in kernel.name else str(kernel.number)]


def launcher(profile: "Profile | None") -> tuple[str, ...]:
    ranks = len(profile.ranks) if profile else 0
    return ("mpirun", "-n", str(ranks)) if ranks > 1 else ()


def program(profile: "Profile | None") -> list[str]:
    """The profile's author chose these words, and they may hold secrets. Show them with `program_remark`."""
    recorded = profile.system.get("command", "") if profile else ""
    try:
        words = shlex.split(recorded if recorded.isprintable() else "")
    except ValueError:  # an unclosed quote
        words = []
    # Nothing tells where a launcher's options end and the program begins.
    if not words or (profile and profile.ranks and Path(words[0]).name in _LAUNCHERS):
        return [SOME_PROGRAM]
    return words


def program_remark(profile: "Profile | None") -> str:
    if program(profile) == [SOME_PROGRAM]:
        return f"Replace {SOME_PROGRAM} with the same program and input as before."
    return "The words after -- come from the profile. Read them before you run or share a command."


def device_flags(profile: "Profile") -> list[str]:
    """What opens the profile again with the same GPU."""
    device, recorded = profile.device, resolve_device(profile.system)[0]
    same = (device.model, device.arch) == (recorded.model, recorded.arch)
    return [] if same else ["--device", device.model or device.arch or ""]


def with_flags(paths: Iterable[Path]) -> list[str | Path]:
    return [word for path in paths for word in ("--with", path)]


def open_command(results: Sequence[Path], profile: "Profile | None") -> str:
    if profile is None or not profile.files:
        return command("wavescope", results[0], *with_flags(results[1:]))
    return command("wavescope", profile.path, *device_flags(profile), *with_flags([*profile.added, *results]))
