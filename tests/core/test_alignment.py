from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from particella.core.formats.reading import read
from particella.core.model.sections import excerpt
from particella.core.similarity import alignment, form
from particella.core.similarity.distances import distances
from particella.core.similarity.match import match
from particella.core.similarity.streams import streams_of
from particella.core.similarity.trial import SKIP_COST
from tests.support import similarity_oracle as oracle
from tests.support.builders import QUARTER, make_score, tune
from tests.tools.make_variations import VARIATIONS

NOTE = st.tuples(st.integers(0, 15_000), st.integers(0, 2000), st.integers(24, 100), st.integers(0, 2))
PIECE = st.lists(NOTE, min_size=1, max_size=25).map(make_score)


def moved(score, up):
    return replace(score, pitch=score.pitch.astype(int) + up)


def wander(seed, count, key=0):
    """Quarter notes drawn from one major scale."""
    return (60 + key + np.random.default_rng(seed).choice([0, 0, 2, 4, 5, 7, 7, 9, 11], count)).tolist()


def example(name):
    return read(VARIATIONS / f"{name}.mid")


@given(st.lists(st.tuples(PIECE, st.integers(-24, 24)), min_size=2, max_size=3))
def test_transposing_pieces_changes_no_distance(pieces):
    before = distances([score for score, _ in pieces]).values
    assert distances([moved(*piece) for piece in pieces]).values.tolist() == before.tolist()


@given(PIECE, PIECE)
def test_a_pair_has_one_distance_from_0_to_1_however_it_is_asked_for(one, other):
    distance = distances(one, other).values.item()
    assert 0 <= distance <= 1
    assert distance == distances(other, one).values.item() == match(one, other).distance
    assert distance == distances([other, example("theme"), one]).values[0, 2]


@given(PIECE, st.integers(-5, 6))
def test_a_transposed_copy_is_at_distance_0(score, up):
    assert distances(score, moved(score, up)).values.item() == 0


@given(PIECE, PIECE)
def test_gains_follow_the_recurrence(one, other):
    trial = alignment.best_trial(*sorted(map(streams_of, (one, other)), key=lambda piece: piece.rank))
    assert trial.gains.tolist() == oracle.gains(trial.likeness.tolist(), SKIP_COST)


def test_no_passage_runs_from_one_partner_into_the_next():
    notes = wander(1, 64)
    whole, *halves = (
        make_score(tune(part)) for part in (notes, wander(2, 40) + notes[:32], notes[32:] + wander(3, 40))
    )
    assert distances(whole, halves).values[0].tolist() == [
        distances(whole, half).values.item() for half in halves
    ]


@pytest.mark.parametrize(
    ("name", "up", "bars"),
    [("var1-running", 0, 12), ("var2-in-G", -5, 12), ("var3-minor", 0, 12), ("var4-waltz-in-F", 5, 24)],
)
def test_each_example_variation_matches_the_whole_theme_in_its_own_key(name, up, bars):
    found, back = match(example("theme"), example(name)), match(example(name), example("theme"))
    assert (found.first.bars, found.second.bars, found.transposition) == ((1, 12), (1, bars), up)
    assert (back.second.bars, back.first.bars, back.transposition) == ((1, 12), (1, bars), -up)
    assert "chance" not in found.describe()


def test_the_unrelated_example_is_called_a_weak_match():
    assert "may be chance" in match(example("theme"), example("ode-to-joy")).describe()


def test_a_passage_in_a_distant_key_is_found_within_a_long_piece():
    piece = make_score(tune(wander(1, 160) + wander(2, 32, key=6) + wander(3, 160)))
    found = match(moved(excerpt(piece, (41, 48)), 3), piece)
    assert (found.second.bars, found.transposition) == ((41, 48), -3)
    assert [row[:2] for row in found.table()[1]] == [[bar, bar] for bar in range(41, 49)]


def test_doubled_note_values_still_match_bar_for_two_bars():
    found = match(make_score(tune(wander(1, 48))), make_score(tune(wander(1, 48), 2 * QUARTER)))
    assert (found.distance, found.first.bars, found.second.bars) == (0, (1, 12), (1, 24))


def test_a_piece_of_one_chord_is_near_its_like_and_far_from_a_tune():
    short, long = (make_score([(0, beats * QUARTER, pitch) for pitch in (60, 64, 67)]) for beats in (7, 8))
    like, unlike = distances(short, [long, example("theme")]).values[0]
    assert like < 0.1 < 0.7 < unlike


def test_a_note_months_after_the_rest_hardly_changes_the_distance():
    theme = example("theme")
    wait = np.where(theme.onset_ticks == theme.onset_ticks.max(), 10**10, 0)
    late = replace(theme, onset_ticks=theme.onset_ticks + wait, end_ticks=theme.end_ticks + wait)
    assert match(theme, late).distance < 0.25


@pytest.mark.parametrize("stretch", [4 / 3, 3 / 2, 3])
def test_a_variation_in_another_metre_matches_the_whole_theme(stretch):
    found = match(make_score(tune(wander(1, 48))), make_score(tune(wander(1, 48), round(stretch * QUARTER))))
    assert (found.first.bars, found.second.bars) == ((1, 12), (1, 12 * stretch))
    assert found.distance < 0.16


def test_the_lowest_note_of_a_broken_chord_is_its_bass():
    """The two themes differ only in inversion, and the figures dwell longest on the third."""
    roots = np.array(wander(4, 48)) - 24

    def theme(bass, inner):
        chords = zip(roots + bass, roots + inner + 12, roots + 31, strict=True)
        return make_score(
            [(at * QUARTER, QUARTER, pitch) for at, chord in enumerate(chords) for pitch in chord]
        )

    figures = make_score(tune((roots[:, None] + [0, 16, 31, 16]).ravel().tolist(), QUARTER // 4))
    in_root_position, inverted = distances(figures, [theme(0, 4), theme(4, 0)]).values[0]
    assert in_root_position < inverted - 0.1


def test_pieces_with_other_notes_have_a_like_form_if_their_phrases_return_in_the_same_places():
    def piece(plan, seed):
        phrases = np.random.default_rng(seed).integers(48, 84, (3, 12, 4))  # of twelve chords each
        chords = np.concatenate(phrases[["abc".index(letter) for letter in plan]]).tolist()
        return make_score(
            [(at * QUARTER, QUARTER, pitch) for at, chord in enumerate(chords) for pitch in chord]
        )

    theme, same, other = (streams_of(piece(*how)).form for how in (("aaba", 0), ("aaba", 10), ("abbc", 10)))
    assert theme @ same > theme @ other + 0.15


def test_form_counts_only_between_pieces_of_like_length(monkeypatch):
    theme, *others = (make_score(tune(wander(seed, count) * 2)) for seed, count in enumerate((24, 24, 30)))
    with_form = distances(theme, others).values[0]
    monkeypatch.setattr(form, "FORM_CREDIT", 0)
    without = distances(theme, others).values[0]
    assert with_form[0] < without[0]
    assert with_form[1] == without[1]
