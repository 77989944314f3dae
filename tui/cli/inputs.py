"""Turns the shared flags into an open profile and a selection."""

import os
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from wavescope.arch.catalogue import Table
from wavescope.arch.errors import InputError, Notice, suggest
from wavescope.metrics.cache.building import save
from wavescope.metrics.contents import pick_tables
from wavescope.metrics.custom import config_folders
from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.opening import Options, every_counter, locate, open_profile, summary_counters
from wavescope.metrics.profile import Profile
from wavescope.metrics.selection import Selection
from wavescope.metrics.table import Candidate, Wanted
from wavescope.tui.cli.parser import COMMANDS
from wavescope.tui.cli.process import afterwards
from wavescope.tui.settings import load_settings


def profile_path(options: Namespace) -> Path | None:
    """None stands for the demo."""
    if options.demo and options.path:
        raise InputError("Give a PATH or --demo, not both.")
    if options.path and options.module == "explore" and not os.path.lexists(options.path):
        hint = suggest(str(options.path), COMMANDS)
        if hint:
            raise InputError(f"{options.path} is neither a path nor a command.{hint}")
    return None if options.demo else options.path or Path()


def open_options(options: Namespace) -> Options:
    return Options(
        options.device, options.specs_correction, not options.no_cache, config_folders(options.config_dir)
    )


def opened(
    candidate: Candidate, options: Namespace, more_passes: bool = True, wanted: Wanted = summary_counters
) -> Profile:
    """The profile as this user sees it. `more_passes` is whether --with applies to it."""
    if more_passes and options.more:
        from wavescope.metrics.more_passes import with_passes

        candidate = with_passes(candidate, [locate(path) for path in options.more])
    profile = open_profile(candidate, open_options(options), every_counter if options.all else wanted)
    afterwards.append(partial(save, profile))
    settings, problem = load_settings()
    if data_type := getattr(options, "roofline_data_type", None):
        from wavescope.metrics.roofline import checked_type

        checked_type(profile, data_type)
    profile.rename({name: str(nickname) for name, nickname in settings.nicknames.items()})
    profile.notices += [Notice("settings", problem)] if problem else []
    return profile


def scope(profile: Profile, options: Namespace) -> Selection:
    """The selection without its kernels."""
    return profile.select((), options.dispatch, options.gpu_id, options.rank)


def selection(profile: Profile, options: Namespace) -> Selection:
    return profile.select(options.kernel, options.dispatch, options.gpu_id, options.rank)


def tables(evaluator: Evaluator, options: Namespace) -> list[Table]:
    profile = evaluator.profile
    return pick_tables(
        profile.catalogue, profile.counters, evaluator.channels, options.block, options.set, options.all
    )


def asks_for_tables(options: Namespace) -> bool:
    return bool(options.block or options.set or options.all)


def choices(options: Namespace) -> dict[str, Any]:
    """What the pictures start with."""
    chosen = {"level": options.mem_level, "type": options.roofline_data_type}
    if options.tuning:
        from wavescope.metrics.gemm.clblast import read_database

        chosen["tuning"] = read_database(options.tuning)
    return {name: value for name, value in chosen.items() if value is not None}
