"""Parses the C++ initializer lists in which CLBlast keeps Xgemm's parameters."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from wavescope.arch.errors import InputError

MOST_BYTES = 1 << 20
NAME_LENGTH = 50
DEFAULT = "default"


class Precision(NamedTuple):
    symbol: str
    title: str
    element_bytes: int


PRECISIONS = {
    "16": Precision("kHalf", "FP16", 2),
    "32": Precision("kSingle", "FP32", 4),
    "64": Precision("kDouble", "FP64", 8),
    "3232": Precision("kComplexSingle", "complex FP32", 8),
    "6464": Precision("kComplexDouble", "complex FP64", 16),
}
_SIZES = ("KWG", "MDIMC", "MWG", "NDIMC", "NWG")
_SWITCHES = ("SA", "SB")
_TOKEN = re.compile(r'(//[^\n]*|/\*.*?(?:\*/|\Z)|\s+)|"(?:[^"\\\n]|\\.)*+"|\w+|::|.', re.DOTALL)


class Entry(NamedTuple):
    precision: str
    device_type: str  # GPU, CPU, Accelerator or All
    vendor: str
    architecture: str
    name: str
    params: dict[str, int]
    path: Path
    line: int

    @property
    def workgroup_size(self) -> int:
        return self.params["MDIMC"] * self.params["NDIMC"]

    @property
    def results_per_thread(self) -> int:
        p = self.params
        return (p["MWG"] // p["MDIMC"]) * (p["NWG"] // p["NDIMC"])

    @property
    def lds_bytes(self) -> int:
        p = self.params
        return PRECISIONS[self.precision].element_bytes * p["KWG"] * (p["SA"] * p["MWG"] + p["SB"] * p["NWG"])


class _Tokens:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self._matches = path, _TOKEN.finditer(text)
        self.next, self.line, self._lines_read = "", 1, 1
        self.take()

    def take(self) -> str:
        """At the end of the file, `next` is empty."""
        taken, self.next = self.next, ""
        for found in self._matches:
            if not found[1]:
                self.next, self.line = found[0], self._lines_read
                break
            self._lines_read += found[1].count("\n")
        return taken

    def fail(self, problem: str, line: int | None = None) -> NoReturn:
        raise InputError(
            f"{self.path}, line {line or self.line}: {problem}. Mend it, or restore the file from CLBlast."
        )

    def missing(self, what: str) -> NoReturn:
        self.fail(f"expected {what}, found {repr(self.next[:30]) if self.next else 'the end of the file'}")

    def match(self, pattern: str, what: str) -> str:
        if not re.fullmatch(pattern, self.next):
            self.missing(what)
        return self.take()

    def expect(self, *words: str) -> None:
        for word in words:
            if self.next != word:
                self.missing(repr(word))
            self.take()

    def skip(self, word: str) -> bool:
        return self.next == word and bool(self.take())

    def string(self, what: str) -> str:
        return self.match(r'".*"', f"{what} in quotes")[1:-1]

    def close(self) -> None:
        self.skip(",")
        self.expect("}")

    def items(self) -> Iterator[int]:
        """Stops at each item of a list in braces, for the caller to read it. Gives the item's line."""
        self.expect("{")
        while not self.skip("}"):
            yield self.line
            if not self.skip(",") and self.next != "}":
                self.missing("',' or '}'")


def read_entries(path: Path) -> list[Entry]:
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise InputError(f"{path} is over the limit of 1 MiB for a tuning file. Give CLBlast's xgemm_*.hpp.")
    tokens = _Tokens(
        path, data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    )
    entries: list[Entry] = []
    while tokens.next:
        if tokens.take() == "DatabaseEntry":
            tokens.match(r"\w+", "the table's name")
            if not tokens.skip(";"):  # xgemm.hpp only declares the tables
                tokens.skip("=")
                entries += _table(tokens)
    if not entries:
        raise InputError(
            f"{path}, line {tokens.line}: the file ends without a DatabaseEntry that lists a device. "
            "Give CLBlast's src/database/kernels/xgemm, or a file such as xgemm_32.hpp, as UTF-8."
        )
    return entries


def _table(tokens: _Tokens) -> Iterator[Entry]:
    tokens.expect("{")
    line = tokens.line
    if (kernel := tokens.string("the kernel's name")) != "Xgemm":
        raise InputError(
            f"{tokens.path}, line {line}: this tunes {kernel[:30]}, not Xgemm. Give xgemm_*.hpp."
        )
    tokens.expect(",", "Precision", "::")
    by_symbol = {precision.symbol: key for key, precision in PRECISIONS.items()}
    precision = by_symbol[tokens.match("|".join(by_symbol), f"one of {', '.join(by_symbol)}")]
    tokens.expect(",")
    names = [tokens.string("a parameter's name") for _ in tokens.items()]
    if lacking := [name for name in (*_SIZES, *_SWITCHES) if name not in names]:
        tokens.fail(f"the parameters lack {', '.join(lacking)}", line)
    if len(set(names)) < len(names):
        tokens.fail("a parameter is named twice", line)
    tokens.expect(",")
    for _ in tokens.items():
        tokens.expect("{")
        device_type = tokens.match(r"kDeviceType\w+", "a type such as kDeviceTypeGPU").removeprefix(
            "kDeviceType"
        )
        tokens.expect(",")
        vendor = tokens.string("a vendor")
        tokens.expect(",")
        for _ in tokens.items():
            tokens.expect("{")
            architecture = tokens.string("an architecture")
            tokens.expect(",")
            for line in tokens.items():
                name, params = _device(tokens, names)
                yield Entry(precision, device_type, vendor, architecture, name, params, tokens.path, line)
            tokens.close()
        tokens.close()
    tokens.close()


def _device(tokens: _Tokens, names: list[str]) -> tuple[str, dict[str, int]]:
    tokens.expect("{")
    name = DEFAULT
    if not tokens.skip("kDeviceNameDefault"):
        tokens.expect("Name", "{")
        name = tokens.string("a device's name")[:NAME_LENGTH].strip()
        tokens.close()
    tokens.expect(",", "Params")
    line = tokens.line
    values = [int(tokens.match(r"[0-9]{1,6}", "a whole number below a million")) for _ in tokens.items()]
    # CLBlast pads every row with zeros to the length of its longest kind.
    if len(values) < len(names) or any(values[len(names) :]):
        tokens.fail(f"{len(values)} values for {len(names)} parameters", line)
    params = dict(zip(names, values, strict=False))
    for key in _SIZES:
        if not params[key]:
            tokens.fail(f"{key} is 0", line)
    for key in _SWITCHES:
        if params[key] > 1:
            tokens.fail(f"{key} is {params[key]}, not 0 or 1", line)
    tokens.close()
    return name, params
