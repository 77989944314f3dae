"""Independent pieces of work, done in worker processes. It suits work that is mostly Python.

A worker is a fresh interpreter, since polars must not be forked and a user's script must not run twice.
It ends as soon as its connection closes, which happens however the parent ends.
"""

import gc
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NoReturn, TypeVar

from wavescope.arch.errors import InputError
from wavescope.metrics.support import progress
from wavescope.metrics.support.files import remove_drafts

Item = TypeVar("Item")
Result = TypeVar("Result")
# `ulimit -u` counts the threads of all the user's processes, and each worker has about a dozen.
_LEAST_THREAD_LIMIT = 2048
# A worker has this many items in hand, so that it does not wait while the parent is busy.
_AHEAD = 3
_WAKE_SECONDS, _ENDING_SECONDS = 0.1, 1
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(int(sys.argv[1]))"


def may_start_workers() -> bool:
    """Not under a memory limit, which each worker would get anew, nor in a program that embeds Python."""
    threads, *memory = (
        resource.getrlimit(kind)[0]
        for kind in (resource.RLIMIT_NPROC, resource.RLIMIT_AS, resource.RLIMIT_DATA)
    )
    return (
        (threads == resource.RLIM_INFINITY or threads >= _LEAST_THREAD_LIMIT)
        and all(limit == resource.RLIM_INFINITY for limit in memory)
        and Path(sys.executable or "").name.lower().startswith("python")
    )


def in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], count: int
) -> Generator[Result, None, None]:
    """Like `map`, in order. Work, items and results must be picklable. Closing it ends the workers."""
    job, unasked = pickle.dumps((work, items)), iter(range(len(items)))
    results: dict[int, Result] = {}
    with ExitStack() as stack:
        workers: dict[Any, _Worker] = {}
        with suppress(OSError):  # The system may have no room for another process.
            for _ in range(count):
                worker = stack.enter_context(_Worker())
                workers[worker.connection] = worker
        if not workers:
            yield from map(work, items)
            return
        for worker in workers.values():
            worker.begin(job)
        for worker in [*workers.values()] * _AHEAD:
            worker.ask(unasked)
        for number in range(len(items)):
            while number not in results:
                # Once polars is imported, Ctrl-C does not end a wait without a timeout.
                for connection in wait(workers, _WAKE_SECONDS):
                    answered, result = workers[connection].answer()
                    results[answered] = result
                    workers[connection].ask(unasked)
                progress.advance("Reading")
            yield results.pop(number)


def _import_path() -> list[str]:
    """Without the working folder, which a notebook may have changed to one with a stray `random.py`."""
    folders = [str(folder) for folder in sys.path if folder not in ("", ".")]
    ours = str(Path(__file__).parents[3])
    return folders if ours in folders else [ours, *folders]


class _Worker:
    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        self._asked: deque[int] = deque()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(theirs.fileno()), *_import_path()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "POLARS_MAX_THREADS": "1"},
                process_group=0,  # Ctrl-C is for the parent to handle.
            )

    def __enter__(self) -> "_Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def begin(self, job: bytes) -> None:
        with self._explaining_death():
            self.connection.send_bytes(job)

    def ask(self, unasked: Iterator[int]) -> None:
        for number in islice(unasked, 1):
            self._asked.append(number)
            with self._explaining_death():
                self.connection.send(number)

    def answer(self) -> tuple[int, Any]:
        with self._explaining_death():
            result, failure = self.connection.recv()
        if failure:
            raise failure
        return self._asked.popleft(), result

    def _end(self) -> int:
        self.connection.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_ENDING_SECONDS)
        self._process.kill()
        return self._process.wait()

    @contextmanager
    def _explaining_death(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):
            status = self._end()
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            cause = " Memory may have run out." if -status in (signal.SIGKILL, signal.SIGABRT) else ""
            raise InputError(
                f"A worker process stopped ({how}).{cause} What was finished is kept. "
                "Try again, or do without workers: --threads 1, or POLARS_MAX_THREADS=1."
            ) from None


def serve(descriptor: int) -> None:
    """The life of a worker. The first message is the job, and each later one is the number of an item."""
    connection, inbox = Connection(descriptor), SimpleQueue[bytes]()

    def listen() -> NoReturn:
        with suppress(EOFError, OSError):
            while True:
                inbox.put(connection.recv_bytes())
        remove_drafts()
        os._exit(0)

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    try:
        # Importing makes many objects and no garbage.
        gc.set_threshold(200_000)
        work, items = pickle.loads(inbox.get())
        gc.freeze()
        while True:
            connection.send((work(items[pickle.loads(inbox.get())]), None))
    except BaseException as error:  # A panic in polars is not an Exception, and cannot be pickled.
        failure = RuntimeError(f"{type(error).__name__} in a worker process: {error}")
        failure.add_note(traceback.format_exc())
        connection.send((None, failure))
    listener.join()
