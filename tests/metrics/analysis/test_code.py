"""What waits wait for, which jumps are loops, and the findings of a thread trace."""

import pytest
from support.cli import cli
from support.code import CHASE, write_folder
from support.reading import report

LOAD, ADD, END = "global_load_dwordx4 v[0:3], v0, off", "v_add_f32 v0, v0, v0", ("s_endpgm", 1, 0)
MFMA, FILLER = "v_mfma_f32_32x32x8_bf16 a[0:15], v[0:1], v[2:3], a[0:15]", [("s_mov_b32 s0, 0", 1, 4)] * 9
ASYNC, TENSOR = "global_load_async_to_lds_b128 v1, v[2:3], off", "tensor_load_to_lds s[0:3], s[4:11]"


def trace(tmp_path, code, **options):
    return report(write_folder(tmp_path / "t", code, **options), "--all")["instructions"][0]


@pytest.mark.parametrize(
    ("texts", "awaited"),
    [
        ([LOAD, "global_store_dword v0, v1, off", LOAD, "s_waitcnt vmcnt(1)"], [0, 1]),
        (["ds_read_b32 v0, v0", "s_load_dword s0, s[0:1]", "s_waitcnt lgkmcnt(1)"], []),
        ([LOAD, "ds_read_b32 v0, v0", "s_waitcnt vmcnt(0) lgkmcnt(0)"], [0, 1]),
        (["s_clause 0x1", LOAD, "global_store_b32 v0, v1, off", "s_waitcnt vmcnt(0)"], [1]),
        ([LOAD, LOAD, "ds_load_b32 v0, v0", "s_wait_loadcnt_dscnt 0x100"], [0, 2]),
        ([LOAD, ASYNC, "s_wait_asynccnt 0x0"], [1]),
        ([LOAD, ASYNC, "s_wait_loadcnt 0x0"], [0]),
        ([TENSOR, LOAD, TENSOR, "s_wait_tensorcnt 0x1"], [0]),
    ],
)
def test_a_wait_retires_all_but_the_newest_of_its_queue(tmp_path, texts, awaited):
    found = trace(tmp_path, [(text, 1, 8 if "wait" in text else 4) for text in texts])
    assert found["hottest"][0]["awaits"] == [256 + 4 * row for row in awaited]


def test_a_wait_at_a_loops_top_awaits_the_previous_trips_load(tmp_path):
    code = [(ADD, 1, 4), ("s_waitcnt vmcnt(0)", 5, 90), (LOAD, 5, 4), ("s_cbranch_scc1 65533", 5, 4), END]
    assert trace(tmp_path, code)["hottest"][0]["awaits"] == [264]


def test_a_jump_back_to_a_join_is_no_loop(tmp_path):
    assert trace(tmp_path, [("s_branch 1", 1, 4), END, (ADD, 1, 4), ("s_branch 65533", 1, 4)])["loops"] == []


def test_nested_loops_have_their_own_trips(tmp_path):
    inner = [(ADD, 12, 4), ("s_cbranch_scc1 65534", 12, 4)]
    code = [(ADD, 1, 4), (ADD, 3, 4), *inner, ("s_cbranch_scc1 65532", 3, 4), END]
    assert [loop["trips"] for loop in trace(tmp_path, code)["loops"]] == [3, 4]


@pytest.mark.parametrize(
    "skipped", ["s_wait_alu 0xfffe", "s_set_vgpr_msb 64", "s_delay_alu instid0(VALU_DEP_1)"]
)
def test_an_uncounted_instruction_breaks_no_loop(tmp_path, skipped):
    code = [(ADD, 1, 4), (ADD, 7, 4), (skipped, 0, 0), ("s_cbranch_scc1 65533", 7, 4), END]
    assert [loop["trips"] for loop in trace(tmp_path, code)["loops"]] == [7]


@pytest.mark.parametrize(("before", "after", "spills"), [(8, 4, False), (4, 8, True)])
def test_a_buffer_load_is_a_reload_only_of_what_was_stored(tmp_path, before, after, spills):
    access = "buffer_{}_dword v1, off, s[4:7], 0 offset:{}".format
    texts = [access("store", before), access("load", 4), "s_waitcnt vmcnt(0)", access("store", after)]
    found = trace(tmp_path, [*((text, 1, 400 if "wait" in text else 4) for text in texts), END])["findings"]
    assert ("spills" in [each["rule"] for each in found]) == spills


@pytest.mark.parametrize("trips", [1, 5])
def test_one_wait_has_one_finding_which_speaks_of_iterations_only_in_a_loop(tmp_path, trips):
    body = [(LOAD, trips, 4), (LOAD, trips, 4), ("s_waitcnt vmcnt(0)", trips, 400)]
    (only,) = trace(tmp_path, [(ADD, 1, 4), *body, ("s_cbranch_scc1 65532", trips, 4), END])["findings"]
    assert only["rule"] == "memory-latency"
    assert ("iteration" in only["advice"]) == (trips > 1)


@pytest.mark.slow
def test_waiting_is_normal_at_the_memory_peak(tmp_path):
    kernel = next(each for each in report("--demo")["kernels"] if each["cause"]["id"] == "hbm")
    folder = write_folder(tmp_path / "t", name=kernel["name"])
    traces = report("--demo", "--with", folder)["instructions"]
    (found,) = (each["findings"] for each in traces if each["kernel"] == kernel["name"])
    assert [(each["rule"], each["severity"]) for each in found] == [("memory-peak", "info")]


FAULTS = {
    "sleeping": ([("s_sleep 63", 1, 400)], 256),
    "spills": ([("scratch_load_dword v0, off, off", 1, 4), ("s_waitcnt vmcnt(0)", 1, 400)], 260),
    "narrow-loads": ([("global_load_ushort v0, v0, off", 1, 400)], 256),
    "memory-latency": ([(LOAD, 1, 4), *FILLER, ("s_waitcnt vmcnt(0)", 1, 400)], 296),
    "early-wait": ([(LOAD, 1, 4), ("s_waitcnt vmcnt(0)", 1, 8), *FILLER], 260),
    "memory-queue": ([(LOAD, 1, 400)], 256),
    "lds-pressure": ([("ds_read_b32 v0, v0", 1, 400)], 256),
    "hazard-padding": ([("s_nop 7", 1, 32), *FILLER], 256),
    "matrix-starved": ([(ADD, 1, 4), (MFMA, 9, 4), (ADD, 9, 4), ("s_cbranch_scc1 65533", 9, 90)], 268),
    "short-waves": ([("s_mov_b32 s0, 0", 1, 400), (ADD, 5, 4), ("s_cbranch_scc1 65534", 5, 4)], 256),
    "drained-prefetch": (
        [
            (ADD, 1, 4),
            *[(t, 5, c) for t, _, c in [(LOAD, 1, 4)] * 2 + FILLER],
            ("s_waitcnt vmcnt(0)", 5, 8),
            ("s_cbranch_scc1 65523", 5, 4),
        ],
        304,
    ),
}


@pytest.mark.parametrize("rule", FAULTS)
def test_each_fault_comes_first_and_points_at_its_instruction(tmp_path, rule):
    first = trace(tmp_path, [*FAULTS[rule][0], END])["findings"][0]
    assert (first["rule"], first["addresses"][0]) == (rule, FAULTS[rule][1])


@pytest.mark.parametrize(("at_barrier", "blamed"), [(10, [256]), (80, None)])
def test_a_barrier_blames_what_the_late_wave_waits_for(tmp_path, at_barrier, blamed):
    code = [("s_mov_b32 s0, 0", 1, 40), ("s_barrier", 1, 60), END]
    found = trace(tmp_path, code, waves=[{0: 10, 1: 90}, {0: 100 - at_barrier, 1: at_barrier}])["findings"]
    assert (found[0]["addresses"] if found else None) == blamed


@pytest.mark.parametrize(("together", "quiet"), [(1, False), (4, True)])
def test_stalls_are_no_fault_while_the_matrix_pipe_is_saturated(tmp_path, together, quiet):
    found = trace(tmp_path, [(MFMA, 1, 4), ("ds_read_b32 v0, v0", 1, 140), END], together=together)
    assert (not found["findings"]) == quiet


def test_two_traces_are_compared_per_wave(tmp_path):
    faster = [(text, runs, min(cycles, 28), line) for text, runs, cycles, line in CHASE]
    folders = write_folder(tmp_path / "a"), write_folder(tmp_path / "b", faster)
    (change,) = cli("diff", *folders, "--format", "json").json["instructions"]
    assert [change["by_class"]["wait"][side] for side in ("base", "new")] == [876, 308]
    assert [change["loops"][0]["cycles"][side] for side in ("base", "new")] == [900, 400]


@pytest.mark.parametrize(
    ("path", "rule"),
    [
        ("mi325x-spills", "spills"),
        ("mi350x-source-lines", "memory-latency"),
        ("mi355x-pytorch/stats_ui_output_agent_26423_dispatch_5.csv", "narrow-loads"),
        ("mi325x-gemm-counters", None),
    ],
)
@pytest.mark.slow
def test_real_traces_get_their_known_fault(shared, path, rule):
    found = report(shared / "instructions" / path)
    assert [each["rule"] for each in found["instructions"][0]["findings"][:1]] == [rule] * bool(rule)
    assert "other-build" not in found["codes"]
