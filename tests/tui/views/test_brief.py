"""The brief of one kernel, and the command that reopens it."""

import re
import shlex

import pytest
from support.cli import cli
from support.records import launch, rocprofv3


def brief(*arguments):
    outcome = cli("report", *arguments, "--format", "markdown")
    assert outcome.status == 0, outcome.stderr
    return outcome.stdout


def reopened(text):
    program, *words = shlex.split(re.findall(r"```sh\n(.*)\n```", text)[-1])
    assert program == "wavescope"
    return brief(*words)


@pytest.mark.slow
@pytest.mark.usefixtures("one_demo")
def test_it_holds_what_the_json_says_of_each_kernel():
    for kernel in cli("report", "--demo", "--format", "json").json["kernels"]:
        text = brief("--demo", "-k", kernel["rank"])
        assert len(text.encode()) < 3000
        assert kernel["name"] in text and "MI300X" in text and "workgroup" in text
        assert kernel["cause"]["says"][1:] in text
        assert all(finding["title"] in text.replace("\\", "") for finding in kernel["findings"])
    assert reopened(text) == text


def test_its_command_reopens_the_same_calls_from_another_folder(tmp_path, monkeypatch):
    calls = [launch(1, "slow", 900), *(launch(id, "axpy", 10 * id) for id in range(2, 6))]
    rocprofv3(tmp_path / "it's a $(run); x", trace=calls)
    monkeypatch.chdir(tmp_path)
    text = brief("it's a $(run); x", "-k", "axpy", "-d", ">3", "--device", "mi325x")
    assert "2 calls of 45" in text and "MI325X" in text
    monkeypatch.chdir("/")
    assert reopened(text) == text


@pytest.mark.parametrize("part", ["float, ", "核_*, "])
def test_a_name_of_kilobytes_leaves_room_for_the_rest(tmp_path, part):
    text = brief(rocprofv3(tmp_path / "run", trace=[launch(1, f"gemm<{part * 2000}int>")]), "-k", 0)
    assert len(text.encode()) < 3000
    assert "4,096 workgroups of 256" in text and text.endswith("-k 0\n```\n")


@pytest.mark.usefixtures("one_demo")
@pytest.mark.parametrize(
    ("flags", "heading"), [(("-b", "2"), "Metrics over"), (("--view", "memory"), "## Memory")]
)
def test_flags_that_ask_for_more_still_get_it(flags, heading):
    text = brief("--demo", "-k", 0, *flags)
    assert heading in text and "Open it again" not in text
