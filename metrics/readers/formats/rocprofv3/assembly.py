"""From a run's outputs to its ranks, each with its passes joined."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.passes import Pass
from wavescope.metrics.model.table import RankData, RankSource, TableData, TableSource, Wanted
from wavescope.metrics.readers.counters import passes
from wavescope.metrics.readers.formats.rocprofv3.outputs import Output, parser
from wavescope.metrics.readers.formats.rocprofv3.records import Recording, nothing_launched
from wavescope.metrics.readers.formats.samples import reader as samples
from wavescope.metrics.readers.formats.samples.files import beside
from wavescope.metrics.readers.formats.sdk import agents
from wavescope.metrics.readers.parsing.beginning import first_dispatches
from wavescope.metrics.readers.parsing.database import journals
from wavescope.metrics.readers.search.candidates import group_by

_FORMATS = {"counters": "rocprofv3-csv", "trace": "rocprofv3-csv", "json": "rocprofv3-json", "rocpd": "rocpd"}


def sources(run: Sequence[Sequence[Output]], inferred: bool) -> tuple[RankSource, ...]:
    """A source for each process. `run` has each pass's outputs, in the order of hosts and pids."""
    notices = []
    if inferred:
        names = ", ".join(outputs[0].lead.name for outputs in run)
        message = f"Read as passes of one run, since they launch the same kernels: {names}."
        notices.append(Notice("joined-runs", message))
    run = [[own for output in outputs for own in output.per_process()] for outputs in run]
    if all(len(outputs) == 1 for outputs in run):
        return (source([outputs[0] for outputs in run], None, notices),)
    stated = all(_distinct([output.rank for output in outputs]) for outputs in run)
    fullest = max(run, key=len)
    ranks: dict[int, list[Output]] = {}
    placed = 0
    for outputs in run:
        places = [output.rank or 0 for output in outputs] if stated else _places(outputs, fullest)
        if places is None:
            message = (
                f"{_label(outputs[0])} and the rest of its pass are left out: it has {len(outputs)} of "
                f"the {len(fullest)} processes, and nothing tells which. Record that pass again."
            )
            notices.append(Notice("damaged-file", message))
            continue
        placed += 1
        for place, output in zip(places, outputs, strict=True):
            ranks.setdefault(place, []).append(output)
    lacking = Notice("damaged-file", "A pass has no dispatches of this process, so its counters are unknown.")
    return tuple(
        source(outputs, rank, [*notices, lacking] if len(outputs) < placed else notices)
        for rank, outputs in sorted(ranks.items())
    )


def _distinct(keys: Sequence[object]) -> bool:
    return None not in keys and len(set(keys)) == len(keys)


def _places(outputs: Sequence[Output], fullest: Sequence[Output]) -> Sequence[int] | None:
    """Each process's rank. Pids differ between passes: go by host and GPU, else by the order of starting."""

    def host_and_gpu(output: Output) -> tuple[str, int] | None:
        return None if output.extent.gpu is None else (output.host, output.extent.gpu)

    ranks = {host_and_gpu(output): rank for rank, output in enumerate(fullest)}
    keys = [host_and_gpu(output) for output in outputs]
    if len(ranks) == len(fullest) and _distinct(keys) and set(keys) <= ranks.keys():
        return [ranks[each] for each in keys]
    return range(len(outputs)) if len(outputs) == len(fullest) else None


def source(
    outputs: Sequence[Output], rank: int | None, notices: Sequence[Notice] = (), first: str | None = None
) -> RankSource:
    """One process over all its passes. `first` is the kind of file that the user named."""
    if first and first != "agents":
        own = outputs[0]
        kinds = (first, "trace", "agents") if first in ("counters", "trace") else (first,)
        outputs = [Output(own.folder, own.prefix, {k: own.files[k] for k in kinds if k in own.files})]
    files = [file for output in outputs for file in output.files.values()]
    databases = [output.files["rocpd"] for output in outputs if "rocpd" in output.files]
    files += [journal for path in databases for journal in journals(path)]
    manner = ascii(([(_label(output), output.process) for output in outputs], list(notices)))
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
        manner,
        tables,
        early_timings=layout == "rocpd",
        may_be_trace=alone,
        beginning=beginning,
    )


def _event_files(output: Output) -> tuple[Path, ...] | None:
    from wavescope.metrics.readers.formats.rocprofv3.events import find_files

    return find_files(output) or None


def _read_events(output: Output, files: tuple[Path, ...]) -> TableData:
    from wavescope.metrics.readers.formats.rocprofv3.events import read_events

    return read_events(output, files)


def _label(output: Output) -> str:
    return str(output.lead.relative_to(output.pass_folder.parent) if output.pass_folder else output.lead.name)


def read_run(outputs: Sequence[Output], wanted: Wanted, known: Sequence[Notice] = ()) -> RankData:
    notices, errors = list(known), []
    parts: list[Pass] = []
    recordings: list[Recording] = []
    for output in outputs:
        try:
            found = _read_output(output, wanted)
        except InputError as error:
            errors.append(error)
            notices.append(Notice("damaged-file", f"The pass in {_label(output)} is left out. {error}"))
        else:
            recordings += found
            notices += [notice for recording in found for notice in recording.notices]
            own = [each for recording in found for each in recording.passes]
            parts += [msgspec.structs.replace(each, label=_label(output)) for each in _side_by_side(own)]
    if not parts:
        # A run that was only sampled has no dispatches of its own.
        if sampled := beside([outputs[0].lead]):
            run = samples.read_alone(sampled[0], wanted)
            return msgspec.structs.replace(run, notices=run.notices + _unless_idle(errors, outputs[0]))
        raise errors[0]
    dispatches, counters, unmatched = passes.join(parts)
    gpus = next((recording.gpus for recording in recordings if recording.gpus), ())
    system, mixed = agents.system(gpus, dispatches)
    about = recordings[0].about if system else {}
    notices = list(dict.fromkeys(notices + unmatched + mixed))
    # Several processes in one table have ids that mean nothing to one another.
    timeline = not (counters.names or outputs[1:] or recordings[1:])
    return RankData(dispatches, counters, about | system, notices, timeline=timeline)


def _unless_idle(errors: Sequence[InputError], output: Output) -> list[Notice]:
    idle = str(nothing_launched(output.lead))
    return [Notice("damaged-file", str(error)) for error in errors if str(error) != idle]


def _read_output(output: Output, wanted: Wanted) -> list[Recording]:
    """The first of its formats that can be read."""
    errors: list[InputError] = []
    for kind in output.kinds:
        path = output.files[kind]
        try:
            if kind == "json":
                found: list[Recording] = parser(kind).read(path)
            elif kind == "rocpd":
                found = parser(kind).read(path, wanted, output.process)
            else:
                companions = output.files.get("trace"), output.files.get("agents")
                found = [parser(kind).read(path, *companions, wanted, output.process)]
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
