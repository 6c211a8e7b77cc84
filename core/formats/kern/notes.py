"""The notes and rests of kern, with the beams, tuplets and slurs that join them."""

from collections import defaultdict

from particella.core.formats.kern.records import Record
from particella.core.formats.kern.spines import Spine
from particella.core.formats.kern.timing import Lengths, Timing
from particella.core.formats.kern.tokens import Token
from particella.core.formats.notation.bar_lengths import ROUNDING
from particella.core.formats.notation.draft import Draft
from particella.core.formats.notation.drums import drum_key
from particella.core.formats.notation.tuplets import mark_tuplets
from particella.core.model.directions import Place, Slur
from particella.core.model.notation import NO_VALUE, Symbol
from particella.core.model.signs import Drawn, Sign
from particella.core.model.spelling import spelt, steps_above_middle_c

UNREADABLE = "something that is not a note or rest of kern was read as a rest."
NO_RHYTHM = "a note or rest has no length that can be read, so its length was guessed."
MOST_OPEN_SLURS = 16


class Notes:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.small_staves: set[int] = set()  # under *cue
        self.unmarked_staves: set[int] = set()  # under *Xtuplet
        self.latest: dict[Spine, range] = {}  # the symbols of each spine's last token in this bar
        self._in_tuplets: list[int] = []
        self._unmarked: set[int] = set()
        self._open_slurs: dict[int, list[tuple[int, int]]] = defaultdict(list)  # by staff: layer and symbol
        self._tied_over: dict[Spine, list[Symbol]] = {}

    def start_bar(self, bar: int) -> None:
        """Go on with the notes that last over the bar line."""
        symbols = self._draft.symbols
        self.latest = {}
        for spine, rests in self._tied_over.items():
            self.latest[spine] = range(len(symbols), len(symbols) + len(rests))
            symbols += [symbol._replace(bar=bar) for symbol in rests]

    def add(self, record: Record, place: Place, timing: Timing) -> None:
        symbols = self._draft.symbols
        bar, offset = place
        for spine, token in record.notes.items():
            first, staff = len(symbols), spine.column.staff
            if timing.disagrees and spine in self.latest and not token.is_grace:
                self._cut(self.latest[spine], offset)
            beam = _beam(spine, token) if token.beams else 0
            small = Sign.SMALL if staff in self.small_staves else 0
            for rhythm, pitch, spelling, signs, drawn, slashes, crossing, _ in token.heads:
                length, value, dots, actual, normal = rhythm
                if not token.length and not token.is_grace:
                    length = timing.guessed[spine]
                    self._draft.warn_of_bar(bar, NO_RHYTHM if token.is_readable else UNREADABLE)
                symbols.append(
                    Symbol(
                        bar, offset, length, staff, spine.layer, pitch, spelling, value, dots, actual, normal,
                        signs | small, drawn | beam, slashes, crossing + spine.crossing,
                    )
                )  # fmt: skip
                beam = 0
            if self._draft.staves[staff].is_drum:
                symbols[first:] = map(self._as_drum, symbols[first:])
            if not token.is_grace:
                self.latest[spine] = range(first, len(symbols))
                if symbols[first].tuplet_actual != 1:
                    self._in_tuplets.append(first)
                    if staff in self.unmarked_staves:
                        self._unmarked.add(first)
            if not token.is_readable:
                self._draft.warn_of_bar(bar, UNREADABLE)
            if token.slur_starts or token.slur_stops:
                self._slur(token, staff, spine.layer, first)

    def end_bar(self, timing: Timing, holding: set[Spine]) -> Lengths:
        """Keep all notes within the bar. Returns what is left of those that the next bar goes on with."""
        symbols = self._draft.symbols
        self._tied_over, held = {}, {}
        for spine, indices in self.latest.items():
            spine.beams = spine.grace_beams = 0
            beyond = timing.ends[spine] - timing.length
            first = symbols[indices[0]]
            if beyond > ROUNDING and spine in holding:
                held[spine] = beyond
                self._tied_over[spine] = [self._tie_over(index, beyond) for index in indices]
            elif first.drawn & Drawn.REST and not first.offset and (beyond >= 0 or not timing.disagrees):
                drawn = first.drawn | Drawn.BAR_REST
                if beyond or first.length == self._full_length(first.bar):
                    symbols[indices[0]] = first._replace(drawn=drawn, length=timing.length)
            if beyond > 0 or len(indices) > 1:
                self._cut(indices, timing.length)
        mark_tuplets(symbols, self._in_tuplets, self._unmarked)
        self._in_tuplets, self._unmarked = [], set()
        return held

    def _as_drum(self, symbol: Symbol) -> Symbol:
        """On a percussion staff, a pitch only says where the note stands."""
        if symbol.drawn & Drawn.REST:
            return symbol
        letter, _, octave = spelt(symbol.pitch, symbol.spelling)
        step = steps_above_middle_c(letter, octave)
        key = drum_key(self._draft.staves[symbol.staff].name, step)
        return symbol._replace(pitch=key, spelling=0, drum_step=step)

    def _full_length(self, bar: int) -> int:
        metre = self._draft.bars[bar].metre
        return metre.grains if metre else 0

    def _tie_over(self, index: int, length: int) -> Symbol:
        """Tie a symbol to the rest of it, which is returned."""
        symbol = self._draft.symbols[index]
        is_rest = symbol.drawn & Drawn.REST
        self._draft.symbols[index] = symbol._replace(drawn=symbol.drawn | (0 if is_rest else Drawn.TIE_START))
        drawn = symbol.drawn & (Drawn.REST | Drawn.HIDDEN | Drawn.IN_CHORD | Drawn.TIE_START)
        drawn |= 0 if is_rest else Drawn.TIE_STOP
        return Symbol(0, 0, length, symbol.staff, symbol.layer, symbol.pitch, symbol.spelling, drawn=drawn)

    def _cut(self, indices: range, end: int) -> None:
        symbols = self._draft.symbols
        for index in indices:
            symbol = symbols[index]
            if symbol.offset + symbol.length > end + ROUNDING and end > symbol.offset:
                symbols[index] = symbol._replace(length=end - symbol.offset, value=NO_VALUE, dots=0)

    def _slur(self, token: Token, staff: int, layer: int, symbol: int) -> None:
        """A slur ends the latest of its own layer, or else of its staff."""
        waiting = self._open_slurs[staff]
        for _ in range(min(token.slur_stops, len(waiting))):
            start = max(waiting, key=lambda one: (one[0] == layer, one[1]))
            waiting.remove(start)
            self._draft.directions.append(Slur(start[1], symbol))
        waiting += [(layer, symbol)] * token.slur_starts
        del waiting[:-MOST_OPEN_SLURS]


def _beam(spine: Spine, token: Token) -> int:
    """Whether the token starts or stops the outermost beam. Grace notes have beams of their own."""
    before = spine.grace_beams if token.is_grace else spine.beams
    after = max(before + token.beams, 0)
    if token.is_grace:
        spine.grace_beams = after
    else:
        spine.beams = after
    if bool(before) == bool(after):
        return 0
    return Drawn.BEAM_START if after else Drawn.BEAM_STOP
