"""`wavescope occupancy`: a launch that is given by flags."""

import math
import re
from argparse import Namespace

from wavescope.arch.catalogue import catalogue
from wavescope.arch.device import parse_corrections, resolve_device
from wavescope.arch.errors import InputError
from wavescope.metrics.triage.what_if import RESOURCES, Chip
from wavescope.tui.cli import output
from wavescope.tui.cli.catalogue import DEFAULT_DEVICE
from wavescope.tui.render.layout import STRONG, joined
from wavescope.tui.render.pictures.occupancy import launch_lines, limiting_resource

HEIGHT = 16
_SIZE = re.compile(r"(?i)([0-9]{1,9})\s*(?:b|bytes)?|([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*k(?:i?b)?")


def run(options: Namespace) -> int:
    corrections = parse_corrections(options.specs_correction) if options.specs_correction else {}
    device, _ = resolve_device({}, options.device or DEFAULT_DEVICE, corrections)
    chip = Chip(catalogue(device.arch), device)
    launch = {
        "workgroup_size": options.workgroup,
        "vgprs": options.vgprs or 1,
        "agprs": options.agprs,
        "sgprs": options.sgprs,
        "lds_bytes": _bytes(options.lds),
    }
    if not (occupancy := chip.modelled and chip.fit(launch)):
        raise InputError(f"There is no occupancy model for {device.arch}. Name a CDNA GPU with --device.")
    # More VGPRs than a wave can name are the compiler's total with the AGPRs, which is charged alike.
    excess = [
        f"a wave has at most {chip.figure(f'most_{name}')} {RESOURCES[name].title}"
        for name in ("agprs", "sgprs")
        if launch[name] > chip.figure(f"most_{name}")
    ]
    if reason := next(iter(excess), None) or chip.misfit(launch, occupancy):
        raise InputError(
            f"This launch cannot run on {device.model}: {reason}. Ask for less, or use --device."
        )
    if options.format == "json":
        named = {"model": device.model, "arch": device.arch}
        notes = chip.caveats(launch, occupancy)
        output.print_json({"schema": 1, "device": named, **occupancy.record(), "notes": notes})
        return 0
    notes = [
        "Without --vgprs, the fewest are assumed." * (not options.vgprs),
        "So many VGPRs can only be a total that includes AGPRs."
        * (options.vgprs > chip.figure("most_vgprs")),
    ]
    width, gauges = output.width(), [("theoretical", occupancy.pct)]
    lines = launch_lines(
        chip, launch, occupancy, (width, HEIGHT), gauges, limiting_resource(occupancy), notes
    )
    chosen = options.device or corrections.keys() & {"gpu_model", "gpu_arch"}
    title = [f"{device.model} {device.arch}", "the default; --device picks another" * (not chosen)]
    output.print_lines([*joined(title, width, STRONG), *lines])
    return 0


def _bytes(text: str) -> int:
    if not (match := _SIZE.fullmatch(text.strip())):
        raise InputError(f"--lds: {text!r} is not a size. Write bytes or KiB: 16384, 16k or 16KiB.")
    return int(match[1]) if match[1] else math.ceil(float(match[2]) * 1024)
