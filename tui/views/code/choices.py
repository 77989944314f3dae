"""What the code view shows of a kernel, and how its keys change that."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import polars as pl
from msgspec.structs import replace

from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.code.codes import COST, Code, by_line
from wavescope.metrics.analysis.code.listings import listings
from wavescope.metrics.analysis.code.samples import sampled_code, samples
from wavescope.metrics.export.code import selected_traces
from wavescope.tui.views.subject import Choices, Link, Subject

Mode = Literal["hottest", "instructions", "innermost", "outermost", "findings"]


class SourceFolder(Choices, frozen=True):
    path: Path | None = None


class CodeChoices(Choices, frozen=True):
    mode: Mode = "hottest"
    charged: bool = False
    # The rest are of this kernel alone.
    kernel: int | None = None
    which: int = 0  # of its codes
    row: int | None = None  # where the cursor last jumped to
    jumps: int = 0
    marked: tuple[int, ...] = ()
    left: tuple[int, ...] = ()  # the rows that links were followed from

    def at(self, row: int | None, **changes: object) -> "CodeChoices":
        return replace(self, row=row, jumps=self.jumps + 1, **changes)


class Shown(NamedTuple):
    code: Code
    choices: CodeChoices
    among: int  # how many codes the kernel has

    @property
    def rows(self) -> pl.DataFrame:
        return self.code.charged if self.choices.charged else self.code.rows

    @property
    def modes(self) -> list[Mode]:
        """The tables that this code has, in the order in which one key goes through them."""
        if not self.code.has_lines:
            return ["hottest", "instructions"] if self.code.cost else ["instructions"]
        is_inlined = self.code.rows["source"].str.contains(" -> ", literal=True).any()
        lines: list[Mode] = ["innermost", "outermost"] if is_inlined else ["innermost"]
        # Compiled code has no times, so none of its lines is the hottest.
        return [*lines, "instructions"] if self.code.cost else ["instructions", *lines]

    @property
    def mode(self) -> Mode:
        """The chosen one, or the first that this code has."""
        chosen = self.choices.mode
        return chosen if chosen in ("findings", "instructions") or chosen in self.modes else self.modes[0]

    @property
    def by_lines(self) -> bool:
        return self.mode in ("innermost", "outermost")

    def lines(self) -> pl.DataFrame:
        return by_line(self.rows, self.mode == "outermost")

    def hottest(self) -> list[int]:
        """In a listing, which has no times, the spills and then the loops stand for them."""
        if self.code.kind == "listing":
            return [*self.rows.filter("spill")["row"], *(loop.first for loop in self.code.loops)] or [0]
        return self.rows.filter(COST > 0).sort(-COST, "row")["row"].to_list() or [0]


def codes_of(subject: Subject) -> list[Code]:
    """A thread trace says the most, and a listing the least."""
    profile, kernel = subject.profile, subject.kernel

    def find() -> list[Code]:
        found = selected_traces(profile, subject.selection)
        if profile.has_table("samples"):
            counts = samples(profile).counts
            owned = (counts.filter(pl.col("kernel").eq_missing(each)) for each in (kernel, None))
            found += [sampled_code(profile, own) for own in owned if own.height][:1]
        if found:
            with suppress(InputError):
                found += [code for _, code in listings(profile, kernel)]
        return found or [code for _, code in listings(profile, kernel)]

    return profile.results.get("codes", subject.selection, find, 8)


def shown(subject: Subject) -> Shown | None:
    choices, codes = subject.chosen(CodeChoices), codes_of(subject)
    if choices.kernel != subject.kernel:
        choices = CodeChoices(choices.mode, choices.charged, subject.kernel)
    return Shown(codes[choices.which % len(codes)], choices, len(codes)) if codes else None


def link_to(now: Shown, rows: list[int], origin: int | None = None) -> Link:
    """Leads to the first of the rows, and marks them all."""
    if not rows:
        return Link(row=origin)
    left = (*now.choices.left[-20:], origin) if origin is not None else now.choices.left
    return Link(
        row=origin,
        choices=lambda: now.choices.at(rows[0], mode="instructions", marked=tuple(rows), left=left),
        label="listing" if origin is None else "follow",
    )


def usable_keys(subject: Subject) -> set[str]:
    if (now := shown(subject)) is None:
        return set()
    code, choices = now.code, now.choices
    usable = {
        "findings": bool(code.cost or code.loops),
        "group": len(now.modes) > 1,
        "charge": code.kind == "trace" and bool(code.rows["awaits"].list.len().sum()),
        "marked": bool(choices.marked),
        "return": bool(choices.left),
        "other": now.among > 1,
    }
    return {"search", "cooler", "hotter", *(action for action, is_usable in usable.items() if is_usable)}


def adjust(subject: Subject, action: str, target: object) -> CodeChoices:
    if (now := shown(subject)) is None:
        return subject.chosen(CodeChoices)
    choices, (action, _, typed) = now.choices, action.partition(" ")
    here = target.row if isinstance(target, Link) and isinstance(target.row, int) else choices.row
    match action:
        case "findings":
            return choices.at(here, mode="hottest" if now.mode == "findings" else "findings")
        case "group":
            following = now.modes.index(now.mode) + 1 if now.mode in now.modes else 0
            return choices.at(here, mode=now.modes[following % len(now.modes)])
        case "charge":
            return choices.at(None, charged=not choices.charged)
        case "cooler" | "hotter":
            order = now.hottest()
            place = order.index(here) + (1 if action == "cooler" else -1) if here in order else 0
            return choices.at(order[min(max(place, 0), len(order) - 1)], mode="instructions")
        case "search":
            return (
                _next_marked(replace(choices, marked=_matches(now, typed)), here)
                if typed.strip()
                else replace(choices, marked=())
            )
        case "marked" if choices.marked:
            return _next_marked(choices, here)
        case "return" if choices.left:
            return choices.at(choices.left[-1], left=choices.left[:-1], marked=())
        case "other":
            return CodeChoices(choices.mode, choices.charged, subject.kernel, choices.which + 1)
    return choices


def _matches(now: Shown, typed: str) -> tuple[int, ...]:
    word = typed.strip().lower()
    found = pl.any_horizontal(pl.col("text", "source").str.to_lowercase().str.contains(word, literal=True))
    with suppress(ValueError):
        found |= pl.col("address") == int(word[:16], 0)
    if not (rows := tuple(now.rows.filter(found)["row"])):
        raise InputError("No instruction, address or source line matches.")
    return rows


def _next_marked(choices: CodeChoices, here: int | None) -> CodeChoices:
    rows = sorted(choices.marked)
    return choices.at(next((row for row in rows if here is None or row > here), rows[0]), mode="instructions")
