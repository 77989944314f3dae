"""Work in threads behaves like `map`."""

import threading

import polars as pl
import pytest

from wavescope.metrics.support import progress
from wavescope.metrics.support.threads import in_threads


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(pl, "thread_pool_size", lambda: 2)


def test_results_keep_their_order_when_a_later_one_ends_first():
    second_ended = threading.Event()

    def work(n):
        assert second_ended.wait(30) if n == 0 else not second_ended.set()
        return n * n

    assert list(in_threads(work, range(5))) == [0, 1, 4, 9, 16]


def test_it_takes_only_a_few_items_ahead_and_passes_on_an_error():
    items = iter(range(-2, 100))
    results = in_threads(lambda n: 2 // n, items)
    assert [next(results), next(results)] == [-1, -2]
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert next(items) <= 3


def test_workers_report_progress_and_start_no_more_threads():
    def work(n):
        progress.advance(str(n))
        return set(in_threads(lambda _: threading.get_ident(), range(3))) == {threading.get_ident()}

    heard = []
    with progress.listening(heard.append):
        assert list(in_threads(work, range(3))) == [True] * 3
    assert sorted(heard) == ["0", "1", "2"]
