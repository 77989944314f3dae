"""One odd record in a JSON file costs only that record. All files here are synthetic."""

import copy
import gzip
import json
import random

import pytest

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.formats.code import traces, waves
from wavescope.metrics.readers.formats.rocprofv3 import document, events
from wavescope.metrics.readers.formats.samples.document import processes
from wavescope.metrics.readers.formats.traces import chrome, rocprof, torch
from wavescope.metrics.readers.parsing.tolerant import Reading

COUNT = 8
ODD = ["0x0", "grid(4,)", None, [], [1, "a"], {"a": {}}, 2.5, True, 10**30, "QUOTED", "NAN"]
GPU = {"id": 0, "name": "AMD Instinct MI300X", "computeMajor": 9, "computeMinor": 4, "numSms": 304}


def span(cat, name, pid, ts, dur=5, **args):
    return {"ph": "X", "cat": cat, "name": name, "pid": pid, "tid": pid, "ts": ts, "dur": dur, "args": args}


def step(n, host=70, gpu=0, name="work", **args):
    return [
        span("cpu_op", f"op_{name}", host, 100 * n, 20, **{"Input Dims": [[2, 2]], "grid": "grid(4,)"}),
        span("cuda_runtime", "hipLaunchKernel", host, 100 * n + 2, correlation=n, stream="0x0"),
        span("kernel", name, gpu, 100 * n + 30, 10 + n, device=gpu, stream=1, correlation=n, **args),
    ]


def steps(**options):
    return [event for n in range(1, COUNT + 1) for event in step(n, **options)]


def write(tmp_path, content):
    path = tmp_path / "trace.json"
    path.write_text(json.dumps(content))
    return path


def messages(notices):
    return [each.message for each in notices if each.code in ("lost-records", "damaged-file")]


def torch_file():
    def read(path):
        data, found = torch.read(path)
        return [*data.dispatches["start"], *found["start"]], messages(data.notices)

    records = steps(grid=[2, 1, 1], block=[64, 1, 1])
    return {"deviceProperties": [GPU], "traceEvents": records, "traceName": "t"}, records, read


def rocprof_file():
    def read(path):
        data = rocprof.read(path).data
        return list(data.dispatches["start"]), messages(data.notices)

    times = [{"BeginNs": f"{n}000", "EndNs": f"{n}500", "gpu-id": "0"} for n in range(1, COUNT + 1)]
    records = [{"ph": "X", "name": "work", "pid": "6", "tid": "0", "ts": "1", "args": each} for each in times]
    return {"traceEvents": records}, records, read


def sdk(**parts):
    process = {
        "metadata": {"command": ["app"]},
        "agents": [{"type": 2, "id": {"handle": 9}, "node_id": 1}],
        "counters": [{"id": {"handle": 3}, "name": "SQ_WAVES"}],
        "kernel_symbols": [{"kernel_id": 1, "kernel_name": "work"}],
    }
    return {"rocprofiler-sdk-tool": [process | parts]}


def dispatch(n):
    info = {"dispatch_id": n, "kernel_id": 1, "agent_id": {"handle": 9}, "grid_size": {"x": 64}}
    return {"dispatch_info": info, "start_timestamp": 100 * n, "end_timestamp": 100 * n + 50}


def dispatch_file():
    def read(path):
        (found,) = document.read(path)
        return list(found.passes[0].dispatches["id"]), messages(found.notices)

    records = [dispatch(n) for n in range(1, COUNT + 1)]
    return sdk(buffer_records={"kernel_dispatch": records}), records, read


def counter_file():
    def values(n):
        return [{"counter_id": {"handle": 3}, "value": value} for value in (n, 100)]

    records = [{"dispatch_data": dispatch(n), "records": values(n)} for n in range(1, COUNT + 1)]
    return sdk(callback_records={"counter_collection": records}), records, dispatch_file()[2]


def call_file():
    def read(path):
        found = events._from_json(reading := Reading(path))[0]
        return list(found["start"]), messages(reading.notices()) or messages(document.read(path)[0].notices)

    records = [{"start_timestamp": n, "end_timestamp": n + 1, "thread_id": 4} for n in range(COUNT)]
    return sdk(buffer_records={"kernel_dispatch": [dispatch(1)], "hip_api": records}), records, read


def sample_file():
    def read(path):
        notices = []
        ids = [n for _, batches in processes(path, notices) for batch in batches for n in batch["id"]]
        return ids, messages(notices)

    records = [{"record": {"dispatch_id": n, "wave_issued": 1}, "inst_index": 0} for n in range(COUNT)]
    return sdk(buffer_records={"pc_sample_stochastic": records}), records, read


def code_rows():
    return [
        ["s_endpgm" if n == COUNT else "s_nop 0", 0, n, "a.hip:1", 1, 4 * n, 2, 8, 1, 0] for n in range(9)
    ]


def code_file():
    def read(path):
        rows, notices = traces.numbered_rows(path)
        return list(rows["address"]), [notice.message for notice in notices]

    records = code_rows()
    return {"code": records, "version": "3.0.0"}, records, read


FILES = [torch_file, rocprof_file, dispatch_file, counter_file, call_file, sample_file, code_file]


def spoil(record, rng):
    keys = list(record) if isinstance(record, dict) else list(range(len(record)))
    key, way = rng.choice(keys), rng.random()
    if isinstance(record[key], dict | list) and record[key] and rng.random() < 0.7:
        spoil(record[key], rng)
    elif way < 0.7 or isinstance(record, list):
        record[key] = copy.deepcopy(rng.choice(ODD))
    elif way < 0.85:
        del record[key]
    else:
        record |= {"extra": [{}, {}], key: record.pop(key)}


def spelled(content):
    return json.dumps(content).replace("QUOTED", 'File "a.py", in <"b">').replace('"NAN"', "NaN")


@pytest.mark.parametrize("make", FILES)
@pytest.mark.slow
def test_an_odd_record_costs_only_itself(make, tmp_path):
    whole, remarks = make()[2](write(tmp_path, make()[0]))
    assert len(whole) == len(make()[1]) and not remarks
    for seed in range(60):
        rng, (content, records, read) = random.Random(seed), make()
        spoil(rng.choice(records), rng)
        (path := tmp_path / f"{seed}.json").write_text(spelled(content))
        found, remarks = read(path)
        assert len(set(whole) - set(found)) <= 1, seed
        assert len(found) == len(whole) or "left out 1 of its records" in " ".join(remarks), seed
        assert not any("cut short" in remark for remark in remarks), seed


@pytest.mark.parametrize("make", FILES)
def test_a_cut_file_gives_its_whole_records(make, tmp_path):
    content, records, read = make()
    text, rng = json.dumps(content), random.Random(1)
    ends = [text.index(each) + len(each) for each in map(json.dumps, records)]
    for size in rng.sample(range(ends[3], ends[-1]), 15):
        (path := tmp_path / f"{size}.json").write_text(text[:size])
        found, remarks = read(path)
        assert sum(end < size for end in ends) <= len(found) <= sum(end <= size for end in ends), size
        assert "cut short" in remarks[0]


def test_an_odd_step_of_a_wave_costs_only_that_step(tmp_path):
    (table := tmp_path / "code.json").write_text(json.dumps({"code": code_rows()}))
    names = {"wave_filenames": {"0": {"0": {"0": {"0": ["w.json", 0, 9], "1": "odd"}}}}}
    (tmp_path / "filenames.json").write_text(json.dumps(names))
    for seed in range(20):
        rng, rows = random.Random(seed), [[n, 1, 0, 4, n] for n in range(COUNT)]
        spoil(rng.choice(rows), rng)
        (tmp_path / "w.json").write_text(spelled({"wave": {"instructions": rows}}))
        assert waves.read_waves([table]).frame["cycles"].sum() >= 4 * (COUNT - 1), seed


def test_a_counter_is_never_the_sum_of_some_instances(tmp_path):
    content, records, _ = counter_file()
    records[0]["records"][1]["value"] = "odd"
    (found,) = document.read(write(tmp_path, content))
    assert found.passes[0].counters.fetch(["SQ_WAVES"])["SQ_WAVES"].to_list()[:2] == [None, 102]


def test_odd_records_in_many_pieces_are_all_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(chrome, "PIECE_BYTES", 2**16)
    monkeypatch.setattr(chrome, "_TAIL_BYTES", 2**12)
    odd = [span("python_function", "QUOTED", 70, 1), span("novel", "x", 70, 1)]
    records = [event for n in range(1, 601) for event in step(n) + odd]
    text = spelled({"secret": "QUOTED" + "x" * 2**17, "traceEvents": records, "deviceProperties": [GPU]})
    (path := tmp_path / "t.json.gz").write_bytes(gzip.compress(text.encode()))
    data = torch.read(path).data
    assert (data.dispatches.height, data.system["gpu_model"]) == (600, GPU["name"])
    assert messages(data.notices) == [
        "t.json.gz: left out 600 of its records that are damaged or incomplete.",
        "t.json.gz: left out 600 of its records that are of an unknown kind.",
    ]


def test_a_bare_list_with_odd_arguments_that_are_not_needed(tmp_path):
    data = torch.read(write(tmp_path, steps())).data
    assert (data.dispatches.height, data.notices) == (COUNT, [])


def test_a_copy_filed_as_a_kernel_is_a_copy(tmp_path):
    data, found = torch.read(write(tmp_path, steps() + step(9, name="CopyHostToDevice")))
    assert (data.dispatches.height, found.filter(kind="copy").height) == (COUNT, 1)


def test_todays_kineto_keeps_launch_sizes_and_the_gpu_of_a_copy(tmp_path):
    records = steps(gpu=5, grid=[10, 1, 1], block=[256, 1, 1])
    records.append(span("gpu_memcpy", "Memcpy DtoH (Device -> Host)", 1, 2000, device=1, stream=1))
    data, found = torch.read(write(tmp_path, {"rocprofiler-sdk_version": 1.0, "traceEvents": records}))
    assert set(data.dispatches["grid_size"]) == {2560}
    assert found.filter(kind="copy")["gpu"].to_list() == [5]


def test_the_gpu_is_the_one_that_ran_the_kernels(tmp_path):
    second = {"id": 1, "name": "AMD Radeon Graphics", "computeMajor": 9, "computeMinor": 0, "numSms": 104}
    data = torch.read(write(tmp_path, {"deviceProperties": [GPU, second], "traceEvents": steps(gpu=1)})).data
    assert data.system == {"gpu_model": second["name"], "compute_version": "9.0", "cu_per_gpu": "104"}


@pytest.mark.parametrize("labelled", [True, False])
def test_a_merged_file_keeps_its_processes_apart(tmp_path, labelled):
    records = [
        event | ({"pid": f"[TP0{rank + 2}] {event['pid']}"} if labelled else {})
        for rank, name in enumerate("ab")
        for event in steps(host=70 + rank, gpu=rank, name=name)
    ]
    about = {"distributedInfo": {"pg": [{"rank": 7}], "rank": 2, "world_size": 4}, "baseTimeNanoseconds": 5}
    path = write(tmp_path, about | {"traceEvents": records})
    assert torch.survey(path) == ((2, 4), (2, 3) if labelled else (None, None), (130_005, 848_005), True)
    for part, name in enumerate("ab"):
        data, found = torch.read(path, part)
        assert data.dispatches["name"].to_list() == [name] * COUNT
        assert set(found.filter(kind="operator")["name"]) == {f"op_{name}"}
    assert torch.read(path).data.dispatches["correlation"].n_unique() == 2 * COUNT


@pytest.mark.parametrize("reader", [torch, rocprof])
def test_rpds_converted_json_points_to_its_database(tmp_path, reader):
    event = {
        "pid": "2",
        "name": "work",
        "ts": "1",
        "dur": "6",
        "ph": "X",
        "args": {"desc": "KernelExecution"},
    }
    with pytest.raises(InputError, match=r"Open the \.rpd file"):
        reader.read(write(tmp_path, {"traceEvents": [{}, event]}))


def test_rows_of_eight_columns_are_read(tmp_path):
    (table := tmp_path / "code.json").write_text(json.dumps({"code": [row[:8] for row in code_rows()]}))
    found = traces.read_instructions([table])
    assert (found.frame["latency"].sum(), list(found.notices)) == (72, [])


def test_whole_statistics_stand_in_for_a_cut_table(tmp_path):
    (tmp_path / "ui").mkdir()
    (tmp_path / "ui/code.json").write_text(json.dumps({"code": code_rows()})[:150])
    rows = [f"{row[5]},{row[0]},2,8" for row in code_rows()]
    (whole := tmp_path / "stats_ui.csv").write_text(
        "\n".join(["Vaddr,Instruction,Hitcount,Latency", *rows, ""])
    )
    found = traces.read_instructions([whole])
    assert found.frame["latency"].sum() == 72 and "read in its place" in found.notices[0].message
