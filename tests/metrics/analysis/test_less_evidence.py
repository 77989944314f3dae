"""Fewer counters never give another sure cause, and what little there is still says something."""

import random

import polars as pl
import pytest
from support.kernels import CUS, CYCLES, LAUNCH, NS, running, verdict, without
from support.profiles import profile_of

from wavescope.arch.catalogue.causes import CAUSE_SET
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import LAUNCH as LAUNCH_COLUMNS
from wavescope.metrics.opening import Options, locate, open_profile
from wavescope.metrics.plan.planner import plan_all, plan_missing, requested

REAL = [
    *(f"profiles/{name}" for name in ("four-gemms-mi200", "hgemm-mi200/16384", "hgemm-mi200/512")),
    *(
        f"profiles/{name}"
        for name in ("fp8-gemm-mi325x", "torch-matmul-mi325x", "vcopy-mi100", "vcopy-mi200")
    ),
    *(f"causes/real/{name}-gemms-mi200" for name in ("six", "small", "flat-lds")),
    *(f"causes/real/{name}" for name in ("sim-matmul-mi325x", "reread-mi300x", "triton-autotune-mi200")),
    "causes/real/skinny-gemm-mi100/spilling",
]
BLOCKS = ("GRBM_", "SQ_", "SQC_", "TA_", "TD_", "TCP_", "TCC_", "TCC_EA")
CUTS = 16


def causes_of(profile):
    verdicts = triage(Evaluator(profile), Selection())
    return {kernel.name: verdicts[kernel.number].cause.steady for kernel in profile.kernels}


def one_pass(profile):
    metrics = requested(profile.catalogue, profile.device, sets=[CAUSE_SET])
    (counters,) = plan_all(profile.catalogue, profile.device, metrics).passes
    return counters


class Real:
    """The means of a real profile's kernels, from which a profile with fewer counters is made."""

    def __init__(self, path):
        self.whole = whole = open_profile(locate(path), Options(cache=False))
        self.counters = [name for name in whole.counters if name.startswith(BLOCKS) and "[" not in name]
        self.launch = [name for name in ("ns", *LAUNCH_COLUMNS) if name in whole.columns]
        scope = whole.without_outliers(Selection())
        means = Evaluator(whole).inputs(scope, [*self.launch, *self.counters], ["kernel"], by_shape=True)
        self.means = means.with_columns(name=pl.format("k{}", "kernel"))
        self.causes = self.causes_from(self.means)

    def causes_from(self, means, counters=None):
        columns = means.select("name", *self.launch, *(counters or self.counters)).to_dict(as_series=False)
        return causes_of(profile_of(columns, device=None, system=self.whole.system))


@pytest.fixture(scope="module")
def real(shared):
    return [Real(shared / name) for name in REAL]


def cuts(counters, chance):
    for block in BLOCKS:
        yield [name for name in counters if not name.startswith(block)]
    for _ in range(CUTS - len(BLOCKS)):
        share = chance.choice([0.03, 0.1, 0.3, 0.6])
        yield [name for name in counters if chance.random() > share]


def other_sure_causes(found, whole):
    sure = {name: cause.id for name, cause in found.items() if not cause.likely and cause.id != "unknown"}
    return {name: cause for name, cause in sure.items() if cause != whole[name.split()[0]].id}


@pytest.mark.slow
def test_dropping_counters_gives_no_other_sure_cause(real):
    chance = random.Random(2)
    for each in real:
        kept = list(cuts(each.counters, chance))
        # A counter is missing from a whole profile, which is slow to try, or from some of its kernels.
        for counters in chance.sample(kept, 2):
            assert not other_sure_causes(each.causes_from(each.means, counters), each.causes), counters
        parts = [
            each.means.select(pl.col("name") + f" {number}", *each.launch, *counters)
            for number, counters in enumerate([each.counters, *kept])
        ]
        assert not other_sure_causes(each.causes_from(pl.concat(parts, how="diagonal")), each.causes)


@pytest.mark.slow
def test_the_one_pass_keeps_the_causes(real):
    same = []
    for each in real:
        sheet = Evaluator(each.whole).compiler
        columns = sorted({column for name in one_pass(each.whole) for column in sheet.name(name).columns})
        found = each.causes_from(each.means, columns)
        assert not other_sure_causes(found, each.causes), each.whole.path
        same += [found[name].id == cause.id for name, cause in each.causes.items() if cause.id != "unknown"]
    assert len(same) > 40 and sum(same) >= 0.95 * len(same)


@pytest.mark.parametrize(
    ("case", "kernel", "cause", "likely"),
    [
        ("no-hbm-counters", 0, "unknown", False),
        ("valu-only", 0, "valu", True),
        ("even-grid", 0, "hbm", True),
        ("one-pass", 2, "memory-latency", True),
        ("one-pass", 3, "uncoalesced", True),
        ("trace-only", 0, "small-grid", True),
        ("conflicts-only", 0, "lds-replays", True),
    ],
)
def test_real_profiles_with_few_counters(shared, case, kernel, cause, likely):
    profile = open_profile(locate(shared / "cases/advice" / case), Options(cache=False))
    found = triage(Evaluator(profile), Selection())[kernel].cause
    assert (found.id, found.likely) == (cause, likely)


def test_a_unit_that_was_not_measured_is_a_rival():
    cause = verdict(without(running(valu=85), "SQ_VALU_MFMA_BUSY_CYCLES")).cause
    assert (cause.id, cause.likely, list(cause.unsettled.rivals)) == ("valu", True, ["mfma"])
    assert cause.unsettled.sentence == "Not ruled out: matrix cores. SQ_VALU_MFMA_BUSY_CYCLES would decide"
    assert cause.record()["command"] == "wavescope record -o run1 --set cause_all -- ./your_app"


def test_a_counter_that_one_kernel_lacks_leaves_only_that_kernel_open():
    rows = [running(valu=85, name="whole"), running(valu=85, name="cut", SQ_VALU_MFMA_BUSY_CYCLES=None)]
    assert {name: cause.likely for name, cause in causes_of(profile_of(rows)).items()} == {
        "whole": False,
        "cut": True,
    }


def test_a_radeon_unit_that_was_not_measured_is_a_rival():
    cus, cycles = 96, 2.5 * NS
    row = {"ns": NS, "GRBM_GUI_ACTIVE": cycles, "SQ_INSTS_VALU": 0.9 * 2 * cus * cycles}
    cause = verdict(row, device="gfx1100").cause
    assert (cause.id, cause.likely) == ("valu", True) and "hbm" in cause.unsettled.rivals


@pytest.mark.parametrize(
    ("changes", "cause", "findings"),
    [
        ({"grid_size": 256 * CUS // 2}, "small-grid", ["small-grid"]),
        ({"grid_size": 256 * CUS // 2, "name": "ncclKernel"}, "unknown", []),
        ({"grid_size": 256 * (CUS - 16)}, "unknown", []),
        ({"grid_size": 256 * CUS // 2, "scratch_bytes": 256}, "spills", ["spills", "small-grid"]),
        ({"scratch_bytes": 64}, "unknown", []),
        ({"SQ_LDS_BANK_CONFLICT": 0.5 * CUS * CYCLES}, "lds-replays", ["lds-bank-conflicts"]),
        ({"SQ_LDS_BANK_CONFLICT": 0.2 * CUS * CYCLES}, "unknown", ["lds-bank-conflicts"]),
    ],
)
def test_what_little_data_shows_is_likely(changes, cause, findings):
    found = verdict({"ns": NS, **LAUNCH, "lds_bytes": 0, "scratch_bytes": 0} | changes)
    assert (found.cause.id, found.cause.likely) == (cause, cause != "unknown")
    assert [finding.rule for finding in found.findings] == findings


def test_nominal_request_sizes_give_an_estimate():
    exact = running(hbm=85, TCC_BUBBLE_sum=0, TCC_EA0_RDREQ_sum=10**6, TCC_EA0_WRREQ_sum=3 * 10**6)
    for row, moved, estimate in [
        (exact, 64e6 + 3 * 32e6, False),
        (without(exact, "TCC_BUBBLE_sum", "TCC_EA0_WRREQ_64B_sum"), 128e6 + 3 * 64e6, True),
    ]:
        profile = profile_of([row])
        (result,) = Evaluator(profile).values([profile.catalogue.metrics["traffic.fabric"]], Selection())
        assert (result.value, result.metric.estimate, bool(result.notes)) == (moved, estimate, estimate)
        assert ("running.hbm" in verdict(row).estimates) == estimate


def test_passes_that_disagree_give_no_tail():
    assert verdict(running(empty=50)).cause.id == "tail"
    assert verdict(running(empty=50, waves=9.5)).cause.id != "tail"


def test_a_grid_that_nearly_fills_the_chip_is_not_too_small():
    found = verdict(running(waves=1, grid_size=256 * (CUS - 16)) | {"lds_bytes": 65536})
    assert "small-grid" not in [found.cause.id, *(finding.rule for finding in found.findings)]


@pytest.mark.parametrize("device", ["mi100", "mi210", "mi300x", "mi355x"])
def test_the_missing_passes_settle_what_the_one_pass_leaves_open(device):
    known = running()
    row = {name: known[name] for name in ("ns", *LAUNCH, "lds_bytes", "scratch_bytes")}
    row |= {name: known.get(name, CUS) for name in one_pass(profile_of([row], device=device))}
    first = profile_of([row], device=device)
    metrics = requested(first.catalogue, first.device, sets=[CAUSE_SET], completing=True)
    more = plan_missing(Evaluator(first), metrics).counters
    assert more and not set(more) & set(row)
    assert verdict(dict.fromkeys(more, 1) | row, device=device).cause.unsettled is None
