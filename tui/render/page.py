"""A page is a list of blocks. It is drawn for a pane, printed as text, or written as Markdown."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace
from rich.text import Text

from wavescope.metrics.names.symbols import printable
from wavescope.tui.render.commands import command_lines
from wavescope.tui.render.layout import (
    ALWAYS,
    FAINT,
    STRONG,
    UNEXPORTED,
    Cell,
    Drawn,
    OnDemand,
    clip,
    fit,
    joined,
    plain_line,
    sides,
    wrap,
)
from wavescope.tui.render.table import FittedTable, Sort, Table, cell

Item = TypeVar("Item")

# To make a page fit, blocks with a lower `keep` go first. Then tables lose rows, and then other blocks go.
TABLE_ROWS = 5
# Longer lines of prose are hard to read.
_WIDEST_PROSE, _WIDEST_FIGURE = 110, 80
_NOTHING_TO_OPEN = object()
_MARKUP = re.compile(r"([\\`*_\[\]<>|~&$])")


class _Block(msgspec.Struct, frozen=True, kw_only=True):
    target: Any = None  # what Enter opens on its first line
    keep: int = ALWAYS


class Heading(_Block, frozen=True):
    text: str


class Prose(_Block, frozen=True):
    """Sentences. Without text it takes no room."""

    text: str
    style: str = ""
    mark: str = ""  # such as "→ ", below which the further lines are indented


class Facts(_Block, frozen=True):
    """Short phrases, which are never split across lines."""

    parts: Sequence[str]
    style: str = ""
    indent: int = 0


class Figure(_Block, frozen=True):
    """A label on the left and its value on the right."""

    label: Cell
    value: Cell = ""


class Command(_Block, frozen=True):
    """For a shell. It stays fit for pasting at any width."""

    text: str


class Picture(_Block, frozen=True):
    """Lines that a view has drawn itself."""

    lines: Sequence[Text]
    targets: Sequence[Any] = ()  # one for each line, in place of `target`


class Gap(_Block, frozen=True):
    """An empty line between two blocks that both take room."""


Block = Heading | Prose | Facts | Figure | Command | Picture | Gap | Table


class Page(msgspec.Struct, frozen=True):
    title: str
    blocks: Sequence[Block]
    note: str = ""
    head: Sequence[Block] = ()  # stays in place while a pane scrolls
    # Where a pane's cursor jumps: what led to that, and the row. It jumps again only for another reason.
    jump: tuple[object, int] | None = None
    unwrapped: str = ""  # for a page of one long line, which a copy should keep whole
    scrolls: bool = False  # whether a pane shows all of it, in place of what fits
    # Explains the row under a pane's cursor, given that row's target. It is shown under the rows.
    below: Callable[[Any], Sequence[Block]] | None = None

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    def sorted(self, sorts: Mapping[str, Sort]) -> "Page":
        """With the tables of these names in another order."""
        blocks = [
            replace(block, sort=sorts[block.name])
            if isinstance(block, Table) and block.name in sorts
            else block
            for block in self.blocks
        ]
        page = replace(self, blocks=blocks)
        if self.jump and len(blocks) == 1 and page.tables and page.tables[0].sort:
            # The cursor jumps to the same row, wherever the order has put it.
            places = replace(page.tables[0], frame=page.tables[0].frame.with_row_index("_at")).ordered()[
                "_at"
            ]
            return replace(page, jump=(self.jump[0], places.index_of(self.jump[1]) or 0))
        return page

    def as_section(self) -> list[Block]:
        """For a page that is part of a longer one."""
        return [Heading(": ".join(filter(None, [self.title, self.note]))), *self.head, *self.blocks]


class _Piece(msgspec.Struct):
    """One block at one width."""

    block: Block
    rows: Sequence[Text]
    targets: Sequence[Any] = ()
    head: Sequence[Text] = ()
    foot: Sequence[Text] = ()

    def __len__(self) -> int:
        return len(self.head) + len(self.rows) + len(self.foot)


def _piece(block: Block, width: int) -> _Piece:
    if isinstance(block, Table):
        fitted = FittedTable(block, width)
        return _Piece(block, fitted.rows, fitted.targets if block.target else (), fitted.head, fitted.foot)
    if isinstance(block, Picture) and block.targets:
        return _Piece(block, block.lines, block.targets)
    return _Piece(block, _lines(block, width), () if block.target is None else [block.target])


def _lines(block: _Block, width: int) -> Sequence[Text]:
    match block:
        case Heading(text):
            name = fit(text, width - 4).plain.rstrip()
            return [
                Text.assemble(("── ", FAINT), (name, STRONG), (" " + "─" * (width - 4 - len(name)), FAINT))
            ]
        case Prose(text, style, mark):
            return wrap(text, min(width, _WIDEST_PROSE), style, mark)
        case Facts(parts, style, indent):
            return [Text.assemble(" " * indent, row) for row in joined(parts, width - indent, style)]
        case Figure(label, value):
            left, right = (
                Text(printable(each)) if isinstance(each, str) else each for each in (label, value)
            )
            return [sides(left, right, min(width, _WIDEST_FIGURE))]
        case Command(text):
            return command_lines(text, width)
        case Picture(lines):
            return lines
    return [Text()]


def _spaced(pieces: Sequence[_Piece]) -> list[_Piece]:
    """Without empty pieces, and without gaps that separate nothing."""
    kept: list[_Piece] = []
    for piece in filter(len, pieces):
        if not isinstance(piece.block, Gap) or (kept and not isinstance(kept[-1].block, Gap)):
            kept.append(piece)
    return kept[:-1] if kept and isinstance(kept[-1].block, Gap) else kept


def _fitting(blocks: Sequence[Block], width: int, height: int | None) -> list[_Piece]:
    """Gives up the least important parts, the last first, until the rest fits the height or all must stay."""
    pieces = [_piece(block, width) for block in blocks]
    steps = [(block.keep, -at, False) for at, block in enumerate(blocks) if block.keep < ALWAYS]
    steps += [(TABLE_ROWS, -at, True) for at, b in enumerate(blocks) if isinstance(b, Table) and b.least]
    for _, place, only_rows in sorted(steps) if height else ():
        if (excess := sum(map(len, _spaced(pieces))) - (height or 0)) <= 0:
            break
        piece = pieces[-place]
        if not only_rows:
            pieces[-place] = _Piece(piece.block, ())
        elif isinstance(table := piece.block, Table) and table.least:
            # One line goes to saying how many rows are left out.
            most = max(len(piece.rows) - excess - (not piece.foot), table.least)
            pieces[-place] = min(piece, _piece(replace(table, most=most), width), key=len)
    return _spaced(pieces)


def _end_to_end(parts: Sequence[Sequence[Item]]) -> Sequence[Item]:
    """It asks the parts only for the items that it is asked for."""
    starts = list(accumulate(map(len, parts), initial=0))

    def item(index: int) -> Item:
        part = bisect_right(starts, index) - 1
        return parts[part][index - starts[part]]

    return OnDemand(starts[-1], item)


def for_pane(page: Page, width: int, height: int | None = None) -> Drawn:
    """The titles of a table that starts the page stay in place, unless another table follows."""
    head = [row for piece in _fitting(page.head, width, None) for row in (*piece.head, *piece.rows)]
    pieces = _fitting(page.blocks, width, None if page.scrolls else height and max(height - len(head), 1))
    if pieces and len(page.tables) == 1:
        head, pieces[0].head = [*head, *pieces[0].head], ()
    # Keys sort and export the table under the cursor, so it must be able to rest on each of several.
    for piece in pieces if len(page.tables) > 1 else ():
        if isinstance(piece.block, Table) and piece.block.name and not piece.targets:
            piece.targets = [_NOTHING_TO_OPEN] * len(piece.rows)
    rows = _end_to_end([part for piece in pieces for part in (piece.head, piece.rows, piece.foot)])
    targets = [
        part
        for piece in pieces
        for part in (
            [None] * len(piece.head),
            piece.targets,
            [None] * (len(piece) - len(piece.head) - len(piece.targets)),
        )
    ]
    return Drawn(
        page.title,
        OnDemand(len(rows), lambda index: clip([rows[index]], width)[0]),
        clip(head, width),
        page.note,
        _end_to_end(targets) if any(len(piece.targets) for piece in pieces) else (),
        page.jump,
        page.unwrapped,
        _end_to_end([OnDemand(len(piece), lambda _, own=piece.block: own) for piece in pieces]),  # type: ignore[misc]
        [piece.block for piece in pieces if isinstance(piece.block, Table) and piece.block.name],
    )


def as_text(page: Page, width: int, height: int | None = None) -> list[Text]:
    """With a height, it fits that many lines if it can."""
    title = Facts([*page.title.split(" · "), page.note], STRONG)
    pieces = _fitting([title, *page.head, *page.blocks], width, height)
    return [row for piece in pieces for part in (piece.head, piece.rows, piece.foot) for row in part]


def escaped(text: Cell) -> str:
    """A user's text stays text in Markdown."""
    return _MARKUP.sub(r"\\\1", printable(text) if isinstance(text, str) else plain_line(text)).strip()


def as_markdown(page: Page) -> str:
    parts = [f"# {escaped(page.title)}" if page.title else "", escaped(page.note)]
    parts += (part for block in (*page.head, *page.blocks) for part in _markdown(block))
    # Neighbouring items of a list form one list.
    return re.sub(r"(?m)^(- .*\n)\n(?=- )", r"\1", "\n\n".join(filter(None, parts))) + "\n"


def _markdown(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"## {escaped(text)}"
        case Prose(text, style) if style != UNEXPORTED:
            yield escaped(text)
        case Facts(parts):
            yield escaped(" · ".join(filter(None, parts)))
        case Figure(label, value):
            yield "- " + ": ".join(filter(None, map(escaped, (label, value))))
        case Command(text):
            yield _fenced(printable(text), "sh")
        case Picture(lines) if lines:
            yield _fenced("\n".join(map(plain_line, lines)), "text")
        case Table():
            yield "\n".join(markdown_rows(block))
            yield escaped(block.left_out())


def markdown_rows(table: Table, titled: bool = True) -> Iterator[str]:
    columns = [column for column in table.known_columns() if column.kind != "bar"]
    head = [[escaped(c.title) for c in columns], ["---:" if c.kind == "figure" else "---" for c in columns]]
    rows = table.ordered()[: table.most].iter_rows(named=True)
    for cells in chain(head * titled, ([escaped(cell(column, row)) for column in columns] for row in rows)):
        yield f"| {' | '.join(cells)} |"


def _fenced(body: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}"
