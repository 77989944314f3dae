"""The reference set of awkward inputs, and the real profiles that are awkward too."""

import csv
import io

import pytest
from pytest import approx
from support.cli import cli
from support.explorer import explorer
from support.reading import refusal, report

HIT_RATE, READS = "l2.hit_rate", "fabric.read_bandwidth"
CLEAN = {"stream": (25, 832), "reuse": (90, 217.6)}


@pytest.fixture
def awkward(shared):
    return shared / "awkward"


def value(path, key, *arguments):
    return report(path, *arguments)["metrics"][key]["value"]


@pytest.mark.parametrize(
    ("name", "hit_rates", "rates", "dispatches", "codes"),
    [
        ("clean", True, True, 6, []),
        ("empty-column", False, True, 6, []),
        ("no-timestamps", True, False, 6, ["no-durations"]),
        ("gzip-passes", True, True, 6, []),
        ("killed-pass", True, False, 6, ["damaged-file"]),
        ("reordered-passes", True, True, 6, ["unmatched-dispatches"]),
        ("multiplexed", True, True, 8, []),
    ],
)
@pytest.mark.slow
def test_what_survives_is_as_in_the_clean_run(awkward, name, hit_rates, rates, dispatches, codes):
    for kernel, (hit_rate, rate) in CLEAN.items():
        found = report(awkward / name, "-k", kernel)
        assert found["metrics"][HIT_RATE]["value"] == (approx(hit_rate) if hit_rates else None)
        assert found["metrics"][READS]["value"] == (approx(rate) if rates else None)
        assert (found["profile"]["dispatches"], found["codes"]) == (dispatches, codes)


def test_what_is_missing_is_named_or_null(awkward):
    assert "TCC_MISS" in report(awkward / "empty-column")["metrics"][HIT_RATE]["unavailable"]
    assert [kernel["total_ns"] for kernel in report(awkward / "no-timestamps")["kernels"]] == [None, None]


def test_sparse_ids(awkward):
    path = awkward / "sparse-ids"
    assert value(path, HIT_RATE, "-d", 20) == approx(90)
    assert report(path, "-d", "10-30")["selection"]["dispatches"] == 3
    assert refusal(path, "-d", 1)


def test_short_side_file(awkward):
    path = awkward / "short-side-file"
    assert [value(path, "wave.occupancy", "-k", kernel) for kernel in CLEAN] == approx([4000, 1000])
    assert "unmatched-dispatches" in report(path)["codes"]


def test_passes_disagree(awkward):
    found = report(awkward / "passes-disagree", "-k", "stream")
    assert found["metrics"]["fabric.reads_64b"]["value"] == 0
    assert found["metrics"]["fabric.hbm_read_share"]["value"] == approx(200)
    assert "inconsistent-counters" in found["codes"]


def test_half_partition(awkward):
    found = report(awkward / "half-partition")
    assert (found["device"]["hbm_peak"], found["device"]["xcds"]) == approx((2662.4, 4))
    assert "device-corrected" in found["codes"]


def test_ranks(awkward):
    found = report(awkward / "ranks")
    assert (found["profile"]["dispatches"], found["profile"]["ranks"], found["codes"]) == (24, 4, [])
    assert found["kernels"][0]["straggler"]["rank"] == 2
    assert value(awkward / "ranks", READS, "-k", "stream", "--rank", 2) == approx(416)
    assert value(awkward / "ranks", READS, "-k", "stream", "--rank", 10) == approx(832)
    assert value(awkward / "ranks" / "2", READS, "-k", "stream") == approx(416)


async def test_names_are_distinct_and_stay_text_on_screen(awkward):
    labels = [kernel["label"] for kernel in report(awkward / "names")["kernels"]]
    assert len(set(labels)) == 8
    async with explorer(awkward / "names", size=(120, 50)) as ui:
        screens = [ui.page("kernels"), cli("report", awkward / "names", "--list-stats").stdout]
    for screen in screens:
        assert all(text in screen for text in ("Flux", "Update", "vecCopy", "[bold]x[/red]", "kärna_核"))
        assert "\x1b" not in screen and "\a" not in screen


def test_names_stay_text_in_csv_and_markdown(awkward):
    def written(form):
        status, text, error = cli("report", awkward / "names", "--list-stats", "--format", form)
        if "invalid choice" in error:
            pytest.skip(f"report has no --format {form}")
        assert status == 0, error
        assert "\x1b" not in text
        return text

    cells = [cell for row in csv.reader(io.StringIO(written("csv"))) for cell in row]
    assert any("=1+2" in cell for cell in cells) and not any(cell.startswith("=") for cell in cells)
    rows = [line for line in written("markdown").splitlines() if line.startswith("|")]
    assert len(rows) >= 8 and len({row.replace("\\|", "").count("|") for row in rows}) == 1


def test_rocpd(awkward):
    found = report(awkward / "rocpd")
    assert (found["device"]["model"], found["profile"]["dispatches"]) == ("MI300X", 3)
    assert found["metrics"]["counter.SQ_WAVES"]["value"] == 16384
    assert found["metrics"][HIT_RATE]["value"] == approx(34.305, abs=1e-3)


def test_pasted_table(awkward):
    path = awkward / "pasted-table"
    assert value(path, HIT_RATE, "--device", "mi300a") == approx(33.405, abs=1e-3)
    assert value(path, READS, "--device", "mi300a") == approx(1269.5, abs=0.05)
    found = report(path)
    assert found["kernels"][0]["total_ns"] > 0 and "unknown-device" in found["codes"]
    assert any("TCC_HIT" in key and metric["value"] for key, metric in found["metrics"].items())


@pytest.mark.slow
def test_real_records_that_are_wrong(shared):
    found = report(shared / "profiles" / "torch-matmul-mi325x")
    assert (found["device"]["xcds"], found["device"]["hbm_peak"]) == approx((8, 6144))
    assert "device-corrected" in found["codes"]
    assert "no-durations" in report(shared / "profiles" / "vcopy-mi300x-zero-durations")["codes"]
    assert report(shared / "profiles" / "vcopy-mi350")["device"]["ghz"] > 2


async def test_real_folders_that_are_not_one_profile(shared):
    assert "captured nothing" in refusal(shared / "profiles" / "no-dispatches")
    path = shared / "profiles" / "v3-two-unrelated-runs"
    async with explorer(path) as ui:
        for said in (refusal(path), ui.page("kernels")):
            assert "hit_rate" in said and "lds_conflict" in said


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mi300a_2026-06", ("gfx942", 228, 6, 2.1, 5324.8)),
        ("mi350_2026-08", ("gfx950", 256, 8, 2.2, 7782.4)),
        ("gfx1151_2026-05", ("gfx1151", 32, 1, 2.799, 256)),
    ],
)
def test_records_of_2026(shared, tmp_path, name, expected):
    (tmp_path / "pmc_perf.csv").symlink_to(shared / "awkward" / "clean" / "pmc_perf.csv")
    (tmp_path / "sysinfo.csv").symlink_to(shared / "reference" / "sysinfo-2026" / f"{name}.csv")
    found = report(tmp_path)
    assert tuple(found["device"][fact] for fact in ("arch", "cus", "xcds", "ghz", "hbm_peak")) == approx(
        expected
    )
    assert not [code for code in found["codes"] if "device" in code]
