"""Roman numerals as they are printed: the figures small, raised, and one above the other."""

import re
from collections.abc import Iterator

from particella.core.engraving.drawing.lettering import width_of
from particella.core.engraving.drawing.shapes import Text

NUMERAL = re.compile(
    r"(?P<degree>[♭♯]*(?:It|Ger|Fr|[IV]+|[iv]+))(?P<mark>[°ø+Md]?)"
    r"(?:(?P<upper>[4-6])(?P<lower>♭?[2-5]))?(?P<figure>[^/?:]*)(?P<rest>.*)"
)
# In ems of the numeral. Two figures reach a little above its top and below its foot.
FIGURE_SIZE, UPPER_RISE, LOWER_RISE, GAP = 0.68, 0.36, -0.16, 0.04


def figured(line: Text) -> Iterator[Text]:
    """The pieces of a numeral such as `V65/ii`. Other words, such as a chord symbol, stay whole."""
    parts = NUMERAL.fullmatch(line.text)
    if not parts or not any(parts.group("mark", "upper", "figure")):
        yield line
        return

    def small(name: str, rise: float) -> Text:
        text = (parts[name] or "").replace("°", "o")  # which matches a raised ø
        return line._replace(text=text, size=FIGURE_SIZE * line.size, y=line.y - rise * line.size)

    columns = [
        [line._replace(text=parts["degree"])],
        [small("mark", UPPER_RISE)],
        [small("upper", UPPER_RISE), small("lower", LOWER_RISE)],
        [small("figure", UPPER_RISE)],
        [line._replace(text=parts["rest"])],
    ]
    columns = [column for column in columns if column[0].text]
    widths = [max(map(width_of, column)) + GAP * line.size for column in columns]
    for place, column in enumerate(columns):
        before, after = sum(widths[:place]), sum(widths[place:])
        for piece in column:
            yield piece._replace(x=line.x + before, lead=line.lead + before, tail=after - width_of(piece))
