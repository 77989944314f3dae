"""What is known of one rank's time on one GPU."""

import msgspec

from wavescope.metrics.analysis.findings import Finding


class Gap(msgspec.Struct, frozen=True):
    at_ns: int  # from the start of the span
    length_ns: int
    cause: str
    host: str | None  # the operator or range that was open in the middle of it
    next: str  # the operation that ends it
    start: int  # on the trace's clock


class GpuRun(msgspec.Struct):
    """It is also the subject of its own findings."""

    rank: int | None
    gpu: int | None
    label: str
    parts: dict[str, int]  # nanoseconds, by `PARTS`
    communication_ns: int
    work_ns: int  # the sum of the operations' times
    graphs_ns: int  # in operations that graphs launched
    unlinked_ns: int  # in operations without a host record
    quiet_ns: int  # idle, in long gaps in which nothing says what the host did
    causes: dict[str, tuple[int, int]]  # the gaps' count and time, the most time first
    longest: list[Gap]
    findings: list[Finding] = []
    number: int = -1
    pct: float = 100

    @property
    def total_ns(self) -> int:
        return sum(self.parts.values())
