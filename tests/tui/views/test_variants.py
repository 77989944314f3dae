"""A kernel against its baseline, its other runs and its other launch shapes."""

import pytest
from support.cli import cli
from support.records import launch, rocprofv3
from support.tiles import write_tiles

from wavescope.metrics import sweeps
from wavescope.metrics.compare.comparison import Comparison, Side
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.tui import loading
from wavescope.tui.render.page import Page, for_pane
from wavescope.tui.request import Inputs, Request
from wavescope.tui.views import changes, dispatches, sweep
from wavescope.tui.views.dispatches.shapes import shape_rows
from wavescope.tui.views.subject import Subject


def side(path):
    return Side(Evaluator(loading.open_profile(Request(Inputs(path=path)))))


def lines(page, width=80):
    return [" ".join(line.plain.split()) for line in for_pane(page, width).lines()]


def measured(folder, followed=None):
    question = loading.sweep_question(Request(Inputs(path=folder)))._replace(followed=followed)
    return sweeps.measure_all(sweeps.find_runs([folder]), question)


@pytest.fixture
def tiles(tmp_path):
    return write_tiles(tmp_path / "tiles")


def compared(tiles, number=0, choices=()):
    base, new = side(tiles / "tile_16"), side(tiles / "tile_64")
    return Subject(*new, number, choices=choices, comparison=Comparison(base, new))


def test_a_comparison_is_a_table_under_its_answer(tiles):
    shown = lines(changes.page(compared(tiles), 80, 21))
    assert shown[0].startswith("4.0× faster") and any("→ matrix cores" in line for line in shown[1:3])
    assert "Time 400 µs 100 µs -75.0% ✓ 2 calls each" in shown
    assert {"VGPR 32 96", "LDS 2 KiB 16 KiB", "occupancy 100% 50%"} <= set(shown)


@pytest.mark.slow
def test_enter_folds_a_section_and_opens_it_again(tiles):
    choices = ()
    for is_shown in (False, True):
        drawn = for_pane(changes.page(compared(tiles, choices=choices), 80, 21), 80)
        [link] = (t for row, t in zip(drawn.rows, drawn.targets, strict=True) if " Launch " in row.plain)
        choices = (link.choices(),)
        assert ("VGPR 32 96" in lines(changes.page(compared(tiles, choices=choices), 80, 21))) == is_shown


def test_every_line_that_diff_prints_about_a_kernel_is_on_the_tab(tiles):
    shown = {line.lstrip("▾ ") for line in lines(changes.page(compared(tiles), 200, 200), 200)}
    printed = cli("diff", tiles / "tile_16", tiles / "tile_64", "-k", "gemm", columns=200).stdout
    about = [" ".join(line.split()) for line in printed.partition("Time in all")[0].splitlines()[1:]]
    assert len(about) > 15 and {line for line in about if "moved less" not in line} <= shown


def test_without_a_kernel_the_whole_runs_are_compared(tiles):
    subject = compared(tiles, None)
    page = changes.page(subject, 80, 21)
    assert lines(page)[0].startswith("Time in all kernels: 805 µs → 205 µs")
    assert [kernel.label for kernel in for_pane(page, 80).targets if kernel] == ["gemm_tile", "fill"]
    assert changes.has_data(subject) and not changes.has_data(Subject(subject.evaluator, subject.scope))


def test_a_sweep_lists_the_fastest_first_and_explains_it(tiles):
    runs = measured(tiles)
    page = sweep.page(runs, runs[0], 80)
    head, *rows = lines(page)
    assert [row.split()[0] for row in rows] == [f"tile_{n}" for n in (64, 128, 32, 16, 256)]
    assert "VGPR" in head and "scratch" not in head
    assert rows[0].startswith("tile_64 100 µs 0.25×") and rows[0].endswith("matrix cores")
    below = lines(Page("", page.below(runs[2])))
    assert "tile_64 against tile_16" in below[0] and below[1] == "4.0× faster"
    assert "captured no kernels" in " ".join(lines(Page("", page.below(runs[4])), 500))


@pytest.mark.parametrize(("words", "kept"), [("_12", [3]), ("Matrix 64", [2]), ("failed", [4]), ("no", [])])
def test_a_sweep_is_filtered_by_name_and_limit(tiles, words, kept):
    runs = measured(tiles)
    assert list(for_pane(sweep.page(runs, runs[0], 80, words), 80).targets) == [runs[at] for at in kept]


@pytest.fixture
def overtaken(tmp_path):
    """The first run's hottest kernel is tuned until another is hotter, and is then gone."""
    runs = {"a": {"gemm<16>()": 90, "copy": 50}, "b": {"gemm<64>()": 30, "copy": 60}, "c": {"copy": 70}}
    for name, times in runs.items():
        rocprofv3(tmp_path / name, trace=[launch(n, *each) for n, each in enumerate(times.items(), 1)])
    return tmp_path


@pytest.mark.parametrize("flags", [(), ("-k", "0"), ("-k", "gemm<16>")])
def test_every_row_follows_one_kernel(overtaken, flags):
    runs = cli("sweep", overtaken, *flags, "--format", "json").json["runs"]
    assert [run["mean_ns"] for run in runs] == [90_000, 30_000, None]
    assert "pairs with gemm" in runs[2]["error"]


def test_the_whole_run_lists_a_removed_kernel(overtaken):
    base, new = side(overtaken / "a"), side(overtaken / "c")
    shown = lines(changes.page(Subject(*new, comparison=Comparison(base, new)), 80, 21))
    assert any("90 µs – removed gemm" in line for line in shown)


def test_a_sweep_can_follow_the_next_kernel(overtaken):
    followed = measured(overtaken)[0].followed.stepped(1)
    assert [run.mean_ns for run in measured(overtaken, followed)] == [50_000, 60_000, 70_000]
    assert followed.stepped(1).kernel.label == "copy"


def test_long_names_of_runs_keep_only_what_differs(tmp_path):
    for size in (8, 32):
        rocprofv3(tmp_path / f"monday_stencil_fp64_block_{size}_unroll4_large", trace=[launch(1)])
    assert sweep.run_names(measured(tmp_path)) == ["block_8", "block_32"]


def test_launch_shapes_read_as_a_sweep(tmp_path):
    tried = [(64, 300), (256, 100), (128, 150)] * 2
    rocprofv3(tmp_path, trace=[launch(n, us=us, Workgroup_Size=wg) for n, (wg, us) in enumerate(tried, 1)])
    subject = Subject(*side(tmp_path), 0)
    rows = shape_rows(subject.evaluator, subject.selection)
    assert rows["name"].to_list() == ["wg 256", "wg 128", "wg 64"]
    assert lines(dispatches.page(subject, 80, 21))[-3:] == [
        "wg 256 100 µs best 2 200 µs",
        "wg 128 150 µs 1.50× 2 300 µs",
        "wg 64 300 µs 3.00× 2 600 µs",
    ]
    assert dispatches.adjust(subject, "group", None).by_shape is False
    assert list(dispatches.usable_keys(subject)) == ["group"]


@pytest.mark.slow
def test_two_thread_traces_are_compared_with_or_without_a_kernel(shared):
    base, new = (side(shared / "instructions" / n) for n in ("mi325x-spills", "mi325x-gemm-counters/trace"))
    for number in (0, None):
        shown = lines(changes.page(Subject(*new, number, comparison=Comparison(base, new)), 80, 21))
        assert "-96.0%" in shown[0] and "unknown in the baseline" not in " ".join(shown)
