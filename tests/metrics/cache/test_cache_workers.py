"""Worker processes store many ranks, and end with their parent. All data is synthetic."""

import os
import pickle
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import code, layouts, rocprofv3, traces
from support.cli import cli
from support.runs import make_run, write_wide
from support.terminal import WAVESCOPE, environment, terminal

from wavescope.metrics.cache import building, pack
from wavescope.metrics.cache.folder import Folder
from wavescope.metrics.model.table import every_counter
from wavescope.metrics.opening import locate
from wavescope.metrics.readers.counters import wide
from wavescope.metrics.readers.formats.code.reader import with_code
from wavescope.metrics.readers.formats.traces import torch
from wavescope.metrics.readers.group.more_passes import with_passes
from wavescope.metrics.support import processes

RANKS = 2 * building.RANKS_PER_WORKER
pytestmark = pytest.mark.skipif(not processes.may_start_workers(), reason="ulimit allows no workers")
needs_proc = pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="needs /proc")


@pytest.fixture
def job(tmp_path):
    for rank in range(RANKS):
        write_wide(make_run(seed=rank, noise=0.1), tmp_path / "job" / str(rank))
    time.sleep(0.03)  # Files that have only just changed are not cached.
    return tmp_path / "job"


@pytest.fixture
def two_threads(monkeypatch):
    monkeypatch.setattr(building.pl, "thread_pool_size", lambda: 2)


def report(path, *flags):
    return cli("report", path, "--format", "json", *flags).json


@pytest.mark.slow
def test_the_sources_of_every_format_read_the_same_after_pickling(tmp_path):
    run = make_run()
    for name, tables in layouts.LAYOUTS.items():
        layouts.write(tables(run), tmp_path / name)
    for write in (rocprofv3.write_csvs, rocprofv3.write_json, rocprofv3.write_rocpd):
        write(run, tmp_path / write.__name__ / "9")
    traces.write_torch(tmp_path / "torch/trace.json", traces.training())
    code.write_folder(tmp_path / "code")
    (tmp_path / "v1").mkdir()
    (tmp_path / "v1/results.csv").write_text("Index,KernelName,gpu-id,BeginNs,EndNs\n0,a,0,1000,9000\n")
    found = {folder.name: locate(folder) for folder in tmp_path.iterdir()}
    joined = with_passes(with_code(found["long"], [found["code"]]), [found["native"]])
    for candidate in (*found.values(), joined):
        source = candidate.sources[0]
        ours, theirs = (each.read(every_counter) for each in (source, pickle.loads(pickle.dumps(source))))
        assert ours.dispatches.equals(theirs.dispatches) and ours.counters.names == theirs.counters.names


@pytest.mark.parametrize("flags", [(), ("--all",)])
@pytest.mark.slow
def test_workers_read_all_ranks_and_give_the_files_own_result(job, two_threads, monkeypatch, flags):
    expected = report(job, "--no-cache", *flags)
    monkeypatch.setattr(wide, "read_pass", None)
    assert report(job, *flags) == expected


@pytest.mark.slow
def test_workers_store_the_events_of_traces(tmp_path, two_threads, monkeypatch):
    for rank in range(RANKS):
        traces.write_torch(tmp_path / f"job/rank{rank}.json", traces.training(), rank)
    time.sleep(0.03)
    expected = report(tmp_path / "job", "--no-cache", "--view", "run")
    monkeypatch.setattr(torch, "read", None)
    assert report(tmp_path / "job", "--view", "run") == expected


@pytest.mark.slow
def test_a_damaged_rank_costs_only_itself(job, two_threads, monkeypatch):
    for file in (job / "3").glob("*.csv"):
        file.write_text(file.read_text().splitlines()[0] + "\n")
    time.sleep(0.03)
    with monkeypatch.context() as patch:
        patch.setattr(wide, "read_pass", None)
        built = cli("cache", "build", job, "--format", "json").json
    assert built["built"] == RANKS - 1 and [each["code"] for each in built["warnings"]] == ["damaged-file"]
    assert report(job) == report(job, "--no-cache")


@pytest.mark.slow
def test_ranks_that_workers_cannot_store_are_read_all_the_same(job, two_threads, monkeypatch):
    monkeypatch.setenv("WAVESCOPE_CACHE_DIR", str(job / "0/sysinfo.csv/cache"))
    assert report(job) == report(job, "--no-cache")


@pytest.mark.parametrize(("kind", "limit"), [(resource.RLIMIT_NPROC, 256), (resource.RLIMIT_AS, 2**33)])
@pytest.mark.slow
def test_no_worker_starts_under_a_limit(job, two_threads, monkeypatch, kind, limit):
    usual = resource.getrlimit
    monkeypatch.setattr(resource, "getrlimit", lambda each: (limit, limit) if each == kind else usual(each))
    monkeypatch.setattr(processes, "in_processes", None)
    assert report(job)["kernels"]


@pytest.mark.slow
def test_a_script_without_a_main_guard_runs_once(job, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import resource, wavescope\n"
        f"open({str(tmp_path / 'runs')!r}, 'a').write('x')\n"
        f"wavescope.open({str(job)!r})\n"
        "assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime > 0.1\n"
    )
    subprocess.run([sys.executable, script], env=environment(POLARS_MAX_THREADS="2"), check=True)
    assert (tmp_path / "runs").read_text() == "x"


def test_workers_import_nothing_from_the_working_folder(tmp_path, monkeypatch):
    for module in ("linecache", "pickle", "random"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit(9)\n")
    monkeypatch.setattr(sys, "path", ["", *sys.path])  # As in a notebook.
    monkeypatch.chdir(tmp_path)
    assert list(processes.in_processes(abs, [-1, -2], 1)) == [1, 2]


def until(happened):
    deadline = time.monotonic() + 60
    while not (found := happened()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def state_and_parent(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return ["Z", ""]


def workers_of(parent):
    def both():
        pids = (path.name for path in Path("/proc").glob("[0-9]*"))
        found = [int(pid) for pid in pids if state_and_parent(pid)[1] == str(parent)]
        return found[1:] and found

    return until(both)


def have_ended(pids):
    return until(lambda: all(state_and_parent(pid)[0] == "Z" for pid in pids))


@contextmanager
def reporting(job):
    command = [*WAVESCOPE, "report", job, "--threads", "2"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        yield process, workers_of(process.pid)


@needs_proc
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_workers_end_with_the_command(job, ending):
    with reporting(job) as (process, workers):
        process.send_signal(ending)
        assert not process.stderr.read() and have_ended(workers)


@needs_proc
@pytest.mark.slow
def test_workers_end_when_the_explorer_quits(job):
    with terminal([*WAVESCOPE, str(job), "--threads", "2"]) as screen:
        workers = workers_of(screen.process.pid)
        os.write(screen.master, b"q")
        assert have_ended(workers)


@needs_proc
@pytest.mark.slow
def test_a_worker_that_dies_gives_one_message_and_leaves_only_whole_entries(job):
    with reporting(job) as (process, workers):
        until(Folder().files)
        os.kill(workers[0], signal.SIGKILL)
        message = process.stderr.read()
    assert process.returncode == 2 and message.startswith("wavescope: A worker process stopped (Killed)")
    assert have_ended(workers) and all(file.draft or pack.is_whole(file.path) for file in Folder().files())
    assert report(job) == report(job, "--no-cache")
