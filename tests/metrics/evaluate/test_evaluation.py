"""Values worked out by hand, on an MI300X: 304 CUs, 8 XCDs, 2.1 GHz, 5324.8 GB/s."""

import pytest
from pytest import approx
from support.profiles import profile_of, run_of

from wavescope.arch.catalogue.contents import pick_tables, raw_metric
from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.catalogue.search import search
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.selecting import select
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.evaluate.explain import explain
from wavescope.metrics.evaluate.result import ABOVE_PEAK, DISAGREE, doubts
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.opening import locate, open_profile

ALL = Selection()
HITS = {"TCC_HIT_sum": [90, 100], "TCC_MISS_sum": [10, 300]}
MIXED = {
    "id": [3, 4, 7, 9],
    "name": ["copy", "gemm", "gemm", "copy"],
    "gpu": [2, 2, 5, 5],
    "ns": [100, 4000, 2000, 300],
    "TCC_REQ_sum": [1, 10, 100, 1000],
}


def result(profile, key, selection=ALL, normalization="per_kernel"):
    metric = profile.catalogue.metrics.get(key) or raw_metric(key)
    return Evaluator(profile, normalization).statistics([metric], selection)[0]


def four(r):
    return r.value, r.mean, r.min, r.max


def test_the_headline_is_sum_over_sum_and_the_rest_are_per_dispatch():
    assert four(result(profile_of(HITS), "l2.hit_rate")) == approx((38, 57.5, 25, 90))


def test_an_idle_dispatch_is_left_out_of_the_spread():
    profile = profile_of({"TCC_HIT_sum": [90, 0, 100], "TCC_MISS_sum": [10, 0, 300]})
    assert four(result(profile, "l2.hit_rate")) == approx((38, 57.5, 25, 90))


def test_an_unmeasured_dispatch_is_not_zero():
    assert four(result(profile_of({"TCC_REQ_sum": [2, None, 4]}), "l2.requests")) == (3, 3, 2, 4)


def test_ranks_and_batches_add_up(monkeypatch):
    monkeypatch.setattr("wavescope.metrics.model.rows.BATCH_VALUES", 1)
    monkeypatch.setattr("wavescope.metrics.model.rows.FEW_ROWS", 0)
    profile = profile_of({"TCC_REQ_sum": list(range(2500))}, {"TCC_REQ_sum": [2500]}, {"SQ_WAVES": [1]})
    assert four(result(profile, "l2.requests")) == (1250, 1250, 0, 2500)
    assert result(profile, "l2.requests", select(profile, ranks=["1"])).value == 2500
    assert result(profile, "l2.requests", select(profile, dispatches=["> 499"])).value == 1499.5


@pytest.mark.parametrize(
    ("normalization", "expected"),
    {
        "per_kernel": (400, 400, 200, 600),
        "per_wave": (16, 17.5, 15, 20),
        "per_cycle": (2, 2, 2, 2),
        "per_second": (1.6e8, 1.75e8, 1.5e8, 2e8),
    }.items(),
)
def test_normalizations(normalization, expected):
    columns = {"TCC_REQ_sum": [200, 600], "SQ_WAVES": [10, 40], "GRBM_GUI_ACTIVE": [800, 2400]}
    profile = profile_of({**columns, **HITS, "ns": [1000, 4000]})
    requests = result(profile, "l2.requests", ALL, normalization)
    assert four(requests) == approx(expected)
    assert requests.unit == "requests " + normalization.replace("_", " ")
    assert result(profile, "l2.hit_rate", ALL, normalization).value == approx(38)
    assert four(result(profile, "TCC_REQ_sum", ALL, normalization)) == (400, 400, 200, 600)


@pytest.mark.parametrize(("requests", "pct", "notes"), [(41600, 50, ()), (166400, 200, (ABOVE_PEAK,))])
def test_peaks(requests, pct, notes):
    profile = profile_of({"TCC_EA0_WRREQ_sum": requests, "TCC_EA0_WRREQ_64B_sum": requests})
    writes = result(profile, "fabric.write_bandwidth")
    assert (writes.value, writes.peak, writes.pct_of_peak) == approx((requests * 0.064, 5324.8, pct))
    assert writes.notes == notes


def test_a_negative_difference_is_clamped_with_a_note():
    profile = profile_of({"TCC_EA0_RDREQ_sum": 10, "TCC_EA0_RDREQ_32B_sum": 0, "TCC_BUBBLE_sum": 12})
    reads = result(profile, "fabric.reads_64b")
    assert (reads.value, reads.notes) == (0, (DISAGREE,))
    assert [notice.code for notice in doubts([reads])] == ["inconsistent-counters"]


@pytest.mark.parametrize(
    ("columns", "key", "reason"),
    [
        ({"TCC_HIT_sum": 1}, "l2.hit_rate", "needs TCC_MISS_sum, not collected"),
        ({"SQ_WAVES": 1}, "wave.count", "needs SPI_CSN_WAVE, not collected"),
        ({"TCC_HIT_sum": 0, "TCC_MISS_sum": 0}, "l2.hit_rate", "no L2 requests"),
        ({"TCC_REQ_sum": 1}, "l2.read_bandwidth", "gfx942 has no counter for it"),
        ({"TCC_REQ_sum": 1, "ns": 0}, "l2.bandwidth", "the profile has no durations"),
        ({"TCC_REQ_sum": 1}, "launch.vgprs", "the profile has no VGPR counts"),
        ({"TCC_REQ_sum": 1, "SQ_WAVES": 0}, "l2.requests", "no waves were counted"),
        ({"TCC_REQ_sum": [1, 1], "ns": [0, 5]}, "l2.bandwidth", "these dispatches have no durations"),
        ({"X": [None, 1]}, "X", "needs X, which has no values for these dispatches"),
    ],
)
def test_an_unknown_value_has_a_reason(columns, key, reason):
    unknown = result(profile_of(columns), key, Selection(dispatches=((0, 0),)), "per_wave")
    assert (*four(unknown), unknown.pct_of_peak, unknown.unavailable) == (*[None] * 5, reason)


def test_an_unknown_device_keeps_times_and_raw_counters():
    profile = profile_of(MIXED, device=None)
    evaluator = Evaluator(profile)
    metrics = [row.metric for t in pick_tables(profile.catalogue, profile.counters, []) for row in t.rows]
    assert {r.value for r in evaluator.values(metrics, ALL)} == {None, 1600, 277.75}
    unknown = Metric("x", "x", "ns / cus")
    assert evaluator.values([unknown], ALL)[0].unavailable.endswith("the device's cus: name it with --device")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ({}, (277.75, 1, 1000)),
        ({"kernels": ["0"]}, (55, 10, 100)),
        ({"kernels": ["COP"]}, (500.5, 1, 1000)),
        ({"dispatches": ["3-7"]}, (37, 1, 100)),
        ({"dispatches": ["3", "> 7"]}, (500.5, 1, 1000)),
        ({"gpus": ["Agent 5"]}, (550, 100, 1000)),
        ({"kernels": ["gemm"], "gpus": ["2"], "dispatches": ["<8"]}, (10, 10, 10)),
    ],
)
def test_selection(words, expected):
    profile = profile_of(MIXED)
    requests = result(profile, "l2.requests", select(profile, **words))
    assert (requests.value, requests.min, requests.max) == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ({"kernels": ["2"]}, "ranks go from 0 to 1"),
        ({"kernels": ["fft"]}, "No kernel's name contains"),
        ({"dispatches": ["5"]}, "ids are 3, 4, 7, 9"),
        ({"dispatches": ["9-3"]}, "rising range"),
        ({"gpus": ["0"]}, "has GPU 2,5"),
        ({"kernels": ["gemm"], "dispatches": ["3"]}, "drop one"),
    ],
)
def test_an_empty_selection_is_refused(words, message):
    with pytest.raises(InputError, match=message):
        select(profile_of(MIXED), **words)


def test_values_by_kernel_and_by_dispatch():
    evaluator = Evaluator(profile := profile_of(MIXED))
    metrics = [profile.catalogue.metrics[key] for key in ("l2.requests", "l2.hit_rate")]
    assert evaluator.by_group(metrics, ALL, ["kernel"]).rows() == [(0, 55, None), (1, 500.5, None)]
    assert evaluator.by_group(metrics, ALL, ["gpu"]).rows() == [(2, 5.5, None), (5, 550, None)]
    table = evaluator.per_dispatch(metrics, Selection(kernels=(1,)))
    assert table.select("id", "l2.requests", "l2.hit_rate").rows() == [(3, 1, None), (9, 1000, None)]


@pytest.mark.parametrize("nothing", [Selection(gpus=(9,)), Selection(dispatches=((99, 99),))])
def test_no_dispatches_give_no_values(nothing):
    evaluator = Evaluator(profile := profile_of(MIXED))
    metrics = [profile.catalogue.metrics["l2.requests"]]
    assert four(evaluator.statistics(metrics, nothing)[0]) == (None,) * 4
    assert evaluator.by_group(metrics, nothing, ["kernel"]).is_empty()
    assert evaluator.per_dispatch(metrics, nothing).is_empty()


def test_only_the_needed_columns_are_fetched_and_only_once():
    run = run_of({**HITS, "SQ_WAVES": 1, "TCC_HIT[0]": 1, "L2CacheHit": 1})
    evaluator = Evaluator(profile := profile_of(run))
    metrics = [profile.catalogue.metrics[key] for key in ("l2.hit_rate", "l2.bandwidth")]
    assert "TCC_HIT[0]" not in run.counters.fetched
    run.counters.fetched.clear()
    first = evaluator.statistics(metrics, ALL)
    assert run.counters.fetched == set(HITS)
    run.counters.fetched.clear()
    assert evaluator.statistics(metrics, ALL) == first
    assert run.counters.fetched == set()


@pytest.mark.parametrize(
    ("columns", "key", "expected"),
    [
        ({"FETCH_SIZE": 500}, "fabric.read_bandwidth", 512),
        ({"WriteSize": 250}, "fabric.write_bandwidth", 256),
        ({"VALUBusy": 40}, "valu.utilization", 40),
        ({"VALUBusy": 40, "SQ_ACTIVE_INST_VALU": 7600}, "valu.utilization", 40),
        ({"VALUBusy": 40, "SQ_ACTIVE_INST_VALU": 7600, "GRBM_GUI_ACTIVE": 800}, "valu.utilization", 25),
        ({"VALUUtilization": 50}, "valu.active_threads", 32),
        ({f"TCC_REQ[{channel}]": 2 for channel in range(128)}, "l2.requests", 256),
        ({f"TCC_REQ[{channel}]": 2 for channel in range(52)}, "l2.requests", None),
    ],
)
def test_stand_ins_serve_when_counters_are_missing(columns, key, expected):
    assert result(profile_of(columns), key).value == expected


def test_fetch_size_is_only_a_lower_limit_on_gfx950():
    found = result(profile_of({"FETCH_SIZE": 500}, device="mi350x"), "fabric.read_bandwidth")
    assert found.value == 512 and "lower limit" in found.notes[0]


def test_an_explanation_shows_the_formula_that_was_used():
    profile = profile_of({"FETCH_SIZE": 500})
    shown = explain(Evaluator(profile), profile.catalogue.metrics["fabric.read_bandwidth"], ALL)
    assert shown.formula == "fabric_read_bytes / ns"
    assert [(i.depth, i.name, i.definition, i.value) for i in shown.inputs] == [
        (0, "fabric_read_bytes", "1024 * FETCH_SIZE", 512000),
        (1, "FETCH_SIZE", None, 500),
        (0, "ns", None, 1000),
    ]


@pytest.mark.parametrize("query", ["2.1.21", "l2 HIT rate", "l2.hit_rate"])
def test_search_puts_the_aim_first(query):
    catalogue = profile_of(HITS).catalogue
    assert search(query, catalogue.rows(), catalogue)[0].metric.key == "l2.hit_rate"


@pytest.mark.parametrize(
    ("counter", "values", "others", "silent"),
    [
        ("TCC_HIT_sum", [0, 0], {"TCC_REQ_sum": 9}, True),
        ("TCC_EA0_RDREQ_sum", [0, None], {"SQ_WAVES": 9}, True),
        ("TCC_EA_RDREQ_sum", [0, 0], {"TCC_MISS_sum": 9}, True),
        ("SQ_INSTS_VALU", [0, 0], {"SQ_WAVES": 9}, True),
        ("GRBM_GUI_ACTIVE", [0, 0], {"SPI_CSN_WAVE": 9}, True),
        ("SQ_VALU_MFMA_BUSY_CYCLES", [0, 0], {"SQ_INSTS_MFMA": 9}, True),
        ("SQ_VALU_MFMA_BUSY_CYCLES", [0, 0], {"SQ_INSTS_MFMA": 0, "SQ_WAVES": 9}, False),
        ("TCC_HIT_sum", [0, 1], {"TCC_REQ_sum": 9}, False),
        ("TCC_HIT_sum", [0, 0], {"TCC_REQ_sum": 0, "SQ_WAVES": 0}, False),
        ("TCC_HIT[3]", [0, 0], {"TCC_REQ_sum": 9}, False),
        ("TCC_ATOMIC_sum", [0, 0], {"TCC_REQ_sum": 9}, False),
        ("SQ_LDS_BANK_CONFLICT", [0, 0], {"SQ_INSTS_LDS": 9}, False),
        ("UNHEARD_OF", [0, 0], {"SQ_WAVES": 9}, False),
    ],
)
def test_a_zero_is_doubted_only_against_other_counters(counter, values, others, silent):
    zero = result(profile_of({counter: values, **others}), counter, Selection(dispatches=((0, 0),)))
    assert zero.value == 0
    assert [notice.code for notice in doubts([zero])] == ["silent-counters"] * silent


@pytest.mark.parametrize(
    "name",
    [
        "vcopy-mi100",
        "vcopy-mi200",
        "vcopy-mi300x",
        "vcopy-mi350",
        "vcopy-mi300a-l2-only",
        "mixbench-mi200",
        "four-gemms-mi200",
        "fp8-gemm-mi325x",
        "torch-matmul-mi325x",
        "hgemm-mi200/512",
        "hgemm-mi200/16384",
        "copy-mi300x/strided",
        "copy-mi300x/coalesced",
        "transpose-mi300x/conflict",
        "transpose-mi300x/padded",
    ],
)
@pytest.mark.slow
def test_healthy_profiles_have_no_silent_counters(name, shared):
    profile = open_profile(locate(shared / "profiles" / name))
    assert profile.silent == set()


def test_the_channel_hit_rate_counts_channels_that_only_one_counter_lists():
    profile = profile_of({"TCC_HIT[0]": [30], "TCC_MISS[0]": [20], "TCC_MISS[1]": [50]})
    [result] = Evaluator(profile).values([profile.catalogue.metrics["l2.channel_hit_rate"]], Selection())
    assert result.value == 30


def test_a_composite_share_of_time_is_weighted_by_duration():
    profile = profile_of({"ns": [1000, 9000, 5000], "VALUBusy": [10, 90, None]})
    [result] = Evaluator(profile).statistics([profile.catalogue.metrics["valu.utilization"]], Selection())
    assert (result.value, result.mean, result.min, result.max) == (82, 50, 10, 90)


def test_one_kernels_hits_never_meet_anothers_misses():
    rows = {"name": ["a", "a", "b"], "TCC_HIT_sum": [90, None, 5000], "TCC_MISS_sum": [None, 10, None]}
    profile = profile_of(rows)
    [result] = Evaluator(profile).values([profile.catalogue.metrics["l2.hit_rate"]], Selection())
    assert (result.value, result.notes) == (90, ("its inputs were measured for only 1 of 2 kernels",))
