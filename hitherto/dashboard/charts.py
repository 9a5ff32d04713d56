"""The geometry of the pictures, in percent. The templates draw them as SVG."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from hitherto import clock
from hitherto.memories.graph import Neighbour
from hitherto.memories.timeline import HeldVersion

RAYS = 6  # on each side of a memory


class Column(NamedTuple):
    label: Any
    number: int
    start: float
    width: float
    height: float


class Stripe(NamedTuple):
    version: HeldVersion
    start: float
    width: float


class Ray(NamedTuple):
    near: Neighbour
    is_left: bool
    row: float  # from the middle one


def bars(counts: Mapping[Any, int]) -> list[Column]:
    step, most = 100 / len(counts), max(counts.values()) or 1
    return [
        Column(label, number, place * step, step * 0.78, max(100 * number / most, 2))
        for place, (label, number) in enumerate(counts.items())
    ]


def periods(versions: list[HeldVersion]) -> list[Stripe]:
    """A stripe for each version, latest first, on a line from the first one's start until now."""

    def seconds(time: str | None) -> float:
        return datetime.fromisoformat(time or clock.now()).timestamp()

    spans = [(seconds(version.valid_from), seconds(version.valid_until)) for version in versions]
    first = min(start for start, _ in spans)
    scale = 99 / (max(seconds(None), *map(max, spans)) - first or 1)
    found = zip(versions, spans, strict=True)
    return [Stripe(v, (a - first) * scale, max((b - a) * scale, 1)) for v, (a, b) in found][::-1]


def star(ref: str, neighbours: list[Neighbour]) -> list[Ray]:
    """Lay out a memory's neighbours: what points at it or supports it left, the rest right."""
    drawn = sorted(
        (n for n in neighbours if not n.ref.startswith("session:")), key=lambda n: n.ref[0] != "m"
    )
    left = [near for near in drawn if near.link.target == ref or near.link.relation == "cites"]
    sides = {True: left[:RAYS], False: [near for near in drawn if near not in left][:RAYS]}
    return [
        Ray(near, is_left, place - (len(side) - 1) / 2)
        for is_left, side in sides.items()
        for place, near in enumerate(side)
    ]
