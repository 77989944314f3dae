"""A flag changes the output or is refused, and each printed row has a name."""

import pytest
from rich.cells import cell_len
from support.cli import cli
from support.code import write_stats
from support.traces import launched, training, write_csvs, write_torch

import wavescope
from wavescope.tui.render.names import shortened


def demo(words):
    return cli("report", "--demo", *words.split(), columns=80)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("asked", "flag"),
    [
        ("--view roofline", "-b 2.1.0"),
        ("--view roofline", "--max-stat-num 1"),
        ("--list-stats", "-b 2.1.0"),
        ("--list-stats --format markdown", "-b 2.1.0"),
        ("--list-stats --format json", "-b 2.1.0"),
        ("--table kernels --format json", "--max-stat-num 1"),
        ("--table findings", "--max-stat-num 1"),
        ("", "--mem-level l2"),
        ("--format markdown", "--roofline-data-type fp16"),
    ],
)
def test_a_flag_changes_the_output(asked, flag):
    changed = demo(f"{asked} {flag}")
    assert changed.status == 0 and changed.stdout != demo(asked).stdout


@pytest.mark.parametrize(
    "words", ["--table findings --all", "--table run --kernel 0", "--format json --mem-level l2"]
)
def test_a_flag_without_a_meaning_is_refused_by_name(words):
    status, stdout, stderr = demo(words)
    assert (status, stdout) == (2, "") and words.split()[2] in stderr


@pytest.mark.parametrize("table", ["findings", "dispatches", "kernels", "gaps"])
def test_a_limit_cuts_any_table(table):
    assert len(demo(f"--table {table} --max-stat-num 2 --format json").json["rows"]) == 2


def test_a_kernel_narrows_the_operators_and_the_gaps(tmp_path):
    write_torch(tmp_path / "trace.json", training())
    kernel = wavescope.open(tmp_path).kernels().row(1, named=True)
    rows = cli("report", tmp_path, "--table", "operators", "-k", 1, "--format", "json").json["rows"]
    assert sum(row["gpu_ns"] for row in rows) == kernel["total_ns"]
    label = demo("--table gaps --format json").json["rows"][0]["next"]
    gaps = cli("report", "--demo", "--table", "gaps", "-k", label, "--format", "json").json["rows"]
    assert {gap["next"] for gap in gaps} == {label}


def test_metric_columns_keep_the_usual_kernel_table():
    assert demo("--table kernels -b 2.1.0").stdout.count("likely matrix cores") == 1


def test_a_time_is_not_headed_as_nanoseconds():
    titles = demo("--table dispatches --max-stat-num 1").stdout.split()
    assert "time" in titles and "ns" not in titles


def test_an_empty_table_says_what_it_needs():
    assert "record_shapes" in demo("--table attention").stdout


def test_wide_characters_are_cut_by_their_cells():
    short = shortened(("核" * 30 + "一", "核" * 30 + "二"), 32).values()
    assert len(set(short)) == 2 and max(map(cell_len, short)) <= 32


@pytest.mark.parametrize(("folder", "is_found"), [("run", False), ("other", True)])
def test_idle_time_is_no_finding_in_the_run_that_was_thread_traced(tmp_path, folder, is_found):
    events = [e for n in range(40) for e in launched("axpy", 1000 * n + 20, 100, n + 1, called=1000 * n + 10)]
    for name in ("run", "other"):
        (tmp_path / name).mkdir()
    run = write_csvs(tmp_path / "run", events)
    write_stats(tmp_path / folder / "stats_ui_output_agent_1_dispatch_1.csv")
    added = ["--with", tmp_path / folder] * is_found
    found = cli("report", run, *added, "--format", "json").json["findings"]
    assert any(each["level"] == "run" for each in found) == is_found
