"""The widget in which a prompt is answered."""

from collections.abc import Callable

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.strip import Strip
from textual.widgets import Input

from wavescope.arch.errors import InputError
from wavescope.metrics.names.symbols import printable
from wavescope.tui.explorer.pane import Pane, in_ascii
from wavescope.tui.explorer.prompt import Prompt
from wavescope.tui.render.layout import ALERT, FAINT

MAX_LENGTH = 4000
MOVES = {"down": 1, "up": -1, "ctrl+n": 1, "ctrl+p": -1, "pagedown": 10, "pageup": -10}
# Cutting is left out, because it would overwrite the user's clipboard.
EDITS = {each.key: each.action for each in Binding.make_bindings(Input.BINDINGS) if each.action != "cut"}


class PromptLine(Input):
    DEFAULT_CSS = """PromptLine, PromptLine:focus {
        display: none; width: 1fr; background: transparent; background-tint: transparent;
        & > .input--cursor, &:ansi > .input--cursor {
            color: $foreground; background: transparent; text-style: reverse;
        }
    }"""

    def __init__(self, choices: Pane, move: Callable[[int], None], ascii_only: bool) -> None:
        super().__init__(select_on_focus=False, compact=True)
        self.cursor_blink = False  # Blinking would send bytes while the user does nothing.
        self.prompt: Prompt | None = None
        self._choices, self._move, self._ascii_only, self._problem = choices, move, ascii_only, ""

    def open(self, prompt: Prompt) -> None:
        self.value = printable(prompt.text)
        self.prompt, self._problem, self.cursor_position = prompt, "", len(self.value)
        self.refresh()

    async def take(self, event: events.Key | events.Paste) -> bool:
        """Handle the event at once, if it is for the prompt.

        Textual would queue it for this widget and read on. In a burst, Enter would then overtake the
        letters before it, and the command after Enter would be typed into the prompt.
        """
        prompt, before = self.prompt, self.value
        if not prompt or (isinstance(event, events.Key) and event.key in ("ctrl+c", "ctrl+z")):
            return False
        if isinstance(event, events.Paste):
            self._insert(" ".join(event.text.split()))
        elif event.key == "escape":
            self.prompt = None
            prompt.cancelled()
        elif event.key == "enter":
            self.accept()
        elif event.key in MOVES:
            self._move(MOVES[event.key])
        elif event.is_printable:
            self._insert(event.character or "")
        elif event.key in EDITS:
            await self.run_action(EDITS[event.key])
        if self.prompt is prompt and self.value != before:
            self._problem, self._choices.cursor = "", 0
            prompt.changed(self.value)
        return True

    def _insert(self, text: str) -> None:
        self.replace(printable(text)[: max(MAX_LENGTH - len(self.value), 0)], *sorted(self.selection))

    def accept(self) -> None:
        prompt = self.prompt
        if prompt and (answer := self._choices.target if prompt.choices else self.value) is not None:
            self.prompt = None
            try:
                prompt.accept(answer)
            except InputError as error:
                self.prompt, self._problem = prompt, printable(str(error))
                self.refresh()

    def action_delete_left_word(self) -> None:
        """As in a shell, a word ends at a space, so that `l2.hit_rate` is one word."""
        self.delete(self.value[: self.cursor_position].rstrip().rfind(" ") + 1, self.cursor_position)

    def on_resize(self) -> None:
        """Text that came before the widget had its size may have left the cursor out of sight."""
        self.scroll_to(x=cell_len(self.value[: self.cursor_position]) + 2 - self.size.width, animate=False)

    def on_hide(self, event: events.Hide) -> None:
        """Textual would drop the focus here, although the next prompt may be open by now."""
        event.prevent_default()

    def render_line(self, y: int) -> Strip:
        hint = self.prompt.hint if self.prompt and not self.value else ""
        note = Text.assemble(" ", (self._problem, ALERT) if self._problem else (hint, FAINT))
        typed = super().render_line(y).crop(0, cell_len(self.value) + 1 - self.scroll_offset.x)
        line = Strip.join([typed, Strip(note.render(self.app.console)).apply_style(self.rich_style)])
        line = line.adjust_cell_length(self.size.width, self.rich_style)
        return in_ascii(line) if self._ascii_only else line
