"""Advice fits the kernel: whose it is, and what it does. The kernels are synthetic."""

import pytest
from support.kernels import CUS, CYCLES, running, scaled, verdict
from support.profiles import profile_of

from wavescope.arch.catalogue.causes import causebook
from wavescope.arch.catalogue.rules import rulebook
from wavescope.arch.catalogue.wording import wordbook
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection

WAVES = 4 * 80 * CUS
KINDS = [f"SQ_INSTS_VALU_{op}_F{bits}" for op in ("ADD", "MUL", "TRANS", "FMA") for bits in (16, 32, 64)]
NO_ARITHMETIC = dict.fromkeys(KINDS, 0)


def stores(row, share):
    return scaled(row, TD_STORE_WAVEFRONT_sum=("TA_TOTAL_WAVEFRONTS_sum", share))


def narrow(row):
    return scaled(row, TA_TOTAL_WAVEFRONTS_sum=("TCP_TOTAL_ACCESSES_sum", 1 / 16))


def rules(found):
    return [finding.rule for finding in found.findings]


def test_every_variant_is_about_a_cause_or_a_rule():
    known = {*causebook("gfx942").causes, *rulebook("gfx942").rules}
    assert {topic for variant in wordbook("gfx942").variants for topic in variant.about} <= known


@pytest.mark.parametrize("row", [running(l2=90), running(l1=90), narrow(running(l1=90)), running(waiting=75)])
def test_a_kernel_that_only_stores_hears_nothing_of_loads(row):
    def words(found):
        own = [found.cause.says, found.cause.advice, found.cause.limit]
        return " ".join([*own, *(f"{each.title} {each.advice}" for each in found.findings)]).lower()

    assert "load" in words(verdict(stores(row, 0.1)))
    assert "load" not in words(verdict(stores(row, 1)))


@pytest.mark.parametrize(
    ("name", "word"),
    [
        ("Cijk_Alik_Bljk_HHS_BH_MT64x64x32", "TunableOp"),
        ("void ck::kernel_batched<float>(float*)", "ckProfiler"),
        ("miopenSp3AsmConv_v30", "MIOpen"),
        ("void aiter::rmsnorm<8>(float*)", "AITER"),
        ("void at::native::reduce_kernel<512, 1>(int)", "torch.compile"),
        ("triton_poi_fused_add_3", "max-autotune"),
        ("__amd_rocclr_fillBufferAligned", "Fill less"),
        ("__amd_rocclr_copyBuffer", "Copy less"),
        ("mine(ck::half_t*, at::native::Thing)", "Swizzle"),
    ],
)
def test_a_librarys_caller_is_told_what_a_caller_can_change(name, word):
    row = scaled(running(lds=90), SQ_LDS_BANK_CONFLICT=("SQ_LDS_IDX_ACTIVE", 0.6))
    found = verdict(row | {"name": name})
    assert rules(found)[0] == "lds-bank-conflicts"
    assert word in found.cause.advice
    assert word in found.findings[0].advice


def test_a_side_finding_says_whose_code_it_is():
    row = scaled(running(mfma=85, lds=40), SQ_LDS_BANK_CONFLICT=("SQ_LDS_IDX_ACTIVE", 0.6))
    found = verdict(row | {"name": "Cijk_Ailk"})
    assert "library's code" in found.findings[rules(found).index("lds-bank-conflicts")].advice


def test_narrow_loads_are_told_to_be_wider():
    assert "wider" in verdict(narrow(running(waiting=75))).cause.advice
    assert "wider" not in verdict(running(waiting=75)).cause.advice


@pytest.mark.parametrize(
    ("name", "kind", "per_store", "fires"),
    [
        ("reference", "FMA_F32", 200, True),
        ("reference", "FMA_F64", 200, True),
        ("reference", "MUL_F16", 200, True),
        ("stencil", "FMA_F32", 27, False),
        ("int8_gemm", "ADD_F32", 200, True),
        ("gemm_epilogue", "FMA_F32", 2, False),
    ],
)
def test_a_naive_gemm_of_any_type_is_sent_to_the_matrix_cores(name, kind, per_store, fires):
    counts = {f"SQ_INSTS_VALU_{kind}": per_store, "SQ_INSTS_VALU": 4 * per_store}
    counts |= {"TD_STORE_WAVEFRONT_sum": 1, "TA_TOTAL_WAVEFRONTS_sum": 2 * per_store + 1}
    row = running(l1=90) | NO_ARITHMETIC | {key: WAVES * count for key, count in counts.items()}
    row |= {"name": name, "SQ_INSTS": 10 * per_store * WAVES}
    assert ("matrix cores" in verdict(row).cause.advice) == fires
    assert "matrix-cores-unused" not in rules(verdict(row | {"SQ_VALU_MFMA_BUSY_CYCLES": CUS * CYCLES}))


@pytest.mark.parametrize(("kind", "noted"), [("FMA_F32", True), ("FMA_F16", True), ("FMA_F64", False)])
def test_a_rate_of_fmas_that_may_be_packed_has_a_note(kind, noted):
    profile = profile_of([running() | NO_ARITHMETIC | {f"SQ_INSTS_VALU_{kind}": 10**6}])
    [rate] = Evaluator(profile).values([profile.catalogue.metrics["valu.flops"]], Selection())
    assert rate.value == pytest.approx(1280)
    assert any("half" in note for note in rate.notes) == noted
