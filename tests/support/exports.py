"""A synthetic profile whose kernel names are hard to export."""

import csv

NAMES = ("=1+2", "a|`b`&\nc", "esc\x1b[2J\x9b\uffff", "kärna_核<" + "float, " * 30 + "int>")


def write_profile(folder):
    """A dispatch for each name, the first the slowest, with L2 hit rates of 10, 20, 30 and 40%."""
    folder.mkdir()
    with (folder / "pmc_perf.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        times = "Start_Timestamp", "End_Timestamp"
        writer.writerow(["Dispatch_ID", "GPU_ID", "Kernel_Name", *times, "TCC_HIT_sum", "TCC_MISS_sum"])
        for n, name in enumerate(NAMES, 1):
            writer.writerow([n, 0, name, n * 10_000, n * 9000 + 5000, 10 * n, 100 - 10 * n])
    return folder
