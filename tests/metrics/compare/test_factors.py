"""Why a time changed, on synthetic kernels."""

import math

import pytest
from pytest import approx
from support.cli import cli
from support.kernels import NS, running, without
from support.profiles import profile_of
from support.records import launch, rocprofv3

from wavescope.metrics.compare.comparison import Comparison, Side
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.tui.render.before_after import ACCOUNT, kernel_lines, unfolded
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
    assert said.startswith("40% faster: 0.50× the HBM bytes") and "1.20× the time per byte" in said
    assert math.prod(each.ratio for each in comparison.why(pair).factors) == approx(0.6)
    [rate] = comparison.metrics([comparison.new.profile.catalogue.metrics["fabric.read_bandwidth"]], [pair])
    assert rate.change.pct < -15 and rate.change.verdict == "changed"


def test_the_nodes_add_up_to_the_change_in_time():
    comparison, pair, said = compare([running()], [shortened(running(waiting=40, SQ_INSTS=800_000), 0.5)])
    assert said.startswith("2.0× faster: 0.80× the instructions") and "1.00×" not in said
    assert "Factors: 0.80× the instructions, 0.62× the cycles per instruction." in said
    moves = {key: change.difference for key, change in comparison.account(pair).items()}
    assert moves["account.waiting"] == approx(0.4 * 0.5 * NS - 0.6 * NS)
    assert sum(moves[f"account.{part}"] for part in ("empty", "issuing", "stalled", "waiting")) == approx(
        -NS / 2
    )


def test_a_slower_clock_is_not_blamed_on_the_kernel():
    assert "the kernel did not change" in compare([running()], [running(ns=1.2 * NS)])[2]


def test_a_clock_that_varies_between_calls_is_still_the_clock():
    base, new = ([running(ns=share * mean * NS) for share in (0.85, 1, 1.15)] for mean in (1, 1.1))
    _, pair, said = compare(base, new)
    assert pair.status == "noise" and "the kernel did not change" in said


@pytest.mark.parametrize(
    "new",
    [
        running(ns=1.2 * NS, SQ_INSTS=300_000),
        running(ns=1.2 * NS, lds=0),
        without(running(ns=1.2 * NS), "SQ_INSTS"),
        running(ns=1.04 * NS),
    ],
)
@pytest.mark.slow
def test_an_unchanged_kernel_needs_equal_work_and_a_change_of_time(new):
    for sides in ([running()], [new]), ([new], [running()]):
        comparison, pair, said = compare(*sides)
        assert "did not change" not in said and not comparison.pair_record(pair)["same_kernel"]


@pytest.mark.parametrize(
    ("changes", "headline"),
    [
        ({"lds": 1, "SQ_INSTS": 1_500_000}, "20% faster: 0.10× the LDS cycles Limit"),
        ({"lds": 0}, "20% faster: no LDS cycles Limit"),
        ({}, "20% faster: 0.80× the cycles per instruction Limit"),
    ],
)
def test_the_headline_names_only_what_moved_with_the_time(changes, headline):
    assert compare([running()], [shortened(running(**changes), 0.8)])[2].startswith(headline)


def test_the_faster_side_gives_the_factors_if_only_it_has_a_cause():
    fast = without(running(hbm=90), "SQ_INSTS")
    comparison, pair, _ = compare([shortened(fast, 2)], [fast])
    factors = {each.name: each.ratio for each in comparison.why(pair).factors}
    assert factors == approx({"HBM bytes": 1, "time per byte": 0.5})


def test_bytes_from_nominal_sizes_are_marked():
    sizes = "TCC_BUBBLE_sum", "TCC_EA0_WRREQ_64B_sum"
    slow, fast = shortened(running(hbm=90), 1), shortened(running(hbm=90), 0.5)
    fast["TCC_EA0_RDREQ_sum"] = slow["TCC_EA0_RDREQ_sum"] / 2
    assert "~" not in compare([slow], [fast])[2]
    assert "~0.50× the HBM bytes" in compare([without(slow, *sizes)], [without(fast, *sizes)])[2]


def test_a_finding_has_not_gone_because_its_counters_have():
    spilling = running(hbm=30, scratch_bytes=512, TA_BUFFER_WAVEFRONTS_sum=1000)
    comparison, pair, _ = compare([spilling], [without(spilling, "TA_BUFFER_WAVEFRONTS_sum")])
    sides = (comparison.base, pair.base), (comparison.new, pair.new)
    assert ["spills" in [each.rule for each in side.findings(k)] for side, k in sides] == [True, False]
    assert comparison.findings(pair) == ([], [])


def test_no_figure_is_listed_under_two_names():
    comparison, pair, _ = compare([running()], [shortened(running(vgprs=128, hbm=37), 0.8)])
    sections = [line for line in kernel_lines(comparison, pair, 99) if line.name != ACCOUNT]
    rows = [(line.before, line.after) for _, line in unfolded(sections)]
    figures = [tuple(str(text).replace(" ", "") for text in row) for row in rows if row[0]]
    assert ("100%", "50%") in figures and len(set(figures)) == len(figures)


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
@pytest.mark.slow
def test_the_row_and_the_headline_agree_despite_an_outlier(tmp_path, us, verdict, words):
    rocprofv3(tmp_path, trace=[launch(1, us=900), launch(2, "once", us), launch(3), launch(4)])
    command = "diff", tmp_path, tmp_path, "--pair", "axpy", "once"
    assert cli(*command, "--format", "json").json["kernels"][0]["verdict"] == verdict
    assert words in cli(*command).stdout
