"""Small pieces of XML, and the numbers by which MusicXML pairs the ends of a slur or a line."""

from collections.abc import Sequence
from typing import Any

NOT_IN_XML = {*range(32), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF} - set(b"\t\n\r")
AS_XML_TEXT = dict.fromkeys(NOT_IN_XML, " ") | str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
MOST_NUMBERS = 16
REMOVED_GREY = "#A0A0A0"


def element(tag: str, text: object, attributes: str = "") -> str:
    """An element whose text stays text. `attributes` begin with a space.

    >>> element("words", "p < f")
    '<words>p &lt; f</words>'
    """
    return f"<{tag}{attributes}>{str(text).translate(AS_XML_TEXT)}</{tag}>"


def wrapped(tag: str, inside: str) -> str:
    """An element around other elements, or nothing if there are none."""
    return f"<{tag}>{inside}</{tag}>" if inside else ""


def span_numbers(spans: Sequence[tuple[Any, Any]]) -> list[int]:
    """For each (start, end), the lowest number from 1 that no span has which overlaps or touches it."""
    numbers = [1] * len(spans)
    busy_until: dict[int, Any] = {}
    for index in sorted(range(len(spans)), key=spans.__getitem__):
        start, end = spans[index]
        free = (n for n in range(1, MOST_NUMBERS) if n not in busy_until or busy_until[n] < start)
        numbers[index] = next(free, MOST_NUMBERS)
        busy_until[numbers[index]] = end
    return numbers
