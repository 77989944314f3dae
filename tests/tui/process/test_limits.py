"""Threads and memory on a shared machine."""

import os
import py_compile
import subprocess
import sys
from pathlib import Path

import pytest
from support.terminal import WAVESCOPE, after, environment, patched

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")

POOL = """
import os
from wavescope.tui.process import lifetime
os.sched_getaffinity = lambda pid: range({cpus})
lifetime.afterwards.append(lambda: os.write(2, b"%d" % __import__("polars").thread_pool_size()))
"""
# The kernel does not hold root to `ulimit -u`, and counts whatever else an ordinary user runs.
ROOM = """
import threading
start = threading.Thread.start
def limited(thread):
    if threading.active_count() > {room}:
        raise RuntimeError("can't start new thread")
    start(thread)
threading.Thread.start = limited
from wavescope.tui.process import limits
limits._limit = {{"-u": 64}}.get
"""


def report(command, *flags, **variables):
    arguments = [*command, "report", "--demo", *flags]
    return subprocess.run(arguments, capture_output=True, text=True, env=environment(**variables))


def message(done):
    [line] = done.stderr.splitlines()
    assert done.returncode == 2
    return line


@pytest.mark.parametrize(
    ("cpus", "variable", "flags", "threads"),
    [(256, None, [], "4"), (1, None, [], "1"), (256, "7", [], "7"), (2, "7", ["--threads", "9"], "9")],
)
@pytest.mark.slow
def test_the_number_of_threads(cpus, variable, flags, threads):
    assert report(patched(POOL.format(cpus=cpus)), *flags, POLARS_MAX_THREADS=variable).stderr == threads


@pytest.mark.slow
def test_only_the_default_gives_way_to_a_limit():
    command = patched(POOL.format(cpus=256) + ROOM.format(room=27))
    assert report(command).stderr == "2"
    assert "`ulimit -u` allows 64" in message(report(command, "--threads", "4"))
    assert "`ulimit -u` allows 64" in message(report(patched(ROOM.format(room=5))))


def test_a_bad_variable_is_named():
    assert "POLARS_MAX_THREADS is 'many'" in message(report(WAVESCOPE, POLARS_MAX_THREADS="many"))


@pytest.mark.slow
def test_two_gigabytes_of_addresses_are_enough():
    done = report(after("ulimit -v 2000000", WAVESCOPE), "--all", "--threads", "4")
    assert (done.returncode, done.stderr) == (0, "") and "stencil27" in done.stdout


@pytest.mark.slow
def test_analyze_with_tui_runs_under_a_limit():
    command = after("ulimit -v 8000000", [*WAVESCOPE, "analyze", "--demo", "--tui"])
    done = subprocess.run(command, capture_output=True, text=True, env=environment())
    assert (done.returncode, done.stderr) == (0, "") and "stencil27" in done.stdout


def test_too_few_are_refused():
    assert "`ulimit -v` allows 195 MiB" in message(report(after("ulimit -v 200000", WAVESCOPE)))


@pytest.mark.slow
def test_an_abort_inside_polars_is_explained():
    greedy = """
from wavescope.tui.process import lifetime
lifetime.afterwards.append(lambda: __import__("polars").int_range(10**9, eager=True))
"""
    line = message(report(after("ulimit -v 2000000", patched(greedy))))
    assert line.startswith("wavescope: Not enough memory: `ulimit -v` allows 1953 MiB")


def test_an_old_cpu_is_told_of_the_extra():
    older = """
import importlib.util, pathlib, sys
path = pathlib.Path(importlib.util.find_spec("polars").origin).with_name("_cpu_check.py")
spec = importlib.util.spec_from_file_location("polars._cpu_check", path)
check = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(check)
flags = check._read_cpu_flags()
check._read_cpu_flags = lambda: dict.fromkeys(flags, False)
"""
    if os.uname().machine != "x86_64":
        pytest.skip("concerns x86")
    assert "old-cpu" in message(report(patched(older)))


def test_bytecode_cut_by_a_full_disk_is_explained(tmp_path):
    (tmp_path / "polars.py").write_text("thread_pool_size = 2")
    bytecode = Path(py_compile.compile(tmp_path / "polars.py"))
    bytecode.write_bytes(bytecode.read_bytes()[:-1])
    assert "delete its __pycache__" in message(report(WAVESCOPE, PYTHONPATH=str(tmp_path)))


@pytest.mark.slow
def test_the_api_leaves_its_host_alone():
    code = """
import os, sys, wavescope
wavescope.demo().kernels()
assert "POLARS_MAX_THREADS" not in os.environ and "wavescope.tui.process.limits" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=environment())
    assert (done.returncode, done.stderr) == (0, "")
