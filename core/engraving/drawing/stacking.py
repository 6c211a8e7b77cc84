"""The room that shapes and words take, and the order of the rows under the lowest staff."""

from collections.abc import Iterable

from particella.core.engraving.drawing.lettering import box_of_text
from particella.core.engraving.drawing.outlines import box_of
from particella.core.engraving.drawing.shapes import Box, Shape, Text
from particella.core.engraving.drawing.svg_reading import Engraving

# In staff spaces
ABOVE_LYRICS, BELOW_LYRICS = 0.5, 0.6


def box_of_piece(piece: Shape | Text) -> Box:
    return box_of(piece) if isinstance(piece, Shape) else box_of_text(piece)


def extent_of(pieces: Iterable[Shape | Text]) -> Box:
    lefts, tops, rights, bottoms = zip(*map(box_of_piece, pieces), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def with_harmony_under_lyrics(engraving: Engraving) -> list[Shape | Text]:
    """All that is drawn. Verovio always sets lyrics last, which would part them from their notes."""
    pieces: list[Shape | Text] = [*engraving.shapes, *engraving.texts]
    harmony, lowest_staff = engraving.harmony, engraving.staff_boxes[0][-1]
    lyrics = {piece for piece in engraving.lyrics if box_of_piece(piece).top > lowest_staff.bottom}
    if not (harmony and lyrics):
        return pieces
    sung = extent_of(lyrics)
    music = extent_of(piece for piece in pieces if piece not in lyrics and piece not in harmony)
    rise = max(sung.top - music.bottom - ABOVE_LYRICS, 0)
    drop = sung.bottom - rise + BELOW_LYRICS - extent_of(harmony).top
    shifts = dict.fromkeys(lyrics, -rise) | dict.fromkeys(harmony, drop)
    return [piece._replace(y=piece.y + shifts.get(piece, 0)) for piece in pieces]
