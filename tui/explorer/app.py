"""The shell of the explorer: widgets, their places, and the routing of keys."""

import asyncio
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.containers import Horizontal

from wavescope.arch.errors import InputError
from wavescope.metrics.names import printable
from wavescope.tui.explorer import chrome, keys
from wavescope.tui.explorer.background import Job, Progressed, Request, Slot
from wavescope.tui.explorer.pane import Lines, Pane
from wavescope.tui.explorer.prompt import Prompt
from wavescope.tui.render.layout import ALERT, STRONG, Page, wrap
from wavescope.tui.settings import THEMES, load_settings

if TYPE_CHECKING:
    from wavescope.tui.explorer.session import Session

# Below this width the metrics and the detail take turns.
TWO_PANES = 64
PROMPT_MOVES = {"down": 1, "up": -1, "ctrl+n": 1, "ctrl+p": -1, "pagedown": 10, "pageup": -10}


class Explorer(App[InputError | None]):
    """Returns the error that kept the profile from opening, if one did."""

    TITLE = "wavescope"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None
    CSS = "Screen { overflow: hidden; } #header, #footer { height: 1; } #lower { height: auto; }"

    def __init__(self, load: Callable[["Explorer"], None], ascii_only: bool = False) -> None:
        super().__init__()
        self.crash: BaseException | None = None
        self.settings = load_settings()[0]
        self.theme = THEMES[self.settings.theme.lower()]
        self.keys = keys.rebound(self.settings.own_keys())
        self.header, self.footer = Lines("header"), Lines("footer")
        self.kernels, self.tree_pane = Pane("kernels", "1", True), Pane("tree", "2", True)
        self.detail, self.overlay = Pane("detail", "3"), Pane("overlay", keeps_cursor=True)
        for widget in (self.header, self.footer, self.kernels, self.tree_pane, self.detail, self.overlay):
            widget.ascii_only = ascii_only
        self.pane = self.kernels
        self.zoomed = False
        self.prompt: Prompt | None = None
        self.sheet: Callable[[int], Page] | None = None  # covers the panes: the help, or a long message
        self.message = Text()
        self.session: Session | None = None
        self.slots: dict[str, Slot] = {}
        self._load = load

    def compose(self) -> ComposeResult:
        yield from (self.header, self.overlay, self.kernels)
        yield Horizontal(self.tree_pane, self.detail, id="lower")
        yield self.footer

    def on_mount(self) -> None:
        self.header.paint([Text(" wavescope", STRONG)])
        self._load(self)
        self.redraw()

    def on_unmount(self) -> None:
        for slot in self.slots.values():
            slot.close()

    def leave(self, status: int) -> None:
        """For a signal handler, which may run at any point of the event loop, or before it."""
        if not self._loop:
            raise KeyboardInterrupt
        self._loop.call_soon_threadsafe(partial(self.exit, return_code=status))

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or error
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        """The command reports a crash in one line, in place of Textual's page of locals."""
        if not self.crash:
            super()._print_error_renderables()

    def _fatal_error(self) -> None:
        self.panic()

    def on_resize(self, event: events.Resize) -> None:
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
            if isinstance(error, KeyboardInterrupt):  # polars hears SIGINT too, in whichever thread it works
                self.exit(return_code=130)
                return
            if not isinstance(error, InputError):
                # Textual lets what is no Exception, such as a polars panic, pass by its clean-up.
                raise error if isinstance(error, Exception) else RuntimeError(repr(error))
            (fail or self.complain)(error)
            self.redraw()

        if slot not in self.slots:
            self.slots[slot] = Slot(self.post_message)
        self.slots[slot].start(Request(job, show, failed, progress, topic))

    def on_progressed(self, message: Progressed) -> None:
        message.apply()

    async def settled(self) -> None:
        """Wait until nothing is being worked out."""
        while self.is_running and any(slot.current for slot in self.slots.values()):
            await asyncio.sleep(0.002)

    def say(self, text: str, style: str = "") -> None:
        """Stays in the footer until the next key. What is too long for it covers the panes."""
        if len(text) < self.size.width - 1:
            self.message = Text(f" {printable(text)}", style)
        else:
            self.sheet = lambda width: Page("", wrap(text, width, style), note="Esc closes")
        self.redraw()

    def complain(self, error: InputError) -> None:
        self.say(str(error), ALERT)

    def ask(self, prompt: Prompt) -> None:
        self.prompt, self.sheet = prompt, None
        self.overlay.show(Page(), keep_place=False)

    @property
    def view(self) -> str:
        return self.session.state.view if self.session else ""

    @property
    def covered(self) -> bool:
        return bool(self.sheet or (self.prompt and self.prompt.choices))

    def redraw(self) -> None:
        width, height = self.size.width, max(self.size.height - 2, 3)
        self.overlay.place(width * self.covered, height, True)
        if self.prompt and self.prompt.choices:
            self.overlay.show(self.prompt.choices(self.prompt.text, self.overlay.room[0]))
        elif self.sheet:
            self.overlay.show(self.sheet(self.overlay.room[0]))
        self._arrange(width, height)
        if self.session:
            self.session.refresh()
        line = self.prompt.line(width) if self.prompt else self.message
        self.footer.paint([line or chrome.footer(self.keys, self.view, width)])

    def _arrange(self, width: int, height: int) -> None:
        if self.view and self.pane is self.tree_pane:
            self.pane = self.detail
        count = len(self.session.profile.kernels) if self.session else 0
        upper = min(count, max(height // 3 - 2 - bool(self.view), 1)) + 2
        left = min(max(width * 47 // 100 if width < 120 else width * 36 // 100, 30), 64)
        if self.view or width < TWO_PANES:
            left = width if self.pane is self.tree_pane else 0
        if self.zoomed or not self.session or height < 8:
            upper = height if self.pane is self.kernels else 0
            left = width if self.pane is self.tree_pane else 0
        shown = not self.covered
        self.kernels.place(width * shown, upper, self.pane is self.kernels, closed=upper == height)
        self.tree_pane.place(left * shown, height - upper, self.pane is self.tree_pane)
        self.detail.place((width - left) * shown, height - upper, self.pane is self.detail)

    def svg(self) -> str:
        from wavescope.tui.render.svg import picture

        upper = [line for pane in (self.overlay, self.kernels) if pane.display for line in pane.lines]
        beside = (pane.lines for pane in (self.tree_pane, self.detail) if pane.display)
        lower = [Text().join(parts) for parts in zip(*beside, strict=True)]
        return picture([*self.header.lines, *upper, *lower, *self.footer.lines], self.size.width)

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()
        name = event.character if event.is_printable and event.character != " " else event.key
        self.message = Text()
        if self.prompt and event.key not in ("ctrl+c", "ctrl+z"):
            self._type(self.prompt, event)
        elif key := keys.pressed(self.keys, name or "", self.view):
            self.perform(key)
        self.redraw()

    def perform(self, key: keys.Key) -> None:
        action, _, argument = key.action.partition(":")
        module, _, function = action.partition(".")
        if self.sheet and (module != "shell" or function in ("zoom", "cycle")):
            self.sheet = None
            if function in ("back", "open_row"):
                return
        subject = self if module == "shell" else self.session
        if subject:
            act = getattr(import_module(f"wavescope.tui.explorer.actions.{module}"), function)
            try:
                act(subject, *filter(None, [argument]))
            except InputError as error:
                self.complain(error)

    def _type(self, prompt: Prompt, event: events.Key) -> None:
        plain = prompt.unasked and not prompt.text
        if plain and event.key in ("j", "k"):
            self.move(1 if event.key == "j" else -1)
        elif event.key == "escape" or (plain and event.key == "q"):
            self.prompt = None
            prompt.cancelled()
        elif event.key == "enter":
            answer = self.overlay.target if prompt.choices else prompt.text
            if answer is not None:
                self._accept(prompt, partial(prompt.accept, answer))
        elif event.key in PROMPT_MOVES:
            self.move(PROMPT_MOVES[event.key])
        else:
            prompt.edit(event.key, event.character if event.is_printable else None)
            self.overlay.cursor = 0

    def _accept(self, prompt: Prompt, accept: Callable[[], None]) -> None:
        self.prompt = None
        try:
            accept()
        except InputError as error:
            self.prompt, prompt.problem = prompt, printable(str(error))

    def on_paste(self, event: events.Paste) -> None:
        if self.prompt:
            self.prompt.replace(self.prompt.text + " ".join(event.text.split()))
            self.redraw()

    def move(self, rows: int, pane: Pane | None = None) -> None:
        pane = self.overlay if self.covered else pane or self.pane
        pane.move(rows)
        if self.session:
            self.session.follow(pane)

    def on_pane_wheeled(self, message: Pane.Wheeled) -> None:
        self.move(message.rows, message.pane)
        self.redraw()

    def on_pane_clicked(self, message: Pane.Clicked) -> None:
        """A click on the cursor's row does what Enter does."""
        pane, row = message.pane, message.row
        again = row == pane.cursor and pane.active
        if pane is not self.overlay:
            self.pane = pane
        if again:
            self.post_message(events.Key("enter", None))
        elif row is not None and pane.page.targets[row] is not None:
            pane.show(pane.page, row)
            if self.session:
                self.session.follow(pane)
        self.redraw()
