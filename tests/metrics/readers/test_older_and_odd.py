"""Older producers, merged files, and odd rows in the smaller formats. All files here are synthetic."""

import bz2
import gzip
import json
import random
import sqlite3
from contextlib import closing

import pytest
from support.cli import cli
from support.reading import report

from wavescope.metrics.readers.formats import summaries
from wavescope.metrics.readers.formats.code import traces
from wavescope.metrics.readers.formats.rocprof import listing
from wavescope.metrics.readers.formats.samples import files, reading
from wavescope.metrics.readers.formats.traces import rpd, torch

COUNT = 8


def span(cat, name, pid, tid, ts, dur, **args):
    return {"ph": "X", "cat": cat, "name": name, "pid": pid, "tid": tid, "ts": ts, "dur": dur, "args": args}


def arrow(ph, n, event):
    return {"ph": ph, "id": n, "cat": "async_cpu_to_gpu", **{key: event[key] for key in ("pid", "tid", "ts")}}


@pytest.mark.parametrize("suffix", ["", " dim"])
@pytest.mark.parametrize("cats", [("Operator", "Runtime", "Kernel"), ("cpu_op", "cuda_runtime", "kernel")])
@pytest.mark.slow
def test_older_rocm_traces_link_by_arrows(tmp_path, cats, suffix):
    events, sizes = [], {f"grid{suffix}": [10, 1, 1], f"block{suffix}": [64, 1, 1]}
    for n in range(1, COUNT + 1):
        call = span(cats[1], "hipLaunchKernel", "70", "70", 100 * n + 5, 5, stream="0x0", **sizes)
        kernel = span(cats[2], "work", "2", 3, 100 * n + 20, 50, stream="0x0", **{"External id": n})
        events += [
            span(cats[0], f"ProfilerStep#{n}", "70", "70", 100 * n, 99),
            span(cats[0], "aten::mul", "70", "70", 100 * n + 2, 10),
            *(call, arrow("s", n, call), kernel, arrow("f", n, kernel)),
        ]
    (path := tmp_path / "t.json").write_text(json.dumps({"traceEvents": events}))
    data = torch.read(path).data
    assert set(data.dispatches["gpu", "stream", "grid_size"].rows()) == {(2, 3, 640)} and not data.notices
    (run,) = report(path)["run"]
    assert [(each["name"], each["kernels"]) for each in run["operators"]] == [("aten::mul", COUNT)]
    assert sum(each["name"].startswith("ProfilerStep") for each in run["steps"]) == COUNT


def test_a_gpu_whose_name_lacks_its_maker_is_known_by_its_calls(tmp_path):
    events = [span("Runtime", "cudaLaunchKernel", 7, "7", 1, 2), span("Kernel", "k", 0, "stream 7", 5, 9)]
    content = {"deviceProperties": [{"id": 0, "name": "Tesla T4"}], "traceEvents": events}
    (path := tmp_path / "t.json").write_text(json.dumps(content))
    assert [notice.code for notice in torch.read(path).data.notices] == ["other-vendor"]


@pytest.mark.parametrize("calls", [4, 1000])
@pytest.mark.slow
def test_each_rank_of_a_merged_file_has_its_operators_under_any_name(tmp_path, calls):
    events = [
        event
        for gpu in range(2)
        for n in range(1, calls + 1)
        for event in (
            span("cpu_op", f"op{gpu}", 70 + gpu, 1, 100 * n, 20),
            span("cuda_runtime", "hipLaunchKernel", 70 + gpu, 1, 100 * n + 2, 5, correlation=n),
            span("kernel", "work", gpu, 0, 100 * n + 30, 50, correlation=n),
        )
    ]
    (path := tmp_path / "all.json").write_text(json.dumps({"deviceProperties": [], "traceEvents": events}))
    found = [
        (run["rank"], op["name"], op["kernels"]) for run in report(path)["run"] for op in run["operators"]
    ]
    assert found == [(0, "op0", calls), (1, "op1", calls)]


def write_rpd(path, copy, grid):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"""
            CREATE TABLE rocpd_string (id, string);
            INSERT INTO rocpd_string VALUES (1, 'work'), (2, 'KernelExecution'), (3, '{copy}');
            CREATE TABLE rocpd_op (id, gpuId, queueId, start, `end`, description_id, opType_id);
            INSERT INTO rocpd_op VALUES (1, 0, 0, 100, 200, 1, 2), (2, 0, 0, 300, 400, 1, 3);
            CREATE TABLE rocpd_api (id, pid, tid, start, `end`, apiName, args);
            INSERT INTO rocpd_api VALUES (5, 7, 7, 10, 20, 'hipLaunchKernel', '');
            CREATE VIEW api AS SELECT * FROM rocpd_api;
            CREATE TABLE rocpd_api_ops AS SELECT 5 AS api_id, 1 AS op_id;
            CREATE TABLE rocpd_kernelapi
                (api_ptr_id, gridX, gridY, gridZ, workgroupX, workgroupY, workgroupZ);
            INSERT INTO rocpd_kernelapi VALUES (5, {grid}, 1, 1, 64, 1, 1);
        """)
    return path


@pytest.mark.parametrize(
    ("copy", "grid", "items"),
    [
        ("CopyHostToDevice", 128, 8192),
        ("MEMORY_COPY_HOST_TO_DEVICE", 128, 128),
        ("Marker", 3, 192),
        ("Marker", 128, None),
    ],
)
def test_rpds_grid_follows_its_back_end(tmp_path, copy, grid, items):
    found = rpd.read(write_rpd(tmp_path / "t.rpd", copy, grid)).data.dispatches
    assert found["grid_size", "workgroup_size"].rows() == [(items, 64)]


@pytest.mark.parametrize("name", ["t.rpd.gz", "9_results.db.gz", "mine.db"])
def test_a_compressed_database_is_named_as_such(tmp_path, name):
    (folder := tmp_path / "out").mkdir()
    (folder / name).write_bytes(gzip.compress(write_rpd(tmp_path / "t.rpd", "Marker", 1).read_bytes()))
    for path in (folder, folder / name):
        outcome = cli("report", path)
        assert outcome.status == 2 and "compressed database" in outcome.stderr


def totals(path):
    frame, notices = summaries._kernels(path)
    return frame["name", "dispatches", "total_ns"].rows(), notices


def instructions(path):
    table = traces.read_instructions([path])
    return table.frame["address", "hits", "latency"].rows(), [
        r for r in table.notices if "left out" in str(r)
    ]


def samples(path):
    table = reading.count_samples([files.SampleFile(path)])
    return table.frame["instruction", "issued", "samples"].rows(), table.notices


def counters(path):
    result = report(path, "--device", "mi200")
    lost = [each for each in result["warnings"] if each["code"] == "lost-records"]
    return [(k["name"], k["total_ns"]) for k in result["kernels"]], lost


# The reader, the header, a row, and the cells that hold numbers.
TABLES = [
    (totals, "Name,Calls,TotalDurationNs,AverageNs", "k{n},{n},{n}00,100", [1, 2]),
    (instructions, "Vaddr,Instruction,Hitcount,Latency", "{n}0,s_endpgm,{n},{n}4", [0, 2, 3]),
    (samples, "Dispatch_Id,Instruction,Wave_Issued_Instruction,Stall_Reason", "1,s_nop {n},1,NONE", [0, 2]),
    (
        counters,
        "Index,KernelName,gpu-id,grd,BeginNs,EndNs,SQ_WAVES",
        "{n},k{n},0,64,{n}000,{n}500,1",
        [0, 2, 4, 5],
    ),
]


@pytest.mark.parametrize(("read", "header", "row", "numbers"), TABLES)
@pytest.mark.slow
def test_an_odd_row_costs_only_itself(tmp_path, read, header, row, numbers):
    def written(name, rows):
        (path := tmp_path / f"{name}.csv").write_text("\n".join([header, *map(",".join, rows), ""]))
        return path

    def clean():
        return [row.format(n=n).split(",") for n in range(1, COUNT + 1)]

    whole, remarks = read(written("whole", clean()))
    assert len(whole) == COUNT and not remarks
    for seed in range(24):
        rng, rows = random.Random(seed), clean()
        victim, at = rng.choice(rows), rng.choice(numbers)
        victim[at : at + 1] = rng.choice([["oops"], [], ["7", victim[at]], ['"' + victim[at]], ["\0\0"]])
        found, remarks = read(written(seed, rows))
        assert len(set(whole) - set(found)) <= 1 and len(found) <= COUNT, seed
        assert found == whole or ["left out 1 of" in str(each) for each in remarks] == [True], seed


@pytest.mark.parametrize("odd", ["dispatch[x], ", "dispatch[" + "9" * 30 + "], ", "disp"])
def test_a_damaged_line_of_a_listing_gives_its_counters_to_no_other_dispatch(tmp_path, odd):
    starts = ["dispatch[0], ", odd, "dispatch[2], "]
    lines = (f'{start}gpu-id(0), kernel-name("k")\n  SQ_WAVES ({n + 1})\n' for n, start in enumerate(starts))
    (path := tmp_path / "out.txt").write_text("".join(lines))
    data = listing.source(path, None).read(lambda name: True)
    assert data.counters.fetch(["SQ_WAVES"])["SQ_WAVES"].to_list() == [1, 3]
    assert "lost-records" in [notice.code for notice in data.notices]


def test_a_summary_as_a_spreadsheet_saves_it(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        'Calls,Name,TotalDurationNs,AverageNs\n4,"k<a, b>",400,\n2,scale,60,30\n6,Total,460,77\n'
    )
    assert totals(path) == ([("k<a, b>", 4, 400), ("scale", 2, 60)], [])


@pytest.mark.parametrize("name", ["code.json.gz", "mine.dat"])
def test_a_thread_trace_is_one_profile_under_any_name(tmp_path, name):
    (tmp_path / "ui").mkdir()
    code = {"code": [["s_endpgm", 0, 1, "a.hip:1", 1, 4, 2, 8, 0, 0]]}
    (tmp_path / "ui" / name).write_bytes(gzip.compress(json.dumps(code).encode()))
    (tmp_path / "stats_ui.csv").write_text("Vaddr,Instruction,Hitcount,Latency\n4,s_endpgm,2,8\n")
    for path in (tmp_path, tmp_path / "ui" / name):
        assert [each["latency"] for each in report(path)["instructions"]] == [8]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"version https://git-lfs.example\n", "Git LFS"), (bz2.compress(b"{}"), "bzip2")]
)
def test_a_file_that_stands_for_another_is_named(tmp_path, content, cause):
    (path := tmp_path / "trace.json").write_bytes(content)
    assert cause in cli("report", path).stderr
