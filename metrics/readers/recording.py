"""What one process left in one pass. Grouping makes runs of these, and the formats read them."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from wavescope.metrics.readers import names


class Unshared(tuple[Path, ...]):
    """Files of which each rank reads its own process. Ranks that name equal files would share one table."""

    __eq__, __hash__ = object.__eq__, object.__hash__


@dataclass(eq=False)
class Recording:
    folder: Path
    # What the names of its files start with.
    prefix: str
    # By their kinds.
    files: dict[str, Path] = field(default_factory=dict)
    # The process's id, if its file holds other ranks too.
    process: str | None = None
    # Its tables of calls, copies and samples, with their kinds.
    others: dict[Path, str] = field(default_factory=dict)

    @property
    def kinds(self) -> list[str]:
        """The kinds of its files that hold dispatches. Earlier ones are read faster, or hold more."""
        kinds: list[str] = [kind for kind in ("counters", "rocpd", "json", "trace") if kind in self.files]
        # With no counter file beside a CSV trace, the far slower JSON has no counters either.
        return ["trace", "json"] if kinds == ["json", "trace"] and "agents" in self.files else kinds

    @property
    def lead(self) -> Path:
        return self.files[self.kinds[0]]

    @property
    def rank(self) -> int | None:
        """The rank that its name states."""
        return names.stated_rank(self.prefix)

    @cached_property
    def pass_folder(self) -> Path | None:
        """pmc_N or pass_N, directly above the files or above their host's folder."""
        near = self.folder, self.folder.parent
        return next((each for each in near if names.PASS_FOLDER.fullmatch(each.name)), None)

    @property
    def home(self) -> Path:
        """The folder that the profiler was told to write to. Files named by pid lie in a host's folder."""
        if self.pass_folder:
            return self.pass_folder.parent
        return self.folder.parent if self.prefix.isdigit() else self.folder

    @property
    def label(self) -> str:
        return str(self.lead.relative_to(self.home) if self.pass_folder else self.lead.name)
