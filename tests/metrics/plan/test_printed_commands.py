"""The commands that we print, pasted into a shell that has rocprofv3's real launchers and regex engine."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import pytest
from support.cli import cli
from support.traces import training, write_torch

ROOT = Path(__file__).resolve().parents[3]
VERSIONS = ["7.0", "7.2", "7.14"]
# It stands in for both mpirun and srun.
LAUNCHER = """#!/bin/sh
[ "$1" = -n ] && shift 2
PMI_RANK=0 "$@" & first=$!
PMI_RANK=1 "$@" && wait $first
"""
STD_REGEX = """#include <iostream>
#include <regex>
int main(int count, char** words) {
    std::regex pattern(words[1]);
    for (int i = 2; i < count; i++) std::cout << std::regex_search(words[i], pattern) << "\\n";
}
"""


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture(scope="session")
def rocm(shared, tmp_path_factory):
    if not (shutil.which("g++") and (shared / "launchers").is_dir()):
        pytest.skip("needs g++ and rocprofv3's launchers in ../shared")
    folder = tmp_path_factory.mktemp("rocm")
    with subprocess.Popen([shared / "launchers/make.sh", folder]) as build:
        compiler = ["g++", "-x", "c++", "-", "-o", folder / "std-matches"]
        subprocess.run(compiler, input=STD_REGEX, text=True, check=True)
    assert build.returncode == 0
    for name in ("mpirun", "srun"):
        script(folder / name, LAUNCHER)
    return folder


def on(*versions):
    """The launchers that a test's shell has, in turn. A scenario takes seconds, so most get one."""
    return pytest.mark.parametrize("shell", versions, indirect=True)


@pytest.fixture
def shell(request, rocm, shared, tmp_path, monkeypatch):
    """Runs a command in a working folder in which ./app and ./your_app replay a recorded program."""
    monkeypatch.chdir(tmp_path)
    engine = rocm / ("std-matches" if request.param == "7.0" else "matches")
    replay = shlex.join(map(str, [shared / "launchers/replay.py", engine]))
    for name in ("app", "your_app"):
        script(tmp_path / name, f"#!/bin/sh\nexec {replay}\n")
    monkeypatch.setenv("PATH", f"{rocm / request.param / 'bin'}:{rocm}:{os.environ['PATH']}")

    def run(command):
        done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
        assert done.returncode == 0, (command, done.stderr)

    return run


def commands_in(text):
    lines = text.replace("\\\n", "").splitlines()
    return [line.strip() for line in lines if re.match(r" +(rocprofv3|mpirun|wavescope) ", line)]


def follow(shell, text):
    """Runs every command in the text. The last opens the result, and its arguments are returned."""
    *steps, last = commands_in(text)
    for command in steps:
        assert "../" not in command
        if command.startswith("wavescope record"):  # the alternative to the steps
            assert cli("record", "--dry-run", *shlex.split(command)[2:]).status == 0
        elif command.startswith("wavescope"):
            assert cli(*shlex.split(command)[1:]).status == 0
        else:
            shell(command)
    return shlex.split(last)[1:]


def causes(*opened):
    listed = cli("report", *opened, "--format", "json")
    assert listed.status == 0, listed.stderr
    found = [kernel["cause"] for kernel in listed.json["kernels"][:2]]
    return [cause["id"] + ("?" if cause["likely"] or cause["doubts"] else "") for cause in found]


def record_trace(shell, launcher=""):
    shell(f"{launcher} rocprofv3 --kernel-trace --output-format csv -d trace -- ./app")


def assert_thread_trace(*opened):
    shown = cli("report", *opened, "--view", "code", "-k", 0)
    assert "Thread trace: micro_tk" in shown.stdout, shown.stderr


@pytest.mark.parametrize(
    ("shell", "launcher"), [*((each, "") for each in VERSIONS), ("7.2", "mpirun -n 2")], indirect=["shell"]
)
@pytest.mark.slow
def test_a_trace_leads_to_a_cause_and_to_a_thread_trace(shell, launcher):
    record_trace(shell, launcher)
    said = cli("plan", "--missing-from", "trace", "--set", "cause", "-k", 0, "-o", "plan.json").stderr
    starts = [command.partition(" --pmc ")[0] for command in commands_in(said)[:-1]]
    assert starts == ["mpirun -n 2 rocprofv3"] if launcher else len(starts) == 1
    assert causes(*follow(shell, said)) == ["mfma?", "unknown"]
    opened = follow(shell, cli("report", "trace", "--view", "code", "-k", 0, columns=50).stdout)
    assert_thread_trace(*opened)
    assert_thread_trace(opened[-1])
    assert "-d att-out-2" in cli("report", "trace", "--view", "code", "-k", 0, columns=200).stdout


@pytest.mark.slow
@on("7.14")
def test_the_plan_view_records_its_kernel_and_leaves_the_profile_as_it_was(shell, monkeypatch):
    record_trace(shell)
    shutil.copy("your_app", "trace")
    monkeypatch.chdir("trace")
    before = cli("report", ".", "--format", "json").json
    view = ("report", ".", "--view", "plan", "-k", 0)
    first = follow(shell, cli(*view, columns=60).stdout)
    assert causes(*first) == ["mfma?", "unknown"]
    assert_thread_trace(*first)
    follow(shell, cli("report", ".", "--view", "code", "-k", 0).stdout)
    assert cli("report", ".", "--format", "json").json == before
    assert shlex.split(commands_in(cli(*view).stdout)[-1])[-1] != first[-1]


@pytest.mark.slow
@on("7.0")
def test_record_counts_only_its_own_kernel(shell):
    record_trace(shell)
    shortcut, count, *_ = commands_in(cli("report", "trace", "--view", "plan", "-k", 1).stdout)
    assert cli(*shlex.split(shortcut)[1:]).status == 0
    assert causes("run1") == ["unknown", "mfma"]
    shell(count)
    assert causes("trace", "--with", "plan-passes") == ["unknown", "mfma"]


@pytest.mark.slow
@on("7.2")
def test_record_adds_a_thread_trace_and_a_trace_to_counters(shell):
    opened = follow(shell, cli("plan", "--set", "cause", "-o", "first.json").stderr)
    opened = follow(shell, cli("report", *opened, "--view", "plan", "-k", 0).stdout)
    assert_thread_trace(*opened)
    assert "The GPU " in cli("report", *opened, "--view", "run").stdout


@pytest.mark.slow
@on("7.14")
def test_record_leads_from_code_alone_to_a_cause(shell):
    shell("rocprofv3 --att -d att -- ./app")
    opened = follow(shell, cli("report", "att", "--device", "mi325x", "--view", "plan").stdout)
    assert causes(*opened)[0] != "unknown"
    assert_thread_trace(*opened)


@pytest.mark.slow
@on(*VERSIONS)
def test_extra_definitions_are_accepted(shell):
    said = cli("plan", "-b", "occupancy.achieved", "l2.hit_rate", "-o", "my plan.json").stderr
    assert " -E " in said
    assert cli("report", *follow(shell, said)).status == 0


@pytest.mark.slow
@on("7.2")
def test_the_manuals_commands_give_folders_that_open(shell):
    assert cli("plan", "-b", "occupancy.achieved", "-o", "plan.json").status == 0
    Path("counters.txt").write_text("pmc: SQ_WAVES\n")
    text = "\n".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*/*.md")])
    found = sorted(set(re.findall(r"(?:srun |mpirun -n \d+ )?rocprofv3 -[^`\n]* -- \./\w+", text)))
    assert len(found) > 8
    commands = [
        command.replace(" -d ", f" -d {number}/").replace("gather_faces", "micro_tk")
        for number, command in enumerate(found)
    ]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(shell, commands))
    for number, command in enumerate(commands):
        # The replayed GPU has none of a Radeon's counters.
        assert "GL2C" in command or cli("report", number, "--list-stats").status == 0, command


@on(*VERSIONS)
def test_the_flags_in_advice_and_refusals_are_accepted(shell):
    files = [file for part in ("arch", "metrics", "tui") for file in (ROOT / part).rglob("*")]
    text = "\n".join(file.read_text() for file in files if file.suffix in (".py", ".yaml"))
    found = set(re.findall(r"rocprofv3(?: --output-format \w+| --[a-z-]+)+", text))
    assert "rocprofv3 --att" in found
    for start in found:
        shell(f"{start.replace('--pmc', '--pmc SQ_WAVES')} -d out -- true")


TENSILE = "Cijk_Alik_Bljk_BBS_BH_Bias_HA_S_SAV_UserArgs_MT{}_MI16x16x1_SN_LDSB1_GRVWA8_WG{}_8_1_NTA0_WGM{}"
# Each kernel as a profile names it, and then other ways in which rocprofv3 may see it.
KERNELS = [
    ["step(float*)", "step", "step(float*) [clone .kd]"],
    ["step_edge(float*)"],
    ["substep(float*)"],
    ["void ns::fill<float, 4>(float*)"],
    ["void ns::fill<float, 40>(float*)"],
    ["void ns::fill<Pair<Of<int> > >(int*)", "void ns::fill<Pair<Of<int>>>(int*)"],
    ["overloaded(int)"],
    ["overloaded(int, float const (&) [3])"],
    ["void a::(anonymous namespace)::hidden<1>(int)"],
    ["void Box<int>::operator()<2>(int) const"],
    ["void apply<&operator|, main::{lambda(int)#1}>(int)"],
    ["void apply<&operator+, main::{lambda(int)#2}>(int)"],
    ["_Z6halvedPf", "_Z6halvedPf.kd", "halved(float*)"],
    ["_Z9not a symbol"],
    ["triton_poi_fused_add_1", "triton_poi_fused_add_1.kd"],
    ["triton_poi_fused_add_10"],
    ["Cijk_Ailk_Bljk_SB_MT64x64x16"],
    ["Cijk_Ailk_Bljk_SB_MT64x64x16_WG16"],
    [TENSILE.format("256x256x64", 32, 8)],
    [TENSILE.format("256x256x64", 32, 8) + "_TLDS1", TENSILE.format("256x256x64", 32, 8) + "_TLDS1.kd"],
    [TENSILE.format("256x256x64", 16, 8)],
    [TENSILE.format("256x256x64", 32, 80)],
    [TENSILE.format("256x256x640", 32, 8)],
    ["void at::vectorized_elementwise_kernel<4, at::native::FillFunctor<float>, Array<char*, 1> >(int)"],
    ["void at::vectorized_elementwise_kernel<4, at::native::FillFunctor<int>, Array<char*, 1> >(int)"],
    [".omp_outlined.$1\\x^"],
    ["-größe's"],
]


@pytest.mark.slow
def test_a_filter_matches_its_kernel_alone_in_both_engines(rocm, tmp_path):
    path = tmp_path / "1_kernel_trace.csv"
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["Kind", "Agent_Id", "Dispatch_Id", "Kernel_Name", "Start_Timestamp", "End_Timestamp"])
        for n, (name, *_) in enumerate(KERNELS, 1):
            table.writerow(["KERNEL_DISPATCH", 1, n, name, n * 10**6, n * 10**6 + 9000 - n])
    names = [name for spellings in KERNELS for name in spellings]
    plan = ("plan", "--missing-from", path, "--device", "mi300x", "-b", "SQ_WAVES", "-k")
    for chosen in [*([n] for n in range(len(KERNELS))), [0, 3, 12, 14]]:
        pattern = cli(*plan, *chosen).json["jobs"][0]["kernel_include_regex"]
        assert len(pattern) <= 70 * len(chosen), pattern
        for engine in ("matches", "std-matches"):
            verdicts = subprocess.check_output([rocm / engine, pattern, *names], text=True).split()
            matched = [name for name, verdict in zip(names, verdicts, strict=True) if verdict == "1"]
            assert matched == [name for n in chosen for name in KERNELS[n]], (engine, pattern)


@pytest.mark.slow
def test_collectives_are_never_counted_and_a_lone_launch_is_not_skipped(tmp_path):
    path = tmp_path / "1_kernel_trace.csv"
    names = ["often", "often", "once", "ncclDevKernel_Generic"]
    rows = [f"KERNEL_DISPATCH,1,{n},{name},{n}000000,{n}500000" for n, name in enumerate(names, 1)]
    path.write_text("\n".join(["Kind,Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp", *rows]))
    plan = ("plan", "--missing-from", path, "--device", "mi300x", "-b", "SQ_WAVES")
    assert "nccl" in cli(*plan).json["jobs"][0]["kernel_exclude_regex"]
    (job,) = cli(*plan, "-k", "often", "nccl").json["jobs"]
    assert (job["kernel_include_regex"], job["kernel_iteration_range"]) == (r"(\W|^)often(\W|$)", "2-6")
    assert cli(*plan, "-k", "once").json["jobs"][0]["kernel_iteration_range"] == "1-5"
    refused = cli(*plan, "-k", "nccl")
    assert refused.status == 2 and "could hang" in refused.stderr
    kernels = cli("report", path, "--device", "mi300x", "--format", "json").json["kernels"]
    commands = {kernel["name"]: kernel["cause"]["command"] for kernel in kernels}
    assert commands["often"] == "wavescope record -o run1 -- ./your_app" and not commands[names[-1]]


def test_code_alone_leads_to_a_recording(shared):
    cases = shared / "cases/outside"
    assert (
        "wavescope record -o run1 -k step_cells" in cli("report", cases / "att-out", "--view", "plan").stdout
    )
    said = cli("plan", "--missing-from", cases / "cu-mode.s", "--set", "cause").stderr
    assert shlex.split(commands_in(said)[-1]) == [
        "wavescope",
        "plan-passes",
        "--with",
        str(cases / "cu-mode.s"),
    ]


def test_a_thread_trace_opens_beside_its_database_without_dispatches(shared):
    cases = shared / "cases/outside"
    for opened in ([cases / "att-out"], [cases / "filter", "--with", cases / "att-out"]):
        assert "Thread trace: step_cells" in cli("report", *opened).stdout
    assert "no dispatches" in cli("report", cases / "att-out/node1/77_results.db").stderr


def test_a_merged_database_of_ranks_gets_a_launch_for_each_pass(shared):
    outcome = cli("plan", "--missing-from", shared / "cases/outside/two-ranks.db", "--set", "cause")
    launches = commands_in(outcome.stderr)[:-1]
    planned = [" ".join(job["pmc"]) for job in outcome.json["jobs"]]
    assert [each.partition(" -d ")[0] for each in launches] == [
        f"mpirun -n 2 rocprofv3 --pmc {counters}" for counters in planned
    ]


def lone_kernel(folder, workgroups):
    path = folder / "1_kernel_trace.csv"
    sizes = ",".join(f"{kind}_Size_{axis}" for kind in ("Workgroup", "Grid") for axis in "XYZ")
    header = f"Kind,Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp,{sizes}"
    path.write_text(f"{header}\nKERNEL_DISPATCH,1,1,lone,1000,9000000,64,1,1,{64 * workgroups},1,1\n")
    return path


@pytest.mark.parametrize(
    ("device", "workgroups", "mask"),
    [("mi300x", 303, "0xffffffff"), ("mi300x", 304, None), ("mi210", 50, "0xff")],
)
def test_a_small_grid_is_traced_on_every_shader_engine(tmp_path, device, workgroups, mask):
    page = cli("report", lone_kernel(tmp_path, workgroups), "--device", device, "--view", "plan").stdout
    (words,) = (shlex.split(line) for line in commands_in(page) if "--att" in line)
    assert dict(pairwise(words)).get("--att-shader-engine-mask") == mask


def test_a_lone_rank_needs_no_launcher(tmp_path):
    write_torch(tmp_path / "trace.json", training())
    trace = json.loads((tmp_path / "trace.json").read_text()) | {"distributedInfo": {"rank": 0}}
    (tmp_path / "trace.json").write_text(json.dumps(trace))
    said = cli("report", tmp_path, "--device", "mi300x", "--view", "plan").stdout
    assert "wavescope record" in said and "mpirun" not in said


def test_advice_never_holds_the_recorded_command(tmp_path):
    path = lone_kernel(tmp_path, 1000).rename(tmp_path / "pmc_perf.csv")
    (tmp_path / "sysinfo.csv").write_text("gpu_model,gpu_arch,command\nMI300X,gfx942,./app --token hunter2\n")
    for form in ("text", "markdown", "json"):
        said = cli("report", path.parent, "--format", form).stdout
        assert "hunter2" not in said and "./your_app" in said
    page = cli("report", path.parent, "--view", "plan").stdout
    assert "./app --token hunter2" in page and "come from the profile" in page
