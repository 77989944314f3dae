"""`wavescope cache build` under a real Slurm. All data is synthetic."""

import json
import shlex
import sys
import time

import pytest
from support import slurm
from support.cli import cli
from support.runs import make_run, write_wide

from wavescope.metrics.cache.folder import Folder
from wavescope.metrics.readers.counters import wide

RANKS = 7
# wavescope, except that the second of three tasks is killed halfway through a file of its second rank.
DOOMED = """
import os, signal, sys
from wavescope.metrics.cache import pack
from wavescope.tui.cli import run

write, keys = pack.write, set()

def dying(path, sections):
    keys.add(path.name.split(".")[0])
    yield next(sections)
    if len(keys) == 2 and "outline" not in path.name:
        os.kill(os.getpid(), signal.SIGKILL)
    yield from sections

if os.environ.get("SLURM_ARRAY_TASK_ID", os.environ["SLURM_PROCID"]) == sys.argv[1]:
    pack.write = lambda path, sections: write(path, dying(path, sections))
sys.exit(run(sys.argv[2:]))
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if reason := slurm.why_unavailable():
        pytest.skip(reason)
    with slurm.cluster(tmp_path_factory.mktemp("slurm")) as started:
        yield started


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    for rank in range(RANKS):
        (folder / str(rank)).mkdir()
        write_wide(make_run(calls=2 + rank, seed=rank, noise=0.2), folder / str(rank))
    time.sleep(0.03)  # files that have only just changed are not cached
    return folder


@pytest.fixture
def launch(cluster, job, tmp_path_factory):
    """Gives whether all went well, and (task, tasks, built, reused) of each task that finished."""

    def launch(launcher, script="{}", doomed=None):
        outputs = tmp_path_factory.mktemp("outputs")
        program = ["-c", DOOMED, doomed] if doomed else ["-m", "wavescope"]
        command = [sys.executable, *program, "cache", "build", str(job), "--format", "json"]
        # One file for each task, whatever starts it.
        task = ["sh", "-c", f'exec {shlex.join(command)} >"$(mktemp -p {shlex.quote(str(outputs))})"']
        name, *options = launcher.split()
        if name == "sbatch":
            states = cluster.batch(*options, "--wrap", script.format(shlex.join(task)))
            well, said = set(states) == {"COMPLETED"}, [p.read_text() for p in cluster.folder.glob("*.out")]
        else:
            outcome = cluster.run(name, *options, *task)
            well, said = outcome.returncode == 0, [outcome.stderr]
        print(*said)  # shown if the test fails
        records = [json.loads(text) for path in outputs.iterdir() if (text := path.read_text())]
        shares = [tuple(each[name] for name in ("task", "tasks", "built", "reused")) for each in records]
        return well, sorted(shares)

    return launch


@pytest.fixture
def opened(job, monkeypatch):
    """Checks the run against a serial reading, and gives the ranks that the cache did not hold."""

    def opened():
        read, read_pass = set(), wide.read_pass
        command = ("report", job, "--all", "--format", "json")
        with monkeypatch.context() as patch:
            patch.setattr(
                wide, "read_pass", lambda table, *a, **k: read.add(table.path) or read_pass(table, *a, **k)
            )
            # Opening would otherwise fill the gaps itself.
            patch.setattr("wavescope.metrics.cache.rank.CachedRank.save", lambda rank: None)
            cached = cli(*command).json
        assert cached == cli(*command, "--no-cache").json
        return sorted({int(path.parent.name) for path in read})

    return opened


@pytest.mark.parametrize(("launcher", "doomed"), [("srun -n3", "1"), ("sbatch --array=4-8:2", "6")])
@pytest.mark.slow
def test_tasks_share_the_ranks_and_a_killed_one_costs_only_time(launch, opened, launcher, doomed):
    assert launch(launcher, doomed=doomed) == (False, [(0, 3, 3, 0), (2, 3, 2, 0)])
    assert sum(file.draft for file in Folder().files()) == 1
    # The killed task had ranks 1 and 4.
    assert opened() == [4]
    whole = {file.path: file.path.stat().st_ino for file in Folder().files()}

    assert launch(launcher) == (True, [(0, 3, 0, 3), (1, 3, 1, 1), (2, 3, 0, 2)])
    assert {path: path.stat().st_ino for path in whole} == whole
    assert opened() == []


@pytest.mark.parametrize(
    "inherited", ["", ",SLURM_STEP_ID=0,SLURM_STEP_NUM_TASKS=2"], ids=["plain", "nested"]
)
@pytest.mark.slow
def test_a_plain_command_in_a_batch_script_builds_everything(launch, opened, inherited):
    assert launch(f"sbatch -n3 --export=ALL{inherited}") == (True, [(0, 1, RANKS, 0)])
    assert opened() == []


@pytest.mark.slow
def test_a_command_typed_in_an_interactive_job_builds_everything(cluster, job, opened):
    typed = shlex.join([sys.executable, "-m", "wavescope", "cache", "build", str(job)])
    shell = shlex.join(["srun", "-n3", "--pty", "sh", "-c", f"[ ! -t 0 ] || {typed}"])
    assert f"{RANKS} ranks digested" in cluster.run("script", "-qec", shell, "/dev/null").stdout
    assert opened() == []


@pytest.mark.slow
def test_the_steps_of_an_array_share_the_ranks_between_them_all(launch, opened):
    shares = [(0, 4, 2, 0), (1, 4, 2, 0), (2, 4, 2, 0), (3, 4, 1, 0)]
    assert launch("sbatch --array=0-1 -n2", "srun {}") == (True, shares)
    assert opened() == []
