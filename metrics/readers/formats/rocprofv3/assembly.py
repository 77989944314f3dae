"""Reads the recordings of one rocprofv3 process, and joins its passes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from types import ModuleType

import msgspec

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.passes import Pass
from wavescope.metrics.model.table import RankData, RankSource, TableData, TableSource, Wanted
from wavescope.metrics.readers.counters import passes
from wavescope.metrics.readers.formats.rocprofv3 import records
from wavescope.metrics.readers.formats.samples import reader as samples
from wavescope.metrics.readers.formats.samples.files import sampled_by
from wavescope.metrics.readers.formats.sdk import agents
from wavescope.metrics.readers.parsing.columns import first_dispatches
from wavescope.metrics.readers.parsing.journals import journals
from wavescope.metrics.readers.recording import Recording, Unshared
from wavescope.metrics.support.grouping import group_by

_FORMATS = {"counters": "rocprofv3-csv", "trace": "rocprofv3-csv", "json": "rocprofv3-json", "rocpd": "rocpd"}


def _parser(kind: str) -> ModuleType:
    """Most runs need only one, so each is imported late."""
    if kind == "rocpd":
        from wavescope.metrics.readers.formats.rocprofv3 import rocpd

        return rocpd
    if kind == "json":
        from wavescope.metrics.readers.formats.rocprofv3 import document

        return document
    from wavescope.metrics.readers.formats.rocprofv3 import tables

    return tables


def activity(output: Recording) -> records.Activity:
    found = records.Activity()
    for kind in output.kinds:
        try:
            found = _parser(kind).activity(output.files[kind])
        except InputError:
            return records.Activity()
        if not found.idle:
            break
    return found


def processes(output: Recording) -> list[str]:
    """The ids of the ranks that were merged into its file."""
    try:
        return [] if output.kinds[0] == "json" else _parser(output.kinds[0]).processes(output.lead)
    except InputError:
        return []


def source(outputs: Sequence[Recording], rank: int | None, notices: Sequence[Notice] = ()) -> RankSource:
    """One process over all its passes."""
    files = [file for output in outputs for file in output.files.values()]
    databases = [output.files["rocpd"] for output in outputs if "rocpd" in output.files]
    files += [journal for path in databases for journal in journals(path)]
    cache_key_parts = ascii(([(output.label, output.process) for output in outputs], list(notices)))
    read = partial(read_run, outputs, known=notices)
    lead, alone = outputs[0], not outputs[1:] and outputs[0].kinds[0] != "counters"
    tables = (
        {"events": TableSource(partial(_event_files, lead), partial(_read_events, lead))} if alone else {}
    )
    layout = _FORMATS[lead.kinds[0]]
    beginning = partial(first_dispatches, lead.lead) if alone and lead.kinds[0] == "trace" else None
    return RankSource(
        layout,
        tuple(files),
        read,
        rank,
        cache_key_parts,
        tables,
        early_timings=layout == "rocpd",
        may_be_trace=alone,
        beginning=beginning,
    )


def _event_files(output: Recording) -> tuple[Path, ...] | None:
    files = [output.lead, *journals(output.lead)]
    if output.kinds[0] == "trace":
        if not (files := [path for path, kind in output.others.items() if kind != "samples"]):
            return None
        files += filter(None, [output.files.get("agents")])
    return Unshared(files) if output.process else tuple(files)


def _read_events(output: Recording, files: tuple[Path, ...]) -> TableData:
    from wavescope.metrics.readers.formats.rocprofv3.events import read_events

    return read_events(output, files)


def read_run(outputs: Sequence[Recording], wanted: Wanted, known: Sequence[Notice] = ()) -> RankData:
    notices, errors = list(known), []
    parts: list[Pass] = []
    recordings: list[records.Recording] = []
    for output in outputs:
        try:
            found = _read_output(output, wanted)
        except InputError as error:
            errors.append(error)
            notices.append(Notice("damaged-file", f"The pass in {output.label} is left out. {error}"))
        else:
            recordings += found
            notices += [notice for recording in found for notice in recording.notices]
            own = [each for recording in found for each in recording.passes]
            parts += [msgspec.structs.replace(each, label=output.label) for each in _side_by_side(own)]
    if not parts:
        # A run that was only sampled has no dispatches of its own.
        if sampled := sampled_by([outputs[0].lead], [*outputs[0].files.values(), *outputs[0].others]):
            run = samples.read_alone(sampled[0], wanted)
            return msgspec.structs.replace(run, notices=run.notices + _unless_idle(errors))
        raise errors[0]
    dispatches, counters, unmatched = passes.join(parts)
    gpus = next((recording.gpus for recording in recordings if recording.gpus), ())
    system, mixed = agents.system(gpus, dispatches)
    about = recordings[0].about if system else {}
    notices = list(dict.fromkeys(notices + unmatched + mixed))
    # Several processes in one table have ids that mean nothing to one another.
    timeline = not (counters.names or outputs[1:] or recordings[1:])
    return RankData(dispatches, counters, about | system, notices, timeline=timeline)


def _unless_idle(errors: Sequence[InputError]) -> list[Notice]:
    faults = (error for error in errors if not isinstance(error, records.NothingLaunchedError))
    return [Notice("damaged-file", str(error)) for error in faults]


def _read_output(output: Recording, wanted: Wanted) -> list[records.Recording]:
    """The first of its formats that can be read."""
    errors: list[InputError] = []
    for kind in output.kinds:
        path = output.files[kind]
        try:
            if kind == "json":
                found: list[records.Recording] = _parser(kind).read(path)
            elif kind == "rocpd":
                found = _parser(kind).read(path, wanted, output.process)
            else:
                companions = output.files.get("trace"), output.files.get("agents")
                found = [_parser(kind).read(path, *companions, wanted, output.process)]
        except InputError as error:
            errors.append(error)
        else:
            found[0].notices.extend(Notice("damaged-file", f"Read {path.name} instead. {e}") for e in errors)
            return found
    raise errors[0]


def _side_by_side(found: list[Pass]) -> list[Pass]:
    """The processes merged into one file are passes if their counters differ, and else one table."""
    alike = group_by(found, lambda each: frozenset(each.counters.names))
    return [passes.stack(own) if own[1:] else own[0] for own in alike.values()]
