"""The working loop by keyboard: a sibling run as the baseline, the editor, and rereading."""

import json
import shlex
import shutil
import sys

import pytest
from support.code import CHASE, write_folder
from support.explorer import explorer

HEADER = "Dispatch_ID,Kernel_Name,Grid_Size,Workgroup_Size,TCC_HIT_sum,TCC_MISS_sum"
GPU = "--device", "mi300x"


def record(folder, microseconds, hits):
    folder.mkdir(parents=True, exist_ok=True)
    row = f"0,gemm,778240,256,{hits},{100 - hits},1000,{1000 + microseconds * 1000}"
    (folder / "pmc_perf.csv").write_text(f"{HEADER},Start_Timestamp,End_Timestamp\n{row}\n")
    return folder


def offered(ui):
    return {key.id for key in ui.app.offered_keys}


@pytest.mark.parametrize("inner", ["", "MI300X"])
async def test_a_sibling_run_becomes_the_baseline(tmp_path, inner):
    record(tmp_path / "first" / inner, 1000, 50)
    async with explorer(record(tmp_path / "second" / inner, 800, 75), *GPU) as ui:
        await ui.press("B")
        assert "first" in ui.page("overlay") and "second" not in ui.page("overlay")
        await ui.type("first")
        assert "vs first" in ui.text("header") and "-20.0%" in ui.text("kernels")


async def test_a_thread_trace_is_offered_the_one_beside_it(tmp_path):
    write_folder(tmp_path / "first")
    async with explorer(write_folder(tmp_path / "second")) as ui:
        await ui.press("B", "enter")
        assert "vs first" in ui.text("header")


@pytest.mark.parametrize("flags", [(), ("--no-cache",)])
@pytest.mark.slow
async def test_rereading_compares_with_the_data_that_was_overwritten(tmp_path, flags):
    async with explorer(record(tmp_path / "run", 1000, 50), *GPU, *flags) as ui:
        await ui.press("2")
        record(tmp_path / "run", 800, 75)
        await ui.press("ctrl+r")
        assert ui.place == ("kernel", "Compare") and "-20" in ui.page()
        await ui.press("ctrl+r")
        assert "have not changed" in ui.text("footer") and "-20" in ui.page()
        await ui.press("2", "/")
        await ui.type("l2.hit_rate")
        assert "50 % → 75 %" in ui.page()


async def test_a_failed_rereading_keeps_the_screen_and_says_why(tmp_path):
    async with explorer(record(tmp_path / "run", 1000, 50), *GPU, size=(200, 24)) as ui:
        before = ui.text("kernels")
        (tmp_path / "run").rename(tmp_path / "gone")
        await ui.press("ctrl+r")
        said = ui.page("overlay") if ui.app.sheet else ui.text("footer")
        assert "Not reread" in said and "does not exist" in said
        await ui.press("escape")
        assert ui.text("kernels") == before and ui.state.baseline is None


async def test_the_demo_offers_neither_rereading_nor_editing():
    async with explorer("--demo") as ui:
        assert not {"reread", "edit"} & offered(ui)
        await ui.press("ctrl+r")
        assert "no files" in ui.text("footer")


async def test_the_editor_gets_the_line_and_the_file_as_arguments(tmp_path, monkeypatch):
    source, log = tmp_path / "$HOME;{k}.hip", tmp_path / "arguments.json"
    source.write_text("step();\n" * 20)
    script = f"import json, sys; json.dump(sys.argv[1:], open({str(log)!r}, 'w'))"
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", script]))
    monkeypatch.delenv("VISUAL", raising=False)
    async with explorer(write_folder(tmp_path / "t", file=str(source))) as ui:
        assert "E edit" in ui.text("footer")
        await ui.press("E")
        assert json.loads(log.read_text()) == ["+7", str(source)]
        log.unlink()
        await ui.press("enter", "E")
        assert json.loads(log.read_text()) == ["+7", str(source)]
        monkeypatch.setenv("EDITOR", str(tmp_path / "absent"))
        await ui.press("E")
        assert "absent failed: No such file" in ui.text("footer")
        monkeypatch.delenv("EDITOR")
        await ui.press("E")
        assert "No editor is set" in ui.text("footer") and "edit" not in offered(ui)


async def test_a_file_that_may_not_be_shown_is_not_edited(tmp_path, monkeypatch):
    (tmp_path / "notes").write_text("private\n" * 20)
    monkeypatch.setenv("EDITOR", "true")
    async with explorer(write_folder(tmp_path / "t", file=str(tmp_path / "notes"))) as ui:
        await ui.press("E")
        assert "no source file" in ui.text("footer") and "edit" not in offered(ui)


async def test_rereading_a_thread_trace_keeps_the_old_cycles(tmp_path):
    async with explorer(write_folder(tmp_path / "t")) as ui:
        shutil.rmtree(tmp_path / "t")
        # Each of the ten trips waits 38 cycles, where it waited 78.
        write_folder(tmp_path / "t", [*CHASE[:4], ("s_waitcnt vmcnt(0)", 10, 38, 7), *CHASE[5:]])
        await ui.press("ctrl+r")
        assert "1000 → 600" in ui.page()
