"""Synthetic PC samples."""

import csv

T0 = 5 * 10**14
REASON = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_"
# Dispatch, instruction, source, issued, reason, how many.
SITES = [
    (1, "s_waitcnt vmcnt(0)", "/src/a.hip:7", 0, "WAITCNT", 5),
    (1, "v_add_f32 v0, v1, v2", "/src/a.hip:7", 1, "OTHER_WAIT", 3),
    (1, "v_add_f32 v0, v1, v2", "/src/a.hip:7", 0, "ALU_DEPENDENCY", 1),
    (1, "s_barrier", "/src/a.hip:9", 0, "BARRIER_WAIT", 1),
    (2, "s_endpgm", "/src/[b].hip:3", 0, "NO_INSTRUCTION_AVAILABLE", 2),
]
HEADER = "Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment,Correlation_Id".split(",")  # noqa: SIM905


def write(path, rows, separator=","):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


def write_samples(folder, prefix="r", method="stochastic", at=T0, separator=","):
    rows = [[*HEADER, "Wave_Issued_Instruction", "Stall_Reason"]]
    for dispatch, instruction, source, issued, reason, count in SITES:
        rows += [[at + 10, 2**64 - 1, dispatch, instruction, source, 9, issued, REASON + reason]] * count
    rows = [row[: None if method == "stochastic" else 6] for row in rows]
    return write(folder / f"{prefix}_pc_sampling_{method}.csv", rows, separator)
