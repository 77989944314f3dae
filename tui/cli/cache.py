"""`wavescope cache`."""

from pathlib import Path
from typing import Any

import wavescope.tui.cli.output as output
from wavescope.arch.errors import InputError
from wavescope.metrics.cache.folder import Folder
from wavescope.metrics.names.symbols import printable
from wavescope.tui.cli.records import CacheRequest
from wavescope.tui.render.numbers import amount, counted


def run(request: CacheRequest) -> int:
    if request.action != "build" and (request.paths or request.share):
        raise InputError(f"`cache {request.action}` concerns the whole cache, and takes no PATH or --share.")
    folder = Folder()
    record, lines = {"build": _build, "info": _info, "clear": _clear}[request.action](folder, request)
    if request.format == "json":
        output.print_json({"schema": 1, "path": str(folder.path), **record})
    else:
        output.write("".join(f"{printable(line)}\n" for line in lines))
    return 0


def _info(folder: Folder, request: CacheRequest) -> tuple[dict[str, Any], list[str]]:
    files = folder.files()
    size, entries = sum(file.size for file in files), len({file.key for file in files if not file.draft})
    return {"entries": entries, "bytes": size, "cap_bytes": folder.cap}, [
        f"{folder.path} (WAVESCOPE_CACHE_DIR moves it)",
        f"{counted(entries, 'rank')} in {amount(size, 'bytes')}",
        f"At most {amount(folder.cap, 'bytes')} (WAVESCOPE_CACHE_SIZE changes that)",
    ]


def _clear(folder: Folder, request: CacheRequest) -> tuple[dict[str, Any], list[str]]:
    freed = folder.clear()
    if left := folder.files():
        raise InputError(
            f"Cannot remove {counted(len(left), 'file')} from {folder.path}. Check its permissions."
        )
    return {"freed_bytes": freed}, [f"Removed {amount(freed, 'bytes')} from {folder.path}"]


def _build(folder: Folder, request: CacheRequest) -> tuple[dict[str, Any], list[str]]:
    from wavescope.metrics.cache.building import build
    from wavescope.metrics.cache.tasks import Share, slurm_share
    from wavescope.metrics.opening import locate

    share = Share(*request.share) if request.share else slurm_share()
    sources = [source for path in request.paths or [Path()] for source in locate(path).sources]
    outcome = build(sources, share, folder)
    task = f"Task {share.number} of {share.of}: " if share.of > 1 else ""
    summary = f"{task}{counted(outcome.built, 'rank')} digested, {outcome.reused} already in {folder.path}"
    record = {"task": share.number, "tasks": share.of, "ranks": len(sources)}
    record |= {"built": outcome.built, "reused": outcome.reused}
    warnings = [notice.record() for notice in outcome.notices]
    return {**record, "warnings": warnings}, [
        summary,
        *(f"! {notice.code}: {notice.message}" for notice in outcome.notices),
    ]
