"""Engraved systems: what a view can draw, recolour and find in them."""

import os
import threading
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from particella.core import ParticellaError, read, reduce
from particella.core.engraving.drawing.ahead import worked_ahead
from particella.core.engraving.drawing.aligning import aligned
from particella.core.engraving.drawing.layout import Layout
from particella.core.engraving.drawing.lettering import Run, box_of_text, lettered
from particella.core.engraving.drawing.outlines import box_of, path_outline
from particella.core.engraving.drawing.pages import MARGIN, pages_of
from particella.core.engraving.drawing.shapes import Box
from particella.core.engraving.verovio_process import in_verovio_process
from particella.core.engraving.writing_down import written_between, written_score
from particella.core.engraving.written import Comment
from particella.core.formats.paper import paper_of
from particella.core.support.errors import Cancelled, no_progress
from particella.resources import EXAMPLES
from tests.support.exports import kern, read_kern

SYMPHONY = read(EXAMPLES / "beethoven-5.krn")
WIDTH = 100


@pytest.fixture(scope="module")
def layout():
    return Layout(written_score(SYMPHONY), WIDTH)


@pytest.fixture(scope="module")
def systems(layout):
    return [layout.engrave(index) for index in range(len(layout.systems))]


def only_system(written):
    return Layout(written, WIDTH).engrave(0)


def centres(system):
    return (system.head_boxes[:, :2] + system.head_boxes[:, 2:]) / 2


def test_the_systems_hold_every_bar_and_every_note(layout, systems):
    assert len(systems) > 1
    assert [bar.number for system in systems for bar in system.bars] == list(range(1, 25))
    assert set(np.concatenate([system.head_notes for system in systems])) == set(range(len(SYMPHONY)))
    assert [layout.system_at(system.bars[-1].start_tick) for system in systems] == list(range(len(systems)))


def test_a_notehead_is_found_as_its_note_in_its_own_bar(systems):
    for system in systems:
        for note, (x, y) in zip(system.head_notes, centres(system), strict=True):
            bar = next(bar for bar in system.bars if bar.box.left < x < bar.box.right)
            assert system.note_at(x, y) == note
            assert SYMPHONY.onset_ticks[note] < bar.end_tick and SYMPHONY.end_ticks[note] > bar.start_tick
    assert systems[0].note_at(0, 0) is None
    assert set(systems[0].notes_within(Box(0, 0, WIDTH, systems[0].height))) == set(systems[0].head_notes)


def test_a_head_stands_on_its_line_of_the_staff():
    system = only_system(written_score(kern("4e 4g 4b 4ff", opening="*clefG2 *M4/4")))
    assert system.bars[0].box.bottom - centres(system)[:, 1] == pytest.approx([0, 1, 2, 4], abs=0.05)


def test_an_ottava_moves_the_notes_of_every_layer_that_start_under_it():
    lines = [
        "**kern",
        "*clefG2",
        "*M2/4",
        "=1",
        "*^",
        "4ff\t4ee",
        "*8va\t*",
        "4fff\t4eee",
        "*X8va\t*",
        "*v\t*v",
        "*-",
    ]
    system = only_system(written_score(read_kern("\n".join(lines))))
    heights = system.bars[0].box.bottom - centres(system)[:, 1]
    assert sorted(heights) == pytest.approx([3.5, 3.5, 4, 4], abs=0.05)


def test_a_change_of_key_is_printed_only_on_the_staves_that_have_it():
    score = kern(
        "1c | *k[f#c#] *M3/4 2.c", "1c | *k[b-] *M3/4 2.d", "1c | * *M3/4 2.d", opening="*clefG2 *k[] *M4/4"
    )
    system = only_system(written_score(score))
    signs = Counter(shape.outline.glyph for shape in system.shapes)
    assert (signs["E262"], signs["E260"], signs["E083"]) == (2, 1, 3)  # SMuFL's sharp, flat and figure 3


def test_the_playhead_stands_at_the_notes_that_start():
    score = kern("4c 8d 8e 2f")
    system = only_system(written_score(score))
    xs = [system.x_at(tick) for tick in score.onset_ticks]
    assert xs == pytest.approx(system.head_boxes[np.argsort(system.head_notes), 0])
    assert [system.tick_at(x) for x in xs] == score.onset_ticks.tolist()


def test_a_beam_and_a_chord_turn_grey_only_with_all_their_notes():
    system = only_system(written_score(kern("8cL 8dJ 4r 4e+4g 4r")))

    def grey_shapes(*removed):
        is_grey = system.grey_owners(np.isin(np.arange(4), removed))
        return sum(is_grey[shape.owner] for shape in system.shapes)

    assert grey_shapes() == 0
    assert grey_shapes(1) == 2  # a head and its stem
    assert grey_shapes(0, 1) == 6  # two of each, a ledger line and the beam
    assert (grey_shapes(2), grey_shapes(2, 3)) == (1, 3)


def test_a_silent_staff_is_hidden_for_its_system():
    names = {text.text for text in only_system(written_between(SYMPHONY, None, span(6, 6))).texts}
    assert "Violin 2" in names and "Violin 1" not in names


def span(first, last):
    return tuple(SYMPHONY.bars.start_of([first - 1, last]).astype(int).tolist())


def test_a_tie_comes_into_a_range_and_leads_out_of_it():
    bassoons = SYMPHONY.select(SYMPHONY.voice == 1)
    system = only_system(written_between(bassoons, SYMPHONY, span(8, 8)))
    curves = [shape for shape in system.shapes if "C" in shape.outline.steps and not shape.outline.glyph]
    head = centres(system)[0, 0]
    assert sorted(curve.x + np.mean(curve.outline.points[::2]) > head for curve in curves) == [False, True]


@pytest.mark.parametrize("preset", ["main-line", "piano"])
def test_the_reduction_stands_under_the_same_notes_of_the_original(layout, systems, preset):
    reduced = reduce(SYMPHONY, preset).reduced
    above = systems[1]
    below = layout.engrave_under(1, above, written_score(reduced, SYMPHONY))
    assert [bar.box.right for bar in below.bars] == [bar.box.right for bar in above.bars]
    onsets = [tick for tick in reduced.onset_ticks[below.head_notes] if tick >= above.bars[1].start_tick]
    assert [below.x_at(tick) for tick in onsets] == pytest.approx(
        [above.x_at(tick) for tick in onsets], abs=0.3
    )


def test_a_sign_among_words_moves_with_them_when_a_system_is_spaced_anew(systems):
    system = systems[0]
    words, note, *_ = lettered([Run("Allegro ", 2), Run("\ueca5", 2)], system.moment_xs[1], 2)
    stretched = replace(system, moment_xs=system.moment_xs + np.linspace(0, 0.9, len(system.moment_xs)))
    moved = aligned(replace(system, texts=(words,), shapes=(note,)), stretched)
    assert moved.texts[0].x > words.x
    assert moved.shapes[0].x - moved.texts[0].x == pytest.approx(note.x - words.x)


def test_notes_that_the_model_would_crowd_keep_their_distance(systems):
    system = systems[0]
    crowded_xs = system.moment_xs.copy()
    crowded_xs[2] = crowded_xs[1] + 0.1
    moved = aligned(system, replace(system, moment_xs=crowded_xs))
    head_width = np.ptp(system.head_boxes[0, ::2])
    assert np.diff(moved.moment_xs).min() > head_width


def test_comments_stand_above_the_top_staff_and_in_rows_under_the_lowest():
    comments = [
        Comment(0, "a < b"),
        Comment(0, "I", 1),
        Comment(960, "V7", 1, is_doubtful=True),
        Comment(0, "T", 2),
    ]
    system = only_system(written_score(kern("2e 2d", "2C 2GG")).with_comments(comments))
    y = {text.text: text.y for text in system.texts}
    box = system.bars[0].box
    assert y["a < b"] < box.top < box.bottom < y["I"] == y["V"] == y["?"] < y["T"]
    assert box.bottom < y["7"] < y["V"]  # the figure is raised


def test_numerals_go_under_the_lyrics_which_stay_by_their_notes():
    song = written_score(read_kern("**kern\t**text\n*M4/4\t*\n=1\t=1\n2e\tsing-\n2d\t-ing\n*-\t*-\n"))
    plain = only_system(song)
    comments = [Comment(0, "I", 1), Comment(960, "V65", 1), Comment(0, "C:", 2)]
    system = only_system(song.with_comments(comments))
    box = {text.text: box_of_text(text) for text in system.texts}
    assert system.bars[0].box.bottom < box["sing"].top
    assert box["sing"].bottom < box["6"].top < box["I"].top < box["C:"].top

    def depths(one):
        """Of the syllable and of its hyphen, the lowest shape, under the staff."""
        syllable = next(text for text in one.texts if text.text == "sing")
        hyphen = max(box_of(shape).top for shape in one.shapes)
        return np.array([syllable.y, hyphen]) - one.bars[0].box.bottom

    assert depths(system) == pytest.approx(depths(plain), abs=1)


def test_a_short_label_gets_a_bracket_even_if_it_starts_during_a_note():
    written = written_score(kern("1e . . .", "4C 4D 4E 4F"))
    bare = only_system(written.with_comments([Comment(480, "x")]))
    bracketed = only_system(written.with_comments([Comment(480, "x", end_tick=1920)]))
    assert len(bracketed.shapes) > len(bare.shapes)


def test_labels_stand_clear_of_a_long_slur_and_of_each_other_with_the_shorter_inside():
    written = written_score(kern("(4ccc 4c 4c 4c | 4c 4c 4c 4c | 4c 4c 4c 4c | 4c 4c 4c 4ccc)"))
    edges = written.bar_edge_ticks.tolist()
    comments = [Comment(0, "theme", end_tick=edges[4]), Comment(edges[1], "motif", end_tick=edges[2])]
    bare, system = only_system(written), only_system(written.with_comments(comments))
    top_of_music = min(box_of(shape).top for shape in system.shapes[: len(bare.shapes)])
    bracket, dashes = map(box_of, system.shapes[len(bare.shapes) :])
    motif, theme = (box_of_text(text) for text in system.texts[len(bare.texts) :])
    assert 0 <= theme.top < dashes.bottom < theme.bottom < motif.top
    assert motif.bottom < bracket.top < bracket.bottom < top_of_music
    assert system.bars[1].box.left < bracket.left < bracket.right < system.bars[1].box.right


def test_a_long_label_is_named_again_on_each_later_system():
    written = written_score(kern(" | ".join(["4c 4d 4e 4f"] * 12)))
    layout = Layout(written.with_comments([Comment(0, "theme", end_tick=written.bar_edge_ticks[-1])]), WIDTH)
    assert [layout.engrave(index).texts[-1].text for index in (0, 1)] == ["theme", "(theme)"]


def test_stacked_words_keep_a_line_apart():
    comments = [Comment(0, "Violin (1)"), Comment(0, "Violin (2)")]
    system = only_system(written_score(kern("1e")).with_comments(comments))
    lower, upper = (text for text in system.texts if text.text.startswith("Violin"))
    assert abs(lower.y - upper.y) > 1.1 * lower.size


@pytest.mark.parametrize("staff_mm", [None, 9])
def test_eighteen_staves_fit_a_page(staff_mm):
    with pages_of(written_score(kern(*["4CC 4cc 4CC 4ccc"] * 18)), paper_of("a4", staff_mm)) as pages:
        (page,) = pages
    ((system, x, y, space),) = page.systems
    assert len(system.head_notes) == 72
    assert y + system.height * space <= 297 - MARGIN and x + system.width * space <= 210 - MARGIN + 0.01


def test_a_smooth_curve_mirrors_the_last_control_point():
    assert path_outline("M0 0c1 0 2 1 2 2s1 2 2 2", 1).points[8:] == (2, 3, 3, 4, 4, 4)


def test_a_crash_of_the_child_is_a_message_and_the_next_job_is_served():
    with pytest.raises(ParticellaError, match="Verovio failed"):
        in_verovio_process(os._exit, 1)
    assert in_verovio_process(os.getpid) == in_verovio_process(os.getpid) != os.getpid()


def test_a_cancelled_job_is_stopped_and_the_next_is_served():
    def cancel():
        raise Cancelled

    with pytest.raises(Cancelled):
        in_verovio_process(time.sleep, 3600, while_waiting=cancel)
    assert in_verovio_process(abs, -3) == 3


@pytest.mark.parametrize(("bar_count", "numbers"), [(4, []), (40, ["1", "2"])])
def test_pages_are_numbered_only_if_there_are_several(bar_count, numbers):
    tune = kern(" | ".join(["4CC 4cc 4CC 4ccc"] * bar_count))
    with pages_of(written_score(tune), paper_of("100x130", 5)) as pages:
        shown = [word.text for page in pages for word in page.words if word.text.isdecimal()]
    assert shown[:2] == numbers


def test_leaving_the_block_stops_the_job_at_work_and_starts_no_other():
    started, is_waiting = [], threading.Event()

    def endless(while_waiting):
        started.append("endless")
        is_waiting.set()
        while True:
            while_waiting()
            time.sleep(0.01)

    with worked_ahead([lambda _: "first", endless, lambda _: started.append("last")], no_progress) as results:
        assert next(results) == "first" and is_waiting.wait(60)
    assert started == ["endless"]
