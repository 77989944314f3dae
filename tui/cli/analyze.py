"""`wavescope analyze`: turns rocprof-compute's flags into a request for another command."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from importlib import import_module

from msgspec.structs import replace

import wavescope.tui.cli.output as output
from wavescope.arch.errors import InputError
from wavescope.tui.cli.records import AnalyzeRequest, MetricsRequest
from wavescope.tui.request import Display, Request, Subset, Words

# rocprof-compute's names for its blocks.
ALIASES = {
    **{"topstats": "0", "sysinfo": "1", "sol": "2", "memchart": "3", "roof": "4", "cpc": "5", "spi": "6"},
    **{"wavefront": "7", "cu_ins": "10", "cu_pipe": "11", "lds": "12", "ins_cache": "13", "sl1d": "14"},
    **{"tatd": "15", "vl1d": "16", "l2": "17", "l2_per_channel": "18", "pc_sampling": "21"},
}
# Its blocks that are not tables here: the kernels and the device head every report, and two are views.
HEADING = ("0", "1")
VIEWS = {"4": "roofline", "21": "code"}


def run(given: AnalyzeRequest) -> int:
    if len(given.paths) > 2:
        raise InputError(f"Two profiles can be compared, not {len(given.paths)}. Give -p once or twice.")
    if given.list_metrics is not None:
        return _list_metrics(given)
    request = translate(given)
    for note in _differences(request):
        print(f"wavescope: note: {note}", file=sys.stderr)
    status: int = import_module(f"wavescope.tui.cli.{'explore' if given.display.tui else 'report'}").run(
        request
    )
    return status


def translate(given: AnalyzeRequest) -> Request:
    if not (given.paths or given.demo):
        raise InputError("Name a profile with -p PATH, or try --demo.")
    if given.paths and given.demo:
        raise InputError("Give a PATH or --demo, not both.")
    baseline, path = [None, None, *given.paths][-2:]
    request = _choose_tables(
        Request(replace(given.inputs, path=path, baseline=baseline), given.subset, given.display)
    )
    kernels, pairs = _choose_kernels(given)
    base_dispatches, dispatches = _per_path(given.dispatches_per_path, "-d", given)
    subset = replace(request.subset, kernel=kernels, pair=pairs, dispatch=dispatches)
    if base_dispatches == dispatches:
        return replace(request, subset=subset)
    if given.display.tui:
        raise InputError(
            "The explorer takes one -d for both profiles. In it, d lists dispatches and b compares."
        )
    return replace(request, subset=replace(subset, baseline_dispatch=base_dispatches))


def _differences(request: Request) -> Iterator[str]:
    """Where the same words can mean something else to rocprof-compute, whose releases differ too."""
    subset = request.subset
    if subset.dispatch:
        yield "-d takes the ids in the file. rocprof-compute renumbers them: from 0, and since 3.10 from 1."
    if subset.gpu_id:
        yield "--gpu-id takes the ids in the file. rocprof-compute counts the GPUs from 0."
    if any(re.fullmatch(r"\d+\.\d+\.\d+", word) for word in subset.block):
        yield "Metric ids are those of rocprof-compute 3.3, and some moved in 3.7. Keys never move."


def _per_path(uses: Sequence[Words], flag: str, given: AnalyzeRequest) -> tuple[Words, Words]:
    """A flag's words for the baseline and for the new profile."""
    if len(given.paths) < 2 or len(uses) < 2:
        words = tuple(word for use in uses for word in use)
        return words, words
    if len(uses) > 2:
        raise InputError(f"Give {flag} once for both profiles, or once after each -p.")
    return uses[0], uses[1]


def _choose_kernels(given: AnalyzeRequest) -> tuple[Words, tuple[tuple[str, str], ...]]:
    """The kernels and their pairs. With a -k for each profile, a number means each one's own kernel."""
    base, new = _per_path(given.kernels_per_path, "-k", given)
    one_each = len(given.paths) == len(given.kernels_per_path) == 2
    if not one_each or (base == new and not any(map(str.isdigit, new))):
        return new, ()
    if len(base) != len(new):
        raise InputError(
            f"Kernels are compared in pairs, but one -k names {len(base)} and the other {len(new)}. "
            "Name as many after each -p, or give -k once."
        )
    return new, tuple(zip(base, new, strict=True))


def _choose_tables(request: Request) -> Request:
    subset, display = request.subset, request.display
    words = [part for word in subset.block for part in word.replace(",", " ").split()]
    blocks = [ALIASES.get(word.lower(), word) for word in words]
    views = [VIEWS[block] for block in blocks if block in VIEWS]
    tables = tuple(block for block in blocks if block not in VIEWS and block.split(".")[0] not in HEADING)
    subset = replace(subset, block=tables)
    if views and (tables or request.inputs.baseline or display.format != "text"):
        print(f"wavescope: Left out a picture: `--view {' '.join(views)}` draws it.", file=sys.stderr)
    else:
        display = replace(display, view=(*display.view, *views))
    chosen = subset.names_tables or display.view
    if blocks and not chosen:
        display = replace(display, list_stats=not display.tui)
    elif not (chosen or display.list_stats or display.tui or display.table):
        # JSON and CSV hold the tables anyway.
        subset = replace(subset, all=display.format in ("text", "markdown"))
    return Request(request.inputs, subset, display)


def _list_metrics(given: AnalyzeRequest) -> int:
    import wavescope.tui.cli.metrics as metrics
    from wavescope.tui import loading

    inputs, display = given.inputs, given.display
    if display.format not in ("text", "json"):
        raise InputError("--list-metrics writes text or JSON. Use --format json.")
    chosen = given.kernels_per_path or given.dispatches_per_path or given.subset != Subset()
    if chosen or display != Display(format=display.format, output=display.output, ascii=display.ascii):
        raise InputError(
            "--list-metrics lists every metric, and takes no flag that selects or shows results. "
            "`wavescope metrics WORD` narrows the list."
        )
    device = given.list_metrics or inputs.device
    files = [*given.paths, *loading.other_inputs(given)]
    if not device and (given.paths or given.demo):
        from wavescope.arch.devices.models import models_of
        from wavescope.metrics.model.profile import places_of
        from wavescope.metrics.opening import locate

        profile = loading.open_profile(given, locate(given.paths[-1] if given.paths else None))
        if not profile.device.arch:
            raise InputError("The profile does not record its GPU. Name one: --list-metrics gfx90a.")
        model, arch = profile.device.model, profile.device.arch
        device = model if model in models_of(arch) else arch
        files += places_of(profile)
    request = MetricsRequest(device, inputs.specs_correction, inputs.config_dir, format=display.format)
    if not display.output:
        return metrics.run(request)
    with redirect_stdout(io.StringIO()) as listing:
        metrics.run(request)
    output.write(listing.getvalue(), display.format, display.output, files)
    return 0
