"""The explorer's widgets, their places, and which of them has the focus."""

import asyncio
from collections.abc import Callable
from typing import Any, Protocol

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from wavescope.arch.errors import InputError
from wavescope.metrics.names.symbols import printable
from wavescope.tui import keys
from wavescope.tui.explorer import chrome
from wavescope.tui.explorer.background import Job, Slot, Task
from wavescope.tui.explorer.internals import QuietApp
from wavescope.tui.explorer.pane import Lines, Pane
from wavescope.tui.explorer.prompt import Prompt
from wavescope.tui.explorer.prompt_line import PromptLine
from wavescope.tui.render.hints import hint, use_keys
from wavescope.tui.render.layout import ACCENT, ALERT, STRONG, Drawn, exported, wrap
from wavescope.tui.settings import THEMES, load_settings
from wavescope.tui.views import VIEWS

# Below this width the metrics and the detail take turns.
TWO_PANES = 64


class Content(Protocol):
    """What the window needs of the session that fills its panes."""

    kernel_count: int
    has_banner: bool

    @property
    def view(self) -> str: ...
    def refresh(self) -> None: ...
    def follow(self, pane: Pane) -> None: ...


class Runs(Protocol):
    """The table of a folder's runs, which shows while none of them is open."""

    labels: dict[str, str]

    def resume(self) -> None: ...
    def refresh(self) -> None: ...
    def follow(self) -> None: ...
    def perform(self, key_id: str) -> None: ...


class Window(QuietApp[InputError | None]):
    """Returns the error that kept the profile from opening, if one did."""

    TITLE = "wavescope"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None
    CSS = (
        "Screen { overflow: hidden; } #header, #banner, #footer, #last { height: 1; } #lower "
        "{ height: auto; }"
    )

    def __init__(self, ascii_only: bool) -> None:
        super().__init__()
        self.settings = load_settings()[0]
        self.theme = THEMES[self.settings.theme.lower()]
        self.keys = keys.rebound(self.settings.own_keys())
        use_keys({key.id: key.first for key in self.keys if key.keys})
        self.header, self.banner, self.footer = Lines("header"), Lines("banner"), Lines("footer")
        self.kernels, self.tree_pane = Pane("kernels", "1", True), Pane("tree", "2", True)
        self.detail, self.overlay = Pane("detail", "3"), Pane("overlay", keeps_cursor=True)
        for widget in (
            self.header,
            self.banner,
            self.footer,
            self.kernels,
            self.tree_pane,
            self.detail,
            self.overlay,
        ):
            widget.ascii_only = ascii_only
        self.header.lines = [Text(" wavescope", STRONG)]
        self.prompt_line = PromptLine(self.overlay, self.move, ascii_only)
        self._last_pane = self.kernels
        self.zoomed = False
        self.sheet: Callable[[int], Drawn] | None = None  # covers the panes: the help, or a long message
        self.message = Text()
        self.session: Content | None = None
        self.runs: Runs | None = None
        self.opening = False  # whether a profile is being read
        self.slots: dict[str, Slot] = {}

    def compose(self) -> ComposeResult:
        yield from (self.header, self.banner, self.overlay, self.kernels)
        yield Horizontal(self.tree_pane, self.detail, id="lower")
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
    def view(self) -> str:
        return self.session.view if self.session else ""

    @property
    def shown_runs(self) -> Runs | None:
        return None if self.session or self.opening else self.runs

    def back_to_runs(self) -> None:
        for slot in self.slots.values():
            slot.cancel()
        self.session, self.opening, self.zoomed, self.pane = None, False, False, self.kernels
        if self.runs:
            self.runs.resume()

    @property
    def covered(self) -> bool:
        return bool(self.sheet or (self.prompt and self.prompt.choices))

    def redraw(self) -> None:
        # On a small screen, a picture of one kernel needs the row more.
        least = 30 if self.view and not VIEWS[self.view].takes_focus else 13
        banner = bool(
            self.session and self.session.has_banner and not self.covered and self.size.height >= least
        )
        self.banner.display = banner
        width, height = self.size.width, max(self.size.height - 2 - banner, 3)
        self.overlay.place(width if self.covered else 0, height, True)
        if self.prompt and self.prompt.choices:
            self.overlay.show(self.prompt.choices(self.prompt_line.value, self.overlay.room[0]))
        elif self.sheet:
            self.overlay.show(self.sheet(self.overlay.room[0]))
        self._arrange(width, height)
        if self.session:
            self.session.refresh()
        elif self.shown_runs:
            self.shown_runs.refresh()
        label = Text(f" {self.prompt.label} ", f"{STRONG} {ACCENT}") if self.prompt else None
        self.prompt_line.display = bool(label)
        self.footer.styles.width = label.cell_len if label else width
        labels = self.shown_runs.labels if self.shown_runs else None
        self.footer.paint([label or self.message or chrome.footer(self.keys, self.view, width, labels)])

    def _arrange(self, width: int, height: int) -> None:
        # An open view hides the tree. Setting the pane also moves the focus to or from a prompt.
        self.pane = self.detail if self.view and self.pane is self.tree_pane else self.pane
        count = self.session.kernel_count if self.session else 0
        upper = min(count, max(height // 3 - 2 - bool(self.view), 1)) + 2
        left = min(max(width * 47 // 100 if width < 120 else width * 36 // 100, 30), 64)
        if self.view or width < TWO_PANES:
            left = width if self.pane is self.tree_pane else 0
        if self.zoomed or not self.session or height < 8:
            upper = height if self.pane is self.kernels else 0
            left = width if self.pane is self.tree_pane else 0
        if self.covered:
            width = left = 0
        self.kernels.place(width, upper, self.pane is self.kernels, closed=upper == height)
        self.tree_pane.place(left, height - upper, self.pane is self.tree_pane)
        self.detail.place(width - left, height - upper, self.pane is self.detail)

    def svg(self) -> str:
        from wavescope.tui.render.svg import picture

        upper = [line for pane in (self.overlay, self.kernels) if pane.display for line in pane.lines]
        beside = (pane.lines for pane in (self.tree_pane, self.detail) if pane.display)
        lower = [Text().join(parts) for parts in zip(*beside, strict=True)]
        return picture(
            [
                *self.header.lines,
                *self.banner.lines * self.banner.display,
                *upper,
                *map(exported, lower),
                *self.footer.lines,
            ],
            self.size.width,
        )

    def move(self, rows: int, pane: Pane | None = None) -> None:
        pane = self.overlay if self.covered else pane or self.pane
        pane.move(rows)
        self.follow(pane)

    def follow(self, pane: Pane) -> None:
        if self.session:
            self.session.follow(pane)
        elif self.shown_runs:
            self.shown_runs.follow()
