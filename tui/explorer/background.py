"""Work off the UI thread. In each slot only the newest request counts."""

import threading
import time
from collections.abc import Callable, Iterable
from functools import partial
from queue import SimpleQueue
from typing import Any, NamedTuple

from textual.message import Message

from wavescope.metrics.progress import Cancelled, listening

PROGRESS_SECONDS = 0.2
# A job yields each result that is worth painting. Between two, it can be abandoned.
Job = Callable[[], Iterable[Any]]


class Request(NamedTuple):
    job: Job
    show: Callable[[Any], None]
    fail: Callable[[BaseException], None]
    progress: Callable[[str], None]
    # Long work goes on for a newer request on the same topic, which will need it too.
    topic: object = None


class Progressed(Message):
    """A request has a result, has failed or has ended."""

    def __init__(self, slot: "Slot", request: Request, deliver: Callable[[], None] | None) -> None:
        super().__init__()
        self.slot, self.request, self.deliver = slot, request, deliver

    def apply(self) -> None:
        if self.request is not self.slot.current:
            return
        if self.deliver:
            self.deliver()
        else:
            self.slot.current = None


class Slot:
    """One daemon thread. Textual's own workers would hold up quitting while polars is at work."""

    def __init__(self, post: Callable[[Message], object]) -> None:
        self.current: Request | None = None
        self._post, self._next_report = post, 0.0
        self._queue: SimpleQueue[Request | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def start(self, request: Request) -> None:
        self.current = request
        self._queue.put(request)
        if self._thread.ident is None:
            self._thread.start()

    def cancel(self) -> None:
        self.current = None

    def close(self) -> None:
        self.cancel()
        self._queue.put(None)

    def _hear(self, running: Request, step: str) -> None:
        current, now = self.current, time.monotonic()
        if current is None or current.topic != running.topic:
            raise Cancelled
        if now >= self._next_report:
            self._next_report = now + PROGRESS_SECONDS
            self._post(Progressed(self, current, partial(current.progress, step)))

    def _serve(self) -> None:
        while request := self._queue.get():
            try:
                with listening(partial(self._hear, request)):
                    for result in request.job() if request is self.current else ():
                        if request is not self.current:
                            break
                        self._post(Progressed(self, request, partial(request.show, result)))
            except Cancelled:
                pass
            except BaseException as error:  # a polars panic is no Exception
                self._post(Progressed(self, request, partial(request.fail, error)))
            self._post(Progressed(self, request, None))
