"""The explorer, through the keyboard."""

import threading

import pytest
from support.explorer import explorer
from textual import events

from wavescope.metrics import opening
from wavescope.tui import keys
from wavescope.tui.explorer import session

# Synthetic. L2 hit rates are 25% and 90%.
TABLE = """Dispatch_ID,GPU_ID,Kernel_Name,Grid_Size,Workgroup_Size,SQ_WAVES,TCC_HIT_sum,TCC_MISS_sum,\
Start_Timestamp,End_Timestamp
0,2,"stream[bold](int)",65536,256,1000,1000,3000,1000,101000
1,2,reuse,65536,256,500,9000,1000,200000,220000
2,3,"stream[bold](int)",65536,256,1000,1000,3000,300000,400000
3,3,reuse,65536,256,500,9000,1000,500000,540000
4,3,reuse,65536,256,500,9000,1000,600000,630000
"""


@pytest.fixture
def small(tmp_path):
    (tmp_path / "pmc_perf.csv").write_text(TABLE)
    return [tmp_path, "--device", "mi300x"]


async def test_opens_on_the_hottest_kernel(small):
    async with explorer(*small) as ui:
        assert ui.labels == ["stream[bold]", "reuse"]
        assert "stream[bold]" in ui.text("kernels")
        await ui.press("enter")
        assert "2 calls of 100 µs" in ui.page()


@pytest.mark.slow
async def test_moving_down_the_kernels_keeps_the_metric(small):
    async with explorer(*small) as ui:
        await ui.press("2", "/")
        await ui.type("l2 hit rate")
        assert ui.page().startswith("25 %")
        assert "TCC_MISS_sum 3000" in ui.page()
        await ui.press("J")
        assert ui.page().startswith("90 %")
        assert "90 %" in ui.text("tree_pane")


async def test_sort_and_filter(small):
    async with explorer(*small) as ui:
        await ui.press("s", "s", "s")
        assert "calls▼" in ui.text("kernels") and ui.labels == ["reuse", "stream[bold]"]
        await ui.press("S")
        assert ui.labels == ["stream[bold]", "reuse"]
        await ui.press("/")
        await ui.type("REU")
        assert ui.labels == ["reuse"]
        assert ui.app.preview.page.title == "reuse"
        await ui.press("/", *" calls > 9", "enter")
        assert "No kernel matches" in ui.text("kernels")
        assert ui.page() == ""
        await ui.press("escape")
        assert len(ui.labels) == 2
        assert ui.app.preview.page.title == "reuse"


async def test_normalization(small):
    async with explorer(*small, "-b", "l2.hits") as ui:
        assert ui.page().startswith("1000 ")
        await ui.press("n")
        assert ui.page().startswith("1 ")
        assert "per wave" in ui.text("header")


async def test_scope_to_a_gpu(small):
    async with explorer(*small, "-k", "reuse") as ui:
        await ui.press("f")
        await ui.type("gpu 9")
        assert "no GPU 9" in ui.text("footer")
        await ui.press("backspace")
        await ui.type("3")
        assert "2 calls of 35 µs" in ui.page()
        await ui.press("escape")
        assert "3 calls of 30 µs" in ui.page()


@pytest.mark.slow
async def test_uncollected_metrics_stay_out_of_the_way_but_say_why(small):
    async with explorer(*small) as ui:
        await ui.press("2")
        ui.app.session.tree.unfolded.add(ui.app.session.tree.rest)
        await ui.press("j")
        assert "Command processor" not in ui.page("tree_pane")
        await ui.press("u")
        assert "Command processor" in ui.page("tree_pane")
        await ui.press("u", "2", "/")
        await ui.type("valu.utilization")
        assert ui.page().startswith("unknown: needs SQ_ACTIVE_INST_VALU")


@pytest.mark.slow
async def test_every_metric_can_be_reached():
    async with explorer("--demo") as ui:
        await ui.press("u", "2")
        pane = ui.app.tree_pane
        tree = ui.app.session.tree
        branches = [tree.rest, *tree.roots]
        for node in branches:
            branches += [child for child in node.children if child.is_branch]
            tree.unfolded |= {node, node.zeros}
        await ui.press("j", "G")
        seen = {node.row.metric.key.partition("[")[0] for node in pane.page.targets if node.row}
        assert seen >= {row.metric.key for row in ui.state.profile.catalogue.rows()}
        assert pane.cursor == len(pane.page.targets) - 1


async def test_fold_unfold_and_follow_a_table_row():
    async with explorer("--demo") as ui:
        await ui.press("l", "G", "l", "G", "k", "l", "j")
        assert ui.state.node.title == "Compute utilization"
        assert "VALU util" in ui.page()
        await ui.press("3", "j", "enter")
        assert ui.state.metric.key == "valu.utilization"
        await ui.press("escape")
        assert ui.state.node.title == "Compute utilization"
        await ui.press("h", "h", "h")
        assert ui.state.node.title == "Sets"
        assert "Compute utilization" not in ui.page("tree_pane")


async def test_views_help_and_palette(small):
    async with explorer(*small) as ui:
        await ui.press("N")
        assert ui.page().startswith("stream[bold](int) ── Warnings") and "── System" in ui.page()
        await ui.press(":")
        await ui.type("system info")
        assert "architecture gfx942" in ui.page()
        await ui.press("escape", "?", "?")
        assert all(key.help[:20] in ui.page("overlay") for key in keys.GROUPS["Choose"])
        await ui.press("escape")
        assert not ui.app.overlay.display


@pytest.mark.parametrize("size", [(200, 50), (80, 24), (50, 14), (20, 6)])
@pytest.mark.slow
async def test_panes_fill_the_terminal_after_a_resize_and_a_zoom(size):
    async with explorer("--demo", size=(100, 30)) as ui:
        await ui.resize(*size)
        for key in ("j", "z", "z", "2", "z", "3", "P", "m", "?"):
            await ui.press(key)
            cells = sum(line.cell_len for pane in ui.app.panes if pane.display for line in pane.lines)
            assert cells == size[0] * (size[1] - 3 - ui.app.launch.display)


async def test_q_answers_while_loading(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(opening, "locate", lambda path: release.wait(30))
    monkeypatch.setattr("support.explorer.Driver.settle", lambda self: self.pilot.pause(0))
    async with explorer("--demo") as ui:
        assert "Opening" in ui.text("kernels")
        await ui.press("j", "s", "q")
        assert ui.app.return_code == 0
    release.set()


async def test_a_result_for_a_kernel_that_was_left_is_never_painted(small, monkeypatch):
    async with explorer(*small) as ui:
        started, release, real = threading.Event(), threading.Event(), session.kernel_preview

        def slow(state, *room):
            started.set()
            release.wait(30)
            return real(state, *room)

        titles = []
        monkeypatch.setattr(session, "kernel_preview", slow)
        monkeypatch.setattr(ui.app.preview, "show", lambda page, **_: titles.append(page.title))
        await ui.pilot.press("j")
        assert started.wait(30)
        await ui.pilot.press("k")
        release.set()
        await ui.settle()
        assert [title for title in titles if title] == ["stream[bold]"]


async def test_bad_input_ends_the_app_with_its_message(tmp_path):
    async with explorer(tmp_path / "absent") as ui:
        pass
    assert "does not exist" in str(ui.app.return_value)


@pytest.mark.slow
async def test_mouse_selects_a_kernel(small):
    async with explorer(*small) as ui:
        await ui.pilot.click("#kernels", offset=(10, 2))
        await ui.settle()
        assert ui.app.preview.page.title == "reuse"


@pytest.mark.slow
async def test_the_wheel_moves_the_pane_under_it_and_a_second_click_opens_the_row():
    async with explorer("--demo") as ui:
        for event, kernel in ((events.MouseScrollDown, 3), (events.MouseScrollUp, 0)):
            ui.app.post_message(event(None, 10, 4, 0, 0, 0, False, False, False))
            await ui.pilot.pause()
            assert ui.state.kernel == kernel
        await ui.press("?", "escape")
        await ui.pilot.pause()
        await ui.pilot.click("#kernels", offset=(10, 1))
        await ui.settle()
        assert ui.place == ("kernel", "Why")


async def test_real_profile(shared):
    async with explorer(shared / "profiles/torch-matmul-mi325x") as ui:
        assert "MI325X" in ui.text("header")
        assert "Matrix cores busy 68%" in ui.page()
        await ui.press("w")
        assert "768 → 6144" in ui.page()


async def test_the_help_scrolls_to_its_end(small):
    async with explorer(*small) as ui:
        await ui.press("?", "?", "G")
        assert "Quit" in ui.text("overlay")


async def test_zoom_gives_a_pane_the_screen_until_escape():
    async with explorer("--demo") as ui:
        await ui.press("3", "z")
        assert ui.app.detail.room == (78, 20) and not ui.app.tree_pane.display
        await ui.press("escape")
        assert ui.app.tree_pane.display and ui.app.focused is ui.app.detail


async def test_rows_at_zero_fold_into_one_line():
    async with explorer("--demo", "-b", "2", size=(80, 50)) as ui:
        assert "6 unused types" in ui.page("tree_pane") and "MFMA F64" not in ui.page("tree_pane")
        zeros = next(node for node in ui.app.tree_pane.page.targets if node is ui.state.node.zeros)
        ui.app.session.update(node=zeros)
        await ui.press("2", "enter")
        assert "MFMA F64" in ui.page("tree_pane")
