"""Takes the screenshots from the real app on the synthetic demo: `uv run python screenshots/make.py`.

With `--png DIR` it also renders them there, which needs rsvg-convert.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

from wavescope.tui.cli.parser import parse
from wavescope.tui.explorer import loading
from wavescope.tui.explorer.app import Explorer

TILES = "synthetic-tiles"
SMALL, WIDE = (80, 24), (200, 50)
# name: (terminal size, arguments, keys)
SHOTS = {
    "summary": (SMALL, "", ""),
    "why": (SMALL, "", "enter"),
    "metric": (SMALL, "", "3 j enter"),
    "findings": (SMALL, "", "a"),
    "roofline": (SMALL, "", "r"),
    "memory": (SMALL, "", "m"),
    "channels": (SMALL, "-k gather", "c"),
    "dispatches": (SMALL, "", "d"),
    "occupancy": (SMALL, "-k reaction", "o"),
    "samples": (SMALL, "", "P"),
    "code": (SMALL, "-k gather", "P"),
    "code-findings": (SMALL, "-k gather", "P f"),
    "run": (SMALL, "", "W"),
    "groups": (SMALL, "", "O l"),
    "timeline": (SMALL, "", "t"),
    "changes": (SMALL, TILES, "enter"),
    "help": (SMALL, "", "?"),
    "search": (SMALL, "", "2 / w a r p space s t a l l"),
    "sweep": ((80, 18), TILES, ""),
    "wide": (WIDE, "", "j j j"),
    "wide-roofline": (WIDE, "", "r"),
}


async def take(size: tuple[int, int], arguments: str, keys: str) -> str:
    words = [arguments] if arguments == TILES else ["--demo", *arguments.split()]
    app = Explorer(partial(loading.start, parse(words).request))
    async with app.run_test(size=size) as pilot:
        for key in [None, *keys.split()]:
            await (pilot.press(key) if key else pilot.pause())
            await app.settled()
        await pilot.pause()
        return app.svg()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(SHOTS))
    parser.add_argument("--png", type=lambda text: Path(text).absolute(), metavar="DIR")
    options = parser.parse_args()
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from support.tiles import write_tiles

    with tempfile.TemporaryDirectory() as home, chdir(home):
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_CACHE_HOME"] = home
        write_tiles(Path(TILES))
        for name in options.names:
            path = Path(__file__).with_name(f"{name}.svg")
            path.write_text(asyncio.run(take(*SHOTS[name])))
            if options.png:
                options.png.mkdir(parents=True, exist_ok=True)
                subprocess.run(["rsvg-convert", path, "-o", options.png / f"{name}.png"], check=True)


if __name__ == "__main__":
    main()
