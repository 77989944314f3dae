"""A family's roofline, occupancy limits and memory chart. The files of these names explain the fields."""

from functools import cache
from typing import NamedTuple

from wavescope.arch.data import Spec
from wavescope.arch.families.family import family_of


class Roof(Spec, frozen=True):
    peak: str
    columns: list[str] = []
    flops: str = ""
    packed: bool = False
    title: str = ""  # of a level, if not its name in capitals


class RooflineSpec(Spec, frozen=True):
    levels: dict[str, Roof]
    pipes: dict[str, Roof] = {}
    caveat: str = ""


class Resource(Spec, frozen=True):
    title: str
    limiter: str
    step: str
    excess: str = ""
    nouns: tuple[str, str] = ("", "")
    optional: bool = False


class OccupancySpec(Spec, frozen=True):
    limiters: dict[str, str] = {}
    host: str = "CU"  # what a workgroup stays on
    resources: dict[str, Resource] = {}


class Link(Spec, frozen=True):
    ends: tuple[str, str]
    share: str
    rates: tuple[str, ...]
    onward: str = ""


class Slot(NamedTuple):
    column: int
    lane: int
    span: int = 1
    least_height: int = 0


class Layout(Spec, frozen=True):
    least_width: int
    columns: list[int]
    places: dict[str, Slot]
    latencies: bool = False


class MemoryChart(Spec, frozen=True):
    legend: str = ""
    boxes: dict[str, dict[str, str]] = {}
    padded: list[str] = []
    links: list[Link] = []
    layouts: list[Layout] = []


@cache
def roofline_spec(arch: str | None) -> RooflineSpec:
    return family_of(arch).load("roofline.yaml", RooflineSpec)


@cache
def occupancy_spec(arch: str | None) -> OccupancySpec:
    return family_of(arch).load("occupancy.yaml", OccupancySpec)


@cache
def memory_chart(arch: str | None) -> MemoryChart:
    return family_of(arch).load("memory_chart.yaml", MemoryChart)
