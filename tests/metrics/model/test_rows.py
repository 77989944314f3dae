"""A selection's dispatches and their values, however the ranks are taken together."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from unittest import mock

import polars as pl
import pytest
from support.profiles import profile_of

from wavescope.metrics.model import rows
from wavescope.metrics.model.selection import Selection, Within

# Synthetic: each rank's kernels in launch order. SQ_WAVES is 10 times the rank plus the dispatch id.
LAUNCHES = ["aab", "b", "baab", "ab"]
PICKED = {0: [2], 1: [], 2: [0, 3], 3: [1]}
WITHIN = Within("a step", "step", {rank: pl.Series(own, dtype=pl.UInt32) for rank, own in PICKED.items()}, {})


@pytest.fixture
def profile():
    return profile_of(
        *(
            {
                "name": list(names),
                "ns": [{"a": 900, "b": 100}[name] for name in names],
                "SQ_WAVES": [10 * rank + n for n in range(len(names))],
                "SQ_INSTS": [6] * len(names),
            }
            for rank, names in enumerate(LAUNCHES)
        )
    )


@pytest.mark.parametrize("few", [0, 3, 100])
@pytest.mark.parametrize("at_once", [1, 5, 100])
@pytest.mark.parametrize(
    ("selection", "waves"),
    [
        (Selection(), [0, 1, 2, 10, 20, 21, 22, 23, 30, 31]),
        (Selection(kernels=(0,)), [0, 1, 21, 22, 30]),
        (Selection(dispatches=((1, 2),)), [1, 2, 21, 22, 31]),
        (Selection(dispatches=((1, 2),), kernels=(1,), ranks=(1, 3)), [31]),
        (Selection(dispatches=((9, 9),)), []),
        (Selection(skip_first=1), [1, 22, 23]),
        (Selection(within=WITHIN), [2, 20, 23, 31]),
        (Selection(within=WITHIN, skip_first=1), [23]),
    ],
)
@pytest.mark.slow
def test_each_dispatch_keeps_its_own_values(profile, monkeypatch, few, at_once, selection, waves):
    monkeypatch.setattr(rows, "FEW_ROWS", few)
    monkeypatch.setattr(rows, "ROWS_AT_ONCE", at_once)
    expected = [divmod(count, 10) for count in waves]
    batches = list(profile.rows.batches(selection, ["SQ_WAVES"]))
    assert [count for _, values in batches for count in values["SQ_WAVES"]] == waves
    assert [row for table, _ in batches for row in table["rank", "id"].rows()] == expected
    assert profile.dispatches(selection)["rank", "id"].rows() == expected


def test_a_rank_alone_counts_its_own_rows(profile):
    tables = profile.rows.by_rank(Selection(kernels=(1,)))
    assert {rank.number: table["row"].to_list() for rank, table in tables} == {
        0: [2],
        1: [0],
        2: [0, 3],
        3: [1],
    }


@pytest.fixture
def fetches(profile):
    with ExitStack() as stack:
        yield [stack.enter_context(mock.patch.object(r, "fetch", wraps=r.fetch)) for r in profile.by_rank]


def of_first_dispatches(profile, column):
    ((_, values),) = profile.rows.batches(Selection(dispatches=((0, 0),)), [column])
    return values.to_dict(as_series=False)


def test_a_few_dispatches_cost_one_pass_over_short_ranks(profile, fetches):
    assert of_first_dispatches(profile, "SQ_WAVES") == {"SQ_WAVES": [0, 10, 20, 30]}
    assert of_first_dispatches(profile, "SQ_INSTS") == {"SQ_INSTS": [6] * 4}
    assert [fetch.call_count for fetch in fetches] == [1] * 4


def test_long_ranks_read_only_what_is_asked(profile, fetches, monkeypatch):
    monkeypatch.setattr(rows, "BATCH_VALUES", 4)
    assert of_first_dispatches(profile, "SQ_WAVES") == {"SQ_WAVES": [0, 10, 20, 30]}
    assert [fetch.call_args_list for fetch in fetches] == [[mock.call(["SQ_WAVES"])]] * 4


def test_two_threads_share_the_pass(profile, fetches):
    other_is_reading = threading.Barrier(2)

    def meet_the_other(_):
        with suppress(threading.BrokenBarrierError):
            other_is_reading.wait(0.2)
        return mock.DEFAULT

    fetches[0].side_effect = meet_the_other
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(of_first_dispatches, [profile] * 2, ["SQ_WAVES"] * 2))
    assert found == [{"SQ_WAVES": [0, 10, 20, 30]}] * 2 and fetches[0].call_count == 1
