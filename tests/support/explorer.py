"""Drives the explorer through its keyboard."""

from contextlib import asynccontextmanager
from functools import partial

from textual import events

from wavescope.tui.cli.parser import parse
from wavescope.tui.explorer import loading
from wavescope.tui.explorer.app import Explorer
from wavescope.tui.explorer.internals import textual_name


def key_event(key):
    """As Textual makes it from what a terminal sends."""
    return events.Key(textual_name(key), " " if key == "space" else key if len(key) == 1 else None)


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    async def press(self, *keys):
        for key in keys:
            await self.burst(key)

    async def burst(self, *keys):
        """All the keys arrive before the app has handled the first."""
        for key in keys:
            # Pilot.press waits for an idle process after each key, which takes far longer.
            self.app.post_message(key_event(key))
        await self.settle()

    async def type(self, text):
        await self.press(*text, "enter")

    async def settle(self):
        await self.pilot.pause(0)
        await self.app.settled()

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.settle()

    def text(self, pane):
        text = "\n".join(line.plain for line in getattr(self.app, pane).lines)
        return (
            text + self.app.prompt_line.render_line(0).text if pane == "footer" and self.app.prompt else text
        )

    def page(self, pane=None):
        """All of a pane's page, on screen or not, with runs of spaces and line breaks as one space.

        By default it is the detail, or the preview where that takes its place under the kernel list.
        """
        pane = pane or ("preview" if self.app.preview.display and not self.app.detail.display else "detail")
        return " ".join(" ".join(line.plain for line in getattr(self.app, pane).page.lines()).split())

    @property
    def state(self):
        return self.app.session.state

    @property
    def tabs(self):
        return self.text("tabs").split("   ")[0].split()

    @property
    def place(self):
        """The level, and the title of the tab that is shown in reverse video."""
        row = self.app.tabs.lines[0]
        (chosen,) = (row.plain[span.start : span.end] for span in row.spans if "reverse" in str(span.style))
        return self.state.level, chosen.strip()

    @property
    def labels(self):
        return [kernel.label for kernel in self.app.kernels.page.targets]


@asynccontextmanager
async def explorer(*arguments, size=(80, 24), settle=True):
    request = parse([str(argument) for argument in arguments]).request
    app = Explorer(partial(loading.start, request), request.display.ascii)
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot)
        await (driver.settle() if settle else pilot.pause(0))
        yield driver
