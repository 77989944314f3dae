"""A folder without a profile may be a build, whose compiled kernels are one profile together."""

from pathlib import Path

from wavescope.metrics.model.table import Candidate
from wavescope.metrics.readers import names
from wavescope.metrics.readers.formats.code import bundles, reader, remarks
from wavescope.metrics.readers.identify import File
from wavescope.metrics.readers.parsing import heads
from wavescope.metrics.readers.scan import Scan

# So many logs are searched for remarks.
_SEARCHED_LOGS = 64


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
    logs = list(filter(remarks.has_remarks, logs[:_SEARCHED_LOGS]))
    return Candidate(root, (reader.compiled(logs, are_logs=True),)) if logs else None


def _is_code(path: Path) -> bool:
    """A file with an ending that only GPU code has counts whatever it holds, so that its loss is reported."""
    ending = path.suffix.lower()
    if ending == ".s":
        return File(path).kind == "compiled"
    if ending in names.COMPILED_ENDINGS:
        return True
    return heads.head(path, 2**10).startswith(bundles.MAGICS) and bundles.may_hold_kernels(path)
