"""Why a time changed, on synthetic kernels."""

import math

import pytest
from pytest import approx
from support.cli import cli
from support.kernels import NS, running
from support.profiles import profile_of
from support.records import launch, rocprofv3

from wavescope.metrics.compare.comparison import Comparison, Side
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.tui.render.changes import why_blocks
from wavescope.tui.render.page import Page, as_text


def compare(base, new):
    comparison = Comparison(*(Side(Evaluator(profile_of(rows))) for rows in (base, new)))
    pair = comparison.pairs[0]
    return (
        comparison,
        pair,
        " ".join(line.plain for line in as_text(Page("", why_blocks(comparison, pair)), 200)),
    )


def shortened(row, time, **more):
    cycles = ("ns", "GRBM_GUI_ACTIVE", "SQ_BUSY_CU_CYCLES")
    return row | {name: row[name] * time for name in cycles} | more


def test_fewer_bytes_are_the_first_factor_and_a_lower_rate_is_not_worse():
    comparison, pair, said = compare([running(hbm=90)], [shortened(running(hbm=45), 0.6)])
    assert said.startswith("40% faster: 0.50× the bytes, at 1.20× the time per byte")
    assert math.prod(each.ratio for each in comparison.why(pair).factors) == approx(0.6)
    [rate] = comparison.metrics([comparison.new.profile.catalogue.metrics["fabric.read_bandwidth"]], [pair])
    assert rate.change.pct < -15 and rate.change.verdict == "changed"


def test_the_nodes_add_up_to_the_change_in_time():
    comparison, pair, said = compare([running()], [shortened(running(waiting=40, SQ_INSTS=800_000), 0.5)])
    assert said.startswith("2.0× faster: 0.80× the instructions, at 0.62× the cycles per instruction")
    moves = {key: change.difference for key, change in comparison.account(pair).items()}
    assert moves["account.waiting"] == approx(0.4 * 0.5 * NS - 0.6 * NS)
    assert sum(moves[f"account.{part}"] for part in ("empty", "issuing", "stalled", "waiting")) == approx(
        -NS / 2
    )


def test_a_slower_clock_is_not_blamed_on_the_kernel():
    assert "the kernel did not change (1.00× the cycles)" in compare([running()], [running(ns=1.2 * NS)])[2]


def test_a_few_percent_from_one_call_each_prove_nothing():
    _, pair, said = compare([running()], [shortened(running(), 0.97)])
    assert pair.status == "changed" and said.startswith("No clear change (-3.0%, from one call on each side)")


@pytest.mark.parametrize("calls", [(3, 1), (1, 3)])
def test_equal_calls_on_either_side_prove_a_few_percent(calls):
    comparison, pair, _ = compare([running()] * calls[0], [shortened(running(), 0.97)] * calls[1])
    assert pair.status == comparison.why(pair).time.verdict == "better"


def test_renamed_hottest_kernels_are_paired_and_outliers_left_out():
    base = [running(name="v1", ns=40 * NS), running(name="v1"), running(name="v1")]
    comparison, pair, _ = compare(base, [shortened(running(name="v2"), 0.5)])
    assert comparison.guessed is pair and comparison.why(pair).ratio == approx(0.5)


@pytest.mark.parametrize(
    ("us", "verdict", "words"), [(50, "better", "2.0× faster"), (200, "noise", "with them")]
)
def test_the_row_and_the_headline_agree_despite_an_outlier(tmp_path, us, verdict, words):
    rocprofv3(tmp_path, trace=[launch(1, us=900), launch(2, "once", us), launch(3), launch(4)])
    command = "diff", tmp_path, tmp_path, "--pair", "axpy", "once"
    assert cli(*command, "--format", "json").json["kernels"][0]["verdict"] == verdict
    assert words in cli(*command).stdout
