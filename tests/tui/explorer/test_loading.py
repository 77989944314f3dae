"""A large profile lists its kernels while the rest is being read."""

import asyncio
import threading

from support.explorer import explorer
from support.rocprofv3 import write_rocpd, write_trace
from support.runs import make_run, write_wide

from wavescope.metrics import opening
from wavescope.metrics.readers.formats.rocprofv3 import rocpd, tables
from wavescope.metrics.readers.parsing import blocks
from wavescope.tui.explorer import loading


def held_up(monkeypatch, owner, name):
    go_on, real = threading.Event(), getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: go_on.wait(30) and real(*arguments))
    return go_on


async def until(ui, shown):
    async with asyncio.timeout(30):
        while not shown(ui.app.kernels.page):
            await ui.pilot.pause(0.01)


def calls(ui):
    page = ui.app.kernels.page
    end = page.head[0].plain.index("calls") + len("calls")
    return [int(row.plain[:end].split()[-1]) for row in page.rows]


async def test_ranks_fill_in(tmp_path, monkeypatch):
    for rank in range(3):
        write_wide(make_run(), tmp_path / str(rank))
    monkeypatch.setattr(opening, "PARTIAL_EVERY_SECONDS", 0)
    go_on = held_up(monkeypatch, opening, "check_profile")
    async with explorer(tmp_path, settle=False) as ui:
        await until(ui, lambda page: page.title == "Kernels in 2 of 3 ranks (keys wait)")
        assert calls(ui) == [6, 6] and ui.app.kernels.target is None
        go_on.set()
        await ui.settle()
        assert calls(ui) == [9, 9] and "of 3 ranks" not in ui.app.kernels.page.title


async def test_a_database_lists_its_kernels_before_its_counters_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "TWO_SCANS_FROM_BYTES", 0)
    go_on = held_up(monkeypatch, rocpd._Process, "_readings")
    async with explorer(write_rocpd(make_run(), tmp_path / "out"), settle=False) as ui:
        await until(ui, lambda page: page.targets)
        assert calls(ui) == [3, 3] and not ui.app.session
        go_on.set()
        await ui.settle()
        assert calls(ui) == [3, 3] and "SQ_WAVES" in ui.state.evaluator.profile.counters


async def test_no_early_list_goes_without_its_filters(tmp_path, monkeypatch):
    for rank in range(3):
        write_wide(make_run(), tmp_path / str(rank))
    shown = []
    monkeypatch.setattr(loading, "_kernels_so_far", lambda *arguments: shown.append(arguments))
    async with explorer(tmp_path, "--skip-first", "1") as ui:
        assert calls(ui) == [6, 6] and not shown


async def test_a_long_trace_lists_its_first_dispatches_before_the_rest_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "TWO_SCANS_FROM_BYTES", 0)
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 2000)
    write_trace(make_run(calls=50), tmp_path / "9")
    go_on = held_up(monkeypatch, tables, "_trace")
    async with explorer(tmp_path, settle=False) as ui:
        await until(ui, lambda page: page.targets)
        assert 0 < sum(calls(ui)) < 100 and not ui.app.session
        assert ui.app.kernels.page.title == f"Kernels in the first {sum(calls(ui))} dispatches (keys wait)"
        go_on.set()
        await ui.settle()
        assert [kernel.dispatches for kernel in ui.state.evaluator.profile.kernels] == [50, 50]
