"""`wavescope report` into files and other formats."""

import csv
import io
import json
import os
import resource
import subprocess
import sys

import polars as pl
import pytest
from support.cli import cli
from support.exports import NAMES, write_profile

from wavescope.metrics.export import frames

TABLES = ("metrics", "kernels", "findings", "dispatches", "roofline", "ceilings")


@pytest.fixture
def profile(tmp_path):
    return write_profile(tmp_path / "run")


def rows(outcome):
    assert outcome.status == 0, outcome.stderr
    return list(csv.DictReader(io.StringIO(outcome.stdout)))


def process(*arguments, **more):
    command = [sys.executable, "-m", "wavescope", "report", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=False, **more)


@pytest.mark.slow
def test_csv_holds_the_metrics_of_the_json_and_warns_on_stderr():
    outcome, document = (cli("report", "--demo", "-k", 0, "--format", form) for form in ("csv", "json"))
    found = [(row["key"], float(row["value"]) if row["value"] else None) for row in rows(outcome)]
    assert found == [(metric["key"], metric["value"]) for metric in document.json["metrics"]]
    assert "synthetic" in outcome.stderr


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.slow
def test_a_table_is_the_same_in_every_format(table, tmp_path):
    metrics = ["-b", "l2.hit_rate"] if table in ("metrics", "kernels", "dispatches") else []
    asked = "report", "--demo", *metrics, "--table", table
    for ending in ("csv", "json", "parquet", "md", "txt"):
        assert cli(*asked, "-o", tmp_path / f"t.{ending}").status == 0
    frame = pl.read_parquet(tmp_path / "t.parquet")
    assert frame.height and frame.to_dicts() == json.loads((tmp_path / "t.json").read_text())["rows"]
    assert pl.read_csv(tmp_path / "t.csv", infer_schema=False).shape == frame.shape
    assert sum(line[:1] == "|" for line in (tmp_path / "t.md").read_text().splitlines()) == frame.height + 2
    assert len((tmp_path / "t.txt").read_text().splitlines()) > frame.height


def test_dispatches_in_many_batches(profile, tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "BATCH_CELLS", 50)
    asked = "report", profile, "--device", "mi300x", "--per-dispatch", "-b", "l2.hit_rate"
    cli(*asked, "-o", tmp_path / "d.parquet")
    expected = pytest.approx([10, 20, 30, 40])
    assert [float(row["l2.hit_rate"]) for row in rows(cli(*asked, "--format", "csv"))] == expected
    assert [row["l2.hit_rate"] for row in cli(*asked, "--format", "json").json["rows"]] == expected
    assert pl.read_parquet(tmp_path / "d.parquet")["l2.hit_rate"].to_list() == expected


def test_names_stay_text(profile, tmp_path):
    assert rows(cli("report", profile, "--list-stats", "--format", "csv"))[0]["name"] == "'=1+2"
    for ending in ("csv", "json", "md", "txt"):
        cli("report", profile, "--list-stats", "-o", tmp_path / f"k.{ending}")
        assert not {"\x1b", "\x9b"} & set((tmp_path / f"k.{ending}").read_text())
    table = [line for line in (tmp_path / "k.md").read_text().splitlines() if line.startswith("|")]
    assert [line.replace("\\|", "").count("|") for line in table] == [8] * (len(NAMES) + 2)


@pytest.mark.slow
def test_markdown_is_a_report():
    text = cli("report", "--demo", "-b", "2.1", "--format", "markdown").stdout
    headings = [line for line in text.splitlines() if line.startswith("## ")]
    assert headings[:3] == ["## The whole run", "## Kernels", "## Findings"]
    assert [heading.split()[1] for heading in headings[3:14]] == [str(number) for number in range(11)]
    assert headings[-2:] == ["## 2.1 System speed of light", "## Warnings"]
    findings = cli("report", "--demo", "--format", "json").json["findings"]
    listed = text.partition("## Findings")[2].partition("\n## ")[0]
    assert findings and all(finding["title"] in listed for finding in findings)


def test_a_given_format_wins_over_the_ending(profile, tmp_path):
    cli("report", profile, "--format", "text", "-o", tmp_path / "r.csv")
    assert (tmp_path / "r.csv").read_text() == cli("report", profile).stdout


@pytest.mark.slow
def test_stdout_is_utf_8_in_any_locale(profile):
    done = process(
        profile, "--list-stats", "--format", "csv", env=os.environ | {"PYTHONIOENCODING": "latin-1"}
    )
    assert "kärna_核" in done.stdout.decode()


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("no/r.csv", "no folder"),
        (".", "a folder"),
        ("run/pmc_perf.csv", "an input"),
        ("run/sub/sysinfo.csv", "part of the profile"),
    ],
)
def test_refused_targets(profile, tmp_path, target, cause):
    (profile / "sub").mkdir()
    before = set(tmp_path.rglob("*"))
    status, stdout, stderr = cli("report", profile, "-o", tmp_path / target)
    assert (status, stdout, stderr.count("\n")) == (2, "", 1) and cause in stderr
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("name", ["d.csv", "d.parquet"])
@pytest.mark.slow
def test_a_write_that_runs_out_of_room_loses_nothing(tmp_path, name):
    (tmp_path / name).write_text("kept")
    done = process(
        *("--demo", "--no-cache", "--per-dispatch", "-o", tmp_path / name),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        # Python 3.11 would keep bytecode cut at the limit, and every later process would fail to import it.
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1) and b"Cannot write" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


@pytest.mark.parametrize(
    "flags",
    [
        "--format parquet",
        "--list-stats --per-dispatch",
        "--view memory --format csv",
        "--table findings -b l2.hit_rate --format csv",
    ],
)
def test_flags_that_do_not_go_together(flags):
    status, stdout, stderr = cli("report", "--demo", *flags.split())
    assert (status, stdout, stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("name", ["chart.svg", "table.XLSX"])
@pytest.mark.slow
def test_text_is_not_passed_off_as_another_format(name, tmp_path):
    outcome = cli("report", "--demo", "-o", tmp_path / name)
    assert outcome.status == 2 and "cannot write" in outcome.stderr and not (tmp_path / name).exists()
    assert cli("report", "--demo", "--format", "text", "-o", tmp_path / name).status == 0


def test_json_says_that_it_holds_no_picture():
    outcome = cli("report", "--demo", "--view", "memory", "--format", "json")
    assert (outcome.status, outcome.stdout) == (2, "") and "Drop --view" in outcome.stderr
