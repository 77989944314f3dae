"""The explorer's widgets, and the level that fills them: a path, tabs, panes and keys."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from wavescope.arch.errors import InputError
from wavescope.metrics.names.symbols import printable
from wavescope.tui import keys
from wavescope.tui.explorer import chrome
from wavescope.tui.explorer.arrangement import Box, Boxes
from wavescope.tui.explorer.background import Job, Slot, Task
from wavescope.tui.explorer.internals import QuietApp
from wavescope.tui.explorer.pane import Lines, Pane
from wavescope.tui.explorer.prompt import Prompt
from wavescope.tui.explorer.prompt_line import PromptLine
from wavescope.tui.render.hints import hint, use_keys
from wavescope.tui.render.layout import ACCENT, ALERT, STRONG, Drawn, exported, wrap
from wavescope.tui.settings import THEMES, load_settings

if TYPE_CHECKING:
    from wavescope.tui.render.table import Sort, Table


class Content(Protocol):
    """What fills the window: an open profile, or the runs of a folder above it."""

    @property
    def view(self) -> str: ...

    def arrange(self, width: int, height: int) -> Boxes: ...

    def refresh(self) -> None:
        """Fill the path, the tabs and the panes."""

    def follow(self, pane: Pane) -> None:
        """Take up the row that a pane's cursor has moved to."""

    def click_tab(self, column: int) -> None: ...

    def reorder(self, choose: Callable[["Table"], "Sort"]) -> None:
        """Sort the table in focus."""

    def hints(self) -> dict[str, str]:
        """The footer's words by key id, the most useful first."""

    def offered(self, keys: list[keys.Key]) -> list[keys.Key]:
        """Those that would do something now."""


class Runs(Content, Protocol):
    """The level above a profile, to which Esc leads back."""

    name: str
    outdated: bool  # whether the folder has to be looked at again

    @property
    def run_name(self) -> str:
        """What tells the open run from the others."""

    def introduce(self, session: Any) -> None:
        """Take the session of a run that has just been opened to its first place."""

    def name_base(self, run: Any) -> str:
        """Make this run the base of the list too, and return its name there."""

    def resume(self) -> None: ...


class Window(QuietApp[InputError | None]):
    """Returns the error that kept the profile from opening, if one did."""

    TITLE = "wavescope"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None
    CSS = "Screen { overflow: hidden; } Lines, #last { height: 1; } #lower { height: auto; }"

    def __init__(self, ascii_only: bool) -> None:
        super().__init__()
        self.settings = load_settings()[0]
        self.theme = THEMES[self.settings.theme.lower()]
        self.keys = keys.rebound(self.settings.own_keys())
        use_keys({key.id: key.first for key in self.keys if key.keys})
        self.header, self.tabs, self.footer = Lines("header"), Lines("tabs"), Lines("footer")
        self.kernels, self.tree_pane = Pane("kernels", keeps_cursor=True), Pane("tree", keeps_cursor=True)
        self.launch, self.detail = Lines("launch"), Pane("detail")
        self.preview = Pane("preview")  # explains the cursor's row, and never has the focus
        self.overlay = Pane("overlay", keeps_cursor=True)
        self.panes = self.overlay, self.kernels, self.tree_pane, self.detail, self.preview
        for widget in (self.header, self.tabs, self.launch, self.footer, *self.panes):
            widget.ascii_only = ascii_only
        self.header.lines = [Text(" wavescope", STRONG)]
        self.prompt_line = PromptLine(self.overlay, self.move, ascii_only)
        self._last_pane = self.kernels
        self.sheet: Callable[[int], Drawn] | None = None  # covers the panes: the help, or a long message
        self.message = Text()
        self.session: Content | None = None
        self.runs: Runs | None = None
        self.opening = False  # whether a profile is being read
        self.slots: dict[str, Slot] = {}

    def compose(self) -> ComposeResult:
        yield from (self.header, self.tabs, self.overlay, self.kernels, self.launch)
        yield Horizontal(self.tree_pane, self.detail, id="lower")
        yield self.preview
        yield Horizontal(self.footer, self.prompt_line, id="last")

    def on_unmount(self) -> None:
        use_keys({})
        for slot in self.slots.values():
            slot.close()

    def on_resize(self) -> None:
        self.call_later(self.redraw)

    def background(
        self,
        slot: str,
        job: Job,
        show: Callable[[Any], None],
        fail: Callable[[InputError], None] | None = None,
        progress: Callable[[str], None] = lambda step: None,
        topic: object = None,
    ) -> None:
        def failed(error: BaseException) -> None:
            if isinstance(error, KeyboardInterrupt):  # Polars hears SIGINT too, in any thread.
                self.exit(return_code=130)
                return
            if not isinstance(error, InputError):
                # Textual restores the terminal only after an Exception, which a polars panic is not.
                raise error if isinstance(error, Exception) else RuntimeError(repr(error))
            (fail or self.complain)(error)
            self.redraw()

        if slot not in self.slots:
            self.slots[slot] = Slot(self.call_later)
        self.slots[slot].start(Task(job, show, failed, progress, topic))

    async def settled(self) -> None:
        """Wait until nothing is being worked out."""
        while self.is_running and any(slot.current for slot in self.slots.values()):
            await asyncio.sleep(0.002)

    def say(self, text: str, style: str = "") -> None:
        """Stays in the footer until the next key. What is too long for it covers the panes."""
        if len(text) < self.size.width - 1:
            self.message = Text(f" {printable(text)}" if text else "", style)
        else:
            self.sheet = lambda width: Drawn("", wrap(text, width, style), note=hint("{back} closes"))
        self.redraw()

    def complain(self, error: InputError) -> None:
        self.say(str(error), ALERT)

    def ask(self, prompt: Prompt) -> None:
        self.prompt_line.open(prompt)
        self.sheet = None
        self.overlay.show(Drawn(), keep_place=False)

    @property
    def prompt(self) -> Prompt | None:
        return self.prompt_line.prompt

    @property
    def pane(self) -> Pane:
        """The focused pane, or the last one while a prompt or another program has the focus."""
        return self.focused if isinstance(self.focused, Pane) else self._last_pane

    @pane.setter
    def pane(self, pane: Pane) -> None:
        self._last_pane = pane
        # `Widget.focus` would act only after the keys that are already waiting.
        self.set_focus(self.prompt_line if self.prompt else pane, scroll_visible=False)

    @property
    def content(self) -> Content | None:
        return self.session or (None if self.opening else self.runs)

    @property
    def view(self) -> str:
        return self.content.view if self.content else ""

    @property
    def offered_keys(self) -> list[keys.Key]:
        return self.content.offered(self.keys) if self.content else self.keys

    def back_to_runs(self) -> None:
        for slot in self.slots.values():
            slot.cancel()
        self.session, self.opening, self.pane = None, False, self.kernels
        if self.runs:
            self.runs.resume()

    @property
    def covered(self) -> bool:
        return bool(self.sheet or (self.prompt and self.prompt.choices))

    def redraw(self) -> None:
        content, width = self.content, self.size.width
        self.pane = self.pane  # This moves the focus to or from a prompt.
        self.arrange()
        if self.prompt and self.prompt.choices:
            self.overlay.show(self.prompt.choices(self.prompt_line.value, self.overlay.room[0]))
        elif self.sheet:
            self.overlay.show(self.sheet(self.overlay.room[0]))
        if content:
            content.refresh()
        label = Text(f" {self.prompt.label} ", f"{STRONG} {ACCENT}") if self.prompt else None
        self.prompt_line.display = bool(label)
        self.footer.styles.width = label.cell_len if label else width
        hints = {"back": "close"} if self.sheet else content.hints() if content else {}
        self.footer.paint([label or self.message or chrome.footer(self.keys, hints, width)])

    def arrange(self) -> None:
        width, height = self.size.width, max(self.size.height - 3, 1)
        if self.covered:
            boxes = {"overlay": Box(width, height)}
        else:
            boxes = self.content.arrange(width, height) if self.content else {"kernels": Box(width, height)}
        self.launch.display = boxes.get("launch", Box()).height > 0
        for pane in self.panes:
            pane.place(boxes.get(str(pane.id), Box()), pane in (self.pane, self.overlay))

    def svg(self) -> str:
        from wavescope.tui.render.svg import picture

        def lines(*widgets: Lines) -> list[Text]:
            return [line for widget in widgets if widget.display for line in widget.lines]

        beside = (pane.lines for pane in (self.tree_pane, self.detail) if pane.display)
        rows = [
            *lines(self.header, self.tabs, self.overlay, self.kernels, self.launch),
            *(Text().join(parts) for parts in zip(*beside, strict=True)),
            *lines(self.preview, self.footer),
        ]
        return picture([exported(row) for row in rows], self.size.width)

    def move(self, rows: int, pane: Pane | None = None) -> None:
        pane = self.overlay if self.covered else pane or self.pane
        pane.move(rows)
        if self.content:
            self.content.follow(pane)
