"""Work off the UI thread. In each slot only the newest task counts."""

import threading
import time
from collections.abc import Callable, Iterable
from functools import partial
from queue import SimpleQueue
from typing import Any, NamedTuple

from wavescope.metrics.support.progress import Cancelled, listening

PROGRESS_SECONDS = 0.2
# A job yields each result that is worth painting. Between two, it can be abandoned.
Job = Callable[[], Iterable[Any]]


class Task(NamedTuple):
    job: Job
    show: Callable[[Any], None]
    fail: Callable[[BaseException], None]
    progress: Callable[[str], None]
    # Long work goes on for a newer task on the same topic, which will need it too.
    topic: object = None


class Slot:
    """One daemon thread. Textual's own workers would hold up quitting while polars is at work."""

    def __init__(self, call_in_ui: Callable[[Callable[[], None]], object]) -> None:
        self.current: Task | None = None
        self._running: Task | None = None
        self._call_in_ui, self._next_report = call_in_ui, 0.0
        self._queue: SimpleQueue[Task | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def start(self, task: Task) -> None:
        self.current = task
        self._queue.put(task)
        if self._thread.ident is None:
            self._thread.start()

    def cancel(self) -> None:
        self.current = None

    def close(self) -> None:
        self.cancel()
        self._queue.put(None)

    def offer(self, result: object) -> None:
        """For the running job: as if it yielded this, from a depth at which it cannot."""
        if task := self._running:
            self._post(task, partial(task.show, result))

    def _post(self, task: Task, deliver: Callable[[], None]) -> None:
        """By the time the UI thread gets to it, a newer task may have made the result stale."""
        self._call_in_ui(lambda: deliver() if task is self.current else None)

    def _report_progress(self, running: Task, step: str) -> None:
        current, now = self.current, time.monotonic()
        if current is None or current.topic != running.topic:
            raise Cancelled
        if now >= self._next_report:
            self._next_report = now + PROGRESS_SECONDS
            self._post(current, partial(current.progress, step))

    def _serve(self) -> None:
        while task := self._queue.get():
            self._running = task
            try:
                with listening(partial(self._report_progress, task)):
                    for result in task.job() if task is self.current else ():
                        if task is not self.current:
                            break
                        self._post(task, partial(task.show, result))
            except Cancelled:
                pass
            except BaseException as error:  # A polars panic is not an Exception.
                self._post(task, partial(task.fail, error))
            self._post(task, self.cancel)
