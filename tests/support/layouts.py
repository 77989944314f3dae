"""Writers for the layouts of Omniperf and rocprof-compute. Each `*_tables` gives rows by file name."""

import csv
import gzip

from support.runs import PASSES, common_fields, wide_tables

OLD_NAMES = {
    **{"Dispatch_ID": "Index", "Kernel_Name": "KernelName", "GPU_ID": "gpu-id", "Grid_Size": "grd"},
    **{"Workgroup_Size": "wgr", "LDS_Per_Workgroup": "lds", "Scratch_Per_Workitem": "scr"},
    **{"Start_Timestamp": "BeginNs", "End_Timestamp": "EndNs", "gpu_arch": "gpu_soc"},
    **{"cu_per_gpu": "numCU", "se_per_gpu": "numSE", "max_sclk": "sclk", "max_mclk": "mclk"},
}
_NAMES_OF_2026 = {"workload_name": "workload_path", "num_hbm_channels": "num_memory_channels"}
_SECONDS_BETWEEN_PASSES = 2


def _renamed(rows, names):
    return [{names.get(name, name): cell for name, cell in row.items()} for row in rows]


def _fields(dispatch, number):
    later = number * _SECONDS_BETWEEN_PASSES * 10**9
    times = {"Start_Timestamp": dispatch.start + later, "End_Timestamp": dispatch.end + later}
    return common_fields(dispatch) | times


def long_rows(run, names, number):
    """One pass's rows, made as they are written, so that a large run needs little memory."""
    for dispatch in run.dispatches:
        shared = {"GPU_ID": None, "GUID": f"0001fa75-7f32-7f32-9068-{number:012x}"}
        shared |= {"Correlation_Id": dispatch.id + 1} | _fields(dispatch, number) | {"Kernel_ID": 0}
        for name in filter(dispatch.counters.__contains__, names):
            yield shared | {"Counter_Name": name, "Counter_Value": float(dispatch.counters[name])}


def omniperf_1_tables(run):
    return {name: _renamed(rows, OLD_NAMES) for name, rows in wide_tables(run).items()}


def wide_pass_tables(run, passes=PASSES):
    return {"sysinfo.csv": [run.system]} | {
        f"pmc_perf_{number}.csv": [
            _fields(d, number) | {name: d.counters.get(name) for name in names} for d in run.dispatches
        ]
        for number, names in enumerate(passes)
    }


def long_tables(run, passes=PASSES):
    rows = [row for number, names in enumerate(passes) for row in long_rows(run, names, number)]
    return {"sysinfo.csv": [run.system], "pmc_perf.csv": rows}


def per_pass_tables(run, passes=PASSES, ending=".csv.gz", collect=list):
    """Today's layout. A benchmark gives `collect=iter`."""
    return {"sysinfo.csv": _renamed([run.system], _NAMES_OF_2026)} | {
        f"results_pmc_perf_{number}{ending}": collect(long_rows(run, names, number))
        for number, names in enumerate(passes)
    }


def native_tables(run, passes=PASSES):
    """Three files per pass, with each counter split over two hardware instances."""
    tables = {"sysinfo.csv": [run.system]}
    of_kernel = ("Kernel_Name", "Arch_VGPR", "Accum_VGPR", "SGPR")
    for number, names in enumerate(passes):
        rows = [_fields(d, number) | {"Kernel_ID": d.id + 7} for d in run.dispatches]
        ending = f"pmc_perf_{number}_{4000 + number}.csv.gz"
        tables[f"dispatch_{ending}"] = [{k.lower(): r[k] for k in r if k not in of_kernel} for r in rows]
        tables[f"kernel_symbols_{ending}"] = [
            {k.lower(): r[k] for k in ("Kernel_ID", *of_kernel)} for r in rows
        ]
        tables[f"counters_{ending}"] = [
            {"dispatch_id": d.id, "counter_id": 1, "counter_name": name, "counter_value": part}
            for d in run.dispatches
            for name in names
            for part in (1, d.counters[name] - 1)
        ]
    return tables


LAYOUTS = {
    "wide": wide_tables,
    "omniperf-1": omniperf_1_tables,
    "wide-passes": wide_pass_tables,
    "long": long_tables,
    "per-pass": per_pass_tables,
    "native": native_tables,
}


def write(tables, folder):
    """With CRLF, as the profiler writes, and compressed where the name says so."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, records in tables.items():
        rows = iter(records)
        first = next(rows)
        with (gzip.open if name.endswith(".gz") else open)(folder / name, "wt", newline="") as file:
            writer = csv.DictWriter(file, list(first))
            writer.writeheader()
            writer.writerow(first)
            writer.writerows(rows)
    return folder
