"""The user's settings: one YAML file, which they may edit by hand."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wavescope.arch import formula
from wavescope.arch.data import Spec
from wavescope.arch.errors import InputError, suggest
from wavescope.metrics.outputs import write_file
from wavescope.metrics.support.files import SETTINGS_NAME, settings_folder
from wavescope.tui.keys import KEYS

VERSION = 1
# Stored settings of version 1 may name these keys in either way.
FORMER_NAMES = {"samples": "code", "samples-group": "code-group"}
THEMES = {"terminal": "ansi-dark", "dark": "textual-dark", "light": "textual-light"}
THEMES |= {name: name for name in ("nord", "gruvbox", "dracula", "solarized-dark", "solarized-light")}

_KEY = re.compile(
    r"((ctrl|shift|alt)\+)*(\S|f\d\d?|up|down|left|right|page(up|down)|home|end|enter|escape|tab|space"
    r"|backspace|delete|insert)"
)


class Settings(Spec, frozen=True):
    version: int = VERSION
    theme: str = "terminal"
    nicknames: dict[str, str | int] = {}  # by full kernel name
    pins: list[str] = []  # metric keys, or formulas after an equals sign
    keys: dict[str, str | int | list[str | int]] = {}  # by the names in `keys.KEYS`

    def own_keys(self) -> dict[str, list[str]]:
        listed = {
            FORMER_NAMES.get(name, name): keys if isinstance(keys, list) else str(keys).split()
            for name, keys in self.keys.items()
        }
        return {name: [_key_name(str(key)) for key in keys] for name, keys in listed.items()}


def _key_name(typed: str) -> str:
    """Turn `Ctrl-X`, as the help writes it, into Textual's `ctrl+x`."""
    name = typed if len(typed) == 1 else typed.lower().replace("-", "+")
    return {"esc": "escape", "pgup": "pageup", "pgdn": "pagedown"}.get(name, name)


def settings_path() -> Path:
    return settings_folder() / SETTINGS_NAME


def read_settings() -> Settings:
    try:
        settings_path().stat()
    except OSError:  # A home folder that is missing or unreadable holds no settings.
        return Settings()
    from wavescope.arch.userfile import UserFile

    file = UserFile(settings_path())
    version = file.content.get("version", VERSION) if isinstance(file.content, dict) else VERSION
    if version != VERSION:
        raise file.error(["version"], f"this release reads version {VERSION} of the settings, not {version}.")
    settings = file.convert(Settings)
    if settings.theme.lower() not in THEMES:
        raise file.error(
            ["theme"], f"there is no theme {settings.theme}. The themes are {', '.join(THEMES)}."
        )
    actions = [key.id for key in KEYS]
    for name in settings.own_keys().keys() - set(actions):
        raise file.error(["keys", name], f"no key is named {name}.{suggest(name, actions)}")
    for name, keys in settings.own_keys().items():
        for key in filter(lambda key: not _KEY.fullmatch(key), keys):
            raise file.error(
                ["keys", name], f"{key} is not a key. Write a character, or such as F5, Ctrl-X or PgDn."
            )
    for index, pin in enumerate(settings.pins):
        try:
            formula.parse(pin[1:] if pin.startswith("=") else "0")
        except InputError as error:
            raise file.error(["pins", index], f"{error}.") from None
    return settings


def load_settings() -> tuple[Settings, str]:
    """The settings; or the defaults, and what is wrong with the file."""
    try:
        return read_settings(), ""
    except InputError as error:
        return Settings(), f"{error} Until it is mended, defaults are used and nothing is saved."


def change_settings(edit: Callable[[dict[str, Any]], object]) -> None:
    """Edit the file as it is now, which keeps its comments and what another wavescope has saved."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    read_settings()  # This raises for a broken file, which must never be overwritten.
    path, editor, text = settings_path(), YAML(), io.StringIO()
    editor.width, editor.preserve_quotes = 10**6, True
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        source = path.read_bytes() if path.exists() else b""
        # Comments are kept only beside content, so a file with nothing else first gets a version.
        document = editor.load(source) or editor.load(source + f"\nversion: {VERSION}\n".encode())
    except (OSError, YAMLError) as error:
        raise InputError(f"Cannot update {path}: {getattr(error, 'strerror', error)}.") from None
    document.setdefault("version", VERSION)
    edit(document)
    _quote_ambiguous(document)
    editor.dump(document, text)
    write_file(path, text.getvalue().lstrip("\n"))


def _quote_ambiguous(document: dict[str, Any]) -> None:
    """The editor writes YAML 1.2 and the reader takes 1.1, in which `no` and `12:30` are not text."""
    from ruamel.yaml.scalarstring import SingleQuotedScalarString as Quoted

    from wavescope.arch.yaml_text import reads_as_text

    def is_ambiguous(text: object) -> bool:
        return type(text) is str and not reads_as_text(text)

    names = document.get("nicknames") or {}
    for name, nickname in list(names.items()):
        if is_ambiguous(nickname):
            names[name] = Quoted(nickname)
        if is_ambiguous(name):
            names[Quoted(name)] = names.pop(name)
