import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wavescope.metrics.names.demangling import demangle
from wavescope.metrics.names.labels import labels
from wavescope.metrics.names.symbols import KD_SUFFIX, printable

KOKKOS = (
    "void Kokkos::Impl::hip_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<{}, "
    "Kokkos::RangePolicy<Kokkos::HIP>, Kokkos::HIP>, 1024u, 1u>(int)"
)
TORCH = "void at::native::vectorized_elementwise_kernel<4, at::native::{}, std::array<char*, 2ul> >(int)"
TENSILE = "Cijk_Ailk_Bljk_BBS_BH_MT256x224x64_MI16x16x1_SN_GSU{}_WG64_4_1"


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("_Z7vecCopyPdS_S_ii", "vecCopy"),
        ("void (anonymous namespace)::fill<float, 4u>(float*)", "fill<float,4>"),
        ("std::enable_if<true, void>::type scan<int>(int*)", "scan<int>"),
        (KOKKOS.format("Heat<double>::Step"), "Heat::Step (for)"),
        (KOKKOS.format("solve(int)::{lambda(int)#2}"), "solve λ2 (for)"),
        (KOKKOS.format("solve(int)::'lambda0'(int)"), "solve λ2 (for)"),
        (
            "void RAJA::policy::hip::impl::forall_hip_kernel<RAJA::policy::hip::hip_exec<256ul>, "
            "RAJA::Iterators::numeric_iterator<long>, app::DAXPY::run(int)::{lambda(long)#1}, long>(long)",
            "DAXPY::run λ1",
        ),
        ("void forall<main::{lambda(int)#3}>(int)", "main λ3 (forall)"),
        ("void ck::kernel_gemm_xdl_cshuffle_v3<ck::GridwiseGemm<float>, true>(int)", "gemm_xdl_cshuffle_v3"),
        ("void ck_tile::kentry<256, 2, ck_tile::FmhaFwdKernel<ck_tile::Pipe>>(int)", "FmhaFwdKernel"),
        (TENSILE.format(1), "Cijk_Ailk_Bljk_BBS MT256x224x64"),
        (TORCH.format("CUDAFunctor_add<c10::Half>"), "add<f16>"),
        (
            TORCH.format("BUnaryFunctor<c10::BFloat16, c10::BFloat16, at::native::MulFunctor<float> >"),
            "Mul<bf16>",
        ),
        (TORCH.format("sqrt_kernel_cuda(at::TensorIteratorBase&)::{lambda(double)#1}"), "sqrt<f64>"),
        (TORCH.format("index_kernel_impl<at::native::OpaqueType<2> >(c10::ArrayRef<long>)"), "index<2B>"),
        (
            "void rocprim::detail::trampoline_kernel<rocprim::detail::wrapped_scan_config<int>>()",
            "rocprim::scan",
        ),
        ("triton_poi_fused_add_mul_12", "triton_poi_12 add_mul"),
        ("__omp_offloading_fd00_1a2b_relax_l42", "relax:42"),
        ("__omp_offloading_fd00_1a2b__Z5relaxPdi_l42", "relax:42"),
        ("bell\x07\n\u202e", r"bell\x07\n\u202e"),
    ],
)
def test_conventions(name, label):
    assert labels([name]) == [label]


def test_plain_names_stay():
    names = ["=1+2", "scale[bold]x[/red]", "kärna_核", "_Z7cut", "a < b", "main_42_gpu"]
    assert labels(names) == names


@pytest.mark.parametrize(
    ("names", "endings"),
    [
        ([TENSILE.format(1), TENSILE.format(4)], ["x64 GSU1", "x64 GSU4"]),
        (["copy(float*)", "copy(double*)"], ["copy float*", "copy double*"]),
        ([f"void stencil_update<double, 256, 128, {n}u>()" for n in (1, 2)], ["<…,1>", "<…,2>"]),
        ([f"{space}::{'n' * 30}::run()" for space in "ab"], ["run a", "run b"]),
        (["twin", "twin", "twin #2"], ["twin", "twin #3", "twin #2"]),
    ],
)
def test_twins_show_what_differs(names, endings):
    assert [label[-len(end) :] for label, end in zip(labels(names), endings, strict=True)] == endings


def test_huge_and_unbalanced_names():
    names = ["f" + "<a" * 3500, "g" + "(" * 7000, ">" * 7000, "x" * 7000, "x" * 7001, "a::" * 2400, ""]
    result = labels(names)
    assert len(set(result)) == len(names)
    assert all(0 < len(label) <= 60 for label in result)


PIECES = [
    *"<>(){},: _\x1b\n1",
    "::",
    "void ",
    "at::",
    "RAJA::",
    "Kokkos::",
    "ParallelFor<",
    "{lambda(",
    "elementwise",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), max_size=8, unique=True))
@pytest.mark.slow
def test_labels_are_unique_printable_and_independent_of_order(names):
    result = labels(names)
    assert len(set(result)) == len(names)
    assert all(0 < len(label) <= 60 and printable(label) == label for label in result)
    assert labels(names[::-1]) == result[::-1]


def test_a_name_that_is_also_a_mangled_type_stays():
    assert demangle("f") == "f"


def test_the_suffix_pattern_works_in_polars():
    names = pl.Series(["k.kd", "k [clone .kd]", "k (.kd) ", "k  ", "k.kdx"])
    assert names.str.replace(KD_SUFFIX, "").to_list() == ["k", "k", "k", "k", "k.kdx"]
