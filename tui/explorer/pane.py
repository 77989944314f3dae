"""The two widgets: a page with a cursor, and a line of text. Both repaint only what changed."""

from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from rich.text import Text
from textual import events, on
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from wavescope.metrics.names.symbols import printable
from wavescope.tui.explorer.arrangement import Box
from wavescope.tui.process.glyphs import to_ascii
from wavescope.tui.render.layout import ACCENT, FAINT, STRONG, UNEXPORTED, Drawn, fit, squeeze

if TYPE_CHECKING:
    from wavescope.tui.render.table import Table


def in_ascii(strip: Strip) -> Strip:
    return Strip(segment._replace(text=to_ascii(segment.text)) for segment in strip)


class Lines(Widget):
    """Every byte counts on a slow link, so a line that stays the same is not sent again."""

    ALLOW_SELECT = False
    ascii_only = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.lines: list[Text] = []

    def paint(self, lines: list[Text]) -> None:
        old, self.lines = self.lines, lines
        if len(old) != len(lines):
            self.refresh()
        elif changed := [y for y, line in enumerate(lines) if line != old[y]]:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        text = Text.assemble(self.lines[y]) if y < len(self.lines) else Text()
        strip = Strip(text.render(self.app.console))
        strip = in_ascii(strip) if self.ascii_only else strip
        return strip.adjust_cell_length(self.size.width).apply_style(self.rich_style).simplify()


class Pane(Lines, can_focus=True):
    FOCUS_ON_CLICK = False  # The app decides, because an open prompt keeps the focus.

    def __init__(self, id: str, keeps_cursor: bool = False) -> None:
        super().__init__(id)
        self.keeps_cursor = keeps_cursor
        self.page, self.cursor, self.top = Drawn(), 0, 0
        self.active = self.display = False
        self.box = Box()  # A hidden pane keeps its last one.

    def place(self, box: Box, active: bool) -> None:
        shown = box.width > 0 and box.height > 0
        box = box._replace(titled=box.titled and box.height > 2) if shown else self.box
        if (box, active, shown) == (self.box, self.active, self.display):
            return
        self.box, self.active, self.display = box, active, shown
        self.styles.width, self.styles.height = box.width, box.height
        self._reveal()

    @property
    def room(self) -> tuple[int, int]:
        """The width and height that the page has, between the cursor's column and the right margin."""
        box = self.box
        return max(box.width - 2 - box.divided, 10), max(box.height - box.titled, 1)

    @property
    def visible_rows(self) -> int:
        return max(self.room[1] - len(self.page.head), 1)

    @property
    def target(self) -> Any:
        return self.page.targets[self.cursor] if self.cursor < len(self.page.targets) else None

    @property
    def table(self) -> "Table | None":
        """The table under the cursor, or else the first one in view, or else the page's first."""
        page = self.page
        rows = [self.cursor] if self.target is not None else []
        rows += range(self.top, self.top + self.visible_rows)
        blocks = (page.blocks[row] for row in rows if row < len(page.blocks))
        return next((b for b in (*blocks, *page.tables) if any(b is table for table in page.tables)), None)

    def show(self, page: Drawn, cursor: int | None = None, keep_place: bool = True) -> None:
        jumps = page.jump is not None and (page.jump != self.page.jump or not keep_place)
        self.page = page
        if not keep_place:
            self.cursor = self.top = 0
        cursor = page.jump[1] if page.jump and jumps else cursor
        self.cursor = max(min(self.cursor if cursor is None else cursor, len(page.rows) - 1), 0)
        if self.target is None:
            self.cursor = self._nearest_stop(self.cursor, 1, self._nearest_stop(self.cursor, -1, 0))
        self._reveal(follow=jumps or None)

    def return_to(self, cursor: int, top: int) -> None:
        self.top = top
        self.show(self.page, cursor)

    def _nearest_stop(self, start: int, direction: int, otherwise: int) -> int:
        """The nearest row that the cursor may rest on."""
        rows = range(start, len(self.page.targets)) if direction > 0 else range(start, -1, -1)
        targets = self.page.targets
        return next((row for row in rows if row < len(targets) and targets[row] is not None), otherwise)

    def move(self, rows: int) -> None:
        """Rows that the cursor skips still scroll by, so that all of a page can be read."""
        direction, shown = (1 if rows > 0 else -1), self.visible_rows
        wanted = max(min(self.cursor + rows, len(self.page.rows) - 1), 0)
        stop = self._nearest_stop(wanted, direction, self._nearest_stop(wanted, -direction, self.cursor))
        near = abs(rows) > 1 or self.top - 1 <= stop <= self.top + shown
        if stop != self.cursor and near:
            self.cursor = stop
            self._reveal(follow=True)
        else:
            self.top += rows
            self._reveal(follow=False)

    def _reveal(self, follow: bool | None = None) -> None:
        shown = self.visible_rows
        follow = self.keeps_cursor and bool(self.page.targets) if follow is None else follow
        # Half a page at a time: scrolling by one row would repaint the pane on every key.
        if follow and not self.top <= self.cursor < self.top + shown:
            self.top = self.cursor - shown // 2
        self.top = max(min(self.top, len(self.page.rows) - shown), 0)
        if self.display:
            self.paint(self._draw())

    def _draw(self) -> list[Text]:
        page, (width, height) = self.page, self.room
        head = list(page.head)[: height - 1]
        body = [*head, *page.rows[self.top : self.top + self.visible_rows]]
        marked = len(head) + self.cursor - self.top if self.target is not None else -1
        divider = Text("│" * self.box.divided, FAINT)
        lines = [self._rule()] if self.box.titled else []
        for y in range(height):
            row = fit(body[y] if y < len(body) else "", width)
            here = y == marked and y >= len(head) and (self.active or self.keeps_cursor)
            if here and self.active:
                kept = [span for span in row.spans if span.style == UNEXPORTED]
                row = Text(row.plain.replace("█", "━").translate(_THIN_BARS), "reverse", spans=kept)
            elif here:
                row.stylize(STRONG)
            lines.append(Text.assemble(divider, ("›", f"{STRONG} {ACCENT}") if here else " ", row, " "))
        return lines

    def _rule(self) -> Text:
        """The title on the left, and on the right the note and how much is out of sight."""
        page, width = self.page, self.room[0] - 2
        below = len(page.rows) - self.top - self.visible_rows
        notes = [page.note, f"▲ {self.top}" if self.top else "", f"▼ {below} more" if below > 0 else ""]
        notes = [printable(note) for note in notes if note]
        while notes and cell_len("  ".join(notes)) + min(cell_len(page.title), 24) + 5 > width:
            notes.pop(0)
        right = Text(f" {'  '.join(notes)} " if notes else "", FAINT)
        title = squeeze(printable(page.title), max(width - right.cell_len - 2, 1))
        left = Text(f" {title} " if title else "", f"{STRONG} {ACCENT}" if self.active else STRONG)
        middle = "─" * (width - left.cell_len - right.cell_len)
        start = "┬──" if self.box.divided else " ──"
        return Text.assemble(
            (start + "─" * self.box.divided, FAINT), left, (middle, FAINT), right, ("─", FAINT)
        )

    @on(events.Focus)
    @on(events.Blur)
    def keep_the_lines(self, event: events.Event) -> None:
        """Textual would send the whole pane again, and would take the focus from it once it is hidden."""
        event.prevent_default()

    def row_at(self, screen_y: int) -> int | None:
        row = screen_y - self.region.y - self.box.titled - len(self.page.head)
        inside = 0 <= row < self.visible_rows and self.top + row < len(self.page.targets)
        return self.top + row if inside else None


# In reverse video a bar of blocks would look empty where it is full.
_THIN_BARS = str.maketrans("▏▎▍▌▋▊▉", "╸╸╸╸╸╸━")
