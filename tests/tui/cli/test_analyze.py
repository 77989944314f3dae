"""rocprof-compute's spelling, --help and shell completion."""

import json
import shlex
import subprocess
from pathlib import Path
from unittest import mock

import pytest
from support.cli import cli
from support.small import before_and_after

from wavescope.tui.cli import equivalents
from wavescope.tui.cli.commands import COMMANDS, flags_of
from wavescope.tui.cli.parser import parse
from wavescope.tui.request import Display, Inputs, Request, Subset


@pytest.fixture(autouse=True)
def profiles(tmp_path, monkeypatch):
    before_and_after(tmp_path)
    monkeypatch.chdir(tmp_path)


def typed(line):
    return cli(*shlex.split(line))


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("-p before --device mi300x", "report before --device mi300x --all"),
        ("--path before --format json", "report before --format json"),
        ("-p before --list-stats -t ms --decimal 4", "report before --list-stats -t ms --decimal 4"),
        ("-p before -k 0 -k 1 -d 0 1 --gpu-id 2", "report before -k 0 1 -d 0 1 --gpu-id 2 --all"),
        ("--demo -b 0 1 SOL,vl1d -n per_wave", "report --demo -b 2 16 -n per_wave"),
        ("--demo -b 0 --max-stat-num 2", "report --demo --list-stats --max-stat-num 2"),
        ("--demo -b 4", "report --demo --view roofline"),
        ("-p before -p after -k copy", "diff before after -k copy --all"),
        ("-p before -k 0 -p after -k 0", "diff before after --pair 0 0 -k 0 --all"),
        ("--list-metrics gfx90a", "metrics --device gfx90a"),
        ("--demo --list-metrics --format json", "metrics --device mi300x --format json"),
    ],
)
@pytest.mark.slow
def test_analyze_is_another_spelling(theirs, ours):
    outcome = typed(f"analyze {theirs}")
    assert outcome.status == 0 and outcome[:2] == typed(ours)[:2]


@pytest.mark.parametrize(
    ("flags", "pair", "waves"),
    [
        ("-p before -k 0 -p before -k 1", ("copy", "scale", 2000, 500), (20, 4)),
        ("-p before -k 1 -p after -k 0", ("scale", "scale", 500, 9000), (4, 4)),
        ("-p before -d 0 -p before -d 2", ("copy", "copy", 1000, 3000), (10, 30)),
        ("-p before -p after -d 2 -d 1", ("copy", "scale", 3000, 9000), (30, 4)),
    ],
)
def test_each_path_has_its_own_kernel_or_dispatch(flags, pair, waves):
    document = typed(f"analyze {flags} -b SQ_WAVES --format json").json
    assert [(k["base"], k["new"], k["base_ns"], k["new_ns"]) for k in document["kernels"]] == [pair]
    assert [(m["base"], m["new"]) for m in document["metrics"]] == [waves]


@pytest.mark.parametrize("flags", ["-p before", "-p before -p after", "--list-metrics gfx908"])
def test_output_goes_to_the_file(flags, tmp_path):
    outcome = typed(f"analyze {flags} --format json -o out.json")
    assert (outcome.status, outcome.stdout) == (0, "")
    assert json.loads((tmp_path / "out.json").read_text()) == typed(f"analyze {flags} --format json").json


def test_tui_opens_the_explorer():
    with mock.patch("wavescope.tui.cli.explore.run", return_value=0) as explore:
        typed("analyze -p before -p after --tui")
    inputs = Inputs(path=Path("after"), baseline=Path("before"))
    assert explore.call_args.args == (Request(inputs, Subset(), Display(tui=True)),)


@pytest.mark.parametrize(
    ("line", "way_out"),
    [
        ("analyze", "-p PATH"),
        ("analyze before", "Put -p before"),
        ("analyze -p before -p after -p before", "once or twice"),
        ("analyze -p before -k 0 1 -p after -k 0", "in pairs"),
        ("analyze -p before -p after -d 0 -d 1 -d 2", "once after each -p"),
        ("analyze -p before --gui 8050", "--tui"),
        ("analyze -p before --output-format=csv", "--format"),
        ("analyze -p before --decimals 2", "Did you mean --decimal?"),
        ("analyze -p before --list-metrics", "--list-metrics gfx90a"),
        ("-p before", "wavescope analyze"),
        ("profile -n app -- ./app", "wavescope record"),
        *((f"analyze -p before {flag}", advice) for flag, advice in equivalents.FLAGS.items()),
    ],
)
def test_what_we_lack_names_a_way_out(line, way_out):
    status, stdout, stderr = typed(line)
    assert (status, stdout, stderr.count("\n")) == (2, "", 1) and way_out in stderr


def test_a_folder_named_profile_still_opens(tmp_path):
    (tmp_path / "before").rename(tmp_path / "profile")
    assert typed("profile --format json").json["profile"]["dispatches"] == 3


def test_a_format_that_was_given_is_told_from_the_default():
    displays = [parse(["report", "-o", "a.csv", *flags]).display for flags in ([], ["--format", "TEXT"])]
    assert [display.format for display in displays] == ["csv", "text"]


@pytest.mark.parametrize("name", COMMANDS)
def test_help_fits_and_its_examples_parse(name):
    outcome = cli(name, "--help", columns=80)
    assert outcome.status == 0 and max(map(len, outcome.stdout.splitlines())) <= 80
    assert all(flag in outcome.stdout for flag in flags_of(name))
    for example in COMMANDS[name].examples:
        assert parse([name, *shlex.split(example.partition(" > ")[0])]).module == name


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("a", {"analyze", "after"}),
        ("--base", {"--baseline"}),
        ("report be", {"before"}),
        ("diff before af", {"after"}),
        ("analyze -p af", {"after"}),
        ("analyze --list-", {"--list-metrics", "--list-stats"}),
        ("report --format j", {"json"}),
        ("occupancy --device mi25", {"mi250", "mi250x"}),
        ("plan --set mem", {"mem_thruput"}),
    ],
)
def test_bash_completes(line, offers):
    press_tab = f"""
        COMP_WORDS=(wavescope {line}); COMP_CWORD={len(line.split())}
        _shtab_wavescope; echo "${{COMPREPLY[@]}}"
    """
    script = cli("completion", "bash").stdout + press_tab
    done = subprocess.run(["bash"], input=script, capture_output=True, text=True)
    assert (set(done.stdout.split()), done.stderr) == (offers, "")


@pytest.mark.parametrize("shell", ["zsh", "tcsh"])
def test_other_shells_get_every_command(shell):
    script = cli("completion", shell).stdout
    assert all(word in script for word in (*COMMANDS, "fail-over", "per_wave"))


def test_listed_metrics_are_those_of_the_recorded_model(tmp_path):
    (tmp_path / "before/sysinfo.csv").write_text("gpu_model,gpu_arch\nMI250X,gfx90a\n")
    assert typed("analyze -p before --list-metrics --format json").json["device"]["model"] == "MI250X"
