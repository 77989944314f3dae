"""What must lose nothing, and must not crash."""

import signal
import subprocess
import sys

import pytest
from support.cli import cli
from support.explorer import explorer
from support.reading import refusal, report
from support.records import launch, rocprofv3

import wavescope
from wavescope.metrics.names.demangling import demangle_all
from wavescope.tui.settings import read_settings, settings_path


@pytest.mark.parametrize("nickname", ["y", "no", "12:30"])
@pytest.mark.slow
async def test_saving_settings_keeps_the_users_text(nickname):
    settings_path().parent.mkdir(parents=True)
    settings_path().write_text("keys: {down: [n, down], up: y}  # mine\n")
    async with explorer("--demo") as ui:
        await ui.press("A")
        await ui.type(nickname)
    assert "keys: {down: [n, down], up: y}  # mine" in settings_path().read_text()
    assert list(read_settings().nicknames.values()) == [nickname]


def test_a_name_that_would_crash_the_demangler_stays_mangled():
    digits = ["", *"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
    doubling = "_Z1f1AIiiE" + "".join(f"S_IS{n}_S{n}_E" for n in digits[1:31])
    deep, sound = "_Z1f" + "P" * 90_000 + "i", "_Z1f1A" + "S_" * 40
    assert demangle_all([doubling, deep, sound]) == {
        doubling: doubling,
        deep: deep,
        sound: f"f({', '.join('A' * 41)})",
    }


def test_being_terminated_leaves_no_draft(tmp_path):
    program = """
import os, signal, sys
from wavescope.tui.cli import main
from wavescope.tui.render import formats
formats.pieces = lambda *_: (os.kill(os.getpid(), signal.SIGTERM) or b"" for _ in "1")
sys.argv[1:] = ["report", "--demo", "--per-dispatch", "-o", "x.csv"]
main()
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == []


def test_thousands_of_ids_and_overlapping_ranges(tmp_path):
    rocprofv3(tmp_path, trace=[launch(n) for n in range(1, 7001)])
    ids = [*map(str, range(2, 6001, 2)), "1-10", "5-7"]
    assert report(tmp_path, "-b", "7.2.0", "-d", *ids)["selection"]["dispatches"] == 3005
    assert "no dispatch 9000" in refusal(tmp_path, "-d", *ids, "9000")


@pytest.mark.parametrize("name", ["x.tsv", "x.csv.gz", "new/"])
@pytest.mark.parametrize("flags", [(), ("--format", "csv")])
def test_an_output_name_that_promises_something_else_is_refused(tmp_path, name, flags):
    assert cli("report", "--demo", "-o", f"{tmp_path}/{name}", *flags).status == 2
    assert list(tmp_path.iterdir()) == []


def test_every_frame_of_the_api_has_a_way_to_csv():
    demo = wavescope.demo()
    for frame in (demo.kernels(), demo.metrics(2), demo.findings(), demo.compare(demo).kernels()):
        lines = wavescope.to_csv(frame).splitlines()
        assert (lines[0].split(","), len(lines)) == (frame.columns, frame.height + 1)


@pytest.mark.parametrize(
    ("argument", "call"),
    [
        ("path", lambda demo: wavescope.open(None)),
        ("device", lambda demo: wavescope.open(".", device=3)),
        ("more_passes", lambda demo: wavescope.open(".", more_passes=3)),
        ("metric", lambda demo: demo.metric(3)),
        ("metric", lambda demo: demo.kernels(["l2.hit_rate"])),
        ("baseline", lambda demo: demo.compare("x")),
        ("pairs", lambda demo: demo.compare(demo, pairs=[1])),
        ("over_pct", lambda demo: demo.compare(demo).regressions("5")),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(argument, call):
    with pytest.raises(wavescope.InputError, match=f"`{argument}` must be"):
        call(wavescope.demo())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("metrics: {}\n---\nsets: {}\n", "line 2: a second document"),
        ("metrics:\n  a.b:\n    formula: [1, 2\n    unit: x\n", "line 3: expected a ] to close"),
        ("metrics:\n  a.b:\n    about: note: this\n", "line 3: expected no `: ` here"),
        ("metrics:\n  a.b:\n    formula: '1\n", "line 3: expected a quote"),
        ("metrics:\n  a.b:\n    formula: 1\n   unit: x\n", "line 4: expected `name: value`, indented"),
    ],
)
def test_a_yaml_error_gives_the_line_and_what_was_expected(tmp_path, text, words):
    (tmp_path / "mine.yaml").write_text(text)
    assert f"mine.yaml, {words}" in refusal("--demo", "--config-dir", tmp_path)


def test_openmp_regions_pair_by_their_order_in_a_function(tmp_path):
    def run(name, *regions):
        rows = [launch(n, f"__omp_offloading_2a_10_{at}", us) for n, (at, us) in enumerate(regions, 1)]
        return rocprofv3(tmp_path / name, trace=rows)

    base = run("base", ("step_l10", 100), ("step_l20", 40), ("other_l5", 10))
    new = run("new", ("step_l20", 150), ("step_l30", 40), ("other_l5", 10), ("other_l9", 10))
    outcome = cli("diff", base, new, "--format", "json").json
    assert [kernel["change_pct"] for kernel in outcome["kernels"]] == [50, 0, None, None, None]
    assert cli("diff", base, new, "--fail-over", "5").status == 1


def test_analyze_says_where_rocprof_compute_counts_differently():
    notes = cli("analyze", "--demo", "-d", "1", "-b", "2.1.0").stderr
    assert "-d takes the ids in the file" in notes and "moved in 3.7" in notes
