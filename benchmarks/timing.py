"""Times whole processes in alternation, so that a drift of the machine hits all of them alike."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

# Both are found on PATH, which begins with the installation that is being measured.
WAVESCOPE, PYTHON = "wavescope", "python"


class Sample(NamedTuple):
    seconds: float
    mib: float  # peak resident memory

    @property
    def memory(self) -> str:
        return f"{self.mib:,.0f} MiB" if self.mib else ""


Trial = Callable[[], Sample]


def process(*command: object) -> Trial:
    def trial() -> Sample:
        # With stderr on a terminal, progress would be drawn and timed.
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            if status:
                errors.seek(0)
                raise SystemExit(f"{' '.join(map(str, command))} failed:\n{errors.read().decode()}")
        return Sample(seconds, usage.ru_maxrss / 1024)

    return trial


def python(code: str, *arguments: object) -> Trial:
    return process(PYTHON, "-c", code, *arguments)


def alternate(trials: Sequence[Trial], rounds: int) -> list[Sample]:
    """Each trial's median time and highest memory, after a round that warms the file cache."""
    samples = [[trial() for trial in trials] for _ in range(rounds + 1)][1:]
    return [
        Sample(statistics.median(s.seconds for s in own), max(s.mib for s in own))
        for own in zip(*samples, strict=True)
    ]
