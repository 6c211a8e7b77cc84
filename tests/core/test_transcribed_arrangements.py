"""An arrangement is written as its columns state, with the markings of its original."""

from dataclasses import replace
from fractions import Fraction

import pytest

from particella.core.engraving.transcription import transcribe
from particella.core.formats.notation.scoring import score_of
from particella.core.model.directions import Key, Line, LineKind, Place, Slur, Style, Syllable, Words
from particella.core.model.marks import Label
from particella.core.model.notation import (
    HALF,
    QUARTER_GRAINS,
    Metre,
    Notation,
    Staff,
    Symbol,
    WrittenBar,
    as_columns,
)
from particella.core.model.score import Score
from particella.core.model.signs import Sign
from particella.core.model.voice import Voice
from tests.support.transcribed import check_is_whole, rhythm, written_times

HANDS = Voice(1, 0, name="Piano"), Voice(2, 0, name="Piano")
TUNE = [72, 74, 76, 77]
START, SECOND_BAR = Place(0, 0), Place(1, 0)


def duet(repeats=False):
    """Two repeated bars of half notes, for a singer and a cello."""
    half = 2 * QUARTER_GRAINS
    symbols = [
        Symbol(place // 2, place % 2 * half, half, staff, 0, pitch, spelling, HALF)
        for staff, line in enumerate([zip(TUNE, [0, 2, 4, -1], strict=True), [(43, 1)] * 4])
        for place, (pitch, spelling) in enumerate(line)
    ]
    bars = (
        WrittenBar(Metre(4, 4), 1, 2 * half, starts_repeat=True),
        WrittenBar(Metre(4, 4), 2, 2 * half, passes=2),
    )
    directions = [Slur(0, 1), Slur(2, 3), Syllable(0, 1, "Ah"), Syllable(2, 1, "me"), Syllable(4, 1, "a")]
    for staff in (0, 1):
        directions += [Key(START, staff, -1), Words(START, staff, "Largo", Style.TEMPO)]
        directions += [Words(place, staff, "p", Style.DYNAMIC) for place in (START, SECOND_BAR)]
    staves = Staff("Voice"), Staff("Cello", part=1)
    return score_of(Notation("", "", staves, bars, as_columns(symbols), tuple(directions)), repeats)


def arranged(original, **columns):
    notes = Score.from_notes(voices=HANDS, timeline=original.timeline, bars=original.bars, **columns)
    return replace(notes, marks=replace(original.marks, labels=(Label(960, 1, "Cello"),)))


def written(original, **columns):
    score = arranged(original, **columns)
    source = transcribe(score, original)
    check_is_whole(score, source)
    return source


def tune_columns(pitches):
    return {"onset_ticks": [0, 960, 1920, 2880], "end_ticks": [960, 1920, 2880, 3840], "pitch": pitches}


def test_bars_key_and_one_line_of_markings_carry_over():
    original = duet()
    notation = written(original, **tune_columns(TUNE)).notation
    assert notation.bars == original.source.notation.bars
    assert [staff.part for staff in notation.staves] == [0, 0]
    assert [key.fifths for key in notation.all_of(Key)] == [-1, -1]
    words = sorted((one.text, one.staff) for one in notation.all_of(Words))
    assert words == [("Cello", 1), ("Largo", 0), ("p", 0)]


def with_directions(original, *directions):
    return score_of(replace(original.source.notation, directions=directions))


def test_the_dynamics_are_those_of_the_part_with_the_tune():
    third_beat = Place(0, 2 * QUARTER_GRAINS)
    marks = Words(START, 0, "p", Style.DYNAMIC), Words(third_beat, 1, "pp", Style.DYNAMIC)
    original = with_directions(duet(), *marks, Words(SECOND_BAR, 1, "f", Style.DYNAMIC))
    words = written(original, **tune_columns(TUNE)).notation.all_of(Words)
    assert [one.text for one in words if one.style is Style.DYNAMIC] == ["p", "f"]


def test_no_hairpin_runs_through_a_dynamic():
    swell = Line(START, Place(1, QUARTER_GRAINS), 0, LineKind.CRESCENDO)
    original = with_directions(duet(), swell, Words(SECOND_BAR, 1, "f", Style.DYNAMIC))
    assert [line.end for line in written(original, **tune_columns(TUNE)).notation.all_of(Line)] == [
        SECOND_BAR
    ]


@pytest.mark.parametrize(
    ("text", "is_carried"),
    [("poco rit.", True), ("in tempo", True), ("Fine", True), ("Strings", False), ("ritmico", False)],
)
def test_words_for_all_the_players_are_carried_and_those_for_one_part_are_not(text, is_carried):
    original = with_directions(duet(), Words(SECOND_BAR, 1, text))
    words = written(original, **tune_columns(TUNE)).notation.all_of(Words)
    assert (text in [one.text for one in words]) == is_carried


def test_slurs_and_syllables_stay_only_where_their_notes_do():
    notation = written(duet(), **tune_columns([84, 86, 79, 77])).notation  # an octave up, then another note
    assert notation.all_of(Slur) == [(0, 1)]
    assert notation.all_of(Syllable) == [(0, 1, "Ah", False)]


def test_a_fermata_in_any_part_is_in_every_staff():
    original = duet()
    original.source.notation.symbols["signs"][7] = Sign.FERMATA  # the cello's last note
    symbols = written(original, **tune_columns(TUNE)).notation.symbols
    paused = symbols[symbols["signs"] == Sign.FERMATA]
    assert paused[["staff", "bar", "offset"]].tolist() == [(0, 1, 2 * QUARTER_GRAINS), (1, 1, 0)]


def test_repeats_that_are_played_out_lose_their_signs_and_keep_their_words():
    columns = {"onset_ticks": [0, 3840], "end_ticks": [960, 4800], "pitch": [72, 72]}
    notation = written(duet(repeats=True), **columns).notation
    assert [(bar.number, bar.passes, bar.starts_repeat) for bar in notation.bars] == [
        (1, 1, False),
        (2, 1, False),
    ] * 2
    assert notation.symbols["bar"][[one.symbol for one in notation.all_of(Syllable)]].tolist() == [0, 2]


def test_stated_times_layers_spelling_and_signs_are_kept():
    source = written(
        duet(),
        onset_ticks=[0, 0, 0, 240],
        end_ticks=[0, 120, 160, 2400],
        pitch=[74, 60, 72, 61],
        layer=[0, 0, 1, 0],
        spelling=[2, 12, 0, -5],
        signs=[Sign.GRACE, 0, 0, Sign.FERMATA],
    )
    heads = source.notation.symbols[source.head_symbol]
    assert [length for _, length in written_times(source)] == [
        0,
        Fraction(1, 4),
        Fraction(1, 3),
        Fraction(9, 2),
    ]
    assert rhythm(source.notation) == "g 16 r16 4.~ 2~ | 4 r4 r2"
    assert set(zip(heads["pitch"], heads["layer"], heads["spelling"], strict=True)) == {
        (74, 0, 2),
        (60, 0, 12),
        (72, 1, 0),
        (61, 0, -5),
    }
    assert (heads["signs"][heads["pitch"] == 61] == Sign.FERMATA).tolist() == [False, False, True]


@pytest.mark.parametrize("signs", [[0, 0], [Sign.TREMOLO_FIRST, Sign.TREMOLO_SECOND]])
def test_a_tremolo_reads_back_with_its_strikes(signs):
    columns = {"onset_ticks": [0, 480], "end_ticks": [480, 960], "pitch": [60, 67]}
    again = score_of(written(duet(), **columns, signs=signs, strikes=[4, 4]).notation)
    assert (again.strikes.tolist(), again.signs.tolist()) == ([4, 4], signs)
