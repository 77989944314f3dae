"""Radeon chips and gfx1250: devices, occupancy, derived counters and verdicts."""

import csv
import json
import subprocess
import sys

import pytest
from support.cli import cli
from support.code import code_object
from support.explorer import explorer
from support.reading import report
from support.records import launch, rocprofv3

from wavescope.arch.devices.device import resolve_device

REMEDY = "stable_std"


@pytest.mark.parametrize(
    ("arch", "chip", "cus", "model", "peak"),
    [
        ("gfx1030", 0x73BF, 72, "RX6800XT", 512),
        ("gfx1100", 0x744C, 84, "RX7900XT", 800),
        ("gfx1100", 0x744C, 96, "RX7900XTX", 960),
        ("gfx1100", 0x744C, 80, None, None),
        ("gfx1101", 0x747E, 60, None, None),
        ("gfx1151", 0x1586, 32, "8050S", 256),
        ("gfx1201", 0x7550, 56, None, None),
    ],
)
def test_a_model_is_chosen_by_its_cus_and_only_a_listed_one_has_a_peak(arch, chip, cus, model, peak):
    record = {"gpu_arch": arch, "gpu_chip_id": chip, "cu_per_gpu": cus, "max_sclk": 2222, "max_mclk": 96}
    device, _ = resolve_device(record | {"num_memory_channels": 4})
    assert (device.model, device.hbm_peak, device.ghz, device.xcds) == (model, peak, 2.222, 1)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rx7900xtx --workgroup 256 --vgprs 96", [32, 100, "none"]),
        ("rx7900xtx --workgroup 256 --vgprs 97", [24, 75, "vgprs"]),
        ("rx7900xtx --workgroup 256 --vgprs 96 --wave-size 64", [16, 50, "vgprs"]),
        ("rx7900xtx --workgroup 96 --vgprs 8 --lds 40k", [4.5, 14.0625, "lds"]),
        ("gfx1030 --workgroup 256 --vgprs 96", [20, 62.5, "vgprs"]),
        ("gfx1102 --workgroup 256 --vgprs 96", [20, 62.5, "vgprs"]),
        ("rx9070xt --workgroup 256 --vgprs 256", [8, 25, "vgprs"]),
        ("8060s --workgroup 256 --vgprs 32 --lds 40k", [12, 37.5, "lds"]),
        ("gfx1250 --workgroup 64 --vgprs 32", [32, 50, "workgroups"]),
    ],
)
def test_occupancy_is_that_of_a_wgp(line, expected):
    found = cli("occupancy", "--device", *line.split(), "--format", "json").json
    assert [found[key] for key in ("waves_per_cu", "pct", "limiter")] == expected
    assert cli("occupancy", "--device", *line.split()).status == 0


@pytest.mark.parametrize("more", ["--lds 65k", "--vgprs 264", "--agprs 4"])
def test_a_launch_that_cannot_run_is_refused(more):
    status, _, said = cli("occupancy", "--device", "rx7900xtx", "--workgroup", "32", *more.split())
    assert status == 2 and "unexpected" not in said


def test_a_compiled_kernel_gives_its_real_wave_size(tmp_path):
    (tmp_path / "k.co").write_bytes(code_object(arch="gfx1100", vgprs=96, agprs=0))
    assert report(tmp_path / "k.co")["compiled"][0]["occupancy"]["pct"] == 50


def radeon(folder, reads, valu=1000, chip="radeon", **more):
    """A millisecond on an RX 9070 XT, whose memory moves 640 MB in that time."""
    sizes = {f"GL2C_EA_RDREQ_{size}B_sum": 0 for size in (32, 64, 128)}
    counters = {"SQ_INSTS_VALU": valu, "GRBM_GUI_ACTIVE": 2_900_000, "GL2C_EA_RDREQ_sum": reads, **sizes}
    counters |= {"SQC_LDS_IDX_ACTIVE": 0, "SQC_LDS_BANK_CONFLICT": 0, **more}
    return rocprofv3(folder, chip, counted=[(launch(1, us=1000), counters)])


@pytest.mark.parametrize(
    ("reads", "bound", "said"),
    [(2 * 10**6, "hbm", "bandwidth"), (5 * 10**6, "hbm", "Infinity"), (10**5, "unknown", "60%")],
)
def test_the_cause_follows_the_bound_which_is_never_latency(tmp_path, reads, bound, said):
    found = report(radeon(tmp_path, reads))
    (kernel,) = found["kernels"]
    assert kernel["bound"]["busy"]["hbm"] == pytest.approx(100 * 256 * reads / 640e6)
    assert (kernel["bound"]["unit"], kernel["cause"]["id"], found["codes"]) == (bound, bound, [])
    assert said in kernel["cause"]["says"] and kernel["account"] is None and kernel["no_account"]
    assert found["metrics"]["counter.FETCH_SIZE"]["value"] == reads / 4


def test_an_unlisted_model_is_asked_for_its_memory_peak(tmp_path):
    run = radeon(tmp_path, 2 * 10**6, chip="unlisted radeon")
    (kernel,) = report(run)["kernels"]
    assert kernel["cause"]["id"] == "unknown" and "--specs-correction hbm_bw:" in kernel["cause"]["advice"]
    assert report(run, "--specs-correction", "hbm_bw:640")["kernels"][0]["cause"]["id"] == "hbm"


def test_zeros_name_the_remedy_even_without_a_count_of_waves(tmp_path):
    found = report(radeon(tmp_path, 0, 0, GL2C_HIT_sum=0, GL2C_MISS_sum=0))
    assert REMEDY in found["warnings"][0]["message"] and REMEDY in found["kernels"][0]["cause"]["advice"]
    assert found["metrics"]["fabric.read_bandwidth"]["notes"]
    assert REMEDY in cli("plan", "--device", "rx9070xt", "--set", "cause").stderr


async def test_the_views_work_and_unconfirmed_figures_say_so(tmp_path):
    async with explorer(radeon(tmp_path, 2 * 10**6), "--device", "r9700") as ui:
        for keys, said in (
            ("m", "GL2 to Memory"),
            ("r", "integer ones too"),
            ("o+", "What if"),
            ("i", "(unconfirmed)"),
        ):
            await ui.press(*keys)
            assert said in ui.page()


def test_an_instinct_report_loads_nothing_of_this_family(tmp_path):
    profile = rocprofv3(tmp_path, counted=[(launch(1), {"SQ_WAVES": 4096})])
    script = (
        "import sys; sys.addaudithook(lambda event, a: event == 'open' and '/rdna/' in str(a[0]) and "
        "print(a, file=sys.stderr))\nfrom wavescope.tui.cli import main; main()"
    )
    run = subprocess.run(
        [sys.executable, "-c", script, "report", profile, "--no-cache"], capture_output=True, text=True
    )
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "bound", "pct", "remedy"),
    [
        ("vcopy-gfx1151", "hbm", 242, True),
        ("stream-gfx1201", "hbm", 69, False),
        ("gated-gfx1201", "unknown", 0, True),
    ],
)
def test_real_runs_get_their_known_bound(shared, name, bound, pct, remedy):
    found = report(shared / "rdna" / name)
    got = found["kernels"][0]["bound"]
    assert (got["unit"], round(got["pct"] or 0), REMEDY in str(found["warnings"])) == (bound, pct, remedy)


@pytest.mark.slow
def test_every_expected_value_and_derived_counter_agrees(shared):
    folder, checked = shared / "rdna/expected", 0
    for case in json.loads((folder / "cases.json").read_text()):
        metrics = cli("report", shared / case["profile"], "--all", "--format", "json", *case["args"]).json[
            "metrics"
        ]
        found = {name: metric for metric in metrics for name in (metric["id"], metric["key"])}
        for path in filter(
            lambda path: path.exists(), (folder / f"{case['name']}{end}" for end in (".csv", ".derived.csv"))
        ):
            for row in csv.DictReader(path.read_text().splitlines()):
                got, checked = found[row.get("id") or row["key"]], checked + 1
                wanted = {
                    name: float(row[name]) for name in ("value", "mean", "min", "max", "peak") if row[name]
                }
                assert {name: got[name] for name in wanted} == pytest.approx(wanted, rel=1e-6), row
                assert row["value"] or got["unavailable"], row
    assert checked > 900


def test_silent_counters_are_planned_again_and_give_way_to_the_new_run(tmp_path):
    def run(name, instructions):
        counters = {"SQ_WAVES": 100, "SQ_INSTS_VALU": instructions}
        return rocprofv3(tmp_path / name, "radeon", counted=[(launch(1), counters)])

    gated, again = run("gated", 0), run("again", 700)
    assert "SQ_INSTS_VALU" in cli("plan", "--set", "cause", "--missing-from", gated).stdout
    found = report(gated, "--with", again)
    assert found["metrics"]["counter.SQ_INSTS_VALU"]["value"] == 700
    assert "silent-counters" not in found["codes"]
    changes = cli("diff", gated, again, "-b", "counter.SQ_INSTS_VALU").stdout
    assert "?" in next(row for row in changes.splitlines() if "SQ_INSTS_VALU" in row and "700" in row)


def test_a_run_that_read_no_memory_was_not_counted(tmp_path):
    counters = {"GL2C_EA_RDREQ_sum": 0, "GL2C_EA_WRREQ_sum": 0}
    assert (
        "silent-counters" in report(rocprofv3(tmp_path, "radeon", counted=[(launch(1), counters)]))["codes"]
    )


def test_a_derived_counter_is_explained():
    assert "fabric_read_bytes / 1024" in cli("metrics", "FETCH_SIZE", "--device", "gfx1201").stdout
