"""Which files a profile can have shown as its source, and where."""

import json
import os

import pytest
from support import samples
from support.cli import cli
from support.code import listing, write_folder
from support.explorer import explorer
from support.terminal import WAVESCOPE, terminal

TEXT = "sauce(i);"


def write(path):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{TEXT}\n" * 9)
    os.utime(path, (1000, 1000))
    return path


def naming(kind, file, folder):
    """A profile whose source lines are in this file."""
    if kind == "trace":
        return write_folder(folder / "t", file=str(file))
    if kind == "listing":
        (folder / "k.s").write_bytes(listing().replace(b'"/src" "k.hip"', f'"{file}"'.encode()))
        return folder / "k.s"
    samples.write_samples(folder / "s")
    for table in (folder / "s").glob("*.csv"):
        table.write_text(table.read_text().replace("/src/a.hip", str(file)))
    return folder / "s"


def piped(*arguments):
    outcome = cli("report", *arguments, "--view", "code")
    assert outcome.status == 0, outcome.stderr
    return outcome.stdout


async def on_screen(*arguments):
    async with explorer(*arguments, "--view", "code") as ui:
        await ui.press("3", "v")
        return ui.page()


@pytest.mark.parametrize("kind", ["trace", "samples", "listing"])
@pytest.mark.slow
async def test_a_source_file_needs_a_terminal_or_the_flag_and_a_newer_one_is_named(kind, tmp_path):
    file = write(tmp_path / "src/k.hip")
    profile = naming(kind, file, tmp_path)
    assert TEXT not in piped(profile) and piped(profile).count("--source") == 1
    for page in (piped(profile, "--source", file.parent), await on_screen(profile)):
        assert TEXT in page and "--source" not in page and "newer" not in page
    os.utime(file, (2**32, 2**32))
    assert "newer" not in piped(profile)
    for page in (piped(profile, "--source", file.parent), await on_screen(profile)):
        assert page.count("k.hip is newer than the") == 1


@pytest.mark.parametrize("name", ["../.notes", "../src/link.hip"])
@pytest.mark.slow
async def test_a_private_file_is_shown_nowhere(name, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/link.hip").symlink_to(write(tmp_path / ".notes"))
    trace = naming("trace", name, tmp_path)
    for flags in ((), ("--source", tmp_path / "src")):
        for page in (piped(trace, *flags), await on_screen(trace, *flags)):
            assert TEXT not in page and page.count("--source") == 1


@pytest.mark.parametrize("leaf", ["source_0_k.hip", "source_1_link.hip", "../source_2_k.hip", ".notes"])
def test_a_snapshot_is_a_file_of_the_trace_and_is_never_called_newer(leaf, tmp_path):
    trace = naming("trace", "k.hip", tmp_path)
    (trace / "snapshots.json").write_text(json.dumps({"k.hip": leaf}))
    (trace / "source_1_link.hip").symlink_to(write(tmp_path / "source_2_k.hip"))
    write(trace / ".notes")
    os.utime(write(trace / "source_0_k.hip"), (2**32, 2**32))
    page = piped(trace)
    assert (TEXT in page) == (leaf == "source_0_k.hip") and "newer" not in page


@pytest.mark.slow
def test_a_report_on_a_terminal_shows_a_source_file_and_its_output_file_does_not(tmp_path):
    command = [*WAVESCOPE, "report", naming("trace", write(tmp_path / "k.hip"), tmp_path)]
    with terminal(command) as screen:
        assert screen.status() == 0 and TEXT in screen.left_on_screen
    with terminal([*command, "-o", tmp_path / "out.txt"]) as screen:
        assert screen.status() == 0
    saved = (tmp_path / "out.txt").read_text()
    assert "k.hip:7" in saved and TEXT not in saved
