"""Seeded random keys and resizes never crash the explorer. RANDOM_KEYS_SEEDS=50 tries more of them."""

import os
import random
import re
import tempfile
import threading
from pathlib import Path

import pytest
from support.explorer import explorer, key_event
from support.kinds import PROFILES
from support.small import write_small

from wavescope.arch.errors import InputError
from wavescope.tui import keys
from wavescope.tui.explorer import kernel_list
from wavescope.tui.explorer.actions import export, shell
from wavescope.tui.explorer.app import Explorer
from wavescope.tui.explorer.pane import Lines
from wavescope.tui.views import VIEWS

pytestmark = pytest.mark.usefixtures("one_demo")

SEEDS = range(int(os.environ.get("RANDOM_KEYS_SEEDS", "1")))
STEPS = 2 if len(SEEDS) == 1 else 8  # after opening each view
NONSENSE = re.compile(r"\b(?:nan|NaN|inf|None)\b")
SIZES = [(20, 5), (200, 50), (140, 13), (10, 3), (250, 70), (80, 24), (10, 70), (250, 3)]
USABLE = [key for key in keys.KEYS if key.keys and key.id not in ("quit", "suspend")]
OPENERS = {key.id: key.keys[0] for key in USABLE}
# What is typed at each prompt, by its label. Now and then one gets another's text.
TEXTS = {
    "filter": ["a", "zzz", "mean > 1us", "l2.hit_rate < 50", "bound = hbm", "calls >", "1/0 > 1"],
    "search": ["hit", "lds", "2.1", "SQ_WAVES", "TCC_HIT[0]", "latency", ""],
    "scope": ["", "0", "1-2", "gpu 2", "gpu 3", "rank 1", "rank 0 dispatch 1", "99", "rank"],
    "=": ["SQ_WAVES", "1/0", "0/0", "1e308*10", "l2.hit_rate*2", "TCC_HIT_sum/(", "-1", ""],
    "export to": ["", ".csv", ".md", ".json", ".txt", ".svg", "out.txt", "no/such.csv"],
    "nickname": ["", "[bold]x[/", "計算 é", "w" * 61],
    "replace": ["y", "n"],
}
ANY_TEXT = [text for texts in TEXTS.values() for text in texts]


@pytest.fixture(autouse=True)
def shown(tmp_path, monkeypatch):
    """Every line that is painted, copied or exported. Nothing leaves the test's folder, or ends the app."""
    lines, paint, write_file = set(), Lines.paint, export.write_file

    def painted(widget, new):
        lines.update(line.plain for line in new)
        paint(widget, new)

    def write_inside(path, *rest):
        if not path.resolve().is_relative_to(tmp_path):
            raise InputError("That is outside the test's folder.")
        write_file(path, *rest)
        lines.update(path.read_text().splitlines())

    (tmp_path / "exports").mkdir()
    monkeypatch.chdir(tmp_path / "exports")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setattr(tempfile, "tempdir", str(Path.cwd()))
    monkeypatch.delenv("TMUX", raising=False)
    for name in ("VISUAL", "EDITOR"):
        monkeypatch.setenv(name, "true")
    monkeypatch.setattr(Lines, "paint", painted)
    monkeypatch.setattr(export, "write_file", write_inside)
    monkeypatch.setattr(Explorer, "copy_to_clipboard", lambda app, text: lines.update(text.splitlines()))
    for action in ("quit", "suspend"):  # the palette offers them too
        monkeypatch.setitem(shell.ACTIONS, action, lambda app: None)
    return lines


class Monkey:
    def __init__(self, ui, seed, waits):
        self.ui, self.rng, self.waits = ui, random.Random(seed), waits
        self.typed, self.visited = "", set()

    async def press(self, *names, waits=None):
        for name in names:
            self.typed += name if len(name) == 1 else ""
            self.ui.app.post_message(key_event(name))
        if self.waits if waits is None else waits:
            await self.ui.settle()
        else:
            # The app takes the keys, but no result is waited for.
            await self.ui.pilot.pause(0)
        assert self.ui.app.is_running

    async def answer(self, prompt):
        rng = self.rng
        own = next((texts for label, texts in TEXTS.items() if prompt.label.startswith(label)), [""])
        text = rng.choice(own if rng.random() < 0.85 else ANY_TEXT)
        moves = rng.choices(["down", "up", "pagedown"], k=rng.randrange(4)) if prompt.choices else []
        edit = rng.choice([["ctrl+u"], ["ctrl+u"], ["backspace"], ["ctrl+w"]])
        await self.press(*edit, *text, *moves, rng.choice(["enter"] * 4 + ["escape"]))

    async def step(self):
        rng, app = self.rng, self.ui.app
        if rng.random() < 0.08:
            size = rng.choice([*SIZES, *((rng.randint(10, 250), rng.randint(3, 70)) for _ in SIZES)])
            await self.ui.pilot.resize_terminal(*size)
            await self.press()
        elif app.prompt:
            await self.answer(app.prompt)
        else:
            own = [key for key in USABLE if key.view and key.view == app.view]
            staying = [key for key in USABLE if not key.view and key.id not in VIEWS]
            opening = [key for key in USABLE if key.id in ("open", "down", "back", "next-tab", "next-kernel")]
            pools = rng.choices([own or staying, staying, opening, USABLE], [2, 4, 3, 1], k=3)
            burst = pools[: 1 if self.waits else rng.randint(1, 3)]
            await self.press(*(rng.choice(rng.choice(pool).keys) for pool in burst))

    async def tour(self):
        """Opens every view in turn, and then does whatever comes."""
        app = self.ui.app
        for view in self.rng.sample(["", *VIEWS], len(VIEWS) + 1):
            while app.prompt or app.sheet:
                await self.press("escape")
            if app.view != view:
                # A view may have its own use for a key, so the one that is open is closed first.
                await self.press(OPENERS["metrics"], *([OPENERS[view]] if view else []))
            # A view without data answers its key with a line, and stays closed.
            self.visited.add(view if app.message or app.sheet else app.view)
            for _ in range(STEPS):
                await self.step()
        await self.press(waits=True)


async def wander(arguments, seed, waits, shown):
    async with explorer(*arguments) as ui:
        assert ui.app.session, ui.app.return_value
        monkey = Monkey(ui, seed, waits)
        await monkey.tour()
    assert monkey.visited >= {"", *VIEWS} - {"findings"}  # A trace gives that key to its run.
    assert not [line for line in shown for word in NONSENSE.findall(line) if word not in monkey.typed]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", PROFILES)
@pytest.mark.slow
async def test_random_keys(kind, seed, shown, tmp_path):
    """Over four seeds, each kind is alone and compared, with and without waiting for results."""
    arguments, turn = [PROFILES[kind](tmp_path / "run")], list(PROFILES).index(kind) + seed
    if compared := bool(turn % 2):
        others = list(PROFILES.values())[1:]
        arguments += ["--baseline", others[(turn + seed) % len(others)](tmp_path / "before")]
    await wander(arguments, f"{kind} {compared} {seed}", bool(turn // 2 % 2), shown)


@pytest.mark.parametrize("ahead", [[], ["j"]])
async def test_a_kernel_outside_a_new_scope_is_left_before_the_list_arrives(tmp_path, monkeypatch, ahead):
    arrive, listings = threading.Event(), kernel_list.listings
    async with explorer(write_small(tmp_path / "run"), "--device", "mi300x") as ui:
        await ui.press("j", "f", *"gpu 3")
        assert ui.state.kernel == 1
        monkeypatch.setattr(kernel_list, "listings", lambda state: arrive.wait(30) and listings(state))
        await Monkey(ui, 0, waits=False).press("enter", *ahead)
        while ui.app.is_running and ui.app.slots["preview"].current:
            await ui.pilot.pause(0.01)
        title = ui.app.preview.page.title
        arrive.set()
        await ui.settle()
        assert [title] == ui.labels == ["copy"]


@pytest.mark.parametrize("kind", ["partial", "trace", "thread-trace", "compiled-only"])
@pytest.mark.slow
async def test_random_ways_through_the_levels_at_any_size(kind, tmp_path):
    rng = random.Random(kind)
    PROFILES[kind](tmp_path / "runs/before")
    presses = ["enter", "enter", "escape", "tab", "shift+tab", "ctrl+r", *"jJKyBEz"]
    async with explorer(PROFILES[kind](tmp_path / "runs/after")) as ui:
        for size in [(20, 5), (200, 50), *((rng.randint(20, 200), rng.randint(5, 50)) for _ in range(2))]:
            await ui.resize(*size)
            for key in rng.sample(presses, len(presses)):
                await ui.press(key, *([rng.choice(["enter", "escape"])] if key == "B" else []))
                assert ui.app.is_running
                assert all(line.cell_len <= size[0] for line in ui.app.pane.lines)
