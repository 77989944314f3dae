"""An output may go anywhere but over an input, and changes nothing in what a folder opens as."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from support import code, layouts, rocprofv3, traces
from support.cli import cli
from support.runs import make_run, write_wide

from wavescope.metrics.support.files import settings_folder
from wavescope.tui.views import TABLES


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b"):
        write_wide(make_run(), Path(name))


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


def assert_kept(file, *command):
    """Under its own name, and through both kinds of link."""
    before = file.read_bytes()
    soft, hard = Path("soft"), Path("hard")
    soft.symlink_to(file.absolute())
    hard.hardlink_to(file)
    for name in (file, soft, hard):
        outcome = cli(*command, "-o", name)
        assert outcome.status == 2 and "Cannot write" in outcome.stderr, (name, outcome.stderr)
        assert file.read_bytes() == before
    soft.unlink()
    hard.unlink()


@pytest.mark.parametrize(
    "command",
    ["report a", "report a/pmc_perf.csv", "diff a b", "diff b a", "sweep b a", "analyze -p a",
     "report b --baseline a", "plan --missing-from a", "analyze -p a --list-metrics gfx90a --format text"],
)  # fmt: skip
@pytest.mark.slow
def test_the_files_of_a_profile_are_kept_read_or_not(command):
    put("a/roofline.csv", "device,HBMBw\n0,1000\n")
    put("a/perfmon/first.txt", "pmc: SQ_WAVES\n")
    put("a/log.txt", "profiling")
    put("a/old.csv", "Dispatch_ID,Kernel_Name\n")
    for file in list(Path("a").rglob("*.*")):
        assert_kept(file, *command.split())


@pytest.mark.parametrize(
    "command", ["report a", "report --demo", "sweep a b", "analyze --list-metrics gfx90a", "plan"]
)
@pytest.mark.slow
def test_settings_and_metric_files_are_kept(command):
    own = "metrics:\n  mine.one: {name: One, formula: ns, unit: ns}\n"
    for file in (put("conf/m.yaml", own), put(settings_folder() / "settings.yaml", "pins: []\n")):
        assert_kept(file, *command.split(), "--config-dir", "conf")


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="needs /dev/shm")
@pytest.mark.parametrize("command", ["report a", "plan --missing-from a"])
def test_a_link_in_shared_memory_is_no_stream(command):
    file = Path("a/pmc_perf.csv").absolute()
    before = file.read_bytes()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        (link := Path(folder, "latest")).symlink_to(file)
        assert "it is an input" in cli(*command.split(), "-o", link).stderr
    assert file.read_bytes() == before


def test_code_and_its_sources_are_kept():
    assert_kept(put("k.s", code.listing().decode()), "report", "a", "--with", "k.s")
    code.write_folder(Path("att"), file="/src/k.inc")
    source = put("moved/k.inc", "int x;\n" * 50)
    others = [put("att/se0_sm0_sl0_wv9.json", "{}"), put("att/source_0_k.inc", "int x;\n")]
    for file in (source, Path("att/code.json"), *others):
        assert_kept(file, "report", "att", "--source", "moved", "--format", "text")
    for _ in range(2):
        assert cli("report", "att", "--source", ".", "-o", "report.md").status == 0


@pytest.mark.parametrize(("name", "view"), [("k.hip", "compiled"), ("k.template", "code")])
def test_the_sources_of_a_builds_last_file_are_kept(name, view):
    for number in range(20):
        put(f"build/{number}.s", code.listing(name=f"other{number}").decode())
    put("build/last.s", code.listing().decode().replace("k.hip", name))
    source = put(f"moved/{name}", "int x;\n" * 50)
    outcome = cli("report", "build", "-k", "chase", "--view", view, "--source", "moved", "-o", source)
    assert outcome.status == 2 and source.read_text() == "int x;\n" * 50


@pytest.mark.parametrize("name", ["sysinfo.csv", "roofline.csv", "pmc_perf_9.csv", "1_kernel_trace.csv"])
def test_a_new_file_cannot_join_the_profile(name):
    Path("a/sysinfo.csv").unlink()
    assert "part of the profile" in cli("report", "a", "-o", f"a/{name}").stderr
    assert not Path("a", name).exists()
    assert cli("report", "a", "-o", name).status == 0


WRITERS = {
    **{name: lambda to, of=of: layouts.write(of(make_run()), to) for name, of in layouts.LAYOUTS.items()},
    "rocprofv3": lambda to: rocprofv3.write_csvs(make_run(), to / "7"),
    "rocpd": lambda to: rocprofv3.write_rocpd(make_run(), to / "7"),
    "torch": lambda to: traces.write_torch(to / "trace.json", traces.training()),
    "thread-trace": lambda to: code.write_folder(to / "ui_output_agent_1_dispatch_1"),
}
TURNS = 3


@pytest.mark.parametrize("layout", WRITERS)
@pytest.mark.slow
def test_exports_can_be_repeated_and_leave_the_folder_as_it_opens(layout):
    (folder := Path("run")).mkdir()
    WRITERS[layout](folder)
    before = cli("report", folder, "--format", "json").json
    tables = dict.fromkeys(("kernels", "metrics", "findings", *TABLES))
    exports = [(f"my-{table}.csv", "report", folder, "--table", table) for table in tables]
    exports += [(f"kernels.{end}", "report", folder, "--list-stats") for end in ("csv", "md", "parquet")]
    exports += [(name, "report", folder) for name in ("report.json", "results.json", "report.txt", "out")]
    exports += [(f"diff.{end}", "diff", folder, folder) for end in ("csv", "json")]
    exports += [("sweep.csv", "sweep", folder), ("plan.json", "plan", "--missing-from", folder)]
    # The layouts take turns, so that each export meets several of them.
    exports = exports[list(WRITERS).index(layout) % TURNS :: TURNS]
    for name, *command in exports:
        if cli(*command, "-o", name).status == 0:
            shutil.move(name, folder / name)
            again = cli(*command, "-o", folder / name)
            assert again.status == 0, (name, again.stderr)
    assert sum((folder / name).exists() for name, *_ in exports) >= 3
    assert cli("report", folder, "--format", "json").json == before


@pytest.mark.slow
def test_listing_metrics_keeps_what_with_names():
    assert_kept(put("k.s", "listing"), "analyze", "-p", "a", "--with", "k.s", "--list-metrics", "gfx90a")


def test_a_plan_among_metric_files_is_not_read_as_one():
    put("conf/mine.yaml", "metrics: {my.twice: {formula: 2 * ns}}")
    assert cli("plan", "--all", "--config-dir", "conf", "-o", "conf/p.json").status == 0
    assert Path("conf/p.counters.yaml").exists()
    assert cli("report", "a", "--config-dir", "conf", "-b", "my.twice").status == 0


def test_the_printed_command_keeps_what_with_added():
    said = cli("plan", "--missing-from", "a", "--with", "b", "--all", "-o", "p.json").stderr
    assert "wavescope ./a --with ./b --with p-passes" in said
