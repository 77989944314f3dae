"""A checksum of the code that reads profiles. The wheel's build imports it, so it must not need polars."""

import os
import zlib
from pathlib import Path

# All that can change what a reader yields, or how it is stored. A test checks it against their imports.
READING_PACKAGES = (
    "wavescope.arch",
    *(f"wavescope.metrics.{name}" for name in ("cache", "checks", "model", "names", "readers", "support")),
)
# Of the data, only these are read before a table is stored. Metrics and rules come after.
_READING_FILES = (
    ".py",
    *(f"/{name}.yaml" for name in ("checks", "composites", "counters", "devices", "family", "traces")),
)


def package_folder(package: str) -> Path:
    return Path(__file__).parents[2].joinpath(*package.split(".")[1:])


def source_version() -> int:
    version = 0
    for package in READING_PACKAGES:
        tree = os.walk(package_folder(package))
        paths = [f"{folder}/{name}" for folder, _, names in tree for name in names]
        if not (sources := sorted(path for path in paths if path.endswith(_READING_FILES))):
            raise RuntimeError(f"{package} has no source files to tell its version by")
        for path in sources:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                version = zlib.crc32(file.read(), version)
    return version
