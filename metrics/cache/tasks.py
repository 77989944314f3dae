"""Which ranks are this process's to digest, when Slurm has started several."""

import os
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Share(NamedTuple):
    number: int = 0
    of: int = 1

    def take(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.number :: self.of]


def _number(*names: str) -> int | None:
    values = (os.environ.get(f"SLURM_{name}", "") for name in names)
    return next((int(value) for value in values if value.isdecimal()), None)


def _is_alone() -> bool:
    """A batch script and an interactive shell have a task's variables, though they run alone."""
    if os.environ.get("SLURM_PTY_PORT") and os.isatty(0):
        return True
    # A script that was submitted from a step inherits that step's variables, but not its list of tasks.
    only_task = _number("JOB_NUM_NODES") == 1 and _number("GTIDS") == 0
    return os.environ.get("ENVIRONMENT") == "BATCH" and (_number("STEP_ID", "STEPID") is None or only_task)


def _step_share() -> Share:
    task, tasks = _number("PROCID"), _number("STEP_NUM_TASKS", "NTASKS")
    return Share(task, tasks) if task is not None and tasks and task < tasks and not _is_alone() else Share()


def _array_share() -> Share:
    task, tasks = _number("ARRAY_TASK_ID"), _number("ARRAY_TASK_COUNT")
    if task is None or not tasks:
        return Share()
    first, step, last = (
        _number("ARRAY_TASK_MIN") or 0,
        _number("ARRAY_TASK_STEP") or 1,
        _number("ARRAY_TASK_MAX"),
    )
    ids = range(first, first + tasks * step, step)
    # From a list such as --array=1,5,7 a task cannot tell its place, so each takes whatever is missing.
    return Share(ids.index(task), tasks) if task in ids and last in (None, ids[-1]) else Share()


def slurm_share() -> Share:
    array, step = _array_share(), _step_share()
    return Share(array.number * step.of + step.number, array.of * step.of)
