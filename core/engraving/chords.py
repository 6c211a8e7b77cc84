"""The chords and rests of one staff in one bar, sorted into layers in which none overlaps the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from particella.core.engraving.transcription.values import SHORTEST_VALUE
from particella.core.engraving.values import COARSE_GRAINS, Value, single_value, values_for, writable
from particella.core.model.notation import EIGHTH, WHOLE, Symbol, WrittenBar, grains_of
from particella.core.model.signs import TWO_NOTE_TREMOLO, Drawn, Sign

GROUPING = Drawn.BEAM_START | Drawn.BEAM_STOP | Drawn.TUPLET_START | Drawn.TUPLET_STOP | Drawn.TUPLET_UNMARKED
STEM = Drawn.STEM_UP | Drawn.STEM_DOWN
LONGEST_VALUE, MOST_DOTS = -3, 4


@dataclass(slots=True, eq=False)
class Chord:
    """The heads on one stem, or a rest."""

    offset: int
    value: Value
    heads: list[int]  # indices of symbols; a rest has none
    drawn: int = 0  # what the heads share: the bits of STEM and GROUPING, or a rest's own
    signs: int = 0  # likewise: a fermata, or half of a tremolo
    beam: "Chord | None" = None  # the first of its group
    tuplet: "Chord | None" = None
    continues: bool = False  # its heads were split, and this is not their first piece
    goes_on: bool = False  # nor their last

    @property
    def end(self) -> int:
        return self.offset + self.value.length


Layer = list[Chord]


def layers_of(symbols: Sequence[Symbol], rows: Sequence[int], bar: WrittenBar) -> list[Layer]:
    """These rows as layers, with their gaps left open. A chord that overlaps another gets a new layer."""
    by_layer: dict[int, list[Layer]] = {}
    for number, chord in _chords(symbols, rows, bar):
        lanes = by_layer.setdefault(number, [[]])
        lane = next((lane for lane in lanes if not lane or lane[-1].end <= chord.offset), None)
        if lane is not None:
            lane.append(chord)
        elif chord.heads:
            lanes.append([chord])
    return [lane for number in sorted(by_layer) for lane in by_layer[number]]


def silence(bar: WrittenBar, drawn: int = 0) -> Layer:
    """A bar's rest, or ordinary rests in a bar that is not as long as its metre."""
    if bar.metre and bar.metre.grains == bar.length:
        return [Chord(0, Value(bar.length, WHOLE), [], drawn | Drawn.BAR_REST)]
    return list(rests(0, bar.length, bar, drawn))


def rests(start: int, end: int, bar: WrittenBar, drawn: int = 0) -> Iterator[Chord]:
    last: Chord | None = None
    for value in values_for(start, end - start, bar, is_rest=True):
        rest = Chord(start, value, [], drawn)
        if value.tuplet_actual != value.tuplet_normal:
            rest.tuplet = last.tuplet if last and last.value.ratio == value.ratio else rest
        yield rest
        start, last = rest.end, rest


def filled(layer: Layer, bar: WrittenBar, drawn: int = 0) -> Layer:
    """With rests in its gaps."""
    if not layer:
        return silence(bar, drawn)
    whole: Layer = []
    reached = 0
    for chord in layer:
        if chord.offset > reached:
            whole += rests(reached, chord.offset, bar, drawn)
        whole.append(chord)
        reached = chord.end
    if reached < bar.length:
        whole += rests(reached, bar.length, bar, drawn)
    return whole


def revalued(chord: Chord, bar: WrittenBar) -> Iterator[Chord]:
    """The chord with a value that fits its length, or in tied pieces if none does."""
    length, (actual, normal) = chord.value.length, chord.value.ratio
    if chord.signs & TWO_NOTE_TREMOLO and actual % 2:  # each of the two shows the length of both
        actual *= 2
    single = single_value(length, actual, normal) if actual > 0 and normal > 0 else None
    values = (single,) if single else values_for(chord.offset, length, bar, is_rest=not chord.heads)
    signs = chord.signs if single else chord.signs & ~TWO_NOTE_TREMOLO
    offset = chord.offset
    for number, value in enumerate(values, 1):
        continues, goes_on = number > 1, number < len(values)
        drawn = chord.drawn & ~(Drawn.BEAM_START | Drawn.TUPLET_START if continues else 0)
        drawn &= ~(Drawn.BEAM_STOP | Drawn.TUPLET_STOP if goes_on else 0)
        own_signs = signs & ~Sign.FERMATA if goes_on else signs
        yield replace(
            chord,
            offset=offset,
            value=value,
            drawn=drawn,
            signs=own_signs,
            continues=continues,
            goes_on=goes_on,
        )
        offset += value.length


def _chords(symbols: Sequence[Symbol], rows: Sequence[int], bar: WrittenBar) -> Iterator[tuple[int, Chord]]:
    """Each chord with its layer's number, in order of time."""
    stems: list[tuple[Symbol, list[int]]] = []
    last_stem: dict[tuple[int, int, int], list[int]] = {}
    for row in rows:
        symbol = symbols[row]
        place = symbol.layer, symbol.offset, symbol.length
        if symbol.drawn & Drawn.REST:
            if symbol.length:
                stems.append((symbol, []))
        elif symbol.drawn & Drawn.IN_CHORD and place in last_stem:
            last_stem[place].append(row)
        else:
            last_stem[place] = [row]
            stems.append((symbol, last_stem[place]))
    stems.sort(key=lambda stem: (stem[0].offset, stem[0].length > 0, not stem[1]))
    for symbol, heads in stems:
        if len(heads) > 1 and any(symbols[row].signs & Sign.FERMATA for row in heads):
            symbol = symbol._replace(signs=symbol.signs | Sign.FERMATA)
        for chord in _pieces(symbol, heads, bar):
            yield symbol.layer, chord


def _pieces(symbol: Symbol, heads: list[int], bar: WrittenBar) -> Sequence[Chord]:
    offset, end = (
        min(writable(symbol.offset), bar.length),
        min(writable(symbol.offset + symbol.length), bar.length),
    )
    if symbol.length and end <= offset:
        offset = max(min(offset, bar.length - COARSE_GRAINS), 0)
        end = min(offset + COARSE_GRAINS, bar.length)
    value = Value(end - offset, symbol.value, symbol.dots, symbol.tuplet_actual, symbol.tuplet_normal)
    drawn = symbol.drawn & (STEM | GROUPING if heads else GROUPING | Drawn.HIDDEN)
    chord = Chord(offset, value, heads, drawn, symbol.signs & (Sign.FERMATA | TWO_NOTE_TREMOLO))
    has_value = LONGEST_VALUE <= symbol.value <= SHORTEST_VALUE and 0 <= symbol.dots <= MOST_DOTS
    is_halved = not symbol.signs & TWO_NOTE_TREMOLO or symbol.tuplet_actual % 2 == 0
    if not symbol.length:
        chord.value = Value(0, symbol.value, symbol.dots) if has_value else Value(0, EIGHTH)
        chord.signs &= ~TWO_NOTE_TREMOLO
    elif not heads and value.length == bar.length and (symbol.drawn & Drawn.BAR_REST or not has_value):
        whole = silence(bar, drawn)
        whole[-1].signs = chord.signs
        return whole
    elif not (has_value and is_halved and _agrees_with_length(value)):
        return list(revalued(chord, bar))
    return (chord,)


def _agrees_with_length(value: Value) -> bool:
    return min(value.ratio) > 0 and grains_of(value.value, value.dots, *value.ratio) == value.length
