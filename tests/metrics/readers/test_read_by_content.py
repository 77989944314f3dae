"""Files that are renamed, converted, summed up or left behind."""

import gzip
import tracemalloc

import pytest
from support import rocprofv3 as v3
from support.cli import cli
from support.reading import refusal, report
from support.records import agent_file, launch, rocprofv3, wide
from support.runs import make_run, write_csv

import wavescope

HITS = [(launch(n), {"TCC_HIT_sum": 10, "TCC_MISS_sum": 30}) for n in (1, 2)]
V1 = "Index,KernelName,gpu-id,grd,wgr,sig,obj"


def calls(document):
    return [(kernel["label"], kernel["dispatches"], kernel["total_ns"]) for kernel in document["kernels"]]


def test_converted_and_renamed_files_are_known_by_their_headers(tmp_path):
    rocprofv3(tmp_path, trace=[launch(1), launch(2)], counted=HITS, name="counter_collection_trace")
    for names in ((), ("gpus.csv", "cache.csv", "times.csv")):
        for path, name in zip(sorted(tmp_path.iterdir()), names, strict=False):
            path.rename(tmp_path / name)
        for path in (tmp_path, *(tmp_path / name for name in names[1:2])):
            found = report(path)
            assert (found["device"]["model"], found["codes"]) == ("MI300X", [])
            assert (calls(found), found["metrics"]["l2.hit_rate"]["value"]) == ([("axpy", 2, 200_000)], 25)


def test_a_renamed_json_file_is_found_in_its_folder(tmp_path):
    v3.write_json(make_run(), tmp_path / "1").rename(tmp_path / "tuesday.json")
    assert report(tmp_path)["profile"]["dispatches"] == 6


@pytest.mark.parametrize("name", ['"axpy(float*, int) [clone .kd]"', "axpy(float*, int) [clone .kd]"])
def test_statistics_give_totals_and_nothing_about_single_dispatches(tmp_path, name):
    header = "Name,Calls,TotalDurationNs,AverageNs,Percentage\n"
    (tmp_path / "results.stats.csv").write_text(f"{header}{name},30,6000,200,75\nfill(),10,2000,200,25\n")
    (tmp_path / "results.hip_stats.csv").write_text(f"{header}hipMemcpy,4,9000,2250,100\n")
    (tmp_path / "renamed.csv").write_text(f"{header}hipMemcpy,4,9000,2250,100\n")
    found = report(tmp_path)
    assert calls(found) == [("axpy", 30, 6000), ("fill", 10, 2000)] and "summary-only" in found["codes"]
    assert found["kernels"][0]["name"] == "axpy(float*, int)"
    assert [found["kernels"][0][field] for field in ("mean_ns", "std_ns", "min_ns")] == [200, None, None]
    assert [found["metrics"]["kernel.time"][field] for field in ("value", "min")] == [200, None]
    assert wavescope.open(tmp_path).dispatches().is_empty()
    assert "only totals" in refusal(tmp_path, "-d", "1")
    for flags in (("--view", "dispatches", "occupancy", "spread", "roofline"), ("--baseline", tmp_path)):
        assert cli("report", tmp_path, *flags).status == 0


def test_statistics_beside_their_trace_are_no_second_profile(tmp_path):
    rocprofv3(tmp_path, trace=[launch(1)])
    (tmp_path / "a_kernel_stats.csv").write_text("Name,Calls,TotalDurationNs\naxpy,1,100000\n")
    assert report(tmp_path)["codes"] == []


@pytest.mark.parametrize("fields", ["grd(1024), wgr(64), vgpr(8), ", ""])
def test_the_text_listing_is_read_between_the_programs_own_output(tmp_path, fields):
    def entry(n):
        head = f'dispatch[{n}], gpu-id(2), {fields}kernel-name("axpy(float*, int) [clone .kd]")'
        return (
            f"{head}, time({n}0000,{n}0100,{n}0600,{n}0700)\n  TCC_HIT (1.0)\nstep (done)\n  TCC_MISS (3.0)\n"
        )

    (tmp_path / "job.txt").write_text("Starting, with 4 threads\n" + entry(1) + "residual (0.5)\n" + entry(2))
    found = report(tmp_path, "--device", "mi210")
    assert (calls(found), found["metrics"]["l2.hit_rate"]["value"]) == ([("axpy", 2, 1000)], 25)
    assert [key for key in found["metrics"] if key.startswith("counter.")] == [
        "counter.TCC_HIT",
        "counter.TCC_MISS",
    ]


@pytest.mark.parametrize(("names", "values"), [("", ""), ("SQ_INSTS,", "5,")])
def test_rows_that_lack_the_two_addresses(tmp_path, names, values):
    rows = "".join(f'{n},"axpy (.kd)",2,64,64,{values}0,{n}100,{n}400,0\n' for n in (1, 2))
    (tmp_path / "results_0.csv").write_text(f"{V1},{names}DispatchNs,BeginNs,EndNs,CompleteNs\n\n{rows}")
    assert calls(report(tmp_path)) == [("axpy", 2, 600)]


def test_an_accumulator_belongs_to_the_level_counter_before_it_unless_that_has_a_file(tmp_path):
    levels = {"SQ_INSTS_LDS": 5, "SQ_INST_LEVEL_LDS": 0, "SQ_ACCUM_PREV_HIRES": 40}
    waves = {"GRBM_GUI_ACTIVE": 1000, "SQ_LEVEL_WAVES": 0, "SQ_ACCUM_PREV_HIRES_11": 700_000}
    wide(tmp_path / "pmc_perf.csv", [launch(0) | levels | waves])
    metrics = report(tmp_path, "--device", "mi210")["metrics"]
    assert (metrics["wave.occupancy"]["value"], metrics["lds.latency"]["value"]) == (700, 8)
    wide(tmp_path / "SQ_LEVEL_WAVES.csv", [launch(0) | {"SQ_LEVEL_WAVES": 0, "SQ_ACCUM_PREV_HIRES": 900_000}])
    assert report(tmp_path, "--device", "mi210")["metrics"]["wave.occupancy"]["value"] == 900


def test_a_pass_that_was_left_in_out_is_joined(tmp_path):
    wide(tmp_path / "pmc_perf_0.csv", [launch(n) | {"SQ_INSTS": 9} for n in (0, 1)])
    rocprofv3(tmp_path / "out/pmc_1/node", counted=HITS)
    assert report(tmp_path)["metrics"]["l2.hit_rate"]["value"] == 25


def test_output_that_was_not_used_is_named(tmp_path):
    wide(tmp_path / "pmc_perf.csv", [launch(0) | {"SQ_INSTS": 9}])
    write_csv(tmp_path / "monday.csv", [launch(0)])
    (tmp_path / "notes.csv").write_text("day,kernel\nmonday,axpy\n")
    warnings = report(tmp_path, "--device", "mi210")["warnings"]
    assert [(each["code"], "monday.csv" in each["message"]) for each in warnings] == [
        ("other-profiles", True)
    ]


@pytest.mark.parametrize("name", ["counters.txt", "counters.log", "a_counter_collection.csv.1"])
def test_a_table_is_read_under_any_ending(tmp_path, name):
    rocprofv3(tmp_path, trace=[record for record, _ in HITS], counted=HITS)
    before = report(tmp_path)
    (tmp_path / "a_counter_collection.csv").rename(tmp_path / name)
    (tmp_path / "job.log").write_text("done\nDispatch_ID, Kernel_Name\n")
    after = report(tmp_path)
    assert (after["metrics"], after["warnings"]) == (before["metrics"], [])
    (tmp_path / "a_kernel_trace.csv.1").write_bytes((tmp_path / "a_kernel_trace.csv").read_bytes())
    (warning,) = report(tmp_path)["warnings"]
    assert warning["code"] == "other-profiles" and ": a_kernel_trace.csv.1. " in warning["message"]


def test_a_listing_is_found_far_down_a_log(tmp_path):
    listing = 'dispatch[0], gpu-id(2), grd(64), wgr(64), kernel-name("axpy"), time(100,200,500,600)\n'
    (tmp_path / "run.log").write_text("step done\n" * 5000 + listing)
    assert report(tmp_path, "--device", "mi210")["kernels"][0]["total_ns"] == 300
    (tmp_path / "run.log").write_text(listing)
    assert report(rocprofv3(tmp_path, counted=HITS))["codes"] == ["other-profiles"]


def test_a_utf16_file_is_named(tmp_path):
    (tmp_path / "results.csv").write_text(f"{V1},BeginNs,EndNs\n0,axpy,2,64,64,0x0,0x0,100,400\n")
    (tmp_path / "counters.csv").write_text(f"{V1},TCC_HIT_sum\n0,axpy,2,64,64,0x0,0x0,7\n", encoding="utf-16")
    (warning,) = report(tmp_path, "--device", "mi210")["warnings"]
    assert warning["code"] == "damaged-file" and "counters.csv" in warning["message"]


@pytest.mark.slow
def test_merged_processes_are_ranks_in_the_files_order(tmp_path):
    rows = [
        launch(n, us=us) | {"Guid": guid}
        for guid, us in zip("dcba", (50, 50, 100, 50), strict=True)
        for n in (1, 2)
    ]
    found = report(rocprofv3(tmp_path / "trace", trace=rows))
    assert found["profile"]["ranks"] == 4 and found["kernels"][0]["straggler"] == {
        "rank": 2,
        "gpu": 1,
        "ratio": 2,
    }
    for guid in ("0a", "0b"):
        database = v3.write_rocpd(make_run(), tmp_path / "db/merged", guid=guid)
    assert report(database)["profile"]["ranks"] == report(database.parent)["profile"]["ranks"] == 2


@pytest.mark.parametrize(("chip", "figures"), [("mi350p", (128, 4, 64)), ("mi358", (256, 8, 128))])
def test_the_newest_chips(tmp_path, chip, figures):
    for flags in ((), ("--device", chip)):
        device = report(rocprofv3(tmp_path, chip, [launch(1)]), *flags)["device"]
        assert (device["model"], device["cus"], device["xcds"], device["l2_channels"]) == (
            chip.upper(),
            *figures,
        )


def test_blank_counter_names_leave_the_times(tmp_path):
    assert calls(report(rocprofv3(tmp_path, counted=[(launch(1), {"": 5})]))) == [("axpy", 1, 100_000)]


def test_json_that_unpacks_without_end_is_refused_before_it_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("wavescope.metrics.readers.formats.sdk.document._UNMEASURED_BYTES", 2**20)
    monkeypatch.setattr("wavescope.metrics.readers.parsing.limits.JSON_BYTES", 2**26 - 1)
    (tmp_path / "1_results.json.gz").write_bytes(gzip.compress(b'{"rocprofiler-sdk-tool":' + b" " * 2**26, 1))
    agent_file(tmp_path / "1_agent_info.csv")
    tracemalloc.start()
    assert "limit" in refusal(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**26


@pytest.mark.parametrize("name", ["roofline.csv", "ps_file_pc_sampling_host_trap.csv"])
def test_a_side_file_that_changed_since_the_opening_is_noticed(tmp_path, name):
    wide(tmp_path / "pmc_perf.csv", [launch(0)])
    (tmp_path / name).write_text("HBMBw,Instruction\n1000,s_nop\n")
    profile = wavescope.open(tmp_path)._profile
    (tmp_path / name).write_text("HBMBw,Instruction\n12000,s_nop\n")
    with pytest.raises(wavescope.InputError, match="has changed since it was opened"):
        profile.table("ceilings" if name == "roofline.csv" else "samples")
