"""What musicians type, and what becomes of it."""

import pytest

from particella.core import ParticellaError, Project, harmony, open_project, read, reduce
from particella.core.analysis.harmony import editing
from particella.core.analysis.harmony.chords import name_of
from particella.core.analysis.harmony.typed import parse_chord, parse_key
from tests.support.harmony import BAR, CADENCE_FIGURES, block_chords, chords_in


@pytest.fixture(scope="module")
def found():
    return harmony(block_chords())


@pytest.mark.parametrize(
    ("key", "text", "notes", "bass"),
    [
        ("C", "V65/V", "D F# A C", "F#"),
        ("C", " V⁶⁵ ", "G B D F", "B"),
        ("C", "I6/4", "C E G", "G"),
        ("C", "IV7", "F A C E", "F"),
        ("C", "♭VII7", "Bb D F Ab", "Bb"),
        ("C", "V7/V/V", "A C# E G", "A"),
        ("C", "Vb9", "G B D F Ab", "G"),
        ("c", "vii°7", "B D F Ab", "B"),
        ("c", "VII", "Bb D F", "Bb"),
        ("c", "ii%65", "D F Ab C", "F"),
        ("c", "N6", "Db F Ab", "F"),
        ("c", "Ger+6", "F# Ab C Eb", "Ab"),
        ("c", "Fr43", "D F# Ab C", "Ab"),
        ("f#", "Cad64", "F# A C#", "C#"),
        ("C", "Bb7/D", "Bb D F Ab", "D"),
        ("C", "F♯m7♭5", "F# A C E", "F#"),
        ("C", "F6", "D F A C", "F"),
        ("C", "Gsus4", "G C D", "G"),
        ("C", "Vsus4", "G C D", "G"),
        ("C", "V7 of V", "D F# A C", "D"),
        ("C", "V7?", "G B D F", "G"),
        ("c", "vii07", "B D F Ab", "B"),
        ("c", "ii∅7", "D F Ab C", "D"),
        ("c", "cad6/4", "C Eb G", "G"),
        ("c", "Np6", "Db F Ab", "F"),
        ("C", "C/Bb", "C E G Bb", "Bb"),
        ("C", "Am/G", "A C E G", "G"),
        ("C", "G7sus4", "G C D F", "G"),
        ("c", "V7sus", "G C D F", "G"),
        ("C", "V13", "G B D F A E", "G"),
        ("c", "V13", "G B D F Ab Eb", "G"),
        ("C", "V7(♭13)/ii", "A C# E G F", "A"),
        ("C", "ii9", "D F A C E", "D"),
        ("C", "Cadd9/E", "C E G D", "E"),
        ("C", "Iadd9", "C E G D", "C"),
        ("C", "F6/9", "F A C D G", "F"),
        ("C", "Am(maj7)", "A C E G#", "A"),
        ("C", "E7(#9)", "E G# B D F##", "E"),
    ],
)
def test_a_typed_chord_has_the_notes_that_a_textbook_gives_it(key, text, notes, bass):
    chord = parse_chord(text, parse_key(key))
    assert (" ".join(map(name_of, chord.tones)), name_of(chord.bass)) == (notes, bass)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("bb", "Bb minor"),
        ("b", "B minor"),
        ("E♭:", "Eb major"),
        ("f sharp Major", "F# major"),
        ("Gm", "G minor"),
    ],
)
def test_keys_are_read_as_musicians_write_them(text, name):
    assert str(parse_key(text)) == name


@pytest.mark.parametrize("text", ["", "VIII", "V8", "Iv", "V/", "H7", "C/D", "Cadd9/D", "X: I", "<b>"])
def test_what_is_no_chord_is_refused_in_words(found, text):
    with pytest.raises(ParticellaError, match=r"is not a (chord|key)|bass of"):
        editing.retyped(found, 0, text)


def test_no_chord_is_refused_with_what_to_do_instead(found):
    with pytest.raises(ParticellaError, match="type the chord before it"):
        editing.retyped(found, 1, "N.C.")


def test_an_extended_chord_is_named_reduced_and_saved(tmp_path):
    reduce(block_chords(), "original").save(tmp_path / "piece.mid")
    score = read(tmp_path / "piece.mid")
    corrections = editing.retyped(harmony(score), 6, "V13")
    span = harmony(score, corrections).chords[6]
    assert (span.numeral, span.symbol, span.chord.tone_name(4)) == ("V13", "G13", "thirteenth")
    reduction = reduce(score, "chords", corrections=corrections)
    assert {pitch % 12 for pitch in chords_in(reduction.reduced)[6]} == {7, 11, 2, 5}
    Project(reduction).save(tmp_path / "study.particella")
    assert open_project(tmp_path / "study.particella").reduction.corrections == corrections


@pytest.mark.parametrize("text", ["VI", "V/ii", "ii6", "iv/IV"])
def test_a_retyped_numeral_stands_as_typed_and_the_others_stay(found, text):
    corrected = harmony(found.score, editing.retyped(found, 1, text))
    assert [span.figure for span in corrected.chords] == ["I", text, *CADENCE_FIGURES[2:]]
    assert [span.is_corrected for span in corrected.chords] == [index == 1 for index in range(8)]
    assert not editing.reverted(corrected, BAR, 2 * BAR)


def test_a_retyped_key_renames_its_chords_even_those_that_were_typed(found):
    typed = harmony(found.score, editing.retyped(found, 0, "I"))
    in_g = harmony(found.score, editing.key_retyped(typed, 0, "G"))
    assert [span.figure for span in in_g.chords[:4]] == ["IV", "bVII", "V65", "I"]


def test_a_key_typed_before_a_chord_holds_from_there(found):
    corrected = harmony(found.score, editing.retyped(found, 6, "F: V7/V"))
    assert [(span.start_tick, span.name) for span in corrected.keys] == [(0, "C major"), (6 * BAR, "F major")]


def test_a_boundary_moves_to_any_tick_within_its_chords(found):
    assert harmony(found.score, editing.moved(found, 1, BAR + 120)).edge_ticks[:3].tolist() == [
        0,
        BAR + 120,
        2 * BAR,
    ]
    with pytest.raises(ParticellaError, match="boundary"):
        editing.moved(found, 1, 2 * BAR)


def test_corrections_reach_the_reduction_its_provenance_and_its_project(tmp_path):
    reduce(block_chords(), "original").save(tmp_path / "piece.mid")
    score = read(tmp_path / "piece.mid")
    corrections = editing.retyped(harmony(score), 6, "V")
    reduction = reduce(score, "chords", corrections=corrections)
    assert {pitch % 12 for pitch in chords_in(reduction.reduced)[6]} == {7, 11, 2}
    assert reduction.provenance["corrections"]["chords"][0]["notes"] == "G B D"
    assert len(reduction.provenance["harmony_model_sha256"]) == 64

    path = tmp_path / "study.particella"
    Project(reduction).save(path)
    assert open_project(path).reduction.corrections == corrections
    path.write_text(path.read_text("utf-8").replace("G B D", "G B X"), "utf-8")
    with pytest.raises(ParticellaError, match="notes must be a chord"):
        open_project(path)


def test_corrections_beyond_the_end_of_the_piece_are_ignored(found):
    opening = found.score.select(found.score.onset_ticks < 4 * BAR)
    assert not any(span.is_corrected for span in harmony(opening, editing.retyped(found, 6, "iii")).chords)
