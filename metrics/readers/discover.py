"""From a path on the command line to the profiles that it holds."""

import stat
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from wavescope.arch.errors import InputError, Notice, first_few
from wavescope.metrics.model.table import Candidate
from wavescope.metrics.readers.parsing import content, streams
from wavescope.metrics.readers.registry import add_tables, readers
from wavescope.metrics.readers.search import candidates, refusals
from wavescope.metrics.readers.search.reader import Reader
from wavescope.metrics.readers.search.refusals import WAY_OUT
from wavescope.metrics.readers.search.walk import Folder, Walk, natural


class Found(list[Candidate]):
    """Profiles in natural order. `caveat` is a sentence if the search was incomplete, else empty."""

    def __init__(self, found: Iterable[Candidate], caveat: str = "") -> None:
        super().__init__(found)
        self.caveat = caveat


def discover(path: Path | None) -> Found:
    """The profiles at or below this path: at least one. Without a path, those that need no files."""
    walk = Walk()
    try:
        if path is None:
            found = [each for reader in readers(needs_path=False) for each in reader(walk).find(Path(), [])]
        elif stat.S_ISDIR(mode := path.stat().st_mode):
            found = _in_folder(path, walk)
        elif stat.S_ISREG(mode):
            found = [_of_file(path, walk)]
        else:
            raise InputError(f"{path} is not a regular file. Save the table to a file, and give that.")
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. {WAY_OUT}") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from None
    caveat = _caveat(walk) if path and path.is_dir() else ""
    incomplete = [Notice("search-incomplete", caveat)] if caveat else []
    noted = (
        candidates.with_notices(each, candidates.lost_links(each, walk.broken_links) + incomplete)
        for each in found
    )
    return Found(map(add_tables, noted), caveat)


def _caveat(walk: Walk) -> str:
    gaps = "; ".join(walk.gaps)
    return gaps and f"There may be more: {gaps}. Name a folder nearer to the profile."


def _in_folder(path: Path, walk: Walk) -> list[Candidate]:
    root = walk.listing(path)
    found, files = _search(root, walk)
    if not found:
        refusals.refuse_unreadable(root.files)
        raise InputError(f"{path} holds no profile{refusals.near_miss(files)}. {_caveat(walk) or WAY_OUT}")
    beside = candidates.group_by(files, lambda file: file.parent)
    found = [candidates.with_notices(each, _left_out(each, beside)) for each in found]
    if len(found) == 1:
        return found
    from wavescope.metrics.readers.formats.code.attaching import attach_beside, is_code
    from wavescope.metrics.readers.search import ranks

    profiles, code = ([each for each in found if is_code(each) is kind] for kind in (False, True))
    found = attach_beside(path, [*(ranks.merge(path, profiles) if profiles[1:] else profiles), *code])
    found = sorted(found, key=lambda each: natural(each.path))
    own = [each for each in found if each.path == path]
    if len(own) == 1 and found[1:]:
        others = first_few([str(each.path) for each in found if each.path != path])
        notice = Notice("other-profiles", f"Not part of this profile: {others}.")
        return [candidates.with_notices(own[0], [notice])]
    return found


def _left_out(candidate: Candidate, beside: dict[Path, list[Path]]) -> list[Notice]:
    """Notices if files beside the profile's are a profiler's, and were not read."""
    used = {file for source in candidate.sources for file in source.files}
    folders = {file.parent for file in used}
    left = [file for folder in sorted(folders) for file in beside.get(folder, ()) if file not in used]
    kinds = {file: (content.kind_of(file), content.is_misnamed_table(file)) for file in left}
    notices = []
    if names := [file.name for file, (kind, _) in kinds.items() if kind == "unreadable"]:
        why = "it holds NUL bytes, so it is damaged or UTF-16. Save it as UTF-8"
        notices.append(Notice("damaged-file", f"Left out {first_few(names)}: {why}."))
    if names := [file.name for file, (_, misnamed) in kinds.items() if misnamed]:
        message = f"Not part of this profile: {first_few(names)}. {refusals.RENAME}"
        notices.append(Notice("other-profiles", message))
    # rocprof makes its CSV from its listings, and a workload names what it does not use.
    said = candidate.sources[0].format == "rocprof-v1" or any(
        n.code == "other-profiles" for n in candidate.notices
    )
    if not said and (names := [file.name for file, (kind, _) in kinds.items() if kind == "listing"]):
        message = f"Not part of this profile: {first_few(names)}. Name a file to open it."
        notices.append(Notice("other-profiles", message))
    return notices


def _search(root: Folder, walk: Walk) -> tuple[list[Candidate], list[Path]]:
    """Every profile in or below a folder, and every file that was seen."""
    asked: dict[type[Reader], Reader] = {}
    seen: list[Path] = []
    for folder in chain([root], walk.below(root)):
        seen += folder.files
        left = folder.files
        for kind in readers() if left else ():
            reader = asked.setdefault(kind, kind(walk))
            claimed = set(reader.claim(folder._replace(files=left)))
            # Stopping here spares importing the later readers.
            if not (left := [file for file in left if file not in claimed]):
                break
        if len(left) < len(folder.files):
            walk.found_folder()
    found: list[Candidate] = []
    for reader in asked.values():
        found += reader.find(root.path, found)
    return found, seen


def _of_file(path: Path, walk: Walk) -> Candidate:
    streams.refuse_empty(path)
    siblings = sorted({path, *walk.listing_or_empty(path.parent).files})
    for reader in readers():
        if found := reader(walk).open_file(path, siblings):
            return found
    raise refusals.not_a_profile(path)
