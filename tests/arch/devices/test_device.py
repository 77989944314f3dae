import csv

import pytest

from wavescope.arch.devices.device import (
    Device,
    canonical_record,
    named_device,
    parse_corrections,
    resolve_device,
)
from wavescope.arch.errors import InputError

MI300X = {
    "gpu_model": "MI300X_A1",
    "gpu_arch": "gfx942",
    "gpu_chip_id": "29857",
    "cu_per_gpu": "304",
    "se_per_gpu": "32",
    "max_sclk": "2100",
    "max_mclk": "1300",
    "num_xcd": "8",
    "total_l2_chan": "128.0",
    "compute_partition": "SPX",
    "memory_partition": "NPS1",
}
AGENT = {"gpu_arch": "gfx942:sramecc+:xnack-", "gpu_model": "AMD Instinct MI300X", "max_sclk": "2100"}


def codes(notices):
    return [notice.code for notice in notices]


def test_a_clean_record_needs_no_notice():
    device, notices = resolve_device(MI300X)
    assert (device.model, device.sqcs, device.l2_channels, device.hbm_peak) == ("MI300X", 160, 128, 5324.8)
    assert (device.facts()["ghz"], device.facts()["simds"], device.sysinfo()["max_sclk"]) == (2.1, 4, 2100)
    assert notices == []


def test_contradictions_are_corrected_in_one_notice_with_both_numbers():
    wrong = {"gpu_model": "MI300", "gpu_chip_id": "", "CHIP_ID": "29861", "max_mclk": "1500", "num_xcd": "1"}
    device, [notice] = resolve_device(MI300X | wrong | {"total_l2_chan": "16", "hbm_bw": "768.0"})
    assert (device.model, device.xcds, device.l2_channels, device.hbm_peak) == ("MI325X", 8, 128, 6144)
    assert notice.code == "device-corrected"
    assert all(change in notice.message for change in ("1 → 8", "16 → 128", "768 → 6144"))


@pytest.mark.parametrize("clock", ["", "0", "N/A", "nan", "inf", "-5", "fast", "2100", "900"])
def test_a_bad_memory_clock_is_replaced(clock):
    device, notices = resolve_device(MI300X | {"max_mclk": clock})
    assert (device.hbm_peak, codes(notices)) == (5324.8, ["device-corrected"])


def test_first_generation_names():
    record = {
        "gpu_soc": "gfx90a",
        "numCU": "104",
        "numSE": "8",
        "name": "mi200",
        "L2Banks": "32",
        "sclk": "1700",
    }
    device, notices = resolve_device(record)
    assert (device.model, device.xcds, device.hbm_peak, notices) == ("MI210/MI250", 1, 1638.4, [])
    assert resolve_device(record | {"numCU": "110", "chip_id": "0x740C"})[0].model == "MI250X"
    assert canonical_record(canonical_record(record)) == canonical_record(record)


@pytest.mark.parametrize("extra", [{}, {"num_xcd": "1"}])
def test_a_partition_stays_a_partition(extra):
    device, [notice] = resolve_device(AGENT | {"cu_per_gpu": "38"} | extra)
    assert (device.arch, device.compute_partition, device.xcds, device.l2_channels) == (
        "gfx942",
        "CPX",
        1,
        16,
    )
    assert device.memory_partition is None
    assert "NPS1" in notice.message


def test_an_unknown_chip_borrows_no_peak():
    device, notices = resolve_device(AGENT | {"gpu_model": "", "gpu_chip_id": "4660", "cu_per_gpu": "304"})
    assert (device.model, device.cus, device.hbm_peak, codes(notices)) == (
        None,
        304,
        None,
        ["unknown-device"],
    )


def test_a_guess_between_models_is_noticed():
    _, [notice] = resolve_device({"gpu_arch": "gfx942", "cu_per_gpu": "304"})
    assert "MI300X or MI325X" in notice.message


def test_a_chip_without_a_catalogue_keeps_only_what_it_records():
    record = {"gpu_arch": "gfx1010", "gpu_model": "Radeon RX 5700", "cu_per_gpu": "36"}
    assert resolve_device(record) == (Device(model="Radeon RX 5700", arch="gfx1010", cus=36), [])


def test_an_empty_record_points_to_the_flag():
    device, [notice] = resolve_device({})
    assert (device, notice.code) == (Device(), "unknown-device")
    assert "--device" in notice.message


def test_the_device_flag_wins_over_another_chip_but_keeps_a_matching_record():
    assert resolve_device(MI300X, "mi210")[0] == named_device("mi210")
    assert resolve_device(MI300X | {"max_sclk": "1900"}, "mi300x")[0].ghz == 1.9


@pytest.mark.parametrize(
    ("name", "model", "peak"),
    [
        ("mi300x", "MI300X", 5324.8),
        ("MI300A_A1", "MI300A", 5324.8),
        ("AMD Instinct MI325X OAM", "MI325X", 6144),
        ("GFX950", "MI350X", 7782.4),
        ("mi200", "MI210", 1638.4),
        ("mi100", "MI100", 1228.8),
    ],
)
def test_named_devices(name, model, peak):
    assert (named_device(name).model, named_device(name).hbm_peak) == (model, peak)


@pytest.mark.parametrize("name", ["h100", "", "mi350q", "gfx9999", "mi3000", "mi300xx"])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(InputError, match="mi300x"):
        named_device(name)


def test_corrections_flow_into_derived_facts():
    corrections = parse_corrections(" NUM_XCD:4, memory_ghz=1.0,numCU:152.0,")
    assert corrections == {"num_xcd": "4", "max_mclk": "1000", "cu_per_gpu": "152"}
    device, notices = resolve_device(MI300X | {"hbm_bw": "5324.8"}, corrections=corrections)
    assert (device.xcds, device.l2_channels, device.hbm_peak, notices) == (4, 64, 4096, [])


@pytest.mark.parametrize(
    "text", ["xcd:8", "num_xcd", "num_xcd:0", "cus:1.5", "ghz:inf", "memory_partition:3"]
)
def test_bad_corrections_are_refused(text):
    with pytest.raises(InputError, match="--specs-correction"):
        parse_corrections(text)


@pytest.mark.parametrize(
    ("folder", "xcds", "peak", "corrected"),
    [
        ("profiles/torch-matmul-mi325x", 8, 6144, True),
        ("profiles/vcopy-mi300a-l2-only", 6, 5324.8, True),
        ("profiles/vcopy-mi350", 8, 7782.4, True),
        ("profiles/vcopy-mi100", 1, 1228.8, False),
        ("awkward/half-partition", 4, 2662.4, True),
    ],
)
def test_real_records(shared, folder, xcds, peak, corrected):
    with (shared / folder / "sysinfo.csv").open() as file:
        device, notices = resolve_device(next(csv.DictReader(file)))
    assert (device.xcds, device.hbm_peak, "device-corrected" in codes(notices)) == (xcds, peak, corrected)
