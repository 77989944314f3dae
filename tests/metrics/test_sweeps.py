"""One kernel over many runs."""

import csv
import io

import polars as pl
import pytest
from support.cli import cli
from support.explorer import explorer
from support.records import launch, rocprofv3
from support.screen import assert_snapshot, painted
from support.tiles import write_tiles

import wavescope


@pytest.fixture
def tiles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_tiles(tmp_path / "tiles").name


def runs(*arguments):
    return cli("sweep", *arguments, "--format", "json").json["runs"]


def test_a_folder_gives_a_row_per_run_in_natural_order(tiles):
    found = runs(tiles, "-b", "l2.hit_rate")
    assert [run["path"] for run in found] == [f"tiles/tile_{n}" for n in (16, 32, 64, 128, 256)]
    assert [run["ratio"] for run in found] == [1, 0.55, 0.25, 0.4, None]
    assert [run["cause"] for run in found[:3]] == ["hbm", "hbm", "mfma"]
    assert [run["occupancy_pct"] for run in found] == [100, 100, 50, 12.5, None]
    assert found[0]["metrics"] == {"l2.hit_rate": pytest.approx(80)} and found[4]["metrics"] == {
        "l2.hit_rate": None
    }
    assert "captured no kernels" in found[4]["error"]


def test_runs_keep_the_order_given_and_take_the_named_kernel(tiles):
    found = runs("nowhere", "tiles/tile_64", "tiles/tile_16", "-k", "fill")
    assert [(run["kernel"], run["mean_ns"], run["ratio"]) for run in found] == [
        (None,) * 3,
        *[("fill", 5000, 1)] * 2,
    ]
    assert cli("sweep", tiles, "-k", "absent").status == 2


@pytest.mark.slow
def test_a_metric_that_one_run_lacks_is_an_unknown_cell(tmp_path):
    for name, counter in ("a", "TCC_MISS_sum"), ("b", "TCC_HIT_sum"):
        rocprofv3(tmp_path / name, counted=[(launch(1), {counter: 5, "SQ_INSTS": 9})])
    found = runs(tmp_path, "-b", "TCC_HIT_sum,SQ_INSTS")
    assert [(run["mean_ns"], run["metrics"]) for run in found] == [
        (100_000, {"counter.TCC_HIT_sum": hits, "counter.SQ_INSTS": 9}) for hits in (None, 5)
    ]
    assert [warning["code"] for warning in found[0]["warnings"]] == ["unknown-metric"]
    assert wavescope.sweep(tmp_path, "TCC_HIT_sum")["mean_ns"].to_list() == [100_000] * 2
    assert cli("sweep", tmp_path, "-b", "SQ_INSTS", "nonsense").status == 2


def test_each_error_is_said_with_its_runs(tiles):
    said = cli("sweep", tiles, "gone", "lost", "--format", "csv", columns=500).stderr.splitlines()
    assert [line.split(": ")[3].rpartition("/")[2] for line in said] == ["tile_256", "gone", "lost"]
    assert "captured no kernels" in said[0]


@pytest.mark.slow
def test_every_format_and_the_api_hold_the_same_rows(tiles):
    times = [400_000, 220_000, 100_000, 160_000, None]
    assert cli("sweep", tiles, "-o", "t.parquet").status == 0
    assert pl.read_parquet("t.parquet")["mean_ns"].to_list() == times
    assert wavescope.sweep(tiles, "l2.hit_rate", kernel="gemm", skip_first=1)["mean_ns"].to_list() == times
    assert len(list(csv.DictReader(io.StringIO(cli("sweep", tiles, "--format", "csv").stdout)))) == 5
    assert (
        "| 100 µs | 0.25× | 96 | 16 KiB | 50% | matrix cores |"
        in cli("sweep", tiles, "--format", "markdown").stdout
    )
    assert max(map(len, cli("sweep", tiles, columns=60).stdout.splitlines())) <= 60
    assert cli("sweep", tiles, "-o", "tiles/tile_16/t.csv").status == 0


def test_a_failed_run_is_kept_but_a_stray_file_is_no_obstacle(tiles, tmp_path):
    (tmp_path / "tiles/tile_256/log.txt").write_text("out of memory")
    assert "belongs to the profile" in cli("sweep", tiles, "-o", "tiles/tile_256/log.txt").stderr
    (tmp_path / "notes.txt").write_text("tile sizes")
    assert cli("sweep", tiles, "notes.txt", "gone", "-o", "t.csv").status == 0


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
@pytest.mark.slow
async def test_the_table_is_painted_as_stored(tiles, size):
    async with explorer(tiles, size=size) as ui:
        await ui.press("j", "j")
        assert_snapshot(f"sweep-{size[0]}x{size[1]}.txt", painted(ui.app))


@pytest.mark.slow
async def test_the_explorer_sorts_pins_opens_compares_and_comes_back(tiles):
    async with explorer(tiles, size=(120, 30)) as ui:
        await ui.press("G", "k", "b")
        assert [run.path.name for run in ui.app.kernels.page.targets[:2]] == ["tile_64", "tile_128"]
        await ui.press("p")
        await ui.type("l2.hit_rate")
        assert "L2 hit rate" in ui.text("kernels") and "80 %" in ui.text("kernels")
        await ui.press("g", "enter")
        assert ui.state.profile.path.name == "tile_64" and "vs tile_16" in ui.text("header")
        await ui.press("escape", "G", "enter")
        assert "captured no kernels" in ui.page("overlay")
        await ui.press("escape", "e")
        await ui.type("out.csv")
        await ui.press("s")
        assert [run.path.name for run in ui.app.kernels.page.targets[:2]] == ["tile_16", "tile_32"]
    assert pl.read_csv("out.csv")["ratio"].to_list() == [0.25, 0.4, 0.55, 1, None]
