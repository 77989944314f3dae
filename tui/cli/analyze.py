"""`wavescope analyze`: turns rocprof-compute's flags into those of report, diff, metrics or the explorer."""

import io
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

from wavescope.arch.errors import InputError
from wavescope.tui.cli import output
from wavescope.tui.cli.parser import parse

# rocprof-compute's names for its blocks.
ALIASES = {
    **{"topstats": "0", "sysinfo": "1", "sol": "2", "memchart": "3", "roof": "4", "cpc": "5", "spi": "6"},
    **{"wavefront": "7", "cu_ins": "10", "cu_pipe": "11", "lds": "12", "ins_cache": "13", "sl1d": "14"},
    **{"tatd": "15", "vl1d": "16", "l2": "17", "l2_per_channel": "18", "pc_sampling": "21"},
}
# Its blocks that are not tables here: the kernels and the device head every report, and two are views.
HEADING = ("0", "1")
VIEWS = {"4": "roofline", "21": "samples"}


def run(given: Namespace) -> int:
    if len(given.paths) > 2:
        raise InputError(f"Two profiles can be compared, not {len(given.paths)}. Give -p once or twice.")
    output.settle_format(given)
    if given.list_metrics is not None:
        return _list_metrics(given)
    if not (given.paths or given.demo):
        raise InputError("Name a profile with -p PATH, or try --demo.")
    options = _changed(parse(["report"]), **vars(given))
    options.baseline, options.path = [None, None, *given.paths][-2:]
    _choose_tables(options)
    _choose_kernels(options, *_per_path(given.kernel, "-k", given))
    base_dispatches, options.dispatch = _per_path(given.dispatch, "-d", given)
    if base_dispatches != options.dispatch:
        return _compare_dispatches(options, base_dispatches)
    status: int = import_module(f"wavescope.tui.cli.{'explore' if given.tui else 'report'}").run(options)
    return status


def _changed(options: Namespace, /, **changes: Any) -> Namespace:
    return Namespace(**vars(options) | changes)


def _per_path(uses: list[list[str]], flag: str, given: Namespace) -> tuple[list[str], list[str]]:
    """A flag's words for the baseline and for the new profile."""
    if len(given.paths) < 2 or len(uses) < 2:
        words = [word for use in uses for word in use]
        return words, words
    if len(uses) > 2:
        raise InputError(f"Give {flag} once for both profiles, or once after each -p.")
    return uses[0], uses[1]


def _choose_kernels(options: Namespace, base: list[str], new: list[str]) -> None:
    """With a -k for each profile, a number means each one's own kernel of that number."""
    one_each = options.baseline and len(options.kernel) == 2
    options.kernel = new
    if not one_each or (base == new and not any(map(str.isdigit, new))):
        return
    if len(base) != len(new):
        raise InputError(
            f"Kernels are compared in pairs, but one -k names {len(base)} and the other {len(new)}. "
            "Name as many after each -p, or give -k once."
        )
    options.pair = list(zip(base, new, strict=True))


def _choose_tables(options: Namespace) -> None:
    words = [part for word in options.block for part in word.replace(",", " ").split()]
    blocks = [ALIASES.get(word.lower(), word) for word in words]
    views = [VIEWS[block] for block in blocks if block in VIEWS]
    options.block = [block for block in blocks if block not in VIEWS and block.split(".")[0] not in HEADING]
    if views and (options.block or options.baseline or options.format != "text"):
        print(f"wavescope: Left out a picture: `--view {' '.join(views)}` draws it.", file=sys.stderr)
    else:
        options.view = [*options.view, *views]
    chosen = options.block or options.set or options.all or options.view
    if blocks and not chosen:
        options.list_stats = not options.tui
    elif not (chosen or options.list_stats or options.tui or options.table):
        # JSON and CSV hold the tables anyway.
        options.all = options.format in ("text", "markdown")


def _compare_dispatches(options: Namespace, base_dispatches: list[str]) -> int:
    """`diff`, but with other dispatches on each side."""
    if options.tui:
        raise InputError(
            "The explorer takes one -d for both profiles. In it, d lists dispatches and b compares."
        )
    from wavescope.metrics.compare.comparison import Comparison, Side
    from wavescope.metrics.compare.diff import Diff, chosen_pairs
    from wavescope.metrics.evaluation import Evaluator
    from wavescope.metrics.opening import locate
    from wavescope.tui.cli import diff, inputs

    if options.format == "parquet" or options.table:
        raise InputError("A comparison is written as text, JSON, CSV or Markdown, without --table.")
    sides, ranks = [], []
    for own in (_changed(options, path=options.baseline, dispatch=base_dispatches, more=[]), options):
        profile = inputs.opened(locate(inputs.profile_path(own)), own)
        sides.append(Side(Evaluator(profile, own.normal_unit), inputs.scope(profile, own)))
        ranks.append([kernel.rank for kernel in profile.kernels_in(sides[-1].scope)])
    (base, new), (before, after) = sides, ranks
    lone = {after[0]: before[0]} if len(before) == len(after) == 1 else {}
    comparison = Comparison(base, new, chosen_pairs(base.profile, new.profile, options.pair) or lone)
    tables = [] if options.list_stats else inputs.tables(new.evaluator, options)
    diff.write(Diff(comparison, options.kernel, [row.metric for t in tables for row in t.rows]), options)
    return 0


def _list_metrics(given: Namespace) -> int:
    from wavescope.tui.cli import catalogue

    if given.format not in ("text", "json"):
        raise InputError("--list-metrics writes text or JSON. Use --format json.")
    options = _changed(parse(["metrics"]), **vars(given) | {"device": given.list_metrics or given.device})
    files: Sequence[Path] = ()
    if not options.device and (given.paths or given.demo):
        from wavescope.arch.models import models_of
        from wavescope.metrics.files import places_of
        from wavescope.metrics.opening import locate
        from wavescope.tui.cli import inputs

        profile = inputs.opened(locate(given.paths[-1] if given.paths else None), given)
        if not profile.device.arch:
            raise InputError("The profile does not record its GPU. Name one: --list-metrics gfx90a.")
        model, arch = profile.device.model, profile.device.arch
        options.device, files = model if model in models_of(arch) else arch, places_of(profile)
    if not given.output:
        return catalogue.run(options)
    with redirect_stdout(io.StringIO()) as listing:
        catalogue.run(options)
    output.deliver(listing.getvalue(), given.output, files)
    return 0
