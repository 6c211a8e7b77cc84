"""Notation from MIDI: rhythms, layers, staves and bars."""

from fractions import Fraction
from itertools import pairwise

import mido
import numpy as np
import pytest

from particella.core.engraving.transcription import transcribe
from particella.core.engraving.writing_down import written_around, written_score
from particella.core.formats.reading import read
from particella.core.model.beats import OWN_GRID
from particella.core.model.directions import Clef, Key, Line, Metronome, Syllable, Words
from particella.core.model.notation import QUARTER_GRAINS, as_rows
from particella.core.model.score import Score
from particella.core.model.signs import Drawn, Sign
from particella.core.support.errors import Cancelled, ParticellaError
from tests.support.builders import QUARTER, make_score, tune
from tests.support.corpora import corpus_files, needs_corpora
from tests.support.transcribed import check_is_whole, rhythm, written_times

BAR = 4 * QUARTER


def metre(beats, unit, tick=0):
    return tick, mido.MetaMessage("time_signature", numerator=beats, denominator=unit)


def program(number, track=0, channel=0):
    return 0, mido.Message("program_change", program=number, channel=channel), track


def line(lengths, pitch=72):
    """Notes one after another; a negative length is a rest."""
    starts = np.cumsum([0, *map(abs, lengths)])
    return [(start, length, pitch) for start, length in zip(starts, lengths, strict=False) if length > 0]


def written(notes, extra=()):
    score = make_score(notes, extra)
    source = transcribe(score)
    check_is_whole(score, source)
    return source.notation


@pytest.mark.parametrize(
    ("signature", "lengths", "expected"),
    [
        ((4, 4), [720, 240, 960], "4. 8 2"),
        ((4, 4), [480, 960, 480], "4 2 4"),
        ((4, 4), [720, 480, 720], "4. 8~ 8 4."),  # the middle of the bar shows
        ((4, 4), [1440, 960, -1440], "2. 4~ | 4 r4 r2"),
        ((4, 4), [-1440, 480], "r2 r4 4"),
        ((4, 4), [240] * 4 + [360, 120, 480], "[8 8 8 8] [8. 16] 4"),
        ((2, 4), [-240, 240, 240, 240, 960], "r8 [8 8 8] | 2"),
        ((3, 4), [960, 480, 480, -960], "2 4 | 4 r4 r4"),
        ((6, 8), [960, 240, 240], "4.~ [8 8 8]"),
        ((6, 8), [480, 240, -720], "4 8 r4."),
        ((6, 4), [240, 480, 480, 240, 1440], "8 4 4 8 2."),
        ((2, 4), [-320, 160, 160, 160, 160], "3(r4 8) 3([8 8 8])"),
        ((5, 8), [240] * 5, "[8 8 8] [8 8]"),
        ((2, 4), [160, 160, 160, 320, 160], "3([8 8 8]) 3(4 8)"),
        ((4, 4), [320, 320, 320, 960], "3(4 4 4) 2"),
        ((2, 4), [96] * 5 + [80] * 6, "5([16 16 16 16 16]) 6([16 16 16 16 16 16])"),
        ((2, 4), [120, 120, 80, 80, 80, 480], "[16 16 3(16 16 16]) 4"),
    ],
)
def test_values_ties_beams_and_tuplets_show_the_metre(signature, lengths, expected):
    assert rhythm(written(line(lengths), [metre(*signature)])) == expected


def test_keys_that_are_let_go_early_or_late_leave_no_rests_or_overlaps():
    notes = [(0, 400, 72), (480, 510, 74), (960, 190, 76), (1200, 665, 77)]
    assert rhythm(written(notes)) == "4 4 8 4."


def test_detached_notes_are_written_staccato():
    notation = written([(240 * place, 119, 72) for place in range(8)])
    assert rhythm(notation) == "[8 8 8 8] [8 8 8 8]"
    assert (notation.symbols["signs"] == Sign.STACCATO).all()


@pytest.mark.parametrize("lag", [0, 30, 100])
def test_a_tune_played_to_a_click_is_written_as_it_was_meant(lag):
    random = np.random.default_rng(1)
    meant = line([480, 240, 240, 360, 120, 160, 160, 160] * 8)
    played = [
        (max(start + lag + random.integers(-12, 13), 0), length * random.uniform(0.8, 0.95), pitch)
        for start, length, pitch in meant
    ]
    times = written_times(transcribe(make_score(played)))
    assert times == [(Fraction(int(start), QUARTER), Fraction(length, QUARTER)) for start, length, _ in meant]


def test_a_passage_of_nothing_but_syncopes_stays_off_the_beat():
    onsets = [onset for onset, _ in written_times(transcribe(make_score(tune([72] * 40, start=120))))]
    assert onsets == [beat + Fraction(1, 4) for beat in range(40)]


@pytest.mark.parametrize("ornament", [[(930, 30, 74), (960, 960, 72)], [(960, 25, 74), (985, 935, 72)]])
def test_a_very_short_note_before_or_on_the_beat_is_a_grace_note(ornament):
    assert rhythm(written([(0, 930, 67), *ornament, *tune([72] * 8, start=BAR)])).startswith("2 g 2 |")


def test_a_grace_note_may_take_nearly_half_of_a_sixteenth():
    notes = [(0, 55, 70), (56, 63, 69), *((120 * turn, 119, 69 - turn) for turn in (1, 2, 3))]
    assert rhythm(written([*notes, *tune([72] * 7, start=QUARTER)])).startswith("g [16 16 16 16] 4")


@pytest.mark.parametrize(("onsets", "signs"), [((0, 61, 123, 185), 4), ((0, 60, 120, 180), 0)])
def test_held_notes_are_a_slow_roll_unless_all_of_them_are_in_strict_time(onsets, signs):
    held = [(onset, BAR - onset, pitch) for onset, pitch in zip(onsets, (60, 64, 67, 72), strict=True)]
    notation = written([*held, *tune([72] * 16, start=BAR)])
    assert (notation.symbols["signs"] == Sign.ARPEGGIO).sum() == signs


def test_the_halves_of_a_beat_may_have_different_tuplets():
    onsets = [round(240 * turn / 7) for turn in range(7)] + [240 + 48 * turn for turn in range(6)]
    run = [(onset, end - onset, 60 + turn) for turn, (onset, end) in enumerate(pairwise(onsets))]
    notation = written([*run, *tune([72] * 31, start=QUARTER)])
    assert rhythm(notation).startswith("7([32 32 32 32 32 32 32) 5(32 32 32 32 32]) 4")


def test_the_line_that_is_higher_where_two_meet_has_its_stems_up():
    notation = written([(0, 960, 64), (480, 480, 67), *tune([84, 84], start=960)])
    stems_up = {row.pitch: bool(row.drawn & Drawn.STEM_UP) for row in as_rows(notation.symbols)}
    assert stems_up[67] and not stems_up[64]


def test_a_rolled_chord_is_one_chord_with_a_sign():
    rolled = [(63 * turn, BAR - 63 * turn, pitch) for turn, pitch in enumerate((60, 64, 67))]
    notation = written([*rolled, *tune([72] * 8, start=BAR)])
    assert rhythm(notation).startswith("1 |")
    assert (notation.symbols["signs"][:3] == Sign.ARPEGGIO).all()


@pytest.mark.parametrize(
    ("held", "moving", "rhythms"), [(79, 67, ["1", "4 4 4 4"]), (64, 76, ["4 4 4 4", "1"])]
)
def test_the_upper_line_has_the_first_layer_whether_it_moves_or_not(held, moving, rhythms):
    notation = written([(0, BAR, held), *tune([moving] * 4)])
    assert [rhythm(notation, layer=layer) for layer in (0, 1)] == rhythms
    for row in as_rows(notation.symbols):
        assert row.drawn & (Drawn.STEM_DOWN if row.layer else Drawn.STEM_UP)


def test_a_piano_in_one_track_is_divided_between_the_hands():
    left = [48, 55, 60, 55] * 2 + [55, 59, 62, 59] * 2
    notation = written([*tune([76, 77, 79, 81], 960), *tune(left, 240)])
    heads = notation.symbols[(notation.symbols["drawn"] & Drawn.REST) == 0]
    assert [staff.part for staff in notation.staves] == [0, 0]
    assert heads["pitch"][heads["staff"] == 1].tolist() == left


def test_instruments_get_their_clefs_braces_and_brackets():
    parts = [(40, 76), (41, 62), (43, 33), (0, 72), (0, 48)]
    notes = [(0, BAR, pitch, track, track) for track, (_, pitch) in enumerate(parts)]
    notation = written(notes, [program(number, track, track) for track, (number, _) in enumerate(parts)])
    assert [clef[2:] for clef in notation.all_of(Clef)] == [
        ("G", 2, 0),
        ("C", 3, 0),
        ("F", 4, -1),
        ("G", 2, 0),
        ("F", 4, 0),
    ]
    assert [staff.part for staff in notation.staves] == [0, 1, 2, 3, 3]
    assert [staff.bracket is not None for staff in notation.staves] == [True, True, True, False, False]


def test_a_clef_or_an_ottava_replaces_stacks_of_ledger_lines():
    cello = written(tune([48] * 16 + [76] * 8 + [48] * 16), [program(42)])
    assert [(clef.place.bar, clef.sign) for clef in cello.all_of(Clef)] == [(0, "F"), (4, "G"), (6, "F")]
    (ottava,) = written(tune([72] * 8 + [98] * 8 + [72] * 8)).all_of(Line)
    assert (ottava.place, ottava.end, ottava.octaves) == ((2, 0), (4, 0), 1)


def test_the_clef_waits_for_the_end_of_a_high_note_that_is_tied_over_the_bar_line():
    high = [(0, 6 * QUARTER, 76), (6 * QUARTER, 4 * QUARTER, 79)]
    low = [(beat * QUARTER, QUARTER, 48) for beat in range(10, 16)]
    rest = [(beat * QUARTER, QUARTER, 76) for beat in range(16, 32)]
    held_over = [(7 * QUARTER + 240, 240, 60), (8 * QUARTER, QUARTER, 55)]
    _, to_bass, _ = written(sorted(high + held_over + low + rest), [program(40)]).all_of(Clef)
    assert (to_bass.sign, to_bass.place) == ("F", (2, 2 * QUARTER_GRAINS))


def test_drums_have_their_places_and_no_key():
    notation = written([(0, 10, 36, 0, 9), (0, 10, 42, 0, 9), (240, 10, 42, 0, 9), (480, 10, 38, 0, 9)])
    assert rhythm(notation) == "[8 8] 4 r2"
    heads = as_rows(notation.symbols)[:4]
    assert [(head.drum_step, bool(head.drawn & Drawn.CROSS_HEAD)) for head in heads] == [
        (3, False),
        (11, True),
        (11, True),
        (7, False),
    ]
    assert notation.staves[0].is_drum and not notation.all_of(Key)


def bars_of(notation):
    return [(bar.number, bar.metre[:2], bar.length / QUARTER_GRAINS, bar.is_upbeat) for bar in notation.bars]


def test_a_short_first_bar_is_an_upbeat():
    notation = written(tune([72] * 4), [metre(1, 4), metre(3, 4, QUARTER)])
    assert bars_of(notation) == [(0, (3, 4), 1, True), (1, (3, 4), 3, False)]


def test_an_absurd_metre_is_cut_into_bars_of_the_metre_before_it():
    notation = written(tune([72] * 71), [metre(3, 4), metre(65, 4, 6 * QUARTER)])
    assert bars_of(notation)[2:] == [*[(3, (3, 4), 3, False)] * 21, (3, (3, 4), 2, False)]


def test_bars_of_one_beat_are_joined_so_that_the_bass_falls_on_the_downbeat():
    notation = written([*tune([72] * 17), *tune([48] * 4, BAR, start=QUARTER)], [metre(1, 4)])
    assert bars_of(notation)[:3] == [(1, (4, 4), 1, True), (2, (4, 4), 4, False), (6, (4, 4), 4, False)]


def test_tempo_markers_and_lyrics_are_printed_where_they_belong():
    words = [
        (960 * place, mido.MetaMessage("lyrics", text=text))
        for place, text in enumerate(["Sing-", "ing", "on"])
    ]
    extra = [
        metre(6, 8),
        (0, mido.MetaMessage("set_tempo", tempo=666_667)),
        (1440, mido.MetaMessage("marker", text="Verse")),
    ]
    notes = [*tune([64] * 12, 240), *tune([72, 74, 76], 960, track=1, channel=1)]
    notation = written(notes, [*extra, *words, program(73, 1, 1)])
    assert notation.all_of(Metronome) == [((0, 0), 2, 1, 60)]  # 90 quarters are 60 dotted ones
    assert [(one.place, one.text) for one in notation.all_of(Words)] == [((1, 0), "Verse")]
    sung = [
        (notation.symbols["pitch"][one.symbol], one.text, one.has_hyphen) for one in notation.all_of(Syllable)
    ]
    assert sung == [(72, "Sing", True), (74, "ing", False), (76, "on", False)]


def test_a_range_of_bars_has_open_ties_and_its_own_clef_and_key():
    score = make_score(line([BAR + 960, BAR, BAR, 960]), [(0, mido.MetaMessage("key_signature", key="Eb"))])
    source = transcribe(score, bars=range(1, 3))
    assert rhythm(source.notation) == "2 2~ | 2 2~"
    assert source.notation.symbols["drawn"][0] & Drawn.TIE_STOP
    assert source.head_origin.tolist() == [0, 1, 1, 2]
    assert source.bar_edge_ticks.tolist() == [BAR, 2 * BAR, 3 * BAR]
    assert source.notation.all_of(Key) == [((0, 0), 0, -3, False)] and len(source.notation.all_of(Clef)) == 1


def test_notes_that_a_reduction_removes_become_rests():
    score = make_score(tune([72, 74] * 4, 120), [metre(2, 4)])
    reduced = score.select(score.pitch == 72)
    source = transcribe(reduced, score)
    check_is_whole(reduced, source)
    assert rhythm(source.notation) == "[16 r16 16] r16 [16 r16 16] r16"


@pytest.mark.parametrize("seed", range(25))
def test_any_notes_in_any_metres_are_all_written_and_every_bar_adds_up(seed):
    random = np.random.default_rng(seed)
    count, step = random.integers(1, 120), random.choice([1, 7, 20, 30, 60, 96])
    times = random.integers(0, [6000 // step, 1000 // step], (count, 2)) * step
    notes = np.column_stack((times, random.integers(20, 110, count), *random.choice([0, 9], (2, count))))
    metres = [
        metre(int(random.choice([1, 2, 3, 5, 6, 7, 9, 13, 65])), int(2 ** random.integers(7)), int(tick))
        for tick in [0, *random.integers(0, 6000, seed % 4)]
    ]
    score = make_score(notes.tolist(), metres, ticks_per_quarter=int(random.choice([96, 100, 480])))
    check_is_whole(score, transcribe(score))
    from_columns = Score.from_notes(onset_ticks=times[:, 0], end_ticks=times.sum(axis=1), pitch=notes[:, 2])
    check_is_whole(from_columns, transcribe(from_columns))


def test_a_silent_file_is_one_bar_of_rest():
    assert rhythm(written([])) == "R"


def test_a_piece_of_endless_silence_is_refused():
    with pytest.raises(ParticellaError, match="too long to write out"):
        transcribe(make_score([(0, 480, 60), (200_000_000, 480, 60)]))


def test_progress_can_cancel():
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        transcribe(make_score(tune([60])), progress=cancel)


@pytest.mark.parametrize(
    ("drum_lengths", "expected", "words"),
    [([320, 160], "[8 8] 3([8 8 8])", ["Swing"]), ([], "3(4 8) 3([8 8 8])", [])],
    ids=["with drums", "without"],
)
def test_a_band_s_swing_is_written_even_and_its_true_triplets_stay(drum_lengths, expected, words):
    cymbal = [(start, length, 51, 1, 9) for start, length, _ in line(drum_lengths * 24)]
    notation = written([*line([320, 160, 160, 160, 160]), *cymbal], [metre(2, 4)])
    assert rhythm(notation).split(" | ")[0] == expected
    assert [one.text for one in notation.all_of(Words)] == words


@needs_corpora
@pytest.mark.parametrize("path", corpus_files("arrangements", 3) + corpus_files("piano", 3))
def test_real_files_lose_no_note_and_every_bar_adds_up(path):
    score = read(path, beats=OWN_GRID)  # in the beats of a performance, a trill is written as one note
    check_is_whole(score, transcribe(score))


def test_a_reduction_prints_no_triplet_for_a_note_that_is_left_alone_on_the_beat():
    score = make_score(line([160] * 12))
    reduced = score.select(np.isin(np.arange(12), [0, 3, 4, 5, 6]))
    source = transcribe(reduced, score)
    check_is_whole(reduced, source)
    assert rhythm(source.notation) == "8 r8 3([8 8 8]) 8 r8 r4"


def test_a_figure_under_a_held_note_stays_in_the_hand_that_is_free():
    melody = [(0, 2 * QUARTER, 65), (2 * QUARTER, QUARTER, 69), (3 * QUARTER, 2 * QUARTER, 72)]
    melody += [(5 * QUARTER, QUARTER, 69), (6 * QUARTER, 3 * QUARTER, 70)]
    figure = [53, 57, 60, 57, 60, 57, 53, 60, 63, 60, 63, 60, 53, 58, 62, 58, 62, 58]
    bass = [(place * QUARTER // 2, QUARTER // 2, pitch) for place, pitch in enumerate(figure)]
    waltz = make_score([*melody, *bass, (9 * QUARTER, 3 * QUARTER, 41)], [metre(3, 4)])
    source = transcribe(waltz)
    heads = source.notation.symbols[source.head_symbol]
    assert heads["pitch"][heads["staff"] == 0].tolist() == [65, 69, 72, 69, 70]


def test_a_page_takes_the_clef_that_the_bars_after_it_call_for():
    score = make_score(tune([48] * 16 + [67] * 2 + [62] * 6 + [72] * 16 + [48] * 80), [program(42)])

    def clefs(music):
        return [(clef.place, clef.sign) for clef in music.notation.all_of(Clef) if clef.place.bar <= 4]

    whole = clefs(written_score(score))
    assert [place for place, _ in whole] == [(0, 0), (4, 0)]
    assert clefs(written_around(score, None, (0, 5 * BAR))) == whole
