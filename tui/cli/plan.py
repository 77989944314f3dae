"""`wavescope plan`. Only rocprofv3's input file goes to stdout."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from wavescope.arch.catalogue import catalogue as stock_catalogue
from wavescope.arch.device import parse_corrections, resolve_device
from wavescope.arch.errors import Notice, suggest
from wavescope.metrics.custom import config_folders, customized
from wavescope.metrics.files import places_of, write_file
from wavescope.metrics.names import printable
from wavescope.metrics.plan import rocprofv3
from wavescope.metrics.plan.planner import Plan, plan_all, plan_missing, requested
from wavescope.tui.cli import output
from wavescope.tui.cli.catalogue import DEFAULT_DEVICE
from wavescope.tui.render import plan as render

if TYPE_CHECKING:
    from wavescope.metrics.profile import Profile


def run(options: Namespace) -> int:
    words, sets = ((), ()) if options.all else (options.block, options.set)
    profile = _opened(options) if options.missing_from else None
    notices: list[Notice] = []
    if profile:
        from wavescope.metrics.evaluation import Evaluator

        metrics = requested(profile.catalogue, profile.device, words, sets)
        plan = plan_missing(Evaluator(profile).compiler, profile.device, metrics)
    else:
        corrections = parse_corrections(options.specs_correction) if options.specs_correction else {}
        device, _ = resolve_device({}, options.device or DEFAULT_DEVICE, corrections)
        catalogue, notices = customized(device, config_folders(options.config_dir))
        plan = plan_all(catalogue, device, requested(catalogue, device, words, sets))
    saved = _deliver(plan, options.output, profile)
    lines = [*(notice.message for notice in notices), *_doubts(plan)]
    if plan.passes:
        lines += _instructions(plan, saved, profile, assumed=not (profile or options.device))
    else:
        lines.append(f"Nothing is missing: {options.missing_from} has every counter needed.")
        lines += render.remarks(plan)
    sys.stdout.flush()
    print("\n".join(map(printable, lines)), file=sys.stderr)
    return 0


def _doubts(plan: Plan) -> list[str]:
    """The profiler refuses a whole run for one counter that it does not know."""
    stock = stock_catalogue(plan.device.arch)
    known = {
        name.partition("[")[0] for m in stock.metrics.values() for name in stock.counters(m, fallbacks=True)
    }
    known |= {spelling for name in known for spelling in (name.removesuffix("_sum"), f"{name}_sum")}
    odd = dict.fromkeys(name for name in plan.counters if name.partition("[")[0] not in known)
    return [
        f"No stock metric uses {name}: check that rocprofv3 has it.{suggest(name, known)}" for name in odd
    ]


def _opened(options: Namespace) -> "Profile":
    from wavescope.metrics.more_passes import with_passes
    from wavescope.metrics.opening import Options, locate, open_profile

    candidate = with_passes(locate(options.missing_from), list(map(locate, getattr(options, "more", ()))))
    folders = config_folders(options.config_dir)
    return open_profile(candidate, Options(options.device, options.specs_correction, config_folders=folders))


def _deliver(plan: Plan, path: Path | None, profile: "Profile | None") -> Path | None:
    """The path, if the plan now lies there as a file with its definitions."""
    keep_out = places_of(profile) if profile else ()
    is_stream = path is None or str(path) == "-" or path.parts[:2] == ("/", "dev") and path.is_symlink()
    if path is None or is_stream or (path.exists() and not path.is_file()):
        output.deliver(rocprofv3.input_file(plan), path, keep_out)
        return None
    files = {path: rocprofv3.input_file(plan)}
    if rocprofv3.definitions(plan):
        files = {rocprofv3.definitions_path(path): rocprofv3.definitions_file(plan), **files}
    _write_together(files, keep_out)
    return path


def _write_together(files: dict[Path, str], keep_out: Sequence[Path]) -> None:
    """An earlier plan needs its earlier definitions, so a failure puts back what was replaced."""
    with ExitStack() as undo:
        for path, content in files.items():
            before = path.read_bytes() if path.is_file() else None
            write_file(path, content, keep_out)
            undo.callback(path.unlink if before is None else partial(write_file, path, before))
        undo.pop_all()


def _instructions(plan: Plan, saved: Path | None, profile: "Profile | None", assumed: bool) -> list[str]:
    device = " ".join(filter(None, [plan.device.model, plan.device.arch]))
    lines = [f"{device}: {render.summary(plan)}", *render.remarks(plan)]
    if assumed:
        lines.append(f"{plan.device.model} is the default; --device picks another GPU.")
    file = saved or rocprofv3.usual_plan_file(profile)
    extra = bool(rocprofv3.definitions(plan))
    if saved and extra:
        lines.append(f"Extra counter definitions (ROCm 7.0 or later): {rocprofv3.definitions_path(file)}")
    if file.suffix not in rocprofv3.EXTENSIONS:
        file = file.with_name(f"{file.stem}.json")
        lines.append(f"rocprofv3 reads a file by its extension: rename {saved} to {file}.")
    if saved:
        lines.append("Run:")
    elif extra:
        flag = rocprofv3.command("-o", file)
        lines.append(f"Extra counter definitions are needed. Add {flag} to write both files, then run:")
    else:
        lines.append(f"Save it as {file}, then run:")
    return [
        *lines,
        f"  {rocprofv3.run_command(plan, file, profile)}",
        "Open the result:",
        f"  {rocprofv3.open_command(file, profile)}",
        rocprofv3.UNTRIED,
    ]
