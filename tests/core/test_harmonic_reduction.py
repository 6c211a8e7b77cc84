"""The preset `chords`, the measure `chord_tone`, and harmony in exports."""

import csv
import io

import numpy as np
import pytest

from particella.app.main import main
from particella.core import ExportOptions, Recipe, harmony, read, reduce, save_harmony
from particella.core.analysis.harmony import editing
from particella.core.analysis.harmony.broken_chords import with_broken_chords
from particella.core.analysis.harmony.chords import (
    ESTIMATED_QUALITIES,
    EXTENDED_QUALITIES,
    Chord,
    Key,
    name_of,
    pitch_class_of,
)
from particella.core.analysis.harmony.numerals import figure_of, shown
from particella.core.analysis.harmony.typed import parse_chord
from particella.core.model.score import Score
from particella.core.model.voice import Voice
from particella.core.reduction.explain import explain, explain_reduced
from tests.support.corpora import CORPORA, needs_corpora
from tests.support.exports import kern, tree_of
from tests.support.harmony import (
    BAR,
    CADENCE,
    CADENCE_FIGURES,
    PRELUDE,
    QUARTER,
    block_chords,
    chords_in,
    prelude,
    random_notes,
)

CHORD_TONES = Recipe(skyline=False, thresholds={"chord_tone": 0.5})
EVERY_CHORD = [
    Chord(root, quality, inversion)
    for root in range(-5, 7)
    for quality in (*ESTIMATED_QUALITIES, *EXTENDED_QUALITIES)
    for inversion in range(len(quality.basses))
]


def test_bachs_prelude_becomes_its_block_chords():
    reduced = reduce(prelude(), "chords").reduced
    assert chords_in(reduced) == PRELUDE


@needs_corpora
def test_each_repeated_figure_of_the_whole_prelude_is_one_block_over_its_real_bass():
    score = read(CORPORA / "harmony" / "prelude-WTC1-01.mid")
    reduction = reduce(score, "chords")
    blocks, bar_of_note = chords_in(reduction.reduced), score.bars.index_at(score.onset_ticks)
    for bar in (8, 16, 21, 26, 27):
        assert blocks[bar - 1] == tuple(np.unique(score.pitch[bar_of_note == bar - 1]))


def test_a_suspension_in_a_repeated_figure_has_its_own_block():
    chords = [*PRELUDE[:4], (43, 50, 55, 60, 65), (43, 50, 55, 59, 65), (48, 52, 55, 60, 64)]
    assert chords_in(reduce(prelude(chords), "chords").reduced) == chords


@pytest.mark.parametrize("figure", [[60, 67, 66, 67], [67, 60, 66, 60]])
def test_a_neighbour_note_in_a_repeated_figure_is_left_to_the_analysis(figure):
    onsets = np.arange(32) * QUARTER // 2
    score = Score.from_notes(onset_ticks=onsets, end_ticks=onsets + QUARTER // 2, pitch=figure * 8)
    assert with_broken_chords(harmony(score))[1] == {}


@pytest.mark.parametrize("threshold", [0, 1])
def test_no_block_chord_is_tied_across_a_repeat_sign(threshold):
    score = kern(
        "1e+g+cc | 1d+g+b | 1e+g+cc :|!|: 1e+g+cc | 1d+g+b | 1e+g+cc", "1C | 1G | 1C :|!|: 1C | 1G | 1C"
    )
    fourth_bar = tree_of(reduce(score, "chords", threshold)).find("part/measure[@number='4']")
    assert fourth_bar.find("note/pitch") is not None and fourth_bar.find(".//tie[@type='stop']") is None
    assert "I" in map(str.strip, fourth_bar.itertext())


def test_block_chords_from_midi_are_spelt_as_their_numerals_say():
    score = block_chords([*CADENCE[:4], (51, 57, 60, 66), *CADENCE[4:]])
    corrections = editing.retyped(harmony(score), 4, "C: viio42/V")
    flat = reduce(score, "chords", corrections=corrections).reduced
    sharp = reduce(score, "chords", corrections=editing.retyped(harmony(score), 4, "C: viio7/iii")).reduced
    assert [name_of(one.spelling[one.pitch == 51][0]) for one in (flat, sharp)] == ["Eb", "D#"]


def test_an_excerpt_names_the_block_chord_that_is_held_into_it():
    reduction = reduce(block_chords(), "chords", 1)
    assert BAR not in reduction.reduced.onset_ticks
    assert "I" in map(str.strip, tree_of(reduction, bars=(2, 2)).find("part").itertext())


def test_a_chorale_in_block_chords_is_left_as_it_is():
    assert chords_in(reduce(block_chords(), "chords").reduced) == CADENCE


def test_the_slider_removes_whole_chords_and_the_others_are_held_through():
    score, counts = block_chords(), []
    for threshold in (0, 0.5, 1):
        reduced = reduce(score, "chords", threshold).reduced
        chords = chords_in(reduced)
        assert set(chords) <= set(CADENCE) and (chords[0], chords[-1]) == (CADENCE[0], CADENCE[-1])
        assert np.unique(reduced.end_ticks).tolist() == [*np.unique(reduced.onset_ticks)[1:], 8 * BAR]
        counts.append(len(chords))
    assert counts[0] > counts[1] > counts[2]


@pytest.mark.parametrize("seed", range(4))
def test_any_notes_can_be_arranged_pinned_and_explained(seed):
    score = random_notes(60, seed)
    pins = np.random.default_rng(seed).choice([-1, 0, 1], len(score), p=[0.1, 0.85, 0.05])
    reduction = reduce(score, "chords", seed / 3, pins)
    source = reduction.arrangement.source
    assert ((reduction.reduced.pitch - score.pitch[source]) % 12 == 0).all()
    assert reduction.kept[pins == 1].all() and not (pins[source] == -1).any()
    assert all(explain(reduction, note).sentence for note in range(len(score)))
    assert all(explain_reduced(reduction, note).sentence for note in range(len(source)))


def test_drums_alone_reduce_to_nothing():
    drums = block_chords(voices=(Voice(track=1, channel=9, is_drum=True),))
    assert not len(reduce(drums, "chords").reduced) and not reduce(drums, CHORD_TONES).kept.any()


@pytest.mark.parametrize(
    ("tune", "kind"),
    [
        ((74, 76, 77, 77), "a passing note"),
        ((74, 76, 74, 74), "a neighbour note"),
        ((79, 76, 77, 74), "an appoggiatura"),
    ],
)
def test_a_non_chord_tone_is_removed_and_named(tune, kind):
    chords, onsets = block_chords([chord[:3] for chord in CADENCE]), 6 * BAR + QUARTER // 2 * np.arange(4)
    score = Score.from_notes(
        onset_ticks=[*chords.onset_ticks, *onsets],
        end_ticks=[*chords.end_ticks, *onsets + QUARTER // 2],
        pitch=[*chords.pitch, *tune],
        voice=[0] * len(chords) + [1] * 4,
        voices=(Voice(track=1, channel=0), Voice(track=2, channel=1)),
    )
    reduction = reduce(score, CHORD_TONES)
    [removed] = np.flatnonzero(~reduction.kept)
    assert score.pitch[removed] == 76
    assert f"{kind} over V7" in explain(reduction, removed).sentence


@pytest.mark.parametrize(
    ("preset", "style", "shown"),
    [
        ("chords", None, ["V65/V"]),
        ("chords", "none", []),
        ("original", None, []),
        ("original", "symbols", ["D7/F♯"]),
    ],
)
def test_notation_shows_the_chords_as_asked(tmp_path, preset, style, shown):
    reduce(block_chords(), preset).save(tmp_path / "out.musicxml", ExportOptions(harmony=style))
    text = (tmp_path / "out.musicxml").read_text("utf-8")
    assert [label for label in ("V65/V", "D7/F♯") if label in text] == shown


def test_only_the_chords_that_are_left_are_named(tmp_path):
    reduce(block_chords(), "chords", 1).save(tmp_path / "out.musicxml")
    text = (tmp_path / "out.musicxml").read_text("utf-8")
    assert ">I<" in text and "V65/V" not in text


def test_the_command_prints_a_row_for_each_chord_of_a_file_or_a_folder(tmp_path, capsys):
    reduce(block_chords(), "original").save(tmp_path / "piece.mid")
    for arguments in ([str(tmp_path / "piece.mid")], [str(tmp_path), "--jobs", "1"]):
        assert main(["harmony", *arguments]) == 0
        rows = list(csv.reader(io.StringIO(capsys.readouterr().out)))
        assert [row[7] for row in rows] == ["figure", *CADENCE_FIGURES]
        assert rows[3][:11] == [
            "piece.mid",
            "8",
            "12",
            "C major",
            "2",
            "6",
            "0 2 6 9",
            "V65/V",
            "3",
            "1",
            "D7/F#",
        ]


def test_roman_text_counts_an_upbeat_in_dotted_beats(tmp_path):
    tune = "X:1\nT:Jig\nM:6/8\nL:1/8\nK:G\n[G,DGB]3|[C,EGc]3 [D,CFA]3|[G,B,DG]6|]\n"
    (tmp_path / "jig.abc").write_text(tune, "utf-8")
    save_harmony(harmony(read(tmp_path / "jig.abc")), tmp_path / "jig.rntxt")
    lines = (tmp_path / "jig.rntxt").read_text("utf-8").splitlines()
    assert lines[-4:] == ["Time Signature: 6/8", "m0 b2 G: I", "m1 IV b2 V7", "m2 I"]


def figures_in(key):
    for text in ("bVII7", "I9", "IV9", "I7sus4"):
        chord = parse_chord(text, key)
        yield chord.typed_figure, chord
    for chord in EVERY_CHORD:
        for step in (-1, -5, 2):
            yield figure_of(chord, key, Chord(chord.root + step, ESTIMATED_QUALITIES[step == -5])), chord


@pytest.mark.parametrize("key", [Key(0, False), Key(3, True)], ids=str)
def test_every_figure_can_be_typed_back(key):
    for figure, chord in figures_in(key):
        typed = parse_chord(figure, key)
        assert parse_chord(shown(figure), key) == typed
        assert (typed.pitch_classes, typed.inversion) == (chord.pitch_classes, chord.inversion), figure


@pytest.mark.parametrize("key", [Key(0, False), Key(3, True)], ids=str)
def test_music21_reads_every_figure_as_the_same_chord(key):
    roman = pytest.importorskip("music21.roman")
    as_in_roman_text = dict.fromkeys(("sixthMinor", "seventhMinor"), roman.Minor67Default.CAUTIONARY)
    for figure, chord in dict(figures_in(key)).items():
        theirs = roman.RomanNumeral(figure, key.letter, **as_in_roman_text)
        assert set(theirs.pitchClasses) == set(chord.pitch_classes), figure
        assert theirs.bass().pitchClass == pitch_class_of(chord.bass), figure
