"""The catalogue with a user's own files added."""

import re
from collections.abc import Sequence
from pathlib import Path

from wavescope.arch.catalogue.metrics import Catalogue, catalogue
from wavescope.arch.devices.device import Device
from wavescope.arch.errors import InputError, Notice
from wavescope.arch.families.family import architecture
from wavescope.metrics.support.files import SETTINGS_NAME, settings_folder

MAX_FILES = 500


def config_folders(config_dir: Path | None) -> tuple[Path, ...]:
    return (settings_folder(), *([config_dir] if config_dir else []))


def customize(device: Device, folders: Sequence[Path]) -> tuple[Catalogue, list[Notice]]:
    """What is wrong in the settings folder is a warning. In a folder that the user named, it is an error."""
    optional: list[Path] = []
    required: list[Path] = []
    notices = []
    for index, folder in enumerate(folders):
        if index or folder != settings_folder():
            required += _files(folder, device.arch, required=True)
            continue
        try:
            optional = _files(folder, device.arch, required=False)
        except InputError as error:
            notices.append(Notice("config", str(error)))
    if not (optional or required):
        return catalogue(device.arch), notices
    from wavescope.metrics.custom.loading import load

    named = {path.resolve() for path in required}
    optional = [path for path in optional if path.resolve() not in named] if named else optional
    result, remarks = load(device, [*optional, *required], optional)
    return result, notices + remarks


def _files(folder: Path, arch: str | None, required: bool) -> list[Path]:
    """The folder's YAML files, and then those of its sub-folder for the architecture."""
    try:
        entries = sorted(folder.iterdir())
        chips = {p.name.lower(): p for p in entries if re.fullmatch(r"(?i)gfx\w+", p.name) and p.is_dir()}
        chip = _chip_folder(chips, arch)
        files, chip_files = _yaml(entries), _yaml(sorted(chip.iterdir()) if chip else [])
    except (FileNotFoundError, NotADirectoryError):
        if required:
            raise InputError(f"--config-dir {folder} is not a folder. Name one with YAML files.") from None
        return []
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    # An installed set keeps the templates of its panels beside the architectures.
    files = [path for path in files if not (chips and path.stem.endswith("_template"))] + chip_files
    # `plan` writes these for rocprofv3, wherever the user saves a plan.
    files = [path for path in files if not path.name.endswith(".counters.yaml")]
    if len(files) > MAX_FILES:
        raise InputError(f"{folder} holds {len(files)} YAML files; the limit is {MAX_FILES}.")
    if required and not files:
        if chips and not chip:
            wanted = f"none for {arch}." if arch else "the profile names no GPU: name it with --device."
            raise InputError(f"--config-dir {folder} has files for {', '.join(chips)}, but {wanted}")
        raise InputError(f"--config-dir {chip or folder} holds no *.yaml or *.yml file with metrics.")
    return files


def _yaml(paths: list[Path]) -> list[Path]:
    found = (path for path in paths if path.suffix.lower() in (".yaml", ".yml"))
    return [path for path in found if path.name != SETTINGS_NAME and not path.name.startswith(".")]


def _chip_folder(folders: dict[str, Path], arch: str | None) -> Path | None:
    """The architecture's own, one that matches it (gfx115x), or that of the one that it is a variant of."""
    if not folders or arch is None:
        return None
    known = architecture(arch)
    matching = sorted(
        (name for name in folders if re.fullmatch("gfx" + name[3:].replace("x", "."), arch)),
        key=lambda name: name.count("x"),
    )
    parent = known.extends if known.variant else None
    return folders[matching[0]] if matching else folders.get(parent or "")
