"""Where wavescope keeps things, and how it writes a file."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from wavescope.arch.errors import InputError

SETTINGS_NAME = "settings.yaml"


def settings_folder() -> Path:
    from platformdirs import user_config_path

    return user_config_path("wavescope")


def write_file(path: Path, content: str | bytes, keep_out: Iterable[Path] = ()) -> None:
    """All of the content or none: a failed write leaves what was there. `keep_out` are a profile's files."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        # Such as /dev/stdout or a pipe, which must not be replaced.
        standard = path.parts[:2] == ("/", "dev") and path.is_symlink()
        if standard or (path.exists() and not path.is_file()):
            with path.open("ab") as stream:
                stream.write(data)
            return
        target = Path(os.path.realpath(path))
        _refuse_profile_folder(path, target, keep_out)
        _replace(target, data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _refuse_profile_folder(path: Path, target: Path, files: Iterable[Path]) -> None:
    files = list(files)
    if target.parent in {folder.resolve() for folder in {file.parent for file in files}} or (
        target.exists() and any(file.name == target.name and file.resolve() == target for file in files)
    ):
        raise InputError(
            f"{path} lies in the profile's folder, which is never written to. Name another place."
        )


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".wavescope-{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.is_file():
                target.open("ab").close()  # a read-only file stays as it is
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
