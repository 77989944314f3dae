"""A synthetic job on several ranks, whose waits follow from each rank's work. Times are microseconds."""

from support.traces import Event, launched, write_torch

ELEMENTS = 25_000_000  # of four bytes each


def job(
    work, ranks=4, steps=6, transfer=1000, stall=None, groups=None, tail=None, kernel="ncclDevKernel_Generic"
):
    """Each step is a stall, a kernel of `work(rank, step)`, and an all-reduce in each of the `groups`."""
    events, free = [[] for _ in range(ranks)], [100] * ranks
    for step in range(steps):
        began = list(free)
        for rank in range(ranks):
            at = free[rank] + (stall(rank, step) if stall else 0) + 10
            events[rank] += launched("gemm", at, work(rank, step), 100 * step + 1, at - 8)
            free[rank] = at + work(rank, step)
        for number, members in enumerate([list(range(ranks))] if groups is None else groups):
            end = max(free[rank] for rank in members) + transfer
            fields = {"Collective name": "allreduce", "dtype": "Float", "In msg nelems": ELEMENTS}
            fields |= {"Process Group Name": str(number), "Group size": len(members)}
            for rank in members:
                call, own = launched(kernel, free[rank], end - free[rank], 100 * step + 2 + number, lane=2)
                events[rank] += [call, own._replace(args=fields | {"Process Group Ranks": str(members)})]
                free[rank] = end
        for rank in range(ranks):
            events[rank].append(
                Event("range", f"ProfilerStep#{step + 1}", began[rank], free[rank] - began[rank])
            )
    for rank, us in (tail or {}).items():
        events[rank] += launched("gemm", free[rank], us, 99_999)
    return [sorted(own, key=lambda event: event.at) for own in events]


def write_job(folder, ranks):
    for rank, events in enumerate(ranks):
        write_torch(folder / f"rank{rank}.json", events, rank)
    return folder


def slow_gpu(**more):
    return job(lambda rank, step: 13_000 if rank == 2 else 10_000, transfer=500, **more)
