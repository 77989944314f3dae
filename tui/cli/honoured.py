"""Which flags each output honours. It refuses the others, so that none is dropped in silence."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from wavescope.arch.errors import InputError
from wavescope.metrics.export.tables import RUN_TABLES, WITH_METRICS
from wavescope.tui.request import Request
from wavescope.tui.views import TABLES

FOR_READING = ("text", "markdown")
# Each of these flags changes one view, and so asks for it.
VIEW_OF = {"mem_level": "roofline", "roofline_data_type": "roofline", "source": "code"}

_PICTURES = ("view", *VIEW_OF)
# These flags are honoured only by the whole report and by these tables.
_ONLY_FOR = {
    **dict.fromkeys(("block", "set", "all"), ("metrics", *WITH_METRICS)),
    "tuning": ("kernels", "findings"),
}
# These flags mean nothing to these tables.
_NOT_FOR = {
    "max_stat_num": ("metrics",),
    "kernel": ("run", "ceilings"),
    **dict.fromkeys(("dispatch", "skip_first"), (*RUN_TABLES, "ceilings")),
}


def refuse_for_comparison(request: Request) -> None:
    _refuse(request, (*_PICTURES, "tuning"), "A printed comparison has no views. The explorer's has.")


def settled(request: Request) -> Request:
    """With the table and the views that the other flags imply. No table stands for the whole report."""
    display = request.display
    table, views = display.table, display.view
    if display.list_stats and table not in (None, "kernels"):
        raise InputError(f"--list-stats asks for the kernels, and --table for the {table}: drop one.")
    if not (table or display.list_stats) and display.format in FOR_READING:
        implied = (view for flag, view in VIEW_OF.items() if getattr(display, flag))
        return replace(request, display=replace(display, view=tuple(dict.fromkeys([*views, *implied]))))
    # Where no picture can be drawn, a view stands for the table of its name.
    if len(views) == 1 and views[0] in TABLES and table in (None, views[0]) and not display.list_stats:
        table, views = views[0], ()
    # The JSON of --list-stats is the whole document, which programs rely on.
    if not table and display.format != "json":
        table = "kernels" if display.list_stats else "metrics"
    request = replace(request, display=replace(display, table=table, view=views))
    _refuse(request, _PICTURES, "Only a whole report in text or Markdown has views. --table picks a table.")
    if table:
        unused = [flag for flag, tables in _ONLY_FOR.items() if table not in tables]
        unused += [flag for flag, tables in _NOT_FOR.items() if table in tables]
        _refuse(request, unused, f"It does not apply to --table {table}.")
    else:
        _refuse(request, ["max_stat_num"], "The JSON report lists every kernel. --table kernels can be cut.")
    return request


def _refuse(request: Request, flags: Sequence[str], reason: str) -> None:
    given = asdict(request.subset) | asdict(request.display)
    for flag in flags:
        if given[flag]:
            raise InputError(f"Drop --{flag.replace('_', '-')}. {reason}")
