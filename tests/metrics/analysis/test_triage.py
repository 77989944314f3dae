"""Bounds and findings on synthetic MI300X kernels, against values worked out by hand."""

import pytest
from pytest import approx
from support.cli import cli
from support.explorer import explorer
from support.kernels import CUS, CYCLES, LAUNCH, NS, kernel, running, scaled, verdict, without
from support.profiles import profile_of

from wavescope.arch.catalogue.rules import rulebook
from wavescope.metrics.analysis.ranking import findings as all_findings
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection


def gains(*rows, **options):
    return {finding.rule: finding.max_speedup for finding in verdict(*rows, **options).findings}


@pytest.mark.parametrize("unit", rulebook("gfx942").units)
def test_the_busiest_unit_names_the_bound(unit):
    bound = verdict(kernel(**{unit: 72})).bound
    assert (bound.unit, bound.pct) == (unit, approx(72))


def test_a_healthy_kernel_below_sixty_percent_is_latency_bound():
    found = verdict(kernel(valu=59))
    assert (found.bound.unit, found.bound.pct, found.findings) == ("latency", approx(59), ())


def test_latency_needs_every_unit():
    bound = verdict(without(kernel(), "SQ_LDS_IDX_ACTIVE")).bound
    assert (bound.unit, bound.pct, bound.collect) == ("unknown", None, ("SQ_LDS_IDX_ACTIVE",))
    assert "LDS" in bound.reason


def test_a_busy_unit_names_the_bound_and_says_what_is_missing():
    bound = verdict(without(kernel(hbm=85), "SQ_LDS_IDX_ACTIVE")).bound
    assert bound.unit == "hbm" and "LDS not measured" in bound.reason


def test_profiling_overhead_makes_low_shares_worthless():
    bound = verdict(kernel(GRBM_GUI_ACTIVE=8 * CYCLES * 3)).bound
    assert bound.unit == "unknown" and "3.0×" in bound.reason


def test_a_counter_that_the_chip_does_not_count_is_no_proof_of_idleness():
    bound = verdict(kernel(valu=0, SQ_WAVES=1000)).bound
    assert bound.unit == "unknown" and "SQ_ACTIVE_INST_VALU reads 0" in bound.reason


CHANNELS = {f"TCC_REQ[{n}]": 0.1 * 128 * CYCLES / 16 * (n % 8 == 0) for n in range(128)}
LOOKUPS, MEMORY = "TCP_TOTAL_CACHE_ACCESSES_sum", "TA_TOTAL_WAVEFRONTS_sum"
FLOPS = {f"SQ_INSTS_VALU_{op}_{t}": 1 for op in ("ADD", "MUL", "FMA", "TRANS") for t in ("F16", "F32", "F64")}
FLOPS |= {f"SQ_INSTS_VALU_MFMA_MOPS_{t}": 0 for t in ("I8", "F8", "F16", "BF16", "F32", "F64")}
TO_L2 = {f"TCP_TCC_{kind}_REQ_sum": 0 for kind in ("WRITE", "ATOMIC_WITH_RET", "ATOMIC_WITHOUT_RET")}
ICACHE = {"SQC_ICACHE_REQ": 10**7, "SQC_ICACHE_MISSES": 5 * 10**6, "SQC_ICACHE_MISSES_DUPLICATE": 0}
# Each rule's dispatches, its ceiling, and the cause that it explains.
CASES = {
    "outlier-calls": (
        [running(ns=50 * NS, GRBM_GUI_ACTIVE=400 * CYCLES), running(), running()],
        None,
        "outlier",
    ),
    "short-kernel": (kernel(hbm=1, l2=1, l1=1, ns=9000, GRBM_GUI_ACTIVE=None), None, None),
    "small-grid": (running(empty=75, grid_size=256 * 76), None, "small-grid"),
    # 8 workgroups fit on each CU: 1.25 rounds.
    "tail-effect": (running(empty=40, grid_size=256 * CUS * 10), 2 / 1.25, "tail"),
    "partial-wave": (running(valu=85, workgroup_size=96, grid_size=96 * 10**6), 128 / 96, "valu"),
    "timing-mismatch": (running(ns=10 * NS), None, "outlier"),
    "low-clock": (running(ns=1.25 * NS), None, None),
    "low-occupancy": (running(vgprs=256, waves=2), None, "low-occupancy"),
    "lds-size-unknown": (running(lds_bytes=0), None, None),
    "spills": (scaled(running(scratch_bytes=16), TD_STORE_WAVEFRONT_sum=(MEMORY, 0.4)), None, "spills"),
    "lds-bank-conflicts": (
        scaled(running(lds=80), SQ_LDS_BANK_CONFLICT=("SQ_LDS_IDX_ACTIVE", 0.5)),
        1 / 0.6,
        "lds-replays",
    ),
    "lds-unaligned": (
        scaled(running(lds=80), SQ_LDS_UNALIGNED_STALL=("SQ_LDS_IDX_ACTIVE", 0.5)),
        1 / 0.6,
        "lds-replays",
    ),
    "flat-lds": (
        scaled(
            running(l1=10, lds=20),
            TCP_TOTAL_ACCESSES_sum=(LOOKUPS, 36),
            TA_TOTAL_WAVEFRONTS_sum=(LOOKUPS, 36 / 64),
        ),
        None,
        "l1",
    ),
    "narrow-loads": (scaled(running(l1=90), TA_TOTAL_WAVEFRONTS_sum=(LOOKUPS, 1 / 4)), None, "l1"),
    "index-math": (
        running(valu=90, **FLOPS, SQ_INSTS_VALU=100, SQ_INSTS_VALU_INT32=50, SQ_INSTS_VALU_INT64=10),
        None,
        "valu",
    ),
    "divergence": (
        scaled(running(valu=80), SQ_THREAD_CYCLES_VALU=("SQ_ACTIVE_INST_VALU", 16)),
        1 / 0.4,
        "valu",
    ),
    "uncoalesced-access": (
        scaled(
            running(queue=90), TCP_TOTAL_ACCESSES_sum=(LOOKUPS, 1), TA_TOTAL_WAVEFRONTS_sum=(LOOKUPS, 1 / 64)
        ),
        None,
        "uncoalesced",
    ),
    # L1 asks for 1.5 times the bytes that the fabric brings, in lines twice as long.
    "poor-l2-reuse": (
        scaled(running(hbm=85, **TO_L2), TCP_TCC_READ_REQ_sum=("TCC_EA0_RDREQ_sum", 0.75)),
        None,
        None,
    ),
    "atomics": (scaled(running(queue=90), TCC_ATOMIC_sum=("TCC_REQ_sum", 0.5)), None, "atomics"),
    "tlb-misses": (
        running(in_flight=95, TCP_UTCL1_REQUEST_sum=100, TCP_UTCL1_TRANSLATION_MISS_sum=30),
        None,
        "translation",
    ),
    "remote-memory": (scaled(running(), TCC_EA0_RDREQ_DRAM_sum=("TCC_EA0_RDREQ_sum", 0.25)), None, "remote"),
    "channel-imbalance": (running(queue=90, in_flight=90, pending=70, **CHANNELS), None, "l2"),
    "icache-misses": (running(**ICACHE), None, "fetch"),
    "matrix-cores-unused": (running(valu=90, name="my_MatMul"), None, "valu"),
}


@pytest.mark.parametrize("rule", rulebook("gfx942").rules)
@pytest.mark.slow
def test_each_fault_gives_its_own_finding_alone(rule):
    rows, gain, cause = CASES[rule]
    found = verdict(*(rows if isinstance(rows, list) else [rows]))
    [finding] = found.findings
    assert (finding.rule, finding.max_speedup) == (rule, gain and approx(gain))
    assert (finding.severity, finding.explains) == (("warn", True) if cause else ("info", False))
    assert "{" not in finding.advice
    if cause:
        assert (found.cause.id, found.cause.advice) == (cause, finding.advice)


def test_another_busy_unit_caps_the_gain():
    row = scaled(kernel(lds=80, mfma=95), SQ_LDS_BANK_CONFLICT=("SQ_LDS_IDX_ACTIVE", 0.5))
    [finding] = verdict(row).findings
    assert (finding.max_speedup, finding.severity) == (approx(1 / 0.95), "info")


def test_low_occupancy_names_the_next_step():
    [finding] = verdict(running(vgprs=172, waves=2)).findings
    assert "4 fewer VGPRs gives 3 waves per SIMD" in finding.advice


@pytest.mark.parametrize(
    "row",
    [
        kernel(vgprs=256, mfma=70),
        kernel(grid_size=256 * 76, name="ncclDevKernel_Generic"),
        kernel(valu=85, grid_size=256 * CUS * 10),
        kernel(valu=90, name="matmul", mfma=5),
        scaled(kernel(l1=50), TA_BUFFER_WAVEFRONTS_sum=("TA_TOTAL_WAVEFRONTS_sum", 1)),
        scaled(
            kernel(l1=50, scratch_bytes=8, name="Cijk_A"),
            TA_BUFFER_WAVEFRONTS_sum=("TA_TOTAL_WAVEFRONTS_sum", 1),
        ),
        without(kernel(valu=90, name="matmul"), "SQ_VALU_MFMA_BUSY_CYCLES"),
        {"ns": NS, **LAUNCH, "vgprs": 256, "lds_bytes": 0, "scratch_bytes": 64},
    ],
)
def test_traps_give_no_finding(row):
    assert gains(row) == {}


def test_launch_rules_use_the_costliest_shape_and_never_a_mean():
    rows = [kernel(workgroup_size=512, ns=3 * NS), kernel(workgroup_size=64), kernel(workgroup_size=64)]
    assert "partial-wave" not in gains(*rows)
    profile = profile_of(rows)
    [fill] = Evaluator(profile).values([profile.catalogue.metrics["launch.lane_fill"]], Selection())
    assert fill.value == 100


def test_a_chip_without_a_catalogue_still_gets_launch_findings():
    profile = profile_of([{"ns": 2000, **LAUNCH}], device=None, system={"gpu_arch": "gfx1010"})
    found = triage(Evaluator(profile), Selection())[0]
    assert found.bound.unit == "unknown" and "gfx1010" in found.bound.reason
    assert ([finding.rule for finding in found.findings], found.occupancy) == (["short-kernel"], None)


def test_findings_are_ranked_by_the_time_at_stake():
    small = kernel(grid_size=256 * 76, name="small")
    padded = [kernel(workgroup_size=96, grid_size=96 * 10**6, name="padded")] * 4
    profile = profile_of([small, *padded])
    ranked = all_findings(Evaluator(profile), Selection())
    savings = [(finding.subject.name, finding.stake_ns) for finding in ranked]
    assert savings == [("padded", approx(NS)), ("small", approx(0.75 * NS))]


@pytest.mark.parametrize(("untyped", "known"), [(0, True), (500, False)])
def test_a_matrix_type_that_was_not_collected_is_not_taken_for_unused(untyped, known):
    valu = [f"SQ_INSTS_VALU_{op}_{t}" for op in ("ADD", "MUL", "FMA", "TRANS") for t in ("F16", "F32", "F64")]
    mfma = [f"SQ_INSTS_VALU_MFMA_{m}{t}" for m in ("", "MOPS_") for t in ("I8", "F16", "BF16", "F32", "F64")]
    row = kernel(mfma=50, **dict.fromkeys(valu + mfma, 0), SQ_INSTS_MFMA=1000 + untyped)
    roofline = verdict(row | {"SQ_INSTS_VALU_MFMA_F16": 1000, "SQ_INSTS_VALU_MFMA_MOPS_F16": 10**6}).roofline
    assert (roofline is not None) == known
    if known:
        assert roofline.gflops == 512e6 / NS
        assert roofline.intensity["hbm"] == approx(512e6 / (0.1 * 5324.8 * NS))


@pytest.mark.slow
def test_the_default_report_fits_one_screen():
    lines = cli("report", "--demo", columns=80).stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    assert any("LDS bank conflicts" in line for line in lines)
    assert any("262,144 workgroups of 512" in line for line in lines)


@pytest.mark.slow
async def test_enter_on_evidence_jumps_to_the_metric_and_escape_returns():
    async with explorer("--demo") as ui:
        await ui.press("3", "enter")
        assert ui.state.metric.key == "running.lds"
        await ui.press("escape")
        assert "LDS bank conflicts" in ui.page()


@pytest.mark.slow
async def test_enter_in_the_whole_run_list_goes_to_the_kernel():
    async with explorer("--demo", "--view", "findings") as ui:
        await ui.press("j", "j", "enter")
        assert "gather_faces" in ui.text("header")
        assert "Uncoalesced" in ui.page()


def test_without_counters_a_tail_is_only_that_of_idle_cus():
    launch = {"ns": NS, **LAUNCH, "lds_bytes": 0, "grid_size": 256 * CUS * 10}
    assert gains(launch) == {}
    assert gains(launch | {"lds_bytes": 65536, "grid_size": 256 * 380}) == {"tail-effect": approx(1.6)}


def test_a_launch_finding_saves_only_the_time_of_its_shape():
    [finding] = verdict(
        kernel(grid_size=256 * 76, ns=1.5 * NS), kernel(), kernel(grid_size=256 * CUS * 90)
    ).findings
    assert finding.stake_ns == approx(0.75 * 1.5 * NS)


def test_an_empty_grid_is_no_finding():
    assert gains(kernel(grid_size=0)) == {}
