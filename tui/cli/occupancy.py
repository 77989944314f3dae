"""`wavescope occupancy`: a launch that is given by flags."""

import math
import re

import wavescope.tui.cli.output as output
from wavescope.arch.catalogue.metrics import catalogue
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.triage.what_if import Chip
from wavescope.tui.cli.hardware import chosen_device, device_title
from wavescope.tui.cli.records import OccupancyRequest
from wavescope.tui.render.page import Page
from wavescope.tui.views.occupancy import launch_blocks, limiting_resource

HEIGHT = 16
_SIZE = re.compile(r"(?i)([0-9]{1,9})\s*(?:b|bytes)?|([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*k(?:i?b)?")


def run(request: OccupancyRequest) -> int:
    device = chosen_device(request)
    chip = Chip(catalogue(device.arch), device)
    launch = {
        "workgroup_size": request.workgroup,
        "vgprs": request.vgprs or 1,
        "agprs": request.agprs,
        "sgprs": request.sgprs,
        "lds_bytes": _bytes(request.lds),
        "wave_lanes": request.wave_size or device.wave_size or 0,
    }
    if launch["wave_lanes"] < (device.wave_size or 0):
        raise InputError(f"{device.model} runs waves of {device.wave_size} lanes only. Drop --wave-size.")
    if request.agprs and "agprs" not in chip.resources:
        raise InputError(f"{device.model or device.arch} has no AGPRs. Drop --agprs.")
    if not (occupancy := chip.modelled and chip.fit(launch)):
        raise InputError(f"There is no occupancy model for {device.arch}. Name another GPU with --device.")
    # More VGPRs than a wave can name are the compiler's total with the AGPRs, which is charged alike.
    excess = [
        f"a wave has at most {chip.figure(f'most_{name}')} {chip.resources[name].title}"
        for name in ("agprs", "sgprs")
        if name in chip.resources and launch[name] > chip.figure(f"most_{name}")
    ]
    if reason := next(iter(excess), None) or chip.misfit(launch, occupancy):
        raise InputError(
            f"This launch cannot run on {device.model or device.arch}: {reason}. Ask for less, or use "
            "--device."
        )
    if request.format == "json":
        named = {"model": device.model, "arch": device.arch}
        notes = chip.caveats(launch, occupancy)
        output.print_json({"schema": 1, "device": named, **occupancy.record(), "notes": notes})
        return 0
    notes = [
        "Without --vgprs, the fewest are assumed." if not request.vgprs else "",
        "So many VGPRs can only be a total that includes AGPRs."
        if request.vgprs > chip.figure("most_vgprs")
        else "",
    ]
    width, gauges = output.width(), [("theoretical", occupancy.pct)]
    blocks = launch_blocks(
        chip, launch, occupancy, (width, HEIGHT), gauges, limiting_resource(chip, occupancy), notes
    )
    output.write(Page(" · ".join(filter(None, device_title(request, device))), blocks))
    return 0


def _bytes(text: str) -> int:
    if not (match := _SIZE.fullmatch(text.strip())):
        raise InputError(f"--lds: {text!r} is not a size. Write bytes or KiB: 16384, 16k or 16KiB.")
    return int(match[1]) if match[1] else math.ceil(float(match[2]) * 1024)
