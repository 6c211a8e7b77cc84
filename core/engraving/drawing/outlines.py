"""SVG's shapes as outlines."""

import re
from functools import lru_cache

from particella.core.engraving.drawing.shapes import Box, Outline, Shape

NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?")
COMMAND = re.compile(r"([MLHVCSQZ])([^MLHVCSQZ]*)", re.IGNORECASE)
STRAIGHT_LINE = re.compile(r"M(-?\d+) (-?\d+) L(-?\d+) (-?\d+)")  # as most of Verovio's paths are
NUMBERS_TAKEN = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4}
ARC = 0.5523  # how far a quarter circle's control points stand out
UNIT_CIRCLE = (
    1, 0,
    1, ARC, ARC, 1, 0, 1,
    -ARC, 1, -1, ARC, -1, 0,
    -1, -ARC, -ARC, -1, 0, -1,
    ARC, -1, 1, -ARC, 1, 0,
)  # fmt: skip
GLYPH_EM = 1000  # in the units of a glyph's path


def numbers_in(text: str) -> list[float]:
    return list(map(float, NUMBER.findall(text)))


def path_outline(path: str, scale: float) -> Outline:
    """The `d` of a `<path>`, in absolute moves, lines and cubic curves.

    >>> path_outline("M1 2h3v1z", 2)[:2]
    ('MLLZ', (2.0, 4.0, 8.0, 4.0, 8.0, 6.0))
    """
    if line := STRAIGHT_LINE.fullmatch(path):
        return Outline("ML", tuple([int(number) * scale for number in line.groups()]))
    steps = ""
    points: list[complex] = []
    here = start = 0j
    for letter, arguments in COMMAND.findall(path):
        kind, numbers = letter.upper(), numbers_in(arguments)
        if kind == "Z":
            steps, here = steps + "Z", start
        while numbers:
            own, numbers = numbers[: NUMBERS_TAKEN[kind]], numbers[NUMBERS_TAKEN[kind] :]
            origin = here if letter.islower() else 0j
            if kind == "H":
                new = [complex(origin.real + own[0], here.imag)]
            elif kind == "V":
                new = [complex(here.real, origin.imag + own[0])]
            else:
                new = [origin + complex(x, y) for x, y in zip(own[::2], own[1::2], strict=True)]
            if kind == "S":  # its first control point mirrors the last curve's second
                new.insert(0, 2 * here - points[-2] if steps.endswith("C") else here)
            elif kind == "Q":
                new = [(here + 2 * new[0]) / 3, (new[1] + 2 * new[0]) / 3, new[1]]
            steps += "C" if len(new) == 3 else "M" if kind == "M" else "L"
            points += new
            here = new[-1]
            if kind == "M":
                start, kind = here, "L"
    return Outline(steps, tuple(part * scale for point in points for part in (point.real, point.imag)))


@lru_cache(maxsize=1024)
def glyph_outline(code: str, path: str) -> Outline:
    """A glyph in ems. A font's y runs upward."""
    steps, points, _ = path_outline(path, 1 / GLYPH_EM)
    return Outline(steps, tuple(-part if index % 2 else part for index, part in enumerate(points)), code)


def polygon_outline(points: list[float], scale: float, is_closed: bool = True) -> Outline:
    steps = "M" + "L" * (len(points) // 2 - 1) + ("Z" if is_closed else "")
    return Outline(steps, tuple(part * scale for part in points))


def ellipse_outline(x: float, y: float, x_radius: float, y_radius: float) -> Outline:
    points = (
        y + y_radius * part if index % 2 else x + x_radius * part for index, part in enumerate(UNIT_CIRCLE)
    )
    return Outline("MCCCCZ", tuple(points))


def dashed_outline(line: Outline, dash: float, gap: float) -> Outline:
    """A straight line in pieces, so that painters need know of no dashes."""
    start, end = complex(*line.points[:2]), complex(*line.points[-2:])
    length = abs(end - start)
    points: list[float] = []
    for count in range(int(length / max(dash + gap, 0.1)) + 1 if length else 0):
        for distance in (count * (dash + gap), min(count * (dash + gap) + dash, length)):
            point = start + (end - start) * distance / length
            points += point.real, point.imag
    return Outline("ML" * (len(points) // 4), tuple(points))


def box_of(shape: Shape) -> Box:
    """Around its points, which for a curve is a little more than it covers."""
    xs, ys = shape.outline.points[::2], shape.outline.points[1::2]
    x, y, scale = shape.x, shape.y, shape.scale
    return Box(x + scale * min(xs), y + scale * min(ys), x + scale * max(xs), y + scale * max(ys))
