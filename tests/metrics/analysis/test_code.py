"""What waits wait for, which jumps are loops, and the findings of a thread trace."""

import pytest
from support.cli import cli
from support.code import CHASE, write_folder
from support.reading import report

LOAD, ADD, END = "global_load_dwordx4 v[0:3], v0, off", "v_add_f32 v0, v0, v0", ("s_endpgm", 1, 0)
MFMA, FILLER = "v_mfma_f32_32x32x8_bf16 a[0:15], v[0:1], v[2:3], a[0:15]", [("s_mov_b32 s0, 0", 1, 4)] * 9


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


FAULTS = {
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
    code = [("s_sleep 1", 1, 40), ("s_barrier", 1, 60), END]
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
