"""The benchmark's profiles, each generated when it is first needed."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Recipe(NamedTuple):
    title: str
    layout: str
    dispatches: int
    kernels: int
    gigabytes: float


RECIPES = {
    "small": Recipe("3 wide dispatches", "wide", 3, 1, 0.01),
    "wide": Recipe("10,000 wide dispatches", "wide", 10_000, 200, 0.2),
    "gzip": Recipe("10,000 dispatches in per-pass gzip", "per-pass", 10_000, 200, 0.1),
    "rocpd": Recipe("10,000 dispatches in rocpd", "rocpd", 10_000, 200, 0.2),
    "torch": Recipe("a 500 MB torch trace with stacks", "torch", 96_000, 200, 0.5),
    "trace": Recipe("a kernel trace of 2 million dispatches", "kernel-trace", 2_000_000, 200, 0.5),
    "thread-trace": Recipe("a thread trace with 4,000 wave files", "thread-trace", 4000, 2000, 0.3),
    "build": Recipe("1,000 code objects", "build", 1000, 3000, 0.1),
    "16-traces": Recipe("16 traced ranks of 30,000 kernels", "torch-ranks", 30_000, 16, 0.3),
    "64-traces": Recipe("64 traced ranks of 30,000 kernels", "torch-ranks", 30_000, 64, 1.2),
    "ranks": Recipe("256 ranks of 200 dispatches", "ranks", 200, 200, 0.5),
}


def generated(name: str, work: Path) -> Path:
    """In another process, because a child's peak memory is never reported as less than its parent's."""
    folder, recipe = work / "profiles" / name, RECIPES[name]
    if folder.exists():
        return folder
    if shutil.disk_usage(work).free < recipe.gigabytes * 1e9:
        raise SystemExit(f"{recipe.title} need {recipe.gigabytes} GB in {work}. Choose another --work.")
    print(f"Generating {recipe.title} in {folder}", file=sys.stderr)
    partial = folder.with_name(f"{name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    script = Path(__file__).with_name("generate.py")
    arguments = (script, recipe.layout, partial, recipe.dispatches, recipe.kernels)
    subprocess.run([sys.executable, *map(str, arguments)], check=True)
    return partial.rename(folder)
