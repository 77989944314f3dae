"""The code view through the keyboard, and where source text may appear."""

import json
import os

import pytest
from support.cli import cli
from support.code import listing, write_folder
from support.explorer import explorer

PRIVATE = "x = secret[bold]_sauce(i);"


def cursor(ui):
    return next(line.plain for line in ui.app.detail.lines if "›" in line.plain[:2])


@pytest.fixture
def trace(tmp_path):
    (tmp_path / "moved").mkdir()
    (tmp_path / "moved/k.hip").write_text("\n" * 6 + PRIVATE + "\n")
    return write_folder(tmp_path / "t")


async def test_it_opens_on_the_hottest_and_keys_lead_on(trace):
    async with explorer(trace) as ui:
        assert "k.hip:7" in cursor(ui)
        await ui.press("enter")
        steps = {
            "enter": "global_load_dwordx4 v",
            "backspace": "vmcnt(0) ◀ global_load",
            "]": "lgkmcnt",
            "x": "global_load_dwordx4 v",
        }
        assert "s_waitcnt vmcnt(0)" in cursor(ui) and "loop ×10, 90%" in ui.page()
        for key, reached in steps.items():
            await ui.press(key)
            assert reached in cursor(ui)
        assert "82.0%" in cursor(ui)
        await ui.press("/")
        await ui.type("cbranch")
        await ui.press("enter")
        assert "global_load_dwordx4 v" in cursor(ui)


async def test_lines_are_innermost_or_outermost_and_a_finding_leads_to_its_instruction(trace):
    async with explorer(trace) as ui:
        assert "hip.h:1" in ui.page() and "k.hip:8" not in ui.page()
        await ui.press("v")
        assert "k.hip:8" in ui.page()
        await ui.press("f", "enter")
        assert "s_waitcnt vmcnt(0)" in cursor(ui)


@pytest.mark.slow
async def test_source_text_is_on_screen_and_in_no_export(trace, tmp_path):
    arguments = trace, "--source", tmp_path / "moved"
    assert PRIVATE in cli("report", *arguments).stdout
    for form in ("text", "markdown"):
        assert cli("report", *arguments, "--format", form, "-o", tmp_path / f"out.{form}").status == 0
    assert cli("report", trace, "-o", tmp_path / "out.json").status == 0
    async with explorer(*arguments) as ui:
        assert PRIVATE in cursor(ui) and PRIVATE in ui.text("preview")
        for ending in ("svg", "txt", "csv"):
            await ui.press("e")
            await ui.type(str(tmp_path / f"out.{ending}"))
    written = [path.read_text() for path in tmp_path.glob("out.*")]
    assert len(written) == 6 and all("k.hip" in text and "sauce" not in text for text in written)


def test_a_snapshot_gives_the_text_and_a_pipe_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    folder = write_folder(tmp_path / "t", file=str(tmp_path / "pipe"))
    assert cli("report", folder).status == 0
    tree = "source_0_k.hip"
    for part in reversed((tmp_path / "pipe").parts):
        tree = {part: tree}
    (folder / "snapshots.json").write_text(json.dumps(tree))
    (folder / "source_0_k.hip").write_text("\n" * 6 + PRIVATE)
    assert PRIVATE in cli("report", folder).stdout


async def test_a_listing_opens_from_its_resources_with_spills_and_loops(tmp_path):
    (tmp_path / "k.s").write_bytes(listing())
    async with explorer(tmp_path / "k.s") as ui:
        assert "It spills at 136 VGPRs" in ui.page() and "fewer VGPRs" not in ui.page()
        await ui.press("enter")
        assert "scratch_store_dword" in cursor(ui) and "spill" in cursor(ui) and "1 loop" in ui.page()
        assert "…" not in cursor(ui)
        await ui.press("escape")
        assert ui.place == ("profile", "Kernels")


async def test_a_cause_leads_to_the_command_that_records_a_trace(tmp_path):
    from support.small import write_small

    write_small(tmp_path / "p")
    async with explorer(tmp_path / "p") as ui:
        await ui.press("enter", "enter")
        assert "rocprofv3 --att --kernel-include-regex" in ui.page()
