"""Rewrites the output in the manual's console blocks: `uv run python docs/make_examples.py [PAGE ...]`.

To add an example, write a `console` block that holds one line, `$ wavescope ...`, and run this script. The
command runs at 80 columns in an empty folder. It may use `--demo`, or any synthetic input in INPUTS.

A comment on the line above a block keeps only some of the output, and `...` stands for the rest:

    <!-- excerpt: "" 3 "at stake" -->

Each quoted text finds the next line that contains it, so "" finds the first. The number after it says how
many lines to keep from there. Without a number, the excerpt runs to the next blank line.
"""

import os
import re
import shlex
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))

from support import builds, code, jobs, tiles, traces, tuning  # noqa: E402
from support.cli import cli  # noqa: E402

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"^(?P<head>(?:<!-- excerpt: (?P<excerpt>[^\n]*) -->\n)?```console\n)(?P<body>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def write_own_metrics(folder: Path) -> None:
    """Saves the metrics and rules that the page about customizing shows."""
    page = (ROOT / "docs/use/customize.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"```yaml\n# my-metrics/(\S+)\n(.*?)```", page, re.DOTALL):
        write_text(folder / name, text)


# Each function writes the file or folder of that name, when a command first names it.
INPUTS = {
    "tiles": tiles.write_tiles,
    "old.json": lambda path: traces.write_torch(path, traces.training(gemm_us=300)),
    "new.json": lambda path: traces.write_torch(path, traces.training(gemm_us=200)),
    "server.json": lambda path: traces.write_torch(path, traces.serving()),
    "server-overlapped.json": lambda path: traces.write_torch(path, traces.serving(gap_us=100)),
    "job": lambda path: jobs.write_job(path, jobs.slow_gpu()),
    "balanced": lambda path: jobs.write_job(path, jobs.job(lambda rank, step: 10_750, transfer=500)),
    "chase.s": lambda path: path.write_bytes(code.listing()),
    "build-old": lambda path: builds.write_build(path, solve=(240, 0), reduce=(96, 0), scale=(24, 0)),
    "build": lambda path: builds.write_build(path, solve=(256, 14), reduce=(136, 0), scale=(24, 0)),
    "CLBlast": lambda path: write_text(path / "src/database/kernels/xgemm/xgemm_32.hpp", tuning.SINGLE),
    "my-metrics": write_own_metrics,
}


def output_of(command: str) -> list[str]:
    program, *words = shlex.split(command, comments=True)
    if program != "wavescope":
        raise ValueError("only wavescope runs in a console block; use an sh block")
    for name in {word.partition("/")[0] for word in words} & INPUTS.keys():
        if not Path(name).exists():
            INPUTS[name](Path(name))
    outcome = cli(*words, columns=80)
    # Status 1 is a result: --fail-over found a slower kernel.
    if outcome.status > 1:
        raise ValueError(outcome.stderr.strip())
    # The temporary folder and the user's id differ from one run to the next.
    text = (outcome.stdout + outcome.stderr).replace(f"{Path.cwd()}/", "")
    text = text.replace(f"profiles-{os.getuid()}", "profiles-UID")
    return [line.rstrip() for line in text.rstrip().splitlines()]


def excerpt_of(lines: list[str], excerpt: str) -> list[str]:
    kept: list[str] = []
    end = 0
    for text, count in re.findall(r'"([^"]*)" *(\d*)', excerpt):
        start = next((n for n in range(end, len(lines)) if text in lines[n]), None)
        if start is None:
            raise ValueError(f'the excerpt starts at "{text}", which is not in:\n' + "\n".join(lines[end:]))
        skipped = lines[end:start]
        kept += ["..."] if any(skipped) else skipped
        end = start + int(count) if count else [*lines, ""].index("", start)
        kept += lines[start:end]
    return [*kept, "..."] if lines[end:] else kept


def refreshed(page: Path) -> str:
    """The page's text, with today's output in each console block."""

    def block(match: re.Match[str]) -> str:
        lines = []
        for command in re.findall(r"^\$ (.*)", match["body"], re.MULTILINE):
            try:
                output = output_of(command)
                lines += [
                    f"$ {command}",
                    *(excerpt_of(output, match["excerpt"]) if match["excerpt"] else output),
                ]
            except ValueError as error:
                raise ValueError(f"{page}: `{command}`: {error}") from None
        if not lines:
            raise ValueError(f"{page}: a console block has no line that starts with `$ `")
        return match["head"] + "\n".join([*lines, "```"])

    text = page.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as home, chdir(home):
        # The writer's own settings, cache and locale must not show in the manual.
        private = {
            "XDG_CONFIG_HOME": home,
            "WAVESCOPE_CACHE_DIR": f"{home}/.cache/wavescope",
            "WAVESCOPE_ASCII": "0",
        }
        with mock.patch.dict(os.environ, private):
            return BLOCK.sub(block, text)


def main() -> int:
    status = 0
    for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        try:
            text = refreshed(page)
        except ValueError as error:
            print(error, file=sys.stderr)
            status = 1
            continue
        if text != page.read_text(encoding="utf-8"):
            page.write_text(text, encoding="utf-8")
            print(f"Rewrote {os.path.relpath(page)}. Check that its prose still fits the output.")
    return status


if __name__ == "__main__":
    sys.exit(main())
