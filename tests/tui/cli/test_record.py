"""`wavescope record`, over a fake rocprofv3 whose recordings are synthetic."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.cli import cli
from support.paths import ROOT
from support.terminal import WAVESCOPE, after, environment, terminal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="rocprofv3 is for Linux")

# While the file `hold` exists, it waits in the counter pass, and takes its time to end on a signal.
PATIENT = """
import os, signal, sys, time
heard = []
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda number, _: heard.append(number))
if os.environ["FAKE_STEP"] == "counters" and os.path.exists("hold"):
    print("ready", flush=True)
    while not heard:
        time.sleep(0.01)
    time.sleep(0.6)
    open("heard", "w").write(str(len(heard)))
    sys.exit(1)
"""


@pytest.fixture(autouse=True)
def fake(tmp_path, monkeypatch):
    profiler = tmp_path / "rocm/bin/rocprofv3"
    profiler.parent.mkdir(parents=True)
    profiler.write_text(f"#!{sys.executable} -S\n{(ROOT / 'tests/support/fake_rocprofv3.py').read_text()}")
    profiler.chmod(0o755)
    monkeypatch.setenv("PATH", f"{profiler.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("FAKE_LOG", str(tmp_path / "log"))
    monkeypatch.chdir(tmp_path)


def launches():
    return list(map(json.loads, Path("log").read_text().splitlines())) if Path("log").exists() else []


def value(launch, flag):
    return launch[launch.index(flag) + 1]


def counted(folder):
    """The kernels that have counters, by their functions' names."""
    rows = "".join(file.read_text() for file in Path(folder).glob("counters/**/*counter_collection.csv"))
    return {name for name in ("ncclDevKernel", "smooth", "assemble", "tidy") if name in rows}


def files(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def going_on(said):
    words = shlex.split(said.splitlines()[-1])
    assert words[:3] == ["wavescope", "record", "--resume"]
    return words[1:]


@pytest.mark.slow
def test_a_trace_and_then_one_pass_on_the_hot_kernels():
    done = cli("record", "-o", "run1", "--", "true", "-k", "--", "a b")
    assert done.status == 0 and "will run twice" in done.stderr.splitlines()[0]
    trace, counters = launches()
    assert "--kernel-trace" in trace and "--pmc" in counters
    assert trace[-5:] == counters[-5:] == ["--", "true", "-k", "--", "a b"]
    # One of them runs only once, so the first launch counts too.
    assert counted("run1") == {"smooth", "assemble", "tidy"}
    assert done.stdout == cli("report", "run1").stdout and "25 dispatches" in done.stdout


@pytest.mark.slow
def test_each_pass_is_a_launch_behind_the_launcher():
    flags = ["--launcher", "env 'A=b c'", "-k", "smooth", "nccl", "-b", "17"]
    done = cli("record", "-o", "run1", *flags, "--", "sh", "-c", 'test "$A" = "b c"')
    passes = launches()[1:]
    assert done.status == 0 and len(passes) > 1 and f"Run 2 of {len(passes) + 1}" in done.stderr
    assert len({value(each, "-d") for each in passes}) == len(passes)
    assert counted("run1") == {"smooth"} and value(passes[0], "--kernel-iteration-range") == "2-6"


def test_a_dry_run_starts_nothing():
    done = cli("record", "--dry-run", "--code", "--launcher", "srun -J 'a b'", "--", "./app", "$x; y")
    *runs, opening = filter(None, (shlex.split(line, comments=True) for line in done.stdout.splitlines()))
    assert [run[:5] for run in runs] == [
        ["srun", "-J", "a b", "rocprofv3", flag] for flag in ("--kernel-trace", "--pmc", "--att")
    ]
    assert all(run[-3:] == ["--", "./app", "$x; y"] for run in runs)
    assert opening == ["wavescope", "./recording"] and [*Path().iterdir()] == [Path("rocm")]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "Name the program"),
        ("./app", "Put -- before"),
        ("-- ./absent", "Cannot start './absent'"),
        ("--launcher absent -- true", "Cannot start 'absent'"),
        ('--launcher "srun \'a" -- true', "cannot be split"),
        ("-- mpirun -n 2 true", "--launcher 'mpirun"),
        ("-o rocm -- true", "never replaced"),
        ("-o rocm/bin/rocprofv3 -- true", "never replaced"),
        ("-o rocm --resume -- true", "no recording to resume"),
        ("-o a%pid% -- true", "would expand"),
        ("--device nonesuch -- true", "nonesuch"),
    ],
)
def test_mistakes_are_told_before_anything_runs(line, words):
    done = cli("record", *shlex.split(line))
    assert done.status == 2 and words in done.stderr and [*Path().iterdir()] == [Path("rocm")]


def test_a_missing_profiler(monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    done = cli("record", "--", sys.executable)
    assert done.status == 2 and "rocprofv3 is not on the path" in done.stderr


@pytest.mark.slow
def test_an_earlier_recording_is_never_replaced():
    assert cli("record", "--", "true").status == 0
    before = files("recording")
    assert cli("record", "-o", "recording", "--", "true").status == 2
    assert cli("record", "-o", "recording", "--resume", "--", "true", "other").status == 2
    assert cli("record", "-o", "recording", "--resume", "-k", "tidy", "--", "true").status == 2
    assert cli("record", "-o", "recording", "--resume", "--", "true").status == 0
    assert len(launches()) == 2
    assert cli("record", "--", "true").status == 0 and counted("recording-2")
    assert files("recording") == before


@pytest.mark.parametrize(
    ("empty", "failing", "flags", "words", "more_runs"),
    [
        ("trace", "", [], "no kernels", 2),
        ("counters", "", [], "matched nothing", 1),
        ("", "trace", [], "exit status 3", 2),
        ("", "counters", [], "exit status 3", 1),
        ("", "", ["-k", "absent"], "absent", 1),
        ("", "", ["-k", "nccl"], "could hang", 1),
        ("", "", ["--set", "absent"], "absent", 1),
    ],
)
@pytest.mark.slow
def test_a_failure_says_how_to_go_on(empty, failing, flags, words, more_runs, monkeypatch):
    program = ["sh", "-c", 'test "$FAKE_STEP" != "$FAILING" || exit 3']
    with monkeypatch.context() as patch:
        patch.setenv("FAKE_EMPTY", empty)
        patch.setenv("FAILING", failing)
        done = cli("record", "-o", "run 1", *flags, "--", *program)
    assert done.status == 2 and words in done.stderr and not counted("run 1")
    assert empty == "trace" or "25 dispatches" in cli("report", "run 1").stdout
    runs = len(launches())
    again = cli(*going_on(done.stderr))
    assert again.status == 0 and "25 dispatches" in again.stdout and "smooth" in counted("run 1")
    assert len(launches()) == runs + more_runs


@pytest.mark.parametrize(
    ("variable", "setting", "words", "runs"),
    [
        ("FAKE_LACKS", "--att", "no --att", 2),
        ("FAKE_LACKS", "--att --pmc --marker-trace", "no --pmc", 1),
        ("LD_LIBRARY_PATH", "", "librocprof-trace-decoder.so is not in", 2),
    ],
)
@pytest.mark.slow
def test_what_the_installation_cannot_do_is_skipped(variable, setting, words, runs, monkeypatch):
    Path("rocm/lib/rocprofiler-sdk").mkdir(parents=True)
    monkeypatch.setenv(variable, setting)
    done = cli("record", "--code", "--", "true")
    assert done.status == 0 and words in done.stderr and len(launches()) == runs


@pytest.mark.slow
def test_an_empty_thread_trace_keeps_the_counters():
    done = cli("record", "-o", "run1", "--code", "--", "true")
    assert (
        done.status == 2 and "No thread trace" in done.stderr and "Kept: trace, counter pass" in done.stderr
    )


@pytest.mark.slow
def test_the_program_gets_the_users_streams_and_environment():
    Path("input").write_text("typed\n")
    program = ["sh", "-c", "cat; echo complaint >&2; cp /proc/$$/environ environ"]
    given = environment(LANG=None, _RJEM_MALLOC_CONF=None, SHLVL=None)
    command = after("ulimit -v 8000000", ["env", "-i", *map("=".join, given.items()), *WAVESCOPE])
    done = subprocess.run(
        after("exec <input", [*command, "record", "--threads", "1", "--", *program]),
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith("typed\ntyped\nrecording") and done.stderr.count("complaint") == 2
    seen = dict(each.split("=", 1) for each in Path("environ").read_text().split("\0") if each)
    assert seen == {**given, "FAKE_STEP": "counters"}


@pytest.mark.parametrize("way", ["keyboard", "process", "group", "wrapped"])
@pytest.mark.slow
def test_a_signal_reaches_the_program_once_and_is_waited_for(way):
    Path("hold").touch()
    Path("app.py").write_text(PATIENT)
    wrapper = ["sh", "-c", '"$@"; :', "-"] if way == "wrapped" else []
    with terminal([*WAVESCOPE, "record", "-o", "run1", "--", *wrapper, sys.executable, "app.py"]) as screen:
        screen.expect(b"ready")
        if way == "keyboard":
            screen.send(b"\x03")
        else:
            (os.killpg if way == "group" else os.kill)(screen.process.pid, signal.SIGTERM)
        assert screen.status() == (130 if way == "keyboard" else 143)
    assert Path("heard").read_text() == "1" and not counted("run1")
    Path("hold").unlink()
    assert cli(*going_on(screen.output.decode().strip())).status == 0 and len(launches()) == 3


@pytest.mark.slow
def test_a_program_that_ignores_its_time_limit_is_killed(monkeypatch):
    monkeypatch.setattr("wavescope.tui.process.program.GRACE_SECONDS", 0.2)
    hanging = 'test "$FAKE_STEP" = trace || { trap "" TERM; sleep 600 & echo $! >pid; wait; }'
    done = cli("record", "-o", "run1", "--timeout", "2", "--", "sh", "-c", hanging)
    assert done.status == 2 and "longer than --timeout" in done.stderr and "Kept: trace." in done.stderr
    state = subprocess.run(["cat", f"/proc/{int(Path('pid').read_text())}/stat"], capture_output=True).stdout
    assert state.split()[2:3] in ([], [b"Z"])


@pytest.mark.slow
def test_a_daemon_of_the_program_vanishes_when_it_ends():
    script = "pid=$(sleep 0.1 >/dev/null & echo $!); while kill -0 $pid 2>/dev/null; do sleep 0.05; done"
    assert cli("record", "--timeout", "20", "--", "sh", "-c", script).status == 0


@pytest.mark.slow
def test_a_dry_run_refuses_to_resume_with_another_program():
    cli("record", "-o", "run1", "-k", "absent", "--", "true")
    assert "--pmc" in cli("record", "-o", "run1", "--resume", "--dry-run", "--", "true").stdout
    other = cli("record", "-o", "run1", "--resume", "--dry-run", "--", "false")
    assert other.status == 2 and "another program" in other.stderr


def test_a_folder_may_look_like_an_unknown_users_home():
    assert "/~nonesuch/trace" in cli("record", "-o", "~nonesuch", "--dry-run", "--", "true").stdout


def test_a_launcher_that_cannot_be_run_says_how_to_go_on():
    Path("plain").write_text("true\n")
    Path("plain").chmod(0o755)
    done = cli("record", "--launcher", "./plain", "--", "true")
    assert done.status == 2 and "Exec format error" in done.stderr and going_on(done.stderr)


@pytest.mark.slow
def test_processes_that_outlive_the_program_are_told(monkeypatch):
    monkeypatch.setenv("FAKE_EMPTY", "trace")
    done = cli("record", "--", "sh", "-c", "sleep 60 >/dev/null 2>&1 & echo $! >pid")
    os.kill(int(Path("pid").read_text()), signal.SIGKILL)
    assert "processes that it started still run" in done.stderr


@pytest.mark.slow
def test_a_chip_without_counters_for_a_cause_is_only_traced(monkeypatch):
    monkeypatch.setenv("FAKE_CHIP", "gfx1250")
    done = cli("record", "--", "true")
    assert done.status == 0 and len(launches()) == 1 and "rocprofv3 lacks the counters" in done.stderr
    assert "wavescope record" not in done.stdout


def test_the_record_tab_offers_no_thread_trace_that_the_profiler_lacks(monkeypatch):
    monkeypatch.setenv("FAKE_LACKS", "--att")
    page = cli("report", "--demo", "--view", "plan").stdout
    assert "has no --att" in page and "rocprofv3 --att" not in page and "--code" not in page
