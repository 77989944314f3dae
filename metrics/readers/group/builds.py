"""A folder without a profile may be a build, whose compiled kernels are one profile together."""

from pathlib import Path

from wavescope.metrics.model.table import Candidate
from wavescope.metrics.readers import names
from wavescope.metrics.readers.formats.code import bundles, reader, remarks
from wavescope.metrics.readers.identify import File
from wavescope.metrics.readers.parsing import heads
from wavescope.metrics.readers.scan import Scan

# The search for remarks ends after so many logs in a row without any.
_LOGS_IN_VAIN = 64


def in_folder(root: Path, scan: Scan) -> Candidate | None:
    """Logs count only where there is no code, since they repeat its kernels and know less of them."""
    code: list[Path] = []
    logs: list[Path] = []
    for listing in scan.folders(root):
        own = [path for path in listing.files if _is_code(path)]
        code += own
        logs += [path for path in listing.files if names.LOG.fullmatch(path.name)]
        if own:
            scan.found_profile()
    if code:
        return Candidate(root, (reader.compiled(sorted(code, key=names.natural)),))
    logs = _with_remarks(logs, scan)
    return Candidate(root, (reader.compiled(logs, are_logs=True),)) if logs else None


def _with_remarks(logs: list[Path], scan: Scan) -> list[Path]:
    found, in_vain = [], 0
    for path in logs:
        if in_vain == _LOGS_IN_VAIN:
            scan.gaps["logs"] = f"the search stopped after {_LOGS_IN_VAIN} logs without remarks"
            break
        in_vain += 1
        if remarks.has_remarks(path):
            found.append(path)
            in_vain = 0
    return found


def _is_code(path: Path) -> bool:
    """A file with an ending that only GPU code has counts whatever it holds, so that its loss is reported."""
    ending = path.suffix.lower()
    if ending == ".s":
        return File(path).kind == "compiled"
    if ending in names.COMPILED_ENDINGS:
        return True
    return heads.head(path, 2**10).startswith(bundles.MAGICS) and bundles.may_hold_kernels(path)
