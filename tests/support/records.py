"""Small synthetic files, written record by record, for the faults that profilers make."""

from support.runs import write_csv

CHIPS = {"mi300x": ("gfx942", 0x74A1, 304, 8), "mi350x": ("gfx950", 0x75A0, 256, 8)}
CHIPS |= {"mi210": ("gfx90a", 0x740F, 104, 1), "radeon": ("gfx1201", 0x7550, 64, 1)}
CHIPS |= {"mi350p": ("gfx950", 0x75A8, 128, 4), "mi358": ("gfx950", 0x75A2, 256, 8)}
CHIPS |= {"unlisted radeon": ("gfx1201", 0x7550, 40, 1)}
EPOCH = 7 * 10**12


def launch(id, name="axpy", us=100, at=None, **more):
    """One record under rocprofv3's names. It starts at `at` microseconds, or a millisecond per id."""
    start = EPOCH + 1000 * (1000 * id if at is None else at)
    shape = {"Grid_Size": 2**20, "Workgroup_Size": 256, "LDS_Block_Size": 0, "Scratch_Size": 0}
    registers = {"VGPR_Count": 16, "Accum_VGPR_Count": 0, "SGPR_Count": 32}
    times = {"Start_Timestamp": start, "End_Timestamp": start + 1000 * us}
    record = (
        {"Dispatch_Id": id, "Agent_Id": "Agent 1", "Kernel_Name": name} | shape | registers | times | more
    )
    return {name: value for name, value in record.items() if value is not None}


def agent_file(path, chip="mi300x"):
    arch, chip_id, cus, xcds = CHIPS[chip]
    gpu = {"Node_Id": 1, "Logical_Node_Id": 1, "Agent_Type": "GPU", "Name": arch, "Device_Id": chip_id}
    return write_csv(path, [gpu | {"Cu_Count": cus, "Num_Xcc": xcds}])


def rocprofv3(folder, chip="mi300x", trace=(), counted=(), name="counter_collection"):
    """`counted` has pairs of a record and its counters."""
    folder.mkdir(parents=True, exist_ok=True)
    agent_file(folder / "a_agent_info.csv", chip)
    if trace:
        write_csv(folder / "a_kernel_trace.csv", trace)
    if counted:
        rows = [r | {"Counter_Name": n, "Counter_Value": v} for r, own in counted for n, v in own.items()]
        write_csv(folder / f"a_{name}.csv", rows)
    return folder


def wide(path, records):
    """The same records as a table with a column for each counter."""
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [{name: v for name, v in (r | {"GPU_ID": 1}).items() if name != "Agent_Id"} for r in records]
    write_csv(path, rows)
    return path.parent
