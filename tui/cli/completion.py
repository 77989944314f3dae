"""`wavescope completion`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import shtab

from wavescope.arch import models
from wavescope.arch.architecture import architectures
from wavescope.arch.catalogue import catalogue
from wavescope.tui.cli import output
from wavescope.tui.cli.parser import COMMANDS, explorer_flags

# The first word is a command or a path, which argparse has no way to say.
PREAMBLE = {"bash": "_shtab_wavescope_pos_0_COMPGEN=_shtab_compgen_files"}


def run(options: Namespace) -> int:
    root = ArgumentParser(prog="wavescope")
    explorer_flags(root)
    commands = root.add_subparsers()
    for name, command in COMMANDS.items():
        command.add_flags(commands.add_parser(name, help=command.summary, description=command.summary))
    chips = list(architectures())
    # Offered here and not in the parser, which also takes other spellings and a user's own sets.
    offers = {
        "device": [*(name.lower() for name in models.table().models), *chips],
        "list_metrics": chips,
        "set": list(catalogue(chips[-1]).sets),
    }
    actions: list[Any] = [each for parser in (root, *commands.choices.values()) for each in parser._actions]
    for action in actions:
        action.choices = offers.get(action.dest, action.choices)
        # Shells give backquotes a meaning.
        action.help = action.help and action.help.replace("`", "")
        if action.type is Path:
            action.complete = shtab.DIRECTORY if action.dest == "config_dir" else shtab.FILE
    script = shtab.complete(root, options.shell, preamble=PREAMBLE.get(options.shell, ""))
    if options.format == "json":
        output.print_json({"schema": 1, "shell": options.shell, "script": script})
    else:
        print(script)
    return 0
