"""From the user's choices to the steps that follow the trace."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from wavescope.arch.catalogue.causes import CAUSE_SET
from wavescope.arch.catalogue.metrics import Catalogue
from wavescope.arch.devices.device import Device
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.selecting import select
from wavescope.metrics.model.profile import EVERYTHING, Profile
from wavescope.metrics.plan import steps
from wavescope.metrics.plan.planner import Plan, named, plan_all, requested
from wavescope.metrics.plan.rocprofv3 import Setup
from wavescope.metrics.plan.steps import Step

# This stands for the kernels' pattern until there is a trace.
UNKNOWN_KERNELS = "HOT_KERNELS"


class Choices(NamedTuple):
    """Each field has the name of its flag."""

    kernel: Sequence[str] = ()
    block: Sequence[str] = ()
    set: Sequence[str] = ()
    all: bool = False
    code: bool = False

    @property
    def names_metrics(self) -> bool:
        return bool(self.block or self.set or self.all)


def chosen_kernels(choices: Choices, trace: Profile) -> Sequence[int]:
    """The hottest first, and never a collective."""
    if choices.kernel:
        return steps.without_collectives(trace, select(trace, kernels=choices.kernel).kernels)
    return steps.hot_kernels(trace, EVERYTHING)


def steps_after(choices: Choices, setup: Setup, root: Path, trace: Profile) -> list[Step]:
    if not (kernels := chosen_kernels(choices, trace)):
        return []
    results = root / steps.COUNTERS_FOLDER
    try:
        plan = _plan(choices, setup, trace.catalogue, trace.device)
        if plan.unlisted and not plan.metrics:
            raise InputError(f"rocprofv3 lacks the counters of {named(plan.unlisted)} on {plan.device.arch}.")
        counters = steps.counter_step(setup, results, plan, steps.counter_filters(trace, kernels))
    except InputError as error:
        if choices.names_metrics:
            raise
        counters = Step("counters", "", (), results, obstacle=str(error))
    code = [steps.code_step(setup, root / steps.CODE_FOLDER, trace, kernels[0])] if choices.code else []
    return [counters, *code]


def steps_ahead(
    choices: Choices, setup: Setup, root: Path, catalogue: Catalogue, device: Device
) -> list[Step]:
    """The same steps, as far as they are known without the trace."""
    plan, filters = _plan(choices, setup, catalogue, device), steps.filters_for(UNKNOWN_KERNELS)
    code = [steps.code_step_for(setup, root / steps.CODE_FOLDER, UNKNOWN_KERNELS)] if choices.code else []
    return [steps.counter_step(setup, root / steps.COUNTERS_FOLDER, plan, filters), *code]


def _plan(choices: Choices, setup: Setup, catalogue: Catalogue, device: Device) -> Plan:
    sets = choices.set if choices.names_metrics else [CAUSE_SET]
    words, sets = ((), ()) if choices.all else (choices.block, sets)
    metrics = requested(catalogue, device, words, sets, choices.all)
    return plan_all(catalogue, device, metrics, setup.installation)
