"""What the reduced score prints where notes were removed. Rests follow the usual rules of engraving."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from particella.core import excerpt, read, reduce
from particella.resources import EXAMPLES
from tests.support.exports import exported, kern, notes_of, read_back, read_kern, spelt_out, tree_of, without

SYMPHONY = read(EXAMPLES / "beethoven-5.krn")


def texts(tree, path):
    return [found.text for found in tree.iterfind(f".//{path}")]


def kinds(tree, path):
    return [found.get("type") for found in tree.iterfind(f".//{path}")]


def dynamics(tree):
    return [
        (bar.get("number"), mark.tag)
        for bar in tree.iter("measure")
        for mark in bar.iterfind(".//dynamics/*")
    ]


@pytest.mark.parametrize(
    ("metre", "music", "removed", "expected"),
    [
        ("4/4", "4c 4d 4e 4f", [1, 2, 3], "C4/quarter r/quarter r/half"),
        ("4/4", "4c 4d 4e 4f", [1, 2], "C4/quarter r/quarter r/quarter F4/quarter"),
        ("4/4", "8r 8c 4d 2e", [0, 1], "r/half E4/half"),
        ("3/4", "4c 4d 4e", [1, 2], "C4/quarter r/quarter r/quarter"),
        ("6/8", "8c 8d 8e 8f 8g 8a", [1, 2, 3, 4, 5], "C4/eighth r/eighth r/eighth r/quarter."),
        ("2/4", "4c 4d | 2e", [0, 1], "R E4/half"),
        ("2/4", "12c 12d 12e 4f", [0, 1, 2], "r/quarter F4/quarter"),
        ("2/4", "12c 12d 12e 4f", [0, 1], "r/quarter E4/eighth F4/quarter"),
        ("2/4", "4c+4e+4g 4f", [0, 2], "E4/quarter F4/quarter"),
    ],
)
def test_removed_notes_become_rests_that_show_the_beats(metre, music, removed, expected):
    assert spelt_out(tree_of(without(kern(music, opening=f"*M{metre}"), *removed))) == expected


def test_a_beam_is_cut_to_the_neighbours_that_stay():
    tree = tree_of(without(kern("8cL 8d 8e 8fJ 2g"), 1))
    assert [note.findtext("beam") for note in tree.iter("note")] == [None, None, "begin", "end", None]


def test_a_tuplet_keeps_its_bracket_around_a_rest():
    notes = list(tree_of(without(kern("12cL 12d 12eJ 4f 2g"), 0)).iter("note"))
    assert [kinds(note, "tuplet") for note in notes[:3]] == [["start"], [], ["stop"]]


def test_the_next_note_takes_the_accidental_of_a_removed_one():
    score = kern("4f# 4f# 4f 4f")
    assert [note.findtext("accidental") for note in tree_of(without(score)).iter("note")][:2] == [
        "sharp",
        None,
    ]
    assert [note.findtext("accidental") for note in tree_of(without(score, 0)).iter("note")][1] == "sharp"


def test_a_slur_shrinks_to_the_notes_that_stay_and_goes_with_the_last_but_one():
    score = kern("(4c 4d 4e 4f)")
    assert [kinds(note, "slur") for note in tree_of(without(score, 0, 3)).iter("note")] == [
        [],
        ["start"],
        ["stop"],
        [],
    ]
    assert not kinds(tree_of(without(score, 0, 1, 3)), "slur")


def test_a_slur_goes_with_most_of_its_notes():
    alberti = kern("(8C 8G 8E 8G 8C 8G 8E 8G)")
    assert not kinds(tree_of(without(alberti, 1, 2, 3, 5, 6, 7)), "slur")


def test_a_fermata_outlasts_its_note():
    notes = list(tree_of(without(kern("2c 2d;"), 1)).iter("note"))
    assert notes[1].find("rest") is not None and notes[1].find(".//fermata") is not None


def test_a_fermata_on_any_note_of_a_chord_is_the_chords():
    score = read_kern("**kern\n*M2/4\n=1\n2c 2e 2g;\n*-")
    assert tree_of(without(score, *np.flatnonzero(score.pitch == 64))).find(".//fermata") is not None


def test_layers_that_no_longer_overlap_become_one():
    text = "**kern\n*M2/4\n=1\n*^\n4g\t4c\n4a\t4d\n*v\t*v\n*-"
    score = read_kern(text)
    removed = np.flatnonzero(np.isin(score.pitch, (60, 69)))
    tree = tree_of(without(score, *removed))
    assert spelt_out(tree) == "G4/quarter D4/quarter" and set(texts(tree, "voice")) == {"1"}


def test_a_staff_that_is_silent_throughout_is_left_out():
    is_removed = SYMPHONY.voice != 2
    assert texts(tree_of(without(SYMPHONY, *np.flatnonzero(is_removed))), "part-name") == ["Violin 1"]


def test_the_dynamic_of_a_removed_passage_waits_for_the_next_entry():
    bars = SYMPHONY.bars.locate(SYMPHONY.onset_ticks)[0]
    is_kept = (SYMPHONY.voice == 2) & (bars >= 12) & (bars <= 17)  # ff in bar 1, p in 8, f in 19
    tree = tree_of(without(SYMPHONY, *np.flatnonzero(~is_kept)))
    assert dynamics(tree) == [("12", "p")]
    assert [text.strip() for text in texts(tree, "words")] == ["Allegro con brio"]


def test_a_syllable_stays_with_its_note_and_loses_a_hyphen_that_leads_nowhere():
    score = read_kern("**kern\t**text\n*M3/4\t*\n4c\tGu-\n4d\t-te\n4e\tNacht\n*-\t*-")
    tree = tree_of(without(score, 1))
    assert texts(tree, "lyric/text") == ["Gu", "Nacht"] and texts(tree, "syllabic") == ["single", "single"]


def test_a_range_carries_in_clef_key_metre_transposition_and_ties():
    tree = tree_of(without(SYMPHONY), bars=(5, 8))
    clarinets, *_, basses = tree.iter("part")
    assert [bar.get("number") for bar in clarinets] == ["5", "6", "7", "8"]
    assert texts(clarinets, "fifths") == ["-1"] and texts(clarinets, "chromatic") == ["-2"]
    assert spelt_out(clarinets[0]) == "E4/half" and kinds(clarinets, "tie") == ["stop"]  # it sounds as D4
    assert texts(basses, "sign") == ["F"] and texts(basses, "beats") == ["2"]
    assert texts(basses, "octave-change") == ["-1"]


def test_an_excerpt_is_written_as_its_range_is():
    part = tree_of(without(excerpt(SYMPHONY, (9, 14))))
    assert spelt_out(part) == spelt_out(tree_of(without(SYMPHONY), bars=(9, 14)))


def test_repeat_signs_stay_unless_the_repeats_were_played_out():
    music = "1c | 1d :|! 1e"
    assert len(tree_of(without(kern(music))).findall(".//repeat")) == 1
    tree = tree_of(without(kern(music, repeats=True), 2))
    assert spelt_out(tree) == "C4/whole D4/whole R D4/whole E4/whole" and not tree.findall(".//repeat")
    assert [bar.get("number") for bar in tree.iter("measure")] == ["1", "2", "1", "2", "3"]


def test_grey_marks_exactly_the_removed_notes_and_all_their_tied_heads():
    tree = tree_of(without(kern("2c [2d | 2d] 2e"), 1), grey=True)
    assert ["color" in note.attrib for note in tree.iter("note")] == [False, True, True, False]


@pytest.mark.parametrize(
    "change",
    [
        lambda score: {"pitch": score.pitch + 12},
        lambda score: {"end_ticks": (score.onset_ticks + score.end_ticks) // 2},
        lambda score: {"onset_ticks": score.onset_ticks + 240, "end_ticks": score.end_ticks + 240},
    ],
    ids=["pitch", "shorter", "later"],
)
def test_columns_that_a_script_changed_are_what_is_written(change):
    score = kern("4c 4d- [2e | 2e] 4f# 4r")
    changed = replace(score, **change(score))
    assert notes_of(read_back(exported(reduce(changed, "original")))) == notes_of(changed)


@settings(max_examples=20)
@given(st.sets(st.integers(0, len(SYMPHONY) - 1), max_size=len(SYMPHONY) - 1))
def test_any_reduction_adds_up_and_reads_back_as_its_kept_notes(removed):
    reduction = without(SYMPHONY, *removed)
    tree_of(reduction)
    assert notes_of(read_back(exported(reduction))) == notes_of(reduction.reduced)
