"""Raw rocprofv3 output: CSV files, JSON and rocpd databases."""

import re
from collections.abc import Sequence
from pathlib import Path

from wavescope.metrics.table import Candidate

# The marker traces of rocprof-compute end like counter files.
FILE_NAME = re.compile(
    r"(?!torch_trace_|ml_api_trace_|\._)(?P<prefix>.*?)[_ -]?(?:"
    r"(?:(?P<counters>counter_collection)|(?P<trace>kernel_trace)|(?P<agents>agent_info))\.[ct]sv(?:\.gz)?"
    r"|(?P<json>results\.json(?:\.gz)?)|(?P<rocpd>(?:results)?\.(?:db|rocpd|sqlite3?)))",
    re.IGNORECASE | re.DOTALL,
)


def claims(name: str) -> bool:
    """Whether a file of this name may be rocprofv3's."""
    return FILE_NAME.fullmatch(name) is not None


def find(root: Path, files: Sequence[Path]) -> list[Candidate]:
    """The profiles among these claimed files, which lie at any depth below root."""
    if not files:
        return []
    from wavescope.metrics.readers.rocprofv3 import addresses

    return addresses.below(root, files)


def open_file(path: Path, files: Sequence[Path]) -> Candidate | None:
    """The profile that this file stands for, given its siblings. None if it is not rocprofv3's."""
    from wavescope.metrics.readers.rocprofv3 import addresses

    return addresses.named(path, files)
