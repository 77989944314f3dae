"""The catalogue with a user's own files added."""

from collections.abc import Sequence
from pathlib import Path

from wavescope.arch.catalogue import Catalogue, catalogue
from wavescope.arch.device import Device
from wavescope.arch.errors import Notice
from wavescope.metrics.files import settings_folder


def config_folders(config_dir: Path | None) -> tuple[Path, ...]:
    return (settings_folder(), *([config_dir] if config_dir else []))


def customized(device: Device, folders: Sequence[Path]) -> tuple[Catalogue, list[Notice]]:
    return catalogue(device.arch), []
