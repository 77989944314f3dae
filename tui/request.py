"""What the user asked for. Each field has the name of its flag, which is how the parser fills it."""

from pathlib import Path
from typing import Any

from msgspec import Struct

Words = tuple[str, ...]


class Hardware(Struct, frozen=True):
    """What the user says about the GPU and its metrics."""

    device: str | None = None
    specs_correction: str | None = None
    config_dir: Path | None = None


class Inputs(Hardware, frozen=True):
    """What to open."""

    path: Path | None = None  # None is the demo.
    baseline: Path | None = None
    more: tuple[Path, ...] = ()  # These come from --with.
    no_cache: bool = False


class Subset(Struct, frozen=True):
    """What to select, in the user's words. Only an open profile can tell what they name."""

    kernel: Words = ()
    dispatch: Words = ()
    baseline_dispatch: Words | None = None  # Only `analyze` gives the baseline a -d of its own.
    gpu_id: Words = ()
    rank: Words = ()
    skip_first: int = 0
    range: Words = ()
    step: Words = ()
    pair: tuple[tuple[str, str], ...] = ()
    block: Words = ()
    set: Words = ()
    all: bool = False

    def words(self) -> dict[str, Any]:
        """As `selecting.select` takes them."""
        chosen = {
            "kernels": self.kernel,
            "dispatches": self.dispatch,
            "gpus": self.gpu_id,
            "ranks": self.rank,
        }
        return {**chosen, "skip_first": self.skip_first, "ranges": self.range, "steps": self.step}

    @property
    def names_tables(self) -> bool:
        return bool(self.block or self.set or self.all)


class Display(Struct, frozen=True):
    """How to show it."""

    tui: bool = False  # The explorer opens if this is set, and no other flag asks for printed output.
    format: str = "text"
    output: Path | None = None
    ascii: bool = False
    list_stats: bool = False
    table: str | None = None
    view: Words = ()
    mem_level: str | None = None
    roofline_data_type: str | None = None
    tuning: Path | None = None
    source: Path | None = None
    normal_unit: str = "per_kernel"
    time_unit: str | None = None
    decimal: int | None = None
    max_stat_num: int | None = None
    fail_over: float | None = None

    @property
    def wants_explorer(self) -> bool:
        printed = self.format != "text" or self.list_stats or self.table or self.output
        return self.tui and not printed and self.fail_over is None


class Request(Struct, frozen=True):
    inputs: Inputs = Inputs()
    subset: Subset = Subset()
    display: Display = Display()
