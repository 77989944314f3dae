"""A synthetic run, written as each tracer would. Times are microseconds."""

import gzip
import json
import sqlite3
from contextlib import closing
from typing import NamedTuple

from support.records import EPOCH, agent_file, launch
from support.rocprofv3 import json_process, write_rocpd
from support.runs import Dispatch, Kernel, Run, write_csv

SECRET = "hunter2-planted"


class Event(NamedTuple):
    kind: str  # kernel, copy, call, range or operator
    name: str
    at: float
    us: float
    id: int = 0
    lane: int = 1  # the stream or the thread
    args: dict = {}

    @property
    def times(self):
        return EPOCH + round(1000 * self.at), EPOCH + round(1000 * (self.at + self.us))


def launched(name, at, us, id, called=None, lane=1, kind="kernel", call="hipLaunchKernel"):
    return [
        Event("call", call, at - 10 if called is None else called, 5, id),
        Event(kind, name, at, us, id, lane),
    ]


def training(steps=4, gemm_us=300):
    """Each step of 1,000: a GEMM 100-400, an all-reduce 300-500 on another stream, a copy 600-650."""
    shapes = {"Input Dims": [[1024, 512], [512, 2048]], "Input type": ["c10::BFloat16"] * 2}
    events = []
    for step in range(steps):
        at, id = 1000 * step, 10 * step + 100
        events += [
            Event("range", f"ProfilerStep#{step + 1}", at, 990, id + 4),
            Event("range", "forward", at + 50, 100, id + 5),
            Event("operator", "aten::mm", at + 80, 20, args=shapes),
            *launched("gemm", at + 100, gemm_us, id + 1),
            *launched("ncclDevKernel_AllReduce", at + 300, 200, id + 2, lane=2),
            *launched("HOST_TO_DEVICE", at + 600, 50, id + 3, kind="copy", call="hipMemcpyAsync"),
        ]
    return events


def serving(decodes=12, gap_us=2000):
    """With the steps of vLLM: a prefill of 40,000, then decodes of 6,000. A gap follows each."""
    events, at = [], 0
    sizes = [("2(2048)_generation_0(0)", "prefill_gemm", 40_000)]
    sizes += [("0(0)_generation_16(16)", "decode_gemm", 6000)] * decodes
    for id, (size, kernel, us) in enumerate(sizes, 1):
        events += [Event("range", f"execute_context_{size}", at, us + 20), *launched(kernel, at + 20, us, id)]
        at += us + gap_us
    return events


def write_torch(path, events, rank=None, gpu="AMD Instinct MI300X", version=(9, 4)):
    kinds = {"kernel": "kernel", "copy": "gpu_memcpy", "call": "cuda_runtime", "operator": "cpu_op"}
    records = [
        {"ph": "X", "cat": kinds.get(e.kind, "user_annotation"), "name": e.name, "pid": 7, "tid": e.lane}
        | {"ts": e.at + 0.001, "dur": e.us, "args": e.args | own}
        for e in events
        for own in [
            {"correlation": e.id} | ({"device": 0, "stream": e.lane} if e.kind in ("kernel", "copy") else {})
        ]
    ]
    device = {"id": 0, "name": gpu, "computeMajor": version[0], "computeMinor": version[1], "numSms": 304}
    document = {"schemaVersion": 1, "deviceProperties": [device], "token": SECRET}
    document |= {} if rank is None else {"distributedInfo": {"rank": rank}}
    text = json.dumps(document | {"traceEvents": records}, indent=1).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return path


def _of(events, *kinds):
    return [event for event in events if event.kind in kinds]


def write_csvs(folder, events, inner=False):
    """With `inner`, as under --sys-trace: an operation's id names an HSA call within its launch."""
    folder.mkdir(parents=True, exist_ok=True)
    agent_file(folder / "9_agent_info.csv")

    def write(kind, rows):
        if rows:
            write_csv(folder / f"9_{kind}_trace.csv", rows)

    def common(e, shift=0):
        return dict(zip(("Start_Timestamp", "End_Timestamp"), e.times, strict=True)) | {
            "Correlation_Id": e.id + shift
        }

    def host(domain, chosen, shift=0):
        return [
            {"Domain": domain, "Function": e.name, "Process_Id": 9, "Thread_Id": e.lane} | common(e, shift)
            for e in chosen
        ]

    shift = 10**6 * inner
    write(
        "kernel",
        [
            launch(n, e.name, Stream_Id=e.lane) | common(e, shift)
            for n, e in enumerate(_of(events, "kernel"), 1)
        ],
    )
    ends = {"Source_Agent_Id": "Agent 0", "Destination_Agent_Id": "Agent 1"}
    write(
        "memory_copy",
        [
            {"Direction": f"MEMORY_COPY_{e.name}", "Stream_Id": e.lane} | ends | common(e, shift)
            for e in _of(events, "copy")
        ],
    )
    write("hip_api", host("HIP_RUNTIME_API_EXT", _of(events, "call")))
    write("marker_api", host("MARKER_CORE_RANGE_API", _of(events, "range")))
    signals = [e._replace(name="hsa_signal_store_screlease", at=e.at + 1, us=1) for e in _of(events, "call")]
    write("hsa_api", host("HSA_CORE_API", signals * inner, shift))
    return folder


def _as_run(events):
    """The other fixtures give dispatch N the correlation id 3N + 40, so every id is mapped that way."""
    kernels = {e.name: Kernel(e.name, 0, {}) for e in _of(events, "kernel")}
    return Run([Dispatch(e.id, kernels[e.name], *e.times, gpu=2, counters={}) for e in _of(events, "kernel")])


def write_json(folder, events):
    process, names = json_process(_as_run(events)), sorted({e.name for e in _of(events, "call")})

    def records(kind, **more):
        return [
            dict(zip(("start_timestamp", "end_timestamp"), e.times, strict=True))
            | {"kind": 1, "operation": names.index(e.name) if kind == "call" else 99, "thread_id": e.lane}
            | {"correlation_id": {"internal": 3 * e.id + 40}, **more}
            for e in _of(events, kind)
        ]

    copies = records("copy", src_agent_id={"handle": 7000}, dst_agent_id={"handle": 7002})
    process["buffer_records"] |= {
        "hip_api": records("call"),
        "marker_api": records("range"),
        "memory_copy": copies,
    }
    markers = [{"key": 3 * e.id + 40, "value": e.name} for e in _of(events, "range")]
    process["strings"] = {"buffer_records": [{}, {"operations": names}], "marker_api": markers}
    process["metadata"]["environment"] = {"TOKEN": SECRET}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "9_results.json").write_text(json.dumps({"rocprofiler-sdk-tool": [process]}))
    return folder


def write_database(folder, events):
    path = write_rocpd(_as_run(events), folder / "9")
    domains = {"call": "HIP_RUNTIME_API_EXT", "range": "MARKER_CORE_RANGE_API"}
    regions = [
        ("0a-1b", domains[e.kind], name, json.dumps({"message": e.name}), e.lane, *e.times, 3 * e.id + 40)
        for e in _of(events, *domains)
        for name in ["roctxThreadRangeA" if e.kind == "range" else e.name]
    ]
    copies = [("0a-1b", "CPU", 0, "GPU", 2, *e.times, 3 * e.id + 40) for e in _of(events, "copy")]
    ends = "src_agent_type, src_agent_log_index, dst_agent_type, dst_agent_log_index"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE regions (guid, category, name, extdata, tid, start, `end`, stack_id)")
        database.executemany("INSERT INTO regions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", regions)
        database.execute(f"CREATE TABLE memory_copies (guid, {ends}, start, `end`, stack_id)")
        database.executemany("INSERT INTO memory_copies VALUES (?, ?, ?, ?, ?, ?, ?, ?)", copies)
        database.execute(f"ALTER TABLE rocpd_info_process_0a_1b ADD environment DEFAULT 'TOKEN={SECRET}'")
    return folder


TRACERS = {
    "torch": lambda folder, events: write_torch(folder / "a.pt.trace.json", events).parent,
    "gzip": lambda folder, events: write_torch(folder / "renamed.gz", events),
    "csv": write_csvs,
    "sys-trace": lambda folder, events: write_csvs(folder, events, inner=True),
    "json": write_json,
    "rocpd": write_database,
}
