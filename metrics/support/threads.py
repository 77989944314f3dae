"""Independent pieces of work, done a few at a time. Polars, SQLite and file reads let other threads run."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from typing import TypeVar

import polars as pl

Item = TypeVar("Item")
Result = TypeVar("Result")
# Each piece in hand takes memory, so there are few.
MOST_THREADS = 4
_WAKE_SECONDS = 0.1
_FEW_ROWS = 20_000
_in_worker = ContextVar("in_worker", default=False)


def collected(query: pl.LazyFrame, rows: int) -> pl.DataFrame:
    """The streaming engine saves memory on many rows, but takes longer to start than a few take in all."""
    return query.collect(engine="streaming" if rows > _FEW_ROWS else "in-memory")


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], most: int = MOST_THREADS, nested: bool = False
) -> Iterator[Result]:
    """Like `map`: in order, and lazy. Work that is itself in such a thread starts more only if `nested`."""
    count, rest = min(most, pl.thread_pool_size()), iter(items)
    first = deque(islice(rest, 2))
    alone = count == 1 or len(first) < 2 or (_in_worker.get() and not nested)
    items = chain((first.popleft() for _ in range(len(first))), rest)
    if alone:
        yield from map(work, items)
        return
    from concurrent.futures import ThreadPoolExecutor, wait

    def as_worker(item: Item) -> Result:
        _in_worker.set(True)
        return work(item)

    pool = ThreadPoolExecutor(count)
    started = (pool.submit(copy_context().run, as_worker, item) for item in items)
    try:
        pending = deque(islice(started, count))
        while pending:
            # Once polars is imported, Ctrl-C does not end a wait without a timeout.
            while not pending[0].done():
                wait([pending[0]], _WAKE_SECONDS)
            result = pending.popleft().result()
            pending += islice(started, 1)
            yield result
    finally:
        # After Ctrl-C, nobody should wait for the rest.
        pool.shutdown(wait=False, cancel_futures=True)
