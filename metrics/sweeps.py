"""Opens many runs, two at a time, and asks each the same question."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.analysis.selecting import select
from wavescope.metrics.compare.comparison import Side
from wavescope.metrics.compare.diff import found_kernels
from wavescope.metrics.compare.sweep import Followed, Run, hottest, run_of
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Kernel, Profile, files_of
from wavescope.metrics.model.table import Candidate, unreadable
from wavescope.metrics.readers.finding import discover
from wavescope.metrics.readers.names import natural, without_numbers
from wavescope.metrics.support import progress
from wavescope.metrics.support.threads import in_threads

# While one waits for polars, another runs Python. More would only take memory.
RUNS_AT_ONCE = 2


class Question(NamedTuple):
    open: Callable[[Candidate], Profile]
    words: Mapping[str, Any]  # for `select`
    # By the word that asked for them. A run may know some words and not others.
    columns: Mapping[str, Callable[[Evaluator], Sequence[Metric]]]
    normalization: str = "per_kernel"
    followed: Followed | None = None  # by default, the hottest selected kernel of the first run that opens


def find_runs(paths: Sequence[Path]) -> list[Candidate]:
    """A folder of runs stands for all of them. A path without a profile is a run that will not open."""
    found: list[Candidate] = []
    for path in paths:
        try:
            found += with_failed_siblings(path, discover(path))
        except InputError as error:
            found.append(unreadable(path, error))
    return found


def with_failed_siblings(folder: Path, runs: Sequence[Candidate]) -> list[Candidate]:
    """A run that was stopped early leaves a folder with no profile, named like those of the others."""
    taken = {run.path.relative_to(folder).parts[0] for run in runs if run.path != folder}
    alike, found = set(map(without_numbers, taken)), list(runs)
    for entry in sorted(folder.iterdir()) if len(runs) > 1 else ():
        if entry.name not in taken and without_numbers(entry.name) in alike and entry.is_dir():
            try:
                discover(entry)
            except InputError as error:
                found.append(unreadable(entry, error))
    return sorted(found, key=lambda run: natural(run.path))


def places_of_runs(runs: Iterable[Candidate]) -> list[Path]:
    """The runs' files and folders, those of failed runs too, as `check_target` takes them."""
    return [place for run in runs for place in (run.path, *files_of(run.sources))]


def measure(candidates: Sequence[Candidate], question: Question) -> Iterator[Run]:
    """A run that cannot answer is a row with the reason."""
    done = 0

    def one(candidate: Candidate) -> Run:
        try:
            with progress.stage(lambda: f"Reading run {done + 1} of {len(candidates)}"):
                return _answer(question.open(candidate), question)
        except InputError as error:
            return Run(candidate.path, error=str(error))

    while done < len(candidates) and not question.followed:
        first = one(candidates[done])
        question = question._replace(followed=first.followed)
        done += 1
        yield first
    for run in in_threads(one, candidates[done:], RUNS_AT_ONCE):
        done += 1
        yield run


def measure_all(candidates: Sequence[Candidate], question: Question) -> list[Run]:
    """As `measure`, but a metric that no run knows is a mistake, and the error of each."""
    runs = list(measure(candidates, question))
    opened = [run for run in runs if not run.error]
    for word in question.columns:
        if all(word in run.unknown for run in opened):
            return [Run(run.path, error=run.error or run.unknown[word]) for run in runs]
    return runs


def _answer(profile: Profile, question: Question) -> Run:
    evaluator = Evaluator(profile, question.normalization)
    metrics: list[Metric] = []
    unknown: dict[str, str] = {}
    for word, find in question.columns.items():
        try:
            metrics += find(evaluator)
        except InputError as error:
            unknown[word] = str(error)
    if followed := question.followed:
        side = Side(evaluator, select(profile, **{**question.words, "kernels": ()}))
        kernels = profile.kernels_in(side.scope)
        kernel, guessed = followed.partner(kernels, _named(profile, kernels, question))
    else:
        # Some of the names may be meant for later runs.
        words = question.words.get("kernels", ())
        own = [word for word in words if word.isdigit() or found_kernels(profile, word)]
        selection = select(profile, **{**question.words, "kernels": own or words})
        side, kernel = Side(evaluator, selection.of_kernels()), hottest(profile.kernels_in(selection))
        followed, guessed = Followed(profile.kernels_in(side.scope), kernel), []
    run = run_of(side, kernel, metrics)
    missing = (Notice("unknown-metric", reason, word) for word, reason in unknown.items())
    return replace(run, notices=[*guessed, *run.notices, *missing], unknown=unknown, followed=followed)


def _named(profile: Profile, kernels: Sequence[Kernel], question: Question) -> list[Kernel] | None:
    """Those that -k names in a later run, if it has names. A number is a place in the first run only."""
    names = [word for word in question.words.get("kernels", ()) if not word.isdigit()]
    numbers = {number for name in names for number in found_kernels(profile, name)}
    return [kernel for kernel in kernels if kernel.number in numbers] if names else None
