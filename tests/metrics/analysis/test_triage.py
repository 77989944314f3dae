"""Bounds and findings on synthetic MI300X kernels, against values worked out by hand."""

import pytest
from pytest import approx
from support.cli import cli
from support.explorer import explorer
from support.profiles import profile_of

from wavescope.arch.rules import rulebook
from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.selection import Selection
from wavescope.metrics.triage.judge import triage

NS, CUS, GHZ = 100_000, 304, 2.1
CYCLES = NS * GHZ
LAUNCH = {"grid_size": 256 * CUS * 80, "workgroup_size": 256, "vgprs": 32, "agprs": 0, "sgprs": 32}


def kernel(hbm=10, l2=10, l1=10, lds=10, valu=10, mfma=0, salu=10, **changes):
    """A healthy dispatch with these busy shares, in percent."""
    reads, requests, accesses = hbm / 100 * 5324.8 * NS / 64, l2 / 100 * 128 * CYCLES, l1 / 100 * CUS * CYCLES
    row = {"ns": NS, **LAUNCH, "lds_bytes": 0, "scratch_bytes": 0, "GRBM_GUI_ACTIVE": 8 * CYCLES}
    row |= {"TCC_EA0_RDREQ_sum": reads, "TCC_EA0_RDREQ_DRAM_sum": reads, "TCC_REQ_sum": requests}
    row |= {"TCC_HIT_sum": 0.8 * requests, "TCC_MISS_sum": 0.2 * requests}
    row |= {"TCP_TOTAL_CACHE_ACCESSES_sum": accesses, "TA_TOTAL_WAVEFRONTS_sum": accesses / 16}
    busy = {"SQ_LDS_IDX_ACTIVE": lds, "SQ_ACTIVE_INST_VALU": valu, "SQ_ACTIVE_INST_SCA": salu}
    busy |= {"SQ_VALU_MFMA_BUSY_CYCLES": 4 * mfma, "SQ_THREAD_CYCLES_VALU": 64 * valu}
    row |= {name: share / 100 * CUS * CYCLES for name, share in busy.items()}
    zero = "TCC_EA0_RDREQ_32B TCC_BUBBLE TCC_EA0_WRREQ TCC_EA0_WRREQ_64B TCC_EA0_WRREQ_DRAM TCC_ATOMIC"
    row |= {f"{name}_sum": 0 for name in [*zero.split(), "TA_BUFFER_WAVEFRONTS"]} | {
        "SQ_LDS_BANK_CONFLICT": 0
    }
    return row | changes


def scaled(row, **shares):
    """Sets each counter to a share of another: `scaled(row, A=("B", 0.5))`."""
    return row | {name: row[other] * share for name, (other, share) in shares.items()}


def verdict(*rows, device="mi300x"):
    return triage(Evaluator(profile_of(list(rows), device=device)), Selection())[0]


def gains(*rows, **options):
    return {finding.rule: finding.max_speedup for finding in verdict(*rows, **options).findings}


def without(row, *names):
    return {name: value for name, value in row.items() if name not in names}


@pytest.mark.parametrize("unit", rulebook().units)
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
CASES = {
    "short-kernel": (kernel(hbm=1, l2=1, l1=1, ns=9000, GRBM_GUI_ACTIVE=None), None),
    "small-grid": (kernel(grid_size=256 * 76), 4),
    # 8 workgroups fit on each CU: 1.25 rounds.
    "tail-effect": (kernel(grid_size=256 * CUS * 10), 2 / 1.25),
    "partial-wave": (kernel(workgroup_size=96, grid_size=96 * 10**6), 128 / 96),
    # 2 waves per SIMD, of 8.
    "low-occupancy": (kernel(vgprs=256), 4),
    "spills": (
        scaled(kernel(l1=50, scratch_bytes=64), TA_BUFFER_WAVEFRONTS_sum=("TA_TOTAL_WAVEFRONTS_sum", 0.4)),
        1 / (1 - 0.4 * 0.5),
    ),
    "lds-bank-conflicts": (scaled(kernel(lds=80), SQ_LDS_BANK_CONFLICT=("SQ_LDS_IDX_ACTIVE", 0.5)), 1 / 0.6),
    "divergence": (scaled(kernel(valu=80), SQ_THREAD_CYCLES_VALU=("SQ_ACTIVE_INST_VALU", 16)), 1 / 0.4),
    "uncoalesced-access": (
        scaled(kernel(), TA_TOTAL_WAVEFRONTS_sum=("TCP_TOTAL_CACHE_ACCESSES_sum", 1 / 48)),
        3,
    ),
    "poor-l2-reuse": (scaled(kernel(hbm=75), TCC_HIT_sum=("TCC_MISS_sum", 0.5)), None),
    "atomics": (scaled(kernel(l2=50), TCC_ATOMIC_sum=("TCC_REQ_sum", 0.5)), 1 / 0.75),
    "remote-memory": (scaled(kernel(), TCC_EA0_RDREQ_DRAM_sum=("TCC_EA0_RDREQ_sum", 0.25)), 4),
    "channel-imbalance": (kernel(**CHANNELS), 8),
    # 2,048 FLOPs per CU and cycle against 128, though HBM would allow only 10×.
    "matrix-cores-unused": (kernel(valu=90, name="my_MatMul"), 16),
}


@pytest.mark.parametrize("rule", rulebook().rules)
def test_each_fault_gives_its_own_finding_alone(rule):
    row, gain = CASES[rule]
    [finding] = verdict(row).findings
    assert (finding.rule, finding.max_speedup) == (rule, gain and approx(gain))
    assert finding.severity == ("warn" if gain else "info")
    assert finding.evidence and "{" not in finding.advice


def test_another_busy_unit_caps_the_gain():
    row = scaled(kernel(lds=80, mfma=95), SQ_LDS_BANK_CONFLICT=("SQ_LDS_IDX_ACTIVE", 0.5))
    [finding] = verdict(row).findings
    assert (finding.max_speedup, finding.severity) == (approx(1 / 0.95), "info")


def test_low_occupancy_names_the_next_step():
    [finding] = verdict(kernel(vgprs=172)).findings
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
    profile = profile_of([{"ns": 2000, **LAUNCH}], device=None, system={"gpu_arch": "gfx1100"})
    found = triage(Evaluator(profile), Selection())[0]
    assert found.bound.unit == "unknown" and "gfx1100" in found.bound.reason
    assert ([finding.rule for finding in found.findings], found.occupancy) == (["short-kernel"], None)


def test_findings_are_ranked_by_the_time_that_they_save():
    small = kernel(grid_size=256 * 76, name="small")
    padded = [kernel(workgroup_size=96, grid_size=96 * 10**6, name="padded")] * 4
    profile = profile_of([small, *padded])
    ranked = triage(Evaluator(profile), Selection()).ranked(profile.kernels)
    savings = [(kernel.name, finding.saving(kernel.total_ns)) for kernel, finding in ranked]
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


def test_the_default_report_fits_one_screen():
    lines = cli("report", "--demo", columns=80).stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    assert any("LDS bank conflicts" in line for line in lines)


async def test_enter_on_evidence_jumps_to_the_metric_and_escape_returns():
    async with explorer("--demo") as ui:
        await ui.press("3", "j", "enter")
        assert ui.state.metric.key == "lds.conflict_share"
        await ui.press("escape")
        assert "LDS bank conflicts" in ui.page()


async def test_enter_in_the_whole_run_list_goes_to_the_kernel():
    async with explorer("--demo") as ui:
        await ui.press("a", "j", "enter")
        assert "gather_faces" in ui.text("detail").splitlines()[0]
        assert "Uncoalesced" in ui.page()


def test_without_counters_a_tail_is_only_that_of_idle_cus():
    launch = {"ns": NS, **LAUNCH, "lds_bytes": 0, "grid_size": 256 * CUS * 10}
    assert gains(launch) == {}
    assert gains(launch | {"lds_bytes": 65536, "grid_size": 256 * 380}) == {"tail-effect": approx(1.6)}


def test_a_launch_finding_saves_only_the_time_of_its_shape():
    [finding] = verdict(
        kernel(grid_size=256 * 76, ns=1.5 * NS), kernel(), kernel(grid_size=256 * CUS * 90)
    ).findings
    assert (finding.max_speedup, finding.saving(3.5 * NS)) == (4, approx(0.75 * 1.5 * NS))


def test_an_empty_grid_is_no_finding():
    assert gains(kernel(grid_size=0)) == {}
