"""From a run's outputs to its ranks, each with its passes joined."""

from collections.abc import Sequence
from functools import partial

import msgspec
import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.readers import passes, samples
from wavescope.metrics.readers.passes import Loaded, Pass
from wavescope.metrics.readers.rocprofv3 import agents
from wavescope.metrics.readers.rocprofv3.outputs import Output, reader
from wavescope.metrics.readers.rocprofv3.records import Recording, nothing_launched
from wavescope.metrics.table import Run, Source, Wanted

_FORMATS = {"counters": "rocprofv3-csv", "trace": "rocprofv3-csv", "json": "rocprofv3-json", "rocpd": "rocpd"}


def sources(run: Sequence[Sequence[Output]], inferred: bool) -> tuple[Source, ...]:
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
        source(outputs, rank, notices + [lacking] * (len(outputs) < placed))
        for rank, outputs in sorted(ranks.items())
    )


def _distinct(keys: Sequence[object]) -> bool:
    return None not in keys and len(set(keys)) == len(keys)


def _places(outputs: Sequence[Output], fullest: Sequence[Output]) -> Sequence[int] | None:
    """Each process's rank. Pids differ between passes: go by host and GPU, else by the order of starting."""

    def seat(output: Output) -> tuple[str, int] | None:
        return None if output.extent.gpu is None else (output.host, output.extent.gpu)

    ranks = {seat(output): rank for rank, output in enumerate(fullest)}
    seats = [seat(output) for output in outputs]
    if len(ranks) == len(fullest) and _distinct(seats) and set(seats) <= ranks.keys():
        return [ranks[each] for each in seats]
    return range(len(outputs)) if len(outputs) == len(fullest) else None


def source(
    outputs: Sequence[Output], rank: int | None, notices: Sequence[Notice] = (), first: str | None = None
) -> Source:
    """One process over all its passes. `first` is the kind of file that the user named."""
    if first and first != "agents":
        own = outputs[0]
        kinds = (first, "trace", "agents") if first in ("counters", "trace") else (first,)
        outputs = [Output(own.folder, own.prefix, {k: own.files[k] for k in kinds if k in own.files})]
    files = [file for output in outputs for file in output.files.values()]
    databases = [output.files["rocpd"] for output in outputs if "rocpd" in output.files]
    files += [journal for path in databases for journal in reader("rocpd").journals(path)]
    manner = ascii(([(_label(output), output.process) for output in outputs], list(notices)))
    read = partial(read_run, outputs, known=notices)
    return Source(_FORMATS[outputs[0].kinds[0]], tuple(files), read, rank, manner)


def _label(output: Output) -> str:
    return str(output.lead.relative_to(output.pass_folder.parent) if output.pass_folder else output.lead.name)


def read_run(outputs: Sequence[Output], wanted: Wanted, known: Sequence[Notice] = ()) -> Run:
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
        if sampled := samples.beside([outputs[0].lead]):
            run = samples.read_alone(sampled[0], wanted)
            return msgspec.structs.replace(run, notices=run.notices + _unless_idle(errors, outputs[0]))
        raise errors[0]
    dispatches, counters, unmatched = passes.join(parts)
    gpus = next((recording.gpus for recording in recordings if recording.gpus), ())
    system, mixed = agents.system(gpus, dispatches)
    about = recordings[0].about if system else {}
    return Run(dispatches, counters, about | system, list(dict.fromkeys(notices + unmatched + mixed)))


def _unless_idle(errors: Sequence[InputError], output: Output) -> list[Notice]:
    idle = str(nothing_launched(output.lead))
    return [Notice("damaged-file", str(error)) for error in errors if str(error) != idle]


def _read_output(output: Output, wanted: Wanted) -> list[Recording]:
    """The first of its formats that can be read."""
    errors: list[InputError] = []
    for kind in output.kinds:
        path = output.files[kind]
        try:
            if kind in ("rocpd", "json"):
                found: list[Recording] = reader(kind).read(path)
            else:
                beside = output.files.get("trace"), output.files.get("agents")
                found = [reader(kind).read(path, *beside, wanted, output.process)]
        except InputError as error:
            errors.append(error)
        else:
            found[0].notices.extend(Notice("damaged-file", f"Read {path.name} instead. {e}") for e in errors)
            return found
    raise errors[0]


def _side_by_side(found: list[Pass]) -> list[Pass]:
    """The processes merged into one file are passes if their counters differ, and else one table."""
    alike: dict[frozenset[str], list[Pass]] = {}
    for each in found:
        alike.setdefault(frozenset(each.counters.names), []).append(each)
    return [_stacked(own) if own[1:] else own[0] for own in alike.values()]


def _stacked(processes: list[Pass]) -> Pass:
    names = processes[0].counters.names
    counters = Loaded(pl.concat(each.counters.fetch(names) for each in processes))
    dispatches = pl.concat(each.dispatches for each in processes)
    owners = passes.process_numbers([each.dispatches.height for each in processes])
    return msgspec.structs.replace(processes[0], dispatches=dispatches, counters=counters, processes=owners)
