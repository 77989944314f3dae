"""Drives the explorer through its keyboard."""

from contextlib import asynccontextmanager
from functools import partial

from textual import events

from wavescope.tui.cli.parser import parse
from wavescope.tui.explorer import loading
from wavescope.tui.explorer.app import Explorer


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    async def press(self, *keys):
        for key in keys:
            # Pilot.press waits for an idle process after each key, which takes far longer.
            self.app.post_message(events.Key("space" if key == " " else key, key if len(key) == 1 else None))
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
        return "\n".join(line.plain for line in getattr(self.app, pane).lines)

    def page(self, pane="detail"):
        """All of a pane's page, on screen or not, with runs of spaces and line breaks as one space."""
        return " ".join(" ".join(line.plain for line in getattr(self.app, pane).page.lines()).split())

    @property
    def state(self):
        return self.app.session.state

    @property
    def labels(self):
        return [kernel.label for kernel in self.app.kernels.page.targets]


@asynccontextmanager
async def explorer(*arguments, size=(80, 24)):
    app = Explorer(partial(loading.start, parse([str(argument) for argument in arguments])))
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        yield driver
