from dataclasses import replace

import pytest

from particella.core import Score
from particella.core.model.titles import Heading, Listed, distinct_titles, heading_of
from particella.core.support.namesakes import told_apart

NOTE = Score.from_notes(onset_ticks=[0], end_ticks=[480], pitch=[60])


@pytest.mark.parametrize(
    "title",
    ["Track 0", "untitled", "Tempo Track", "Sequence-1", "  ", "---", r"C:\SONGS\A", "lied.mid", "Spur 1"],
)
def test_what_a_sequencer_calls_a_track_is_no_title(title):
    assert heading_of(replace(NOTE, title=title)).title == ""


@pytest.mark.parametrize(
    "title", ["Piano Sonata", "Song without Words", "3 off", "冬の旅", "New World", "1812"]
)
def test_a_real_title_stays(title):
    assert heading_of(replace(NOTE, title=title)).title == title


def test_the_songs_of_a_cycle_differ_from_their_first_letters_and_equal_titles_get_their_files():
    titles = ["Winterreise: Gute Nacht", "Winterreise: Rast", "Winterreise", "Winterreise", ""]
    pieces = [Listed(f"lc{place}.mxl", Heading(title, "Schubert")) for place, title in enumerate(titles)]
    assert distinct_titles(pieces) == [
        "Gute Nacht (Winterreise)",
        "Rast (Winterreise)",
        "Winterreise, lc2.mxl",
        "Winterreise, lc3.mxl",
        "lc4.mxl",
    ]


def test_composers_are_named_where_they_differ_and_the_work_where_there_are_several():
    sections = [Listed("a.krn", Heading("Air", "Handel"), part) for part in ("Theme", "Double")]
    assert distinct_titles(sections) == ["Theme", "Double"]
    other = Listed("b.krn", Heading("Air", "Bach"))
    assert distinct_titles([*sections, other]) == ["Air, Handel, Theme", "Air, Handel, Double", "Air, Bach"]


def test_a_number_that_tells_namesakes_apart_is_not_one_that_another_name_has():
    assert told_apart(["Lied", "Lied", "Lied (2)"]) == ["Lied", "Lied (3)", "Lied (2)"]
