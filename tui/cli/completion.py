"""`wavescope completion`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import shtab

import wavescope.tui.cli.output as output
from wavescope.arch.catalogue.metrics import catalogue
from wavescope.arch.devices import models
from wavescope.arch.families.family import architectures
from wavescope.tui.cli.commands import COMMANDS, VERSION, add_flags
from wavescope.tui.cli.flags import REPORT, output_path
from wavescope.tui.cli.records import CompletionRequest

# The first word is a command or a path, which argparse has no way to say.
PREAMBLE = {"bash": "_shtab_wavescope_pos_0_COMPGEN=_shtab_compgen_files"}


def run(request: CompletionRequest) -> int:
    root = ArgumentParser(prog="wavescope")
    add_flags(root, [VERSION, *REPORT])
    commands = root.add_subparsers()
    for name, command in COMMANDS.items():
        add_flags(commands.add_parser(name, help=command.summary, description=command.summary), command.flags)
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
        if action.type in (Path, output_path):
            action.complete = shtab.DIRECTORY if action.dest == "config_dir" else shtab.FILE
    script = shtab.complete(root, request.shell, preamble=PREAMBLE.get(request.shell, ""))
    if request.format == "json":
        output.print_json({"schema": 1, "shell": request.shell, "script": script})
    else:
        print(script)
    return 0
