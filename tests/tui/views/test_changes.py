"""The printed comparison and the explorer's page say the same, and no flag of a comparison is dropped."""

import csv
import io
import json

import pytest

from wavescope.metrics.compare.comparison import Comparison, Side
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.tui import loading
from wavescope.tui.cli import run
from wavescope.tui.render.page import as_text
from wavescope.tui.request import Inputs, Request
from wavescope.tui.views import changes
from wavescope.tui.views.subject import Subject

COUNTERS = ("profiles/v1-laplacian/kernel1", "profiles/v1-laplacian/kernel3")
THREAD_TRACES = ("instructions/mi325x-spills", "instructions/mi325x-gemm-counters/trace")


@pytest.mark.parametrize(("paths", "figure"), [(COUNTERS, "27% faster"), (THREAD_TRACES, "-96.0%")])
@pytest.mark.slow
def test_the_explorer_shows_what_diff_prints_about_a_kernel(shared, capsys, paths, figure):
    base, new = (Side(Evaluator(loading.open_profile(Request(Inputs(path=shared / p))))) for p in paths)
    page = changes.page(Subject(*new, 0, comparison=Comparison(base, new)), 80, 24)
    shown = " ".join(line.plain for line in as_text(page, 80))
    assert run(["diff", *(str(shared / path) for path in paths), "-k", "0"]) == 0
    assert figure in shown and figure in capsys.readouterr().out
    assert "unknown in the baseline" not in shown and "No metric moved" not in shown


@pytest.mark.parametrize("flags", ["--view roofline", "--mem-level l2", "--source .", "--list-stats -b 2"])
def test_a_comparison_refuses_a_flag_that_it_cannot_honour(tmp_path, capsys, flags):
    assert run(["report", str(tmp_path), "--baseline", str(tmp_path), *flags.split()]) == 2
    assert flags.split()[0] in capsys.readouterr().err


def test_the_limit_on_kernels_holds_for_programs_too(shared, capsys):
    words = ["diff", *(str(shared / path) for path in COUNTERS), "--max-stat-num", "2", "--format"]
    run([*words, "json"])
    assert len(json.loads(capsys.readouterr().out)["kernels"]) == 2
    run([*words, "csv"])
    assert [row["kind"] for row in csv.DictReader(io.StringIO(capsys.readouterr().out))].count("kernel") == 2


def test_a_sweep_names_its_runs_by_what_differs(shared, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    run(["sweep", str(shared / "cases/kernel/sweep-names")])
    rows = capsys.readouterr().out.splitlines()[2:6]
    assert all(f"tile{size}" in row for size, row in zip((16, 32, 64, 96), rows, strict=True))


def test_a_thread_traces_finding_can_go(shared, capsys):
    run(["diff", *(str(shared / path) for path in THREAD_TRACES), "--format", "json"])
    assert "spills" in json.loads(capsys.readouterr().out)["kernels"][0]["findings_went"]
