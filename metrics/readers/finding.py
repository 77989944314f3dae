"""From a path to the profiles that it holds: scan, identify and group, in that order."""

import stat
from collections.abc import Iterable
from pathlib import Path

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import Candidate
from wavescope.metrics.readers import names, refusals
from wavescope.metrics.readers.group import profiles, workloads
from wavescope.metrics.readers.group.side_tables import add_tables
from wavescope.metrics.readers.identify import PROCESS_KINDS, File, Folder, Tree
from wavescope.metrics.readers.parsing import limits, streams
from wavescope.metrics.readers.recording import Recording
from wavescope.metrics.readers.scan import Listing, Scan


class Found(list[Candidate]):
    """Profiles in natural order. `caveat` is a sentence if the search was incomplete, else empty."""

    def __init__(self, found: Iterable[Candidate], caveat: str = "") -> None:
        super().__init__(found)
        self.caveat = caveat


def discover(path: Path | None) -> Found:
    """The profiles at or below this path: at least one. Without a path, the demo."""
    if path is None:
        from wavescope.metrics.readers.formats.demo.reader import demo

        return Found([demo()])
    scan = Scan()
    try:
        if stat.S_ISDIR(mode := path.stat().st_mode):
            found, tree = _in_folder(path, scan)
            if not found:
                found, scan = _build(path, tree, scan)
        elif stat.S_ISREG(mode):
            found, tree = _of_file(path, scan)
        else:
            raise InputError(f"{path} is not a regular file. Save it to a file, and give that.")
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. {refusals.WAY_OUT}") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from None
    caveat = _caveat(scan) if stat.S_ISDIR(mode) else ""
    incomplete = [Notice("search-incomplete", caveat)] if caveat else []
    noted = (each.with_notices(*_lost_links(each, scan.broken_links), *incomplete) for each in found)
    return Found((_with_tables(each, tree) for each in noted), caveat)


def _with_tables(profile: Candidate, tree: Tree) -> Candidate:
    parts = [_with_tables(part, tree) for part in profile.joined]
    folders = {file.parent for file in profile.files} & tree.keys()
    beside = (file.path for folder in sorted(folders) for file in tree[folder].files)
    return add_tables(Candidate(profile.path, profile.sources, profile.notices, tuple(parts)), beside)


def _caveat(scan: Scan) -> str:
    gaps = "; ".join(scan.gaps.values())
    return gaps and f"There may be more: {gaps}. Name a folder nearer to the profile."


def _identified(listing: Listing) -> Folder:
    return Folder(listing.path, [File(path) for path in listing.files], list(listing.subfolders))


def _in_folder(root: Path, scan: Scan) -> tuple[list[Candidate], Tree]:
    tree: Tree = {}
    found: list[Candidate] = []
    for listing in scan.folders(root):
        folder = tree[listing.path] = _identified(listing)
        if workload := workloads.in_folder(folder):
            # A workload owns all that lies below it, and only its unfinished passes matter there.
            listing.subfolders[:] = [path for path in listing.subfolders if path.name == workloads.UNFINISHED]
            found.append(workload)
            scan.found_profile()
            continue
        for count, file in enumerate(folder.files):
            if (
                file.kind in (None, "export")
                and names.TABLE.fullmatch(file.name)
                and not scan.tried_in_vain()
            ):
                del folder.files[count:]
        if any(file.kind not in (None, "export", "binary") for file in folder.files):
            scan.found_profile()
    return profiles.in_tree(root, tree, found), tree


def _build(root: Path, tree: Tree, searched: Scan) -> tuple[list[Candidate], Scan]:
    """Beside a profile, compiled code may be of any build, so it is looked for only where there is none."""
    from wavescope.metrics.readers.group import builds

    if build := builds.in_folder(root, scan := Scan(for_build=True)):
        return [build], scan
    raise refusals.of_folder(root, tree, _caveat(searched))


def _of_file(path: Path, scan: Scan) -> tuple[list[Candidate], Tree]:
    """Lists the file's folder, and those in which the rest of its run may lie."""
    streams.refuse_empty(path)
    tree: Tree = {}

    def listed(folder: Path) -> Folder:
        return tree.get(folder) or tree.setdefault(folder, _identified(scan.listing_or_empty(folder)))

    siblings, file = listed(path.parent).files, File(path)
    siblings[:] = sorted(
        [file, *(f for f in siblings if f.path != path)], key=lambda f: names.natural(f.name)
    )
    if found := workloads.of_file(file, tree[path.parent]):
        return [found], tree
    if file.kind == "torch" and path.with_name(names.CAPTURES) in tree[path.parent].subfolders:
        listed(path.with_name(names.CAPTURES))
    match = names.PROCESS_FILE.fullmatch(path.name)
    place = Recording(path.parent, match["prefix"] if match else path.name)
    if place.home != path.parent and file.kind in (*PROCESS_KINDS, "wide"):
        tops = [listed(place.home)]
        if place.pass_folder:
            tops = [listed(each) for each in tops[0].subfolders if names.PASS_FOLDER.fullmatch(each.name)]
        for host in [each for top in tops for each in top.subfolders][: limits.FOLDERS_SEARCHED]:
            listed(host)
    if file.kind in refusals.NOT_READ or not (found := profiles.of_file(file, tree)):
        raise refusals.of_file(file)
    return [found], tree


def _lost_links(candidate: Candidate, links: list[Path]) -> list[Notice]:
    """A notice if any of these broken links lies in the profile's folder."""
    home = candidate.path.parent if links and candidate.path.is_file() else candidate.path
    own = sorted({str(link.relative_to(home)) for link in links if link.is_relative_to(home)})
    if not own:
        return []
    more = f" (and {len(own) - 1:,} more)" if own[1:] else ""
    message = f"{own[0]}{more} is a link that leads nowhere, so what it held is left out. Mend or remove it."
    return [Notice("damaged-file", message)]
