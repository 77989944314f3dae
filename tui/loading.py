"""Turns a request into an open profile and a selection."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wavescope.arch.catalogue.contents import pick_tables
from wavescope.arch.catalogue.metrics import Metric, Table
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics import opening
from wavescope.metrics.analysis.selecting import select
from wavescope.metrics.custom import config_folders
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.rerun import flag_words
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import Candidate, every_counter, summary_counters
from wavescope.metrics.opening import ShowPartial, locate
from wavescope.metrics.support.files import user_files
from wavescope.tui.process.lifetime import afterwards
from wavescope.tui.request import Request
from wavescope.tui.settings import load_settings
from wavescope.tui.views.subject import Choices

if TYPE_CHECKING:
    from wavescope.metrics.sweeps import Question

WORTH_CACHING_BYTES = 2**22


def open_profile(
    request: Request, candidate: Candidate | None = None, show_partial: ShowPartial | None = None
) -> Profile:
    """Open the request's path, or a profile that was found there, together with the passes of --with."""
    candidate = candidate or locate(request.inputs.path)
    if request.inputs.more:
        from wavescope.metrics.joining import open_together

        return open_together([candidate, *map(locate, request.inputs.more)], partial(_open, request))
    return _open(request, candidate, show_partial=show_partial)


def open_baseline(request: Request) -> Profile:
    return _open(request, locate(request.inputs.baseline))


def _open(
    request: Request, candidate: Candidate, cached_later: bool = True, show_partial: ShowPartial | None = None
) -> Profile:
    inputs = request.inputs
    folders = config_folders(inputs.config_dir)
    how = opening.Options(
        inputs.device, inputs.specs_correction, not inputs.no_cache, folders, show_partial=show_partial
    )
    profile = opening.open_profile(candidate, how, every_counter if request.subset.all else summary_counters)
    if cached_later:
        afterwards.append(profile.store.save)
    elif sum(file.stat().st_size for file in profile.files) > WORTH_CACHING_BYTES:
        profile.store.save()
    profile.added, profile.other_inputs = inputs.more, other_inputs(request)
    profile.flags = _opening_flags(request)
    settings, problem = load_settings()
    if data_type := request.display.roofline_data_type:
        from wavescope.metrics.analysis.roofline import check_type

        check_type(profile, data_type)
    if tuning := request.display.tuning:
        from wavescope.metrics.analysis.gemm.clblast import read_database

        profile.tuning = read_database(tuning)
    profile.rename({name: str(nickname) for name, nickname in settings.nicknames.items()})
    profile.noted += [Notice("settings", problem)] if problem else []
    return profile


def _opening_flags(request: Request) -> list[str]:
    """Those that change what is said about a profile, so that a command can open it alike from anywhere."""
    inputs, tuning = request.inputs, request.display.tuning
    given = {
        "--device": inputs.device,
        "--specs-correction": inputs.specs_correction,
        "--config-dir": inputs.config_dir and inputs.config_dir.absolute(),
        "--tuning": tuning and tuning.absolute(),
    }
    return flag_words(given)


def other_inputs(request: Request) -> list[Path]:
    """What the command reads besides its profile, and no output may replace."""
    inputs, display = request.inputs, request.display
    # The explorer reads every run in a folder before it opens one of them.
    runs = inputs.path if display.wants_explorer else None
    named = (runs, inputs.baseline, *inputs.more, display.tuning, display.source)
    return [*filter(None, named), *user_files(inputs.config_dir)]


def scope(profile: Profile, request: Request) -> Selection:
    """The selection without its kernels."""
    return select(profile, **replace(request.subset, kernel=()).words())


def baseline_scope(baseline: Profile, request: Request) -> Selection:
    subset = request.subset
    dispatches = subset.dispatch if subset.baseline_dispatch is None else subset.baseline_dispatch
    return select(baseline, **replace(subset, kernel=(), dispatch=dispatches).words())


def selection(profile: Profile, request: Request) -> Selection:
    return select(profile, **request.subset.words())


def tables(evaluator: Evaluator, request: Request) -> list[Table]:
    profile, subset = evaluator.profile, request.subset
    return pick_tables(
        profile.catalogue, profile.counters, evaluator.channels, subset.block, subset.set, subset.all
    )


def sweep_question(request: Request, pins: Sequence[str] = ()) -> "Question":
    from wavescope.metrics.evaluate.adhoc import pinned_metrics
    from wavescope.metrics.sweeps import Question

    def named(block: Sequence[str], sets: Sequence[str], evaluator: Evaluator) -> list[Metric]:
        profile = evaluator.profile
        found = pick_tables(profile.catalogue, profile.counters, evaluator.channels, block, sets, subset.all)
        return [row.metric for table in found for row in table.rows]

    subset = request.subset
    words = " ".join(subset.block).replace(",", " ").split()
    columns = {f"--set {name}": partial(named, (), [name]) for name in subset.set}
    columns |= {f"-b {word}": partial(named, [word], ()) for word in words}
    columns = {"--all": partial(named, (), ())} if subset.all else columns

    # Runs are not kept until the end to be cached, so that memory does not grow with their number.
    return Question(
        partial(_open, request, cached_later=False),
        request.subset.words(),
        {**columns, "pins": partial(pinned_metrics, keys=pins)},
        request.display.normal_unit,
    )


def view_choices(request: Request) -> tuple[Choices, ...]:
    """What the views start with. A view's module is loaded only if one of its flags is given."""
    display = request.display
    choices: list[Choices] = []
    if display.mem_level or display.roofline_data_type:
        from wavescope.tui.views.roofline import RooflineChoices

        choices.append(RooflineChoices(display.mem_level, display.roofline_data_type))
    if display.source:
        from wavescope.tui.views.code.choices import SourceFolder

        if not display.source.is_dir():
            raise InputError(f"--source: {display.source} is not a folder.")
        choices.append(SourceFolder(display.source))
    return tuple(choices)
