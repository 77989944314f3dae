"""What scripts rely on. public_surface.txt may only grow: run this file to add what is new."""

import dataclasses
import inspect

from support.paths import ROOT

import wavescope
from wavescope.arch.catalogue.metrics import catalogue
from wavescope.arch.families.family import architectures
from wavescope.tui.cli.commands import COMMANDS, flags_of

PROMISED = ROOT / "tests/public_surface.txt"


def parameters(name, function):
    """A line each, so that adding a keyword leaves the others as they are."""
    yield f"api {name}()"
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        how = "keyword" if each.kind is each.KEYWORD_ONLY else f"{each.kind.description} {place}"
        default = "" if each.default is each.empty else f"={each.default!r}"
        if each.name != "self":
            yield f"api {name}({each.name}{default}) {how}"


def python_names():
    for name in wavescope.__all__:
        thing = getattr(wavescope, name)
        if inspect.isfunction(thing):
            yield from parameters(name, thing)
            continue
        yield f"api {name}"
        if dataclasses.is_dataclass(thing):
            yield from (f"api {name}.{field.name}" for field in dataclasses.fields(thing))
            continue
        for member, value in vars(thing).items():
            if not member.startswith("_"):
                own = f"{name}.{member}"
                yield from parameters(own, value) if inspect.isfunction(value) else [f"api {own}"]


def columns():
    profile = wavescope.demo()
    compared = profile.compare(profile)
    frames = profile.kernels, profile.dispatches, profile.metrics, profile.findings
    for method in (*frames, compared.kernels, compared.metrics):
        yield from (f"column {method.__qualname__} {name} {kind}" for name, kind in method().schema.items())


def surface():
    known = [catalogue(arch) for arch in architectures()]
    return {
        *python_names(),
        *columns(),
        *(f"command {name}" for name in COMMANDS),
        *(f"flag {name or 'wavescope'} {flag}" for name in (None, *COMMANDS) for flag in flags_of(name)),
        *(f"metric {key}" for each in known for key in each.metrics),
        *(f"set {name}" for each in known for name in each.sets),
    }


def promised():
    return set(PROMISED.read_text().splitlines())


def test_nothing_promised_is_gone():
    assert sorted(promised() - surface()) == []


def test_the_python_api_grows_only_on_purpose():
    assert sorted(set(python_names()) - promised()) == [], "run this file to promise them"


if __name__ == "__main__":
    PROMISED.write_text("".join(f"{line}\n" for line in sorted(promised() | surface())))
