"""The GPU that the flags describe, for the commands that open no profile."""

from wavescope.arch.devices.device import Device, parse_corrections, resolve_device
from wavescope.tui.request import Hardware

DEFAULT_DEVICE = "mi300x"


def chosen_device(hardware: Hardware, unknown_arch: str | None = None) -> Device:
    corrections = parse_corrections(hardware.specs_correction) if hardware.specs_correction else {}
    if unknown_arch:
        return resolve_device({"gpu_arch": unknown_arch}, None, corrections)[0]
    return resolve_device({}, hardware.device or DEFAULT_DEVICE, corrections)[0]


def device_title(hardware: Hardware, device: Device) -> list[str]:
    corrections = parse_corrections(hardware.specs_correction) if hardware.specs_correction else {}
    named = hardware.device or corrections.keys() & {"gpu_model", "gpu_arch"}
    return [
        f"{device.model or ''} {device.arch}".strip(),
        "" if named else "the default; --device picks another",
    ]
