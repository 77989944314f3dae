"""`wavescope record` over the real launchers of rocprofv3, with a program that replays a real profile."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import slurm
from support.cli import cli
from support.terminal import WAVESCOPE, terminal

pytestmark = pytest.mark.slow
# Two ranks at once, as mpirun starts them.
TWO_RANKS = """sh -c 'PMI_RANK=0 "$@" & PMI_RANK=1 "$@" && wait $!' -"""


@pytest.fixture(scope="module")
def rocm(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rocm")
    if subprocess.run([shared / "launchers/make.sh", folder], capture_output=True).returncode:
        pytest.skip("needs g++ to build the launchers")
    return folder


@pytest.fixture
def replay(shared, rocm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return [sys.executable, shared / "launchers/replay.py", rocm / "matches", tmp_path / "starts"]


def causes(document):
    return [kernel["cause"]["id"] for kernel in document["kernels"][:2]]


@pytest.fixture(scope="module")
def known_causes(shared):
    """Those of the full profile that is replayed."""
    return causes(
        cli("report", shared / "instructions/mi325x-gemm-counters/counters", "--format", "json").json
    )


def assert_whole(folder, ranks, known_causes, with_code):
    document = cli("report", folder, "--format", "json").json
    assert document["profile"]["dispatches"] == 230 * ranks and document["run"]
    assert causes(document) == known_causes and "unknown" not in known_causes
    assert (
        "Thread trace: micro_tk" in cli("report", folder, "-k", "0", "--view", "code").stdout
    ) == with_code
    assert cli(folder).stdout == cli("report", folder).stdout


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("version", ["6.4", "7.0", "7.2", "7.14"])
def test_from_a_program_to_its_causes(version, ranks, rocm, replay, known_causes, monkeypatch):
    monkeypatch.setenv("PATH", f"{rocm / version / 'bin'}:{os.environ['PATH']}")
    launcher = ["--launcher", TWO_RANKS] if ranks == 2 else []
    done = cli("record", "-o", "run1", *launcher, "--code", "--", *replay)
    with_code = version != "6.4"
    assert done.status == 0 and ("Skipping the thread trace" not in done.stderr) == with_code, done.stderr
    assert len(Path("starts").read_text().splitlines()) == (2 + with_code) * ranks
    assert_whole("run1", ranks, known_causes, with_code)


def test_two_ranks_under_slurm(rocm, replay, known_causes, tmp_path, monkeypatch):
    if reason := slurm.why_unavailable():
        pytest.skip(reason)
    monkeypatch.setenv("PATH", f"{rocm / '7.2/bin'}:{os.environ['PATH']}")
    # The replayed program takes its GPU from MPI's rank.
    program = ["sh", "-c", 'PMI_RANK=$SLURM_PROCID exec "$@"', "-", *replay]
    with slurm.cluster(tmp_path) as cluster:
        done = cluster.run(
            *WAVESCOPE, "record", "-o", "run1", "--launcher", "srun -n 2", "--code", "--", *program
        )
    assert done.returncode == 0, done.stderr
    assert_whole("run1", 2, known_causes, with_code=True)
    with terminal([*WAVESCOPE, "run1"]) as screen:
        screen.expect(b"matrix cores")
        screen.send(b"q")
        assert screen.status() == 0
