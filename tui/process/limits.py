"""Takes little of a shared machine, and fits into what `ulimit` allows. All this precedes polars' import."""

import os
import resource
import warnings
from contextlib import suppress

from wavescope.arch.errors import InputError

DEFAULT_THREADS = 4
# Polars starts several pools of the size asked for. Its allocator, the readers and the explorer add some.
THREADS_PER_WORKER, OTHER_THREADS = 3, 20
ROOMY_THREAD_LIMIT = 1024
LEAST_MEMORY = {"-v": 500 * 2**20, "-d": 200 * 2**20}
OLD_CPU_WARNING = "Missing required CPU features"
_M_ARENA_MAX = -8
_LIMITS = {"-u": resource.RLIMIT_NPROC, "-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA}


def _limit(flag: str) -> int | None:
    soft = resource.getrlimit(_LIMITS[flag])[0]
    return None if soft == resource.RLIM_INFINITY else soft


def _memory_limits() -> dict[str, int]:
    return {flag: limit for flag in LEAST_MEMORY if (limit := _limit(flag))}


def _threads_needed(workers: int) -> int:
    return OTHER_THREADS + THREADS_PER_WORKER * workers


def _threads_are_scarce(workers: int) -> bool:
    limit = _limit("-u")
    return limit is not None and limit <= ROOMY_THREAD_LIMIT + _threads_needed(workers)


def are_tight() -> bool:
    return bool(_memory_limits()) or _threads_are_scarce(DEFAULT_THREADS)


def out_of_memory() -> str:
    held = [f"`ulimit {flag}` allows {limit // 2**20} MiB" for flag, limit in _memory_limits().items()]
    cause, way = (f": {' and '.join(held)}", "Raise the limit") if held else ("", "Free some")
    return f"Not enough memory{cause}. {way}, try --threads 1, or run on a compute node."


def out_of_threads() -> str:
    """A thread needs room for its stack too."""
    if _memory_limits() and not _threads_are_scarce(DEFAULT_THREADS):
        return out_of_memory()
    limit = _limit("-u")
    cause = f": `ulimit -u` allows {limit}, and all your processes count" if limit else ""
    memory = f" {out_of_memory()}" if _memory_limits() else ""
    return (
        f"Cannot start enough threads{cause}. "
        f"Raise the limit, close other programs, or ask for fewer with --threads.{memory}"
    )


def explain_shortage(symptom: str) -> str | None:
    """The message for a failure that looks like a lack of threads or memory."""
    symptom = symptom.lower()
    if any(sign in symptom for sign in ("temporarily unavailable", "start new thread", "spawn")):
        return out_of_threads()
    if any(sign in symptom for sign in ("memoryerror", "memory alloc", "allocate memory", "map segment")):
        return out_of_memory()
    return None


def memory_hint() -> str:
    """Code that runs out of memory can fail in any way."""
    return f" The likely cause: {out_of_memory()}" if _memory_limits() else ""


def _usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _count_startable(wanted: int) -> int:
    """Only trying tells: the limit counts the user's other processes, and does not bind everyone."""
    import threading

    done, started = threading.Event(), []
    usual = threading.stack_size(2**18)
    with suppress(RuntimeError):
        for _ in range(wanted):
            thread = threading.Thread(target=done.wait, daemon=True)
            thread.start()
            started.append(thread)
    threading.stack_size(usual)
    done.set()
    for thread in started:
        thread.join()
    return len(started)


def _cap_arenas() -> None:
    """glibc reserves 64 MiB of addresses for each thread's arena, and `ulimit -v` counts them."""
    import ctypes

    if "MALLOC_ARENA_MAX" not in os.environ and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 2)


def _threads_in_environment() -> int | None:
    text = os.environ.get("POLARS_MAX_THREADS", "").strip()
    if text and not (text.isdecimal() and len(text) < 6 and int(text)):
        raise InputError(f"POLARS_MAX_THREADS is {text!r}. Set it to a number of threads, or unset it.")
    return int(text) if text else None


def set_threads(threads: int | None, reads_profiles: bool) -> None:
    """Under a limit the default shrinks, but a number that the user asked for is met or refused."""
    asked = threads or _threads_in_environment()
    workers = asked or min(DEFAULT_THREADS, _usable_cpus())
    # Polars would warn, go on, and die of an illegal instruction.
    warnings.filterwarnings("error", OLD_CPU_WARNING)
    if reads_profiles:
        if any(limit < LEAST_MEMORY[flag] for flag, limit in _memory_limits().items()):
            raise InputError(out_of_memory().replace(", try --threads 1,", " to 2 GB,"))
        _cap_arenas()
        # Polars' allocator would keep freed pages for 1.5 s, which adds a fifth to a long trace's peak.
        # With few arenas, a thread reuses the pages that another has freed.
        arenas = (workers + 1) // 2
        os.environ.setdefault("_RJEM_MALLOC_CONF", f"dirty_decay_ms:200,muzzy_decay_ms:0,narenas:{arenas}")
        if _threads_are_scarce(workers):
            workers = (_count_startable(_threads_needed(workers)) - OTHER_THREADS) // THREADS_PER_WORKER
            if workers < (asked or 1):
                raise InputError(f"{out_of_threads()} This run needs room for {_threads_needed(asked or 1)}.")
    os.environ["POLARS_MAX_THREADS"] = str(workers)
