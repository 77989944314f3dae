"""Synthetic profiles small enough to work out by hand."""

HEADER = "Dispatch_ID,Kernel_Name,GPU_ID,Start_Timestamp,End_Timestamp,SQ_WAVES,TCC_HIT_sum,TCC_MISS_sum\n"
# id, kernel, GPU, ns, waves, L2 hits, L2 misses
BEFORE = [(0, "copy", 2, 1000, 10, 30, 10), (1, "scale", 2, 500, 4, 1, 3), (2, "copy", 3, 3000, 30, 10, 110)]
AFTER = [(0, "copy", 2, 1000, 10, 30, 10), (1, "scale", 2, 9000, 4, 2, 2), (2, "copy", 3, 3000, 30, 10, 110)]


def write_small(folder, rows=BEFORE):
    folder.mkdir()
    lines = [
        ",".join(map(str, (id, name, gpu, 100_000 * (id + 1), 100_000 * (id + 1) + ns, *counters))) + "\n"
        for id, name, gpu, ns, *counters in rows
    ]
    (folder / "pmc_perf.csv").write_text(HEADER + "".join(lines))
    return folder


def before_and_after(folder):
    """scale is kernel 1 before, and kernel 0 after."""
    return write_small(folder / "before"), write_small(folder / "after", AFTER)
