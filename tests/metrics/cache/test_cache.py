"""The cache gives the files' own result, whatever has happened to either. All data is synthetic."""

import errno
import os
import random
import stat
import subprocess
import sys
import time
from unittest import mock

import pytest
from support.cli import cli
from support.explorer import explorer
from support.profiles import without_memory

from wavescope.metrics import opening
from wavescope.metrics.cache import key, pack
from wavescope.metrics.cache.folder import Folder
from wavescope.metrics.cache.tasks import Share, slurm_share
from wavescope.metrics.model import sums
from wavescope.metrics.readers.counters import wide
from wavescope.tui.explorer import session

CHANNELS = [f"TCC_{event}[{n}]" for event in ("REQ", "HIT") for n in range(4)]
COUNTERS = ["TCC_HIT_sum", "TCC_MISS_sum", "VALUBusy", *CHANNELS]


def write(folder, hits=900, dispatches=6):
    rng = random.Random(hits)
    header = [
        "Dispatch_ID,GPU_ID,Kernel_Name,Grid_Size,Workgroup_Size,Start_Timestamp,End_Timestamp",
        *COUNTERS,
    ]
    rows = (
        [n, 0, "ab"[n % 2], 65536, 256, 1000, rng.randrange(20_000, 90_000), hits, 100]
        + [rng.randrange(10, 99) for _ in COUNTERS[2:]]
        for n in range(dispatches)
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pmc_perf.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in (header, *rows)))
    time.sleep(0.03)  # files that have only just changed are not cached
    return folder


def report(path, *flags):
    return cli("report", path, "--device", "mi300x", "--format", "json", *flags).json


def hit_rate(path):
    return report(path, "-b", "l2.hit_rate")["metrics"][0]["value"]


@pytest.fixture
def run(tmp_path):
    return write(tmp_path / "run")


@pytest.fixture
def ranks(tmp_path):
    for rank in range(5):
        write(tmp_path / "job" / str(rank), 100 * (rank + 1), 4 + rank)
    return tmp_path / "job"


@pytest.fixture
def reads(monkeypatch):
    """The tables that have been parsed."""
    seen, read_pass = [], wide.read_pass
    monkeypatch.setattr(
        wide, "read_pass", lambda table, *a, **k: seen.append(table) or read_pass(table, *a, **k)
    )
    return seen


@pytest.mark.parametrize("flags", [(), ("--all",), ("-k", "1", "-d", "1-3")])
@pytest.mark.slow
def test_a_second_opening_reads_no_table_and_gives_the_same(run, reads, flags):
    first = report(run, *flags)
    assert report(run, *flags) == first and len(reads) == 1
    assert report(run, *flags, "--no-cache") == first and len(reads) == 2


@pytest.mark.slow
def test_columns_that_were_not_stored_are_added(run, reads):
    report(run)
    assert report(run, "--all") == report(run, "--all") == report(run, "--all", "--no-cache")
    assert len(reads) == 3


def test_no_cache_writes_nothing(run):
    report(run, "--no-cache")
    assert not Folder().path.exists()


def test_a_changed_file_is_read_again_though_its_size_and_date_are_the_same(run):
    before = (run / "pmc_perf.csv").stat()
    assert hit_rate(run) == 90
    write(run, hits=300)
    os.utime(run / "pmc_perf.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(0.03)
    assert (run / "pmc_perf.csv").stat().st_size == before.st_size and hit_rate(run) == 75


def test_an_added_file_is_seen(run):
    assert cli("report", run, "--format", "json").json["device"]["model"] is None
    (run / "sysinfo.csv").write_text("gpu_model,gpu_arch\nMI210,gfx90a\n")
    assert cli("report", run, "--format", "json").json["device"]["arch"] == "gfx90a"


def test_a_new_reader_starts_afresh(run, reads, monkeypatch):
    report(run)
    monkeypatch.setattr(key, "reader_version", lambda: 1)
    report(run)
    assert len(reads) == 2


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_damage_costs_only_time(run, seed):
    rng, expected = random.Random(seed), report(run, "--all")
    files = sorted(file.path for file in Folder().files())
    victim = rng.choice(files)
    data = bytearray(victim.read_bytes())
    at = rng.randrange(len(data))
    other = next(file for file in files if file != victim).read_bytes()
    victim.write_bytes([data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :], b"", other][seed % 4])
    assert report(run, "--all") == expected
    assert cli("cache", "build", run).status == 0 and all(map(pack.is_whole, files))


def test_a_full_disk_is_silent_in_a_report_and_an_error_in_a_build(run, monkeypatch):
    def full(sections):
        yield next(iter(sections))
        raise OSError(errno.ENOSPC, "No space left on device")

    write_pack = pack.write
    monkeypatch.setattr(pack, "write", lambda path, sections: write_pack(path, full(sections)))
    assert hit_rate(run) == 90 and not list(Folder().path.iterdir())
    outcome = cli("cache", "build", run)
    assert outcome.status == 2 and "No space left" in outcome.stderr


def test_a_home_that_cannot_be_written_costs_nothing(run, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert hit_rate(run) == 90 and cli("cache", "info", "--format", "json").json["entries"] == 0


def test_it_is_private_and_a_folder_open_to_others_is_not_believed(run, reads, tmp_path, monkeypatch):
    monkeypatch.setenv("WAVESCOPE_CACHE_DIR", str(tmp_path / "scratch"))
    report(run)
    folder = Folder().path
    assert folder.parent == tmp_path / "scratch"
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())} == {0o700, 0o600}
    folder.chmod(0o777)
    report(run)
    assert len(reads) == 2


def test_clear_removes_only_what_was_written(run):
    report(run)
    theirs = [Folder().path / "notes.wsc", Folder().path.parent / "thesis.tex"]
    for path in theirs:
        path.write_text("mine")
    size = cli("cache", "info", "--format", "json").json["bytes"]
    assert cli("cache", "clear", "--format", "json").json["freed_bytes"] == size > 0
    assert sorted(path for path in Folder().path.parent.rglob("*") if path.is_file()) == sorted(theirs)


@pytest.mark.slow
def test_the_longest_unused_entry_is_evicted(tmp_path, reads, monkeypatch):
    first, second, third = (write(tmp_path / name) for name in ("a", "b", "c"))
    report(first)
    monkeypatch.setenv("WAVESCOPE_CACHE_SIZE", str(int(2.5 * sum(file.size for file in Folder().files()))))
    for path in (second, first, third, first, second):
        time.sleep(0.01)
        report(path)
    assert [table.path.parent for table in reads] == [first, second, third, second]


@pytest.mark.slow
def test_processes_that_build_at_once_agree(ranks, reads):
    command = [sys.executable, "-m", "wavescope", "cache", "build", ranks]
    children = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [child.wait() for child in children] == [0, 0]
    cached = report(ranks, "--all")
    assert not reads and cached == report(ranks, "--all", "--no-cache")


@pytest.mark.slow
def test_tasks_share_the_ranks_and_a_lost_share_is_read_on_opening(ranks, reads, monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "3")
    for task, built in ((0, 2), (2, 1)):
        monkeypatch.setenv("SLURM_PROCID", str(task))
        assert cli("cache", "build", ranks, "--format", "json").json["built"] == built
    reads.clear()
    cached = report(ranks)
    assert [table.path.parent.name for table in reads] == ["1", "4"]
    assert cached == report(ranks, "--no-cache")


def test_a_task_warns_when_the_whole_run_will_not_fit(ranks, monkeypatch):
    def warnings(share):
        built = cli("cache", "build", ranks, "--share", share, "--format", "json").json
        return [warning["code"] for warning in built["warnings"]]

    assert warnings("0/5") == []
    one_rank = cli("cache", "info", "--format", "json").json["bytes"]
    monkeypatch.setenv("WAVESCOPE_CACHE_SIZE", str(2 * one_rank))
    assert warnings("0/5") == warnings("0/1") == ["cache-full"]


@pytest.mark.parametrize("flags", [(), ("--no-cache",)])
@pytest.mark.slow
def test_ranks_that_do_not_fit_in_memory_give_the_same(ranks, monkeypatch, flags):
    expected = report(ranks, "--all", "--no-cache")
    monkeypatch.setattr(opening, "_open_ranks", without_memory)
    assert report(ranks, "--all", *flags) == expected
    profile = opening.open_profile(opening.locate(ranks), opening.Options(cache=not flags))
    assert not any(rank.bytes_in_memory for rank in profile.by_rank)


@pytest.mark.parametrize(
    ("variables", "share"),
    [
        ("", (0, 1)),
        ("PROCID=2 NTASKS=4", (2, 4)),
        ("PROCID=0 NTASKS=4 batch", (0, 1)),
        ("PROCID=1 NTASKS=8 STEP_NUM_TASKS=2 STEP_ID=0 batch", (1, 2)),
        ("ARRAY_TASK_ID=5 ARRAY_TASK_COUNT=3 ARRAY_TASK_MIN=1 ARRAY_TASK_MAX=5 ARRAY_TASK_STEP=2", (2, 3)),
        ("ARRAY_TASK_ID=2 ARRAY_TASK_COUNT=3 ARRAY_TASK_MIN=1 ARRAY_TASK_MAX=7", (0, 1)),
        ("ARRAY_TASK_ID=1 ARRAY_TASK_COUNT=2 PROCID=1 NTASKS=3", (4, 6)),
    ],
)
def test_a_task_knows_its_share(monkeypatch, variables, share):
    named = dict(f"SLURM_{each}".split("=") for each in variables.split() if "=" in each)
    monkeypatch.setattr(os, "environ", named | {"ENVIRONMENT": "BATCH" * ("batch" in variables)})
    assert slurm_share() == Share(*share)


async def test_the_explorer_stores_a_profile_once_it_is_idle(run, monkeypatch):
    monkeypatch.setattr(session, "IDLE_SECONDS", 0)
    async with explorer(run, "--device", "mi300x") as ui:
        await ui.pilot.pause(0.05)
        await ui.settle()
    assert cli("cache", "info", "--format", "json").json["entries"] == 1


@pytest.mark.slow
def test_a_large_run_keeps_its_totals_for_new_questions_until_a_rank_changes(ranks, monkeypatch):
    monkeypatch.setattr(sums, "RANKS_AT_ONCE", 2)
    # Each rank has 100 misses a call, and rank n has 4 + n calls with 100 * (n + 1) hits.
    assert hit_rate(ranks) == pytest.approx(100 * 10_000 / 13_000)
    expected = report(ranks, "-k", "b", "-b", "l2.hit_rate", "--no-cache")
    with mock.patch.object(sums.RankSums, "_add_up", side_effect=AssertionError):
        assert report(ranks, "-k", "b", "-b", "l2.hit_rate") == expected
    assert report(ranks, "--rank", "0", "-b", "l2.hit_rate")["metrics"][0]["value"] == 50
    write(ranks / "0", 600, 4)
    assert hit_rate(ranks) == pytest.approx(100 * 12_000 / 15_000)


def test_ranks_that_the_cache_holds_leave_memory(ranks):
    def held(cache):
        options = opening.Options(cache=cache, cached_bytes=0)
        return [
            bool(rank.bytes_in_memory)
            for rank in opening.open_profile(opening.locate(ranks), options).by_rank
        ]

    assert (held(cache=True), held(cache=False)) == ([False] * 5, [True] * 5)
