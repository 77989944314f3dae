"""The two widgets: a framed page with a cursor, and a line of text. Both repaint only what changed."""

from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual import events, on
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from wavescope.tui.process.glyphs import to_ascii
from wavescope.tui.render.layout import ACCENT, FAINT, STRONG, UNEXPORTED, Drawn, fit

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

    def __init__(self, id: str, number: str = "", keeps_cursor: bool = False) -> None:
        super().__init__(id)
        self.number, self.keeps_cursor = number, keeps_cursor
        self.page, self.cursor, self.top = Drawn(), 0, 0
        self.active, self.closed = False, True
        self.extent = (0, 0)
        self._placed: tuple[int, int, bool, bool] | None = None

    def place(self, width: int, height: int, active: bool, closed: bool = True) -> None:
        """A pane that is not `closed` borrows the upper edge of the one below."""
        if self._placed == (width, height, active, closed):
            return
        self._placed = width, height, active, closed
        self.display = width > 0 and height > 0
        self.active, self.closed = active, closed
        if self.display and self.extent != (width, height):
            self.extent = width, height
            self.styles.width, self.styles.height = width, height
        self._reveal()

    @property
    def room(self) -> tuple[int, int]:
        """The width and height of what the frame holds."""
        return max(self.extent[0] - 4, 10), max(self.extent[1] - 1 - self.closed, 1)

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
            self.paint(self._draw_frame())

    def _draw_frame(self) -> list[Text]:
        page, (width, height) = self.page, self.room
        edge = ACCENT if self.active else FAINT
        head = list(page.head)[: height - 1]
        body = [*head, *page.rows[self.top : self.top + self.visible_rows]]
        marked = len(head) + self.cursor - self.top if self.target is not None else -1
        title = Text(f"{self.number} {page.title}".strip(), STRONG if self.active else "")
        lines = [self._edge("╭╮", title, page.note, edge)]
        for y in range(height):
            row = fit(body[y] if y < len(body) else "", width)
            here = y == marked and y >= len(head) and (self.active or self.keeps_cursor)
            if here and self.active:
                kept = [span for span in row.spans if span.style == UNEXPORTED]
                row = Text(row.plain.replace("█", "━").translate(_THIN_BARS), "reverse", spans=kept)
            elif here:
                row.stylize(STRONG)
            lines.append(
                Text.assemble(("│", edge), ("›", f"{STRONG} {ACCENT}") if here else " ", row, (" │", edge))
            )
        if self.closed:
            below = len(page.rows) - self.top - self.visible_rows
            more = [f"▲ {self.top}" if self.top else "", f"▼ {below} more" if below > 0 else ""]
            lines.append(self._edge("╰╯", Text(), " ".join(filter(None, more)), edge))
        return lines

    def _edge(self, corners: str, title: Text, note: str, style: str) -> Text:
        width = self.room[0]
        right = Text(f" {note} " if note and len(note) + min(title.cell_len, 24) + 5 <= width else "")
        title.truncate(max(width - right.cell_len - 2, 1), overflow="ellipsis")
        left = Text.assemble(" ", title, " ") if title else title
        rule = "─" * (width - left.cell_len - right.cell_len)
        return Text.assemble((f"{corners[0]}─", style), left, (rule, style), right, (f"─{corners[1]}", style))

    @on(events.Focus)
    @on(events.Blur)
    def keep_the_lines(self, event: events.Event) -> None:
        """Textual would send the whole pane again, and would take the focus from it once it is hidden."""
        event.prevent_default()

    def row_at(self, screen_y: int) -> int | None:
        row = screen_y - self.region.y - 1 - len(self.page.head)
        inside = 0 <= row < self.visible_rows and self.top + row < len(self.page.targets)
        return self.top + row if inside else None


# In reverse video a bar of blocks would look empty where it is full.
_THIN_BARS = str.maketrans("▏▎▍▌▋▊▉", "╸╸╸╸╸╸━")
