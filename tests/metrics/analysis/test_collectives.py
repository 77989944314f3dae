"""Who waits for whom, in synthetic jobs whose waits are known."""

import json
import random

import pytest
from support.cli import cli
from support.explorer import explorer
from support.jobs import job, slow_gpu, write_job
from support.traces import launched, write_csvs, write_torch

import wavescope
from wavescope.metrics.analysis.run import operations

pytestmark = pytest.mark.slow
RULES = {"straggler", "rank-jitter", "exposed-communication", "exposed-exchanges", "kernel-straggler"}


def even(rank, step):
    return 10_000


def report(path, *flags):
    return cli("report", path, "--format", "json", *flags).json


def verdicts(found, sure=False):
    return {
        (each["rule"], each["rank"])
        for each in found["findings"]
        if each["rule"] in RULES and each["severity"] == "warn" and not (sure and each["doubts"])
    }


def only(found, rule):
    return next(each for each in found["findings"] if each["rule"] == rule)


def on_all(rule):
    return {(rule, rank) for rank in range(4)}


JOBS = {
    "slow GPU": (slow_gpu(), {("straggler", 2), ("kernel-straggler", 2)}),
    "late host": (job(even, transfer=200, stall=lambda rank, step: 3000 * (rank == 1)), {("straggler", 1)}),
    "turns": (
        job(even, steps=8, transfer=200, stall=lambda rank, step: 4000 * (rank == step % 4)),
        on_all("rank-jitter"),
    ),
    "network": (job(even, transfer=4000), on_all("exposed-communication")),
    "work after the end": (job(even, transfer=200, tail={0: 40_000}), set()),
    "late start": (job(even, transfer=200, stall=lambda rank, step: 90_000 * (rank == 1 > step)), set()),
    "passed on": (
        job(
            lambda rank, step: 11_500 if rank == 1 else 10_000,
            transfer=100,
            groups=[[0, 1], [2, 3], [0, 2], [1, 3]],
        ),
        {("straggler", 1)},
    ),
    "no collectives": (job(even, groups=[]), set()),
}


@pytest.mark.parametrize("name", JOBS)
def test_each_job_gets_its_verdict_whatever_the_clocks(tmp_path, name):
    ranks, expected = JOBS[name]
    shifts = [0, *(random.Random(name + str(n)).randrange(10**7) for n in range(3))]
    shifted = [[e._replace(at=e.at + shift) for e in own] for own, shift in zip(ranks, shifts, strict=True)]
    plain, moved = report(write_job(tmp_path / "a", ranks)), report(write_job(tmp_path / "b", shifted))
    assert verdicts(plain, sure=True) == verdicts(moved, sure=True) == verdicts(moved) == expected
    assert [run["collectives"] for run in plain["run"]] == [run["collectives"] for run in moved["run"]]
    if name != "no collectives":
        assert [run["waits"]["clock_offset_ns"] for run in moved["run"]] == [1000 * us for us in shifts]


@pytest.mark.parametrize("name", JOBS)
def test_cutting_a_file_adds_no_sure_finding(tmp_path, name):
    ranks, chance = JOBS[name][0], random.Random(name)

    def sure(folder):
        return {(f["rule"], f["rank"]) for f in report(folder)["findings"] if not f["doubts"]}

    whole = sure(write_job(tmp_path / "whole", ranks))
    for turn in range(2):
        file = write_job(tmp_path / str(turn), ranks) / f"rank{chance.randrange(4)}.json"
        file.write_bytes(file.read_bytes()[: int(file.stat().st_size * chance.uniform(0.2, 0.95))])
        assert sure(file.parent) <= whole


def test_waiting_transfer_and_bandwidth(tmp_path):
    found = report(write_job(tmp_path, slow_gpu()))
    assert found["run"][0]["collectives"] == [
        {"group": "0", "kind": "all-reduce", "members": 4, "bytes": 10**8, "calls": 6, "unmatched": 0}
        | {"time_ns": 21_000_000, "transfer_ns": 3_000_000, "wait_ns": 18_000_000, "bus_bandwidth": 300}
    ]
    assert [run["waits"]["times_last"] for run in found["run"]] == [0, 0, 6, 0]
    assert "Rank 2 computes for 78 ms, and a usual rank for 60 ms" in only(found, "straggler")["advice"]
    assert verdicts(report(tmp_path, "--rank", "2")) == {("straggler", 2)}
    assert wavescope.open(tmp_path).select(step=2).trace("waits")["wait_ns"].to_list() == [3e6, 3e6, 0, 3e6]


def test_a_late_host_is_told_from_a_slow_gpu(tmp_path):
    advice = only(report(write_job(tmp_path, JOBS["late host"][0])), "straggler")["advice"]
    assert "Rank 1 is idle for" in advice and "the host launches work late" in advice


def test_a_missing_kernel_shifts_no_later_pair(tmp_path):
    ranks = slow_gpu()
    ranks[3] = [event for event in ranks[3] if event.id != 2]
    (row,) = report(write_job(tmp_path, ranks))["run"][0]["collectives"]
    assert (row["calls"], row["unmatched"], row["wait_ns"]) == (5, 1, 15_000_000)


def test_without_the_slow_rank_overlap_is_no_sure_advice(tmp_path):
    found = report(write_job(tmp_path, slow_gpu()[:2]))
    assert not verdicts(found, sure=True)
    assert "only 2 of 4 ranks" in only(found, "exposed-communication")["doubts"][0]
    assert not verdicts(report(tmp_path / "rank0.json"), sure=True)


def test_rocprofv3_gives_times_only(tmp_path):
    for rank, events in enumerate(slow_gpu()):
        write_csvs(tmp_path / f"rank_{rank}", [event for event in events if event.kind != "range"])
    found = report(tmp_path)
    assert [run["waits"]["wait_ns"] for run in found["run"]] == [18e6, 18e6, 0, 18e6]
    assert found["run"][0]["collectives"][0]["bus_bandwidth"] is None
    assert ("straggler", 2) in verdicts(found) - verdicts(found, sure=True)


def test_unnamed_groups_that_end_apart_are_not_paired(tmp_path):
    chance = random.Random(1)
    times = [[chance.randrange(5000, 50_000) for _ in range(12)] for _ in range(4)]
    ranks = job(lambda rank, step: times[rank // 2][step], steps=12, groups=[[0, 1], [2, 3]])
    found = report(write_job(tmp_path, [[event._replace(args={}) for event in own] for own in ranks]))
    assert [run["waits"]["wait_ns"] for run in found["run"]] == [None] * 4


def test_without_collectives_more_work_is_only_a_likely_straggler(tmp_path):
    found = report(write_job(tmp_path, slow_gpu(groups=[])))
    assert ("straggler", 2) in verdicts(found) and not verdicts(found, sure=True)


def test_the_collectives_of_serving_stacks_are_communication(tmp_path):
    kinds = {
        "void quickreduce::allreduce_prototype_twoshot<X>(int)": "all-reduce",
        "void aiter::allreduce_fusion_kernel_1stage<bf16>(int)": "all-reduce",
        "void aiter::reduce_scatter_first_dim<bf16>(int)": "reduce-scatter",
        "allgather_vec": "all-gather",
        "void mori::moe::EpCombineInterNodeKernel<float>(int)": "uneven all-to-all",
        "mscclKernel_Sum_half_LL": "unknown",
        "void at::native::reduce_kernel<512>(int)": None,
        "void block_allreduce_softmax(int)": None,
    }
    events = [each for n, name in enumerate(kinds, 1) for each in launched(name, 1000 * n, 2**n, n)]
    expected = {}
    for n, kind in enumerate(kinds.values(), 1):
        expected[kind] = expected.get(kind, 0) + 1000 * 2**n
    del expected[None]
    rows = report(write_torch(tmp_path / "a.json", events))["run"][0]["collectives"]
    assert {row["kind"]: row["time_ns"] for row in rows} == expected


def test_the_timeline_puts_ranks_on_one_clock(tmp_path):
    ranks = slow_gpu()
    ranks[3] = [event._replace(at=event.at + 7000) for event in ranks[3]]
    lines = cli("report", write_job(tmp_path, ranks), "--view", "timeline").stdout.splitlines()
    lanes = {line[1:7]: line[7:] for line in lines if line.startswith(" rank ")}
    assert lanes["rank 1"] == lanes["rank 3"] != lanes["rank 2"]


def test_ranks_that_are_not_kept_give_the_same_report(tmp_path, monkeypatch):
    kept = report(write_job(tmp_path, slow_gpu()), "--no-cache")["run"]
    cli("cache", "build", tmp_path)
    monkeypatch.setattr(operations, "MOST_KEPT_RECORDS", 0)
    assert report(tmp_path)["run"] == kept


async def test_the_explorer_goes_from_the_finding_to_the_rank_and_the_timeline(tmp_path):
    async with explorer(write_job(tmp_path, slow_gpu())) as ui:
        await ui.press("t", "j", ">")
        assert "It waited 3 ms for rank 2, and the transfer took 500 µs." in ui.page()
        await ui.press("j", "j", "j", "j", ">")
        assert "This rank came last, by 3 ms." in ui.page()
        await ui.press("W", "j", "enter")
        assert "times last" in ui.page()
        await ui.press("enter")
        assert "rank 2" in ui.text("header")


@pytest.mark.parametrize(
    "name", ["slow-gpu", "taking-turns", "slow-network", "work-after-the-end", "two-hosts", "real-ddp"]
)
def test_the_reference_values(shared, name):
    expected = json.loads((shared / "cases/runs/expected.json").read_text())[name]
    runs = report(shared / "cases/runs" / name)["run"]
    rows = {(row["group"], row["kind"], row["bytes"]): row for run in runs for row in run["collectives"]}
    for want in expected["collectives"]:
        row = rows[want["group"], want["kind"], want["bytes"]]
        assert [row[key] for key in ("members", "calls", "transfer_ns", "bus_bandwidth")] == pytest.approx(
            [want[key] for key in ("ranks", "calls", "transfer_ns", "bus_gb_s")], rel=1e-3
        )
    for key in expected.keys() & runs[0]["waits"].keys():
        assert [run["waits"][key] for run in runs] == pytest.approx(expected[key], rel=0.01)
