"""Works out what the panes show, off the UI thread, and each thing only when its question changes."""

import asyncio
from collections.abc import Callable
from typing import Any

from wavescope.arch.errors import InputError
from wavescope.tui.explorer.background import Job
from wavescope.tui.explorer.window import Window

# Clearing a pane for a result that comes sooner than this would only flicker.
PATIENCE_SECONDS = 0.12


class Answers:
    def __init__(self, app: Window, answered: Callable[[], None]) -> None:
        self._app, self._answered = app, answered
        self._asked: dict[str, object] = {}

    def forget(self, *slots: str) -> None:
        """Without a slot's name, all are forgotten."""
        for slot in slots or list(self._asked):
            if self._asked.pop(slot, None) is not None:
                self._app.slots[slot].cancel()

    def ask(
        self,
        slot: str,
        question: object,
        job: Job,
        show: Callable[[Any], None],
        late: Callable[[str], None] = lambda step: None,
        fail: Callable[[InputError], None] | None = None,
        topic: object = None,
    ) -> None:
        """Start the job, unless its answer is on screen or on its way. `late` hears of a slow job's steps."""
        if self._asked.get(slot) == question:
            return
        self._asked[slot] = question
        app, last_step, overdue = self._app, "", False

        def grow_impatient() -> None:
            nonlocal overdue
            if app.is_running and app.slots[slot].current is task:
                overdue = True
                late(last_step)

        def progressed(step: str) -> None:
            nonlocal last_step
            last_step = step
            if overdue or timer.cancelled():
                late(step)

        def answered(result: object) -> None:
            timer.cancel()
            show(result)
            self._answered()

        def failed(error: InputError) -> None:
            timer.cancel()
            late("")
            (fail or app.complain)(error)

        timer = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, grow_impatient)
        app.background(slot, job, answered, failed, progressed, topic)
        task = app.slots[slot].current
