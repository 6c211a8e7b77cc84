from dataclasses import replace

import numpy as np
import pytest

from particella.core import ParticellaError, Score, motif, read
from particella.core.analysis.motifs import finding, tracing
from particella.core.analysis.motifs.labelling import motif_labels
from particella.core.model.signs import Sign
from particella.core.model.voice import Voice
from particella.core.support.errors import Cancelled
from tests.support.corpora import CORPORA, needs_corpora
from tests.support.motifs import FUGUES, MOTTO, line, piece, write_piece

SUBJECT, RHYTHM = [60, 67, 65, 64, 62, 64, 60], [1, 1.5, 0.5, 0.5, 0.5, 1, 1]
TYPED = "C4 G4:1.5 F4:0.5 E4:0.5 D4:0.5 E4 C4"


def subject(start, pitches=SUBJECT, rhythm=RHYTHM, up=0, voice=0):
    return line(start, np.add(pitches, up), rhythm, voice)


def places(found):
    return [(each.start_quarter, each.kind) for each in found]


def test_a_motif_is_found_in_any_voice_key_and_mode():
    in_minor = [60, 67, 65, 63, 62, 63, 60]
    score = piece(subject(0), subject(8, up=-17, voice=1), subject(16, in_minor, up=2))
    found = motif(score, TYPED)
    assert places(found) == [(0, "exact"), (8, "exact"), (16, "tonal")]
    assert [(each.bar, each.voices, each.transposition) for each in found] == [
        (1, (0,), 0),
        (3, (1,), -17),
        (5, (0,), 2),
    ]
    assert (found[0].end_quarter, found[0].distance) == (sum(RHYTHM), 0)


def test_a_tonal_answer_turns_the_fifth_into_a_fourth():
    answer = [67, 72, 72, 71, 69, 71, 67]
    assert [each.start_quarter for each in motif(piece(subject(0), subject(8, answer)), TYPED)] == [0, 8]


@pytest.mark.parametrize(
    ("pitches", "rhythm"),
    [
        ([60, 67, 65, 64, 64, 60], [1, 1.5, 0.5, 1, 1, 1]),  # a note is left out
        ([60, 64, 67, 65, 64, 62, 64, 60], [0.5, 0.5, 1.5, 0.5, 0.5, 0.5, 1, 1]),  # the leap is filled
        ([60, 72, 71, 69, 67, 69, 60], RHYTHM),  # its leaps are wider
    ],
)
def test_a_varied_statement_is_found(pitches, rhythm):
    found = motif(piece(subject(0), subject(8, pitches, rhythm)), TYPED)
    assert [each.start_quarter for each in found] == [0, 8] and found[1].distance > 0


def test_scales_and_chords_do_not_state_a_motif_by_accident():
    scales = line(8, np.tile([60, 62, 64, 65, 67, 69, 71, 72, 71, 69, 67, 65, 64, 62], 4), [0.5] * 56)
    chords = [line(40, [pitch] * 32, [0.5] * 32) for pitch in (60, 62, 64, 65, 67)]
    assert places(motif(piece(subject(0), scales, *chords), TYPED)) == [(0, "exact")]


def test_doublings_are_one_occurrence_without_the_voice_that_touches_it_in_passing():
    score = piece(subject(0), subject(0, voice=1), subject(0, up=-12, voice=2), line(0, [60], [4], voice=3))
    [found] = motif(score, TYPED)
    assert found.voices == (0, 1, 2) and len(found.notes) == 3 * len(SUBJECT)


def test_a_motif_is_followed_through_chords_in_one_voice():
    under = [line(8, [pitch] * len(RHYTHM), RHYTHM) for pitch in (52, 55)]
    score = piece(subject(0), subject(8), *under)
    assert score.pitch[motif(score, TYPED)[1].notes].tolist() == SUBJECT


def test_entries_in_stretto_are_each_counted():
    score = piece(subject(0), subject(2, up=-5, voice=1))
    assert places(motif(score, TYPED)) == [(0, "exact"), (2, "exact")]


@pytest.mark.parametrize(
    ("option", "pitches", "stretch", "kind"),
    [
        ("inverted", 120 - np.array(SUBJECT), 1, "inverted"),
        ("augmented", SUBJECT, 2, "augmented"),
        ("augmented", SUBJECT, 0.5, "diminished"),
        ("rhythm", [60] * 7, 1, "rhythm"),
    ],
)
def test_other_forms_are_found_only_on_request(option, pitches, stretch, kind):
    score = piece(subject(0), subject(8, pitches, np.multiply(RHYTHM, stretch)))
    assert places(motif(score, TYPED)) == [(0, "exact")]
    assert places(motif(score, TYPED, **{option: True})) == [(0, "exact"), (8, kind)]


def test_typed_selected_and_read_motifs_agree_whatever_the_unit_and_the_octave():
    score = piece(subject(0), subject(8, up=5), line(0, [36, 43], [4, 4], voice=1))
    first = np.flatnonzero(score.onset_ticks < 6 * 480)  # with the bass, as a box would take it
    queries = TYPED, "C:2 G:3 F E D E:2 C:2", "C G F E D E C", first, piece(subject(0, up=1))
    for query in queries:
        assert places(motif(score, query)) == [(0, "exact"), (8, "exact")]


def test_a_motif_typed_in_other_note_values_is_found_though_no_statement_is_close():
    wider = [60, 67, 65, 64, 62, 67, 55]
    score = piece(*(subject(16 * turn, wider, np.multiply(RHYTHM, 2)) for turn in range(2)))
    assert places(motif(score, TYPED)) == [(0, "varied"), (16, "varied")]


def test_the_selected_notes_are_an_occurrence_though_an_earlier_one_overlaps_them():
    score = piece(line(0, [60, 62, 64] * 4, [4 / 3] * 12))
    assert np.arange(3, 9).tolist() in [each.notes.tolist() for each in motif(score, np.arange(3, 9))]


def test_a_flood_of_loose_likenesses_is_left_out_but_a_few_are_kept():
    loose = [60, 72, 71, 69, 67, 69, 60]
    for count, expected in ((3, 4), (30, 1)):
        score = piece(subject(0), *(subject(8 * turn, loose) for turn in range(1, count + 1)))
        assert len(motif(score, TYPED)) == expected


def test_a_loose_likeness_counts_only_in_a_sequence_with_a_sure_statement():
    loose = [60, 67, 62, 64, 65, 67, 60]
    in_a_row = piece(subject(0), subject(8, loose), subject(16, loose, up=2))
    assert places(motif(in_a_row, TYPED)) == [(0, "exact"), (8, "varied"), (16, "varied")]
    assert places(motif(piece(subject(0), subject(32, loose)), TYPED)) == [(0, "exact")]


def test_a_long_motif_is_found_in_note_values_that_are_rare_in_the_piece():
    common = [line(20 * turn, [40] * 20, [turn / 8] * 20, voice=1) for turn in range(1, 8)]
    score = piece(line(0, [60, 62, 64, 65, 67, 66, 67, 72, 71, 69], [1 / 3] * 10), *common)
    assert places(motif(score, "C4:1 D4 E4 F4 G4 F#4 G4 C5 B4 A4")) == [(0, "exact")]


def test_a_rhythm_alone_is_found_in_other_note_values_than_were_typed():
    score = piece(line(0, [60] * 7, np.multiply(RHYTHM, 0.5)))
    assert places(motif(score, TYPED, rhythm=True)) == [(0, "rhythm")]


def test_a_midi_file_with_no_metre_is_not_held_to_bars_of_four(tmp_path):
    in_threes = [line(3 * bar, [60, 62, 60], [0.5, 0.5, 2]) for bar in range(4)]
    assert [
        each.distance for each in motif(write_piece(tmp_path / "waltz.mid", *in_threes), "C4:1 D4 C4")
    ] == [0] * 4


def test_three_notes_are_enough():
    score = piece(line(0, [72, 65, 65], [0.75, 0.25, 2]), line(4, [75, 68, 68], [0.75, 0.25, 2]))
    assert len(motif(score, "C5:3 F4 F4")) == 2


def test_repeated_notes_in_shorthand_count_as_written_out():
    score = piece(line(0.5, [67, 67, 67, 63], [0.5, 0.5, 0.5, 2]), line(4.5, [65, 62], [1.5, 2]))
    score = replace(score, strikes=np.array([1, 1, 1, 1, 3, 1]))
    assert places(motif(score, MOTTO)) == [(0.5, "exact"), (4.5, "tonal")]


def test_a_grace_note_neither_joins_a_motif_nor_breaks_it():
    score = piece(subject(0), subject(8), line(1, [69], [0]))
    score = replace(score, signs=np.where(score.end_ticks == score.onset_ticks, int(Sign.GRACE), 0))
    assert places(motif(score, np.arange(8))) == [(0, "exact"), (8, "exact")]


def test_uneven_playing_is_allowed_for():
    random = np.random.default_rng(1)
    played = [subject(8.13 * turn, rhythm=RHYTHM * random.uniform(0.85, 1.15, 7)) for turn in range(5)]
    assert len(motif(piece(*played), TYPED)) == 5


def test_the_result_is_the_same_when_a_long_piece_is_traced_in_parts(monkeypatch):
    score = piece(*(subject(8 * turn, up=turn) for turn in range(6)))
    monkeypatch.setattr(tracing, "STARTS_AT_ONCE", 5)
    assert places(motif(score, TYPED)) == [(8 * turn, "exact") for turn in range(6)]


def test_pieces_with_nothing_to_find_give_nothing():
    drums = replace(piece(subject(0)), voices=(Voice(1, 9, is_drum=True),))
    empty = Score.from_notes(onset_ticks=[], end_ticks=[], pitch=[])
    for score in (drums, empty, piece(line(0, [60], [1])), piece(line(0, [60] * 9, [1] * 9))):
        assert motif(score, TYPED, inverted=True, augmented=True) == []


@pytest.mark.parametrize(
    ("query", "options", "cause"),
    [
        ("C D", {}, "3 to 60 notes in a row, and this has 2"),
        ([], {}, "this has 0"),
        ([0, 99], {}, "indices or a mask"),
        ("C D E", {"rhythm": True}, "give it lengths"),
    ],
)
def test_what_is_no_motif_is_refused_with_its_cause(query, options, cause):
    with pytest.raises(ParticellaError, match=cause):
        motif(piece(subject(0)), query, **options)


def test_too_large_a_piece_is_refused(monkeypatch):
    monkeypatch.setattr(finding, "MAX_PIECE_NOTES", 6)
    with pytest.raises(ParticellaError, match="up to 6 notes, and this has 7"):
        motif(piece(subject(0)), TYPED)


def test_progress_can_cancel():
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        motif(piece(subject(0)), TYPED, progress=cancel)


@needs_corpora
def test_the_motto_of_beethovens_fifth_is_everywhere_from_bar_1():
    score = read(CORPORA / "notation/orchestra/Beethoven_Op.67_1.mxl")
    found = motif(score, MOTTO)
    assert len(found) >= 200 and [each.bar for each in found[:5]] == [1, 3, 6, 7, 8]
    assert {38, 39, 40, 42, 43} <= {each.bar for each in found}  # varied, in the climb to the second subject
    opening = motif(score, f"{MOTTO} F4 F4 F4 D4:4")[0]
    assert (opening.start_quarter, opening.end_quarter, opening.kind) == (0.5, 10, "exact")  # bars 1 to 5


@needs_corpora
def test_a_fugue_gives_the_entries_of_its_subject():
    notes, bars = FUGUES["Bach_Fugue_bwv_863"]
    assert [each.bar for each in motif(CORPORA / "piano/Bach_Fugue_bwv_863.mxl", notes)] == bars


def test_the_labels_of_a_stretto_stay_clear_of_each_other_and_name_an_inversion():
    score = piece(subject(0), subject(4, up=-12, voice=1), subject(16, [120 - pitch for pitch in SUBJECT]))
    labels = motif_labels(score, motif(score, TYPED, inverted=True), "S")
    assert [one.text for one in labels] == ["S", "S", "S inv."]
    quarters = score.timeline.quarters([one.ticks(score) for one in labels])
    assert quarters.tolist() == [[0, 4], [4, 10], [16, 22]]
