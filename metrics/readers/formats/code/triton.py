"""The JSON that Triton writes beside a kernel's listing and code object."""

from pathlib import Path
from typing import Annotated

import msgspec

_MOST_BYTES = 2**20


class Launch(msgspec.Struct):
    shared: Annotated[int, msgspec.Meta(ge=0, lt=2**40)]  # the bytes of LDS that each launch asks for
    name: str | None = None
    hash: str | None = None  # of the source and the configuration


def launch_file(code: Path) -> Path:
    return code.with_suffix(".json")


def launch_of(code: Path) -> Launch | None:
    """None where there is no such file, or it is another program's."""
    try:
        if not (path := launch_file(code)).is_file():
            return None
        with path.open("rb") as file:
            return msgspec.json.decode(file.read(_MOST_BYTES), type=Launch)
    except (OSError, ValueError, msgspec.DecodeError, RecursionError):
        return None
