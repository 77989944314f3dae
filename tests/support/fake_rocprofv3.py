"""Stands in for rocprofv3: it writes a synthetic recording, and then becomes the program.

Like the real one, it exits with the program's status, and with 0 if it recorded nothing.
FAKE_LACKS lists flags that this version does not have. FAKE_EMPTY names the steps that write nothing.
"""

import argparse
import csv
import json
import os
import re
import sys
from pathlib import Path

# Each kernel's name, calls and nanoseconds.
KERNELS = [
    ("ncclDevKernel_Generic(ncclDevKernelArgsStorage<4096ul>)", 8, 900_000),
    ("smooth(float*, int)", 8, 500_000),
    ("assemble(double*)", 1, 2_000_000),
    ("tidy(int*)", 8, 1_000),
]
SWITCHES = "--kernel-trace --hip-runtime-trace --memory-copy-trace --marker-trace --att"
LISTS = "--pmc --kernel-iteration-range --output-format"
VALUES = "--kernel-include-regex --kernel-exclude-regex --att-shader-engine-mask -E -d"
SHAPE = {"LDS_Block_Size": 0, "Scratch_Size": 0, "VGPR_Count": 32, "Accum_VGPR_Count": 0, "SGPR_Count": 32}


def parse(words):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for names, how in ((SWITCHES, {"action": "store_true"}), (LISTS, {"nargs": "+"}), (VALUES, {})):
        for name in names.split():
            if name in os.environ.get("FAKE_LACKS", "").split():
                parser.set_defaults(**{name.strip("-").replace("-", "_"): None})
            else:
                parser.add_argument(name, *(["--extra-counters"] if name == "-E" else []), **how)
    return parser.parse_args(words)


def write(folder, kind, rows):
    if rows:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / f"{os.getpid()}_{kind}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), quoting=csv.QUOTE_NONNUMERIC)
            writer.writeheader()
            writer.writerows(rows)


def dispatches():
    now, number = 10**9, 0
    for call in range(1, 9):
        for kernel, (name, calls, ns) in enumerate(KERNELS):
            if call <= calls:
                number, now = number + 1, now + ns + 2000
                ids = {"Correlation_Id": number, "Dispatch_Id": number, "Kernel_Id": kernel, "Queue_Id": 1}
                times = {"Start_Timestamp": now - ns, "End_Timestamp": now}
                yield call, {**ids, "Agent_Id": "Agent 2", "Kernel_Name": name, **SHAPE, **times}


def record(flags):
    folder = Path(flags.d, "node")
    spans = [span.strip("[]").split("-") for span in flags.kernel_iteration_range or ["1-8"]]
    trace, readings = [], []
    for call, row in dispatches():
        sizes = {"Workgroup_Size": 256, "Grid_Size": 2**20}
        axes = {f"{key}_{axis}": size if axis == "X" else 1 for key, size in sizes.items() for axis in "XYZ"}
        trace.append({"Kind": "KERNEL_DISPATCH", **row, **axes})
        is_due = any(int(span[0]) <= call <= int(span[-1]) for span in spans)
        if is_due and re.search(flags.kernel_include_regex or "", row["Kernel_Name"]):
            readings += [{**row, **sizes, "Counter_Name": c, "Counter_Value": 1e6} for c in flags.pmc or ()]
    write(folder, "kernel_trace", trace if flags.kernel_trace else [])
    write(folder, "counter_collection", readings)
    chip = {"Name": os.environ.get("FAKE_CHIP", "gfx942"), "Product_Name": "AMD Instinct MI300X"}
    agent = {"Node_Id": 2, "Logical_Node_Id": 2, "Agent_Type": "GPU", "Cu_Count": 304, "Num_Xcc": 8, **chip}
    write(folder, "agent_info", [agent])


if __name__ == "__main__":
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    flags, program = parse(words[:end]), words[end + 1 :]
    step = "trace" if flags.kernel_trace else "counters" if flags.pmc else "code"
    with Path(os.environ["FAKE_LOG"]).open("a") as log:
        print(json.dumps(words), file=log)
    if step not in os.environ.get("FAKE_EMPTY", "").split():
        record(flags)
    # Python has changed LC_CTYPE in os.environ.
    given = Path("/proc/self/environ").read_text().split("\0")
    os.execvpe(program[0], program, dict(each.split("=", 1) for each in given if each) | {"FAKE_STEP": step})
