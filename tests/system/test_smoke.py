"""A quick tour that touches every dependency. CI also runs it at their lowest allowed versions."""

from support import rocprofv3
from support.cli import cli
from support.explorer import explorer
from support.runs import make_run

from wavescope.metrics.names.demangling import demangle
from wavescope.tui.settings import read_settings


def test_the_commands_run(tmp_path):
    path = rocprofv3.write_json(make_run(), tmp_path / "run/1", compressed=True)
    for _ in ("from the file", "from the cache"):
        assert cli("report", path, "--format", "json").json["device"]["model"] == "MI300X"
    assert "stencil27" in cli("report", "--demo").stdout
    assert "_shtab_wavescope" in cli("completion", "bash").stdout
    assert demangle("_Z1fi") == "f(int)"


async def test_the_explorer_runs():
    async with explorer("--demo") as ui:
        await ui.press("r", "escape", "A")
        await ui.type("mine")
        assert ui.labels[0] == "mine"
    assert list(read_settings().nicknames.values()) == ["mine"]
