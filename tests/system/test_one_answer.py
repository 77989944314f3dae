"""One question has one answer: in every format, in any order of asking, with or without the cache."""

import csv
import io
import json
import random
import re

import pytest
from support.cli import cli
from support.code import write_stats
from support.runs import make_run, write_wide
from support.small import before_and_after
from support.traces import launched, training, write_csvs, write_torch

import wavescope
from wavescope.metrics.export.tables import TABLES
from wavescope.metrics.readers.finding import discover

COLLECTIONS = ("profiles", "traces", "instructions", "causes", "rdna", "cases/design")
WITHOUT_PROFILES = ("no-dispatches", "expected")
# Laying out longer tables for reading takes too long.
MOST_READ = 1000
# A synthetic input is asked for everything. The many shared ones take turns, with this many tables each.
TABLES_IN_TURN = 2
FOR_READING = ("text", "markdown")


def idle_run(folder):
    """The host launches a kernel of 100 µs each millisecond, so the GPU is idle for 90% of the run."""
    events = [e for n in range(40) for e in launched("axpy", 1000 * n + 20, 100, n + 1, called=1000 * n + 10)]
    return write_csvs(folder, events)


def cut_calls(folder):
    calls = idle_run(folder) / "9_hip_api_trace.csv"
    calls.write_bytes(calls.read_bytes()[:-40])
    return folder


def counters(folder):
    write_wide(make_run(), folder)
    return folder


def torch_trace(folder):
    write_torch(folder / "trace.json", training())
    return folder


def thread_trace(folder):
    write_stats(folder / "stats_ui_output_agent_1_dispatch_1.csv")
    return folder


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def identities(findings):
    return [(each["level"], each["kernel"], each["rank"], each["gpu"], each["rule"]) for each in findings]


def warnings_of(profile):
    return [{"code": each.code, "message": each.message} for each in profile.warnings]


def plain_words(text):
    return " ".join(text.replace("\\", "").split())


def assert_people_see_the_rows(asked, frame):
    """Text and Markdown have a line for each row, in the frame's order."""
    if frame.is_empty() or frame.height > MOST_READ:
        return
    markdown = cli(*asked, "--format", "markdown").stdout
    text = cli(*asked, columns=5000).stdout
    # Each table has one rule, and one line of titles above it.
    rules = len(re.findall(r"(?m)^\| ---", markdown))
    assert len(re.findall(r"(?m)^\|", markdown)) - 2 * rules == frame.height, asked
    naming = next((each for each in ("title", "label", "name", "text") if each in frame.columns), None)
    # The metrics' names are shortened under their parents.
    naming = "id" if "key" in frame.columns else naming
    for printed in (plain_words(markdown), plain_words(text)) if naming else ():
        at = 0
        for cell in frame[naming].drop_nulls():
            at = printed.find(plain_words(cell)[:30], at) + 1
            assert at, (asked, cell)


def assert_tables_agree(path, profile, names, most):
    """Every table is compared as CSV and read by people. JSON shares their frame, so it takes turns."""
    has_seen_empty, compared = False, 0
    for place, name in enumerate(names):
        if compared == most:
            break
        # With no metric named, the command adds them all to the dispatches, and the API adds none.
        metrics = ["kernel.time"] if name == "dispatches" else []
        frame = profile.table(name, *metrics)
        # Most inputs lack most tables. The order differs by input, so each is still asked for somewhere.
        if frame.is_empty() and has_seen_empty:
            continue
        has_seen_empty |= frame.is_empty()
        compared += not frame.is_empty()
        asked = "report", path, "--table", name, *(["-b", *metrics] if metrics else [])
        printed = cli(*asked, "--format", "csv")
        if printed.status == 2:
            assert frame.is_empty(), (path, name, printed.stderr)
            continue
        assert printed.stdout == wavescope.to_csv(frame), (path, name)
        if place % 3 == 0:
            rows = cli(*asked, "--format", "json", *["--no-cache"] * (place == 0)).json["rows"]
            assert rows == json.loads(frame.write_json()), (path, name)
        if compared == 1 or not most:
            assert_people_see_the_rows(asked, frame)


def assert_one_answer(path, seed, in_turn=False):
    """Asks for the tables in a seeded order. `in_turn` leaves the other tables and formats to other seeds."""
    report = cli("report", path, "--format", "json", "--no-cache").json
    if not in_turn:
        assert warnings_of(wavescope.open(path, cache=False)) == report["warnings"], path
    profile, names = wavescope.open(path), random.Random(seed).sample(list(TABLES), len(TABLES))
    assert warnings_of(profile) == report["warnings"], path
    assert_tables_agree(path, profile, names, TABLES_IN_TURN if in_turn else None)
    assert warnings_of(profile) == report["warnings"], path

    found = report["findings"]
    assert identities(profile.findings().to_dicts()) == identities(found), path
    of_runs = [each for run in report["run"] for each in run["findings"]]
    of_kernels = [each for kernel in report["kernels"] for each in kernel["findings"]]
    assert sorted(map(str, identities(of_runs + of_kernels))) == sorted(map(str, identities(found))), path
    rules = [[each["rule"] for each in kernel["findings"]] for kernel in report["kernels"]]
    assert profile.kernels()["findings"].to_list() == rules, path
    assert [each.rule for each in profile.kernel(0).findings] == rules[0], path
    assert profile.kernel(0).cause.id == profile.kernels()["cause"][0] == report["kernels"][0]["cause"]["id"]
    # Text has to choose what it shows, so it never waits for its turn.
    for form in FOR_READING[: 1 if in_turn and seed % 3 else None]:
        words = plain_words(cli("report", path, "--format", form, columns=200).stdout)
        codes = {each["code"] for each in report["warnings"]}
        assert {code for code in codes if code not in words} == set(), (path, form)
        if codes and (not in_turn or seed % 6 == 0):
            with_metrics = cli("report", path, "--table", "metrics", "--format", form, columns=200).stdout
            assert {code for code in codes if code not in with_metrics} == set(), (path, form)
        # One screen of text may leave out findings, but never a first warning that is worth 1% of the time.
        warned = [each for each in found if each["severity"] == "warn"]
        least = profile.kernels()["total_ns"].sum() / 100
        first = [each for each in warned[:1] if each["stake_ns"] is None or each["stake_ns"] >= least]
        shown = [each["title"] for each in (first if form == "text" else warned)]
        assert [title for title in shown if title[1:] not in words] == [], (path, form)
    assert cli("report", path, "--format", "json").json == report, path
    return report


@pytest.mark.parametrize("write", [counters, torch_trace, idle_run, cut_calls, thread_trace])
@pytest.mark.slow
def test_synthetic_inputs_have_one_answer(tmp_path, write):
    path = write(tmp_path)
    warned = [each for each in assert_one_answer(path, seed=1)["findings"] if each["severity"] == "warn"]
    for form in FOR_READING:
        words = plain_words(cli("report", path, "--format", form, columns=200).stdout)
        assert [each["title"] for each in warned if each["title"][1:] not in words] == [], form


@pytest.mark.parametrize(("write", "name"), [(counters, "dispatches"), (torch_trace, "operators")])
def test_text_and_markdown_have_a_line_for_each_row(tmp_path, write, name):
    frame = wavescope.open(write(tmp_path)).table(name)
    names = frame["label" if name == "dispatches" else "name"]
    markdown = cli("report", tmp_path, "--table", name, "--format", "markdown").stdout
    assert len(re.findall(r"(?m)^\|", markdown)) == frame.height + 2
    lines = cli("report", tmp_path, "--table", name, columns=250).stdout.splitlines()
    assert sum(any(each in line for each in names) for line in lines) == frame.height


@pytest.mark.slow
@pytest.mark.parametrize("collection", COLLECTIONS)
def test_shared_inputs_have_one_answer(shared, collection):
    folders = [each for each in sorted((shared / collection).iterdir()) if each.is_dir()]
    paths = [found.path for each in folders if each.name not in WITHOUT_PROFILES for found in discover(each)]
    assert paths
    for seed, path in enumerate(paths):
        assert_one_answer(path, seed, in_turn=True)


@pytest.mark.slow
@pytest.mark.parametrize("collection", ["awkward", "faults", "reported"])
def test_odd_inputs_have_one_answer_or_one_refusal(shared, collection):
    for seed, path in enumerate(sorted(each for each in (shared / collection).iterdir() if each.is_dir())):
        if cli("report", path, "--table", "kernels", "--format", "csv").status == 2:
            with pytest.raises(wavescope.InputError):
                wavescope.open(path).kernels()
        else:
            assert_one_answer(path, seed, in_turn=True)


def test_a_finding_about_the_run_is_in_every_output(tmp_path):
    profile = wavescope.open(idle_run(tmp_path))
    (row,) = profile.findings().filter(rule="host-bound").to_dicts()
    assert (row["level"], row["kernel"], row["severity"]) == ("run", None, "warn")
    assert row["stake_ns"] == pytest.approx(39 * 900_000, rel=0.03)
    listed = rows_of(cli("report", tmp_path, "--table", "findings", "--format", "csv").stdout)
    assert "host-bound" in [each["rule"] for each in listed]
    markdown = cli("report", tmp_path, "--format", "markdown").stdout
    assert row["title"] in markdown and "None." not in markdown


def test_a_thread_trace_gives_its_kernel_findings_and_a_cause(shared):
    path = shared / "instructions/mi325x-spills"
    kernel = wavescope.open(path).kernel(0)
    assert (kernel.findings[0].rule, kernel.findings[0].level) == ("spills", "code")
    assert (kernel.cause.id, kernel.cause.likely) == ("spills", True)
    assert (
        "spills"
        in rows_of(cli("report", path, "--table", "kernels", "--format", "csv").stdout)[0]["findings"]
    )
    assert cli("report", path, "--format", "json").json["kernels"][0]["findings"][0]["rule"] == "spills"


def test_cut_calls_are_a_warning_from_the_start(tmp_path):
    profile = wavescope.open(cut_calls(tmp_path))
    before = profile.warnings
    profile.trace()
    assert "damaged-file" in [each.code for each in before] and profile.warnings == before


def test_a_comparison_refuses_a_view_that_it_cannot_print(tmp_path):
    base, new = before_and_after(tmp_path)
    status, stdout, stderr = cli("report", new, "--baseline", base, "--view", "roofline")
    assert (status, stdout) == (2, "") and "--view" in stderr


def test_advice_ends_in_its_command(tmp_path):
    cause = wavescope.open(idle_run(tmp_path)).kernel(0).cause
    assert cause.command.startswith("wavescope record -o") and cause.advice.endswith(f": {cause.command}")


def test_the_api_refuses_a_table_or_a_column_that_does_not_exist():
    with pytest.raises(wavescope.InputError, match="Use one of metrics, kernels"):
        wavescope.demo().table("kernel")
    with pytest.raises(wavescope.InputError, match="no columns for metrics"):
        wavescope.demo().table("findings", "l2.hit_rate")
