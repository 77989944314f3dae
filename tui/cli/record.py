"""`wavescope record`. It talks on stderr, so that stdout has the program's output and then the summary."""

import os
import shlex
import shutil
import signal
import stat
import sys
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

import wavescope.tui.cli.report as report
from wavescope.arch.devices.device import Device
from wavescope.arch.errors import InputError, first_few
from wavescope.metrics.custom import config_folders, customize
from wavescope.metrics.model import rerun
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.names.symbols import printable
from wavescope.metrics.plan import steps
from wavescope.metrics.plan.installation import PROFILER, find_installation
from wavescope.metrics.plan.rocprofv3 import Launch, Setup
from wavescope.metrics.plan.steps import Step
from wavescope.metrics.record import checks
from wavescope.metrics.record.choices import (
    UNKNOWN_KERNELS,
    Choices,
    chosen_kernels,
    steps_after,
    steps_ahead,
)
from wavescope.metrics.record.folder import Folder, OtherChoices
from wavescope.metrics.support.files import expanded
from wavescope.tui import loading
from wavescope.tui.cli.hardware import chosen_device
from wavescope.tui.cli.records import RecordRequest
from wavescope.tui.process import lifetime, program, status
from wavescope.tui.render import plan as render
from wavescope.tui.request import Request, Subset

_LAUNCHERS = ("mpirun", "mpiexec", "srun", "jsrun", "aprun")
_NAMES = {"timeline": "trace", "counters": "counter pass", "code": "thread trace"}


class _Stopped(InputError):
    def __init__(self, message: str, status: int = 2) -> None:
        super().__init__(message)
        self.status = status


def run(request: RecordRequest) -> int:
    setup = _setup(request)
    path = expanded(request.folder) if request.folder else rerun.new_folder("recording", None)
    folder = Folder(path, request.resume)
    device = chosen_device(request.inputs)  # A mistake in --device is told before the program runs.
    if request.dry_run:
        print("\n".join(_script(request, setup, folder, device)))
        return 0
    recorder = _Recorder(request, _checked(setup), folder)
    with folder.held():
        try:
            recorder.record()
        except OtherChoices:
            raise
        except (InputError, OSError) as error:
            _say(f"{error}\n{recorder.way_on()}")
            return error.status if isinstance(error, _Stopped) else 2
        except KeyboardInterrupt:
            _say(f"Interrupted.\n{recorder.way_on()}")
            raise
    _say(f"Done. To explore the recording:\n  {_opening(request, path)}")
    return report.run(Request(replace(request.inputs, path=path), Subset(kernel=request.subset.kernel)))


def _say(text: str) -> None:
    # A dropped connection must not end the wait for the program's files.
    with suppress(OSError):
        status.clear()
        print("wavescope:", "\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


def _setup(request: RecordRequest) -> Setup:
    if not request.program:
        raise InputError("Name the program after --, as in `wavescope record -- ./app 4096`.")
    if (name := Path(request.program[0]).name) in _LAUNCHERS:
        raise InputError(
            f"Each rank needs a profiler of its own. Give {name} and its options to --launcher, "
            f"as in `wavescope record --launcher '{name} -n 8' -- ./app`."
        )
    if request.resume and not request.folder:
        raise InputError("--resume needs the recording's folder: add -o FOLDER.")
    try:
        return Setup(request.program, tuple(shlex.split(request.launcher or "")), find_installation())
    except ValueError as error:
        raise InputError(f"--launcher cannot be split into words: {error}.") from None


def _checked(setup: Setup) -> Setup:
    """With the flags that the installation takes."""
    if not setup.installation:
        raise InputError(
            f"{PROFILER} is not on the path. It comes with ROCm 6.4 or later: try `module load rocm`, "
            "or add /opt/rocm/bin to PATH."
        )
    # Under a launcher, the program may exist only on the other nodes.
    if not shutil.which(first := (*setup.launcher, *setup.program)[0]):
        here = f" For the file in this folder, write ./{first}." if shutil.which(f"./{first}") else ""
        raise InputError(f"Cannot start {first!r}: there is no such program, or it is not executable.{here}")
    installation = setup.installation.with_flags()
    if not installation.takes("--kernel-trace"):
        raise InputError(f"{installation.path} has no --kernel-trace. Use the one of ROCm 6.4 or later.")
    return replace(setup, installation=installation)


class _Recorder:
    def __init__(self, request: RecordRequest, setup: Setup, folder: Folder) -> None:
        self.request, self.setup, self.folder = request, setup, folder
        # A launcher or the program may change the working folder.
        self.root = folder.path.absolute()
        self.kept: list[str] = []
        self.wanted = checks.Wanted()
        self.runs, self.seconds = 0, 0.0
        self.choice_failed = False
        self.input_start = _input_position()

    def record(self) -> None:
        trace = steps.trace_step(self.setup, self.root / steps.TRACE_FOLDER)
        no_code = self.request.code and _code_obstacle(self.setup)
        if no_code:
            _say(f"Skipping the thread trace. {no_code}")
        with_code = self.request.code and not no_code
        if not self._is_finished(trace.launches[0]):
            _say(_forecast(self.request, with_code))
        later = self._later_steps(self._take(trace, trace.launches[0]), with_code)
        due = [each for step in later for each in step.launches if not self._is_finished(each)]
        if due:
            took = f"The trace took {self.seconds:,.1f} s, and counting is slower. " if self.runs else ""
            _say(f"{took}The program will run {_times(len(due))} more.")
        total = self.runs + len(due)
        for step in later:
            for file, content in step.files.items():
                file.write_text(content)
            for launch in step.launches:
                self._take(step, launch, f" of {total}")

    def _later_steps(self, trace: Profile, with_code: bool) -> list[Step]:
        self.choice_failed = True
        choices = _choices(self.request)._replace(code=with_code)
        kernels, later = chosen_kernels(choices, trace), steps_after(choices, self.setup, self.root, trace)
        self.choice_failed = False
        self.wanted = checks.Wanted([trace.kernels[number].name for number in kernels], len(trace.by_rank))
        if not kernels:
            _say(
                "Skipping the other steps. The trace has only collectives and copies, which are not counted."
            )
        for step in later:
            if step.obstacle:
                _say(f"Skipping the {_NAMES[step.kind]}. {step.obstacle}")
            elif step.plan and not all(map(self._is_finished, step.launches)):
                labels = first_few([trace.kernels[number].label for number in kernels])
                share = sum(trace.kernels[number].pct or 0 for number in kernels)
                chosen = f"Counting {labels}, with {share:.0f}% of the kernels' time."
                _say("\n".join([chosen, *render.remarks(step.plan)]))
        return later

    def _is_finished(self, launch: Launch) -> bool:
        return self.folder.is_finished(launch, self.setup)

    def _open(self, path: Path) -> Profile:
        profile = loading.open_profile(Request(replace(self.request.inputs, path=path)))
        lifetime.finish()
        return profile

    def _take(self, step: Step, launch: Launch, of_total: str = "") -> Profile:
        """Run the launch unless it has finished before, and give what it recorded."""
        name = _NAMES[step.kind] + (f" {step.launches.index(launch) + 1}" if step.launches[1:] else "")
        if self._is_finished(launch):
            self.kept.append(name)
            return self._open(launch.folder)
        self._set_aside(launch)
        self.runs += 1
        _say(f"Run {self.runs}{of_total}: {name}")
        if self.input_start is not None:
            os.lseek(0, self.input_start, os.SEEK_SET)
        ending = program.run(
            launch.arguments,
            self.request.timeout,
            lambda: _say("Waiting for the program to write its files. If it hangs, press Ctrl-\\."),
        )
        self.seconds, stop = ending.seconds, _why_stopped(ending, name, self.runs)
        if ending.left_running:
            _say(
                "warning: The program has ended, but processes that it started still run. If they launch "
                "kernels, make it wait for them, as a script does with `wait`."
            )
        # Ctrl-C is how a server is meant to end.
        is_whole = not stop or (ending.interrupted_by == signal.SIGINT and not ending.status)
        try:
            profile = checks.check(step.kind, launch, self._open)
        except InputError as error:
            self._set_aside(launch)
            raise stop or error from None
        if is_whole:
            self.folder.finish(launch, self.setup)
            self.kept.append(name)
        elif step.kind == "timeline":
            self.kept.append("trace, as far as it got")
        else:
            self._set_aside(launch)
        if stop:
            raise stop
        for line in checks.gaps(profile, launch, self.wanted) if step.plan else ():
            _say(f"warning: {line}")
        return profile

    def _set_aside(self, launch: Launch) -> None:
        if place := self.folder.set_aside(launch.folder):
            _say(f"Moved the files of an unfinished step to {place}.")

    def way_on(self) -> str:
        request, lines = self.request, []
        if self.kept:
            lines += [
                f"Kept: {', '.join(self.kept)}. To open that:",
                f"  {_opening(request, self.folder.path)}",
            ]
        if self.choice_failed:
            request = replace(request, subset=Subset())
        lines.append("To go on, with other choices if you like:" if self.choice_failed else "To go on:")
        return "\n".join([*lines, f"  {_resuming(request, self.folder.path)}"])


def _input_position() -> int | None:
    """If stdin is a file, each run reads it from here."""
    with suppress(OSError):
        if stat.S_ISREG(os.fstat(0).st_mode):
            return os.lseek(0, 0, os.SEEK_CUR)
    return None


def _why_stopped(ending: program.Ending, name: str, run: int) -> _Stopped | None:
    if ending.interrupted_by:
        by = signal.Signals(ending.interrupted_by).name
        return _Stopped(f"The {name} was interrupted by {by}.", 128 + ending.interrupted_by)
    if ending.timed_out:
        return _Stopped(f"The {name} took longer than --timeout allows, and was ended. Raise it if need be.")
    if not ending.status:
        return None
    how = (
        f"exit status {ending.status}"
        if ending.status > 0
        else f"a signal ({signal.strsignal(-ending.status)})"
    )
    message = f"The {name} failed: the program, or what starts it, ended with {how}."
    if run > 1 and Path("/dev/stdin").is_fifo():
        message += (
            " If it reads its input from a pipe, the first run has used that up: give it a file with <."
        )
    return _Stopped(message)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def _forecast(request: RecordRequest, with_code: bool) -> str:
    code = ", and then for a thread trace" if with_code else ""
    if request.subset.names_tables:
        return (
            f"The program will run at least {_times(2 + with_code)}: for a trace, then once for each counter "
            f"pass{code}. The trace tells the chip, and so the number of passes."
        )
    usual = f"The program will run {_times(2 + with_code)}: for a trace, then for counters{code}."
    return f"{usual} On some chips the counters take more runs, which the trace will tell."


def _code_obstacle(setup: Setup) -> str:
    return steps.code_obstacle(setup) or (
        checks.missing_decoder(setup.installation) if setup.installation else ""
    )


def _choices(request: RecordRequest) -> Choices:
    subset = request.subset
    return Choices(subset.kernel, subset.block, subset.set, subset.all, request.code)


def _script(request: RecordRequest, setup: Setup, folder: Folder, device: Device) -> list[str]:
    """What --dry-run prints. Without a trace, the chip is assumed and the kernels are left open."""
    root = folder.path.absolute()
    first = steps.trace_step(setup, root / steps.TRACE_FOLDER)
    if request.resume and folder.is_finished(first.launches[0], setup):
        trace = loading.open_profile(Request(replace(request.inputs, path=first.results, no_cache=True)))
        later = steps_after(_choices(request), setup, root, trace)
        lines = []
    else:
        catalogue, _ = customize(device, config_folders(request.inputs.config_dir))
        later = steps_ahead(_choices(request), setup, root, catalogue, device)
        lines = [
            f"# {first.goal}",
            *first.commands,
            f"# The trace decides the rest. Replace {UNKNOWN_KERNELS} with a regex for its hot kernels.",
            f"# The counters are those of {device.model or device.arch}; --device picks another GPU.",
        ]
    for step in later:
        lines.append(f"# {printable(step.obstacle or step.goal)}")
        lines += [
            f"printf %s {shlex.quote(text)} > {shlex.quote(str(file))}" for file, text in step.files.items()
        ]
        lines += [shlex.join(each.arguments) for each in step.launches if not folder.is_finished(each, setup)]
    return [*lines, "# Open the results", _opening(request, folder.path)]


def _opening_flags(request: RecordRequest) -> list[str]:
    inputs = request.inputs
    return rerun.flag_words(
        {
            "--device": inputs.device,
            "--specs-correction": inputs.specs_correction,
            "--config-dir": inputs.config_dir,
        }
    )


def _opening(request: RecordRequest, path: Path) -> str:
    return rerun.command("wavescope", path, *_opening_flags(request))


def _resuming(request: RecordRequest, path: Path) -> str:
    subset = request.subset
    given = {"--launcher": request.launcher, "-k": subset.kernel, "-b": subset.block, "--set": subset.set}
    flags = rerun.flag_words(
        {**given, "--all": subset.all, "--code": request.code, "--timeout": request.timeout}
    )
    return rerun.command(
        "wavescope",
        "record",
        "--resume",
        "-o",
        path,
        *flags,
        *_opening_flags(request),
        "--",
        *request.program,
    )
