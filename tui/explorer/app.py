"""The explorer: binds the table of keys to their actions, and answers the mouse."""

import asyncio
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual import events, on
from textual.binding import Binding
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget

from wavescope.arch.errors import InputError
from wavescope.tui.explorer import internals
from wavescope.tui.explorer.actions import shell
from wavescope.tui.explorer.pane import Pane
from wavescope.tui.explorer.prompt import Prompt, menu
from wavescope.tui.explorer.window import Window
from wavescope.tui.keys import GROUPS, Key

if TYPE_CHECKING:
    from wavescope.tui.explorer.session import Session
    from wavescope.tui.explorer.sweep import Sweep

WHEEL_ROWS = 3
REPLAY_SECONDS = 0.01


class Explorer(Window):
    session: "Session | None"
    runs: "Sweep | None"

    def __init__(self, load: Callable[["Explorer"], None], ascii_only: bool = False) -> None:
        super().__init__(ascii_only)
        self._load, self._keys_by_id = load, {key.id: key for key in self.keys}
        self._early_keys: list[events.Key] = []  # typed while the profile loads
        internals.forgive_stray_bytes()

    def get_default_screen(self) -> Screen[None]:
        class BoundScreen(Screen[None], inherit_bindings=False):
            # By default, each change of focus sends the whole screen again.
            focused = Reactive[Widget | None](None, repaint=False)
            # A priority binding runs before the next key is read, which keeps a burst of keys in order.
            # The first usable binding wins, so a view's own keys come first.
            BINDINGS = [
                Binding(internals.textual_name(name), f"app.perform({key.id!r})", key.help, priority=True)
                for key in sorted(self.keys, key=lambda key: not key.view)
                for name in key.keys
            ]

        return BoundScreen()

    def on_mount(self) -> None:
        self.pane = self.kernels
        self._load(self)
        self.redraw()

    def begin(self, session: "Session") -> None:
        if self.runs and not self.session:
            self.runs.introduce(session)
        self.session, self.opening = session, False
        self.pane = session.first_pane
        self.redraw()
        self.call_later(self._replay_keys)

    def back_to_runs(self) -> None:
        super().back_to_runs()
        self.call_later(self._replay_keys)

    async def _replay_keys(self) -> None:
        """Most keys act on the kernel list, so each waits for it."""
        while self._early_keys and not self.opening:
            if self.session and (self.slots["kernels"].current or self._unfolding):
                self.set_timer(REPLAY_SECONDS, self._replay_keys)
                return
            key = self._early_keys.pop(0)
            await self._take(events.Key(key.key, key.character))

    @property
    def _unfolding(self) -> bool:
        """The list is about to get the rows of a kernel's launch shapes, which a key must not skip."""
        return bool(self.session and "shapes" in self.slots and self.slots["shapes"].current)

    def _must_wait(self, event: events.Key) -> bool:
        def is_among(pressed: events.Key, ids: Collection[str]) -> bool:
            names = (name for key in self.keys if key.id in ids for name in key.keys)
            return pressed.key in map(internals.textual_name, names)

        if self.sheet or not (self.opening or self._early_keys or self._unfolding):
            return False
        # A q after a / is part of what the user is looking for.
        asked = self.prompt or any(is_among(key, shell.ASK_FOR_TEXT) for key in self._early_keys)
        typing = bool(asked) and event.is_printable
        return typing or not is_among(event, shell.NEVER_WAIT)

    async def settled(self) -> None:
        await super().settled()
        while self.is_running and not self.opening and self._early_keys:
            await asyncio.sleep(REPLAY_SECONDS)
        await super().settled()

    def leave(self, status: int) -> None:
        """For a signal handler, which may run at any point of the event loop, or before it."""
        try:
            asyncio.get_running_loop().call_soon_threadsafe(partial(self.exit, return_code=status))
        except RuntimeError:
            raise KeyboardInterrupt from None

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded and self._must_wait(event):
            if not (self.opening or self._early_keys):
                self.set_timer(REPLAY_SECONDS, self._replay_keys)
            self._early_keys.append(event)
        else:
            await self._take(event)

    async def _take(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            if self.message:
                self.message = Text()
                self.redraw()
            if await self.prompt_line.take(event):
                self.redraw()
                return
        await super().on_event(event)

    def on_key(self, event: events.Key) -> None:
        """A key that is not in the table does nothing, whatever Textual would use it for."""
        event.prevent_default()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "perform" or self._keys_by_id[str(parameters[0])].view in ("", self.view)

    def action_perform(self, key_id: str) -> None:
        try:
            self._perform(key_id)
        except InputError as error:
            self.complain(error)
        self.redraw()

    def _perform(self, key_id: str) -> None:
        if self.sheet and key_id not in shell.KEEP_THE_SHEET:
            self.sheet = None
            if key_id in ("back", "open"):
                return
        if key_id == "palette":
            self._open_palette()
        elif key_id in shell.ACTIONS:
            shell.ACTIONS[key_id](self)
        elif self.session:
            # These actions import polars, for which the first frame must not wait.
            from wavescope.tui.explorer.actions.table import action_of

            action_of(self._keys_by_id[key_id])(self.session)
        elif self.runs and not self.opening:
            from wavescope.tui.explorer.actions import runs

            runs.ACTIONS.get(key_id, runs.needs_a_run)(self.runs)

    @property
    def offered_keys(self) -> list[Key]:
        keys = super().offered_keys
        if self.runs and self.content is self.runs:
            from wavescope.tui.explorer.actions import runs

            return [key for key in keys if key.id in {*runs.ACTIONS, *shell.ACTIONS, "palette"}]
        return keys

    def _open_palette(self) -> None:
        usable = [key for key in self.offered_keys if key.id != "palette"]
        listed_last = {key.id for key in GROUPS["Move"] + GROUPS["Program"]}
        usable.sort(key=lambda key: key.id in listed_last)
        entries = [(key.help, key.shown, key.id) for key in usable]
        self.ask(Prompt(":", self.action_perform, choices=menu("Commands", entries)))

    def _pane_under(self, event: events.MouseEvent) -> Pane | None:
        shown = (pane for pane in self.panes if pane.display)
        return next((pane for pane in shown if pane.region.contains_point(event.screen_offset)), None)

    @on(events.MouseScrollDown)
    @on(events.MouseScrollUp)
    def turn_wheel(self, event: events.MouseEvent) -> None:
        if pane := self._pane_under(event):
            self.move(WHEEL_ROWS if isinstance(event, events.MouseScrollDown) else -WHEEL_ROWS, pane)
            self.redraw()

    def on_click(self, event: events.Click) -> None:
        pane = self._pane_under(event)
        if self.content and not self.prompt and self.tabs.region.contains_point(event.screen_offset):
            self.sheet = None
            self.content.click_tab(event.screen_x)
        elif pane and pane is not self.preview:
            self._click_row(pane, pane.row_at(event.screen_y))
        self.redraw()

    def _click_row(self, pane: Pane, row: int | None) -> None:
        """A click on the cursor's row does what Enter does."""
        again = row == pane.cursor and pane.active
        if self.session and pane not in (self.overlay, self.pane):
            self.session.focus(pane)
        if again and self.prompt:
            self.prompt_line.accept()
        elif again:
            self.action_perform("open")
        elif row is not None and pane.page.targets[row] is not None and self.content:
            pane.show(pane.page, row)
            self.content.follow(pane)
