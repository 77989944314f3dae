"""Floors and targets, against values worked out by hand and against real kernels' best known times."""

from functools import cache
from statistics import median

import pytest
from pytest import approx
from support.cli import cli
from support.kernels import CUS, CYCLES, NS, running, scaled, without
from support.profiles import profile_of

import wavescope
from wavescope.metrics.analysis.triage.gain import gains
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection

opened = cache(wavescope.open)


def writing(hbm=10, **changes):
    """It reads and writes equally, at this share of HBM's peak in all."""
    row = running(hbm=hbm / 2, **changes)
    return scaled(
        row, **{f"TCC_EA0_WRREQ{kind}_sum": ("TCC_EA0_RDREQ_sum", 1) for kind in ("", "_64B", "_DRAM")}
    )


def with_fmas(row, **counts):
    kinds = [(op, bits) for op in ("ADD", "MUL", "TRANS", "FMA") for bits in ("F16", "F32", "F64")]
    return row | {f"SQ_INSTS_VALU_{op}_{bits}": counts.get(bits, 0) * (op == "FMA") for op, bits in kinds}


def gain(*rows, device="mi300x"):
    return gains(Evaluator(profile_of(list(rows), device=device)), Selection())[0]


@pytest.mark.parametrize(
    ("row", "floor", "target"),
    [
        (writing(hbm=40), 40_000, 53_000),
        (writing(mfma=48), 48_000, 63_000),
        # At 80% of the clock, the same matrix cycles take longer.
        (writing(mfma=32, GRBM_GUI_ACTIVE=8 * 0.8 * CYCLES), 32_000, 53_000),
        # The matrix cores would do an f32 FMA in half the time, and an f16 one in a sixteenth.
        (with_fmas(writing(valu=40), F32=0.4 * CUS * CYCLES), 20_000, 28_000),
        (with_fmas(writing(hbm=1, valu=56), F16=0.56 * CUS * CYCLES), 3_500, 7_375),
        (with_fmas(writing(hbm=0.8)), 3_000, 4_000),
        # Busy ALUs are the work, whatever they compute.
        (with_fmas(writing(valu=90)), 90_000, NS),
        (writing(salu=90), 90_000, NS),
    ],
)
def test_floor_and_target(row, floor, target):
    found = gain(row)
    assert (found.floor_ns, found.target_ns, found.reason) == (approx(floor), approx(target), None)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (running(hbm=90), "only by moving fewer bytes"),
        (running(hbm=30), "may be read more than once"),
        (writing(hbm=130), "faster than HBM"),
        (scaled(writing(queue=90), TCC_ATOMIC_sum=("TCC_REQ_sum", 0.5)), "atomics"),
        (without(writing(), "TCC_ATOMIC_sum"), "atomics"),
        (without(writing(), "SQ_VALU_MFMA_BUSY_CYCLES"), "not all counted"),
        (without(writing(), "TCC_EA0_WRREQ_sum"), "not all counted"),
        (writing(hbm=5, valu=50), "vector FLOPs"),
        (writing(valu=90), "vector FLOPs"),
        (without(running(hbm=45), "TCC_BUBBLE_sum", "TCC_EA0_WRREQ_64B_sum"), "fewer bytes"),
        (
            scaled(with_fmas(writing(valu=90)), SQ_THREAD_CYCLES_VALU=("SQ_ACTIVE_INST_VALU", 16)),
            "idle lanes",
        ),
        (writing(GRBM_GUI_ACTIVE=CYCLES), "disagree"),
        (scaled(writing(), SQ_WAVE_CYCLES=("SQ_WAIT_ANY", 4)), "disagree"),
    ],
)
def test_no_figure_where_it_would_be_a_guess(row, reason):
    found = gain(row)
    assert (found.floor_ns, found.target_ns, found.saving_ns(1)) == (None, None, None)
    assert reason in found.reason


def test_fmas_that_may_be_packed_give_a_second_estimate():
    fmas = 0.4 * CUS * CYCLES
    packed, wide = (gain(with_fmas(writing(valu=40), **{bits: fmas})) for bits in ("F32", "F64"))
    assert (packed.target_ns, packed.packed_target_ns) == approx((28_000, 53_000))
    assert wide.target_ns and wide.packed_target_ns is None


def test_a_chip_that_cannot_count_the_work_gets_no_figure():
    assert "matrix work" in gain(writing(), device="mi100").reason


@pytest.mark.slow
def test_every_output_gives_the_same_gain():
    profile, document = wavescope.demo(), cli("report", "--demo", "--format", "json").json
    record, row = profile.kernel(0).gain, profile.kernels().row(0, named=True)
    assert document["kernels"][0]["gain"] == vars(record)
    assert (row["floor_ns"], row["target_ns"]) == (record.floor_ns, record.target_ns)
    assert row["saving_ns"] == approx(row["total_ns"] - row["dispatches"] * record.target_ns)
    assert f"~{record.speedup:.1f}×" in cli("report", "--demo", columns=80).stdout
    for flags in (["-k", "0"], ["--format", "markdown"], ["-k", "0", "--format", "markdown"]):
        assert f"about {record.speedup:.1f}× faster, at most" in cli("report", "--demo", *flags).stdout


SIX, SMALL, FLAT, SIM = (
    f"causes/real/{name}"
    for name in ("six-gemms-mi200", "small-gemms-mi200", "flat-lds-gemms-mi200", "sim-matmul-mi325x")
)
FOUR, TORCH, FP8 = (
    f"profiles/{name}" for name in ("four-gemms-mi200", "torch-matmul-mi325x", "fp8-gemm-mi325x")
)
COPY, TRANSPOSE, SHORT = "profiles/copy-mi300x", "profiles/transpose-mi300x", "cases/advice/short-copy"
# The ranks of the kernels that solve one problem, by profile.
PROBLEMS = [
    {SIX: range(6)},
    {SMALL: range(7)},
    {FLAT: range(5), FOUR: range(4)},
    {SIM: range(3), TORCH: range(2)},
    {FP8: range(2)},
    {SHORT: range(2)},
    {f"{COPY}/strided": [0], f"{COPY}/coalesced": [0]},
    {f"{TRANSPOSE}/conflict": [0], f"{TRANSPOSE}/padded": [0]},
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "rank", "floor_us", "target_us"),
    [
        (SIX, 0, 3037, 4153),
        (SIX, 3, 3037, 3925),
        (SIX, 5, 3037, 3415),
        (SMALL, 4, 47.4, 62.3),
        (FLAT, 0, 380, 501),
        (SIM, 0, 841, 1189),
        (TORCH, 0, 841, 1425),
    ],
)
def test_real_kernels(shared, path, rank, floor_us, target_us):
    found = opened(shared / path).kernel(rank).gain
    assert [ns and ns / 1000 for ns in (found.floor_ns, found.target_ns)] == approx(
        [floor_us, target_us], 2e-3
    )


@pytest.mark.slow
def test_real_kernels_without_a_figure(shared):
    assert "fewer bytes" in opened(shared / FP8).kernel(0).gain.reason
    assert "disagree" in opened(shared / "cases/advice/even-grid").kernel(0).gain.reason


@pytest.mark.slow
def test_floors_hold_and_targets_are_near_the_best_known_times(shared):
    errors = []
    for problem in PROBLEMS:
        kernels = [opened(shared / path).kernel(rank) for path, ranks in problem.items() for rank in ranks]
        best = min(kernel.mean_ns for kernel in kernels)
        for kernel in (each for each in kernels if each.gain.floor_ns):
            assert kernel.gain.floor_ns <= 1.02 * best, kernel.label
            assert all((each.max_speedup or 0) <= kernel.gain.max_speedup + 1e-9 for each in kernel.findings)
            if kernel.mean_ns >= 1.1 * best:
                errors.append(max(kernel.gain.target_ns / best, best / kernel.gain.target_ns))
    assert len(errors) >= 18
    assert median(errors) <= 1.2


@pytest.mark.slow
def test_one_pass_gives_the_figures_of_all_counters_or_none(shared):
    one, full = (opened(shared / path).kernels()["target_ns"] for path in ("cases/advice/one-pass", SIX))
    assert one.count() >= 4
    assert one.drop_nulls().to_list() == approx(full.filter(one.is_not_null()).to_list(), 0.02)
