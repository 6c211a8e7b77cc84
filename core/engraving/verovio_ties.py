"""The ties that Verovio loses as it imports MusicXML, put back into its MEI."""

import re
from collections import defaultdict
from collections.abc import Iterator

from particella.core.model.notation import Notation
from particella.core.model.signs import Drawn

TIE = re.compile(r'<tie xml:id="t(\d+)"[^>]*"')
TIE_END = re.compile(r' endid="[^"]*"')
TIED_HEAD_FIELDS = "staff", "layer", "pitch", "bar", "offset", "length"


def with_crossing_ties(mei: str, notation: Notation) -> str:
    """End the ties between layers. Verovio finds no end in a layer that comes earlier in the file."""
    last_heads = ties_between_layers(notation)

    def mended(tie: re.Match[str]) -> str:
        last = last_heads.get(int(tie[1]))
        return tie[0] if last is None else f'{TIE_END.sub("", tie[0])} endid="#n{last}"'

    return TIE.sub(mended, mei) if last_heads else mei


def ties_between_layers(notation: Notation) -> dict[int, int]:
    """For each head that is tied to one of another layer or staff in its bar, the index of that one."""

    def heads(mark: int) -> Iterator[tuple[int, ...]]:
        rows = (notation.symbols["drawn"] & mark).nonzero()[0]
        fields = (notation.symbols[name][rows].tolist() for name in TIED_HEAD_FIELDS)
        return zip(rows.tolist(), *fields, strict=True)

    stops: dict[tuple[int, ...], dict[tuple[int, int], int]] = defaultdict(dict)
    for row, staff, layer, pitch, bar, offset, _ in heads(Drawn.TIE_STOP):
        stops[notation.staves[staff].part, pitch, bar, offset][staff, layer] = row
    last_heads = {}
    for row, staff, layer, pitch, bar, offset, length in heads(Drawn.TIE_START):
        following = stops[notation.staves[staff].part, pitch, bar, offset + length]
        if following and (staff, layer) not in following:
            last_heads[row] = min(following.values())
    return last_heads


def with_open_ties(mei: str, notation: Notation) -> str:
    """Restore the ties that come from before the first bar or lead past the last, which Verovio drops."""
    coming, going = open_ties(notation)
    first_end = "".join(
        f'<tie xml:id="t{row}-{row}" staff="{staff}" tstamp="0" endid="#n{row}"/>' for row, staff in coming
    )
    mei = mei.replace("</measure>", f"{first_end}</measure>", 1)
    metre = notation.bars[-1].metre
    beats = notation.bars[-1].length / metre.grains * metre.beats if metre else 0
    for row, staff in going if metre else ():
        mei = re.sub(
            f'<tie xml:id="t{row}"[^>]*>',
            f'<tie xml:id="t{row}" staff="{staff}" startid="#n{row}" tstamp2="0m+{beats + 1:g}"/>',
            mei,
        )
    return mei


def open_ties(notation: Notation) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The index and the staff's number of each head that a tie enters, and of each that one leaves."""
    symbols, last = notation.symbols, len(notation.bars) - 1
    enters = (symbols["bar"] == 0) & (symbols["offset"] == 0) & (symbols["drawn"] & Drawn.TIE_STOP != 0)
    is_last = (symbols["bar"] == last) & (symbols["offset"] + symbols["length"] == notation.bars[last].length)
    leaves = is_last & (symbols["drawn"] & Drawn.TIE_START != 0)
    coming, going = (
        [(row, int(symbols["staff"][row]) + 1) for row in heads.nonzero()[0].tolist()]
        for heads in (enters, leaves)
    )
    return coming, going
