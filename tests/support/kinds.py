"""A synthetic profile of each kind. Each function takes a folder and gives the explorer's argument."""

from dataclasses import replace

from support.code import code_object, write_folder
from support.rocprofv3 import moved
from support.runs import make_run, wide_tables, write_tables, write_wide
from support.samples import write_samples
from support.traces import training, write_torch


def altered(folder, change):
    tables = wide_tables(make_run(noise=0.3))
    rows = [change(row) for row in tables["pmc_perf.csv"]]
    return write_tables({"pmc_perf.csv": rows, "sysinfo.csv": tables["sysinfo.csv"]}, folder)


def without_counters(row):
    return dict(list(row.items())[: list(row).index("End_Timestamp") + 1])


def unknown_device(folder):
    return write_tables({"pmc_perf.csv": wide_tables(make_run())["pmc_perf.csv"]}, folder)


def ranks(folder):
    """The last rank lacks a kernel, and has another GPU."""
    run = make_run(noise=0.5)
    for rank, each in enumerate(
        [run, make_run(), moved(replace(run, dispatches=run.dispatches[::2]), gpu=3)]
    ):
        write_wide(each, folder / str(rank))
    return folder


def compiled(folder):
    folder.mkdir(parents=True)
    (folder / "k.hsaco").write_bytes(code_object())
    return folder / "k.hsaco"


def traced_ranks(folder):
    for rank in (0, 1):
        write_torch(folder / f"{rank}.json", training(gemm_us=300 + 50 * rank), rank)
    return folder


PROFILES = {
    "full": lambda folder: "--demo",
    "partial": lambda folder: write_wide(make_run(noise=0.3), folder),
    "timing-only": lambda folder: altered(folder, without_counters),
    "no-durations": lambda folder: altered(
        folder, lambda row: row | {"End_Timestamp": row["Start_Timestamp"]}
    ),
    "unknown-device": unknown_device,
    "multi-rank": ranks,
    "samples-only": lambda folder: write_samples(folder).parent,
    "trace": lambda folder: write_torch(folder / "a.json", training()),
    "traced-ranks": traced_ranks,
    "thread-trace": write_folder,
    "compiled-only": compiled,
}
